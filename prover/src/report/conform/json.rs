//! The report of `murphy conform`, for programs.

use murphy_checker::claims::scope::Topic;
use serde_json::{Value, json};

use super::{ConformReport, Run};
use crate::model::conform::{Account, Checked, Log, Spot, Violation};
use crate::model::timeline::phrase::{lane_name, verb};
use crate::report::json::{bounds, paths};

const SCHEMA: &str = "murphy-conform-v1";

fn file(log: &Log, spot: Spot) -> String {
    log.files[spot.file].display().to_string()
}

fn spots(log: &Log, spots: &[Spot]) -> Value {
    spots.iter().map(|&spot| json!({ "file": file(log, spot), "line": spot.number })).collect()
}

impl ConformReport<'_> {
    /// The gravest run with its timeline, and then every run and their coverage.
    pub fn json(&self) -> Value {
        let gravest: &Run = self.gravest();
        let mut json: Value = json!({ "schema": SCHEMA, "model": self.model.title });
        if let (Some(all), Value::Object(run)) = (json.as_object_mut(), self.run_json(gravest)) {
            all.extend(run);
        }
        if let Some(account) = &gravest.checked.account {
            let log: &Log = gravest.checked.log;
            json["start"] =
                json!({ "text": account.start, "lines": spots(log, &account.start_lines) });
            json["timeline"] = self.timeline_json(log, account);
        }
        json["runs"] = self.runs.iter().map(|run| self.run_json(run)).collect();
        let routines = self.coverage.iter().map(|it| {
            json!({ "role": it.role, "name": it.name, "place": self.places.of(it.at), "runs": it.runs })
        });
        json["coverage"] = routines.collect();
        let unexercised = self.coverage.iter().filter(|routine| routine.runs == 0);
        json["never_exercised"] =
            unexercised.map(|it| format!("{}: {}", it.role, it.name)).collect();
        json
    }

    fn run_json(&self, Run { checked, package }: &Run) -> Value {
        let Checked { log, account, proof, witness, .. } = checked;
        let impossible: Option<Spot> = checked.impossible();
        let unexplained = checked.unexplained().into_iter().map(|line| {
            json!({
                "file": file(log, line.spot), "line": line.spot.number,
                "node": self.node(line.node), "text": self.logged(line),
            })
        });
        let expected = checked.alternatives.iter().map(|it| {
            let event: &str = &self.model.messages[it.emission.kind].name;
            json!({ "node": self.node(it.node), "event": event, "text": self.emitted(it) })
        });
        let of_proof = |topic: Topic| proof.as_ref().map_or(&[][..], |it| it.facts.on(topic));
        json!({
            "verdict": checked.verdict().to_string(),
            "files": log.files.iter().map(|path| path.display().to_string()).collect::<Value>(),
            "per_node": log.is_per_node,
            "grouping_inferred": log.is_inferred,
            "observed": self.observed(checked),
            "lines": log.length,
            "explained": checked.explained(),
            "file": impossible.map(|spot| file(log, spot)),
            "line": impossible.map(|spot| spot.number),
            "line_is_a_guess": checked.is_line_a_guess(),
            "ends_within_a_step": checked.ends_within_a_step(),
            "unexplained": unexplained.collect::<Value>(),
            "expected": expected.collect::<Value>(),
            "any_value": of_proof(Topic::AnyValue),
            "still_binding": bounds(of_proof(Topic::StillBinding)),
            "too_tight": checked.too_tight,
            "violations": checked.violations.iter().map(|it| self.violation_json(log, it)).collect::<Value>(),
            "passed_over": {
                "without_event": log.passed_over.without_event,
                "unobserved": log.passed_over.unobserved,
                "keys": log.passed_over.keys,
            },
            "left_out": log.passed_over.arguments,
            "length": account.as_ref().map(|account| account.events.len()),
            "claim": proof.as_ref().or(witness.as_ref()).map(|accepted| &accepted.claim),
            "certificates": if package.is_some() { paths(&checked.certificates()) } else { json!([]) },
            "package": package.as_ref().map(|path| path.display().to_string()),
            "reason": checked.stopped,
        })
    }

    fn violation_json(&self, log: &Log, violation: &Violation) -> Value {
        let failure = violation.failure.as_ref();
        json!({
            "property": violation.property,
            "length": violation.length,
            "file": violation.after.map(|spot| file(log, spot)),
            "line": violation.after.map(|spot| spot.number),
            "failure": failure.map(|it| json!({ "place": self.places.of(it.span.start), "cause": it.message })),
            "claim": violation.certificate.as_ref().map(|accepted| &accepted.claim),
        })
    }

    fn timeline_json(&self, log: &Log, account: &Account) -> Value {
        let events = (1_u64..).zip(&account.events).map(|(number, told)| {
            json!({
                "number": number,
                "kind": verb(told.phrase.kind),
                "text": told.phrase.display(self.model).to_string(),
                "node": told.phrase.at.map(|lane| lane_name(self.model, lane)),
                "emitted": told.emitted,
                "lines": spots(log, &told.lines),
            })
        });
        events.collect()
    }
}
