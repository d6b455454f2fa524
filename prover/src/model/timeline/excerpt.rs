//! Quoting a model's source.

use murphy_checker::semantics::mph::Model;

/// A stretch of the source on one line, without its comments.
pub fn excerpt(model: &Model, at: usize, end: usize) -> String {
    let text: &str = model.subject.source.get(at..end).unwrap_or_default();
    let words = text.lines().map(without_comment).flat_map(str::split_whitespace);
    words.collect::<Vec<&str>>().join(" ")
}

fn without_comment(line: &str) -> &str {
    let Some((code, _)) = line.split_once("//") else { return line };
    let is_in_string: bool = code.matches('"').count() % 2 == 1;
    if is_in_string { line } else { code }
}
