//! Finding the code in a Markdown file: the lines inside its `muql` fences.
//!
//! This is simpler than Markdown, and certificates depend on it, so it never changes.
//! [`doubts`](super::doubts) says where a rendered page would differ.

use std::ops::Range;

use crate::cursor::Parsed;
use crate::text::SourceError;

pub(super) const LANGUAGE: &str = "muql";
pub(super) const MOST_INDENT: usize = 3;
const FEWEST_MARKS: usize = 3;

/// A line that could open a fenced block, or close one.
#[derive(Clone, Copy)]
pub(super) struct Fence<'a> {
    /// Its backticks, or its tildes.
    pub marks: &'a str,
    /// What follows them.
    pub rest: &'a str,
}

impl<'a> Fence<'a> {
    pub fn on(line: &'a str) -> Option<Self> {
        let indent = line.bytes().take_while(|&byte| byte == b' ').count();
        let text = &line[indent..];
        let mark = if text.starts_with('~') { b'~' } else { b'`' };
        let (marks, rest) = text.split_at(text.bytes().take_while(|&byte| byte == mark).count());
        let is_fence = indent <= MOST_INDENT && marks.len() >= FEWEST_MARKS;
        is_fence.then_some(Self { marks, rest })
    }

    fn opens_code(self) -> bool {
        self.rest.trim() == LANGUAGE
    }

    fn closes(self, opening: Self) -> bool {
        self.rest.trim().is_empty() && self.marks.starts_with(opening.marks)
    }
}

/// The lines of a `muql` block, counted from 1.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub opening_line: usize,
    /// Its last line of code or, if it has none, its opening line.
    pub last_line: usize,
}

/// The `muql` blocks. A `muql` fence inside another block opens none.
pub(super) fn blocks(source: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut lines = (1..).zip(source.lines());
    while let Some((opening_line, line)) = lines.next() {
        let Some(opening) = Fence::on(line) else { continue };
        let is_closing = |line: &str| Fence::on(line).is_some_and(|fence| fence.closes(opening));
        let last = lines.by_ref().take_while(|(_, line)| !is_closing(line)).last();
        if opening.opens_code() {
            let last_line = last.map_or(opening_line, |(number, _)| number);
            blocks.push(Block { opening_line, last_line });
        }
    }
    blocks
}

/// The bytes of each line of code.
pub(super) fn code_lines(source: &str) -> Parsed<Vec<Range<usize>>> {
    let blocks: Vec<Block> = blocks(source);
    if blocks.is_empty() {
        return Err(SourceError::new(0, "there is no fenced `muql` block"));
    }
    let mut lines: Vec<Range<usize>> = Vec::new();
    let mut start: usize = 0;
    for line in source.lines() {
        let end = start.strict_add(line.len());
        lines.push(start..end);
        start = end.strict_add(1);
    }
    let mut code: Vec<Range<usize>> = Vec::new();
    for Block { opening_line, last_line } in blocks {
        if last_line == lines.len() {
            let at = lines[opening_line.strict_sub(1)].start;
            return Err(SourceError::new(at, "this `muql` block is never closed"));
        }
        code.extend_from_slice(&lines[opening_line..last_line]);
    }
    Ok(code)
}
