//! The prices of the rules for progress. No verdict depends on them.

use crate::cells::costs::obligation_work;
use crate::semantics::fairness::Obligation;

/// A listed network state of so many numbers, and its place in a hash table.
pub fn network_bytes(numbers: usize) -> usize {
    numbers.saturating_mul(size_of::<u32>()).saturating_add(60)
}

/// So many numbers of a listed state, which are its parts or its marks.
#[inline]
pub fn state_bytes(numbers: usize) -> usize {
    numbers.saturating_mul(size_of::<u32>())
}

/// Filing an obligation `among` so many, with a comparison of its arguments for each halving of them.
pub fn filing_work(obligation: &Obligation, among: usize) -> usize {
    let comparisons = among.saturating_add(2).ilog2() as usize;
    obligation_work(obligation).saturating_mul(comparisons).saturating_add(OBLIGATION_WORK)
}

/// One rank of a tree.
pub const RANK_BYTES: usize = 24;

/// Beginning an evaluation of an instance.
pub const EVALUATION_WORK: usize = 8;

/// Filing an obligation of a loop among those of the other states.
pub const OBLIGATION_WORK: usize = 20;
