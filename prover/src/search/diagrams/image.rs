//! The image of a set under a relation, and saturation.
//!
//! Saturation, after Ciardo, Lüttgen and Siminiceanu, closes each node under the moves whose first
//! cell is at its level before anything above uses it. Nodes that are closed tend to be part of the
//! final diagram, so it builds far fewer than a search depth by depth.

use murphy_checker::cells::relation::{QueueId, Queues};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::relation::{DONE, ForkId, NONE, Relations};
use super::store::{BOTTOM, EMPTY, NodeId, Store};
use crate::search::portfolio::handle::{EngineHandle, Halt};

/// The node that is being built at one level. Recursion only goes down, so there is one at most.
#[derive(Clone, Default)]
struct Workbench {
    /// By value.
    children: Vec<NodeId>,
    values: Vec<u32>,
    /// The values whose children have grown since the level's moves were fired from them. The
    /// lowest goes first: states are numbered as they are found, so that is nearly causal order.
    stale: BinaryHeap<Reverse<u32>>,
    is_stale: Vec<bool>,
    /// The child that moves are being fired from, which collection must keep.
    source: NodeId,
}

/// A store, with all that computing images in it needs.
pub struct Images<'a> {
    /// The store.
    pub store: Store,
    /// The contents of queues.
    pub queues: Queues,
    /// The sets that collection must keep.
    pub kept: Vec<NodeId>,
    /// By level, the largest value, or length of a queue, that saturation may reach.
    pub ceilings: Vec<(u32, bool)>,
    /// Whether saturation has stopped at a ceiling.
    pub overflowed: bool,
    /// The memory that the engine holds outside the store.
    pub other_bytes: usize,
    lane: &'a EngineHandle,
    benches: Vec<Workbench>,
    /// By level, the fork of the moves that start there.
    tops: Vec<ForkId>,
    /// By level, the first level from there on whose moves can fire on the value 0.
    active: Vec<u32>,
    collect_at: usize,
    least_collect_at: usize,
}

impl<'a> Images<'a> {
    /// An empty store that aims to stay within about `bytes`.
    pub fn new(lane: &'a EngineHandle, bytes: usize) -> Self {
        Self {
            store: Store::new(bytes / 4),
            queues: Queues::default(),
            kept: Vec::new(),
            ceilings: Vec::new(),
            overflowed: false,
            other_bytes: 0,
            lane,
            benches: Vec::new(),
            tops: Vec::new(),
            active: Vec::new(),
            collect_at: bytes / 4,
            least_collect_at: bytes / 4,
        }
    }

    /// Forgets every set, and takes these contents of queues.
    pub fn clear(&mut self, queues: Queues) {
        self.store.clear();
        self.kept.clear();
        (self.queues, self.collect_at) = (queues, self.least_collect_at);
    }

    /// Makes room for `levels` levels, and drops what an interrupted operation left.
    pub fn reset(&mut self, levels: usize) {
        self.benches = vec![Workbench::default(); levels];
        self.store.pending.clear();
        self.overflowed = false;
    }

    /// The states that one of `relations` leads to from `set`. Only `set` and the kept sets survive.
    pub fn image(&mut self, set: NodeId, relations: &mut Relations) -> Result<NodeId, Halt> {
        if set == EMPTY || relations.root == NONE {
            return Ok(EMPTY);
        }
        self.kept.push(set);
        let image = self.fire::<false>(set, relations.root, 0, relations);
        self.kept.pop();
        image
    }

    /// The states that any number of `relations` lead to from `set`.
    pub fn saturate(&mut self, set: NodeId, relations: &mut Relations) -> Result<NodeId, Halt> {
        let levels = self.benches.len();
        (self.tops, self.active) = (vec![NONE; levels], vec![BOTTOM; levels + 1]);
        let mut fork = relations.root;
        while fork > DONE {
            self.tops[relations.fork(fork).level as usize] = fork;
            fork = relations.fork(fork).skip;
        }
        for level in (0..levels).rev() {
            let fires = !relations.row(self.tops[level], 0, &mut self.queues)?.is_empty();
            self.active[level] = if fires { level as u32 } else { self.active[level + 1] };
        }
        self.kept.push(set);
        let closed = self.close_below(set, 0, relations);
        self.kept.pop();
        closed
    }

    /// Counts the store's work, and collects if it is time to.
    #[inline]
    pub fn breathe(&mut self) -> Result<(), Halt> {
        if self.store.work < 2_000 { Ok(()) } else { self.breathe_deeply() }
    }

    #[cold]
    fn breathe_deeply(&mut self) -> Result<(), Halt> {
        if self.store.arena_bytes() > self.collect_at {
            self.collect(|level| level);
            self.collect_at = self.least_collect_at.max(2 * self.store.arena_bytes());
        }
        if self.store.is_full() {
            return Err(Halt::GaveUp("a decision diagram outgrew its store".into()));
        }
        self.lane.holds(self.store.bytes() + self.other_bytes);
        self.lane.spend(self.store.take_work())
    }

    /// Frees all but the kept sets and those being built, and moves each node to its new level.
    pub fn collect(&mut self, relevel: impl Fn(u32) -> u32) {
        let building = self.benches.iter().flat_map(|bench| {
            bench.values.iter().map(|&value| bench.children[value as usize]).chain([bench.source])
        });
        self.store.collect(self.kept.iter().copied().chain(building), relevel);
    }

    /// `node`, closed under the moves that start at level `from` or later.
    fn close_below(
        &mut self,
        node: NodeId,
        from: u32,
        relations: &mut Relations,
    ) -> Result<NodeId, Halt> {
        let level = self.store.level(node).min(self.active[from as usize]);
        if level == BOTTOM {
            return Ok(node);
        }
        let key = [node, relations.base + NONE, level];
        if let Some(result) = self.store.recall(key) {
            return Ok(result);
        }
        for position in 0..self.store.width(node, level) {
            let (value, child) = self.store.edge(node, level, position);
            let closed = self.close_below(child, level + 1, relations)?;
            self.add(level, value, closed);
        }
        self.close(level, relations)?;
        let result = self.finish(level);
        Ok(self.store.remember(key, result))
    }

    /// The image of `node` under `fork`. If `SATURATE`, both are closed from level `from` on.
    #[inline]
    fn fire<const SATURATE: bool>(
        &mut self,
        node: NodeId,
        fork: ForkId,
        from: u32,
        relations: &mut Relations,
    ) -> Result<NodeId, Halt> {
        if fork == DONE {
            return Ok(node);
        }
        let mut level = self.store.level(node).min(relations.fork(fork).level);
        if SATURATE {
            level = level.min(self.active[from as usize]);
        }
        let key = [node, relations.base + fork, 2 * level + u32::from(SATURATE)];
        if let Some(result) = self.store.recall(key) {
            return Ok(result);
        }
        let result = self.fire_at::<SATURATE>(node, fork, level, relations)?;
        Ok(self.store.remember(key, result))
    }

    fn fire_at<const SATURATE: bool>(
        &mut self,
        node: NodeId,
        fork: ForkId,
        level: u32,
        relations: &mut Relations,
    ) -> Result<NodeId, Halt> {
        self.breathe()?;
        let touches = relations.fork(fork).level == level;
        let passing = if touches { relations.fork(fork).skip } else { fork };
        let width = self.store.width(node, level);
        self.store.work += 3;
        for position in 0..if passing == NONE { 0 } else { width } {
            let (value, child) = self.store.edge(node, level, position);
            let image = self.fire::<SATURATE>(child, passing, level + 1, relations)?;
            self.add(level, value, image);
        }
        // A move from a few values of a wide node looks those up, rather than all of the node's.
        let few =
            relations.domain(fork).map(|values| values.len() as u32).filter(|&few| 4 * few < width);
        for position in 0..if touches { few.unwrap_or(width) } else { 0 } {
            let (value, child) = match relations.domain(fork).filter(|_| few.is_some()) {
                Some(values) => (
                    values[position as usize],
                    self.store.child(node, level, values[position as usize]),
                ),
                None => self.store.edge(node, level, position),
            };
            self.store.work += 1;
            for arrow in
                if child == EMPTY { 0..0 } else { relations.row(fork, value, &mut self.queues)? }
            {
                let (next, rest) = relations.arrow(arrow);
                let image = self.fire::<SATURATE>(child, rest, level + 1, relations)?;
                if SATURATE && image != EMPTY {
                    self.guard_ceiling(level, next)?;
                }
                self.add(level, next, image);
            }
        }
        if SATURATE {
            self.close(level, relations)?;
        }
        Ok(self.finish(level))
    }

    /// Fires the moves that start at `level` from the node being built, until it stops growing.
    #[inline]
    fn close(&mut self, level: u32, relations: &mut Relations) -> Result<(), Halt> {
        let (at, top) = (level as usize, self.tops[level as usize]);
        if top == NONE {
            return Ok(());
        }
        for position in 0..self.benches[at].values.len() {
            let value = self.benches[at].values[position];
            self.mark_stale(at, value);
        }
        while let Some(Reverse(value)) = self.benches[at].stale.pop() {
            self.benches[at].is_stale[value as usize] = false;
            self.store.work += 2;
            for arrow in relations.row(top, value, &mut self.queues)? {
                let (next, rest) = relations.arrow(arrow);
                // What keeps the value is fired to its end before anything leaves it.
                if next != value && self.benches[at].is_stale[value as usize] {
                    break;
                }
                let source = self.benches[at].children[value as usize];
                self.benches[at].source = source;
                let image = self.fire::<true>(source, rest, level + 1, relations)?;
                if self.add(level, next, image) {
                    self.guard_ceiling(level, next)?;
                    self.mark_stale(at, next);
                }
            }
            self.breathe()?;
        }
        self.benches[at].source = EMPTY;
        Ok(())
    }

    #[inline]
    fn mark_stale(&mut self, at: usize, value: u32) {
        let bench = &mut self.benches[at];
        if !std::mem::replace(&mut bench.is_stale[value as usize], true) {
            bench.stale.push(Reverse(value));
        }
    }

    #[inline]
    fn guard_ceiling(&mut self, level: u32, value: u32) -> Result<(), Halt> {
        let (ceiling, is_queue) = self.ceilings[level as usize];
        self.overflowed =
            ceiling < if is_queue { self.queues[QueueId(value)].len() as u32 } else { value };
        if self.overflowed { Err(Halt::GaveUp(String::new())) } else { Ok(()) }
    }

    /// Adds `set` under `value` to the node being built. Says whether that grew.
    #[inline]
    fn add(&mut self, level: u32, value: u32, set: NodeId) -> bool {
        if set == EMPTY {
            return false;
        }
        let bench = &mut self.benches[level as usize];
        if bench.children.len() <= value as usize {
            bench.children.resize(value as usize + 1, EMPTY);
            bench.is_stale.resize(value as usize + 1, false);
        }
        let old = bench.children[value as usize];
        if old == EMPTY {
            bench.values.push(value);
        }
        bench.children[value as usize] = self.store.union(old, set);
        bench.children[value as usize] != old
    }

    #[inline]
    fn finish(&mut self, level: u32) -> NodeId {
        let (bench, first) = (&mut self.benches[level as usize], self.store.pending.len());
        bench.values.sort_unstable();
        let children = &mut bench.children;
        let edges = bench
            .values
            .drain(..)
            .map(|value| (value, std::mem::take(&mut children[value as usize])));
        self.store.pending.extend(edges);
        self.store.finish(level, first)
    }
}
