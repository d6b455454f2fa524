//! Writing sets of states as the decision diagram of the `sets` rule.
//!
//! A vertex is written in full where it is first met, depth first, and after that as the distance
//! back to it. Levels and values are written as the gap since the last, so most numbers are one byte.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::relation::Level;
use murphy_checker::rules::sets::diagram::{Edge, TERMINAL, Vertex};
use murphy_formats::varint;

/// The reference that is followed by a vertex in full.
const NEW_VERTEX: u32 = 0;
const TO_TERMINAL: u32 = 1;
/// The reference to the vertex that was finished last. Those to earlier ones count up from it.
const TO_LATEST: u32 = 2;

/// The vertices of some diagrams, however they are stored.
pub trait Vertices {
    /// One more than the largest id.
    fn id_bound(&self) -> usize;

    /// The cell that `vertex` tests.
    fn level(&self, vertex: Vertex) -> Level;

    /// The edges of `vertex`, ascending by value.
    fn edges(&self, vertex: Vertex) -> &[Edge];
}

/// The bytes of `sets`, none of which is empty.
pub fn diagram(vertices: &impl Vertices, sets: &[Vertex]) -> Vec<u8> {
    let numbers = vec![0; vertices.id_bound()].into();
    let mut writer = Writer { vertices, numbers, finished: 0, bytes: Vec::new() };
    for &set in sets {
        writer.reference(set, 0);
    }
    writer.bytes
}

struct Writer<'a, V> {
    vertices: &'a V,
    /// How many vertices were finished once this one was, or 0 until then.
    numbers: IdVec<Vertex, u32>,
    finished: u32,
    bytes: Vec<u8>,
}

impl<V: Vertices> Writer<'_, V> {
    fn put(&mut self, number: u32) {
        varint::put(&mut self.bytes, number.into());
    }

    /// Writes a reference to a vertex whose level is at least `least_level`.
    fn reference(&mut self, vertex: Vertex, least_level: u32) {
        if vertex == TERMINAL {
            self.put(TO_TERMINAL);
        } else if self.numbers[vertex] > 0 {
            self.put(TO_LATEST + self.finished - self.numbers[vertex]);
        } else {
            self.put(NEW_VERTEX);
            self.define(vertex, least_level);
        }
    }

    fn define(&mut self, vertex: Vertex, least_level: u32) {
        let Level(level) = self.vertices.level(vertex);
        let edges: &[Edge] = self.vertices.edges(vertex);
        self.put(level - least_level);
        self.put(edges.len() as u32 - 1);
        let mut least_value: u32 = 0;
        for edge in edges {
            self.put(edge.value - least_value);
            self.reference(edge.child, level + 1);
            least_value = edge.value + 1;
        }
        self.finished += 1;
        self.numbers[vertex] = self.finished;
    }
}
