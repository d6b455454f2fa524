//! The prices of the `sets` rule. No verdict depends on them.

use crate::base::meter::ITEM_BYTES;

/// Filling a sieve: a few lists by level, and one pass over the diagram in the order of its memory.
pub fn sieve_work(levels: usize, diagram_size: usize) -> usize {
    levels.saturating_mul(4).saturating_add(diagram_size / 4)
}

/// Listing the values that one relation admits, which may look through all the queues.
pub fn listing_work(values: usize, queues: usize) -> usize {
    values.saturating_add(queues) / 8
}

/// Passing over the frontier, most of which the sieve dismisses at once.
pub fn frontier_work(inclusions: usize) -> usize {
    inclusions / 2
}

/// Each edge puts an inclusion into the frontier, which is an ordered map.
pub fn descent_work(edges: usize) -> usize {
    edges.saturating_mul(4)
}

/// An item for each entry of the frontier or of the memo.
#[inline]
pub fn table_bytes(entries: usize) -> usize {
    entries.saturating_mul(ITEM_BYTES)
}

/// Answering one query, by going through so many edges or pairs.
#[inline]
pub fn query_work(branches: usize) -> usize {
    branches.saturating_add(1)
}
