//! `choose`, without listing its candidates anew for each of its outcomes.
//!
//! Two runs of one step that have made the same choices so far are in the same state. So the next
//! `choose` has the same candidates in both and, if listing those changes nothing, the second run
//! may take them from the first.

use std::cell::RefCell;

use super::Execution;
use super::builtins::collect;
use crate::semantics::mph::code::Iterable;
use crate::semantics::mph::step::Timed;
use crate::semantics::mph::stop::Evaluated;
use crate::semantics::mph::value::{Compound, Value};

/// The candidates that earlier runs of a step have listed, by the position of their choice.
#[derive(Default)]
pub(crate) struct Candidates(RefCell<Vec<Option<Timed<Value>>>>);

impl Candidates {
    /// Must be called whenever the next run differs from the last at the choice at `position`.
    pub fn forget_after(&self, position: usize) {
        self.0.borrow_mut().truncate(position.strict_add(1));
    }

    fn get(&self, position: usize) -> Option<Timed<Value>> {
        self.0.borrow().get(position)?.clone()
    }

    fn keep(&self, position: usize, candidates: Timed<Value>) {
        let mut known = self.0.borrow_mut();
        known.resize(position, None);
        known.push(Some(candidates));
    }
}

impl Execution<'_> {
    /// `choose(items)`. `is_pure` says that going through the items changes and chooses nothing.
    pub(crate) fn choose_among(&mut self, items: &Iterable, is_pure: bool) -> Evaluated<Value> {
        let candidates = match self.candidates {
            Some(known) if is_pure => self.recall_candidates(items, known)?,
            Some(_) | None => self.list_candidates(items)?,
        };
        let chosen = self.choose(candidates.length()?)?;
        Ok(candidates.member(chosen))
    }

    fn recall_candidates(&mut self, items: &Iterable, known: &Candidates) -> Evaluated<Value> {
        let position = self.step.options.len();
        if let Some(Timed { value, read_clock }) = known.get(position) {
            self.step.read_clock = read_clock;
            return Ok(value);
        }
        let value = self.list_candidates(items)?;
        known.keep(position, Timed { value: value.clone(), read_clock: self.step.read_clock });
        Ok(value)
    }

    fn list_candidates(&mut self, items: &Iterable) -> Evaluated<Value> {
        match items {
            Iterable::Collection(code) => self.eval(code),
            Iterable::Generator { .. } => Ok(Value::new(Compound::Seq, collect(self, items)?)),
        }
    }
}
