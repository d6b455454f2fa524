//! Importing FRAT. Each step is a letter and some numbers, in text or in binary:
//!
//! | Step | Meaning |
//! |---|---|
//! | `o ID LITERALS 0` | Gives a clause of the formula an id |
//! | `a ID LITERALS 0`, perhaps with `l HINTS 0` | Adds a lemma, which may have a witness as in DPR |
//! | `d ID LITERALS 0` | Deletes a clause |
//! | `r FROM TO … 0` | Gives clauses new ids, all at once |
//! | `f ID LITERALS 0` | Says that a clause is live at the end |
//! | `t NUMBER 0` | Counts something, for the solver's author |
//!
//! In binary an id is a plain varint, while literals and hints have a sign as in LRAT.

use std::io::Read;

use murphy_checker::base::intern::Map;
use murphy_formats::dimacs::Scanner;
use murphy_formats::lrat::{self, Dialect};
use murphy_formats::{Result, reject, require, varint};

use super::diagnose::{distinct, show};
use super::elaborate::{ClauseIndex, Outline, Task};
use super::failure::Failure;
use super::renaming::Renaming;
use super::source::{Formula, Refutation};
use crate::base::watch::Watch;
use crate::encode::lrat::ClauseId;
use crate::sat;

/// The most bytes in a varint.
const LONGEST_ID: usize = 10;

/// Gives a FRAT proof with all its hints, which the kernel has not seen yet.
pub fn import(
    formula: &Formula,
    mut input: impl Read,
    binary: bool,
    watch: Watch,
) -> Result<Refutation, Failure> {
    let mut reader = Reader::new(formula, Scanner::new(&mut input, binary)?, watch)?;
    reader.read_steps()?;
    let Reader { outline, renaming, has_witness, .. } = { reader };
    // A solver that writes to a pipe goes on to list its live clauses. The input keeps any failure.
    let _ = std::io::copy(&mut input, &mut std::io::sink());
    if let Some(trivial) = formula.trivial_refutation() {
        return Ok(trivial);
    }
    if outline.empty_step.is_none() {
        return Err(Failure::no_conflict(None));
    }
    let task =
        Task { formula, outline: &outline, renaming: &renaming, dialect: Dialect::Lpr, watch };
    match task.elaborate() {
        // What looks like a witness may be a literal that the solver merely repeats.
        Err(bad @ Failure::BadProof(_)) if has_witness => {
            match (Task { dialect: Dialect::Lrat, ..task }).elaborate() {
                Err(Failure::BadProof(_)) => Err(bad),
                result => result,
            }
        }
        result => result,
    }
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    /// The id that the formula gives each of its clauses.
    premises: Map<Vec<i32>, ClauseId>,
    /// The clause that the proof means by each id.
    named: Map<u64, ClauseIndex>,
    renaming: Renaming,
    outline: Outline,
    has_witness: bool,
    /// The number of the step that is being read, and its literals.
    step: u64,
    literals: Vec<i32>,
}

impl<'a> Reader<'a> {
    fn new(formula: &Formula, scanner: Scanner<'a>, watch: Watch) -> Result<Self, Failure> {
        let mut premises: Map<Vec<i32>, ClauseId> = Map::default();
        for (clause, id) in sat::split(&formula.clauses).zip(1..) {
            watch.check()?;
            premises.entry(distinct(clause)).or_insert(id);
        }
        Ok(Self {
            scanner,
            premises,
            named: Map::default(),
            renaming: Renaming::new(&formula.clauses),
            outline: Outline::default(),
            has_witness: false,
            step: 0,
            literals: Vec::new(),
        })
    }

    /// Reads as far as the empty clause.
    fn read_steps(&mut self) -> Result<(), Failure> {
        while self.outline.empty_step.is_none()
            && let Some(letter) = self.scanner.peek()?
        {
            self.step += 1;
            self.scanner.eat(&[letter])?;
            let is_marked =
                !self.scanner.binary && matches!(self.scanner.peek()?, Some(b'x' | b'b'));
            if letter == b'i' || (is_marked && b"oadf".contains(&letter)) {
                return Err(Failure::Unread(format!(
                    "is FRAT-XOR, which Murphy does not read: step {} is about a constraint that is \
                     no clause; turn the solver's XOR reasoning off, as with `cryptominisat5 --xor 0`",
                    self.step
                )));
            }
            self.read_step(letter).map_err(|error| {
                let place: String = self.scanner.place();
                Failure::BadProof(format!("step {} of the proof{place}: {error}", self.step))
            })?;
        }
        Ok(())
    }

    fn read_step(&mut self, letter: u8) -> Result {
        match letter {
            b'o' => self.read_original(),
            b'a' => self.read_addition(),
            b'd' => {
                let id: u64 = self.read_clause()?;
                if let Some(clause) = self.named.remove(&id) {
                    self.outline.delete(clause);
                }
                Ok(())
            }
            b'r' => self.read_relocation(),
            b'f' => self.read_clause().map(drop),
            b't' => self.read_id().and_then(|_| self.read_id()).map(drop),
            b'c' => self.skip_binary_comment(),
            _ => reject!("`{}` begins no step of FRAT", letter.escape_ascii()),
        }
    }

    fn read_original(&mut self) -> Result {
        let id: u64 = self.read_clause()?;
        let Some(&premise) = self.premises.get(&distinct(&self.literals)) else {
            reject!("the original clause {} is not in the formula", show(&self.literals));
        };
        self.rename_literals();
        self.named.insert(id, self.outline.premise(premise, &self.literals));
        Ok(())
    }

    fn read_addition(&mut self) -> Result {
        let id: u64 = self.read_clause()?;
        let mut hints: Vec<ClauseIndex> = Vec::new();
        if self.scanner.eat(b"l")? {
            // Hints are only advice, so one that names nothing, or a RAT candidate, is passed over.
            self.scanner.list(|hint| {
                hints.extend(self.named.get(&hint.magnitude).filter(|_| !hint.negative));
                Ok(())
            })?;
        }
        if self.literals.is_empty() {
            self.outline.empty_step = Some(self.step);
            return Ok(());
        }
        self.rename_literals();
        self.has_witness |= lrat::has_witness(&self.literals);
        self.named.insert(id, self.outline.add(self.step, &self.literals, &hints));
        Ok(())
    }

    fn read_relocation(&mut self) -> Result {
        let mut moved: Vec<(u64, ClauseIndex)> = Vec::new();
        while let from @ 1.. = self.read_id()? {
            let to: u64 = self.read_id()?;
            require!(to != 0, "the id {from} is relocated to none");
            moved.extend(self.named.remove(&from).map(|clause| (to, clause)));
        }
        self.named.extend(moved);
        Ok(())
    }

    /// Reads an id and then literals, and gives the id.
    fn read_clause(&mut self) -> Result<u64> {
        let id: u64 = self.read_id()?;
        self.scanner.clause(&mut self.literals)?;
        Ok(id)
    }

    fn rename_literals(&mut self) {
        for literal in &mut self.literals {
            *literal = self.renaming.dense(*literal);
        }
    }

    fn read_id(&mut self) -> Result<u64> {
        if !self.scanner.binary {
            return self.scanner.natural("an id");
        }
        let mut bytes = [0; LONGEST_ID];
        for byte in &mut bytes {
            *byte = self.read_byte()?;
            if byte.is_ascii() {
                break;
            }
        }
        varint::Reader(&bytes).u64()
    }

    /// In text the scanner skips comments by itself.
    fn skip_binary_comment(&mut self) -> Result {
        while self.read_byte()? != 0 {}
        Ok(())
    }

    fn read_byte(&mut self) -> Result<u8> {
        let Some(byte) = self.scanner.peek()? else { reject!("the file ends within a step") };
        self.scanner.eat(&[byte])?;
        Ok(byte)
    }
}
