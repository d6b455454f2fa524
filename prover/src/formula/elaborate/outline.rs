//! A proof whose steps say what is added and deleted, and need not say why.

use std::ops::Range;

use crate::encode::lrat::ClauseId;

/// A clause, by its position among all that have been listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClauseIndex(u32);

impl ClauseIndex {
    pub(super) fn at(position: usize) -> Self {
        Self(u32::try_from(position).expect("so many clauses do not fit in memory"))
    }

    pub(super) fn position(self) -> usize {
        self.0 as usize
    }
}

/// Where a clause comes from.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// It is this clause of the formula, and is live from the start.
    Premise(ClauseId),
    /// The step with this number in the file adds it.
    Lemma(u64),
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Add(ClauseIndex),
    Delete(ClauseIndex),
}

struct Entry {
    origin: Origin,
    literals: Range<usize>,
    hints: Range<usize>,
}

/// The premises that a proof may use, and its steps before the empty clause.
#[derive(Default)]
pub struct Outline {
    entries: Vec<Entry>,
    /// The literals as they were written, with any witness, in the names of a `Renaming`.
    literals: Vec<i32>,
    hints: Vec<ClauseIndex>,
    pub(super) steps: Vec<Step>,
    /// The number of the step that adds the empty clause, if one does.
    pub empty_step: Option<u64>,
}

impl Outline {
    /// Lists the formula's clause with this id.
    pub fn premise(&mut self, id: ClauseId, literals: &[i32]) -> ClauseIndex {
        self.list(Origin::Premise(id), literals, &[])
    }

    /// Adds a lemma. The hints are clauses that it may follow from, in any order.
    pub fn add(&mut self, step: u64, literals: &[i32], hints: &[ClauseIndex]) -> ClauseIndex {
        let lemma: ClauseIndex = self.list(Origin::Lemma(step), literals, hints);
        self.steps.push(Step::Add(lemma));
        lemma
    }

    /// Deletes a clause that is live.
    pub fn delete(&mut self, clause: ClauseIndex) {
        self.steps.push(Step::Delete(clause));
    }

    fn list(&mut self, origin: Origin, literals: &[i32], hints: &[ClauseIndex]) -> ClauseIndex {
        let literals: Range<usize> = append(&mut self.literals, literals);
        let hints: Range<usize> = append(&mut self.hints, hints);
        self.entries.push(Entry { origin, literals, hints });
        ClauseIndex::at(self.entries.len() - 1)
    }

    pub(super) fn clauses(&self) -> impl Iterator<Item = ClauseIndex> + use<> {
        (0..self.entries.len()).map(ClauseIndex::at)
    }

    pub(super) fn origin(&self, clause: ClauseIndex) -> Origin {
        self.entries[clause.position()].origin
    }

    pub(super) fn literals(&self, clause: ClauseIndex) -> &[i32] {
        &self.literals[self.entries[clause.position()].literals.clone()]
    }

    pub(super) fn hints(&self, clause: ClauseIndex) -> &[ClauseIndex] {
        &self.hints[self.entries[clause.position()].hints.clone()]
    }
}

/// Appends `items`, and says where they are.
pub(super) fn append<T: Copy>(all: &mut Vec<T>, items: &[T]) -> Range<usize> {
    let start: usize = all.len();
    all.extend_from_slice(items);
    start..all.len()
}
