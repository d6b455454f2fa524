//! Reports for programs.

use std::path::Path;

use murphy_checker::claims::scope::Topic;
use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::length;
use serde_json::{Value, json};

use super::account;
use super::input::ReportInput;
use super::investigation::InvestigationReport;
use super::json_values::{observed, scopes};
use super::logic_claim::LogicClaim;
use super::model_claim::ModelClaim;
use super::places::Places;
use super::progress::AWAITS_SAFETY;
use super::warnings::Notice;
use crate::certify::Accepted;
use crate::model::Decided;
use crate::model::timeline::phrase::{lane_name, start_line, verb};
use crate::model::timeline::{Change, Evaluation, Explanation, Frame, ReplayedEvent, Variable};
use crate::walk::{EventKind, show};

/// The `schema` of reports on models and formulas.
pub const SCHEMA: &str = "murphy-report-v1";

/// The report on an investigation.
pub fn investigation(report: &InvestigationReport) -> Value {
    let investigation = report.investigation;
    let reachable = report.reachable.iter().zip(&investigation.reachable);
    let resumed = investigation.resumed.as_ref();
    let resumed = resumed.map(|it| json!({ "job": it.job, "proved_depth": it.proved_depth }));

    let mut json: Value = model_claim(&report.safety, report.places);
    json["schema"] = SCHEMA.into();
    json["verdict"] = investigation.status().word().into();
    json["certificates"] = paths(&investigation.certificates());
    json["package"] = json!(report.package.as_deref().map(path));
    json["reachable"] = reachable.map(|(claim, decided)| reachable_claim(claim, decided)).collect();
    json["settled"] = json!(investigation.settled.as_ref().map(settled_claim));
    let progress = report.progress.iter().zip(&investigation.progress);
    json["progress"] =
        progress.map(|(claim, it)| progress_claim(claim, it, report.places)).collect();
    json["proved_depth"] = json!(investigation.safety.proved_depth());
    json["reason"] = json!(investigation.stopped());
    json["effort"] = super::efforts::json(investigation);
    json["resumed"] = json!(resumed);
    json["advice"] = json!(report.advice);
    json
}

/// The report on the gravest claim, with every claim's under `claims`.
pub fn claims(input: ReportInput, certificates: &[&Path]) -> Value {
    let models = input.models.iter().map(|claim| model_claim(claim, input.places(claim)));
    let claims: Vec<Value> = models.chain(input.logic.iter().map(logic_claim)).collect();
    let gravest = input.outcome();
    let position = input.outcomes().position(|outcome| outcome == gravest);
    let mut json: Value = position.map(|position| claims[position].clone()).unwrap_or_default();
    json["schema"] = SCHEMA.into();
    json["certificates"] = certificates.iter().copied().map(path).collect();
    json["claims"] = claims.into();
    add_warnings(&mut json, &input.notices());
    json
}

fn path(path: &Path) -> String {
    path.display().to_string()
}

/// The files of some certificates.
pub fn paths<'a>(certificates: impl IntoIterator<Item = &'a Accepted>) -> Value {
    certificates.into_iter().map(|accepted| path(&accepted.path)).collect()
}

/// Gives an object the keys `warnings` and `warning_timelines`, whose items correspond.
pub fn add_warnings(json: &mut Value, notices: &[Notice]) {
    json["warnings"] = notices.iter().map(|notice| notice.sentence.as_str()).collect();
    json["warning_timelines"] = notices
        .iter()
        .map(|notice| json!(Vec::from_iter(notice.start.iter().chain(&notice.events))))
        .collect();
}

fn reachable_claim(claim: &ModelClaim, decided: &Decided) -> Value {
    json!({
        "property": claim.facts.on(Topic::Properties).first(),
        "verdict": claim.word(),
        "claim": claim.id,
        "length": decided.timeline.as_deref().map(length),
        "certificates": paths(&decided.accepted),
        "reason": decided.stopped,
    })
}

fn progress_claim(claim: &ModelClaim, decided: &Decided, places: Places) -> Value {
    let awaits_safety = decided.accepted.is_empty().then_some(AWAITS_SAFETY);
    let mut json = json!({
        "property": claim.facts.on(Topic::Properties).first(),
        "verdict": claim.word(),
        "clock_stops": claim.facts.on(Topic::ClockStops).first(),
        "claim": claim.id,
        "certificates": paths(&decided.accepted),
        "reason": decided.stopped.as_deref().or(awaits_safety),
        "fairness": claim.facts.on(Topic::Fairness),
        "never_triggered": claim.never_triggered,
    });
    add_evidence(&mut json, claim, places);
    json
}

fn settled_claim(decided: &Decided) -> Value {
    json!({
        "found": decided.timeline.is_some(),
        "claim": decided.claim(),
        "length": decided.timeline.as_deref().map(length),
        "certificates": paths(&decided.accepted),
        "reason": decided.stopped,
    })
}

fn model_claim(claim: &ModelClaim, places: Places) -> Value {
    let facts = &claim.facts;
    let mut json = json!({
        "verdict": claim.word(),
        "claim": claim.id,
        "model": claim.model.title,
        "uses": claim.used_files(),
        "overrides": facts.on(Topic::Overrides),
        "properties": facts.on(Topic::Properties),
        "left_out": facts.on(Topic::LeftOut),
        "network": facts.on(Topic::Network).first(),
        "bounds": bounds(facts.on(Topic::Bounds)),
        "any_value": claim.lifted_bounds(),
        "still_binding": bounds(claim.binding_bounds()),
    });
    add_warnings(&mut json, &claim.notices(places));
    if let Some(minimal) = claim.minimal {
        json["minimal"] = minimal.into();
        json["violated"] = facts.on(Topic::Violated).into();
    }
    if !facts.on(Topic::Fairness).is_empty() {
        json["fairness"] = facts.on(Topic::Fairness).into();
        json["never_triggered"] = json!(claim.never_triggered);
    }
    add_evidence(&mut json, claim, places);
    json
}

/// Adds the timeline of a claim, and how it violates progress, if it has those.
fn add_evidence(json: &mut Value, claim: &ModelClaim, places: Places) {
    let Some(explanation) = &claim.explanation else { return };
    add_timeline(json, explanation, places);
    if let Some(telling) = claim.telling(places) {
        account::add_json(json, &telling);
    }
}

/// The checker's `name=limit` as an object. A limit is a number or `unlimited`.
pub(super) fn bounds(listed: &[String]) -> Value {
    let limit = |text: &str| text.parse::<u64>().map_or(json!(text), Value::from);
    let pairs = listed.iter().filter_map(|bound| bound.split_once('='));
    pairs.map(|(name, text)| (name, limit(text))).collect()
}

fn logic_claim(claim: &LogicClaim) -> Value {
    json!({
        "verdict": claim.word(),
        "claim": claim.accepted.claim,
        "minimal": claim.accepted.minimal,
        "facts": claim.accepted.facts.iter().collect::<Value>(),
        "countermodel": claim.countermodel.as_ref().map(|countermodel| countermodel.json()),
    })
}

fn add_timeline(json: &mut Value, explanation: &Explanation, places: Places) {
    let Explanation { replay, evaluations, .. } = explanation;
    let numbered = (1..).zip(&replay.events);
    json["length"] = replay.events.len().into();
    json["timeline"] = numbered.map(|(number, it)| event(replay.model, number, it)).collect();
    if let Some(text) = start_line(&replay.choices) {
        let changes: Value = replay.chosen_changes().iter().map(change).collect();
        json["start"] = json!({ "text": text, "choices": replay.choices, "changes": changes });
    }
    json["explanations"] = evaluations.iter().map(|it| evaluation(it, places)).collect();
    if let Some(schedule) = explanation.schedule() {
        json["choices"] = schedule.choices().into();
        json["material"] = schedule.material().into();
    } else if !replay.model.strands {
        json["faults"] = replay.faults().iter().map(|fault| (fault.plural, fault.count)).collect();
    }
}

fn evaluation(evaluation: &Evaluation, places: Places) -> Value {
    let failure = evaluation.failure.as_ref();
    let failure =
        failure.map(|it| json!({ "place": places.of(it.span.start), "cause": it.message }));
    let Evaluation { values, assertion, stack, .. } = evaluation;
    let assertion = (!assertion.values.is_empty())
        .then(|| json!({ "values": observed(assertion), "scopes": scopes(assertion) }));
    json!({
        "property": evaluation.property,
        "place": places.of(evaluation.at),
        "source": evaluation.source,
        "failure": failure,
        "values": observed(values),
        "scopes": scopes(values),
        "stack": stack.iter().map(|it| frame(it, places)).collect::<Value>(),
        "assertion": assertion,
    })
}

fn frame(frame: &Frame, places: Places) -> Value {
    let variable = |Variable { name, value, is_shadowed }: &Variable| json!({ "name": name, "value": value.text, "cut": value.is_cut, "shadowed": is_shadowed });
    json!({
        "kind": frame.kind.word(),
        "name": frame.name,
        "node": frame.node,
        "place": places.of(frame.at),
        "source": frame.source,
        "arguments": frame.arguments.iter().map(variable).collect::<Value>(),
        "locals": frame.locals.iter().map(variable).collect::<Value>(),
    })
}

fn change(change: &Change) -> Value {
    json!({ "field": change.place, "before": change.before, "after": change.after })
}

fn event(model: &Model, number: usize, replayed: &ReplayedEvent) -> Value {
    let ReplayedEvent { event, phrase, changes, sent, emitted, .. } = replayed;
    let changes = changes.iter().map(change);
    let sent = sent.iter().map(|sent| {
        let recipient: String = lane_name(model, sent.message.recipient.0);
        json!({ "id": sent.id, "message": show::message(model, &sent.message), "to": recipient })
    });
    json!({
        "number": number,
        "kind": verb(phrase.kind),
        "text": phrase.display(model).to_string(),
        "node": phrase.at.map(|lane| lane_name(model, lane)),
        "sender": phrase.from.map(|lane| lane_name(model, lane)),
        "message": phrase.id,
        "choices": event.choices(),
        "crashes": phrase.crashing || phrase.kind == EventKind::Crash,
        "changes": changes.collect::<Value>(),
        "sent": sent.collect::<Value>(),
        "emitted": emitted,
    })
}
