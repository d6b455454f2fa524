//! LRAT proofs, in text and in binary.
//!
//! In text a step is `ID LITERALS 0 HINTS 0` or `ID d IDS 0`. In binary it is the byte `a` and
//! `ID LITERALS 0 HINTS 0`, or the byte `d` and `IDS 0`.

use crate::{Result, dimacs::Scanner, reject, require};

/// One step of a proof. It is filled again for each step, which saves allocations.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The id of the clause that is added, or `None` for a deletion.
    pub id: Option<u64>,
    /// The clause that is added.
    pub literals: Vec<i32>,
    /// The positive hints, or the ids that are deleted.
    pub hints: Vec<u64>,
    /// Each negative hint's magnitude, with the number of positive hints before it.
    pub candidates: Vec<(u64, usize)>,
}

impl Step {
    /// Reads the next step.
    pub fn read(&mut self, scanner: &mut Scanner) -> Result {
        self.id = None;
        self.literals.clear();
        self.hints.clear();
        self.candidates.clear();
        if scanner.binary && !scanner.eat(b"a")? {
            require!(scanner.eat(b"d")?, "a binary step must begin with `a` or `d`");
        } else {
            let id: u64 = scanner.natural("the step's id")?;
            self.id = (scanner.binary || !scanner.eat(b"d")?).then_some(id);
        }
        if self.id.is_some() {
            scanner.clause(&mut self.literals)?;
        }
        scanner.numbers(|number| {
            match number {
                (_, 0) => return Ok(false),
                (false, id) => self.hints.push(id),
                (true, id) if self.id.is_some() => self.candidates.push((id, self.hints.len())),
                (true, _) => reject!("a deleted id is negative"),
            }
            Ok(true)
        })
    }

    /// Whether it adds the empty clause.
    pub fn refutes(&self) -> bool {
        self.id.is_some() && self.literals.is_empty()
    }

    /// The positive hints that follow the first `candidates` negative ones, up to the next.
    pub fn hints_after(&self, candidates: usize) -> &[u64] {
        let start: usize = candidates.checked_sub(1).map_or(0, |last| self.candidates[last].1);
        &self.hints[start..self.candidates.get(candidates).map_or(self.hints.len(), |next| next.1)]
    }
}
