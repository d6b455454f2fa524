//! Paths of a relaxed cell system: to a timeline of the model, or to what made them spurious.

use murphy_checker::base::intern::Numbering;
use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::effects::{Fault, queue_of};
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::relation::{Constraint, Level, Move, QueueId, Queues};
use murphy_checker::semantics::mph::Message;
use murphy_formats::argument::Cell;

/// One move of a path.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    /// Which move.
    pub origin: Origin,
    /// For a step, the state that its node goes to, unless the step fails. For a drop or a
    /// duplicate in a queue, which copy of the message it is, counted from the head.
    pub next: Option<u32>,
}

impl Hop {
    /// The move `origin`, from the state `before` to the state `after`.
    pub fn between(
        chart: &Chart,
        cells: &Numbering<Level, Cell>,
        queues: &Queues,
        origin: Origin,
        [before, after]: [&[u32]; 2],
    ) -> Self {
        let position = |cell: Cell| cells.find(&cell).map(|position| position.0 as usize);
        let next = match origin {
            Origin::Step(label) => {
                position(Cell::Part(chart.labels[label].part)).map(|at| after[at])
            }
            Origin::Fault(Fault::Drop(message) | Fault::Duplicate(message)) => {
                position(queue_of(chart, message)).map(|at| {
                    let same = queues[QueueId(before[at])]
                        .iter()
                        .zip(&queues[QueueId(after[at])])
                        .take_while(|(a, b)| a == b);
                    let copies = same.filter(|pair| *pair.0 == message).count() as u32;
                    copies
                        .saturating_sub(matches!(origin, Origin::Fault(Fault::Duplicate(_))).into())
                })
            }
            Origin::Fault(_) => None,
        };
        Self { origin, next }
    }
}

/// Whether a move is enabled in `state`, which is to say that `state` is in it as a box.
pub fn is_enabled(relations: &Move, state: &[u32], queues: &mut Queues) -> bool {
    relations.iter().all(|Constraint { level, relation }| {
        let mut next: Vec<u32> = Vec::new();
        relation.image(state[level.0 as usize], queues, &mut next).is_ok() && !next.is_empty()
    })
}

pub(super) fn same_link(one: &Message, other: &Message) -> bool {
    (one.sender, one.recipient) == (other.sender, other.recipient)
}
