//! Recovery from syntax errors, with a parser that stops at the first.
//!
//! `lexing` blanks what is no token. `pieces` splits the tokens into declarations, going by keywords
//! and indentation, since brackets may be missing. `mending` drops and inserts tokens until the
//! parser accepts each piece. The result is a text that parses, and a way back to the original.

mod lexing;
mod mending;
mod pieces;

use std::ops::Range;

use murphy_formats::mph;

use super::vocabulary;
use crate::hints::hint;
use crate::problem::Problem;
use mending::Mender;

/// The name that is put where a name, a type or a value is missing.
pub const HOLE: &str = "__missing";

/// No more errors than this are shown in one file.
pub const MOST_ERRORS: usize = 100;

/// A token of the original, or one that was inserted at an offset of it.
#[derive(Clone, Copy)]
struct Word<'t> {
    text: &'t str,
    at: usize,
    is_inserted: bool,
    starts_line: bool,
    /// The column at which the first token of its line stands.
    indent: usize,
}

impl Word<'_> {
    fn end(&self) -> usize {
        if self.is_inserted { self.at } else { self.at + self.text.len() }
    }
}

struct Insertion {
    original: usize,
    repaired: Range<usize>,
}

/// A text that parses, made from one that may not.
#[derive(Default)]
pub struct Repair {
    pub text: String,
    /// The original, with spaces for whatever is no token.
    pub legible: String,
    /// The syntax errors, with offsets in the original.
    pub errors: Vec<Problem>,
    /// The parts of the original that may not have been read as they were meant.
    pub damage: Vec<Range<usize>>,
    insertions: Vec<Insertion>,
}

impl Repair {
    /// For a text that has no error.
    pub fn needless(text: &str) -> Self {
        Self { text: text.into(), legible: text.into(), ..Self::default() }
    }

    /// For a text that is not read at all, because of this `error`.
    pub fn hopeless(error: Problem) -> Self {
        Self { text: vocabulary::opening("protocol"), errors: vec![error], ..Self::default() }
    }

    pub fn of(original: &str) -> Self {
        let mut repair = Self::default();
        let as_written: Option<Vec<Word>> = lexing::words(original);
        let legible: String = if as_written.is_some() {
            original.into()
        } else {
            lexing::legible(original, &mut repair)
        };
        let words: Vec<Word> = as_written.or_else(|| lexing::words(&legible)).unwrap_or_default();
        let mut mender = Mender::new(original, &words, &mut repair);
        let mended: Vec<Word> = pieces::mend_each(&words, &mut mender);
        repair.write(&mended);
        repair.legible = legible;
        repair.errors.sort_by_key(|error| error.span.start);
        repair.errors.dedup_by_key(|error| error.span.start);
        repair.errors.truncate(MOST_ERRORS);
        repair.damage.sort_by_key(|damage| damage.start);
        repair
    }

    /// Writes each of the original's words at its offset, moved on by the insertions before it.
    fn write(&mut self, words: &[Word]) {
        let mut shift: usize = 0;
        for word in words {
            let padding: usize = (word.at + shift).saturating_sub(self.text.len());
            self.text.extend(std::iter::repeat_n(' ', padding));
            if word.is_inserted {
                let start: usize = self.text.len();
                self.text.extend([" ", word.text, " "]);
                shift += self.text.len() - start;
                self.insertions
                    .push(Insertion { original: word.at, repaired: start..self.text.len() });
            } else {
                self.text += word.text;
            }
        }
    }

    /// Notes a syntax error. The text from `context` on is searched for another language's syntax.
    fn report(&mut self, original: &str, context: usize, at: usize, message: String) {
        // Those of the tokens come first, and must leave room for those of the parser.
        if self.errors.len() < 2 * MOST_ERRORS {
            let help: Option<String> = hint(&original[context..], at - context, &message);
            self.errors.push(Problem { help, ..Problem::error(&(at..at), message) });
        }
    }

    /// The offset in the original of one in the repaired text.
    pub fn to_original(&self, at: usize) -> usize {
        let earlier: usize = self.insertions.partition_point(|it| it.repaired.start <= at);
        match self.insertions[..earlier].last() {
            Some(last) => last.original + at.saturating_sub(last.repaired.end),
            None => at,
        }
    }

    /// The offset in the repaired text of a byte of the original.
    pub fn to_repaired(&self, at: usize) -> usize {
        let earlier: usize = self.insertions.partition_point(|it| it.original <= at);
        match self.insertions[..earlier].last() {
            Some(last) => last.repaired.end + (at - last.original),
            None => at,
        }
    }
}

/// The spans of the tokens in a legible text, which may hold several files.
pub fn token_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for file in mph::files(text) {
        let tokens = mph::tokens(file.text).unwrap_or_default();
        let written = tokens.iter().filter(|token| !token.text.is_empty());
        spans.extend(written.map(|token| file.start + token.at..file.start + token.end()));
    }
    spans
}
