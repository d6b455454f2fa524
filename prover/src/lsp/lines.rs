//! Between byte offsets and the protocol's positions, which count UTF-16 units in a line.

use lsp_types::{Position, Range};

/// A character whose bytes outnumber its units.
struct Wide {
    end: usize,
    /// By how many they do so, in the text up to its end.
    excess: usize,
}

/// The lines of a text, each of which ends in LF, CRLF or CR.
pub struct Lines {
    starts: Vec<usize>,
    wide: Vec<Wide>,
    /// The units that the client has before the text, which is 1 for a byte-order mark.
    lead: usize,
}

impl Lines {
    pub fn new(text: &str, has_mark: bool) -> Self {
        let mut lines = Self { starts: vec![0], wide: Vec::new(), lead: has_mark.into() };
        let mut excess: usize = 0;
        for (at, character) in text.char_indices() {
            let end: usize = at + character.len_utf8();
            if character == '\n' || (character == '\r' && !text[end..].starts_with('\n')) {
                lines.starts.push(end);
            } else if !character.is_ascii() {
                excess += character.len_utf8() - character.len_utf16();
                lines.wide.push(Wide { end, excess });
            }
        }
        lines
    }

    fn units_before(&self, at: usize) -> usize {
        let earlier: &[Wide] = &self.wide[..self.wide.partition_point(|wide| wide.end <= at)];
        at - earlier.last().map_or(0, |wide| wide.excess)
    }

    fn lead_of(&self, line: usize) -> usize {
        if line == 0 { self.lead } else { 0 }
    }

    fn position(&self, at: usize) -> Position {
        let line: usize = self.starts.partition_point(|&start| start <= at) - 1;
        let units: usize = self.units_before(at) - self.units_before(self.starts[line]);
        Position::new(line as u32, (units + self.lead_of(line)) as u32)
    }

    pub fn range(&self, span: &std::ops::Range<usize>) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    /// The offset of a position in `text`. One that is past the end of its line is at that end.
    pub fn offset(&self, text: &str, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return text.len() };
        let mut units: usize = self.lead_of(line as usize);
        for (at, next) in text[start..].char_indices() {
            units += next.len_utf16();
            if units > character as usize || matches!(next, '\n' | '\r') {
                return start + at;
            }
        }
        text.len()
    }
}
