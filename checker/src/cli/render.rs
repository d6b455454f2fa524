//! The report, as text and as JSON.
//!
//! A line starts with words of our own, and whatever comes from a file or its name is escaped. So
//! no file can forge a line or reach the terminal.

use std::collections::BTreeSet;

use murphy_formats::text::escape;

use super::report::{Line, Report, Status};
use crate::claims::scope::{Fact, Topic};
use crate::verdict::Verdict;

/// The name of the JSON's shape. Keys are only ever added to it.
pub const SCHEMA: &str = "murphy-check-v1";

pub fn text(report: &Report, brief: bool) -> String {
    let mut rows: Vec<String> = Vec::new();
    for line in &report.lines {
        rows.push(headline(line));
        if let Ok(verdict) = &line.result
            && !brief
        {
            rows.extend(details(verdict, line.reports));
        }
    }
    rows.extend(warnings(report));
    rows.push(summary(report));
    rows.iter().map(|row| escape(row) + "\n").collect()
}

fn headline(line: &Line) -> String {
    let status = line.status().word().to_uppercase();
    let place = if line.file.is_empty() { String::new() } else { format!(" [{}]", line.file) };
    match &line.result {
        Ok(verdict) => format!("{status} {verdict}{place}"),
        Err(error) => format!("{status}{place}: {error}"),
    }
}

fn details(verdict: &Verdict, reports: Option<usize>) -> Vec<String> {
    // A refutation that was streamed has no claim id, hash or scope.
    if verdict.claim().is_empty() {
        return Vec::new();
    }
    let mut rows = vec![
        format!("  claim: {}", verdict.claim()),
        format!("  source sha256: {}", verdict.source_hash()),
    ];
    for Fact { topic, items } in verdict.scope().facts() {
        let items = if items.is_empty() { "none".into() } else { items.join(", ") };
        rows.push(format!("  {}: {items}", topic.label().replace('_', " ")));
    }
    if let Some(count) = reports {
        rows.push(format!("  reports in the package, unverified: {count}"));
    }
    rows
}

/// Even a brief report says where a theory looks different from what was read, once for each source.
fn warnings(report: &Report) -> Vec<String> {
    let mut sources: BTreeSet<&str> = BTreeSet::new();
    let mut rows: Vec<String> = Vec::new();
    for Line { file, result, .. } in &report.lines {
        if let Ok(verdict) = result
            && sources.insert(verdict.source_hash())
        {
            let doubts = verdict.scope().items(Topic::Markdown).iter();
            rows.extend(doubts.map(|doubt| format!("WARNING [{file}]: in its source, {doubt}")));
        }
    }
    rows
}

fn summary(report: &Report) -> String {
    let accepted = report.lines.iter().filter(|line| line.result.is_ok()).count();
    let refused = report.lines.iter().filter(|line| line.result.is_err()).count();
    let ending = if report.status() == Status::Accepted { "OK" } else { "FAILED" };
    format!("{ending}: {accepted} accepted, {refused} not")
}

pub fn json(report: &Report) -> String {
    let results: Vec<String> =
        report.lines.iter().map(|line| format!("\n  {}", result(line))).collect();
    let whole = object([
        ("schema", string(SCHEMA)),
        ("ok", (report.status() == Status::Accepted).to_string()),
        ("results", format!("[{}\n]", results.join(", "))),
    ]);
    whole + "\n"
}

fn result(line: &Line) -> String {
    let mut members = vec![("file", string(&line.file)), ("status", string(line.status().word()))];
    match &line.result {
        Ok(verdict) => {
            let number = verdict.length().or(verdict.frame());
            let facts = verdict.scope().facts().iter();
            members.extend([
                ("verdict", string(verdict.word())),
                ("number", number.map_or("null".into(), |number| number.to_string())),
                ("minimal", verdict.is_minimal().to_string()),
                ("claim", string(verdict.claim())),
                ("source", string(verdict.source_hash())),
                ("altered", verdict.is_altered().to_string()),
                ("facts", object(facts.map(|fact| (fact.topic.label(), strings(&fact.items))))),
            ]);
        }
        Err(error) => members.push(("reason", string(&error.to_string()))),
    }
    object(members)
}

/// A JSON object, from keys and from values that are JSON already.
fn object(members: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let members: Vec<String> =
        members.into_iter().map(|(key, value)| format!("{}: {value}", string(key))).collect();
    format!("{{{}}}", members.join(", "))
}

/// A JSON array of strings.
fn strings(items: &[String]) -> String {
    let items: Vec<String> = items.iter().map(|item| string(item)).collect();
    format!("[{}]", items.join(", "))
}

/// A JSON string, in printable ASCII.
fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if byte != b'"' && byte != b'\\' => quoted.push(byte.into()),
            _ => quoted.push_str(&format!("\\u{unit:04x}")),
        }
    }
    quoted + "\""
}
