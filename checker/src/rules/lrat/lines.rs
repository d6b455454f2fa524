//! Checking a proof one line at a time, so that it never has to be in memory.
//!
//! A certificate says whether its proof is LRAT or LPR, and a solver's file does not. So from the
//! first line that the two dialects read differently, a file is checked in both, each with live
//! clauses of its own. A reading ends at its first wrong line. One that reaches the empty clause
//! has checked every line by itself, and so is a refutation.

use murphy_formats::dimacs::{CnfReader, Scanner};
use murphy_formats::foreign::has_substitution;
use murphy_formats::lrat::{self, ClauseId, Dialect, ProofLine};
use murphy_formats::{Error, Result};

use super::LiveClauses;
use crate::base::limits::Limits;

/// What is known of the other dialect than the one that is being followed.
enum OtherReading {
    /// The proof's dialect is given.
    Excluded,
    /// It has been the same so far.
    Same,
    /// It is LPR, and has no wrong line yet.
    Alive(Box<LiveClauses>),
    /// It has a wrong line.
    Ended { dialect: Dialect, fault: String },
}

/// A formula, and a proof as far as it has been checked.
pub struct ProofChecker {
    live: LiveClauses,
    other: OtherReading,
    premises: u64,
    has_empty_premise: bool,
    failed_at_substitution: bool,
    /// The line that was read last, and how many have been.
    line: ProofLine,
    lines_read: u64,
}

impl ProofChecker {
    pub(super) fn new(dialect: Option<Dialect>, variables: u32, limits: &Limits) -> Self {
        Self {
            live: LiveClauses::new(dialect.unwrap_or(Dialect::Lrat), variables, limits),
            other: if dialect.is_some() { OtherReading::Excluded } else { OtherReading::Same },
            premises: 0,
            has_empty_premise: false,
            failed_at_substitution: false,
            line: ProofLine::default(),
            lines_read: 0,
        }
    }

    /// A checker for a proof about the formula that `cnf` reads, in this dialect or else in either.
    pub fn for_formula(cnf: Scanner, dialect: Option<Dialect>, limits: &Limits) -> Result<Self> {
        let mut formula = CnfReader::open(cnf)?;
        let mut checker = Self::new(dialect, formula.header().variables, limits);
        while let Some(clause) = formula.next_clause()? {
            checker.add_premise(clause)?;
        }
        Ok(checker)
    }

    pub(super) fn add_premise(&mut self, clause: &[i32]) -> Result {
        self.premises = self.premises.strict_add(1);
        self.has_empty_premise |= clause.is_empty();
        self.live.assume(ClauseId(self.premises), clause)
    }

    /// The number of the formula's clauses.
    pub fn premises(&self) -> u64 {
        self.premises
    }

    /// The dialect that has come furthest. It is LRAT if neither has a wrong line.
    pub fn dialect(&self) -> Dialect {
        self.live.dialect
    }

    /// Whether a reading ended at a line that LSR would read differently, so that it may be right.
    pub fn failed_at_substitution(&self) -> bool {
        self.failed_at_substitution
    }

    /// Checks the lines up to the first empty clause, or else to the end.
    pub fn check_all_lines(&mut self, proof: &mut Scanner) -> Result {
        while self.check_next_line(proof)?.is_some() {}
        Ok(())
    }

    /// Reads a line, checks it and gives it. There is none after the first empty clause.
    #[inline]
    pub fn check_next_line(&mut self, proof: &mut Scanner) -> Result<Option<&ProofLine>> {
        if self.line.refutes() || proof.peek()?.is_none() {
            return Ok(None);
        }
        self.lines_read = self.lines_read.strict_add(1);
        match self.line.read(proof).and_then(|()| self.apply_line(proof)) {
            Ok(()) => Ok(Some(&self.line)),
            Err(error) => Err(self.give_up(error, proof)),
        }
    }

    #[inline]
    fn apply_line(&mut self, proof: &Scanner) -> Result {
        if matches!(self.other, OtherReading::Same) && lrat::has_witness(&self.line.literals) {
            let as_lpr = LiveClauses { dialect: Dialect::Lpr, ..self.live.clone() };
            self.other = OtherReading::Alive(Box::new(as_lpr));
        }
        let result = self.live.apply(&self.line);
        let OtherReading::Alive(as_lpr) = &mut self.other else { return result };
        match (result, as_lpr.apply(&self.line)) {
            (Err(Error::Rejected(reason)), in_lpr) => {
                std::mem::swap(&mut self.live, as_lpr);
                self.end_other(Dialect::Lrat, &reason, proof);
                in_lpr
            }
            (Ok(()), Err(Error::Rejected(reason))) => {
                self.end_other(Dialect::Lpr, &reason, proof);
                Ok(())
            }
            (in_lrat, in_lpr) => in_lrat.and(in_lpr),
        }
    }

    #[cold]
    fn end_other(&mut self, dialect: Dialect, reason: &str, proof: &Scanner) {
        self.failed_at_substitution |= has_substitution(&self.line.literals);
        self.other = OtherReading::Ended { dialect, fault: self.located(reason, proof) };
    }

    pub(super) fn has_derived_empty_clause(&self) -> bool {
        self.line.refutes()
    }

    /// Requires the empty clause, among the formula's clauses or as the last line that was checked.
    pub fn require_empty_clause(&self) -> Result {
        if self.has_derived_empty_clause() || self.has_empty_premise {
            return Ok(());
        }
        Err(self.rejection("the proof never derives the empty clause".into()))
    }

    /// Names the line in a rejection, and forgets it, since it established nothing.
    #[cold]
    fn give_up(&mut self, error: Error, proof: &Scanner) -> Error {
        let error = match error {
            Error::Rejected(reason) => self.rejection(self.located(&reason, proof)),
            other => other,
        };
        self.failed_at_substitution |= has_substitution(&self.line.literals);
        self.line = ProofLine::default();
        error
    }

    fn located(&self, reason: &str, proof: &Scanner) -> String {
        let clause = self.line.id.map(|id| format!(" (clause {id})")).unwrap_or_default();
        format!("step {}{clause} of the proof{}: {reason}", self.lines_read, proof.place())
    }

    /// Only the user knows which dialect was meant, so a fault in each is told.
    fn rejection(&self, reason: String) -> Error {
        let OtherReading::Ended { dialect, fault } = &self.other else {
            return Error::Rejected(reason);
        };
        let (in_lpr, in_lrat) = match dialect {
            Dialect::Lpr => (fault, &reason),
            Dialect::Lrat => (&reason, fault),
        };
        Error::Rejected(format!("in LPR, {in_lpr}; without witnesses, {in_lrat}"))
    }
}
