//! The `unrolled` rule: bounded model checking, with a formula that the checker writes itself.
//!
//! **Statement.** The certificate gives each cell a range of values. For depth k the checker writes
//! a formula for "a path of k steps from some initial state, each a move or idle, ends in a property
//! box, or is in a step box one step before its end". If that formula is refuted, the
//! [`Problem`] is settled.
//!
//! **Why it is sound.** The states from which a move would leave a cell's range are made step boxes
//! too. Take a path that the problem rules out, as far as its first box, and pad it with idle steps.
//! It stays within the ranges, so it gives an assignment, which satisfies every clause. The evidence
//! splits all assignments into cases and refutes each, so there is no such path.
//!
//! **Example.** One cell starts at 0, one move adds 1 to it, and the property's box is the value 2.
//! For depth 1 the formula says that the cell is 0 at first, that it is then 0 or 1, and that it is
//! then 2. Unit propagation refutes that.

mod costs;
mod formula;
mod table;
mod tree;

use murphy_formats::{Error, Result, reject};

pub use self::formula::Unrolling;
pub use self::tree::{Leaf, Leaves};
use super::lrat;
use crate::cells::problem::Problem;
use crate::cells::relation::StateBox;

/// Checks that the refutations in `bulk` settle `problem`, for values below `sizes`.
pub(crate) fn check(problem: &Problem, sizes: &[u32], bulk: &[u8]) -> Result {
    let model = problem.chart.model;
    let mut leaves = Leaves::new(formula_of(problem, sizes)?, bulk);
    while let Some(Leaf { number, clauses, proof }) = leaves.next_leaf()? {
        model.meter.spend(costs::loading_work(clauses))?;
        let limits = costs::share_of(&model.limits, proof, bulk);
        match lrat::refute(clauses, proof, &limits) {
            Err(Error::Rejected(reason)) => reject!("in leaf {number} of the tree: {reason}"),
            other => other?,
        }
    }
    Ok(())
}

/// The formula that must be refuted to settle `problem`.
pub fn formula_of(problem: &Problem, sizes: &[u32]) -> Result<Unrolling> {
    let Problem { chart, system, sought, depth, .. } = problem;
    let Some(depth) = *depth else { reject!("an unrolling cannot cover every depth") };
    let boxes: Vec<StateBox> =
        problem.property_boxes()?.into_iter().map(|named| named.relations).collect();
    Unrolling::new(chart, system, sought, &boxes, sizes, depth, &chart.model.limits)
}
