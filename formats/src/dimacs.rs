//! DIMACS CNF, the one encoding of a formula in a certificate, and the scanner that reads the
//! numbers of formulas and proofs from a stream.

use std::io::Read;

use crate::{Error, Result, require, varint, varint::Reader};

/// How many bytes are read at a time.
const CHUNK: u64 = 1 << 16;
/// More bytes than any number takes.
const LOOKAHEAD: usize = 32;

/// What a formula declares: the greatest variable that it may use, and how many clauses it has.
pub type Header = (u32, u64);

/// Reads numbers in text, or in binary: the varint of twice the magnitude, plus one if negative.
pub struct Scanner<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    position: usize,
    exhausted: bool,
    /// Whether numbers are in binary.
    pub binary: bool,
    /// The line that has been reached in text, from 1.
    pub line: u64,
}

impl<'a> Scanner<'a> {
    /// A scanner at the start of `source`. In text it skips a byte-order mark.
    pub fn new(source: impl Read + 'a, binary: bool) -> Result<Self> {
        let (source, buffer) = (Box::new(source), Vec::new());
        let mut scanner = Self { source, buffer, position: 0, exhausted: false, binary, line: 1 };
        if !binary && scanner.ahead()?.starts_with("\u{feff}".as_bytes()) {
            scanner.position = 3;
        }
        Ok(scanner)
    }

    /// The next bytes: at least `LOOKAHEAD` of them, or all that are left.
    #[inline(always)]
    fn ahead(&mut self) -> Result<&[u8]> {
        if self.position + LOOKAHEAD > self.buffer.len() && !self.exhausted {
            self.buffer.drain(..std::mem::take(&mut self.position));
            let read = self.source.by_ref().take(CHUNK).read_to_end(&mut self.buffer);
            let unread = |why| Error::Unreadable(format!("formula or proof cannot be read: {why}"));
            self.exhausted = (read.map_err(unread)? as u64) < CHUNK;
        }
        Ok(&self.buffer[self.position..])
    }

    /// The next byte, which is not consumed. In text, blanks and comments are skipped first.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        let mut in_comment = false;
        while let Some(&byte) = self.ahead()?.first() {
            if self.binary || !(in_comment || byte == b'c' || byte.is_ascii_whitespace()) {
                return Ok(Some(byte));
            }
            in_comment = byte != b'\n' && (in_comment || byte == b'c');
            self.line += u64::from(byte == b'\n');
            self.position += 1;
        }
        Ok(None)
    }

    /// Consumes `word` if it is next.
    #[inline(always)]
    pub fn eat(&mut self, word: &[u8]) -> Result<bool> {
        let found = self.peek()?.is_some() && self.ahead()?.starts_with(word);
        self.position += if found { word.len() } else { 0 };
        Ok(found)
    }

    /// Visits each number, as whether it is negative and its magnitude, until `visit` says false.
    #[inline(always)]
    pub fn numbers(&mut self, mut visit: impl FnMut((bool, u64)) -> Result<bool>) -> Result {
        let mut more = true;
        while more {
            require!(self.peek()?.is_some(), "the file ends where a number or a 0 should be");
            let (mut rest, mut plain): (&[u8], bool) = (&self.buffer[self.position..], true);
            // Nearly all the time goes here, where there is nothing to refill or skip.
            while more && plain {
                more = visit(if self.binary { binary(&mut rest)? } else { text(&mut rest)? })?;
                plain = rest.len() >= LOOKAHEAD && (self.binary || matches!(rest[0], b'-'..=b'9'));
            }
            self.position = self.buffer.len() - rest.len();
        }
        Ok(())
    }

    /// The next number, which must not be negative; `what` names it in errors.
    pub fn natural(&mut self, what: &str) -> Result<u64> {
        let mut natural: u64 = 0;
        self.numbers(|(negative, magnitude)| {
            require!(!negative, "{what} is negative");
            natural = magnitude;
            Ok(false)
        })?;
        Ok(natural)
    }

    /// Replaces `literals` with those before the next 0, and consumes that too.
    pub fn clause(&mut self, literals: &mut Vec<i32>) -> Result {
        literals.clear();
        self.numbers(|(negative, variable)| {
            require!(variable < 1 << 31, "a literal overflows: variable {variable} exceeds 2^31-1");
            literals.push(variable as i32 * (1 - 2 * i32::from(negative)));
            Ok(variable != 0)
        })?;
        literals.pop();
        Ok(())
    }

    /// Where the scanner is, to follow a name in a message.
    pub fn place(&self) -> String {
        if self.binary { String::new() } else { format!(", line {}", self.line) }
    }

    /// Reads a whole formula. `start` makes a value from the header, and `add` gives it each clause.
    pub fn formula<T>(mut self, start: impl Fn(Header) -> T, add: fn(&mut T, &[i32])) -> Result<T> {
        let read = self.header().and_then(|header| self.body(header, start(header), add));
        let Err(Error::Rejected(reason)) = read else { return read };
        Err(Error::Rejected(format!("the formula{}: {reason}", self.place())))
    }

    /// In text the header is `p cnf VARIABLES CLAUSES`, and in binary just the two numbers.
    fn header(&mut self) -> Result<Header> {
        if !self.binary {
            // The `c` of `cnf` would open a comment, so `eat` cannot match it.
            let opened: bool = self.eat(b"p")?;
            while let [b' ' | b'\t', ..] = self.ahead()? {
                self.position += 1;
            }
            require!(opened && self.ahead()?.starts_with(b"cnf"), "expected the header `p cnf`");
            self.position += 3;
        }
        let variables: u64 = self.natural("the header's number of variables")?;
        require!(variables < 1 << 31, "the header's number of variables overflows 2^31-1");
        Ok((variables as u32, self.natural("the header's number of clauses")?))
    }

    fn body<T>(&mut self, header: Header, mut value: T, add: fn(&mut T, &[i32])) -> Result<T> {
        let ((variables, clauses), mut clause, mut count) = (header, Vec::new(), 0);
        while self.peek()?.is_some_and(|byte| self.binary || byte != b'%') {
            self.clause(&mut clause)?;
            let most: u32 = clause.iter().map(|literal| literal.unsigned_abs()).max().unwrap_or(0);
            require!(most <= variables, "variable {most} exceeds the header's {variables}");
            add(&mut value, &clause);
            count += 1;
        }
        // SATLIB's files end with `%` and a 0 that is not a clause.
        let _trailer: bool = self.eat(b"%")? && self.eat(b"0")?;
        require!(self.peek()?.is_none(), "the formula goes on after `%`");
        require!(count == clauses, "the header says {clauses} clauses, but there are {count}");
        Ok(value)
    }
}

/// Takes a number off the front of `rest`.
#[inline(always)]
fn binary(rest: &mut &[u8]) -> Result<(bool, u64)> {
    let mut reader = Reader(rest);
    let code: u64 = reader.u64()?;
    *rest = reader.0;
    require!(code != 1, "-0 is not a number");
    Ok((code & 1 == 1, code >> 1))
}

/// Takes a number off the front of `rest`, with one blank if that follows.
#[inline(always)]
fn text(rest: &mut &[u8]) -> Result<(bool, u64)> {
    let negative: bool = rest[0] == b'-';
    let (mut end, mut magnitude): (usize, u64) = (negative.into(), 0);
    while let Some(&digit @ b'0'..=b'9') = rest.get(end) {
        (end, magnitude) = (end + 1, magnitude.wrapping_mul(10).wrapping_add((digit & 15).into()));
    }
    let ended: bool = rest.get(end).is_none_or(|&byte| byte.is_ascii_whitespace() || byte == b'c');
    require!(ended, "`{}` is not a number", rest[end.saturating_sub(20)..=end].escape_ascii());
    // Only a long number can have wrapped.
    let fits = end < 20 || magnitude.to_string().as_bytes() == &rest[negative.into()..end];
    require!(fits, "`{}` overflows 64 bits", rest[..end.min(LOOKAHEAD)].escape_ascii());
    require!(magnitude >= negative.into(), "`-0` or a lone `-` is not a number");
    *rest = &rest[end + usize::from(rest.get(end) == Some(&b' '))..];
    Ok((negative, magnitude))
}

/// Appends literals and a closing 0, in binary.
pub fn put_clause(bytes: &mut Vec<u8>, literals: &[i32]) {
    for &literal in literals.iter().chain(&[0]) {
        varint::put(bytes, 2 * u64::from(literal.unsigned_abs()) + u64::from(literal < 0));
    }
}

/// The `Cnf` section of a DIMACS file: all of its numbers, in binary.
pub fn encode(text: impl Read) -> Result<Vec<u8>> {
    let start = |(variables, clauses): Header| {
        let mut bytes: Vec<u8> = Vec::new();
        varint::put(&mut bytes, 2 * u64::from(variables));
        // A count too great to double is refused later, since no file has so many clauses.
        varint::put(&mut bytes, clauses.saturating_mul(2));
        bytes
    };
    Scanner::new(text, false)?.formula(start, put_clause)
}

/// A `Cnf` section's header, and its literals with a 0 after each clause.
pub fn decode(section: &[u8]) -> Result<(Header, Vec<i32>)> {
    let start = |header: Header| (header, Vec::new());
    Scanner::new(section, true)?.formula(start, |(_, all), new| all.extend(new.iter().chain(&[0])))
}
