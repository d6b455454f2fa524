//! Which moves a set of states cannot enable, for 64 moves at a time.
//!
//! A move that is enabled in no state of a set leads nowhere from it, so the walk need not follow it
//! there. The sieve may keep a move that is not enabled, which only costs time.
//!
//! **What it promises.** If [`Sieve::at`] or [`Sieve::along`] drops a move at some level, then each
//! state there has a cell, *at that level or a later one*, whose value the move does not admit. It
//! never drops a move for the sake of an earlier cell. The walk's memo depends on that.
//!
//! **Why that holds.** A move is dropped in three ways: the set is empty; an edge has a value that is
//! not among those listed for the move at that level; or a path skips a cell, which is therefore 0,
//! where the move does not admit 0. A vertex keeps every move that any of its edges keeps.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, RangeInclusive};

use murphy_formats::Result;
use murphy_formats::ids::Id;

use super::costs;
use super::diagram::{Diagram, Edge, Vertex};
use crate::base::id_vec::IdVec;
use crate::base::meter::Meter;
use crate::cells::relation::{Level, Move, Queues, Relation};

/// How many moves one sieve holds: one for each bit of a mask.
pub const BATCH: usize = u64::BITS as usize;

/// The values of a count are listed only if they are all below this.
const FEW_VALUES: i64 = 64;

/// Some of the moves of a batch.
#[derive(Clone, Copy, Default)]
pub struct Mask(u64);

impl Mask {
    pub const NONE: Self = Self(0);
    const ALL: Self = Self(u64::MAX);

    /// The move at this position of the batch.
    pub fn only(position: usize) -> Self {
        Self(1u64.strict_shl(position as u32))
    }

    /// Whether some move is in both.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Mask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// What a vertex may enable, as far as the cells from its own level on go.
#[derive(Clone, Copy)]
struct Kept {
    /// Its level, which is copied here to save a look into the diagram.
    level: Level,
    moves: Mask,
}

/// What the moves admit at one level.
#[derive(Clone, Default)]
struct Admitted {
    /// The moves whose values are listed. The others may admit any.
    listed: Mask,
    /// By value, the listed moves that admit it.
    by_value: IdVec<u32, Mask>,
}

/// For each vertex of a diagram, the moves of one batch that it may enable.
#[derive(Default)]
pub struct Sieve {
    kept: IdVec<Vertex, Kept>,
    admitted: IdVec<Level, Admitted>,
    /// By level, the moves whose first cell that may not be 0 comes before it.
    nonzero_before: IdVec<Level, Mask>,
}

impl Sieve {
    /// The sieve of at most [`BATCH`] moves. `queues` must number all that the diagram names.
    pub fn new(diagram: &Diagram, moves: &[&Move], queues: &Queues, meter: &Meter) -> Result<Self> {
        let bottom = diagram.bottom();
        let empty = Kept { level: bottom, moves: Mask::NONE };
        let terminal = Kept { level: bottom, moves: Mask::ALL };
        let mut sieve = Self {
            kept: vec![empty, terminal].into(),
            admitted: vec![Admitted::default(); bottom.index()].into(),
            nonzero_before: vec![Mask::NONE; bottom.next().index()].into(),
        };
        for (position, relations) in moves.iter().enumerate() {
            sieve.add_move(Mask::only(position), relations, queues, meter)?;
        }
        let touched = touched_levels(moves);
        for vertex in diagram.inner_vertices() {
            let level = diagram.level(vertex);
            // Outside these levels it is quicker to keep every move than to look at the edges.
            let moves = if touched.contains(&level) {
                let edges = diagram.edges(vertex).iter();
                edges.fold(Mask::NONE, |moves, &edge| moves | sieve.along(level, edge))
            } else {
                Mask::ALL
            };
            sieve.kept.push(Kept { level, moves });
        }
        meter.spend(costs::sieve_work(bottom.index(), diagram.size()))?;
        Ok(sieve)
    }

    fn add_move(&mut self, bit: Mask, relations: &Move, queues: &Queues, meter: &Meter) -> Result {
        for constraint in relations {
            let Some(values) = admitted_values(&constraint.relation, queues) else { continue };
            let admitted = &mut self.admitted[constraint.level];
            admitted.listed |= bit;
            for value in values {
                *admitted.by_value.grow_to(value) |= bit;
            }
            meter.spend(costs::listing_work(admitted.by_value.len(), queues.len()))?;
        }
        if let Some(first) = relations.iter().find(|constraint| bars_zero(&constraint.relation)) {
            for moves in self.nonzero_before.iter_mut().skip(first.level.next().index()) {
                *moves |= bit;
            }
        }
        Ok(())
    }

    /// The moves that `vertex` may enable, as far as the cells from `level` on go. That level is no
    /// later than its own.
    #[inline]
    pub fn at(&self, vertex: Vertex, level: Level) -> Mask {
        let kept = self.kept[vertex];
        let need_a_skipped_cell = self.nonzero_before[kept.level] & !self.nonzero_before[level];
        kept.moves & !need_a_skipped_cell
    }

    /// The moves that an edge at `level` may enable, as far as the cells from there on go.
    #[inline]
    pub fn along(&self, level: Level, edge: Edge) -> Mask {
        let Admitted { listed, by_value } = &self.admitted[level];
        let admit_value = !*listed | by_value.get(edge.value).copied().unwrap_or(Mask::NONE);
        admit_value & self.at(edge.child, level.next())
    }
}

/// From the first level that any of `moves` touches to the last.
fn touched_levels(moves: &[&Move]) -> RangeInclusive<Level> {
    let levels = moves.iter().copied().flatten().map(|constraint| constraint.level);
    levels.clone().min().unwrap_or_default()..=levels.max().unwrap_or_default()
}

/// All the values that `relation` admits, if they are easy to list. Of a queue's, it gives those
/// that `queues` numbers.
fn admitted_values(relation: &Relation, queues: &Queues) -> Option<Vec<u32>> {
    match *relation {
        Relation::Pairs(ref pairs) => Some(pairs.iter().map(|pair| pair.value).collect()),
        Relation::Add { least, most, .. } if most < FEW_VALUES => {
            Some((least..=most).map(|value| value as u32).collect())
        }
        Relation::Pass { takes: Some(head), .. } => {
            let with_head = queues.ids().filter(|&id| queues[id].first() == Some(&head));
            Some(with_head.map(|id| id.0).collect())
        }
        Relation::Add { .. }
        | Relation::Mark { .. }
        | Relation::Pass { .. }
        | Relation::Replace { .. } => None,
    }
}

/// Whether `relation` takes something from its cell, and so is sure not to admit 0.
fn bars_zero(relation: &Relation) -> bool {
    match *relation {
        Relation::Pairs(_) => false,
        Relation::Add { least, .. } => least > 0,
        Relation::Mark { least } => least > 0,
        Relation::Pass { takes, .. } => takes.is_some(),
        Relation::Replace { .. } => true,
    }
}
