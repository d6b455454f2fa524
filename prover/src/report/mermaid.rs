//! A timeline as a Mermaid sequence diagram.

use std::fmt::Write as _;

use super::account::Telling;
use super::narration;
use super::places::Places;
use crate::model::timeline::Explanation;
use crate::model::timeline::phrase::{lane_names, start_line, verb};
use crate::walk::EventKind;

/// A lane for each node or strand, and an arrow or a note for each event.
pub fn diagram(explanation: &Explanation, places: Places) -> String {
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
    let telling: Option<Telling> = Telling::of(explanation, places);
    let first_repeated: Option<usize> =
        telling.map(|it| it.account.way_in + 1).filter(|&first| first <= replay.events.len());
    for (number, replayed) in (1..).zip(&replay.events) {
        if first_repeated == Some(number) {
            text += "    loop for ever\n";
        }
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
    if first_repeated.is_some() {
        text += "    end\n";
    }
    if lanes.is_empty() {
        return text;
    }
    if let Some(sequel) = telling.filter(|_| first_repeated.is_none()).and_then(|it| it.sequel()) {
        let _ = writeln!(text, "    Note over {all}: {sequel}");
    }
    for evaluation in &explanation.evaluations {
        let _ = writeln!(
            text,
            "    Note over {all}: {}",
            plain(&narration::verdict(explanation, evaluation))
        );
    }
    for sentence in telling.iter().flat_map(Telling::sentences) {
        let _ = writeln!(text, "    Note over {all}:wrap: {}", plain(&sentence));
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
