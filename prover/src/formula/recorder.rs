//! From LRAT with any ids and deletions to the trimmed form that a certificate holds.

use murphy_checker::base::intern::Map;
use murphy_formats::Error::Rejected;
use murphy_formats::dimacs::Scanner;
use murphy_formats::lrat::{self, ProofLine};

use super::renaming::Renaming;
use crate::encode::lrat::{ClauseId, Hint, Trace, Unused};

/// Collects a proof's steps. It checks nothing.
pub struct Recorder {
    trace: Trace,
    /// Whether each premise is live; item 0 is unused.
    premises: Vec<bool>,
    lemmas: Map<lrat::ClauseId, ClauseId>,
    hints: Vec<Hint>,
}

impl Recorder {
    /// A recorder for a formula with so many clauses.
    pub fn new(premises: u64) -> Self {
        let (trace, premises) = (Trace::new(premises as usize), vec![true; premises as usize + 1]);
        Self { trace, premises, lemmas: Map::default(), hints: Vec::new() }
    }

    /// Records the next step. Hints that are not live are left out: a valid proof has them only
    /// where they are never followed.
    pub fn record(&mut self, step: &ProofLine) {
        let Some(id) = step.id else {
            for id in &step.hints {
                self.lemmas.remove(id);
                if let Some(live) = self.premises.get_mut(id.0 as usize) {
                    *live = false;
                }
            }
            return;
        };
        let find = |id: lrat::ClauseId| match self.premises.get(id.0 as usize) {
            Some(true) => Some(id.0 as ClauseId),
            _ => self.lemmas.get(&id).copied(),
        };
        let positive =
            |&hint: &lrat::ClauseId| Some(Hint { clause: find(hint)?, is_candidate: false });
        self.hints.extend(step.own_hints().iter().filter_map(positive));
        for (candidate, group) in step.groups() {
            if let Some(candidate) = find(candidate) {
                self.hints.push(Hint { clause: candidate, is_candidate: true });
                self.hints.extend(group.iter().filter_map(positive));
            }
        }
        let ours: ClauseId = self.trace.add(&step.literals, self.hints.drain(..));
        self.lemmas.insert(id, ours);
    }

    /// Records a proof about renamed variables, as far as its empty clause.
    pub fn record_renamed(
        &mut self,
        proof: &mut Scanner,
        renaming: &Renaming,
    ) -> murphy_formats::Result<()> {
        let mut step = ProofLine::default();
        while !step.refutes() {
            // drat-trim sometimes closes a deletion that it never opened.
            proof.eat(if proof.binary { b"\0" } else { b"0" })?;
            step.read(proof)?;
            step.literals.iter_mut().for_each(|literal| *literal = renaming.original(*literal));
            self.record(&step);
        }
        Ok(())
    }

    /// The trimmed proof.
    pub fn finish(self) -> murphy_formats::Result<Vec<u8>> {
        let proof: Option<Vec<u8>> = self.trace.trimmed(Unused::Delete);
        proof.ok_or_else(|| Rejected("the proof never derives the empty clause".into()))
    }
}

/// A binary proof about renamed variables, in terms of the original ones.
pub fn restore(
    proof: &[u8],
    premises: u64,
    renaming: &Renaming,
) -> murphy_formats::Result<Vec<u8>> {
    let mut recorder = Recorder::new(premises);
    recorder.record_renamed(&mut Scanner::new(proof, true)?, renaming)?;
    recorder.finish()
}
