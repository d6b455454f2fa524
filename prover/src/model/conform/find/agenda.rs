//! Which state to go on from.
//!
//! A *level* is the states that have explained the same number of lines. The search is depth first
//! among levels, and cheapest first within one. The unlogged steps of a level may never end, so once
//! the search is stuck it gives half of its turns to earlier levels, and more to the nearer ones. A
//! state that has just explained a line *dives*: it is followed at once, for as long as that is obvious.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::StateId;

/// After a gain, so many turns go to the furthest level alone.
const UNDIVIDED_TURNS: u64 = 256;

/// Some successors of a state that are still to be tried. The order of the fields is their priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Task {
    /// How much the timeline has had to suppose that the log does not show.
    pub cost: u32,
    pub stage: Stage,
    pub state: StateId,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The first step that plainly gives a next line. Most states need no other.
    Obvious,
    /// The deliveries of this window of ranks, and with window 0 every other event.
    Window(u32),
}

#[derive(Default)]
pub struct Agenda {
    /// No level is empty.
    levels: BTreeMap<u64, BinaryHeap<Reverse<Task>>>,
    /// The tasks that need not wait for a turn, after their levels.
    diving: BinaryHeap<(u64, Reverse<Task>)>,
    turns_since_gain: u64,
}

impl Agenda {
    pub fn add(&mut self, level: u64, task: Task) {
        self.levels.entry(level).or_default().push(Reverse(task));
    }

    pub fn dive(&mut self, level: u64, task: Task) {
        self.diving.push((level, Reverse(task)));
    }

    /// The other dives have been overtaken, and wait for their turns.
    pub fn note_gain(&mut self) {
        while let Some((level, Reverse(task))) = self.diving.pop() {
            self.add(level, task);
        }
        self.turns_since_gain = 0;
    }

    pub fn take(&mut self) -> Option<Task> {
        if let Some((_, Reverse(task))) = self.diving.pop() {
            return Some(task);
        }
        let furthest: u64 = *self.levels.last_key_value()?.0;
        self.turns_since_gain += 1;
        let wanted: u64 = furthest.saturating_sub(self.distance());
        let level: u64 = self.levels.range(..=wanted).next_back().map_or(furthest, |(&it, _)| it);
        let tasks = self.levels.get_mut(&level)?;
        let Reverse(task) = tasks.pop()?;
        if tasks.is_empty() {
            self.levels.remove(&level);
        }
        Some(task)
    }

    /// How far back this turn goes. The distances from 2^k up to 2^(k+1) share one turn in 2^(k+2).
    fn distance(&self) -> u64 {
        let turn: u64 = self.turns_since_gain;
        if turn < UNDIVIDED_TURNS || turn % 2 == 1 {
            return 0;
        }
        let band: u32 = turn.trailing_zeros() - 1;
        (1 << band) + (turn >> (band + 2)) % (1 << band)
    }
}
