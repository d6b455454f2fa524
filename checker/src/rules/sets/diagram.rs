//! Sets of states as one shared multi-valued decision diagram.
//!
//! A vertex tests the cell at its level, and has an edge for each value that the cell may have. A
//! path from a root to the terminal is a state of that root's set. A cell that the path skips is 0.
//!
//! The bytes are the roots one after another, each as a *reference* in varints:
//!
//! | Reference | Meaning |
//! |---|---|
//! | 0 | A new vertex follows: the levels that it skips, its number of edges less one, and for each edge the values that it skips and a reference |
//! | 1 | The terminal |
//! | d + 1 | The d-th most recently finished vertex |
//!
//! No vertex is repeated or has only an edge for 0, so a list of sets has exactly one encoding.

use std::ops::Deref;

use murphy_formats::ids::Id;
use murphy_formats::varint::Reader;
use murphy_formats::{Result, define_id, reject, require, within};

use crate::base::id_vec::IdVec;
use crate::base::intern::Set;
use crate::base::threads;
use crate::cells::relation::Level;
use crate::cells::system::CellValues;

define_id! {
    /// A vertex of a diagram. It stands for a set of values of the cells from some level on.
    pub struct Vertex;
}

/// The set with no state. No root is this, and no edge leads to it.
pub const EMPTY: Vertex = Vertex(0);
/// The set whose one state has 0 in every remaining cell.
pub const TERMINAL: Vertex = Vertex(1);

/// The most cells. Reading and walking recurse once for each, and the stack is fixed.
const MOST_LEVELS: u64 = 100_000;

/// One value of a vertex's cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// The value.
    pub value: u32,
    /// What the later cells may be when it has that value.
    pub child: Vertex,
}

/// The edges of a vertex at some level, by ascending value. It is used as a slice.
pub enum Edges<'a> {
    /// The vertex tests that level.
    Tested(&'a [Edge]),
    /// It skips that level, which is the same as an edge for 0 to the vertex itself.
    Skipped(Edge),
}

impl Deref for Edges<'_> {
    type Target = [Edge];

    #[inline]
    fn deref(&self) -> &[Edge] {
        match self {
            Self::Tested(edges) => edges,
            Self::Skipped(edge) => std::slice::from_ref(edge),
        }
    }
}

#[derive(Clone, Copy)]
struct Stored {
    level: Level,
    /// Where its edges end, and so where those of the next vertex begin.
    edges_end: u32,
}

/// A diagram in which every edge leads to a later level, and to a vertex with a lower number.
pub struct Diagram {
    vertices: IdVec<Vertex, Stored>,
    edges: Vec<Edge>,
    /// The sets.
    pub roots: Vec<Vertex>,
}

impl Diagram {
    /// Reads a diagram whose values at each level are at most those in `largest`.
    pub fn parse(bytes: &[u8], largest: &CellValues) -> Result<Self> {
        within(bytes.len(), u32::MAX.into(), "bytes in a diagram")?;
        within(largest.len(), MOST_LEVELS, "cells in a diagram")?;
        threads::allow_levels(largest.len())?;
        let constant = Stored { level: Level::at(largest.len()), edges_end: 0 };
        let vertices = vec![constant; 2].into();
        let diagram = Self { vertices, edges: Vec::new(), roots: Vec::new() };
        let mut decoder = Decoder { reader: Reader(bytes), largest, diagram, pending: Vec::new() };
        while !decoder.reader.0.is_empty() {
            let root = decoder.reference(Level(0))?;
            decoder.diagram.roots.push(root);
        }
        decoder.diagram.require_distinct()?;
        Ok(decoder.diagram)
    }

    fn require_distinct(&self) -> Result {
        let mut seen = Set::default();
        seen.reserve(self.vertices.len());
        for vertex in self.inner_vertices() {
            let is_new = seen.insert((self.level(vertex), self.edges(vertex)));
            require!(is_new, "vertex {vertex} of the diagram repeats an earlier one");
        }
        Ok(())
    }

    /// The vertices other than the two constants, each after its children.
    pub fn inner_vertices(&self) -> impl Iterator<Item = Vertex> + use<> {
        (TERMINAL.next().0..self.vertices.len() as u32).map(Vertex)
    }

    /// The number of vertices and edges.
    pub fn size(&self) -> usize {
        self.vertices.len().saturating_add(self.edges.len())
    }

    /// The level after the last cell's.
    pub fn bottom(&self) -> Level {
        self.level(TERMINAL)
    }

    /// The level that `vertex` tests. That of the two constants is the bottom.
    #[inline]
    pub fn level(&self, vertex: Vertex) -> Level {
        self.vertices[vertex].level
    }

    /// The edges of an inner vertex, by ascending value.
    #[inline]
    pub fn edges(&self, vertex: Vertex) -> &[Edge] {
        let start = self.vertices[vertex.previous()].edges_end;
        &self.edges[start as usize..self.vertices[vertex].edges_end as usize]
    }

    /// The edges of `vertex` for the cell at `level`, which is no later than its own.
    #[inline]
    pub fn edges_at(&self, vertex: Vertex, level: Level) -> Edges<'_> {
        if self.level(vertex) == level {
            Edges::Tested(self.edges(vertex))
        } else {
            Edges::Skipped(Edge { value: 0, child: vertex })
        }
    }

    /// Of those edges, the one with the largest value that is at most `value`.
    #[inline]
    pub fn edge_at_most(&self, vertex: Vertex, level: Level, value: u32) -> Option<Edge> {
        let edges: &[Edge] = &self.edges_at(vertex, level);
        edges[..edges.partition_point(|edge| edge.value <= value)].last().copied()
    }

    /// What remains of `vertex` where the cell at `level` has `value`.
    #[inline]
    pub fn child(&self, vertex: Vertex, level: Level, value: u32) -> Vertex {
        match self.edge_at_most(vertex, level, value) {
            Some(edge) if edge.value == value => edge.child,
            Some(_) | None => EMPTY,
        }
    }
}

struct Decoder<'a> {
    reader: Reader<'a>,
    largest: &'a CellValues,
    diagram: Diagram,
    /// The edges of the vertices that are begun and not finished, outermost first.
    pending: Vec<Edge>,
}

impl Decoder<'_> {
    /// Reads a reference to a vertex at level `earliest` or later.
    fn reference(&mut self, earliest: Level) -> Result<Vertex> {
        let count = self.diagram.vertices.len() as u32;
        let vertex = match self.reader.u32()? {
            0 => return self.new_vertex(earliest),
            1 => TERMINAL,
            reference if reference < count => Vertex(count.strict_sub(reference)).next(),
            reference => {
                reject!("the diagram has the reference {reference}, which names no vertex")
            }
        };
        let level = self.diagram.level(vertex);
        require!(level >= earliest, "an edge of the diagram leads back to level {level}");
        Ok(vertex)
    }

    fn new_vertex(&mut self, earliest: Level) -> Result<Vertex> {
        let level = Level(earliest.0.saturating_add(self.reader.u32()?));
        let Some(&largest) = self.largest.get(level) else {
            reject!("the diagram names level {level}, which has no cell");
        };
        let first_edge = self.pending.len();
        let mut least: u64 = 0;
        for _ in 0..=self.reader.u32()? {
            let value = least.strict_add(self.reader.u32()?.into());
            let exists = value <= largest.into();
            require!(
                exists,
                "the diagram gives the cell at level {level} the unknown value {value}"
            );
            let child = self.reference(level.next())?;
            self.pending.push(Edge { value: value as u32, child });
            least = value.strict_add(1);
        }
        require!(least > 1, "a vertex of the diagram at level {level} has only an edge for 0");
        let diagram = &mut self.diagram;
        diagram.edges.extend(self.pending.drain(first_edge..));
        Ok(diagram.vertices.add(Stored { level, edges_end: diagram.edges.len() as u32 }))
    }
}
