//! The prices of the rules for progress. No verdict depends on them.

/// A listed network state of so many numbers, and its place in a hash table.
pub fn network_bytes(numbers: usize) -> usize {
    numbers.saturating_mul(size_of::<u32>()).saturating_add(60)
}

/// So many numbers of a listed state, which are its parts or its marks.
#[inline]
pub fn state_bytes(numbers: usize) -> usize {
    numbers.saturating_mul(size_of::<u32>())
}

/// One rank of a tree.
pub const RANK_BYTES: usize = 24;

/// Beginning an evaluation of an instance.
pub const EVALUATION_WORK: usize = 8;

/// Filing an obligation of a loop among those of the other states.
pub const OBLIGATION_WORK: usize = 20;
