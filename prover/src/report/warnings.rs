//! Warnings, in the words that every kind of report uses.

use murphy_authoring::Diagnostics;
use murphy_formats::text::escape;

use super::places::Places;
use crate::model::timeline::phrase::start_line;
use crate::model::{Timeline, Warning};

/// A terminal is shown only so many of the last events of a warning's timeline.
const MOST_EVENTS: usize = 40;

/// A warning as a reader sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Notice {
    /// Its place, if it has one, and its message.
    pub sentence: String,
    /// The line for the start's choices in the timeline, if it has any.
    pub start: Option<String>,
    /// The timeline that leads to the trouble. It is empty if there is none.
    pub events: Vec<String>,
}

impl Notice {
    pub fn of(warning: &Warning, places: Places) -> Self {
        let message: String = escape(warning.message());
        let sentence: String = match warning.whole_place() {
            Some(place) => format!("{}: {message}", places.show(place)),
            None => message,
        };
        let events = warning.timeline().map_or(&[][..], Timeline::events);
        let start = warning.timeline().and_then(|timeline| start_line(timeline.start_choices()));
        Self { sentence, start, events: events.iter().map(ToString::to_string).collect() }
    }

    /// The static checker's warnings, without their excerpts.
    pub fn of_diagnostics(diagnostics: &Diagnostics) -> Vec<Self> {
        let mut notices: Vec<Self> = Vec::new();
        for rendered in diagnostics.render(false) {
            let heading: &str = rendered.lines().next().unwrap_or_default();
            notices.push(Self { sentence: heading.into(), start: None, events: Vec::new() });
        }
        notices
    }

    /// The lines for a terminal. Those of the events can be pasted into a file and replayed.
    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<String> = vec![format!("WARNING: {}.", self.sentence)];
        lines.extend(self.start.iter().map(|line| format!("  {line}")));
        let hidden: usize = self.events.len().saturating_sub(MOST_EVENTS);
        if hidden > 0 {
            lines.push("  … (`--json` has the whole timeline)".into());
        }
        for (number, event) in (1_usize..).zip(&self.events).skip(hidden) {
            lines.push(format!("  {number}. {}", escape(event)));
        }
        lines
    }
}
