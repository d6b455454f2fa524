//! DIMACS CNF, the one encoding of a formula in a certificate, and the scanner that reads the
//! numbers of formulas and proofs from a stream.

use std::io::Read;

use crate::{Malformed, varint};

/// How many bytes are read at a time.
const CHUNK: u64 = 1 << 16;
/// More bytes than any number takes.
const LOOKAHEAD: usize = 32;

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
    pub fn new(source: impl Read + 'a, binary: bool) -> Result<Self, Malformed> {
        let (source, buffer) = (Box::new(source), Vec::new());
        let mut scanner = Self { source, buffer, position: 0, exhausted: false, binary, line: 1 };
        if !binary && scanner.ahead()?.starts_with("\u{feff}".as_bytes()) {
            scanner.position = 3;
        }
        Ok(scanner)
    }

    /// The next bytes: at least `LOOKAHEAD` of them, or all that are left.
    #[inline(always)]
    fn ahead(&mut self) -> Result<&[u8], Malformed> {
        if self.position + LOOKAHEAD > self.buffer.len() && !self.exhausted {
            self.refill()?;
        }
        Ok(&self.buffer[self.position..])
    }

    #[cold]
    fn refill(&mut self) -> Result<(), Malformed> {
        self.buffer.drain(..std::mem::take(&mut self.position));
        let read = self.source.by_ref().take(CHUNK).read_to_end(&mut self.buffer);
        let read = read.map_err(|error| Malformed(format!("cannot be read: {error}")))?;
        self.exhausted = (read as u64) < CHUNK;
        Ok(())
    }

    /// The next byte, which is not consumed. In text, blanks and comments are skipped first.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Option<u8>, Malformed> {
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
    pub fn eat(&mut self, word: &[u8]) -> Result<bool, Malformed> {
        let found = self.peek()?.is_some() && self.ahead()?.starts_with(word);
        self.position += if found { word.len() } else { 0 };
        Ok(found)
    }

    /// Whether the next number is negative, and its magnitude. Zero is never negative.
    #[inline(always)]
    pub fn number(&mut self) -> Result<(bool, u64), Malformed> {
        let number = if self.binary { self.binary_number()? } else { self.text_number()? };
        if number == (true, 0) { Err(Malformed("-0 is not a number".into())) } else { Ok(number) }
    }

    #[inline(always)]
    fn binary_number(&mut self) -> Result<(bool, u64), Malformed> {
        let mut reader = varint::Reader(self.ahead()?);
        let (code, left): (u64, usize) = (reader.u64()?, reader.0.len());
        self.position = self.buffer.len() - left;
        Ok((code & 1 == 1, code >> 1))
    }

    #[inline(always)]
    fn text_number(&mut self) -> Result<(bool, u64), Malformed> {
        let negative = self.peek()? == Some(b'-');
        let text = &self.buffer[self.position..];
        let (mut end, mut magnitude): (usize, u64) = (negative.into(), 0);
        while let Some(&digit @ b'0'..=b'9') = text.get(end) {
            let next = magnitude.checked_mul(10).and_then(|m| m.checked_add((digit - b'0').into()));
            let Some(next) = next.filter(|_| end + 1 < LOOKAHEAD) else {
                return Err(self.unexpected("a number overflows 64 bits"));
            };
            (end, magnitude) = (end + 1, next);
        }
        let after: u8 = text.get(end).copied().unwrap_or(b' ');
        if end == usize::from(negative) || !(after.is_ascii_whitespace() || after == b'c') {
            return Err(self.unexpected("expected a number"));
        }
        self.position += end + usize::from(after == b' ' && end < text.len());
        Ok((negative, magnitude))
    }

    #[cold]
    fn unexpected(&self, problem: &str) -> Malformed {
        let rest = self.buffer[self.position..].iter().take(LOOKAHEAD).copied();
        let word: Vec<u8> = rest.take_while(|byte| !byte.is_ascii_whitespace()).collect();
        if word.is_empty() {
            return Malformed("the file ends where a number or a closing 0 should be".into());
        }
        Malformed(format!("{problem}: `{}`", word.escape_ascii()))
    }

    /// The next number, which must not be negative; `what` names it in errors.
    pub fn natural(&mut self, what: &str) -> Result<u64, Malformed> {
        let (negative, magnitude) = self.number()?;
        if negative { Err(Malformed(format!("{what} is negative"))) } else { Ok(magnitude) }
    }

    /// Appends the literals before the next 0, and consumes that too.
    pub fn clause(&mut self, literals: &mut Vec<i32>) -> Result<(), Malformed> {
        while let (negative, magnitude @ 1..) = self.number()? {
            let Ok(variable) = i32::try_from(magnitude) else {
                return Err(Malformed(format!("a literal overflows: {magnitude} exceeds 2^31-1")));
            };
            literals.push(if negative { -variable } else { variable });
        }
        Ok(())
    }

    /// Reads a formula's header, in text `p cnf VARIABLES CLAUSES` and in binary the two numbers.
    pub fn header(&mut self) -> Result<Header, Malformed> {
        // The `c` of `cnf` would open a comment, so the two words are matched without `peek`.
        if !self.binary {
            let opened = self.eat(b"p")?;
            while let [b' ' | b'\t', ..] = self.ahead()? {
                self.position += 1;
            }
            if !(opened && self.ahead()?.starts_with(b"cnf")) {
                return Err(Malformed("expected the header `p cnf VARIABLES CLAUSES`".into()));
            }
            self.position += 3;
        }
        let variables = i32::try_from(self.natural("the header's number of variables")?)
            .map_err(|_| Malformed("the header's number of variables overflows 2^31-1".into()))?;
        Ok(Header { variables, clauses: self.natural("the header's number of clauses")? })
    }

    /// Reads the rest of a formula, which must agree with its header, and visits each clause.
    pub fn body(&mut self, header: Header, mut visit: impl FnMut(&[i32])) -> Result<(), Malformed> {
        let (mut clause, mut count): (Vec<i32>, u64) = (Vec::new(), 0);
        while self.peek()?.is_some_and(|byte| self.binary || byte != b'%') {
            clause.clear();
            self.clause(&mut clause)?;
            if let Some(literal) = clause.iter().find(|literal| literal.abs() > header.variables) {
                let most: i32 = header.variables;
                return Err(Malformed(format!("{literal} exceeds the header's {most} variables")));
            }
            visit(&clause);
            count += 1;
        }
        // SATLIB's files end with `%` and a 0 that is not a clause.
        if self.eat(b"%")? && self.eat(b"0").and_then(|_| self.peek())?.is_some() {
            return Err(Malformed("the formula goes on after `%`".into()));
        }
        if count != header.clauses {
            let said: u64 = header.clauses;
            return Err(Malformed(format!("the header says {said} clauses but there are {count}")));
        }
        Ok(())
    }

    /// Says where in a formula `error` was met.
    pub fn locate(&self, error: Malformed) -> Malformed {
        let line = if self.binary { String::new() } else { format!(", line {}", self.line) };
        Malformed(format!("the formula{line}: {}", error.0))
    }
}

/// What a formula declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The greatest variable that it may use.
    pub variables: i32,
    /// How many clauses it has.
    pub clauses: u64,
}

/// Appends literals and a closing 0, in binary.
pub fn put_clause(bytes: &mut Vec<u8>, literals: &[i32]) {
    for &literal in literals {
        varint::put(bytes, 2 * u64::from(literal.unsigned_abs()) + u64::from(literal < 0));
    }
    bytes.push(0);
}

/// The `Cnf` section of a DIMACS file: all of its numbers, in binary.
pub fn encode(text: impl Read) -> Result<Vec<u8>, Malformed> {
    let (mut scanner, mut bytes): (Scanner, Vec<u8>) = (Scanner::new(text, false)?, Vec::new());
    let header = scanner.header().map_err(|error| scanner.locate(error))?;
    varint::put(&mut bytes, 2 * header.variables as u64);
    // A count too great to double is refused below, since no file has so many clauses.
    varint::put(&mut bytes, header.clauses.saturating_mul(2));
    let read = scanner.body(header, |clause| put_clause(&mut bytes, clause));
    read.map(|()| bytes).map_err(|error| scanner.locate(error))
}

/// The header of a `Cnf` section, and its literals with a 0 after each clause.
pub fn decode(section: &[u8]) -> Result<(Header, Vec<i32>), Malformed> {
    let (mut scanner, mut clauses): (Scanner, Vec<i32>) =
        (Scanner::new(section, true)?, Vec::new());
    let header = scanner.header().map_err(|error| scanner.locate(error))?;
    let read = scanner.body(header, |clause| clauses.extend(clause.iter().chain(&[0])));
    read.map(|()| (header, clauses)).map_err(|error| scanner.locate(error))
}
