//! A timeline with its ending explained, as text and as JSON.

use std::fmt::Write as _;

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::cluster::InFlight;
use murphy_checker::semantics::mph::{Model, PropertyKind, Value};
use murphy_formats::text::escape;
use serde_json::json;

use super::Places;
use crate::Error;
use crate::base::words::{counted, grouped};
use crate::model::timeline::phrase::{lane_name, verb};
use crate::model::timeline::{Evaluation, explain};
use crate::model::timeline::{Replay, ReplayedEvent};
use crate::strands::Schedule;
use crate::walk::sample::{schedule_of, space_of};
use crate::walk::{EventKind, show};

/// An expression longer than this does not widen the column of values.
const WIDEST_COLUMN: usize = 44;

/// A timeline, and why its last state violates or reaches what it does.
pub struct Explanation<'m> {
    /// The events.
    pub replay: Replay<'m>,
    /// One for each property that is violated or reached.
    pub evaluations: Vec<Evaluation>,
}

impl<'m> Explanation<'m> {
    /// Explains the named properties at the end of a replay.
    pub fn new(replay: Replay<'m>, properties: &[String]) -> Result<Self, Error> {
        Ok(Self { evaluations: explain(&replay, properties)?, replay })
    }

    /// For strands, the first whole schedule that begins with the timeline.
    pub fn schedule(&self) -> Option<Schedule> {
        let model: &Model = self.replay.model;
        schedule_of(&model.strands.then(|| space_of(model).ok())??, &self.replay.timeline())
    }

    /// The faults that the timeline uses, in words.
    pub fn faults(&self) -> String {
        let singular = ["crash", "restart", "drop", "duplicate", "partition"];
        let used =
            self.replay.faults().into_iter().zip(singular).filter(|((_, count), _)| *count > 0);
        let used: Vec<String> = used
            .map(|((many, count), one)| format!("{count} {}", if count == 1 { one } else { many }))
            .collect();
        if used.is_empty() { "none".into() } else { used.join(", ") }
    }

    /// What the event at a position did, a line for each effect.
    pub fn details(&self, position: usize, places: Places) -> Vec<String> {
        let (model, replayed) = (self.replay.model, &self.replay.events[position]);
        let mut lines: Vec<String> = Vec::new();
        for change in &replayed.changes {
            let [before, after] =
                [&change.before, &change.after].map(|value| value.as_deref().unwrap_or("absent"));
            lines.push(format!("{}: {before} -> {after}", change.place));
        }
        match replayed.phrase.kind {
            EventKind::Duplicate => lines.extend(
                replayed.sent.iter().map(|InFlight { id, .. }| format!("the copy is #{id}")),
            ),
            EventKind::AdvanceTime => lines.push(format!(
                "now: {} -> {}",
                self.replay.state(position).now,
                replayed.state.now
            )),
            _ => lines.extend(batches(model, &replayed.sent).map(|batch| format!("sends {batch}"))),
        }
        lines.extend(replayed.emitted.iter().map(|emitted| format!("emits {emitted}")));
        for (timer, deadline) in &replayed.armed {
            let due = (*deadline != Value::Int(0))
                .then(|| format!(", due at {}", show::value(model, deadline)));
            lines.push(format!("arms {timer}{}", due.unwrap_or_default()));
        }
        lines.extend(replayed.cancelled.iter().map(|timer| format!("cancels {timer}")));
        lines.extend(
            replayed.crashpoint.map(|at| format!("crashes at the crashpoint at {}", places.of(at))),
        );
        lines.extend(self.replay.fails_at(position).then(|| "the step fails".into()));
        lines
    }

    /// The messages that are in flight before the first event, a line for each batch.
    pub fn opening(&self) -> Vec<String> {
        let (model, flight) = (self.replay.model, &self.replay.opening.flight);
        let by_sender =
            flight.chunk_by(|InFlight { message: one, .. }, InFlight { message: next, .. }| {
                one.sender == next.sender
            });
        by_sender
            .flat_map(|sent| {
                let sender: String = lane_name(model, sent[0].message.sender.0);
                batches(model, sent).map(move |batch| format!("on start, {sender} sends {batch}"))
            })
            .collect()
    }

    fn kind_of(&self, evaluation: &Evaluation) -> Option<PropertyKind> {
        let mut properties = self.replay.model.properties.iter();
        properties
            .find(|property| property.name == evaluation.property)
            .map(|property| property.kind)
    }

    /// Whether an evaluation is of a `reachable`, rather than of a violation.
    pub fn is_witness(&self, evaluation: &Evaluation) -> bool {
        self.kind_of(evaluation) == Some(PropertyKind::Reachable)
    }

    /// The line that opens an evaluation.
    pub fn headline(&self, evaluation: &Evaluation, places: Places) -> String {
        let Evaluation { property, at, failure, .. } = evaluation;
        let verb: &str = if self.is_witness(evaluation) { "Reached" } else { "Violated" };
        match failure {
            Some((at, cause)) => {
                let what: &str = if property == NO_FAILURE { "a step" } else { "its evaluation" };
                format!(
                    "{verb}: {property}, since {what} fails at {}: {}",
                    places.of(*at),
                    escape(cause)
                )
            }
            None if self.kind_of(evaluation) == Some(PropertyKind::Settled) => {
                format!("{verb}: {property}, at {}, in a settled state", places.of(*at))
            }
            None => format!("{verb}: {property}, at {}", places.of(*at)),
        }
    }

    /// The numbered events, the evaluations and the faults.
    pub fn text(&self, places: Places) -> String {
        let Replay { model, events, .. } = &self.replay;
        let unit: &str = if model.strands { "step" } else { "event" };
        let mut text = format!("Timeline: {}\n\n", counted(events.len() as u64, unit));
        let width: usize = events.len().to_string().len() + 2;
        let detail = |line: &String| format!("{:width$}    | {line}\n", "");
        text.extend(self.opening().iter().map(detail));
        for (position, replayed) in events.iter().enumerate() {
            let _ = writeln!(text, "{:width$}. {}", position + 1, replayed.phrase.display(model));
            text.extend(self.details(position, places).iter().map(detail));
        }
        text.truncate(text.trim_end().len());
        text.push('\n');
        for evaluation in &self.evaluations {
            let _ = writeln!(text, "\n{}", self.headline(evaluation, places));
            let _ = writeln!(text, "  {}", escape(&evaluation.source));
            let widths = evaluation.values.iter().map(|value| value.expression.len());
            let width: usize = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
            text += if evaluation.values.is_empty() { "" } else { "  where\n" };
            for value in &evaluation.values {
                let _ = writeln!(
                    text,
                    "    {:width$}  is  {}",
                    escape(&value.expression),
                    grouped(&value.value)
                );
            }
        }
        if let Some(schedule) = self.schedule() {
            let _ = writeln!(
                text,
                "\nChoices:  {:?}\nMaterial: {:?}",
                schedule.choices(),
                schedule.material()
            );
        } else if !model.strands {
            let _ = writeln!(text, "\nFaults used: {}", self.faults());
        }
        text
    }

    /// Adds `length`, `timeline`, `explanations`, and the faults or the schedule, to a JSON report.
    pub fn extend(&self, report: &mut serde_json::Value, places: Places) {
        let events: &[ReplayedEvent] = &self.replay.events;
        report["length"] = events.len().into();
        report["timeline"] = (0..events.len()).map(|position| self.event_json(position)).collect();
        let explained = self.evaluations.iter().map(|evaluation| {
            let values = evaluation.values.iter();
            json!({
                "property": evaluation.property,
                "place": places.of(evaluation.at),
                "source": evaluation.source,
                "failure": evaluation.failure.as_ref().map(|(at, cause)| json!({ "place": places.of(*at), "cause": cause })),
                "values": Vec::from_iter(values.map(|value| json!({ "expression": value.expression, "value": value.value }))),
            })
        });
        report["explanations"] = explained.collect();
        if let Some(schedule) = self.schedule() {
            report["choices"] = schedule.choices().into();
            report["material"] = schedule.material().into();
        } else if !self.replay.model.strands {
            report["faults"] = self.replay.faults().into_iter().collect();
        }
    }

    fn event_json(&self, position: usize) -> serde_json::Value {
        let (model, replayed) = (self.replay.model, &self.replay.events[position]);
        let name = |lane: Option<u32>| lane.map(|lane| lane_name(model, lane));
        let changes = replayed.changes.iter().map(|change| {
            json!({ "field": change.place, "before": change.before, "after": change.after })
        });
        let sent = replayed.sent.iter().map(|InFlight { id, message }| {
            json!({ "id": id, "message": show::message(model, message), "to": name(Some(message.recipient.0)) })
        });
        json!({
            "number": position + 1,
            "kind": verb(replayed.phrase.kind),
            "text": replayed.phrase.display(model).to_string(),
            "node": name(replayed.phrase.at),
            "sender": name(replayed.phrase.from),
            "message": replayed.phrase.id,
            "choices": replayed.event.choices(),
            "crashes": replayed.phrase.crashing || replayed.phrase.kind == EventKind::Crash,
            "changes": Vec::from_iter(changes),
            "sent": Vec::from_iter(sent),
            "emitted": replayed.emitted,
        })
    }
}

/// Messages with their recipients and ids, a line for each run that has one payload.
fn batches<'a>(model: &'a Model, sent: &'a [InFlight]) -> impl Iterator<Item = String> + 'a {
    let runs = sent.chunk_by(|InFlight { message: one, .. }, InFlight { message: next, .. }| {
        (one.kind, &one.payload) == (next.kind, &next.payload)
    });
    runs.map(move |run| {
        let recipients = run.iter().map(|InFlight { id, message }| {
            format!("{} (#{id})", lane_name(model, message.recipient.0))
        });
        format!(
            "{} to {}",
            show::message(model, &run[0].message),
            Vec::from_iter(recipients).join(", ")
        )
    })
}
