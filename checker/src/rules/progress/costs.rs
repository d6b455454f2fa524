//! The prices of the rules for progress. No verdict depends on them.

use crate::base::meter::{ITEM_BYTES, total};
use crate::cells::costs::obligation_work;
use crate::cells::relation::{Constraint, Move, Relation};
use crate::rules::sets::diagram::Edge;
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

/// A unit of work on sets, which is about one edge and the lookup of its child.
pub const SET_WORK: usize = 4;

/// Building a vertex with so many edges.
#[inline]
pub fn vertex_work(edges: usize) -> usize {
    edges.saturating_add(6)
}

/// Such a vertex, and its places in two tables.
#[inline]
pub fn vertex_bytes(edges: usize) -> usize {
    edges.saturating_mul(size_of::<Edge>()).saturating_add(100)
}

/// An item for each entry of a table.
#[inline]
pub fn table_bytes(entries: usize) -> usize {
    entries.saturating_mul(ITEM_BYTES)
}

/// Copying or hashing a move.
pub fn move_work(relations: &Move) -> usize {
    move_bytes(relations) / 32
}

/// A copy of a move.
pub fn move_bytes(relations: &Move) -> usize {
    let bytes = |constraint: &Constraint| match &constraint.relation {
        Relation::Pairs(pairs) => size_of_val(&pairs[..]),
        Relation::Pass { sends, .. } => size_of_val(&sends[..]),
        Relation::Add { .. } | Relation::Mark { .. } | Relation::Replace { .. } => 0,
    };
    total(relations.iter().map(|constraint| bytes(constraint).saturating_add(100)))
}

/// An evaluation that took so many steps.
pub fn truth_work(steps: u64) -> usize {
    (steps as usize / 2).saturating_add(EVALUATION_WORK)
}

/// Boxes with so many values in all, at each of so many levels of a recursion.
pub fn leaves_bytes(values: usize, depth: usize) -> usize {
    table_bytes(values).saturating_mul(depth.max(1))
}

/// The tables of what is met from where, for moves that take so much work to go through. A unit of that
/// stands for four pairs.
pub fn survey_bytes(work: usize) -> usize {
    table_bytes(work).saturating_mul(2)
}
