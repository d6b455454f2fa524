//! The vertices of the diagrams: an arena, a unique table, and garbage collection.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::relation::Level;

use super::cache::{Cache, Key, mix};
use super::{EMPTY, Edge, TERMINAL, Vertex};
use crate::encode::Vertices;

/// The level of the two constants, after every cell's.
pub const BOTTOM: Level = Level(u32::MAX);
/// The level of a vertex that has been collected.
const FREE: Level = Level(u32::MAX - 1);
const FIRST_UNIQUE_SLOTS: usize = 1 << 10;

/// The level after `level`.
#[inline]
pub fn below(level: Level) -> Level {
    Level(level.0 + 1)
}

/// A vertex, whose edges lie together in the store's list.
#[derive(Clone, Copy)]
struct Stored {
    level: Level,
    first_edge: u32,
    edge_count: u32,
}

impl Stored {
    const fn without_edges(level: Level) -> Self {
        Self { level, first_edge: 0, edge_count: 0 }
    }
}

/// A slot of the unique table: a vertex's hash above its id, or 0 if the slot is free.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Interned(u64);

impl Interned {
    const NONE: Self = Self(0);

    fn new(hash: u32, vertex: Vertex) -> Self {
        Self(u64::from(hash) << 32 | u64::from(vertex.0))
    }

    fn hash(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn vertex(self) -> Vertex {
        Vertex(self.0 as u32)
    }
}

/// Distinct vertices, so two sets are equal only if their ids are. An id stays the same for as long
/// as its vertex lives.
pub struct Store {
    vertices: IdVec<Vertex, Stored>,
    edges: Vec<Edge>,
    free: Vec<Vertex>,
    /// Finds a vertex by its level and edges, with open addressing.
    unique: Vec<Interned>,
    cache: Cache,
    /// The edges of the vertices that are being built, innermost last.
    pub(super) pending: Vec<Edge>,
    /// The work done since it was last taken.
    pub(super) work: u64,
}

impl Store {
    /// A store whose cache takes at most about `cache_bytes`.
    pub fn new(cache_bytes: usize) -> Self {
        Self {
            vertices: [EMPTY, TERMINAL].map(|_| Stored::without_edges(BOTTOM)).to_vec().into(),
            edges: Vec::new(),
            free: Vec::new(),
            unique: vec![Interned::NONE; FIRST_UNIQUE_SLOTS],
            cache: Cache::new(cache_bytes),
            pending: Vec::new(),
            work: 0,
        }
    }

    /// Forgets every vertex.
    pub fn clear(&mut self) {
        *self = Self::new(self.cache.most_bytes());
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.arena_bytes() + size_of_val(&*self.unique) + self.cache.bytes()
    }

    /// The memory of the vertices that have not been collected.
    pub fn arena_bytes(&self) -> usize {
        self.live() * size_of::<Stored>() + size_of_val(&*self.edges)
    }

    fn live(&self) -> usize {
        self.vertices.len() - self.free.len()
    }

    /// Whether edges' positions are about to outgrow 32 bits.
    pub fn is_full(&self) -> bool {
        self.edges.len() > (u32::MAX / 4 * 3) as usize
    }

    /// The work done since this was last called.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    /// The result that was remembered for `key`, if it still is.
    #[inline]
    pub(super) fn recall(&mut self, key: Key) -> Option<Vertex> {
        self.work += self.cache.lookup_work();
        self.cache.get(key)
    }

    /// Remembers `result`, and gives it back.
    #[inline]
    pub(super) fn remember(&mut self, key: Key, result: Vertex) -> Vertex {
        self.cache.insert(key, result);
        result
    }
}

impl Vertices for Store {
    fn id_bound(&self) -> usize {
        self.vertices.len()
    }

    fn level(&self, vertex: Vertex) -> Level {
        Self::level(self, vertex)
    }

    fn edges(&self, vertex: Vertex) -> &[Edge] {
        Self::edges(self, vertex)
    }
}

/// Reading vertices.
impl Store {
    /// The cell that `vertex` tests.
    #[inline]
    pub fn level(&self, vertex: Vertex) -> Level {
        self.vertices[vertex].level
    }

    /// The edges of `vertex`, ascending by value.
    #[inline]
    pub fn edges(&self, vertex: Vertex) -> &[Edge] {
        let Stored { first_edge, edge_count, .. } = self.vertices[vertex];
        &self.edges[first_edge as usize..first_edge as usize + edge_count as usize]
    }

    /// How many edges `vertex` has at `level`, which is no later than its own.
    #[inline]
    pub fn width(&self, vertex: Vertex, level: Level) -> u32 {
        let stored: Stored = self.vertices[vertex];
        if stored.level == level { stored.edge_count } else { 1 }
    }

    /// The edge at `position` of `vertex` at `level`. Collection moves edges, so loops that may
    /// collect fetch them one at a time.
    #[inline]
    pub fn edge(&self, vertex: Vertex, level: Level, position: u32) -> Edge {
        let stored: Stored = self.vertices[vertex];
        if stored.level == level {
            self.edges[(stored.first_edge + position) as usize]
        } else {
            Edge { value: 0, child: vertex }
        }
    }

    /// What remains of `vertex` where the cell at `level` is `value`.
    #[inline]
    pub fn child(&self, vertex: Vertex, level: Level, value: u32) -> Vertex {
        if self.level(vertex) != level {
            return if value == 0 { vertex } else { EMPTY };
        }
        let edges: &[Edge] = self.edges(vertex);
        match edges.binary_search_by_key(&value, |edge| edge.value) {
            Ok(position) => edges[position].child,
            Err(_) => EMPTY,
        }
    }
}

/// Making vertices.
impl Store {
    /// The vertex with these edges, which ascend by value.
    pub fn vertex(&mut self, level: Level, edges: impl IntoIterator<Item = Edge>) -> Vertex {
        let first: usize = self.pending.len();
        self.pending.extend(edges.into_iter().filter(|edge| edge.child != EMPTY));
        self.finish(level, first)
    }

    /// The vertex whose edges are those pending from `first` on, none of which leads to `EMPTY`.
    #[inline]
    pub(super) fn finish(&mut self, level: Level, first: usize) -> Vertex {
        let vertex: Vertex = match self.pending[first..] {
            [] => EMPTY,
            [Edge { value: 0, child }] => child,
            _ => self.intern(level, first),
        };
        self.pending.truncate(first);
        vertex
    }

    fn intern(&mut self, level: Level, first: usize) -> Vertex {
        let edges: &[Edge] = &self.pending[first..];
        self.work += 2 + edges.len() as u64 / 4;
        let hash: u32 = hash_vertex(level, edges);
        let mask: usize = self.unique.len() - 1;
        let mut slot: usize = hash as usize & mask;
        while self.unique[slot] != Interned::NONE {
            let known: Vertex = self.unique[slot].vertex();
            if self.unique[slot].hash() == hash
                && self.level(known) == level
                && self.edges(known) == edges
            {
                return known;
            }
            slot = (slot + 1) & mask;
        }

        let stored =
            Stored { level, first_edge: self.edges.len() as u32, edge_count: edges.len() as u32 };
        self.edges.extend_from_slice(edges);
        let vertex: Vertex = match self.free.pop() {
            Some(reused) => {
                self.vertices[reused] = stored;
                reused
            }
            None => self.vertices.add(stored),
        };
        self.unique[slot] = Interned::new(hash, vertex);
        if 3 * self.live() > 2 * self.unique.len() {
            self.grow_unique();
        }
        vertex
    }

    #[cold]
    fn grow_unique(&mut self) {
        let doubled: Vec<Interned> = vec![Interned::NONE; 2 * self.unique.len()];
        for interned in std::mem::replace(&mut self.unique, doubled) {
            if interned != Interned::NONE {
                self.enter(interned);
            }
        }
    }

    /// Puts in the unique table a vertex that it lacks.
    fn enter(&mut self, interned: Interned) {
        let mask: usize = self.unique.len() - 1;
        let mut slot: usize = interned.hash() as usize & mask;
        while self.unique[slot] != Interned::NONE {
            slot = (slot + 1) & mask;
        }
        self.unique[slot] = interned;
    }
}

/// Garbage collection.
impl Store {
    /// Frees the vertices that cannot be reached from `roots`, and forgets the results that name one.
    /// `relevel`, which must keep the order of levels, gives each vertex its new level.
    pub fn collect(
        &mut self,
        roots: impl IntoIterator<Item = Vertex>,
        relevel: impl Fn(Level) -> Level,
    ) {
        let is_alive: IdVec<Vertex, bool> = self.reachable(roots);
        let mut kept_edges: Vec<Edge> = Vec::new();
        self.free.clear();
        self.unique.fill(Interned::NONE);
        // Going down makes the lowest free id the first to be used again.
        for vertex in (TERMINAL.0 + 1..self.vertices.len() as u32).rev().map(Vertex) {
            if !is_alive[vertex] {
                self.vertices[vertex] = Stored::without_edges(FREE);
                self.free.push(vertex);
                continue;
            }
            let level: Level = relevel(self.level(vertex));
            let edges: &[Edge] = self.edges(vertex);
            let hash: u32 = hash_vertex(level, edges);
            let stored = Stored {
                level,
                first_edge: kept_edges.len() as u32,
                edge_count: edges.len() as u32,
            };
            kept_edges.extend_from_slice(edges);
            self.vertices[vertex] = stored;
            self.enter(Interned::new(hash, vertex));
        }
        self.edges = kept_edges;
        self.work += self.vertices.len() as u64 + self.cache.sweep_work();
        self.cache.retain(|vertex| is_alive[vertex]);
    }

    fn reachable(&self, roots: impl IntoIterator<Item = Vertex>) -> IdVec<Vertex, bool> {
        let mut is_alive: IdVec<Vertex, bool> = vec![false; self.vertices.len()].into();
        let mut stack: Vec<Vertex> = roots.into_iter().chain([EMPTY, TERMINAL]).collect();
        while let Some(vertex) = stack.pop() {
            if !is_alive[vertex] {
                is_alive[vertex] = true;
                let children = self.edges(vertex).iter().map(|edge| edge.child);
                stack.extend(children.filter(|&child| !is_alive[child]));
            }
        }
        is_alive
    }
}

#[inline]
fn hash_vertex(level: Level, edges: &[Edge]) -> u32 {
    let absorb = |hash: u64, edge: &Edge| {
        let word: u64 = u64::from(edge.value) << 32 | u64::from(edge.child.0);
        (hash.rotate_left(26) ^ word).wrapping_mul(0xf135_7aea_2e62_a9c5)
    };
    mix(edges.iter().fold(0, absorb), level.0.into()) as u32
}
