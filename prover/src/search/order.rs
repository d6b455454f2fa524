//! Orders of cells for decision diagrams.
//!
//! A diagram is small when cells that depend on each other stand close together. A message depends
//! on its sender's past and decides its recipient's future, and which tie is the stronger differs
//! from protocol to protocol, so several orders are raced.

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

impl Order {
    /// Puts the cells of `system` in this order. Two cells keep their order as the chart grows.
    pub fn arrange(self, chart: &Chart, system: &mut System) {
        let nodes = &chart.model.nodes;
        let peers = |node: u32| {
            nodes.iter().filter(|other| other.role == nodes[node as usize].role).count()
        };
        let flip = super::knob("FLIP") == 1;
        let below = super::knob("NODEBELOW") as u32;
        let ranks: Vec<(i64, u32)> = (0..chart.monitors())
            .map(|node| (if flip { -(peers(node) as i64) } else { peers(node) as i64 }, node))
            .collect();
        let link = |from: u32, to: u32, message: u32| {
            let by_sender = match self {
                Self::Sender => true,
                Self::Recipient => false,
                Self::Spoke => peers(from) > peers(to),
            };
            let (owner, other) = if by_sender { (from, to) } else { (to, from) };
            (ranks[owner as usize], 1, ranks[other as usize], message)
        };
        let mut cells: Vec<Cell> = system.cells.items().to_vec();
        cells.sort_by_cached_key(|&cell| match cell {
            Cell::Part(node) if node < chart.monitors() => {
                (ranks[node as usize], 2 * below, (0, 0), 0)
            }
            Cell::Copies(message) | Cell::Seen(message) => {
                link(chart.messages[message].sender, chart.messages[message].recipient, message)
            }
            Cell::Queue(from, to) => link(from, to, 0),
            // Any node's moves may touch these. At the bottom they leave the top of each move local.
            _ => {
                ((if super::knob("GLOBALTOP") == 1 { i64::MIN } else { i64::MAX }, 0), 0, (0, 0), 0)
            }
        });
        system.cells = numbered(cells);
    }
}
