//! The nodes of the diagrams: an arena, a unique table, a bounded cache of results, and collection.

/// The position of a node.
pub type NodeId = u32;
/// A value, and the node that it leads to.
pub type Edge = (u32, NodeId);
/// The set with no state.
pub const EMPTY: NodeId = 0;
/// The set whose one state has 0 in every remaining cell.
pub const TERMINAL: NodeId = 1;

/// The level of the two constants, after every cell's.
pub const BOTTOM: u32 = u32::MAX;
/// The level of a node that has been collected.
const FREE: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
struct Node {
    level: u32,
    first: u32,
    count: u32,
}

/// An operation's two operands, and a number that names it.
pub type Key = [u32; 3];

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Cached {
    key: Key,
    result: NodeId,
}

/// Distinct nodes. A node's id stays the same for as long as it lives.
pub struct Store {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    free: Vec<NodeId>,
    /// Open addressing, with 32 bits of a node's hash above its id; 0 is an empty slot.
    unique: Vec<u64>,
    /// Each slot holds the last result that hashed to it. No key has `EMPTY` as its first operand.
    cache: Vec<Cached>,
    cached: usize,
    max_cache: usize,
    /// The edges of the nodes that are being built, innermost last.
    pub(super) pending: Vec<Edge>,
    /// The work done since it was last taken.
    pub(super) work: u64,
}

impl Store {
    /// A store whose cache takes at most about `cache_bytes`.
    pub fn new(cache_bytes: usize) -> Self {
        Self {
            nodes: vec![Node { level: BOTTOM, first: 0, count: 0 }; 2],
            edges: Vec::new(),
            free: Vec::new(),
            unique: vec![0; 1 << 10],
            cache: vec![Cached::default(); 1 << 11],
            cached: 0,
            max_cache: cache_bytes / size_of::<Cached>(),
            pending: Vec::new(),
            work: 0,
        }
    }

    /// Forgets every node.
    pub fn clear(&mut self) {
        *self = Self::new(self.max_cache * size_of::<Cached>());
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.arena_bytes() + size_of_val(&*self.unique) + size_of_val(&*self.cache)
    }

    /// The memory of the nodes that have not been collected.
    pub fn arena_bytes(&self) -> usize {
        self.live() * size_of::<Node>() + size_of_val(&*self.edges)
    }

    fn live(&self) -> usize {
        self.nodes.len() - self.free.len()
    }

    /// One more than the largest id.
    pub(super) fn ids(&self) -> usize {
        self.nodes.len()
    }

    /// The work done since this was last called.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    /// The position of the cell that `node` tests.
    #[inline]
    pub fn level(&self, node: NodeId) -> u32 {
        self.nodes[node as usize].level
    }

    /// The edges of `node`, ascending by value.
    #[inline]
    pub fn edges(&self, node: NodeId) -> &[Edge] {
        let Node { first, count, .. } = self.nodes[node as usize];
        &self.edges[first as usize..first as usize + count as usize]
    }

    /// How many edges `node` has at `level`, which is no later than its own.
    #[inline]
    pub fn width(&self, node: NodeId, level: u32) -> u32 {
        let node = self.nodes[node as usize];
        if node.level == level { node.count } else { 1 }
    }

    /// The edge at `position` of `node` at `level`. Collection moves edges, so loops that may
    /// collect fetch them one at a time.
    #[inline]
    pub fn edge(&self, node: NodeId, level: u32, position: u32) -> Edge {
        let found = self.nodes[node as usize];
        if found.level == level { self.edges[(found.first + position) as usize] } else { (0, node) }
    }

    /// What remains of `node` where the cell at `level` is `value`.
    #[inline]
    pub fn child(&self, node: NodeId, level: u32, value: u32) -> NodeId {
        if self.level(node) != level {
            return if value == 0 { node } else { EMPTY };
        }
        let edges = self.edges(node);
        edges.binary_search_by_key(&value, |edge| edge.0).map_or(EMPTY, |found| edges[found].1)
    }

    /// The node with these edges, which ascend by value.
    pub fn node(&mut self, level: u32, edges: impl IntoIterator<Item = Edge>) -> NodeId {
        let first = self.pending.len();
        self.pending.extend(edges.into_iter().filter(|edge| edge.1 != EMPTY));
        self.finish(level, first)
    }

    /// The node whose edges are those pending from `first` on, none of which leads to `EMPTY`.
    #[inline]
    pub(super) fn finish(&mut self, level: u32, first: usize) -> NodeId {
        let node = match self.pending[first..] {
            [] => EMPTY,
            [(0, child)] => child,
            _ => self.intern(level, first),
        };
        self.pending.truncate(first);
        node
    }

    fn intern(&mut self, level: u32, first: usize) -> NodeId {
        let edges = &self.pending[first..];
        self.work += 2 + edges.len() as u64 / 4;
        let (hash, mask) = (hash_node(level, edges), self.unique.len() - 1);
        let mut slot = hash as usize & mask;
        while self.unique[slot] != 0 {
            let id = self.unique[slot] as NodeId;
            if (self.unique[slot] >> 32) as u32 == hash
                && self.level(id) == level
                && self.edges(id) == edges
            {
                return id;
            }
            slot = (slot + 1) & mask;
        }
        let node = Node { level, first: self.edges.len() as u32, count: edges.len() as u32 };
        self.edges.extend_from_slice(edges);
        let id = self.free.pop().unwrap_or(self.nodes.len() as NodeId);
        match self.nodes.get_mut(id as usize) {
            Some(reused) => *reused = node,
            None => self.nodes.push(node),
        }
        self.unique[slot] = u64::from(hash) << 32 | u64::from(id);
        if 3 * self.live() > 2 * self.unique.len() {
            let doubled: Vec<u64> = vec![0; 2 * self.unique.len()];
            let old = std::mem::replace(&mut self.unique, doubled);
            old.into_iter().filter(|&entry| entry != 0).for_each(|entry| self.enter(entry));
        }
        id
    }

    fn enter(&mut self, entry: u64) {
        let mask = self.unique.len() - 1;
        let mut slot = (entry >> 32) as usize & mask;
        while self.unique[slot] != 0 {
            slot = (slot + 1) & mask;
        }
        self.unique[slot] = entry;
    }

    /// Whether edges' positions are about to outgrow 32 bits.
    pub fn is_full(&self) -> bool {
        self.edges.len() > (u32::MAX / 4 * 3) as usize
    }

    #[inline]
    fn slot(&self, [a, b, c]: Key) -> usize {
        mix(u64::from(a) << 32 | u64::from(b), c.into()) as usize & (self.cache.len() - 1)
    }

    /// The result that was remembered for `key`, if it still is.
    #[inline]
    pub(super) fn recall(&mut self, key: Key) -> Option<NodeId> {
        // A lookup costs more once the cache outgrows the processor's.
        self.work += 1 + (self.cache.len() >> 18).min(3) as u64;
        let cached = self.cache[self.slot(key)];
        (cached.key == key).then_some(cached.result)
    }

    /// Remembers `result`, and gives it back.
    #[inline]
    pub(super) fn remember(&mut self, key: Key, result: NodeId) -> NodeId {
        self.cached += 1;
        if self.cached > self.cache.len() && 2 * self.cache.len() <= self.max_cache {
            self.grow_cache();
        }
        let slot = self.slot(key);
        self.cache[slot] = Cached { key, result };
        result
    }

    #[cold]
    fn grow_cache(&mut self) {
        let doubled: Vec<Cached> = vec![Cached::default(); 2 * self.cache.len()];
        for cached in std::mem::replace(&mut self.cache, doubled) {
            if cached.key[0] != EMPTY {
                let slot = self.slot(cached.key);
                self.cache[slot] = cached;
            }
        }
    }

    /// Which ids can be reached from `roots`.
    pub(super) fn reachable(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut alive: Vec<bool> = vec![false; self.nodes.len()];
        let mut stack: Vec<NodeId> = roots.into_iter().chain([EMPTY, TERMINAL]).collect();
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut alive[node as usize], true) {
                stack.extend(
                    self.edges(node)
                        .iter()
                        .map(|edge| edge.1)
                        .filter(|&child| !alive[child as usize]),
                );
            }
        }
        alive
    }

    /// Frees the nodes that cannot be reached from `roots`, and forgets the results that name one.
    /// `relevel`, which must keep the order of levels, gives each node its new level.
    pub fn collect(
        &mut self,
        roots: impl IntoIterator<Item = NodeId>,
        relevel: impl Fn(u32) -> u32,
    ) {
        let alive = self.reachable(roots);
        let mut edges: Vec<Edge> = Vec::new();
        self.free.clear();
        self.unique.fill(0);
        for id in (2..self.nodes.len() as NodeId).rev() {
            let mut node = Node { level: FREE, first: 0, count: 0 };
            if alive[id as usize] {
                let own = self.edges(id);
                node = Node {
                    level: relevel(self.level(id)),
                    first: edges.len() as u32,
                    count: own.len() as u32,
                };
                edges.extend_from_slice(own);
                self.enter(u64::from(hash_node(node.level, own)) << 32 | u64::from(id));
            } else {
                self.free.push(id);
            }
            self.nodes[id as usize] = node;
        }
        self.edges = edges;
        self.work += (self.nodes.len() + self.cache.len() / 2) as u64;
        for cached in &mut self.cache {
            let second = if cached.key[2] == UNION { cached.key[1] } else { EMPTY };
            if [cached.key[0], second, cached.result].iter().any(|&node| !alive[node as usize]) {
                *cached = Cached::default();
            }
        }
    }
}

/// The last number of a union's key. In any other key the second names a relation, not a node.
pub const UNION: u32 = u32::MAX;

#[inline]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3)
        * u128::from(b.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ 0xa409_3822_299f_31d1);
    product as u64 ^ (product >> 64) as u64
}

#[inline]
fn hash_node(level: u32, edges: &[Edge]) -> u32 {
    let step = |hash: u64, &(value, child): &Edge| {
        (hash.rotate_left(26) ^ (u64::from(value) << 32 | u64::from(child)))
            .wrapping_mul(0xf135_7aea_2e62_a9c5)
    };
    mix(edges.iter().fold(0, step), level.into()) as u32
}
