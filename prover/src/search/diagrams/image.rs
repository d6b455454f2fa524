//! The image of a set under a relation, and saturation.
//!
//! Saturation, after Ciardo, Lüttgen and Siminiceanu, closes each vertex under the moves whose first
//! cell is at its level before anything above uses it. Vertices that are closed tend to be part of
//! the final diagram, so it builds far fewer than a search depth by depth.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::relation::{Level, QueueId, Queues};

use super::cache::Key;
use super::relation::{Arrow, DONE, ForkId, NONE, Relations};
use super::store::{BOTTOM, below};
use super::{EMPTY, Edge, Store, Vertex};
use crate::search::portfolio::handle::{EngineHandle, Halt};

/// The store's work is passed on, and collection considered, once this much has gathered.
const WORK_PER_CHECK: u64 = 2_000;

/// How far saturation lets a cell grow before it halts with [`Halt::Overflow`].
#[derive(Clone, Copy)]
pub enum Ceiling {
    /// Up to this value.
    Value(u32),
    /// Up to a queue of this length.
    QueueLength(u32),
}

/// The vertex that is being built at one level. Recursion only goes down, so there is one at most.
#[derive(Clone, Default)]
struct Draft {
    /// By value.
    children: Vec<Vertex>,
    /// The values whose children are not empty.
    values: Vec<u32>,
    /// The values whose children have grown since the level's moves were fired from them. The
    /// lowest goes first: states are numbered as they are found, so that is nearly causal order.
    stale: BinaryHeap<Reverse<u32>>,
    is_stale: Vec<bool>,
    /// The child that moves are being fired from, which collection must keep.
    source: Vertex,
}

impl Draft {
    #[inline]
    fn mark_stale(&mut self, value: u32) {
        if !std::mem::replace(&mut self.is_stale[value as usize], true) {
            self.stale.push(Reverse(value));
        }
    }

    fn roots(&self) -> impl Iterator<Item = Vertex> {
        self.values.iter().map(|&value| self.children[value as usize]).chain([self.source])
    }
}

/// A store, with all that computing images in it needs.
pub struct Images<'a> {
    /// The store.
    pub store: Store,
    /// The contents of queues.
    pub queues: Queues,
    /// The sets that collection must keep.
    pub kept: Vec<Vertex>,
    /// The memory that the engine holds outside the store.
    pub other_bytes: usize,
    handle: &'a EngineHandle,
    drafts: IdVec<Level, Draft>,
    ceilings: IdVec<Level, Ceiling>,
    /// The fork of the moves that start at each level.
    tops: IdVec<Level, ForkId>,
    /// The first level from each on whose moves can fire on the value 0. Saturation must stop there
    /// even if a diagram skips it.
    active: IdVec<Level, Level>,
    /// The size of the arena at which to collect.
    collect_at: usize,
    least_collect_at: usize,
}

impl<'a> Images<'a> {
    /// An empty store that aims to stay within about `bytes`.
    pub fn new(handle: &'a EngineHandle, bytes: usize) -> Self {
        Self {
            store: Store::new(bytes / 4),
            queues: Queues::default(),
            kept: Vec::new(),
            other_bytes: 0,
            handle,
            drafts: IdVec::default(),
            ceilings: IdVec::default(),
            tops: IdVec::default(),
            active: IdVec::default(),
            collect_at: bytes / 4,
            least_collect_at: bytes / 4,
        }
    }

    /// Forgets every set, and takes these contents of queues.
    pub fn clear(&mut self, queues: Queues) {
        self.store.clear();
        self.kept.clear();
        self.queues = queues;
        self.collect_at = self.least_collect_at;
    }

    /// Makes room for `levels` levels, and drops what an interrupted operation left.
    pub fn reset(&mut self, levels: usize) {
        self.drafts = vec![Draft::default(); levels].into();
        self.store.pending.clear();
    }

    /// The states that one of `relations` leads to from `set`. Only `set` and the kept sets survive.
    pub fn image(&mut self, set: Vertex, relations: &mut Relations) -> Result<Vertex, Halt> {
        if set == EMPTY || relations.root == NONE {
            return Ok(EMPTY);
        }
        self.kept.push(set);
        let image = self.fire::<false>(set, relations.root, Level(0), relations);
        self.kept.pop();
        image
    }

    /// The states that any number of `relations` lead to from `set`.
    pub fn saturate(
        &mut self,
        set: Vertex,
        relations: &mut Relations,
        ceilings: IdVec<Level, Ceiling>,
    ) -> Result<Vertex, Halt> {
        let levels: usize = self.drafts.len();
        self.ceilings = ceilings;
        self.tops = vec![NONE; levels].into();
        let mut fork: ForkId = relations.root;
        while fork > DONE {
            self.tops[relations.fork(fork).level] = fork;
            fork = relations.fork(fork).skip;
        }
        self.active = vec![BOTTOM; levels + 1].into();
        for level in self.tops.ids().rev() {
            let fires = !relations.row(self.tops[level], 0, &mut self.queues)?.is_empty();
            self.active[level] = if fires { level } else { self.active[below(level)] };
        }
        self.kept.push(set);
        let closed = self.close_below(set, Level(0), relations);
        self.kept.pop();
        closed
    }

    /// Frees all but the kept sets and those being built, and moves each vertex to its new level.
    pub fn collect(&mut self, relevel: impl Fn(Level) -> Level) {
        let building = self.drafts.iter().flat_map(Draft::roots);
        self.store.collect(self.kept.iter().copied().chain(building), relevel);
    }

    /// Now and then counts the store's work, and collects if it is time to.
    #[inline]
    fn check_in(&mut self) -> Result<(), Halt> {
        if self.store.work < WORK_PER_CHECK { Ok(()) } else { self.check_in_now() }
    }

    #[cold]
    fn check_in_now(&mut self) -> Result<(), Halt> {
        if self.store.arena_bytes() > self.collect_at {
            self.collect(|level| level);
            self.collect_at = self.least_collect_at.max(2 * self.store.arena_bytes());
        }
        if self.store.is_full() {
            return Err(Halt::GaveUp("a decision diagram outgrew its store".into()));
        }
        self.handle.holds(self.store.bytes() + self.other_bytes);
        self.handle.spend(self.store.take_work())
    }
}

/// The recursion.
impl Images<'_> {
    /// `vertex`, closed under the moves that start at level `from` or later.
    fn close_below(
        &mut self,
        vertex: Vertex,
        from: Level,
        relations: &mut Relations,
    ) -> Result<Vertex, Halt> {
        let level: Level = self.store.level(vertex).min(self.active[from]);
        if level == BOTTOM {
            return Ok(vertex);
        }
        let key = Key::closure(vertex, relations.name(NONE), level);
        if let Some(result) = self.store.recall(key) {
            return Ok(result);
        }
        for position in 0..self.store.width(vertex, level) {
            let Edge { value, child } = self.store.edge(vertex, level, position);
            let closed: Vertex = self.close_below(child, below(level), relations)?;
            self.add(level, value, closed);
        }
        self.close_draft(level, relations)?;
        let result: Vertex = self.finish(level);
        Ok(self.store.remember(key, result))
    }

    /// The image of `vertex` under `fork`. If `SATURATE`, both are closed from level `from` on.
    #[inline]
    fn fire<const SATURATE: bool>(
        &mut self,
        vertex: Vertex,
        fork: ForkId,
        from: Level,
        relations: &mut Relations,
    ) -> Result<Vertex, Halt> {
        if fork == DONE {
            return Ok(vertex);
        }
        let mut level: Level = self.store.level(vertex).min(relations.fork(fork).level);
        if SATURATE {
            level = level.min(self.active[from]);
        }
        let key = Key::image(vertex, relations.name(fork), level, SATURATE);
        if let Some(result) = self.store.recall(key) {
            return Ok(result);
        }
        let result: Vertex = self.fire_at::<SATURATE>(vertex, fork, level, relations)?;
        Ok(self.store.remember(key, result))
    }

    fn fire_at<const SATURATE: bool>(
        &mut self,
        vertex: Vertex,
        fork: ForkId,
        level: Level,
        relations: &mut Relations,
    ) -> Result<Vertex, Halt> {
        self.check_in()?;
        self.store.work += 3;
        let touches_level: bool = relations.fork(fork).level == level;
        let passing: ForkId = if touches_level { relations.fork(fork).skip } else { fork };
        if passing != NONE {
            for position in 0..self.store.width(vertex, level) {
                let Edge { value, child } = self.store.edge(vertex, level, position);
                let image: Vertex =
                    self.fire::<SATURATE>(child, passing, below(level), relations)?;
                self.add(level, value, image);
            }
        }
        if touches_level {
            self.follow_arrows::<SATURATE>(vertex, fork, level, relations)?;
        }
        if SATURATE {
            self.close_draft(level, relations)?;
        }
        Ok(self.finish(level))
    }

    /// Adds to the draft the image of `vertex` under those moves of `fork` that touch `level`.
    #[inline(always)]
    fn follow_arrows<const SATURATE: bool>(
        &mut self,
        vertex: Vertex,
        fork: ForkId,
        level: Level,
        relations: &mut Relations,
    ) -> Result<(), Halt> {
        let width: u32 = self.store.width(vertex, level);
        // A move from a few values of a wide vertex looks those up, rather than all of the vertex's.
        let domain_size: Option<u32> = relations.domain(fork).map(|values| values.len() as u32);
        let few: Option<u32> = domain_size.filter(|&size| 4 * size < width);
        for position in 0..few.unwrap_or(width) {
            let Edge { value, child } = match relations.domain(fork) {
                Some(values) if few.is_some() => {
                    let value: u32 = values[position as usize];
                    Edge { value, child: self.store.child(vertex, level, value) }
                }
                _ => self.store.edge(vertex, level, position),
            };
            self.store.work += 1;
            if child == EMPTY {
                continue;
            }
            for arrow in relations.row(fork, value, &mut self.queues)? {
                let Arrow { next, rest } = relations.arrow(arrow);
                let image: Vertex = self.fire::<SATURATE>(child, rest, below(level), relations)?;
                if SATURATE && image != EMPTY {
                    self.require_within_ceiling(level, next)?;
                }
                self.add(level, next, image);
            }
        }
        Ok(())
    }

    /// Fires the moves that start at `level` from its draft, until that stops growing.
    #[inline]
    fn close_draft(&mut self, level: Level, relations: &mut Relations) -> Result<(), Halt> {
        let top: ForkId = self.tops[level];
        if top == NONE {
            return Ok(());
        }
        let draft: &mut Draft = &mut self.drafts[level];
        for position in 0..draft.values.len() {
            draft.mark_stale(draft.values[position]);
        }
        while let Some(Reverse(value)) = self.drafts[level].stale.pop() {
            self.drafts[level].is_stale[value as usize] = false;
            self.store.work += 2;
            for arrow in relations.row(top, value, &mut self.queues)? {
                let Arrow { next, rest } = relations.arrow(arrow);
                let draft: &mut Draft = &mut self.drafts[level];
                // What keeps the value is fired to its end before anything leaves it.
                if next != value && draft.is_stale[value as usize] {
                    break;
                }
                let source: Vertex = draft.children[value as usize];
                draft.source = source;
                let image: Vertex = self.fire::<true>(source, rest, below(level), relations)?;
                if self.add(level, next, image) {
                    self.require_within_ceiling(level, next)?;
                    self.drafts[level].mark_stale(next);
                }
            }
            self.check_in()?;
        }
        self.drafts[level].source = EMPTY;
        Ok(())
    }

    #[inline]
    fn require_within_ceiling(&self, level: Level, value: u32) -> Result<(), Halt> {
        let is_within: bool = match self.ceilings[level] {
            Ceiling::Value(most) => value <= most,
            Ceiling::QueueLength(most) => self.queues[QueueId(value)].len() as u32 <= most,
        };
        if is_within { Ok(()) } else { Err(Halt::Overflow) }
    }

    /// Adds `set` under `value` to the draft at `level`. Says whether that grew.
    #[inline]
    fn add(&mut self, level: Level, value: u32, set: Vertex) -> bool {
        if set == EMPTY {
            return false;
        }
        let draft: &mut Draft = &mut self.drafts[level];
        if draft.children.len() <= value as usize {
            draft.children.resize(value as usize + 1, EMPTY);
            draft.is_stale.resize(value as usize + 1, false);
        }
        let old: Vertex = draft.children[value as usize];
        if old == EMPTY {
            draft.values.push(value);
        }
        let new: Vertex = self.store.union(old, set);
        draft.children[value as usize] = new;
        new != old
    }

    /// Makes a vertex of the draft at `level`, and leaves that empty.
    #[inline]
    fn finish(&mut self, level: Level) -> Vertex {
        let Draft { children, values, .. } = &mut self.drafts[level];
        let first: usize = self.store.pending.len();
        values.sort_unstable();
        self.store.pending.extend(values.drain(..).map(|value| Edge {
            value,
            child: std::mem::replace(&mut children[value as usize], EMPTY),
        }));
        self.store.finish(level, first)
    }
}
