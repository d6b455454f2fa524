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

use murphy_formats::varint::Reader;

use crate::Error;
use crate::error::require;
use crate::intern::Set;

/// The position of a node.
pub type NodeId = u32;
/// A value, and the node that it leads to.
pub type Edge = (u32, NodeId);

/// The set with no state.
pub const EMPTY: NodeId = 0;
/// The set whose one state has 0 in every remaining cell.
pub const TERMINAL: NodeId = 1;

/// A diagram in which every edge leads to a later level, and never to [`EMPTY`].
pub struct Diagram {
    /// Each node's level, and where its edges end.
    nodes: Vec<(u32, u32)>,
    edges: Vec<Edge>,
    /// The sets.
    pub roots: Vec<NodeId>,
}

impl Diagram {
    /// Reads a diagram whose values at each level are at most those in `largest`.
    pub fn parse(bytes: &[u8], largest: &[u32]) -> Result<Self, Error> {
        require!(bytes.len() < 1 << 32, "the diagram exceeds 4 GiB");
        let nodes = vec![(largest.len() as u32, 0); 2];
        let mut diagram = Self { nodes, edges: Vec::new(), roots: Vec::new() };
        let (mut reader, mut pending) = (Reader(bytes), Vec::new());
        while !reader.0.is_empty() {
            let root = diagram.read(&mut reader, 0, largest, &mut pending)?;
            diagram.roots.push(root);
        }
        let nodes = 2..diagram.nodes.len() as NodeId;
        let distinct: Set<_> =
            nodes.clone().map(|node| (diagram.level(node), diagram.edges(node))).collect();
        require!(distinct.len() == nodes.len(), "the diagram repeats a node");
        drop(distinct);
        Ok(diagram)
    }

    /// Reads a reference to a node at level `from` or later.
    fn read(
        &mut self,
        reader: &mut Reader,
        from: u32,
        largest: &[u32],
        pending: &mut Vec<Edge>,
    ) -> Result<NodeId, Error> {
        let reference = reader.u32()?;
        require!((reference as usize) < self.nodes.len(), "the diagram names an unknown node");
        if reference > 0 {
            let node =
                if reference == 1 { TERMINAL } else { self.nodes.len() as u32 + 1 - reference };
            require!(self.level(node) >= from, "an edge of the diagram leads to an earlier cell");
            return Ok(node);
        }
        let level = from.saturating_add(reader.u32()?);
        require!((level as usize) < largest.len(), "the diagram names an unknown cell");
        let (first, mut value) = (pending.len(), 0u64);
        for _ in 0..=reader.u32()? {
            value += u64::from(reader.u32()?);
            require!(value <= largest[level as usize].into(), "the diagram names an unknown value");
            let child = self.read(reader, level + 1, largest, pending)?;
            pending.push((value as u32, child));
            value += 1;
        }
        require!(value > 1, "a node of the diagram has only an edge for 0");
        self.edges.extend(pending.drain(first..));
        self.nodes.push((level, self.edges.len() as u32));
        Ok(self.nodes.len() as u32 - 1)
    }

    /// How many edges there are.
    pub fn size(&self) -> usize {
        self.edges.len()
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
        if self.level(node) != level {
            return if value == 0 { node } else { EMPTY };
        }
        let edges = self.edges(node);
        edges.binary_search_by_key(&value, |edge| edge.0).map_or(EMPTY, |found| edges[found].1)
    }
}
