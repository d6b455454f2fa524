//! Sets of states as one shared multi-valued decision diagram.
//!
//! A node tests the cell at its level, and has an edge for each value that the cell may have. A
//! cell that a path skips is 0. The bytes are the roots one after another, each as a reference:
//!
//! - 0, for a new node: how many levels it skips, its number of edges less one, and for each edge
//!   how many values it skips and a reference;
//! - 1, for the terminal; or d + 1, for the d-th most recently finished node.
//!
//! No node is repeated or has only an edge for 0, so a list of sets has exactly one encoding.

use crate::cells::*;

/// The position of a node.
pub type NodeId = u32;
/// A value, and the node that it leads to.
pub type Edge = (u32, NodeId);

/// The set with no state.
pub const EMPTY: NodeId = 0;
/// The set whose one state has 0 in every remaining cell.
pub const TERMINAL: NodeId = 1;

/// A diagram in which every edge leads to a later level, and never to [`EMPTY`].
#[derive(Default)]
pub struct Diagram {
    /// Each node's level, and where its edges end.
    nodes: Vec<(u32, u32)>,
    edges: Vec<Edge>,
    /// The edges of the nodes that are being read.
    pending: Vec<Edge>,
    /// The level at which an edge stands for its value and for all above it, up to the next edge's.
    pub upward: Option<u32>,
    /// The sets.
    pub roots: Vec<NodeId>,
}

impl Diagram {
    /// Reads a diagram whose values at each level are at most those in `largest`.
    pub fn parse(bytes: &[u8], largest: &[u32]) -> Result<Self> {
        within(bytes.len(), u32::MAX.into(), "bytes in a diagram")?;
        within(largest.len(), DEEPEST, "cells in a diagram")?;
        let mut diagram = Self { nodes: vec![(largest.len() as u32, 0); 2], ..Self::default() };
        let mut reader = Reader(bytes);
        while !reader.0.is_empty() {
            let root = diagram.read(&mut reader, 0, largest)?;
            diagram.roots.push(root);
        }
        let content = |node: NodeId| (diagram.level(node), diagram.edges(node));
        let distinct = Set::from_iter((2..diagram.count()).map(content)).len();
        require!(2 + distinct == diagram.nodes.len(), "the diagram repeats a node");
        Ok(diagram)
    }

    /// Reads a reference to a node at level `from` or later.
    fn read(&mut self, reader: &mut Reader, from: u32, largest: &[u32]) -> Result<NodeId> {
        let (reference, count) = (reader.u32()?, self.count());
        require!(reference < count, "the diagram names an unknown node");
        if reference > 0 {
            let node = if reference == 1 { TERMINAL } else { count + 1 - reference };
            require!(self.level(node) >= from, "an edge of the diagram leads to an earlier cell");
            return Ok(node);
        }
        let level = from.saturating_add(reader.u32()?);
        require!((level as usize) < largest.len(), "the diagram names an unknown cell");
        let (first, mut value) = (self.pending.len(), 0u64);
        for _ in 0..=reader.u32()? {
            value += u64::from(reader.u32()?);
            require!(value <= largest[level as usize].into(), "the diagram names an unknown value");
            let child = self.read(reader, level + 1, largest)?;
            self.pending.push((value as u32, child));
            value += 1;
        }
        require!(value > 1, "a node of the diagram has only an edge for 0");
        self.edges.extend(self.pending.drain(first..));
        self.nodes.push((level, self.edges.len() as u32));
        Ok(self.count() - 1)
    }

    /// The number of nodes, with the two constants. A node's children have lower numbers.
    pub fn count(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    /// The number of nodes and edges.
    pub fn size(&self) -> usize {
        self.nodes.len() + self.edges.len()
    }

    /// The position of the cell that `node` tests; for the two constants, the number of cells.
    #[inline]
    pub fn level(&self, node: NodeId) -> u32 {
        self.nodes[node as usize].0
    }

    /// The edges of a node that is no constant.
    #[inline]
    pub fn edges(&self, node: NodeId) -> &[Edge] {
        &self.edges[self.nodes[node as usize - 1].1 as usize..self.nodes[node as usize].1 as usize]
    }

    /// What remains of `node` where the cell at `level`, which is no later than its own, is `value`.
    #[inline]
    pub fn child(&self, node: NodeId, level: u32, value: u32) -> NodeId {
        let edges = if self.level(node) == level { self.edges(node) } else { &[(0, node)] };
        let below: Option<&Edge> = edges[..edges.partition_point(|edge| edge.0 <= value)].last();
        below
            .filter(|edge| edge.0 == value || self.upward == Some(level))
            .map_or(EMPTY, |edge| edge.1)
    }
}
