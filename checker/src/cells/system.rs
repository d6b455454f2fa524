//! The cell system: which cells an argument tracks, and what it may leave out.
//!
//! A state is a vector of small integers, one for each tracked [`Cell`]. Each cell is a function of
//! the timeline so far, and each event changes it as [`effects`](super::effects) says. So each
//! timeline is matched by a path with one move for each event.
//!
//! New partitions have no move. They only hold messages up, so deleting them and their healings
//! from a timeline leaves a legal one, no longer, with the same end.
//!
//! An argument may *relax* the system in two ways. After either, every timeline is still matched by
//! a path of no more moves.
//!
//! - It may ignore any cell that is no part's. That deletes constraints from moves and boxes, so
//!   both are enabled in more states. For example, tracking `Copies` in place of `Queue` takes a
//!   FIFO network as unordered, and tracking only `Seen` lets a message arrive again and again.
//! - It may be *lossless*: it leaves out drops, and the steps that change no part and neither send,
//!   emit nor fail. Then `Copies` is an upper bound on its true value and `Budget` a lower bound,
//!   and a move that is enabled at the true value is enabled at the bound. That is not so for
//!   `Queue` and `Flight`, which are refused, nor for the test that nothing is in flight, which is
//!   left out.

use std::collections::BTreeMap;

use murphy_formats::argument::{Cell, Head, MessageId};
use murphy_formats::mph::Network;
use murphy_formats::{Result, require};

use super::chart::{Chart, NumberedStart, StateId, Transition};
use super::costs;
use super::effects::{Effect, Fault, cells_of};
use super::relation::{Constraint, Level, Move, Queues};
use crate::base::id_vec::IdVec;
use crate::base::intern::Numbering;
use crate::base::meter::Meter;
use crate::semantics::mph::Budget;

/// A value for each tracked cell.
pub type CellValues = IdVec<Level, u32>;

/// A relaxation of a model: the cells that are tracked, and the events that are left out.
#[derive(Clone, Debug, Default)]
pub struct System {
    /// Whether drops, and steps that change nothing, are left out.
    pub lossless: bool,
    /// The tracked cells.
    pub cells: Numbering<Level, Cell>,
    /// The values of `Queue` cells.
    pub queues: Queues,
}

impl System {
    /// The system that `head` names, if its relaxation is allowed.
    pub fn new(chart: &Chart, head: &Head) -> Result<Self> {
        let mut system = Self { lossless: head.lossless, ..Self::default() };
        for &cell in &head.cells {
            require!(may_track(chart, head, cell), "the argument may not track the cell {cell}");
            require!(!system.tracks(cell), "the argument repeats the cell {cell}");
            system.cells.number(cell);
        }
        for part in chart.parts.ids() {
            require!(system.tracks(Cell::Part(part)), "the argument ignores part {part}");
        }
        system.queues.number(Vec::new());
        for contents in &head.queues {
            let number = system.queues.len();
            let is_numbered = contents.iter().all(|&message| chart.messages.has(message));
            require!(is_numbered, "queue {number} holds a message that is not numbered");
            let is_new = system.queues.find(contents).is_none();
            require!(is_new, "queue {number} repeats an earlier one, or is empty");
            system.queues.number(contents.clone());
        }
        Ok(system)
    }

    /// Whether `cell` is tracked.
    pub fn tracks(&self, cell: Cell) -> bool {
        self.cells.find(&cell).is_some()
    }

    /// Whether `cell` is 0 when nothing is in flight, and is changed by drops and duplicates.
    pub fn counts_messages(cell: Cell) -> bool {
        matches!(cell, Cell::Copies(_) | Cell::Queue { .. } | Cell::Flight)
    }

    /// Whether `cell` is 0 wherever the cluster is settled.
    pub fn is_quiet_at_zero(&self, cell: Cell) -> bool {
        cell == Cell::Cut || (!self.lossless && Self::counts_messages(cell))
    }

    /// The state at each of the chart's starts, in order. A rule must hold them all.
    pub fn initials(&mut self, chart: &Chart) -> Result<Vec<CellValues>> {
        let bytes = costs::initial_bytes(chart.starts.len(), self.cells.len());
        Meter::new(&chart.model.limits).hold(bytes)?;
        Ok(chart.starts.iter().map(|start| self.initial(chart, start)).collect())
    }

    /// The state at one start. It numbers the contents that the queues have there.
    pub fn initial(&mut self, chart: &Chart, numbered: &NumberedStart) -> CellValues {
        let start = &chart.start;
        let mut in_flight: BTreeMap<Cell, Vec<MessageId>> = BTreeMap::new();
        for &message in &numbered.flight {
            for cell in cells_of(chart, message) {
                in_flight.entry(cell).or_default().push(message);
            }
        }
        let messages_of = |cell: Cell| in_flight.get(&cell).map_or(&[][..], Vec::as_slice);
        let value_of = |&cell: &Cell| match cell {
            Cell::Part(part) => numbered.states[part].0,
            Cell::Copies(_) => messages_of(cell).len() as u32,
            Cell::Seen(_) => in_flight.contains_key(&cell).into(),
            Cell::Queue { .. } => self.queues.number(messages_of(cell).to_vec()).0,
            Cell::Budget(position) => start.used[Budget::ALL[usize::from(position)]],
            Cell::Clock => start.now,
            Cell::Flight => numbered.flight.len() as u32,
            Cell::Cut => start.partition.is_some().into(),
            Cell::Events => 0,
        };
        self.cells.items().iter().map(value_of).collect()
    }

    /// The largest value that evidence may give each cell. A part's state and a queue's contents
    /// must be numbered, because nothing is known about any others.
    pub fn largest_values(&self, chart: &Chart) -> CellValues {
        let largest = |&cell: &Cell| match cell {
            Cell::Part(part) => chart.state_count(part).strict_sub(1),
            Cell::Queue { .. } => (self.queues.len() as u32).strict_sub(1),
            Cell::Seen(_) | Cell::Cut => 1,
            Cell::Copies(_) | Cell::Budget(_) | Cell::Clock | Cell::Flight | Cell::Events => {
                u32::MAX
            }
        };
        self.cells.items().iter().map(largest).collect()
    }

    /// The move that keeps those of `effects` whose cells are tracked. No two may be on one cell.
    pub fn keep(&self, effects: impl IntoIterator<Item = Effect>) -> Move {
        let tracked = |Effect { cell, relation }| {
            self.cells.find(&cell).map(|level| Constraint { level, relation })
        };
        let mut kept: Move = effects.into_iter().filter_map(tracked).collect();
        kept.sort_by_key(|constraint| constraint.level);
        kept
    }

    /// Whether this transition from `state` is left out, because the argument is lossless.
    #[inline]
    pub fn omits(&self, chart: &Chart, state: StateId, transition: Transition) -> bool {
        let label = &chart.labels[transition.label];
        self.lossless
            && transition.next == state
            && label.sends.is_empty()
            && label.emits.is_none()
            && !label.fails
    }

    /// The move of `fault`, unless the bounds or the relaxation leave it out. One that touches no
    /// tracked cell would only make a path longer.
    pub fn fault(&self, chart: &Chart, fault: Fault) -> Option<Move> {
        if self.lossless && matches!(fault, Fault::Drop(_)) {
            return None;
        }
        let relations = self.keep(fault.effects(chart)?);
        if relations.is_empty() { None } else { Some(relations) }
    }
}

/// Whether `cell` exists, and its moves are right for this network and relaxation.
fn may_track(chart: &Chart, head: &Head, cell: Cell) -> bool {
    let model = chart.model;
    // A delivery on a persistent network leaves its message in flight, so counting would be wrong.
    let consumes = model.network != Network::Persistent;
    let is_node = |part| part < chart.monitors();
    match cell {
        Cell::Part(part) => part <= chart.monitors(),
        Cell::Copies(message) => chart.messages.has(message) && consumes,
        Cell::Seen(message) => chart.messages.has(message),
        Cell::Queue { sender, recipient } => {
            let exists = model.network == Network::Fifo && is_node(sender) && is_node(recipient);
            exists && !head.lossless
        }
        Cell::Budget(position) => {
            let budget = Budget::ALL.get(usize::from(position));
            // At most one healing matters, which `Cut` counts.
            budget.is_some_and(|&it| it != Budget::Heals && model.bounds.budgets[it].is_some())
        }
        Cell::Flight => consumes && !head.lossless,
        Cell::Events => !head.closed,
        Cell::Clock | Cell::Cut => true,
    }
}
