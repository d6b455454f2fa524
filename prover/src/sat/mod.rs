//! The embedded solver, with trimmed LRAT proofs.

mod cadical;
pub mod trace;

use crate::Error;

/// What the solver found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Solved {
    /// The value of each variable up to the greatest in a clause; item 0 is unused.
    Satisfiable(Vec<bool>),
    /// A trimmed refutation, as `murphy_checker::rules::lrat::refute` takes it.
    Unsatisfiable(Vec<u8>),
    /// The decision budget ran out.
    OutOfDecisions,
}

/// What one call may spend, and has spent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// The most decisions to make.
    pub max_decisions: Option<u64>,
    /// The decisions made, added to on return.
    pub decisions: u64,
}

/// Solves `clauses`: DIMACS literals with a 0 after each clause. The same clauses give the same
/// result. `poll` is called every so often, at points that do not depend on the clock, with the
/// work done since the last call in units of very roughly 10 ns; its error ends the call.
/// Memory grows with the greatest variable, so number them densely.
pub fn solve(
    clauses: &[i32],
    effort: &mut Effort,
    mut poll: impl FnMut(u64) -> Result<(), Error> + 'static,
) -> Result<Solved, Error> {
    // The solver would abort the process on either.
    assert!(clauses.last().is_none_or(|&last| last == 0) && !clauses.contains(&i32::MIN));
    match trace::Trace::trivial(clauses) {
        Some(proof) => poll(clauses.len() as u64).map(|()| Solved::Unsatisfiable(proof)),
        None => cadical::solve(clauses, effort, poll),
    }
}

/// Each clause without its closing 0.
pub fn split(clauses: &[i32]) -> impl Iterator<Item = &[i32]> {
    clauses.split_inclusive(|&literal| literal == 0).map(|clause| &clause[..clause.len() - 1])
}

#[cfg(test)]
mod tests;
