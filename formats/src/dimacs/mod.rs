//! Formulas in conjunctive normal form: as DIMACS text, and as the `Cnf` section of a certificate,
//! which holds the same numbers in binary.
//!
//! In memory a list of clauses is laid out as in the file, as signed numbers with a 0 after each
//! clause. [`clauses`] takes such a list apart, and [`Literal`] says what a number means.

mod literal;
mod scanner;
mod short;

use std::io::Read;

pub use literal::{Literal, Variable};
pub use scanner::{Number, Scanner};

use crate::foreign::Form;
use crate::{Error, Result, require, varint};

/// How files in other formats begin, after any `p`.
const OTHER_HEADERS: [(&str, Form); 6] = [
    ("knf", Form::Extended("KNF")),
    ("wcnf", Form::Extended("WCNF")),
    ("inccnf", Form::Extended("incremental CNF")),
    ("* #variable=", Form::Extended("OPB")),
    ("aag", Form::Circuit),
    ("aig", Form::Circuit),
];

/// What a formula declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The greatest variable that it may use.
    pub variables: u32,
    /// How many clauses it has.
    pub clauses: u64,
}

/// A whole formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cnf {
    /// What it declares.
    pub header: Header,
    /// Its literals, with a 0 after each clause.
    pub literals: Vec<i32>,
}

/// Each clause of a list, without its closing 0. Literals after the last 0 are no clause.
pub fn clauses(literals: &[i32]) -> impl Iterator<Item = &[i32]> {
    let with_zeros = literals.split_inclusive(|&number| number == 0);
    with_zeros.filter_map(|clause| clause.strip_suffix(&[0]))
}

/// The greatest variable among `literals`, or 0 if there is none.
#[inline]
pub fn greatest_variable(literals: &[i32]) -> u32 {
    literals.iter().map(|literal| literal.unsigned_abs()).max().unwrap_or(0)
}

/// Reads a formula one clause at a time, and holds it to its header.
pub struct CnfReader<'a> {
    scanner: Scanner<'a>,
    header: Header,
    clause: Vec<i32>,
    clauses_read: u64,
}

impl<'a> CnfReader<'a> {
    /// Reads the header.
    pub fn open(mut scanner: Scanner<'a>) -> Result<Self> {
        let header = read_header(&mut scanner).map_err(|error| locate(error, &scanner))?;
        Ok(Self { scanner, header, clause: Vec::new(), clauses_read: 0 })
    }

    /// What the formula declares.
    pub fn header(&self) -> Header {
        self.header
    }

    /// The next clause. It gives `None` only once the whole file has proved to be well formed.
    #[inline]
    pub fn next_clause(&mut self) -> Result<Option<&[i32]>> {
        match self.read_clause() {
            Ok(true) => Ok(Some(&self.clause)),
            Ok(false) => Ok(None),
            Err(error) => Err(locate(error, &self.scanner)),
        }
    }

    /// Reads a clause, and says whether there was one.
    #[inline]
    fn read_clause(&mut self) -> Result<bool> {
        let next = self.scanner.peek()?;
        if next.is_none() || (next == Some(b'%') && !self.scanner.binary) {
            self.require_end()?;
            return Ok(false);
        }
        if let Some(letter @ (b'x' | b'a' | b'e')) = next.filter(|_| !self.scanner.binary) {
            self.refuse_extension(letter)?;
        }
        self.scanner.clause(&mut self.clause)?;
        let greatest = greatest_variable(&self.clause);
        let allowed = self.header.variables;
        require!(greatest <= allowed, "variable {greatest} exceeds the header's {allowed}");
        self.clauses_read = self.clauses_read.strict_add(1);
        Ok(true)
    }

    /// Names the formats in which a line may begin with a letter.
    #[cold]
    fn refuse_extension(&self, letter: u8) -> Result {
        let form = match letter {
            b'x' => Form::Extended("DIMACS with XOR constraints"),
            _ if self.clauses_read == 0 => Form::Extended("QDIMACS"),
            _ => return Ok(()),
        };
        Err(Error::Unreadable(format!("the formula{}, {form}", self.scanner.place())))
    }

    fn require_end(&mut self) -> Result {
        // SATLIB's files end with `%` and a 0 that is not a clause.
        if self.scanner.eat(b"%")? {
            self.scanner.eat(b"0")?;
        }
        require!(self.scanner.peek()?.is_none(), "the formula goes on after `%`");
        let declared = self.header.clauses;
        let found = self.clauses_read;
        require!(found == declared, "the header says {declared} clauses, but there are {found}");
        Ok(())
    }
}

/// In text the header is `p cnf VARIABLES CLAUSES`, and in binary just the two numbers.
fn read_header(scanner: &mut Scanner) -> Result<Header> {
    if !scanner.binary {
        require!(
            scanner.peek()?.is_some(),
            "expected the header `p cnf`, but the file is empty or all comment; \
             a comment runs to the next LF, and a carriage return alone does not end it"
        );
        require!(
            !matches!(scanner.peek()?, Some(0 | 0xfe | 0xff)),
            "expected the header `p cnf`; if the file is in UTF-16, save it as UTF-8"
        );
        let is_opened = scanner.eat(b"p")? && scanner.eat_on_this_line(b"cnf")?;
        for (word, form) in OTHER_HEADERS {
            if !is_opened && scanner.eat(word.as_bytes())? {
                return Err(Error::Unreadable(format!("the formula {form}")));
            }
        }
        require!(is_opened, "expected the header `p cnf`");
    }
    let variables = scanner.natural("the header's number of variables")?;
    require!(variables <= Variable::MAX, "the header's number of variables overflows 2^31-1");
    let clauses = scanner.natural("the header's number of clauses")?;
    Ok(Header { variables: variables as u32, clauses })
}

fn locate(error: Error, scanner: &Scanner) -> Error {
    let Error::Rejected(reason) = error else { return error };
    Error::Rejected(format!("the formula{}: {reason}", scanner.place()))
}

/// Appends literals and a closing 0, in binary.
pub fn put_clause(bytes: &mut Vec<u8>, literals: &[i32]) {
    for &literal in literals {
        varint::put(bytes, u64::from(literal.unsigned_abs()) << 1 | u64::from(literal < 0));
    }
    bytes.push(0);
}

/// The `Cnf` section of a DIMACS file: all of its numbers, in binary.
pub fn encode(text: impl Read) -> Result<Vec<u8>> {
    let mut reader = CnfReader::open(Scanner::new(text, false)?)?;
    let mut section = Vec::new();
    varint::put(&mut section, u64::from(reader.header.variables).strict_mul(2));
    // A count too great to double is refused later, since no file has so many clauses.
    varint::put(&mut section, reader.header.clauses.saturating_mul(2));
    while let Some(clause) = reader.next_clause()? {
        put_clause(&mut section, clause);
    }
    Ok(section)
}

/// The formula in a `Cnf` section.
pub fn decode(section: &[u8]) -> Result<Cnf> {
    let mut reader = CnfReader::open(Scanner::new(section, true)?)?;
    let mut literals = Vec::new();
    while let Some(clause) = reader.next_clause()? {
        literals.extend_from_slice(clause);
        literals.push(0);
    }
    Ok(Cnf { header: reader.header, literals })
}
