//! A timeline with its ending explained, as text and as JSON.

use std::fmt::Write as _;

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::mph::{Message, Model, PropertyKind, Value};
use murphy_formats::text::{escape, line_and_column};
use serde_json::json;

use super::explain::{Explanation, explain};
use super::notation::{lane_name, verb};
use super::story::{Scene, Story};
use crate::Error;
use crate::strands::Schedule;
use crate::walk::sample::{schedule_of, space_of};
use crate::walk::{EventKind, show};

/// An expression longer than this does not widen the column of values.
const WIDEST_COLUMN: usize = 44;

/// Names places in a model's source.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    /// The source.
    pub source: &'a str,
    /// Its file, unless it came from a certificate or the text must hold no path.
    pub file: Option<&'a str>,
}

impl Places<'_> {
    /// `file:line:column`.
    pub fn of(&self, at: usize) -> String {
        let (line, column) = line_and_column(self.source, at);
        format!("{}:{line}:{column}", escape(self.file.unwrap_or("source")))
    }
}

/// A timeline, and why its last state violates or reaches what it does.
pub struct Account<'m> {
    /// The events.
    pub story: Story<'m>,
    /// One for each property that is violated or reached.
    pub explanations: Vec<Explanation>,
}

impl<'m> Account<'m> {
    /// Explains the named properties at the end of a story.
    pub fn new(story: Story<'m>, properties: &[String]) -> Result<Self, Error> {
        Ok(Self { explanations: explain(&story, properties)?, story })
    }

    /// For strands, the first whole schedule that begins with the timeline.
    pub fn schedule(&self) -> Option<Schedule> {
        let model: &Model = self.story.model;
        schedule_of(&model.strands.then(|| space_of(model).ok())??, &self.story.events())
    }

    /// The faults that the timeline uses, in words.
    pub fn faults(&self) -> String {
        let singular = ["crash", "restart", "drop", "duplicate", "partition"];
        let used =
            self.story.faults().into_iter().zip(singular).filter(|((_, count), _)| *count > 0);
        let used: Vec<String> = used
            .map(|((many, count), one)| format!("{count} {}", if count == 1 { one } else { many }))
            .collect();
        if used.is_empty() { "none".into() } else { used.join(", ") }
    }

    /// What the event at a position did, a line for each effect.
    pub fn details(&self, position: usize, places: Places) -> Vec<String> {
        let (model, scene) = (self.story.model, &self.story.scenes[position]);
        let mut lines: Vec<String> = Vec::new();
        for change in &scene.changes {
            let [before, after] =
                [&change.before, &change.after].map(|value| value.as_deref().unwrap_or("absent"));
            lines.push(format!("{}: {before} -> {after}", change.place));
        }
        match scene.phrase.kind {
            EventKind::Duplicate => {
                lines.extend(scene.sent.iter().map(|(id, _)| format!("the copy is #{id}")))
            }
            EventKind::AdvanceTime => lines.push(format!(
                "now: {} -> {}",
                self.story.state(position).now,
                scene.state.now
            )),
            _ => lines.extend(batches(model, &scene.sent).map(|batch| format!("sends {batch}"))),
        }
        lines.extend(scene.emitted.iter().map(|emitted| format!("emits {emitted}")));
        for (timer, deadline) in &scene.armed {
            let due = (*deadline != Value::Int(0))
                .then(|| format!(", due at {}", show::value(model, deadline)));
            lines.push(format!("arms {timer}{}", due.unwrap_or_default()));
        }
        lines.extend(scene.cancelled.iter().map(|timer| format!("cancels {timer}")));
        lines.extend(
            scene.crashpoint.map(|at| format!("crashes at the crashpoint at {}", places.of(at))),
        );
        lines.extend(self.story.fails_at(position).then(|| "the step fails".into()));
        lines
    }

    /// The messages that are in flight before the first event, a line for each batch.
    pub fn opening(&self) -> Vec<String> {
        let (model, flight) = (self.story.model, &self.story.opening.flight);
        let by_sender = flight.chunk_by(|(_, one), (_, next)| one.sender == next.sender);
        by_sender
            .flat_map(|sent| {
                let sender: String = lane_name(model, sent[0].1.sender);
                batches(model, sent).map(move |batch| format!("on start, {sender} sends {batch}"))
            })
            .collect()
    }

    fn kind_of(&self, explanation: &Explanation) -> Option<PropertyKind> {
        let mut properties = self.story.model.properties.iter();
        properties
            .find(|property| property.name == explanation.property)
            .map(|property| property.kind)
    }

    /// Whether an explanation is of a `reachable`, rather than of a violation.
    pub fn is_witness(&self, explanation: &Explanation) -> bool {
        self.kind_of(explanation) == Some(PropertyKind::Reachable)
    }

    /// The line that opens an explanation.
    pub fn headline(&self, explanation: &Explanation, places: Places) -> String {
        let Explanation { property, at, failure, .. } = explanation;
        let verb: &str = if self.is_witness(explanation) { "Reached" } else { "Violated" };
        match failure {
            Some((at, cause)) => {
                let what: &str = if property == NO_FAILURE { "a step" } else { "its evaluation" };
                format!(
                    "{verb}: {property}, since {what} fails at {}: {}",
                    places.of(*at),
                    escape(cause)
                )
            }
            None if self.kind_of(explanation) == Some(PropertyKind::Settled) => {
                format!("{verb}: {property}, at {}, in a settled state", places.of(*at))
            }
            None => format!("{verb}: {property}, at {}", places.of(*at)),
        }
    }

    /// The numbered events, the explanations and the faults.
    pub fn text(&self, places: Places) -> String {
        let Story { model, scenes, .. } = &self.story;
        let unit: &str = if model.strands { "step" } else { "event" };
        let mut text = format!("Timeline: {}\n\n", counted(scenes.len() as u64, unit));
        let width: usize = scenes.len().to_string().len() + 2;
        let detail = |line: &String| format!("{:width$}    | {line}\n", "");
        text.extend(self.opening().iter().map(detail));
        for (position, scene) in scenes.iter().enumerate() {
            let _ = writeln!(text, "{:width$}. {}", position + 1, scene.phrase.display(model));
            text.extend(self.details(position, places).iter().map(detail));
        }
        text.truncate(text.trim_end().len());
        text.push('\n');
        for explanation in &self.explanations {
            let _ = writeln!(text, "\n{}", self.headline(explanation, places));
            let _ = writeln!(text, "  {}", escape(&explanation.source));
            let widths = explanation.values.iter().map(|value| value.expression.len());
            let width: usize = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
            text += if explanation.values.is_empty() { "" } else { "  where\n" };
            for value in &explanation.values {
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
        let scenes: &[Scene] = &self.story.scenes;
        report["length"] = scenes.len().into();
        report["timeline"] = (0..scenes.len()).map(|position| self.event_json(position)).collect();
        let explained = self.explanations.iter().map(|explanation| {
            let values = explanation.values.iter();
            json!({
                "property": explanation.property,
                "place": places.of(explanation.at),
                "source": explanation.source,
                "failure": explanation.failure.as_ref().map(|(at, cause)| json!({ "place": places.of(*at), "cause": cause })),
                "values": Vec::from_iter(values.map(|value| json!({ "expression": value.expression, "value": value.value }))),
            })
        });
        report["explanations"] = explained.collect();
        if let Some(schedule) = self.schedule() {
            report["choices"] = schedule.choices().into();
            report["material"] = schedule.material().into();
        } else if !self.story.model.strands {
            report["faults"] = self.story.faults().into_iter().collect();
        }
    }

    fn event_json(&self, position: usize) -> serde_json::Value {
        let (model, scene) = (self.story.model, &self.story.scenes[position]);
        let name = |lane: Option<u32>| lane.map(|lane| lane_name(model, lane));
        let changes = scene.changes.iter().map(|change| {
            json!({ "field": change.place, "before": change.before, "after": change.after })
        });
        let sent = scene.sent.iter().map(|(id, message)| {
            json!({ "id": id, "message": show::message(model, message), "to": name(Some(message.recipient)) })
        });
        json!({
            "number": position + 1,
            "kind": verb(scene.phrase.kind),
            "text": scene.phrase.display(model).to_string(),
            "node": name(scene.phrase.at),
            "sender": name(scene.phrase.from),
            "message": scene.phrase.id,
            "choices": scene.event.choices(),
            "crashes": scene.phrase.crashing || scene.phrase.kind == EventKind::Crash,
            "changes": Vec::from_iter(changes),
            "sent": Vec::from_iter(sent),
            "emitted": scene.emitted,
        })
    }
}

/// Messages with their recipients and ids, a line for each run that has one payload.
fn batches<'a>(model: &'a Model, sent: &'a [(u64, Message)]) -> impl Iterator<Item = String> + 'a {
    let runs =
        sent.chunk_by(|(_, one), (_, next)| (one.kind, &one.payload) == (next.kind, &next.payload));
    runs.map(move |run| {
        let recipients = run
            .iter()
            .map(|(id, message)| format!("{} (#{id})", lane_name(model, message.recipient)));
        format!("{} to {}", show::message(model, &run[0].1), Vec::from_iter(recipients).join(", "))
    })
}

/// Such as `1 event` or `7 events`.
pub fn counted(count: u64, unit: &str) -> String {
    format!("{} {unit}{}", grouped(&count.to_string()), if count == 1 { "" } else { "s" })
}

/// An integer with its thousands separated. Any other value stays as it is, since commas there
/// separate items.
pub fn grouped(value: &str) -> String {
    let digits: &str = value.strip_prefix('-').unwrap_or(value);
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return value.into();
    }
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{}{}", &value[..value.len() - digits.len()], Vec::from_iter(groups).join(","))
}
