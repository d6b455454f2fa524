//! What listing a class and checking its refutations cost. Soundness does not rest on this.

use murphy_formats::{Result, within};

use crate::base::limits::Limits;
use crate::semantics::theory::Allowance;

/// Extending a family takes the union of a set with each member.
#[inline]
pub(super) fn extend_family(allowance: &Allowance, members: usize) -> Result {
    allowance.look_up(members)
}

/// Choosing the next point to rename looks for each point that is left in each member.
#[inline]
pub(super) fn compare_points(allowance: &Allowance, members: usize, points: usize) -> Result {
    allowance.look_up(members.saturating_mul(points))
}

/// Each family that is found is kept, with about as many members as the one that was listed last.
pub(super) fn hold_families(allowance: &Allowance, families: usize, members: usize) -> Result {
    within(families.saturating_mul(members), allowance.items, "quorums in a class")
}

/// The limits for one refutation. All of a certificate's refutations share one limit on work, in
/// proportion to their bytes, so that splitting a proof into many earns nothing.
pub(super) fn share_of_limits(limits: &Limits, proof_bytes: usize, all_bytes: usize) -> Limits {
    let work_per_byte = limits.work.checked_div(all_bytes as u64).unwrap_or(0);
    Limits { work: work_per_byte.saturating_mul(proof_bytes as u64), ..limits.clone() }
}
