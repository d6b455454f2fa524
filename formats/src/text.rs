//! Source text in its one stored form, and errors that point into it.

use crate::{Error, within};

/// Some bytes of a normalised source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: usize,
    /// The offset just after the last byte.
    pub end: usize,
}

impl Span {
    /// The empty span at a byte offset.
    pub fn point(at: usize) -> Self {
        Self { start: at, end: at }
    }
}

/// What is wrong with a source, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError {
    /// The byte offset in the normalised text.
    pub at: usize,
    /// The cause.
    pub message: String,
    /// Whether the cause is one of a parser's limits, which says nothing against the source.
    pub is_limit: bool,
}

impl SourceError {
    /// An error at byte offset `at`.
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), is_limit: false }
    }

    /// Stops with a limit at byte offset `at` if `count` of `what` is more than `limit`.
    pub fn within(at: usize, count: usize, limit: usize, what: &str) -> Result<(), Self> {
        let placed = |error: Error| Self { at, message: error.to_string(), is_limit: true };
        within(count, limit as u64, what).map_err(placed)
    }

    /// `line:column: message`, for the `source` in which the error was found.
    pub fn locate(&self, source: &str) -> String {
        let (line, column) = line_and_column(source, self.at);
        format!("{line}:{column}: {}", self.message)
    }

    /// A limit or a rejection, which gives the place in `source` after `prefix`.
    pub fn to_error(&self, prefix: &str, source: &str) -> Error {
        let reason = format!("{prefix}{}", self.locate(source));
        if self.is_limit { Error::Limit(reason) } else { Error::Rejected(reason) }
    }
}

/// The line and the column, in characters and from 1, of byte offset `at`.
pub fn line_and_column(source: &str, at: usize) -> (usize, usize) {
    let before = &source[..source.floor_char_boundary(at)];
    let lines_before = before.matches('\n').count();
    let characters_before = before.chars().rev().take_while(|c| *c != '\n').count();
    (lines_before.strict_add(1), characters_before.strict_add(1))
}

/// `text` without a byte-order mark, and with CRLF as LF.
pub fn normalise(text: &str) -> String {
    text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n")
}

/// Refuses the characters with which a source could look different from what it means.
pub fn require_plain(source: &str) -> Result<(), SourceError> {
    for (at, character) in source.char_indices() {
        let what = match character {
            '\n' | '\t' => continue,
            '\r' => "a carriage return without a line feed",
            '\u{feff}' => "a byte-order mark inside the text",
            '\u{2028}' | '\u{2029}' => "a Unicode line separator",
            '\u{61c}' | '\u{200e}' | '\u{200f}' => "a bidirectional mark",
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => "a bidirectional control",
            _ if character.is_control() => "a control character",
            _ => continue,
        };
        let code = u32::from(character);
        return Err(SourceError::new(at, format!("{what} (U+{code:04X}) is not allowed")));
    }
    Ok(())
}

/// `text` on one line, with whatever a terminal would obey or hide written as an escape.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            // Rust would escape these too, though they hide nothing.
            '\'' | '"' | '\\' => escaped.push(character),
            _ => escaped.extend(character.escape_debug()),
        }
    }
    escaped
}

/// `path` without `.`, and with `..` only at its start. This is how a model's source names a file.
pub fn normal_path(path: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if kept.last().is_some_and(|last| *last != "..") => drop(kept.pop()),
            _ => kept.push(part),
        }
    }
    kept.join("/")
}
