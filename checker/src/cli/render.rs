//! The report, as text and as JSON.
//!
//! A line starts with words of our own, and whatever comes from a file or its name is escaped. So
//! no file can forge a line or reach the terminal.

use super::{text::escape, *};
use crate::claims::scope::Fact;

pub(super) fn text(lines: &[Line], brief: bool) -> String {
    let mut text = String::new();
    for Line { file, reports, result } in lines {
        let place = if file.is_empty() { String::new() } else { format!(" [{file}]") };
        let line: String = match result {
            Ok(verdict) => format!("ACCEPTED {verdict}{place}"),
            Err(error) => format!("{}{place}: {error}", status(error).1.to_uppercase()),
        };
        text += &(escape(&line) + "\n");
        if let Some(verdict) = result.as_ref().ok().filter(|v| !brief && !v.claim.is_empty()) {
            text += &format!("  claim: {}\n  source sha256: {}\n", verdict.claim, verdict.source);
            for Fact { topic, items } in verdict.scope.facts() {
                let label = topic.label();
                let items = if items.is_empty() { "none".into() } else { items.join(", ") };
                text += &format!("  {}: {}\n", label.replace('_', " "), escape(&items));
            }
            text.extend(reports.map(|n| format!("  reports in the package, unverified: {n}\n")));
        }
    }
    let accepted = lines.iter().filter(|line| line.result.is_ok()).count();
    let ending = if accepted == lines.len() { "OK" } else { "FAILED" };
    text + &format!("{ending}: {accepted} accepted, {} not\n", lines.len() - accepted)
}

pub(super) fn json(lines: &[Line]) -> String {
    let results = list(lines, |Line { file, result, .. }| {
        let (word, fields) = match result {
            Ok(verdict) => ("accepted", fields(verdict)),
            Err(error) => (status(error).1, format!("\"reason\": {}", quote(&error.to_string()))),
        };
        format!("\n  {{\"file\": {}, \"status\": \"{word}\", {fields}}}", quote(file))
    });
    let ok = lines.iter().all(|line| line.result.is_ok());
    format!("{{\"schema\": \"murphy-check-v1\", \"ok\": {ok}, \"results\": [{results}\n]}}\n")
}

fn fields(Verdict { claim, source, answer, scope, minimal }: &Verdict) -> String {
    let (word, number, _) = answer.parts();
    let number = number.map_or("null".into(), |number| number.to_string());
    let strings = |items: &[String]| list(items, |item| quote(item));
    let facts = list(scope.facts(), |Fact { topic, items }| {
        format!("\"{}\": [{}]", topic.label(), strings(items))
    });
    format!(r#""verdict": "{word}", "number": {number}, "minimal": {minimal}, "claim": "{claim}""#)
        + &format!(r#", "source": "{source}", "altered": {}, "facts": {{{facts}}}"#, scope.altered)
}

/// An error's exit code and word. The lowest code of a run is the run's.
pub(super) fn status(error: &Error) -> (u8, &'static str) {
    match error {
        Error::Unreadable(_) => (2, "error"),
        Error::Limit(_) => (3, "limit"),
        _ => (1, "rejected"),
    }
}

fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<String>>().join(", ")
}

/// A JSON string, in printable ASCII.
fn quote(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if byte != b'"' && byte != b'\\' => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", text.encode_utf16().map(unit).collect::<String>())
}
