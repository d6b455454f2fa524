//! Reports and countermodels in the JSON of 3μQL Explorer. The order of the keys is part of it.

use murphy_formats::theory::{Class, Truth};
use serde_json::{Map, Value, json};

use super::CLAIM;
use crate::base::json::pretty;
use crate::theory::{Countermodel, NamedFrame, NamedValuation, PropertyResult, Report, Status};

const SOLVER: &str = "cadical";

impl Countermodel {
    /// The countermodel as `muql-countermodel-v1`, which [`replay`](crate::theory::replay) reads.
    pub fn to_json(&self) -> String {
        pretty(&self.json())
    }

    pub(crate) fn json(&self) -> Value {
        let (stage, point, quorum) = self.failure();
        let axioms = self.axiom_values.iter();
        let axiom_values: Map<String, Value> =
            axioms.map(|axiom| (axiom.label.clone(), axiom.letters().into())).collect();
        json!({
            "schema": Self::SCHEMA,
            "theory": self.theory,
            "scope": frame(&self.valuation.frame),
            "property": self.property(),
            "failure": {
                "time": stage,
                "point": point,
                "quorum": quorum,
                "value": Truth::False.letter(),
            },
            "valuation": valuation(&self.valuation),
            "axiom_values": axiom_values,
            "replayed": true,
        })
    }
}

impl Report {
    /// The report as `muql-report-v1` or `muql-search-report-v1`.
    pub fn to_json(&self) -> String {
        pretty(&self.json())
    }

    pub(crate) fn json(&self) -> Value {
        let mut json: Value = match self.task.class {
            Some(class) => search(self, class),
            None => check(self),
        };
        let warnings: Vec<String> = self.task.theory.warnings();
        if !warnings.is_empty() {
            json["warnings"] = warnings.into();
        }
        json
    }
}

fn check(report: &Report) -> Value {
    let status = match report.status {
        Status::Holds | Status::Counterexample | Status::Satisfiable => "checked",
        Status::Inconsistent => "inconsistent",
        Status::Unknown => "unknown",
    };
    let counts = &report.statistics;
    json!({
        "schema": "muql-report-v1",
        "status": status,
        "theory": report.task.theory.name(),
        "scope": frame(&report.first_frame),
        "reason": report.reason,
        "properties": properties(report),
        "consistency_model": report.model.as_ref().map(valuation),
        "stats": {
            "seconds": counts.seconds,
            "backend": SOLVER,
            "decisions": counts.decisions,
            "variables": counts.variables,
            "clauses": counts.clauses,
        },
        "certificates": certificates(report),
    })
}

fn search(report: &Report, class: Class) -> Value {
    let all_fail = report.properties.iter().all(|result| result.countermodel.is_some());
    let status = match report.status {
        Status::Counterexample if all_fail => "counterexample",
        Status::Counterexample | Status::Holds => "complete",
        Status::Satisfiable => "satisfiable",
        Status::Inconsistent => "inconsistent",
        Status::Unknown => "unknown",
    };
    let counts = &report.statistics;
    json!({
        "schema": "muql-search-report-v1",
        "theory": report.task.theory.name(),
        "bounds": bounds(report, class),
        "status": status,
        "complete": report.complete,
        "reason": report.reason,
        "properties": properties(report),
        "stats": {
            "frames": counts.frames,
            "consistent_frames": counts.consistent_frames,
            "inconsistent_frames": counts.inconsistent_frames,
            "unknown_frames": counts.unknown_frames,
            "decisions": counts.decisions,
            "solver": SOLVER,
            "seconds": counts.seconds,
        },
        "consistency_scope": report.model.as_ref().map(|model| frame(&model.frame)),
        "consistency_model": report.model.as_ref().map(valuation),
        "certificates": certificates(report),
    })
}

fn bounds(report: &Report, class: Class) -> Value {
    let tree = &report.task.theory.tree;
    let options = &report.task.options;
    json!({
        "points": [1, class.points],
        "values": [tree.values.len().max(1), class.values],
        "named_values": tree.values,
        "stages": [1, class.stages],
        "max_quorums": class.quorums,
        "time": tree.time(),
        "max_frames": report.task.max_frames,
        "timeout": options.timeout.as_secs_f64(),
        "max_decisions": options.max_decisions,
        "max_nodes": options.max_nodes,
        "max_mu_contexts": options.max_mu_contexts,
        "frame_class": "every union-closed family of nonempty sets of points that has the \
                        whole set, up to a renaming of points",
        "claim": CLAIM,
    })
}

fn certificates(report: &Report) -> Value {
    report.certificates().map(|(name, _)| name).collect()
}

fn properties(report: &Report) -> Value {
    report.properties.iter().map(property).collect()
}

fn property(result: &PropertyResult) -> Value {
    let status = match result.status {
        Status::Holds => "holds",
        Status::Counterexample => "counterexample",
        Status::Inconsistent => "inconsistent",
        Status::Satisfiable | Status::Unknown => "unknown",
    };
    let mut json = json!({"name": result.name, "status": status, "reason": result.reason});
    if let Some(countermodel) = &result.countermodel {
        json["countermodel"] = countermodel.json();
    }
    json
}

fn frame(named: &NamedFrame) -> Value {
    let quorums_key = if named.is_closed { "quorums" } else { "quorum_generators" };
    json!({
        "points": named.points,
        quorums_key: named.quorums(),
        "stages": named.frame.stages,
        "time": named.time(),
        "values": named.values,
        "claim": CLAIM,
    })
}

fn valuation(valuation: &NamedValuation) -> Value {
    let cells = valuation.entries().map(|(cell, truth)| {
        json!({
            "predicate": cell.predicate,
            "time": cell.stage,
            "point": cell.point,
            "args": cell.arguments,
            "value": truth.letter(),
        })
    });
    cells.collect()
}
