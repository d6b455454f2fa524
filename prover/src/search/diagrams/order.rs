//! Orders of cells for decision diagrams, which the field calls variable orders.
//!
//! A diagram is small when cells that depend on each other stand close together. Roles with few
//! nodes tend to be hubs, so they come first, and each of the many nodes that talk to a hub has its
//! traffic with it beside its own cell. Among like nodes a message depends on its sender's past and
//! decides its recipient's future. Which tie is the stronger differs from protocol to protocol, and
//! can be worth a factor of a hundred, so two orders are raced.

use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::Model;
use murphy_formats::argument::{Cell, MessageId};
use murphy_formats::ids::PartId;

use crate::search::abstraction::numbered;

/// How ties are broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// A message within a role follows its sender. Of roles of one size, the first declared is first.
    Sender,
    /// A message within a role follows its recipient, and the last declared is first.
    Recipient,
}

/// Where the nodes of a role stand. This and the next two types sort by their fields in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    role_size: usize,
    tie_break: u32,
}

/// Where a node stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Seat {
    rank: Rank,
    node: PartId,
}

/// Where a cell stands.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// A node's own cell, which has no `traffic`, and then its messages by the node at their other end.
    WithNode { owner: Seat, traffic: Option<(Seat, MessageId)> },
    /// Any node's moves may touch the other cells. At the bottom they leave each move's top local.
    Bottom,
}

impl Order {
    fn rank(self, model: &Model, node: PartId) -> Rank {
        let role = model.nodes[node].role;
        let tie_break: u32 = match self {
            Self::Sender => role.0,
            Self::Recipient => u32::MAX - role.0,
        };
        Rank { role_size: model.roles[role].numbers.len(), tie_break }
    }

    /// The node whose cell is followed by those of the messages from `sender` to `recipient`.
    pub fn owner(self, model: &Model, sender: PartId, recipient: PartId) -> PartId {
        let (from, to) = (self.rank(model, sender), self.rank(model, recipient));
        if from > to || (from == to && self == Self::Sender) { sender } else { recipient }
    }

    /// Whether the two orders arrange the cells of `system` alike.
    pub fn are_alike(chart: &Chart, system: &System) -> bool {
        Self::Sender.sorted(chart, system) == Self::Recipient.sorted(chart, system)
    }

    /// `system` with its cells in this order. Two cells keep their order as the chart grows.
    pub fn arrange(self, chart: &Chart, system: System) -> System {
        System { cells: numbered(self.sorted(chart, &system)), ..system }
    }

    fn sorted(self, chart: &Chart, system: &System) -> Vec<Cell> {
        let mut cells: Vec<Cell> = system.cells.items().to_vec();
        cells.sort_by_cached_key(|&cell| self.place(chart, cell));
        cells
    }

    fn place(self, chart: &Chart, cell: Cell) -> Place {
        let seat = |node: PartId| Seat { rank: self.rank(chart.model, node), node };
        let on_link = |sender: PartId, recipient: PartId, message: MessageId| {
            let owner: PartId = self.owner(chart.model, sender, recipient);
            let peer: PartId = if owner == sender { recipient } else { sender };
            Place::WithNode { owner: seat(owner), traffic: Some((seat(peer), message)) }
        };
        match cell {
            Cell::Part(node) if node != chart.monitors() => {
                Place::WithNode { owner: seat(node), traffic: None }
            }
            Cell::Copies(id) | Cell::Seen(id) => {
                on_link(chart.messages[id].sender, chart.messages[id].recipient, id)
            }
            Cell::Queue { sender, recipient } => on_link(sender, recipient, MessageId(0)),
            Cell::Part(_)
            | Cell::Budget(_)
            | Cell::Clock
            | Cell::Flight
            | Cell::Cut
            | Cell::Events => Place::Bottom,
        }
    }
}
