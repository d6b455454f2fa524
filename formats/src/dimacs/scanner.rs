//! Reading the numbers of formulas and proofs from a stream, in text or in binary.
//!
//! A proof can be gigabytes long, so the stream is read in chunks. Nearly every number is short,
//! and is left to [`short`], which is inlined into the loops that call it.

use std::io::Read;

use super::short;
use crate::varint::Reader;
use crate::{Error, Result, reject, require};

/// How many bytes are read at a time.
const CHUNK_BYTES: u64 = 1 << 16;
/// More bytes than any number takes.
const LOOKAHEAD: usize = 32;
/// The digits of 2^64. A number with fewer cannot overflow.
const OVERFLOW_DIGITS: usize = 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// In text, this begins a comment that runs to the end of its line.
const COMMENT: u8 = b'c';

/// A whole number. Zero is never negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// Whether it is below zero.
    pub negative: bool,
    /// Its absolute value.
    pub magnitude: u64,
}

/// Reads numbers in text, or in binary: the varint of twice the magnitude, plus one if negative.
pub struct Scanner<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// Where in `buffer` the next byte is.
    position: usize,
    /// Whether `source` has no more bytes.
    exhausted: bool,
    /// Whether numbers are in binary.
    pub binary: bool,
    /// The line that has been reached in text, from 1.
    pub line: u64,
}

impl<'a> Scanner<'a> {
    /// A scanner at the start of `source`. In text it skips a byte-order mark.
    pub fn new(source: impl Read + 'a, binary: bool) -> Result<Self> {
        let source = Box::new(source);
        let mut scanner =
            Self { source, buffer: Vec::new(), position: 0, exhausted: false, binary, line: 1 };
        if !binary {
            scanner.eat_here(BYTE_ORDER_MARK)?;
        }
        Ok(scanner)
    }

    /// The next bytes: at least `LOOKAHEAD` of them, or all that are left.
    #[inline(always)]
    fn ahead(&mut self) -> Result<&[u8]> {
        if self.position.strict_add(LOOKAHEAD) > self.buffer.len() && !self.exhausted {
            self.refill()?;
        }
        Ok(&self.buffer[self.position..])
    }

    #[cold]
    fn refill(&mut self) -> Result {
        self.buffer.drain(..self.position);
        self.position = 0;
        let read = self.source.by_ref().take(CHUNK_BYTES).read_to_end(&mut self.buffer);
        let unreadable = |why| Error::Unreadable(format!("formula or proof cannot be read: {why}"));
        self.exhausted = (read.map_err(unreadable)? as u64) < CHUNK_BYTES;
        Ok(())
    }

    #[inline(always)]
    fn advance(&mut self, bytes: usize) {
        self.position = self.position.strict_add(bytes);
    }

    /// The next byte, which is not consumed. In text, blanks and comments are skipped first.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        match self.buffer[self.position..] {
            [byte, ..] if self.binary || !is_separator(byte) => Ok(Some(byte)),
            [b'\n', byte, ..] if !is_separator(byte) => {
                self.line = self.line.strict_add(1);
                self.advance(1);
                Ok(Some(byte))
            }
            _ => self.skip_and_peek(),
        }
    }

    #[cold]
    fn skip_and_peek(&mut self) -> Result<Option<u8>> {
        let mut in_comment = false;
        while let Some(&byte) = self.ahead()?.first() {
            if self.binary || !(in_comment || is_separator(byte)) {
                return Ok(Some(byte));
            }
            if byte == b'\n' {
                in_comment = false;
                self.line = self.line.strict_add(1);
            } else if byte == COMMENT {
                in_comment = true;
            }
            self.advance(1);
        }
        Ok(None)
    }

    /// Consumes `word` if it is next, and says whether it was.
    #[inline(always)]
    pub fn eat(&mut self, word: &[u8]) -> Result<bool> {
        Ok(self.peek()? == word.first().copied() && self.eat_here(word)?)
    }

    /// As [`eat`](Self::eat), but skips only spaces and tabs, so that `word` may begin with a `c`.
    pub(super) fn eat_on_this_line(&mut self, word: &[u8]) -> Result<bool> {
        while let [b' ' | b'\t', ..] = self.ahead()? {
            self.advance(1);
        }
        self.eat_here(word)
    }

    #[inline(always)]
    fn eat_here(&mut self, word: &[u8]) -> Result<bool> {
        let is_next = self.ahead()?.starts_with(word);
        if is_next {
            self.advance(word.len());
        }
        Ok(is_next)
    }

    /// The next number.
    #[inline(always)]
    pub fn number(&mut self) -> Result<Number> {
        let quick = match self.buffer[self.position..].first_chunk() {
            Some(window) if self.binary => short::binary(window),
            Some(window) => short::text(window),
            None => None,
        };
        let Some((number, length)) = quick else { return self.any_number() };
        self.advance(length);
        Ok(number)
    }

    /// The next number, however it is written and wherever the buffer ends.
    #[cold]
    fn any_number(&mut self) -> Result<Number> {
        require!(self.skip_and_peek()?.is_some(), "the file ends where a number or a 0 should be");
        let mut rest = &self.buffer[self.position..];
        let number = if self.binary { take_binary(&mut rest)? } else { take_text(&mut rest)? };
        self.position = self.buffer.len().strict_sub(rest.len());
        Ok(number)
    }

    /// Gives `visit` each number before the next 0, and consumes that too.
    #[inline(always)]
    pub fn list(&mut self, visit: impl FnMut(Number) -> Result) -> Result {
        if self.binary {
            self.list_by(short::binary, visit)
        } else {
            self.list_by(short::text, visit)
        }
    }

    #[inline(always)]
    fn list_by(
        &mut self,
        read: impl Fn(&short::Window) -> Option<(Number, usize)>,
        mut visit: impl FnMut(Number) -> Result,
    ) -> Result {
        loop {
            // Nearly all the time goes here, where there is nothing to refill or skip.
            let mut rest = &self.buffer[self.position..];
            while let Some((number, length)) = rest.first_chunk().and_then(&read) {
                rest = &rest[length..];
                if number.magnitude == 0 {
                    self.position = self.buffer.len().strict_sub(rest.len());
                    return Ok(());
                }
                visit(number)?;
            }
            self.position = self.buffer.len().strict_sub(rest.len());
            match self.any_number()? {
                Number { magnitude: 0, .. } => return Ok(()),
                number => visit(number)?,
            }
        }
    }

    /// The next number, which must not be negative; `what` names it in errors.
    #[inline(always)]
    pub fn natural(&mut self, what: &str) -> Result<u64> {
        let number = self.number()?;
        require!(!number.negative, "{what} is negative");
        Ok(number.magnitude)
    }

    /// Replaces `literals` with those before the next 0, and consumes that too.
    #[inline]
    pub fn clause(&mut self, literals: &mut Vec<i32>) -> Result {
        literals.clear();
        self.list(|Number { negative, magnitude }| {
            let Ok(variable) = i32::try_from(magnitude) else { return Err(overflow(magnitude)) };
            literals.push(if negative { variable.strict_neg() } else { variable });
            Ok(())
        })
    }

    /// Where the scanner is, to follow a name in a message.
    pub fn place(&self) -> String {
        if self.binary { String::new() } else { format!(", line {}", self.line) }
    }
}

#[cold]
fn overflow(variable: u64) -> Error {
    Error::Rejected(format!("a literal overflows: variable {variable} exceeds 2^31-1"))
}

/// Whether `byte` ends a number in text.
#[inline(always)]
fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == COMMENT
}

/// Takes a number in binary off the front of `rest`.
fn take_binary(rest: &mut &[u8]) -> Result<Number> {
    let mut reader = Reader(rest);
    let code = reader.u64()?;
    *rest = reader.0;
    require!(code != 1, "-0 is not a number");
    Ok(Number { negative: code & 1 == 1, magnitude: code >> 1 })
}

/// Takes a number in text off the front of `rest`, with one space if that follows.
fn take_text(rest: &mut &[u8]) -> Result<Number> {
    let negative = rest[0] == b'-';
    let first_digit = usize::from(negative);
    let mut end = first_digit;
    let mut magnitude: u64 = 0;
    while let Some(&digit @ b'0'..=b'9') = rest.get(end) {
        magnitude = magnitude.wrapping_mul(10).wrapping_add(u64::from(digit & 0xf));
        end = end.strict_add(1);
    }
    if rest.get(end).is_some_and(|&byte| !is_separator(byte)) {
        let shown = &rest[end.saturating_sub(OVERFLOW_DIGITS)..=end];
        reject!("`{}` is not a number", shown.escape_ascii());
    }
    // Only a long number can have wrapped, and then it is not written as its digits were.
    let fits = end < OVERFLOW_DIGITS || magnitude.to_string().as_bytes() == &rest[first_digit..end];
    require!(fits, "`{}` overflows 64 bits", rest[..end.min(LOOKAHEAD)].escape_ascii());
    require!(!negative || magnitude > 0, "`-0` or a lone `-` is not a number");
    let spaces = usize::from(rest.get(end) == Some(&b' '));
    *rest = &rest[end.strict_add(spaces)..];
    Ok(Number { negative, magnitude })
}
