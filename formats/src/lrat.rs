//! LRAT and LPR proofs, in text and in binary.
//!
//! | Line | Text | Binary |
//! |---|---|---|
//! | addition | `ID LITERALS 0 HINTS 0` | the byte `a`, then `ID LITERALS 0 HINTS 0` |
//! | deletion | `ID d IDS 0` | the byte `d`, then `IDS 0` |
//!
//! The positive hints at the start are those of the clause itself. Each negative hint names a RAT
//! candidate, and the positive hints after it are that candidate's *group*.
//!
//! LPR is written in the same way, but gives another meaning to a first literal that is repeated.

use std::fmt;
use std::io::Read;

use crate::dimacs::{Number, Scanner};
use crate::{Result, require};

/// The number by which a proof names a clause. A formula's own clauses are numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClauseId(pub u64);

impl fmt::Display for ClauseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What it means if the first literal of an addition occurs in it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Nothing. All the literals are the clause.
    Lrat,
    /// The clause ends there, and its *witness* begins.
    Lpr,
}

impl Dialect {
    /// The clause and the witness in the literals of an addition. The witness is either empty, or
    /// begins with the clause's first literal.
    #[inline]
    pub fn split(self, literals: &[i32]) -> (&[i32], &[i32]) {
        let repeat = match self {
            Self::Lrat => None,
            Self::Lpr => (1..literals.len()).find(|&place| literals[place] == literals[0]),
        };
        literals.split_at(repeat.unwrap_or(literals.len()))
    }
}

/// Whether the dialects read the literals of an addition differently.
#[inline]
pub fn has_witness(literals: &[i32]) -> bool {
    !Dialect::Lpr.split(literals).1.is_empty()
}

/// A negative hint.
#[derive(Clone, Copy, Debug)]
pub struct RatCandidate {
    /// The clause that it names.
    pub id: ClauseId,
    /// Where its group starts among the positive hints.
    pub group_start: usize,
}

/// One addition or deletion. The same value is filled again for each line, which saves allocations.
#[derive(Clone, Debug, Default)]
pub struct ProofLine {
    /// The id of the clause that is added, or `None` for a deletion.
    pub id: Option<ClauseId>,
    /// The clause that is added, and in LPR its witness.
    pub literals: Vec<i32>,
    /// The positive hints, or the clauses that are deleted.
    pub hints: Vec<ClauseId>,
    /// The negative hints.
    pub candidates: Vec<RatCandidate>,
}

/// A scanner for a proof that may be in text or in binary.
pub fn open<'a>(proof: impl Read + 'a) -> Result<Scanner<'a>> {
    let mut scanner = Scanner::new(proof, false)?;
    // A line in text begins with a digit.
    scanner.binary = matches!(scanner.peek()?, Some(b'a' | b'd'));
    Ok(scanner)
}

impl ProofLine {
    /// Reads the next line.
    pub fn read(&mut self, scanner: &mut Scanner) -> Result {
        self.id = None;
        self.literals.clear();
        self.hints.clear();
        self.candidates.clear();
        self.id = read_id(scanner)?;
        if self.id.is_some() {
            scanner.clause(&mut self.literals)?;
        }
        scanner.list(|Number { negative, magnitude }| {
            let id = ClauseId(magnitude);
            if negative {
                self.candidates.push(RatCandidate { id, group_start: self.hints.len() });
            } else {
                self.hints.push(id);
            }
            Ok(())
        })?;
        require!(self.id.is_some() || self.candidates.is_empty(), "a deleted id is negative");
        Ok(())
    }

    /// Whether it adds the empty clause.
    #[inline]
    pub fn refutes(&self) -> bool {
        self.id.is_some() && self.literals.is_empty()
    }

    /// The positive hints before the first negative one.
    #[inline]
    pub fn own_hints(&self) -> &[ClauseId] {
        match self.candidates.first() {
            Some(first) => &self.hints[..first.group_start],
            None => &self.hints,
        }
    }

    /// Each RAT candidate, with its group of hints.
    pub fn groups(&self) -> impl Iterator<Item = (ClauseId, &[ClauseId])> {
        let later_starts = self.candidates.iter().skip(1).map(|next| next.group_start);
        let ends = later_starts.chain([self.hints.len()]);
        let with_ends = self.candidates.iter().zip(ends);
        with_ends.map(|(candidate, end)| (candidate.id, &self.hints[candidate.group_start..end]))
    }
}

/// Reads the start of a line, and gives the id of the clause if the line adds one.
#[inline(always)]
fn read_id(scanner: &mut Scanner) -> Result<Option<ClauseId>> {
    if scanner.binary && !scanner.eat(b"a")? {
        require!(scanner.eat(b"d")?, "a binary step must begin with `a` or `d`");
        return Ok(None);
    }
    let id = ClauseId(scanner.natural("the step's id")?);
    let is_deletion = !scanner.binary && scanner.eat(b"d")?;
    Ok(if is_deletion { None } else { Some(id) })
}
