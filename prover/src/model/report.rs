//! An investigation's report, as text and as JSON.

use murphy_checker::lang::Model;
use serde_json::{Value, json};

use super::Investigation;

/// The text report.
pub fn text(model: &Model, investigation: &Investigation) -> String {
    format!("{}: {}\n", model.title, self::json(investigation))
}

/// The JSON report.
pub fn json(investigation: &Investigation) -> Value {
    let safety = &investigation.safety;
    let paths: Vec<String> = investigation
        .certificates()
        .iter()
        .map(|accepted| accepted.path.display().to_string())
        .collect();
    let mut report = json!({
        "schema": "murphy-report-v1",
        "verdict": investigation.verdict().word(),
        "claim": safety.claim(),
        "certificates": paths,
        "proved_depth": safety.proved_depth,
        "reason": safety.stopped,
    });
    if let (Some(timeline), Some(accepted)) = (&safety.timeline, safety.accepted.first()) {
        report["length"] = timeline.len().into();
        report["minimal"] = accepted.minimal.into();
        report["violated"] =
            json!(accepted.facts.iter().find(|fact| fact.0 == "violated").map(|fact| &fact.1));
    }
    report
}
