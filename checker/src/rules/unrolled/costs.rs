//! The prices of the `unrolled` rule. No verdict depends on them.

use crate::Limits;
use crate::base::meter::{ITEM_BYTES, total};

/// A literal of the formula is an item, since the LRAT kernel keeps a few words for it.
pub fn clauses_bytes(literals: usize) -> usize {
    literals.saturating_mul(ITEM_BYTES)
}

/// The least that one step takes: for each value, 9 literals say that its cell has at most one, and
/// 8 that it keeps it unless it is changed.
pub fn step_bytes(sizes: &[u32]) -> usize {
    clauses_bytes(total(sizes.iter().map(|&size| size as usize)).saturating_mul(17))
}

/// The clauses that give so many cells their values at each start.
pub fn start_bytes(starts: usize, cells: usize) -> usize {
    clauses_bytes(starts.saturating_mul(cells).saturating_mul(3))
}

/// A relation that is written out as so many pairs, each of which becomes a literal.
pub fn row_bytes(pairs: usize) -> usize {
    clauses_bytes(pairs.saturating_add(2))
}

/// Each leaf loads the whole formula into a kernel of its own.
pub fn loading_work(clauses: &[i32]) -> usize {
    clauses.len().saturating_mul(2)
}

/// The limits of one leaf, which may do work in proportion to its share of the bytes.
pub fn share_of(limits: &Limits, proof: &[u8], bulk: &[u8]) -> Limits {
    let work_per_byte = limits.work.checked_div(bulk.len() as u64).unwrap_or(0);
    Limits { work: work_per_byte.saturating_mul(proof.len() as u64), ..limits.clone() }
}
