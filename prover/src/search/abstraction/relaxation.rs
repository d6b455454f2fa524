//! Which cells a search tracks, and in what order.

use std::collections::{BTreeMap, BTreeSet};

use murphy_checker::base::intern::Numbering;
use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::effects::queue_of;
use murphy_checker::cells::relation::{Level, Queues};
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::{Budget, Model};
use murphy_formats::argument::{Cell, MessageId};
use murphy_formats::ids::PartId;
use murphy_formats::mph::Network;

/// How closely the messages of one kind are tracked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tracking {
    /// Any of them can be delivered at any time.
    Ignored,
    /// Each can be delivered any number of times once it has been sent.
    Sticky,
    /// Their copies in flight are counted.
    Counted,
}

/// A relaxation, stated so that it also covers messages that are not charted yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relaxation {
    /// The tracking of every kind of message that `kinds` does not name.
    floor: Tracking,
    kinds: BTreeMap<u32, Tracking>,
    /// The roles of the senders and recipients whose FIFO queues are kept.
    links: BTreeSet<(u32, u32)>,
    budgets: BTreeSet<Budget>,
    flight: bool,
    lossless: bool,
}

/// Something that a relaxation left out, and that made a path spurious. The first is the cheapest
/// to restore.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// A message of this kind was delivered that had never been sent.
    Unsent(u32),
    /// This budget was overspent.
    Overspent(Budget),
    /// A message of this kind was delivered more often than it was sent.
    Reused(u32),
    /// A message between these roles overtook another.
    Overtaken(u32, u32),
    /// A message of this kind was still in flight in a state that was taken for settled.
    Unsettled(u32),
    /// More were in flight than the `messages` cap allows.
    Crowded,
}

impl Relaxation {
    /// The relaxation that tracks only the nodes, the monitors and the clock.
    pub fn coarsest() -> Self {
        let (kinds, links, budgets) = Default::default();
        Self { floor: Tracking::Ignored, kinds, links, budgets, flight: false, lossless: true }
    }

    /// The relaxation that also tracks which messages have been sent.
    pub fn sticky() -> Self {
        Self { floor: Tracking::Sticky, ..Self::coarsest() }
    }

    /// The relaxation that counts all messages, and leaves out their order, drops and the budgets.
    pub fn counting(model: &Model) -> Self {
        let persistent = model.network == Network::Persistent;
        Self {
            floor: if persistent { Tracking::Sticky } else { Tracking::Counted },
            ..Self::coarsest()
        }
    }

    /// No relaxation at all.
    pub fn exact(model: &Model) -> Self {
        let mut exact = Self::counting(model);
        exact.track_budgets(model);
        (exact.lossless, exact.flight) = (false, model.bounds.messages.is_some());
        if model.network == Network::Fifo {
            let roles = || model.nodes.iter().map(|node| node.role);
            exact.links = roles().flat_map(|from| roles().map(move |to| (from.0, to.0))).collect();
        }
        exact
    }

    /// Tracks every budget that is limited. Says whether that changed anything.
    pub fn track_budgets(&mut self, model: &Model) -> bool {
        Budget::ALL.into_iter().fold(false, |changed, budget| self.track(model, budget) | changed)
    }

    /// Tracks `budget` if it is limited and its events can happen. Says whether that is new.
    pub fn track(&mut self, model: &Model, budget: Budget) -> bool {
        let limited = model.bounds.budgets[budget].is_some_and(|bound| bound > 0);
        limited && budget != Budget::Partitions && self.budgets.insert(budget)
    }

    /// Whether some cell can grow without end.
    pub fn counts(&self) -> bool {
        let counted =
            self.kinds.values().chain([&self.floor]).any(|&kind| kind == Tracking::Counted);
        counted || !self.links.is_empty()
    }

    /// Restores what was omitted. Says whether that changed anything.
    pub fn restore(&mut self, model: &Model, omission: Omission) -> bool {
        let before = self.clone();
        match omission {
            Omission::Unsent(kind) => self.raise(kind, Tracking::Sticky),
            Omission::Overspent(budget) => drop(self.track(model, budget)),
            Omission::Reused(kind) => self.raise(kind, Tracking::Counted),
            Omission::Overtaken(from, to) => {
                self.links.insert((from, to));
                self.lossless = false;
            }
            Omission::Unsettled(kind) => {
                self.raise(kind, Tracking::Counted);
                self.lossless = false;
            }
            Omission::Crowded => {
                (self.floor, self.flight, self.lossless) = (Tracking::Counted, true, false);
            }
        }
        *self != before
    }

    /// This relaxation, with all restored that `system` tracks.
    pub fn covering(mut self, chart: &Chart, system: &System) -> Self {
        let role = |node: u32| chart.model.nodes[PartId(node)].role;
        for &cell in system.cells.items() {
            let omission = match cell {
                Cell::Seen(message) => Omission::Unsent(chart.messages[message].kind.0),
                Cell::Copies(message) => Omission::Reused(chart.messages[message].kind.0),
                Cell::Queue { sender: from, recipient: to } => {
                    Omission::Overtaken(role(from.0).0, role(to.0).0)
                }
                Cell::Budget(budget) => Omission::Overspent(Budget::ALL[usize::from(budget)]),
                Cell::Flight => Omission::Crowded,
                Cell::Part(_) | Cell::Clock | Cell::Cut | Cell::Events => continue,
            };
            self.restore(chart.model, omission);
        }
        Self { lossless: system.lossless, ..self }
    }

    fn raise(&mut self, kind: u32, tracking: Tracking) {
        if tracking > self.tracking(kind) {
            self.kinds.insert(kind, tracking);
        }
    }

    fn tracking(&self, kind: u32) -> Tracking {
        self.kinds.get(&kind).map_or(self.floor, |&tracking| tracking.max(self.floor))
    }

    /// The cell that tracks `message`, if any does.
    pub fn cell_of(&self, chart: &Chart, message: u32) -> Option<Cell> {
        let envelope = &chart.messages[MessageId(message)];
        let role = |node: u32| chart.model.nodes[PartId(node)].role;
        if self.links.contains(&(role(envelope.sender.0).0, role(envelope.recipient.0).0)) {
            return Some(queue_of(chart, MessageId(message)));
        }
        match self.tracking(envelope.kind.0) {
            Tracking::Ignored => None,
            Tracking::Sticky => Some(Cell::Seen(MessageId(message))),
            Tracking::Counted => Some(Cell::Copies(MessageId(message))),
        }
    }

    /// The system for all that is charted, with the parts first and the messages last.
    pub fn system(&self, chart: &Chart) -> System {
        let budgets =
            self.budgets.iter().filter(|&&budget| !(self.lossless && budget == Budget::Drops));
        let messages = 0..chart.messages.items().len() as u32;
        let cells = chart
            .parts
            .ids()
            .map(Cell::Part)
            .chain([Cell::Clock])
            .chain(chart.start.partition.as_ref().map(|_| Cell::Cut))
            .chain(budgets.map(|&budget| Cell::Budget(budget as u8)))
            .chain(self.flight.then_some(Cell::Flight))
            .chain(messages.filter_map(|message| self.cell_of(chart, message)));
        let mut queues = Queues::default();
        queues.number(Vec::new());
        System { lossless: self.lossless, cells: numbered(cells), queues }
    }
}

/// `cells`, without repeats, by position.
pub fn numbered(cells: impl IntoIterator<Item = Cell>) -> Numbering<Level, Cell> {
    let mut numbering: Numbering<Level, Cell> = Numbering::default();
    for cell in cells {
        numbering.number(cell);
    }
    numbering
}
