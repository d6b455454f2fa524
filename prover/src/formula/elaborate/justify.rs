//! Finding the hints of one lemma, and keeping track of the clauses that hints name.

use murphy_checker::base::intern::Map;

use super::outline::ClauseIndex;
use super::propagator::{Literal, Propagator};
use crate::Error;
use crate::base::watch::Watch;

/// A hint, as the LPR rule reads it.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub clause: ClauseIndex,
    pub is_candidate: bool,
}

/// The clauses that the lemmas which have been justified so far rest on.
pub(super) struct Core {
    is_needed: Vec<bool>,
    /// The needed clauses that hold each literal. Only witnesses ask for it, so it is built then.
    occurrences: Option<Map<Literal, Vec<ClauseIndex>>>,
}

impl Core {
    pub fn new(clauses: usize) -> Self {
        Self { is_needed: vec![false; clauses], occurrences: None }
    }

    pub fn needs(&self, clause: ClauseIndex) -> bool {
        self.is_needed[clause.position()]
    }

    /// Takes in the clauses that lead to a conflict, and gives them as hints.
    pub fn rest_on(&mut self, chain: Vec<ClauseIndex>, propagator: &Propagator) -> Vec<Use> {
        for &clause in &chain {
            if self.mark(clause) {
                self.list(clause, propagator);
            }
        }
        chain.into_iter().map(|clause| Use { clause, is_candidate: false }).collect()
    }

    /// The hints with which `witness` justifies `lemma`, whose negation has been propagated. If
    /// there are none, the core is left as it was.
    ///
    /// Only needed clauses are candidates, as the trimmed proof has deleted the others by then. A
    /// clause that these hints are the first to need may be a candidate itself.
    pub fn rest_on_witness(
        &mut self,
        lemma: &[Literal],
        witness: &[Literal],
        propagator: &mut Propagator,
        watch: Watch,
    ) -> Result<Option<Vec<Use>>, Error> {
        let is_set = |literal: Literal| witness.binary_search(&literal).is_ok();
        if witness.iter().any(|&literal| is_set(!literal)) {
            return Ok(None);
        }
        let common: usize = propagator.trail().len();
        let mut waiting: Vec<ClauseIndex> = self.touched_by(witness, propagator);
        let mut newly_needed: Vec<ClauseIndex> = Vec::new();
        let mut hints: Vec<Use> = Vec::new();
        while let Some(candidate) = waiting.pop() {
            let literals: &[Literal] = propagator.literals(candidate);
            let rest: Vec<Literal> =
                literals.iter().copied().filter(|&literal| !is_set(!literal)).collect();
            if rest.len() == literals.len() || rest.iter().any(|&literal| is_set(literal)) {
                continue;
            }
            watch.check()?;
            let conflict = propagator.suppose_false(&rest).and_then(|()| propagator.propagate());
            let chain = conflict.err().map(|conflict| propagator.explain(conflict, lemma));
            propagator.take_back(common);
            let Some(chain) = chain else {
                for clause in newly_needed {
                    self.is_needed[clause.position()] = false;
                }
                return Ok(None);
            };
            hints.push(Use { clause: candidate, is_candidate: true });
            for clause in chain {
                hints.push(Use { clause, is_candidate: false });
                if self.mark(clause) {
                    newly_needed.push(clause);
                    waiting.push(clause);
                }
            }
        }
        for clause in newly_needed {
            self.list(clause, propagator);
        }
        Ok(Some(hints))
    }

    /// Makes a clause needed, and says whether that is new.
    fn mark(&mut self, clause: ClauseIndex) -> bool {
        !std::mem::replace(&mut self.is_needed[clause.position()], true)
    }

    fn list(&mut self, clause: ClauseIndex, propagator: &Propagator) {
        if let Some(occurrences) = &mut self.occurrences {
            for &literal in propagator.literals(clause) {
                occurrences.entry(literal).or_default().push(clause);
            }
        }
    }

    /// The live and needed clauses that hold the negation of a literal of `witness`.
    fn touched_by(&mut self, witness: &[Literal], propagator: &Propagator) -> Vec<ClauseIndex> {
        if self.occurrences.is_none() {
            self.occurrences = Some(Map::default());
            for clause in (0..self.is_needed.len()).map(ClauseIndex::at) {
                if self.needs(clause) && propagator.is_live(clause) {
                    self.list(clause, propagator);
                }
            }
        }
        let mut touched: Vec<ClauseIndex> = Vec::new();
        for &literal in witness {
            let holding = self.occurrences.get_or_insert_default().entry(!literal).or_default();
            // Going backwards, a needed clause that is not live has not been added yet.
            holding.retain(|&clause| propagator.is_live(clause));
            touched.extend_from_slice(holding);
        }
        touched.sort_unstable();
        touched.dedup();
        touched
    }
}
