//! Paths of a relaxed cell system.

use murphy_checker::base::intern::Numbering;
use murphy_checker::cells::chart::{Chart, StateId};
use murphy_checker::cells::effects::{Fault, queue_of};
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::relation::{Constraint, Level, Move, QueueId, Queues};
use murphy_checker::cells::system::CellValues;
use murphy_checker::semantics::mph::Message;
use murphy_formats::argument::{Cell, MessageId};

/// Some moves from one of the starts.
#[derive(Clone, Debug)]
pub struct Path {
    /// The position of that start.
    pub start: usize,
    /// The moves.
    pub hops: Vec<Hop>,
}

impl Path {
    /// The path from the first of the `initials` that is `state`. A set that was recorded in a
    /// journal may hold states that are none of them, and then the path is only a guess.
    pub fn from_among<T: PartialEq>(initials: &[T], state: &T, hops: Vec<Hop>) -> Self {
        Self { start: initials.iter().position(|initial| initial == state).unwrap_or(0), hops }
    }
}

/// One move of a path, with what tells apart the events that share that move.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    /// Which move.
    pub origin: Origin,
    /// For a step that does not fail, the state that its node goes to.
    pub next: Option<StateId>,
    /// For a drop or a duplicate in a queue, which copy of the message it is, counted from the head.
    pub copy: usize,
}

impl Hop {
    /// A step that fails, and so leads to no state.
    pub fn failing(origin: Origin) -> Self {
        Self { origin, next: None, copy: 0 }
    }

    /// The move `origin`, from the state `before` to the state `after`.
    pub fn between(
        chart: &Chart,
        cells: &Numbering<Level, Cell>,
        queues: &Queues,
        origin: Origin,
        before: &CellValues,
        after: &CellValues,
    ) -> Self {
        // The copies of a message that stand ahead of the first change in its queue.
        let unchanged_copies = |message: MessageId| {
            let Some(level) = cells.find(&queue_of(chart, message)) else { return 0 };
            let pairs = queues[QueueId(before[level])].iter().zip(&queues[QueueId(after[level])]);
            pairs.take_while(|(old, new)| old == new).filter(|(old, _)| **old == message).count()
        };
        let mut hop = Self { origin, next: None, copy: 0 };
        match origin {
            Origin::Step(label) => {
                let level = cells.find(&Cell::Part(chart.labels[label].part));
                hop.next = level.map(|level| StateId(after[level]));
            }
            Origin::Fault(Fault::Drop(message)) => hop.copy = unchanged_copies(message),
            // The original is unchanged too.
            Origin::Fault(Fault::Duplicate(message)) => {
                hop.copy = unchanged_copies(message).saturating_sub(1);
            }
            Origin::Fault(Fault::Advance(_) | Fault::Heal) => {}
        }
        hop
    }
}

/// Whether a move is enabled in `state`, which is to say that `state` is in it as a box. This
/// numbers the contents of queues that the move leads to.
pub fn is_enabled(relations: &Move, state: &CellValues, queues: &mut Queues) -> bool {
    relations.iter().all(|Constraint { level, relation }| {
        let mut next: Vec<u32> = Vec::new();
        relation.image(state[*level], queues, &mut next).is_ok() && !next.is_empty()
    })
}

/// Whether two messages share a queue, if the network is FIFO.
pub(super) fn same_link(one: &Message, other: &Message) -> bool {
    one.sender == other.sender && one.recipient == other.recipient
}
