//! The embedded solver, with trimmed LRAT proofs.

use crate::Error;

/// What the solver found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Solved {
    /// The value of each variable; item 0 is unused.
    Satisfiable(Vec<bool>),
    /// A trimmed refutation, as `murphy_checker::lrat::refute` takes it.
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
pub fn solve(
    _clauses: &[i32],
    _effort: &mut Effort,
    _poll: impl FnMut(u64) -> Result<(), Error> + 'static,
) -> Result<Solved, Error> {
    todo!()
}
