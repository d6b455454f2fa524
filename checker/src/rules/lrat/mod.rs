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
//! - **Propagation redundancy (PR).** The line's *witness* w is a set of literals that holds C's
//!   first, and no literal with its negation. Let M′ be M with those literals made true. M′
//!   satisfies C, and can only have lost a *candidate*: a live clause that holds the negation of a
//!   literal of w, and no literal of w. It loses one only if M falsifies the rest of it, which is
//!   the literals that w leaves alone. So suppose that too, for each candidate in turn, and reach a
//!   conflict as before. Then M′ is a model of all the clauses. The checker finds the candidates
//!   itself, so a proof cannot leave one out.
//!
//! Only a line of LPR can give a witness. Any other has the witness that is just C's first literal,
//! and the second argument is then called resolution asymmetric tautology (RAT).
//!
//! # Examples
//!
//! The formula's clauses are 1: (a ∨ b), 2: (a ∨ ¬b) and 3: (¬a). The line `4 0 3 1 2 0` adds the
//! empty clause as clause 4. Hint 3 makes a false, hint 1 then makes b true, and hint 2 is a
//! conflict.
//!
//! The clauses are 1: (a ∨ ¬b) and 2: (¬a ∨ b), and a and b are the variables 1 and 2. The LPR line
//! `3 1 1 2 0 0` adds (a) with the witness {a, b}. That satisfies both clauses, so there is no
//! candidate. As RAT it would fail, since making only a true can lose clause 2.

mod costs;
mod falsified;
mod lines;
mod store;

use murphy_formats::dimacs::{self, Scanner};
use murphy_formats::lrat::{ClauseId, Dialect, ProofLine};
use murphy_formats::{Result, reject, require};

use crate::base::intern::Map;
use crate::base::limits::Limits;
use crate::base::meter::Meter;
use falsified::{ClauseState, DenseLiteral, Falsified};
pub use lines::ProofChecker;
use store::{ClauseStore, Extent};

/// Checks that `proof`, in binary LRAT, refutes `clauses` and ends with the empty clause. The
/// clauses are DIMACS literals with a 0 after each clause, and have the ids 1, 2, … in order.
pub fn refute(clauses: &[i32], proof: &[u8], limits: &Limits) -> Result {
    refute_in(Dialect::Lrat, clauses, proof, limits)
}

/// The same for a proof in either dialect.
pub fn refute_in(dialect: Dialect, clauses: &[i32], proof: &[u8], limits: &Limits) -> Result {
    require!(clauses.last().is_none_or(|&last| last == 0), "the last clause has no closing 0");
    let mut checker = ProofChecker::new(Some(dialect), dimacs::greatest_variable(clauses), limits);
    for clause in dimacs::clauses(clauses) {
        checker.add_premise(clause)?;
    }
    let mut proof = Scanner::new(proof, true)?;
    checker.check_all_lines(&mut proof)?;
    require!(checker.has_derived_empty_clause(), "the proof never derives the empty clause");
    require!(proof.peek()?.is_none(), "the proof goes on after the empty clause");
    Ok(())
}

/// The live clauses, and what is supposed about a model M of them.
#[derive(Clone)]
struct LiveClauses {
    dialect: Dialect,
    store: ClauseStore,
    /// The literals that are false in M. Between lines there are none.
    falsified: Falsified,
    /// Room for the clauses of the hints that are being followed.
    hinted: Vec<Option<Extent>>,
    meter: Meter,
}

impl LiveClauses {
    /// No clauses yet. Any variable may be used, and the first `variables` are the fastest.
    fn new(dialect: Dialect, variables: u32, limits: &Limits) -> Self {
        Self {
            dialect,
            store: ClauseStore::default(),
            falsified: Falsified::new(variables),
            hinted: Vec::new(),
            meter: Meter::new(limits),
        }
    }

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

    /// Adds the line's clause, if it is a tautology or follows by RUP or by PR.
    fn add(&mut self, id: ClauseId, line: &ProofLine) -> Result {
        require!(id.0 != 0 && self.store.find(id).is_none(), "the id is 0 or still in use");
        let (clause, witness) = self.dialect.split(&line.literals);
        let is_tautology = self.falsified.insert_clause(clause);
        let length = self.falsified.in_order().len();
        if !is_tautology && !self.reach_conflict(line.own_hints())? {
            // The empty clause has no first literal, so it has no witness.
            require!(length > 0, "the hints reach no conflict");
            self.require_redundant(line, if witness.is_empty() { &clause[..1] } else { witness })?;
        }
        self.store.insert(id, &self.falsified.in_order()[..length])?;
        self.falsified.truncate(0);
        Ok(())
    }

    /// Follows hints by unit propagation, and says whether they reach a conflict.
    #[inline(always)]
    fn reach_conflict(&mut self, hints: &[ClauseId]) -> Result<bool> {
        self.store.find_each(hints, &mut self.hinted);
        for (hint, &clause) in hints.iter().zip(&self.hinted) {
            let Some(clause) = clause else {
                reject!("hint {hint} is deleted or was never added");
            };
            self.meter.spend(costs::visit_clause(clause.length()))?;
            match self.falsified.state_of(self.store.padded(clause)) {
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
    #[inline(never)]
    fn require_redundant(&mut self, line: &ProofLine, witness: &[i32]) -> Result {
        let mut witness: Vec<DenseLiteral> =
            witness.iter().map(|&literal| self.falsified.dense(literal)).collect();
        witness.sort_unstable();
        witness.dedup();
        let is_set = |literal: DenseLiteral| witness.binary_search(&literal).is_ok();
        let is_consistent = !witness.iter().any(|&literal| is_set(!literal));
        require!(is_consistent, "the witness holds a literal and its negation");

        let rule = if witness.len() == 1 { "RAT" } else { "PR" };
        let common = self.falsified.in_order().len();
        let groups: Map<ClauseId, &[ClauseId]> = line.groups().collect();
        for address in self.store.holding_any(witness.iter().map(|&literal| !literal)) {
            let id = self.store.id(address);
            let clause = self.store.extent(address);
            self.meter.spend(costs::visit_clause(clause.length()))?;
            // A clause that holds a literal of the witness is true in M′.
            let mut is_kept = self.store.literals(clause).any(is_set);
            for literal in self.store.literals(clause).filter(|&literal| !is_set(!literal)) {
                let was_true = self.falsified.insert(literal);
                is_kept |= was_true;
            }
            if !is_kept {
                let hints = groups.get(&id).copied().unwrap_or_default();
                let conflict = self.reach_conflict(hints)?;
                require!(
                    conflict,
                    "the hints reach no conflict, alone or for {rule} candidate {id}"
                );
            }
            self.falsified.truncate(common);
        }
        Ok(())
    }
}
