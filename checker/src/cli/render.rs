//! The report, as text and as JSON.
//!
//! A line starts with words of our own, and whatever comes from a file or its name is escaped. So
//! no file can forge a line or reach the terminal.

use murphy_formats::text::escape;

use super::{Failure, Line, Status};

pub(super) fn text(lines: &[Line], brief: bool) -> String {
    let mut text = String::new();
    for Line { file, reports, result } in lines {
        let place = if file.is_empty() { String::new() } else { format!(" [{}]", escape(file)) };
        match result {
            Ok(verdict) => text += &format!("ACCEPTED {verdict}{place}\n"),
            Err(Failure(status, why)) => {
                text += &format!("{}{place}: {}\n", word(*status).to_uppercase(), escape(why))
            }
        }
        if let Some(verdict) = result.as_ref().ok().filter(|v| !brief && !v.claim.is_empty()) {
            text += &format!("  claim: {}\n  source sha256: {}\n", verdict.claim, verdict.source);
            for (label, items) in &verdict.scope.facts {
                let items =
                    if items.is_empty() { "none".into() } else { escape(&items.join(", ")) };
                text += &format!("  {}: {items}\n", label.replace('_', " "));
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
        let fields = match result {
            Err(Failure(status, why)) => {
                format!(r#""{}", "reason": {}"#, word(*status), quote(why))
            }
            Ok(verdict) => {
                let crate::Verdict { claim, source, answer, scope, minimal } = verdict;
                let (word, number, _) = answer.parts();
                let number = number.map_or("null".into(), |number| number.to_string());
                let facts = list(&scope.facts, |(label, items)| {
                    format!("{}: [{}]", quote(label), list(items, |item| quote(item)))
                });
                format!(r#""accepted", "verdict": "{word}", "number": {number}, "#)
                    + &format!(
                        r#""minimal": {minimal}, "claim": "{claim}", "source": "{source}", "#
                    )
                    + &format!(r#""altered": {}, "facts": {{{facts}}}"#, scope.altered)
            }
        };
        format!("\n  {{\"file\": {}, \"status\": {fields}}}", quote(file))
    });
    let ok = lines.iter().all(|line| line.result.is_ok());
    format!("{{\"schema\": \"murphy-check-v1\", \"ok\": {ok}, \"results\": [{results}\n]}}\n")
}

fn word(status: Status) -> &'static str {
    ["rejected", "error", "limit"][status as usize - 1]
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
