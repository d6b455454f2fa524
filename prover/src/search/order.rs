//! Orders of cells for decision diagrams.
//!
//! A diagram is small when cells that depend on each other stand close together. A message depends
//! on its sender's past and decides its recipient's future, and which tie is the stronger differs
//! from protocol to protocol, so several orders are raced.

use murphy_checker::lang::Model;
use murphy_checker::proof::chart::Chart;
use murphy_checker::proof::system::System;
use murphy_formats::argument::Cell;

use super::relaxation::numbered;

/// Which node's cell a message's cell follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Its sender's.
    Sender,
    /// Its recipient's.
    Recipient,
    /// That of the one whose role has more nodes, so that each of many like nodes has all its
    /// traffic with a hub beside it. Between equals it is the recipient's.
    Spoke,
}

/// How many nodes have the role of `node`.
fn peers(model: &Model, node: u32) -> usize {
    model.roles[model.nodes[node as usize].role as usize].numbers.len()
}

impl Order {
    /// The node whose cell is followed by those of the messages from `sender` to `recipient`.
    pub fn owner(self, model: &Model, sender: u32, recipient: u32) -> u32 {
        match self {
            Self::Sender => sender,
            Self::Spoke if peers(model, sender) > peers(model, recipient) => sender,
            Self::Recipient | Self::Spoke => recipient,
        }
    }

    /// Puts the cells of `system` in this order. Two cells keep their order as the chart grows.
    pub fn arrange(self, chart: &Chart, system: &mut System) {
        let flip = super::knob("FLIP") == 1;
        let below = super::knob("NODEBELOW") as u32;
        let rank = |node: u32| {
            (if flip { 1000 - peers(chart.model, node) } else { peers(chart.model, node) }, node)
        };
        let link = |from: u32, to: u32, message: u32| {
            let owner = self.owner(chart.model, from, to);
            (rank(owner), 1, rank(if owner == from { to } else { from }), message)
        };
        let top = super::knob("GLOBALTOP") == 1;
        let mut cells: Vec<Cell> = system.cells.items().to_vec();
        cells.sort_by_cached_key(|&cell| match cell {
            Cell::Part(node) if node < chart.monitors() => (rank(node), 2 * below, (0, 0), 0),
            Cell::Copies(message) | Cell::Seen(message) => {
                link(chart.messages[message].sender, chart.messages[message].recipient, message)
            }
            Cell::Queue(from, to) => link(from, to, 0),
            // Any node's moves may touch these. At the bottom they leave the top of each move local.
            _ => ((if top { 0 } else { usize::MAX }, 0), 0, (0, 0), 0),
        });
        system.cells = numbered(cells);
    }
}
