//! A timeline in words, for the library's users. It holds nothing of the model that it came from.

use std::fmt;

use murphy_checker::semantics::mph::Model;

use super::change::Change;
use super::phrase::{lane_name, start_line, verb};
use super::replay::{Replay, ReplayedEvent};
use crate::Error;

/// A sequence of events from an initial state.
///
/// It is displayed as a numbered line for each event, after a line for the start's choices if it has
/// any. `murphy replay MODEL FILE` reads that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timeline {
    start_choices: Vec<u32>,
    events: Vec<Event>,
    failure: Option<String>,
}

impl Timeline {
    pub(crate) fn of(
        model: &Model,
        events: &[murphy_formats::timeline::Event],
    ) -> Result<Self, Error> {
        let replay = Replay::of(model, events)?;
        Ok(Self {
            start_choices: replay.choices,
            events: replay.events.into_iter().map(|event| Event::new(model, event)).collect(),
            failure: replay.failure.map(|failure| failure.cause.message),
        })
    }

    /// The outcome of each `choose` in an `on start`, node by node, as a position among its items.
    /// Together they pick the initial state. They are not events.
    pub fn start_choices(&self) -> &[u32] {
        &self.start_choices
    }

    /// The events, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Why the last step fails, if it does. With no events, that step is an `on start`.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }
}

impl fmt::Display for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = start_line(&self.start_choices) {
            writeln!(f, "{line}")?;
        }
        (1..).zip(&self.events).try_for_each(|(number, event)| writeln!(f, "{number}. {event}"))
    }
}

/// One event of a [`Timeline`]. It is displayed as a report prints it, such as `crash Replica[0]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    text: String,
    kind: &'static str,
    node: Option<String>,
    changes: Vec<Change>,
}

impl Event {
    fn new(model: &Model, ReplayedEvent { phrase, changes, .. }: ReplayedEvent) -> Self {
        let text: String = phrase.display(model).to_string();
        let node: Option<String> = phrase.at.map(|lane| lane_name(model, lane));
        Self { text, kind: verb(phrase.kind), node, changes }
    }

    /// The word that it begins with, such as `deliver`, `crash`, `act` or `step`.
    pub fn kind(&self) -> &str {
        self.kind
    }

    /// The node or strand at which it happens, or the recipient of its message.
    pub fn node(&self) -> Option<&str> {
        self.node.as_deref()
    }

    /// The fields that it changes.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
