//! The LRAT rule.

use crate::{Error, Limits};

/// Checks that `proof`, in canonical binary LRAT, refutes `clauses`: DIMACS literals with a 0 after
/// each clause. The clauses have the ids 1, 2, … in order.
pub fn refute(_clauses: &[i32], _proof: &[u8], _limits: &Limits) -> Result<(), Error> {
    todo!()
}
