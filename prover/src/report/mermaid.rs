//! A timeline as a Mermaid sequence diagram.

use std::fmt::Write as _;

use super::narration;
use crate::model::timeline::Explanation;
use crate::model::timeline::phrase::{lane_names, start_line, verb};
use crate::walk::EventKind;

/// A lane for each node or strand, and an arrow or a note for each event.
pub fn diagram(explanation: &Explanation) -> String {
    let replay = &explanation.replay;
    let lanes = lane_names(replay.model);
    let all = format!("n0,n{}", lanes.len().saturating_sub(1));
    let mut text = String::from("sequenceDiagram\n");
    for (number, lane) in lanes.iter().enumerate() {
        let _ = writeln!(text, "    participant n{number} as {}", plain(lane));
    }
    if let Some(line) = start_line(&replay.choices) {
        let _ = writeln!(text, "    Note over {all}: {}", plain(&line));
    }
    for (number, replayed) in (1..).zip(&replay.events) {
        let phrase = &replayed.phrase;
        let (verb, what) = (verb(phrase.kind), plain(phrase.what.as_deref().unwrap_or_default()));
        let line: String = match (phrase.kind, phrase.from, phrase.at) {
            (EventKind::Deliver, Some(from), Some(to)) => {
                format!("n{from}->>n{to}: {number}. {what}")
            }
            (EventKind::Drop, Some(from), Some(to)) => {
                format!("n{from}--xn{to}: {number}. {verb} {what}")
            }
            (_, Some(from), Some(to)) => format!("n{from}--)n{to}: {number}. {verb} {what}"),
            (_, _, Some(at)) => format!("Note over n{at}: {number}. {verb} {what}"),
            _ => format!("Note over {all}: {number}. {verb} {what}"),
        };
        let _ = writeln!(text, "    {}", line.trim_end());
        if let (true, Some(at)) = (phrase.crashing, phrase.at) {
            let _ = writeln!(text, "    Note over n{at}: crashes midway");
        }
    }
    for evaluation in explanation.evaluations.iter().filter(|_| !lanes.is_empty()) {
        let verb: &str = narration::fate(evaluation);
        let _ = writeln!(text, "    Note over {all}: {} is {verb}", plain(&evaluation.property));
    }
    text
}

/// Text with whatever Mermaid could take for syntax or markup written as an entity.
fn plain(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " _()[],.:-".contains(c);
    text.chars()
        .map(|c| if is_plain(c) { c.into() } else { format!("#{};", u32::from(c)) })
        .collect()
}
