//! The `states` rule: a plain list of states, for sets too irregular to check well as a diagram.
//!
//! The list starts with the initial state, and gives each later one as a successor of an earlier
//! one, its parent, at one more than its depth. Parents ascend, so depths do. If every successor of
//! a state is listed by the time that state's own children are, then each state reached in i moves
//! is listed at depth i or less. So if no listed state is one that is looked for, and none before
//! the last depth has a failing or uncharted step, no timeline within that depth is one either.
//!
//! For each state before the last depth, the bytes hold its children and then a 0. A child is one
//! more than the number of successors that come between it and the child before.

use std::hash::BuildHasher;

use super::inspector::Inspector;
use super::successors::{Obstacle, Successors};
use super::*;

pub(super) fn check(Case { chart, system, aim, argument, depth }: Case) -> Result<()> {
    let unused: usize = argument.head.splits.len() + argument.head.queues.len();
    require!(unused == 0, "a list of states needs no split tree and no queues");
    let mut successors = Successors::new(chart, system.clone())?;
    let (mut list, mut inspector) = (List::new(chart), Inspector::default());
    let (mut children, meter) = (Reader(argument.bulk), Meter::new(&chart.model.limits));
    let (mut reached, mut layer_end, mut position) = (0u64, 1usize, 0usize);
    while position < list.count {
        if position == layer_end {
            (reached, layer_end) = (reached + 1, list.count);
        }
        let state: &[u32] = list.get(position);
        position += 1;
        let prospects = successors.prospects(chart, state)?;
        let met: bool = inspector.is_looked_for(chart, aim, state, &prospects)?;
        require!(!met, "a listed state is one that is looked for");
        if depth == Some(reached) {
            continue;
        }
        match successors.expand(chart, aim, state)? {
            Some(Obstacle::Failure(_)) => reject!("a listed state has a failing step"),
            Some(Obstacle::Uncharted(..)) => reject!("a listed state has an uncharted step"),
            None => {}
        }
        for &child in list.add(&successors.found.0).iter().chain(&[0]) {
            require!(children.u64()? == child, "a state's children are not its new successors");
        }
        // A state is an item, unless it is very wide.
        meter.borrow(list.count * ITEM.max(2 * list.width))?;
        spend(chart.model, aim.properties.len())?;
    }
    children.finish()
}

/// Distinct states of one width, in order, with a hash table that uses open addressing.
#[derive(Default)]
pub struct List {
    /// How many there are.
    pub count: usize,
    width: usize,
    values: Vec<u32>,
    /// 0, or half of a state's hash above one more than its position.
    slots: Vec<u64>,
    /// For the states being added, their hashes, and those that were new.
    hashes: Vec<u64>,
    children: Vec<u64>,
}

impl List {
    /// The list that has only the initial state, in which every number is 0.
    pub fn new(chart: &Chart) -> Self {
        let mut list = Self { width: chart.parts.len() + 1, slots: vec![0; 2], ..Self::default() };
        list.add(&vec![0; list.width]);
        list
    }

    /// The state at `position`.
    #[inline]
    pub fn get(&self, position: usize) -> &[u32] {
        &self.values[position * self.width..][..self.width]
    }

    /// Appends those of `states` that are new, and gives them as children are written.
    pub fn add(&mut self, states: &[u32]) -> &[u64] {
        let (states, hasher) = (states.chunks_exact(self.width), Fold::default());
        while 3 * (self.count + states.len()) > 2 * self.slots.len() {
            let doubled: Vec<u64> = vec![0; 2 * self.slots.len()];
            let entries: Vec<u64> = std::mem::replace(&mut self.slots, doubled);
            for entry in entries.into_iter().filter(|&entry| entry != 0) {
                let slot = self.probe(entry >> 32, |_| false);
                self.slots[slot] = entry;
            }
        }
        self.hashes.clear();
        self.hashes.extend(states.clone().map(|state| hasher.hash_one(state) >> 32));
        // Reading every slot first lets the processor wait for them all at once.
        let first_slot = |hash: &u64| self.slots[*hash as usize & (self.slots.len() - 1)];
        std::hint::black_box(self.hashes.iter().fold(0, |sum, hash| sum ^ first_slot(hash)));
        self.children.clear();
        let mut last: usize = 0;
        for (index, state) in states.enumerate() {
            let hash = self.hashes[index];
            let holds = |entry: u64| self.get(entry as u32 as usize - 1) == state;
            let slot = self.probe(hash, |entry| entry >> 32 == hash && holds(entry));
            if self.slots[slot] == 0 {
                self.values.extend_from_slice(state);
                self.count += 1;
                self.slots[slot] = hash << 32 | self.count as u64;
                self.children.push((index + 1 - std::mem::replace(&mut last, index + 1)) as u64);
            }
        }
        &self.children
    }

    /// The first slot from that of `hash` on that is empty or holds an entry that `matches`.
    #[inline]
    fn probe(&self, hash: u64, matches: impl Fn(u64) -> bool) -> usize {
        let mut slot = hash as usize & (self.slots.len() - 1);
        while self.slots[slot] != 0 && !matches(self.slots[slot]) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }
}
