//! Finding the code in a Markdown file: the lines inside its `muql` fences.

use std::ops::Range;

use crate::cursor::Parsed;
use crate::text::SourceError;

const LANGUAGE: &str = "muql";
const FEWEST_MARKS: usize = 3;
const MOST_INDENT: usize = 3;

/// A line that could open a fenced block, or close one.
#[derive(Clone, Copy)]
struct Fence<'a> {
    /// The byte offset of the line.
    at: usize,
    /// Its backticks, or its tildes.
    marks: &'a str,
    /// What follows them.
    language: &'a str,
}

impl<'a> Fence<'a> {
    fn on(line: &'a str, at: usize) -> Option<Self> {
        let indent = line.bytes().take_while(|&byte| byte == b' ').count();
        let text = &line[indent..];
        let mark = if text.starts_with('~') { b'~' } else { b'`' };
        let (marks, rest) = text.split_at(text.bytes().take_while(|&byte| byte == mark).count());
        let is_fence = indent <= MOST_INDENT && marks.len() >= FEWEST_MARKS;
        is_fence.then(|| Self { at, marks, language: rest.trim() })
    }

    fn closes(self, opening: Self) -> bool {
        self.language.is_empty() && self.marks.starts_with(opening.marks)
    }
}

/// The bytes of each line of code. A `muql` fence inside another block is not read.
pub(super) fn code_lines(source: &str) -> Parsed<Vec<Range<usize>>> {
    let mut code = Vec::new();
    let mut has_block = false;
    let mut open: Option<Fence> = None;
    let mut start: usize = 0;
    for line in source.split('\n') {
        let end = start.strict_add(line.len());
        match (open, Fence::on(line, start)) {
            (None, Some(fence)) => {
                has_block |= fence.language == LANGUAGE;
                open = Some(fence);
            }
            (Some(opening), Some(fence)) if fence.closes(opening) => open = None,
            (Some(opening), _) if opening.language == LANGUAGE => code.push(start..end),
            (Some(_), _) | (None, None) => {}
        }
        start = end.strict_add(1);
    }
    if let Some(opening) = open.filter(|opening| opening.language == LANGUAGE) {
        return Err(SourceError::new(opening.at, "this `muql` block is never closed"));
    }
    if !has_block {
        return Err(SourceError::new(0, "there is no fenced `muql` block"));
    }
    Ok(code)
}
