//! Which lines of a text are events. The text may be a whole report.

use super::sequel::marked;
use super::written::kind_of;

/// The lines of a report that come after its events.
const AFTER_EVENTS: [&str; 4] = ["Violated:", "Reached:", "Faults used:", "Choices:"];

/// An event as it is written, without its number or its comment.
pub struct EventLine<'a> {
    pub line: usize,
    pub column: usize,
    pub text: &'a str,
}

/// The lines of `text` that are events, or say how they go on. Of a report with several timelines,
/// they are those of the first that is about a `wanted` property, or else of the very first.
pub fn event_lines<'a>(text: &'a str, wanted: &[String]) -> Vec<EventLine<'a>> {
    let is_report: bool = text.lines().any(|line| line.starts_with("RESULT:"));
    let chosen: Option<usize> = chosen_timeline(text, wanted).filter(|_| is_report);
    let mut is_in_timeline: bool = !is_report;
    // Whether the lines are the events of a warning or of a timeline that is not the chosen one.
    let mut is_aside: bool = false;
    let mut found: Vec<EventLine> = Vec::new();
    for (line, whole) in (1..).zip(text.lines()) {
        let code: &str = whole.split("//").next().unwrap_or_default().trim_end();
        let unindented: &str = code.trim_start();
        if unindented.starts_with("Timeline:") {
            is_in_timeline = true;
            is_aside = chosen.is_some_and(|chosen| chosen != line);
            continue;
        }
        if !is_in_timeline && (code.is_empty() || code.starts_with("WARNING:")) {
            is_aside = chosen.is_some() && !code.is_empty();
        }
        if AFTER_EVENTS.iter().any(|start| unindented.starts_with(start)) {
            (is_in_timeline, is_aside) = (false, false);
            continue;
        }
        // A report prints an event's effects after a `|`.
        if is_aside || unindented.is_empty() || unindented.starts_with(['|', '#']) {
            continue;
        }
        let after_number: Option<&str> = after_number(unindented);
        let event: &str = after_number.unwrap_or(unindented).trim_start();
        // An event that was added below a report must not be passed over in silence.
        let is_added: bool = (after_number.is_some() || unindented == code)
            && (event.split_whitespace().next().and_then(kind_of).is_some()
                || marked(event).is_some());
        if is_in_timeline || is_added {
            let column: usize = code[..code.len() - event.len()].chars().count() + 1;
            found.push(EventLine { line, column, text: event.trim_end_matches([';', ',']) });
        }
    }
    found
}

/// The number of the line that begins the timeline to read, if any does.
fn chosen_timeline(text: &str, wanted: &[String]) -> Option<usize> {
    let mut first: Option<usize> = None;
    let mut is_wanted: bool = false;
    for (number, line) in (1..).zip(text.lines()) {
        if let Some(names) = line.strip_prefix("PROGRESS:").or(line.strip_prefix("Properties:")) {
            is_wanted = names.split(',').any(|name| wanted.iter().any(|it| it == name.trim()));
        } else if line.trim_start().starts_with("Timeline:") {
            if is_wanted {
                return Some(number);
            }
            first.get_or_insert(number);
        }
    }
    first
}

/// What follows `7.`, `7)` or `7:`, if `text` begins with such a number.
fn after_number(text: &str) -> Option<&str> {
    let rest: &str = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest == text { None } else { rest.strip_prefix(['.', ')', ':']) }
}
