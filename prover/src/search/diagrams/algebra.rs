//! Union, and sets made from other sets cell by cell.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::relation::Level;
use murphy_checker::cells::system::CellValues;
use rustc_hash::FxHashMap;

use super::cache::Key;
use super::{EMPTY, Edge, Store, TERMINAL, Vertex};

/// What a merge reads past a vertex's last edge. It sorts after every real one.
const PAST_THE_END: Edge = Edge { value: u32::MAX, child: EMPTY };
/// The work of rebuilding one vertex with some cells at 0.
const ZEROING_WORK: u64 = 6;

impl Store {
    /// The states in either set.
    #[inline]
    pub fn union(&mut self, a: Vertex, b: Vertex) -> Vertex {
        // `EMPTY` is the least id.
        if a == b || a == EMPTY || b == EMPTY { a.max(b) } else { self.merge(a.min(b), a.max(b)) }
    }

    fn merge(&mut self, a: Vertex, b: Vertex) -> Vertex {
        let key = Key::union(a, b);
        if let Some(result) = self.recall(key) {
            return result;
        }
        let level: Level = self.level(a).min(self.level(b));
        let (a_width, b_width) = (self.width(a, level), self.width(b, level));
        let first: usize = self.pending.len();
        let (mut a_read, mut b_read): (u32, u32) = (0, 0);
        let (mut is_a, mut is_b) = (true, true);
        while a_read < a_width || b_read < b_width {
            let a_edge = if a_read < a_width { self.edge(a, level, a_read) } else { PAST_THE_END };
            let b_edge = if b_read < b_width { self.edge(b, level, b_read) } else { PAST_THE_END };
            let value: u32 = a_edge.value.min(b_edge.value);
            let a_child = if a_edge.value == value { a_edge.child } else { EMPTY };
            let b_child = if b_edge.value == value { b_edge.child } else { EMPTY };
            a_read += u32::from(a_child != EMPTY);
            b_read += u32::from(b_child != EMPTY);
            let child: Vertex = self.union(a_child, b_child);
            is_a &= child == a_child;
            is_b &= child == b_child;
            self.pending.push(Edge { value, child });
        }
        self.work += 2 + u64::from(a_width + b_width) / 2;
        // Most unions change nothing, and then the unique table need not be asked.
        let result: Vertex = if is_a || is_b {
            self.pending.truncate(first);
            if is_a { a } else { b }
        } else {
            self.finish(level, first)
        };
        self.remember(key, result)
    }

    /// The set of one state.
    pub fn singleton(&mut self, state: &CellValues) -> Vertex {
        let mut child: Vertex = TERMINAL;
        for level in state.ids().rev() {
            child = self.vertex(level, [Edge { value: state[level], child }]);
        }
        child
    }

    /// The set of these states. Joining halves keeps a vertex from being copied for each of its edges.
    pub fn set_of(&mut self, states: &[CellValues]) -> Vertex {
        match states {
            [] => EMPTY,
            [only] => self.singleton(only),
            _ => {
                let (first, second) = states.split_at(states.len() / 2);
                let (first, second) = (self.set_of(first), self.set_of(second));
                self.union(first, second)
            }
        }
    }

    /// Every state whose value at each level is at most that in `largest`.
    pub fn product(&mut self, largest: &CellValues) -> Vertex {
        let mut child: Vertex = TERMINAL;
        for level in largest.ids().rev() {
            child = self.vertex(level, (0..=largest[level]).map(|value| Edge { value, child }));
        }
        child
    }

    /// The states of `set`, with 0 in place of their values at the `chosen` levels.
    pub fn project_to_zero(&mut self, set: Vertex, chosen: &IdVec<Level, bool>) -> Vertex {
        Zeroing { store: self, chosen, keeps_values: false, done: FxHashMap::default() }.apply(set)
    }

    /// The states of `set`, and those that they become with 0 at any of the `chosen` levels.
    pub fn also_with_zeros(&mut self, set: Vertex, chosen: &IdVec<Level, bool>) -> Vertex {
        Zeroing { store: self, chosen, keeps_values: true, done: FxHashMap::default() }.apply(set)
    }
}

struct Zeroing<'a> {
    store: &'a mut Store,
    chosen: &'a IdVec<Level, bool>,
    keeps_values: bool,
    done: FxHashMap<Vertex, Vertex>,
}

impl Zeroing<'_> {
    fn apply(&mut self, vertex: Vertex) -> Vertex {
        if vertex == EMPTY || vertex == TERMINAL {
            return vertex;
        }
        if let Some(&result) = self.done.get(&vertex) {
            return result;
        }
        let level: Level = self.store.level(vertex);
        let mut edges: Vec<Edge> = self.store.edges(vertex).to_vec();
        for edge in &mut edges {
            edge.child = self.apply(edge.child);
        }
        if self.chosen[level] {
            let any: Vertex =
                edges.iter().fold(EMPTY, |any, edge| self.store.union(any, edge.child));
            edges.retain(|edge| self.keeps_values && edge.value != 0);
            edges.insert(0, Edge { value: 0, child: any });
        }
        self.store.work += ZEROING_WORK;
        let result: Vertex = self.store.vertex(level, edges);
        self.done.insert(vertex, result);
        result
    }
}
