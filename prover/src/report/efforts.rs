//! How far a search got that a limit stopped.

use serde_json::{Value, json};

use crate::base::words::{counted, grouped};
use crate::model::{Decided, Investigation};
use crate::search::{Depth, Effort, Efforts, Unit};

/// The first claim whose search was stopped, unless no engine ran for it.
pub fn stopped_claim(investigation: &Investigation) -> Option<&Decided> {
    let stopped: &Decided = investigation.claims().find(|claim| claim.stopped.is_some())?;
    Some(stopped).filter(|claim| !claim.efforts.engines.is_empty())
}

/// A summary, and then a line for each engine.
pub fn lines(investigation: &Investigation) -> Vec<String> {
    let Some(claim) = stopped_claim(investigation) else { return Vec::new() };
    let efforts: &Efforts = &claim.efforts;
    let mut lines: Vec<String> = Vec::new();
    if let Some(widest) = efforts.widest() {
        let (seconds, rate) = (efforts.elapsed.as_secs_f64(), efforts.rate(widest));
        let rate: String = grouped(&rate.to_string());
        lines.push(format!("{} in {seconds:.1} s, which is {rate} a second.", listed(widest)));
    }
    if let Some(furthest) = efforts.furthest() {
        lines.push(format!("The engine that got furthest is {}.", furthest.engine));
    }
    let names = efforts.engines.iter().map(|effort| effort.engine.len());
    let width: usize = names.max().unwrap_or(0);
    for effort in &efforts.engines {
        let mut facts: Vec<String> = vec![format!("{:3}% of the work", percent(efforts, effort))];
        if effort.tally.stored > 0 {
            facts.push(listed(effort));
        }
        if effort.tally.waiting > 0 && effort.unit != Unit::NodeState {
            let trend: &str = if effort.is_shrinking { "falling" } else { "not falling" };
            let waiting: String = grouped(&effort.tally.waiting.to_string());
            facts.push(format!("{waiting} waiting and {trend}"));
        }
        facts.extend(
            length(claim, effort).map(|length| format!("up to {}", counted(length, "event"))),
        );
        if effort.gave_up.is_some() {
            facts.push("gave up".into());
        }
        lines.push(format!("  {:width$} {}", effort.engine, facts.join("; ")));
    }
    lines
}

/// The same for programs, or null.
pub fn json(investigation: &Investigation) -> Value {
    let Some(claim) = stopped_claim(investigation) else { return Value::Null };
    let efforts: &Efforts = &claim.efforts;
    let engine = |effort: &Effort| {
        json!({
            "engine": effort.engine,
            "percent_of_work": percent(efforts, effort),
            "states": effort.tally.stored,
            "unit": unit(effort.unit).1,
            "waiting": effort.tally.waiting,
            "shrinking": effort.is_shrinking,
            "depth": length(claim, effort),
            "gave_up": effort.gave_up,
        })
    };
    let widest: Option<&Effort> = efforts.widest();
    json!({
        "claim": claim.claim(),
        "seconds": efforts.elapsed.as_millis() as f64 / 1000.0,
        "states": widest.map_or(0, |effort| effort.tally.stored),
        "unit": unit(widest.map_or(Unit::State, |effort| effort.unit)).1,
        "states_per_second": widest.map_or(0, |effort| efforts.rate(effort)),
        "furthest": efforts.furthest().map(|effort| effort.engine),
        "engines": efforts.engines.iter().map(engine).collect::<Value>(),
    })
}

/// Such as `1,200 sets of states`.
fn listed(effort: &Effort) -> String {
    let (one, several) = unit(effort.unit);
    let count: u64 = effort.tally.stored;
    format!("{} {}", grouped(&count.to_string()), if count == 1 { one } else { several })
}

/// Its name in the singular and in the plural.
fn unit(unit: Unit) -> (&'static str, &'static str) {
    match unit {
        Unit::State | Unit::Sample => ("state", "states"),
        Unit::Set => ("set of states", "sets of states"),
        Unit::NodeState => ("state of a single node", "states of single nodes"),
    }
}

fn percent(efforts: &Efforts, effort: &Effort) -> u64 {
    let all: u64 = efforts.engines.iter().map(|effort| effort.work).sum();
    (100 * effort.work + all / 2) / all.max(1)
}

/// The engine's depth as a length of timelines, which includes the prefix.
fn length(claim: &Decided, effort: &Effort) -> Option<u64> {
    match effort.depth? {
        Depth::UpTo(depth) => Some(murphy_formats::timeline::length(&claim.question.after) + depth),
        Depth::Every => None,
    }
}
