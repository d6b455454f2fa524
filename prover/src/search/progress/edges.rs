//! The steps between the states that a search has met, as plain numbers that threads can share.

use std::ops::Range;

use murphy_checker::cells::chart::LabelId;
use murphy_checker::cells::exact::{Cause, Labels};

/// The lowest bits of an edge's word say that it is a fault, or a timer that fires while a delivery is
/// enabled. The next three say which kind of cause it has, and the rest hold that cause's number.
const FAULT: u32 = 1;
const HASTY: u32 = 2;
const KIND_SHIFT: u32 = 2;
const NUMBER_SHIFT: u32 = 5;

const STEP: u32 = 0;
const DROP: u32 = 1;
const DUPLICATE: u32 = 2;
const PARTITION: u32 = 3;
const HEAL: u32 = 4;
const TICK: u32 = 5;

/// One step. There may be hundreds of millions, so all but its target is packed in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The state that it leads to.
    pub to: u32,
    word: u32,
}

impl Edge {
    /// The checker's limits keep labels, positions and partitions within the bits for a number.
    #[inline]
    pub fn new(cause: Cause, labels: &Labels, to: u32) -> Self {
        let (kind, number) = match cause {
            Cause::Step(label) => (STEP, label.0),
            Cause::Drop(position) => (DROP, position),
            Cause::Duplicate(position) => (DUPLICATE, position),
            Cause::Partition(number) => (PARTITION, number),
            Cause::Heal => (HEAL, 0),
            Cause::Tick => (TICK, 0),
        };
        let flags: u32 = if cause.is_fault(labels) { FAULT } else { 0 };
        Self { to, word: number << NUMBER_SHIFT | kind << KIND_SHIFT | flags }
    }

    #[inline]
    pub fn cause(self) -> Cause {
        let number: u32 = self.word >> NUMBER_SHIFT;
        match (self.word % (1 << NUMBER_SHIFT)) >> KIND_SHIFT {
            STEP => Cause::Step(LabelId(number)),
            DROP => Cause::Drop(number),
            DUPLICATE => Cause::Duplicate(number),
            PARTITION => Cause::Partition(number),
            HEAL => Cause::Heal,
            _ => Cause::Tick,
        }
    }

    /// Whether a fair timeline may take it again and again.
    #[inline]
    pub fn is_calm(self, timely: bool) -> bool {
        self.word & if timely { FAULT | HASTY } else { FAULT } == 0
    }

    /// Notes which of the `edges` of one state are timers that do not wait for a delivery.
    #[inline]
    pub fn mark_hasty(edges: &mut [Self], labels: &Labels) {
        if edges.iter().any(|edge| edge.cause().holds_timers_up(labels)) {
            for edge in edges.iter_mut().filter(|edge| edge.cause().is_timer(labels)) {
                edge.word |= HASTY;
            }
        }
    }
}

/// The steps of each state. States are numbered as they are met, and expanded in whole layers.
#[derive(Default)]
pub struct Edges {
    /// The state of each start.
    pub starts: Vec<u32>,
    /// How many states have been expanded. The others have no edges yet.
    pub expanded: usize,
    /// Where the edges of each state are.
    pub spans: Vec<Range<u32>>,
    pub all: Vec<Edge>,
}

impl Edges {
    /// How many states have been met.
    pub fn states(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn of(&self, state: u32) -> &[Edge] {
        let Range { start, end } = self.spans[state as usize];
        &self.all[start as usize..end as usize]
    }

    /// The states that one advance of the clock can lead to, the nearest first.
    pub fn later(&self, state: u32) -> impl Iterator<Item = Edge> {
        // A tick is the last step of its state.
        let tick =
            |state: u32| self.of(state).last().copied().filter(|it| it.cause() == Cause::Tick);
        std::iter::successors(tick(state), move |edge| tick(edge.to))
    }
}
