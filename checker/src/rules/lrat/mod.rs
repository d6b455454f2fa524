//! The LRAT rule: a formula has no model if a proof derives the empty clause from it.
//!
//! A proof is a list of lines, each of which adds a clause to the *live* clauses or deletes some.
//! At first the live clauses are the formula's.
//!
//! # Why it is sound
//!
//! If the live clauses have a model before a line, they have one after it. Nothing satisfies the
//! empty clause, so the formula had no model either.
//!
//! A deletion keeps every model. For the addition of a clause C, take a model M of the live
//! clauses. If M satisfies C there is nothing to show, so suppose that it falsifies each literal
//! of C. If C holds a literal and its negation, that is absurd. Otherwise one of two arguments
//! must work.
//!
//! - **Reverse unit propagation (RUP).** Each hint is a live clause, so M satisfies it. If all its
//!   literals but one are known to be false, then that one is true. If all are known to be false,
//!   there is a *conflict*, and so no such M.
//! - **Resolution asymmetric tautology (RAT).** Let p be C's first literal, and M′ be M with p made
//!   true. M′ satisfies C, and can only have lost a *candidate*: a live clause that holds ¬p and
//!   not p. It loses one only if M falsifies the rest of it. So suppose that too, for each
//!   candidate in turn, and reach a conflict as before. Then M′ is a model of all the clauses. The
//!   checker finds the candidates itself, so a proof cannot leave one out.
//!
//! # Example
//!
//! The formula's clauses are 1: (a ∨ b), 2: (a ∨ ¬b) and 3: (¬a). The line `4 0 3 1 2 0` adds the
//! empty clause as clause 4. Hint 3 makes a false, hint 1 then makes b true, and hint 2 is a
//! conflict.

mod costs;
mod falsified;
mod store;

use murphy_formats::dimacs::{self, CnfReader, Scanner};
use murphy_formats::lrat::{ClauseId, ProofLine};
use murphy_formats::{Error, Result, reject, require};

use crate::base::intern::Map;
use crate::base::limits::Limits;
use crate::base::meter::Meter;
use falsified::{ClauseState, Falsified};
use store::{ClauseAddress, ClauseStore};

/// Checks that `proof`, in binary LRAT, refutes `clauses` and ends with the empty clause. The
/// clauses are DIMACS literals with a 0 after each clause, and have the ids 1, 2, … in order.
pub fn refute(clauses: &[i32], proof: &[u8], limits: &Limits) -> Result {
    require!(clauses.last().is_none_or(|&last| last == 0), "the last clause has no closing 0");
    let mut checker = ProofChecker::new(dimacs::greatest_variable(clauses), limits);
    for clause in dimacs::clauses(clauses) {
        checker.add_premise(clause)?;
    }
    let mut proof = Scanner::new(proof, true)?;
    checker.check_all_lines(&mut proof)?;
    require!(checker.line.refutes(), "the proof never derives the empty clause");
    require!(proof.peek()?.is_none(), "the proof goes on after the empty clause");
    Ok(())
}

/// Checks a proof one line at a time, so that it never has to be in memory.
pub struct ProofChecker {
    live: LiveClauses,
    premises: u64,
    has_empty_premise: bool,
    /// The line that was read last, and how many have been.
    line: ProofLine,
    lines_read: u64,
}

impl ProofChecker {
    fn new(variables: u32, limits: &Limits) -> Self {
        let live = LiveClauses {
            store: ClauseStore::default(),
            falsified: Falsified::new(variables),
            hinted: Vec::new(),
            meter: Meter::new(limits),
        };
        let line = ProofLine::default();
        Self { live, premises: 0, has_empty_premise: false, line, lines_read: 0 }
    }

    /// A checker for proofs about the formula that `cnf` reads.
    pub fn for_formula(cnf: Scanner, limits: &Limits) -> Result<Self> {
        let mut formula = CnfReader::open(cnf)?;
        let mut checker = Self::new(formula.header().variables, limits);
        while let Some(clause) = formula.next_clause()? {
            checker.add_premise(clause)?;
        }
        Ok(checker)
    }

    fn add_premise(&mut self, clause: &[i32]) -> Result {
        self.premises = self.premises.strict_add(1);
        self.has_empty_premise |= clause.is_empty();
        self.live.assume(ClauseId(self.premises), clause)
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
        match self.line.read(proof).and_then(|()| self.live.apply(&self.line)) {
            Ok(()) => Ok(Some(&self.line)),
            Err(error) => Err(self.locate(error, proof)),
        }
    }

    /// Requires the empty clause, among the formula's clauses or as the last line that was checked.
    pub fn require_empty_clause(&self) -> Result {
        let is_refuted = self.line.refutes() || self.has_empty_premise;
        require!(is_refuted, "the proof never derives the empty clause");
        Ok(())
    }

    /// Names the line in a rejection, and forgets it, since it established nothing.
    #[cold]
    fn locate(&mut self, error: Error, proof: &Scanner) -> Error {
        let line = std::mem::take(&mut self.line);
        let Error::Rejected(reason) = error else { return error };
        let clause = line.id.map(|id| format!(" (clause {id})")).unwrap_or_default();
        let number = self.lines_read;
        Error::Rejected(format!("step {number}{clause} of the proof{}: {reason}", proof.place()))
    }
}

/// The live clauses, and what is supposed about a model M of them.
struct LiveClauses {
    store: ClauseStore,
    /// The literals that are false in M. Between lines there are none.
    falsified: Falsified,
    /// Room for the addresses of the hints that are being followed.
    hinted: Vec<Option<ClauseAddress>>,
    meter: Meter,
}

impl LiveClauses {
    /// Adds a clause of the formula, which needs no justification.
    fn assume(&mut self, id: ClauseId, clause: &[i32]) -> Result {
        // Falsifying a clause is also how its distinct literals are found.
        self.falsified.insert_clause(clause);
        self.store.insert(id, self.falsified.in_order())?;
        self.falsified.truncate(0);
        Ok(())
    }

    fn apply(&mut self, line: &ProofLine) -> Result {
        if let Some(id) = line.id {
            return self.add(id, line);
        }
        for &id in &line.hints {
            self.store.remove(id);
        }
        Ok(())
    }

    /// Adds the line's clause, if it is a tautology or follows by RUP or by RAT.
    fn add(&mut self, id: ClauseId, line: &ProofLine) -> Result {
        require!(id.0 != 0 && self.store.find(id).is_none(), "the id is 0 or still in use");
        let is_tautology = self.falsified.insert_clause(&line.literals);
        let length = self.falsified.in_order().len();
        if !is_tautology && !self.reach_conflict(line.own_hints())? {
            // The empty clause has no first literal, so RAT cannot add it.
            require!(length > 0, "the hints reach no conflict");
            self.require_rat(line)?;
        }
        self.store.insert(id, &self.falsified.in_order()[..length])?;
        self.falsified.truncate(0);
        Ok(())
    }

    /// Follows hints by unit propagation, and says whether they reach a conflict.
    fn reach_conflict(&mut self, hints: &[ClauseId]) -> Result<bool> {
        self.store.find_each(hints, &mut self.hinted);
        for (hint, &address) in hints.iter().zip(&self.hinted) {
            let Some(address) = address else {
                reject!("hint {hint} is deleted or was never added");
            };
            let clause = self.store.literals(address);
            self.meter.spend(costs::visit_clause(clause.len()))?;
            match self.falsified.state_of(clause) {
                ClauseState::Conflict => return Ok(true),
                ClauseState::Unit(literal) => self.falsified.insert(!literal),
                ClauseState::Open => {
                    reject!("hint {hint} is not unit: several of its literals are not false");
                }
            };
        }
        Ok(false)
    }

    /// Requires a conflict for each candidate, once the rest of that candidate is false too.
    fn require_rat(&mut self, line: &ProofLine) -> Result {
        // The clause's literals were falsified first, and in their order.
        let pivot = self.falsified.in_order()[0];
        let common = self.falsified.in_order().len();
        let groups: Map<ClauseId, &[ClauseId]> = line.groups().collect();
        for address in self.store.holding(!pivot) {
            let id = self.store.id(address);
            let candidate = self.store.literals(address);
            self.meter.spend(costs::visit_clause(candidate.len()))?;
            // A clause that holds the pivot as well is true in M′.
            let mut is_kept = candidate.clone().any(|literal| literal == pivot);
            for literal in candidate.filter(|&literal| literal != !pivot) {
                let was_true = self.falsified.insert(literal);
                is_kept |= was_true;
            }
            if !is_kept {
                let hints = groups.get(&id).copied().unwrap_or_default();
                let conflict = self.reach_conflict(hints)?;
                require!(conflict, "the hints reach no conflict, alone or for RAT candidate {id}");
            }
            self.falsified.truncate(common);
        }
        Ok(())
    }
}
