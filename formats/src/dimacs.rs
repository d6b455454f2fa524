//! DIMACS CNF, the one encoding of a formula in a certificate, and the scanner that reads the
//! numbers of formulas and proofs from a stream.

use std::io::Read;

use crate::{Malformed, varint};

type Result<T> = std::result::Result<T, Malformed>;

/// Returns an error with a formatted reason unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $reason:literal) => {
        $condition.then_some(()).ok_or_else(|| Malformed(format!($reason)))?
    };
}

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
            self.refill()?;
        }
        Ok(&self.buffer[self.position..])
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.position));
        let read = self.source.by_ref().take(CHUNK).read_to_end(&mut self.buffer);
        let read = read.map_err(|error| Malformed(format!("cannot be read: {error}")))?;
        self.exhausted = (read as u64) < CHUNK;
        Ok(())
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
    pub fn eat(&mut self, word: &[u8]) -> Result<bool> {
        let found = self.peek()?.is_some() && self.ahead()?.starts_with(word);
        self.position += if found { word.len() } else { 0 };
        Ok(found)
    }

    /// Whether the next number is negative, and its magnitude. Zero is never negative.
    #[inline(always)]
    pub fn number(&mut self) -> Result<(bool, u64)> {
        if !self.binary {
            return self.text_number();
        }
        let mut reader = varint::Reader(self.ahead()?);
        let (code, left): (u64, usize) = (reader.u64()?, reader.0.len());
        self.position = self.buffer.len() - left;
        ensure!(code != 1, "-0 is not a number");
        Ok((code & 1 == 1, code >> 1))
    }

    #[inline(always)]
    fn text_number(&mut self) -> Result<(bool, u64)> {
        let first: Option<u8> = self.peek()?;
        ensure!(first.is_some(), "the file ends where a number or a closing 0 should be");
        let (negative, text) = (first == Some(b'-'), &self.buffer[self.position..]);
        let (mut end, mut magnitude): (usize, u64) = (negative.into(), 0);
        while let Some(&digit @ b'0'..=b'9') = text.get(end) {
            let next = magnitude.checked_mul(10).and_then(|m| m.checked_add((digit - b'0').into()));
            let next = next.filter(|_| end + 1 < LOOKAHEAD);
            (end, magnitude) = (end + 1, next.ok_or_else(|| self.refuse("overflows 64 bits"))?);
        }
        let ended = text.get(end).is_none_or(|&byte| byte.is_ascii_whitespace() || byte == b'c');
        if !ended || (negative && magnitude == 0) {
            return Err(self.refuse("is not a number"));
        }
        self.position += end + usize::from(text.get(end) == Some(&b' '));
        Ok((negative, magnitude))
    }

    #[cold]
    fn refuse(&self, problem: &str) -> Malformed {
        let rest = self.buffer[self.position..].iter().take(LOOKAHEAD).copied();
        let word: Vec<u8> = rest.take_while(|byte| !byte.is_ascii_whitespace()).collect();
        Malformed(format!("`{}` {problem}", word.escape_ascii()))
    }

    /// The next number, which must not be negative; `what` names it in errors.
    pub fn natural(&mut self, what: &str) -> Result<u64> {
        let (negative, magnitude) = self.number()?;
        if negative { Err(Malformed(format!("{what} is negative"))) } else { Ok(magnitude) }
    }

    /// Replaces `literals` with those before the next 0, and consumes that too.
    pub fn clause(&mut self, literals: &mut Vec<i32>) -> Result<()> {
        literals.clear();
        while let (negative, variable @ 1..) = self.number()? {
            ensure!(variable < 1 << 31, "a literal overflows: variable {variable} exceeds 2^31-1");
            literals.push(if negative { -(variable as i32) } else { variable as i32 });
        }
        Ok(())
    }

    /// Where the scanner is, to follow a name in a message.
    pub fn place(&self) -> String {
        if self.binary { String::new() } else { format!(", line {}", self.line) }
    }

    /// Reads a whole formula. `start` is given the header's numbers of variables and clauses, and
    /// makes a value, which `add` is given with each clause.
    pub fn formula<T>(
        mut self,
        start: impl FnOnce(u32, u64) -> T,
        mut add: impl FnMut(&mut T, &[i32]),
    ) -> Result<T> {
        let read = self.header().and_then(|(variables, clauses)| {
            let mut value: T = start(variables, clauses);
            self.body(variables, clauses, &mut |clause| add(&mut value, clause)).map(|()| value)
        });
        read.map_err(|error| Malformed(format!("the formula{}: {}", self.place(), error.0)))
    }

    /// In text the header is `p cnf VARIABLES CLAUSES`, and in binary just the two numbers.
    fn header(&mut self) -> Result<(u32, u64)> {
        if !self.binary {
            // The `c` of `cnf` would open a comment, so `eat` cannot match it.
            let opened: bool = self.eat(b"p")?;
            while let [b' ' | b'\t', ..] = self.ahead()? {
                self.position += 1;
            }
            ensure!(opened && self.ahead()?.starts_with(b"cnf"), "expected the header `p cnf`");
            self.position += 3;
        }
        let variables: u64 = self.natural("the header's number of variables")?;
        ensure!(variables < 1 << 31, "the header's number of variables overflows 2^31-1");
        Ok((variables as u32, self.natural("the header's number of clauses")?))
    }

    fn body(&mut self, variables: u32, clauses: u64, add: &mut dyn FnMut(&[i32])) -> Result<()> {
        let (mut clause, mut count): (Vec<i32>, u64) = (Vec::new(), 0);
        while self.peek()?.is_some_and(|byte| self.binary || byte != b'%') {
            self.clause(&mut clause)?;
            let most: u32 = clause.iter().map(|literal| literal.unsigned_abs()).max().unwrap_or(0);
            ensure!(most <= variables, "variable {most} exceeds the header's {variables}");
            add(&clause);
            count += 1;
        }
        // SATLIB's files end with `%` and a 0 that is not a clause.
        let _trailer: bool = self.eat(b"%")? && self.eat(b"0")?;
        ensure!(self.peek()?.is_none(), "the formula goes on after `%`");
        ensure!(count == clauses, "the header says {clauses} clauses, but there are {count}");
        Ok(())
    }
}

/// Appends literals and a closing 0, in binary.
pub fn put_clause(bytes: &mut Vec<u8>, literals: &[i32]) {
    for &literal in literals.iter().chain(&[0]) {
        varint::put(bytes, 2 * u64::from(literal.unsigned_abs()) + u64::from(literal < 0));
    }
}

/// The `Cnf` section of a DIMACS file: all of its numbers, in binary.
pub fn encode(text: impl Read) -> Result<Vec<u8>> {
    let start = |variables: u32, clauses: u64| {
        let mut bytes: Vec<u8> = Vec::new();
        varint::put(&mut bytes, 2 * u64::from(variables));
        // A count too great to double is refused later, since no file has so many clauses.
        varint::put(&mut bytes, clauses.saturating_mul(2));
        bytes
    };
    Scanner::new(text, false)?.formula(start, put_clause)
}

/// What a formula declares.
pub struct Header {
    /// The greatest variable that it may use.
    pub variables: u32,
    /// How many clauses it has.
    pub clauses: u64,
}

/// A `Cnf` section's header, and its literals with a 0 after each clause.
pub fn decode(section: &[u8]) -> Result<(Header, Vec<i32>)> {
    Scanner::new(section, true)?.formula(
        |variables, clauses| (Header { variables, clauses }, Vec::new()),
        |(_, literals), clause| literals.extend(clause.iter().chain(&[0])),
    )
}
