//! The abstraction: which cells of the system a search tracks.

use std::collections::{BTreeMap, BTreeSet};

use murphy_checker::base::intern::Numbering;
use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::effects::{budget_cell, queue_of};
use murphy_checker::cells::relation::{Level, Queues};
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::{Budget, MessageKind, Model, Network, RoleId};
use murphy_formats::argument::{Cell, MessageId};
use murphy_formats::ids::PartId;

/// How closely the messages of one kind are tracked, from the loosest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tracking {
    /// Any of them can be delivered at any time.
    Ignored,
    /// Each can be delivered any number of times once it has been sent.
    Sticky,
    /// Their copies in flight are counted.
    Counted,
}

/// The FIFO queues from the nodes of one role to those of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    from: RoleId,
    to: RoleId,
}

impl Link {
    /// The link that holds the queue between two nodes.
    pub fn between(model: &Model, sender: PartId, recipient: PartId) -> Self {
        Self { from: model.nodes[sender].role, to: model.nodes[recipient].role }
    }
}

/// Something that a relaxation left out, and that made a path spurious.
#[derive(Clone, Copy, Debug)]
pub enum Omission {
    /// A message of this kind was delivered that had never been sent.
    Unsent(MessageKind),
    /// This budget was overspent.
    Overspent(Budget),
    /// A message of this kind was delivered more often than it was sent.
    Reused(MessageKind),
    /// A message on this link overtook another.
    Overtaken(Link),
    /// A message of this kind was still in flight in a state that was taken for settled.
    Unsettled(MessageKind),
    /// More were in flight than the `messages` cap allows.
    Crowded,
}

impl Omission {
    /// Its rank by how much restoring it tends to slow a search.
    pub(super) fn expense(self) -> u8 {
        match self {
            Self::Unsent(_) => 0,
            Self::Overspent(_) => 1,
            Self::Reused(_) => 2,
            Self::Overtaken(_) => 3,
            Self::Unsettled(_) => 4,
            Self::Crowded => 5,
        }
    }
}

/// A relaxation, stated so that it also covers messages that are not charted yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relaxation {
    /// The least tracking of any kind of message.
    floor: Tracking,
    /// The kinds that were raised above the floor.
    kinds: BTreeMap<MessageKind, Tracking>,
    /// The links whose order is kept.
    links: BTreeSet<Link>,
    budgets: BTreeSet<Budget>,
    /// Whether the number in flight is kept within the `messages` cap.
    tracks_flight: bool,
    /// Whether drops, and steps that change nothing, are left out.
    lossless: bool,
}

/// The relaxations to start from.
impl Relaxation {
    /// The relaxation that tracks only the nodes, the monitors and the clock.
    pub fn coarsest() -> Self {
        Self {
            floor: Tracking::Ignored,
            kinds: BTreeMap::new(),
            links: BTreeSet::new(),
            budgets: BTreeSet::new(),
            tracks_flight: false,
            lossless: true,
        }
    }

    /// The relaxation that also tracks which messages have been sent.
    pub fn sticky() -> Self {
        Self { floor: Tracking::Sticky, ..Self::coarsest() }
    }

    /// The relaxation that counts all messages, and leaves out their order, drops and the budgets.
    pub fn counting(model: &Model) -> Self {
        match model.network {
            Network::Persistent => Self::sticky(),
            Network::Unordered | Network::Fifo => {
                Self { floor: Tracking::Counted, ..Self::coarsest() }
            }
        }
    }

    /// No relaxation at all.
    pub fn exact(model: &Model) -> Self {
        let mut exact = Self::counting(model);
        exact.track_budgets(model);
        exact.lossless = false;
        exact.tracks_flight = model.bounds.messages.is_some();
        if model.network == Network::Fifo {
            let roles = || model.nodes.iter().map(|node| node.role);
            exact.links =
                roles().flat_map(|from| roles().map(move |to| Link { from, to })).collect();
        }
        exact
    }
}

/// Refining.
impl Relaxation {
    /// Tracks every budget that is limited. Says whether that changed anything.
    pub fn track_budgets(&mut self, model: &Model) -> bool {
        let before: usize = self.budgets.len();
        for budget in Budget::ALL {
            self.track(model, budget);
        }
        self.budgets.len() > before
    }

    /// Tracks `budget` if it is limited and its events have moves. Says whether that is new.
    pub fn track(&mut self, model: &Model, budget: Budget) -> bool {
        let is_limited: bool = model.bounds.budgets[budget].is_some_and(|bound| bound > 0);
        is_limited
            && !matches!(budget, Budget::Partitions | Budget::Heals)
            && self.budgets.insert(budget)
    }

    /// Restores what was omitted. Says whether that changed anything.
    pub fn restore(&mut self, model: &Model, omission: Omission) -> bool {
        let before: Self = self.clone();
        match omission {
            Omission::Unsent(kind) => self.raise(kind, Tracking::Sticky),
            Omission::Overspent(budget) => return self.track(model, budget),
            Omission::Reused(kind) => self.raise(kind, Tracking::Counted),
            // The last three need the true contents of the network, which `lossless` overstates.
            Omission::Overtaken(link) => {
                self.links.insert(link);
                self.lossless = false;
            }
            Omission::Unsettled(kind) => {
                self.raise(kind, Tracking::Counted);
                self.lossless = false;
            }
            Omission::Crowded => {
                self.floor = Tracking::Counted;
                self.tracks_flight = true;
                self.lossless = false;
            }
        }
        *self != before
    }

    /// This relaxation, with all restored that `system` tracks.
    pub fn covering(mut self, chart: &Chart, system: &System) -> Self {
        for &cell in system.cells.items() {
            let omission: Omission = match cell {
                Cell::Seen(message) => Omission::Unsent(chart.messages[message].kind),
                Cell::Copies(message) => Omission::Reused(chart.messages[message].kind),
                Cell::Queue { sender, recipient } => {
                    Omission::Overtaken(Link::between(chart.model, sender, recipient))
                }
                Cell::Budget(position) => Omission::Overspent(Budget::ALL[usize::from(position)]),
                Cell::Flight => Omission::Crowded,
                Cell::Part(_) | Cell::Clock | Cell::Cut | Cell::Events => continue,
            };
            self.restore(chart.model, omission);
        }
        Self { lossless: system.lossless, ..self }
    }

    fn raise(&mut self, kind: MessageKind, tracking: Tracking) {
        if tracking > self.tracking(kind) {
            self.kinds.insert(kind, tracking);
        }
    }
}

/// The cells.
impl Relaxation {
    /// Whether some cell can grow without end.
    pub fn may_be_infinite(&self) -> bool {
        let mut trackings = self.kinds.values().chain([&self.floor]);
        trackings.any(|&tracking| tracking == Tracking::Counted) || !self.links.is_empty()
    }

    fn tracking(&self, kind: MessageKind) -> Tracking {
        self.kinds.get(&kind).map_or(self.floor, |&tracking| tracking.max(self.floor))
    }

    /// The cell that tracks a message, if any does.
    pub fn cell_of(&self, chart: &Chart, id: MessageId) -> Option<Cell> {
        let message = &chart.messages[id];
        if self.links.contains(&Link::between(chart.model, message.sender, message.recipient)) {
            return Some(queue_of(chart, id));
        }
        match self.tracking(message.kind) {
            Tracking::Ignored => None,
            Tracking::Sticky => Some(Cell::Seen(id)),
            Tracking::Counted => Some(Cell::Copies(id)),
        }
    }

    /// The system for all that is charted, with the parts first and the messages last.
    pub fn system(&self, chart: &Chart) -> System {
        let mut cells: Vec<Cell> = chart.parts.ids().map(Cell::Part).collect();
        cells.push(Cell::Clock);
        if chart.start.partition.is_some() {
            cells.push(Cell::Cut);
        }
        for &budget in &self.budgets {
            if !(self.lossless && budget == Budget::Drops) {
                cells.push(budget_cell(budget));
            }
        }
        if self.tracks_flight {
            cells.push(Cell::Flight);
        }
        cells.extend(chart.messages.ids().filter_map(|message| self.cell_of(chart, message)));
        let mut queues = Queues::default();
        queues.number(Vec::new());
        System { lossless: self.lossless, cells: numbered(cells), queues }
    }
}

/// `cells`, without repeats, by level.
pub fn numbered(cells: impl IntoIterator<Item = Cell>) -> Numbering<Level, Cell> {
    let mut numbering: Numbering<Level, Cell> = Numbering::default();
    for cell in cells {
        numbering.number(cell);
    }
    numbering
}
