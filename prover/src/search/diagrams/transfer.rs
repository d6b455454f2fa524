//! Bringing sets into a store, from another store or from a certificate.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::relation::Level;
use murphy_checker::rules::sets::diagram::Diagram;

use super::{EMPTY, Edge, Store, TERMINAL, Vertex};
use crate::encode::Vertices as _;

impl Store {
    /// The `sets` of another store, with each of its levels moved to that in `levels`.
    pub fn copy(
        &mut self,
        other: &Self,
        sets: &[Vertex],
        levels: &IdVec<Level, Level>,
    ) -> Vec<Vertex> {
        let mut copies: IdVec<Vertex, Vertex> = vec![EMPTY; other.id_bound()].into();
        sets.iter().map(|&set| self.copy_vertex(other, set, levels, &mut copies)).collect()
    }

    /// `copies` holds `EMPTY` for a vertex that is not copied yet.
    fn copy_vertex(
        &mut self,
        other: &Self,
        vertex: Vertex,
        levels: &IdVec<Level, Level>,
        copies: &mut IdVec<Vertex, Vertex>,
    ) -> Vertex {
        if vertex == EMPTY || vertex == TERMINAL {
            return vertex;
        }
        if copies[vertex] == EMPTY {
            let first: usize = self.pending.len();
            for edge in other.edges(vertex) {
                let child: Vertex = self.copy_vertex(other, edge.child, levels, copies);
                self.pending.push(Edge { value: edge.value, child });
            }
            copies[vertex] = self.finish(levels[other.level(vertex)], first);
        }
        copies[vertex]
    }

    /// The sets of `diagram`, whose levels are the store's.
    pub fn import(&mut self, diagram: &Diagram) -> Vec<Vertex> {
        let mut ours: IdVec<Vertex, Vertex> = vec![EMPTY, TERMINAL].into();
        for theirs in diagram.inner_vertices() {
            let edges = diagram.edges(theirs).iter();
            let edges = edges.map(|edge| Edge { value: edge.value, child: ours[edge.child] });
            let vertex: Vertex = self.vertex(diagram.level(theirs), edges);
            ours.push(vertex);
        }
        diagram.roots.iter().map(|&root| ours[root]).collect()
    }
}
