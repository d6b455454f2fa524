//! The embedded solver, with trimmed LRAT proofs.

mod cadical;
mod propagate;

use crate::Error;
use crate::encode::lrat::Trace;
pub use crate::encode::split;
pub(crate) use propagate::refute_by_propagation;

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
/// result. `poll` is as in [`crate::base::meter`], and is owned because the solver keeps it.
/// Memory grows with the greatest variable, so number them densely.
pub fn solve(
    clauses: &[i32],
    effort: &mut Effort,
    mut poll: impl FnMut(u64) -> Result<(), Error> + 'static,
) -> Result<Solved, Error> {
    // The solver would abort the process on either.
    assert!(clauses.last().is_none_or(|&last| last == 0) && !clauses.contains(&i32::MIN));
    match Trace::trivial(clauses) {
        Some(proof) => poll(clauses.len() as u64).map(|()| Solved::Unsatisfiable(proof)),
        None => cadical::solve(clauses, effort, poll),
    }
}

#[cfg(test)]
mod tests;
