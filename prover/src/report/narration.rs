//! The sentences about a timeline that the text and the page share.

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::cluster::InFlight;
use murphy_checker::semantics::mph::{Model, PropertyKind, Value};
use murphy_formats::text::escape;

use super::places::Places;
use crate::model::timeline::phrase::lane_name;
use crate::model::timeline::state::ArmedTimer;
use crate::model::timeline::{Change, Evaluation, Explanation, FaultCount, Replay};
use crate::walk::{EventKind, show};

/// The faults that a timeline uses, such as `1 crash, 2 drops`.
pub fn faults(replay: &Replay) -> String {
    let mut used: Vec<String> = Vec::new();
    for FaultCount { singular, plural, count } in replay.faults() {
        match count {
            0 => {}
            1 => used.push(format!("1 {singular}")),
            _ => used.push(format!("{count} {plural}")),
        }
    }
    if used.is_empty() { "none".into() } else { used.join(", ") }
}

/// What the start has done: the fields that it set, if it chose, and the messages that it sent.
pub fn opening(replay: &Replay) -> Vec<String> {
    let Replay { model, opening, .. } = replay;
    let mut lines: Vec<String> = replay.chosen_changes().iter().map(change).collect();
    for sent in opening.flight.chunk_by(|one, next| one.message.sender == next.message.sender) {
        let sender: String = lane_name(model, sent[0].message.sender.0);
        lines.extend(batches(model, sent).map(|batch| format!("on start, {sender} sends {batch}")));
    }
    lines
}

/// What the event at a position did, a line for each effect.
pub fn effects(replay: &Replay, position: usize, places: Places) -> Vec<String> {
    let model: &Model = replay.model;
    let event = &replay.events[position];
    let mut lines: Vec<String> = event.changes.iter().map(change).collect();
    match event.phrase.kind {
        EventKind::Duplicate => {
            lines.extend(event.sent.iter().map(|copy| format!("the copy is #{}", copy.id)));
        }
        EventKind::AdvanceTime => {
            lines.push(format!("now: {} -> {}", replay.state(position).now, event.state.now));
        }
        _ => lines.extend(batches(model, &event.sent).map(|batch| format!("sends {batch}"))),
    }
    lines.extend(event.emitted.iter().map(|emitted| format!("emits {emitted}")));
    lines.extend(event.armed.iter().map(|armed| format!("arms {}", timer(model, armed))));
    lines.extend(event.cancelled.iter().map(|name| format!("cancels {name}")));
    if let Some(at) = event.crashpoint {
        lines.push(format!("crashes at the crashpoint at {}", places.of(at)));
    }
    if replay.fails_at(position) {
        lines.push("the step fails".into());
    }
    lines
}

/// An armed timer, with its deadline if it has one.
pub fn timer(model: &Model, ArmedTimer { name, deadline }: &ArmedTimer) -> String {
    match deadline {
        Value::Int(0) => name.clone(),
        _ => format!("{name}, due at {}", show::value(model, deadline)),
    }
}

/// What became of a property at the end of a timeline: `reached` or `violated`.
pub fn fate(evaluation: &Evaluation) -> &'static str {
    if evaluation.is_witness() { "reached" } else { "violated" }
}

/// Such as `Served(Client[1]) is violated`.
pub fn verdict(explanation: &Explanation, evaluation: &Evaluation) -> String {
    let instance = explanation.account.as_ref().map(|account| &account.instance);
    format!("{} is {}", instance.unwrap_or(&evaluation.property), fate(evaluation))
}

/// The line that opens the evaluation of a property.
pub fn headline(evaluation: &Evaluation, places: Places) -> String {
    let Evaluation { property, kind, at, failure, .. } = evaluation;
    let verb: &str = if evaluation.is_witness() { "Reached" } else { "Violated" };
    match failure {
        Some(failure) => {
            let what: &str = if property == NO_FAILURE { "a step" } else { "its evaluation" };
            let place: String = places.of(failure.span.start);
            format!(
                "{verb}: {property}, since {what} fails at {place}: {}",
                escape(&failure.message)
            )
        }
        None if *kind == PropertyKind::Settled => {
            format!("{verb}: {property}, at {}, in a settled state", places.of(*at))
        }
        None => format!("{verb}: {property}, at {}", places.of(*at)),
    }
}

/// Such as `A.n: 1 -> 2`.
pub fn change(Change { place, before, after }: &Change) -> String {
    let [before, after] = [before, after].map(|value| value.as_deref().unwrap_or("absent"));
    format!("{place}: {before} -> {after}")
}

/// Messages with their recipients and ids, a line for each run that has one payload.
fn batches<'a>(model: &'a Model, sent: &'a [InFlight]) -> impl Iterator<Item = String> + 'a {
    let is_alike = |one: &InFlight, next: &InFlight| {
        one.message.kind == next.message.kind && one.message.payload == next.message.payload
    };
    let recipient =
        |sent: &InFlight| format!("{} (#{})", lane_name(model, sent.message.recipient.0), sent.id);
    sent.chunk_by(is_alike).map(move |batch| {
        let recipients: Vec<String> = batch.iter().map(recipient).collect();
        format!("{} to {}", show::message(model, &batch[0].message), recipients.join(", "))
    })
}
