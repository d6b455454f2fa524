//! Orders of cells for decision diagrams.
//!
//! A diagram is small when cells that depend on each other stand close together. Roles with few
//! nodes tend to be hubs, so they come first, and each of the many nodes that talk to a hub has its
//! traffic with it beside its own cell. Among like nodes a message depends on its sender's past and
//! decides its recipient's future. Which tie is the stronger differs from protocol to protocol, and
//! can be worth a factor of a hundred, so two orders are raced.

use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::Model;
use murphy_formats::argument::Cell;
use murphy_formats::ids::PartId;

use crate::search::abstraction::relaxation::numbered;

/// How ties are broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// A message within a role follows its sender. Of roles of one size, the first declared is first.
    Sender,
    /// A message within a role follows its recipient, and the last declared is first.
    Recipient,
}

impl Order {
    /// Where the nodes of a role stand.
    fn rank(self, model: &Model, node: u32) -> (usize, u32) {
        let role = model.nodes[PartId(node)].role;
        (model.roles[role].numbers.len(), if self == Self::Sender { role.0 } else { !role.0 })
    }

    /// The node whose cell is followed by those of the messages from `sender` to `recipient`.
    pub fn owner(self, model: &Model, sender: u32, recipient: u32) -> u32 {
        let (from, to) = (self.rank(model, sender), self.rank(model, recipient));
        if from > to || (from == to && self == Self::Sender) { sender } else { recipient }
    }

    /// Whether the two orders arrange the cells of `chart` alike.
    pub fn are_alike(chart: &Chart, system: &System) -> bool {
        let arranged = |order: Self| {
            let mut system = system.clone();
            order.arrange(chart, &mut system);
            system.cells
        };
        arranged(Self::Sender).items() == arranged(Self::Recipient).items()
    }

    /// Puts the cells of `system` in this order. Two cells keep their order as the chart grows.
    pub fn arrange(self, chart: &Chart, system: &mut System) {
        let place = |node: u32| (self.rank(chart.model, node), node);
        let link = |from: u32, to: u32, message: u32| {
            let owner = self.owner(chart.model, from, to);
            (
                false,
                Some(place(owner)),
                Some((place(if owner == from { to } else { from }), message)),
            )
        };
        let mut cells: Vec<Cell> = system.cells.items().to_vec();
        cells.sort_by_cached_key(|&cell| match cell {
            Cell::Part(node) if node < chart.monitors() => (false, Some(place(node.0)), None),
            Cell::Copies(message) | Cell::Seen(message) => link(
                chart.messages[message].sender.0,
                chart.messages[message].recipient.0,
                message.0,
            ),
            Cell::Queue { sender: from, recipient: to } => link(from.0, to.0, 0),
            // Any node's moves may touch these. At the bottom they leave the top of each move local.
            _ => (true, None, None),
        });
        system.cells = numbered(cells);
    }
}
