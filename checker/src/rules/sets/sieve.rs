//! Which moves a set of states cannot enable, for 64 moves at a time.
//!
//! A move that is enabled in no state of a set leads nowhere from it, so the `sets` rule need not
//! follow it there. The sieve may keep a move that is not enabled. It drops one only if, on every
//! path, a cell has a value that the move does not admit.

use super::diagram::{Diagram, EMPTY, Edge, NodeId};
use crate::cells::*;

/// How many moves one sieve holds: one for each bit of a mask.
pub const BATCH: usize = 64;

/// For each node of a diagram, the mask of the moves that it may enable.
#[derive(Default)]
pub struct Sieve {
    /// By node, its level and its mask. That speaks of the cells from its level on.
    nodes: Vec<(u32, u64)>,
    /// By level, the moves whose first cell that may not be 0 is an earlier one.
    passed: Vec<u64>,
    /// By level, the moves whose values there are listed; and by value, those that admit it.
    listed: Vec<(u64, Vec<u64>)>,
}

impl Sieve {
    /// The sieve of `moves`. Children are numbered before their parents, so one pass fills it.
    pub fn new(
        diagram: &Diagram,
        moves: &[&Move],
        queues: &[Vec<u32>],
        meter: &mut Meter,
    ) -> Result<Self> {
        let bottom: u32 = diagram.level(EMPTY);
        let (nodes, passed) = (vec![(bottom, 0), (bottom, !0)], vec![0; bottom as usize + 1]);
        let mut sieve = Self { nodes, passed, listed: vec![(0, Vec::new()); bottom as usize] };
        for (position, relations) in moves.iter().enumerate() {
            for (level, relation) in relations.iter() {
                let Some(values) = relation.domain(queues) else { continue };
                let (listing, by_value) = &mut sieve.listed[*level as usize];
                *listing |= 1 << position;
                by_value.resize(by_value.len().max(values.last().map_or(0, |last| last + 1)), 0);
                values.into_iter().for_each(|value| by_value[value] |= 1 << position);
                meter.spend((by_value.len() + queues.len()) / 8)?;
            }
            if let Some((level, _)) = relations.iter().find(|(_, relation)| relation.bars_zero()) {
                sieve.passed[*level as usize + 1..]
                    .iter_mut()
                    .for_each(|mask| *mask |= 1 << position);
            }
        }
        let touched = || moves.iter().copied().flatten().map(|(level, _)| *level);
        let span = touched().min().unwrap_or(0)..=touched().max().unwrap_or(0);
        for node in 2..diagram.count() {
            let (level, edges) = (diagram.level(node), diagram.edges(node));
            let add = |mask: u64, &edge: &Edge| mask | sieve.along(level, edge);
            let mask: u64 = if span.contains(&level) { edges.iter().fold(0, add) } else { !0 };
            sieve.nodes.push((level, mask));
        }
        meter.spend(4 * bottom as usize + diagram.size() / 4).map(|()| sieve)
    }

    /// The moves that `node` may enable, as far as the cells from `level` on go. Those that it skips
    /// are 0.
    pub fn at(&self, node: NodeId, level: u32) -> u64 {
        let (own, mask) = self.nodes[node as usize];
        mask & !(self.passed[own as usize] ^ self.passed[level as usize])
    }

    /// The moves that an edge at `level` may enable.
    pub fn along(&self, level: u32, (value, child): Edge) -> u64 {
        let (listing, by_value) = &self.listed[level as usize];
        (!listing | by_value.get(value as usize).unwrap_or(&0)) & self.at(child, level + 1)
    }
}
