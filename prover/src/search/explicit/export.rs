//! From listed states to the decision diagram of the `sets` rule.
//!
//! The surroundings come first, with the messages on top, and then the parts. Many surroundings have
//! the same tuples, or the same but for one part, and the diagram holds those once.

use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::relation::Level;
use murphy_checker::cells::system::System;
use murphy_formats::argument::Cell;
use murphy_formats::ids::PartId;

use super::network::Setting;
use super::{Space, State};
use crate::search::abstraction::relaxation::numbered;
use crate::search::diagrams::{EMPTY, NodeId, Store, TERMINAL};

/// A tuple's rank in lexicographic order, above the depth of its state.
type Member = u64;

/// The system in the diagram's order, and the diagram of the states in `layers`. Unless those are
/// `closed` under every move, each state has its depth as its number of events.
pub fn export(
    chart: &Chart,
    space: &Space,
    layers: &[Vec<State>],
    closed: bool,
) -> (System, Vec<u8>) {
    let mut cells: Vec<Cell> = space.system().cells.items().to_vec();
    cells.sort_by_key(|cell| match cell {
        Cell::Copies(_) | Cell::Seen(_) | Cell::Queue { .. } => 0,
        Cell::Part(_) => 2,
        _ => 1,
    });
    let first_part = (cells.len() - chart.parts.len()) as u32;
    let bottom = cells.len() as u32;
    cells.extend((!closed).then_some(Cell::Events));
    let system = System { cells: numbered(cells), ..space.system().clone() };

    let mut store = Store::new(0);
    let leaf = |depth: u32| match closed {
        true => TERMINAL,
        false => store.node(bottom, [(depth, TERMINAL)]),
    };
    let leaves: Vec<NodeId> = (0..layers.len() as u32).map(leaf).collect();
    let mut order: Vec<u32> = (0..space.tuples.rows.count()).collect();
    order.sort_unstable_by_key(|&tuple| &space.tuples.rows[tuple]);
    let column = |part: u32| {
        let values = order.iter().map(|&tuple| space.tuples.rows[tuple][part as usize]);
        (first_part + part, values.collect())
    };
    let varying = (0..=chart.monitors().0).filter(|&part| chart.state_count(PartId(part)) > 1);
    let columns: Vec<(u32, Vec<u32>)> = varying.map(column).collect();
    let mut builder = Builder { store, leaves, edges: Vec::new() };

    let level = |position: u32| {
        system.cells.find(&space.system().cells[Level(position)]).map_or(0, |level| level.0)
    };
    let levels: Vec<u32> = (0..bottom).map(level).collect();
    let mut tops: Vec<(Vec<Setting>, NodeId)> = Vec::new();
    each_group(space, layers, &order, |number, members| {
        let row = space.surroundings.rows[number].iter();
        let mut settings: Vec<Setting> =
            row.map(|&(at, value)| (levels[at as usize], value)).collect();
        settings.sort_unstable();
        members.sort_unstable();
        tops.push((settings, builder.tuples(members, &columns)));
    });
    tops.sort_unstable();
    let root: NodeId = builder.surroundings(&tops, 0);
    (system, builder.store.export(&[root]))
}

/// Visits each of the surroundings that have states, with those.
fn each_group(
    space: &Space,
    layers: &[Vec<State>],
    order: &[u32],
    mut visit: impl FnMut(u32, &mut [Member]),
) {
    let mut ranks: Vec<u32> = vec![0; order.len()];
    (0..).zip(order).for_each(|(rank, &tuple)| ranks[tuple as usize] = rank);
    // Each layer is sorted by surroundings, so it is read once from its front.
    let mut rests: Vec<(u64, &[State])> = (0..).zip(layers.iter().map(Vec::as_slice)).collect();
    let mut groups: Vec<Vec<Member>> = vec![Vec::new(); BLOCK as usize];
    for first in (0..space.surroundings.rows.count()).step_by(BLOCK as usize) {
        for (depth, rest) in &mut rests {
            while let Some(state) =
                rest.first().filter(|state| state.surroundings() - first < BLOCK)
            {
                let member: Member = u64::from(ranks[state.tuple() as usize]) << 32 | *depth;
                groups[(state.surroundings() - first) as usize].push(member);
                *rest = &rest[1..];
            }
        }
        rests.retain(|(_, rest)| !rest.is_empty());
        for (number, group) in (first..).zip(&mut groups).filter(|(_, group)| !group.is_empty()) {
            visit(number, group);
            group.clear();
        }
    }
}

/// How many surroundings are gathered at a time.
const BLOCK: u32 = 256;

struct Builder {
    store: Store,
    /// By depth, what lies below the parts.
    leaves: Vec<NodeId>,
    /// The edges of the nodes that are being built, innermost last.
    edges: Vec<(u32, NodeId)>,
}

impl Builder {
    /// The set of `members`, which ascend and differ only in `columns`: levels, with values by rank.
    fn tuples(&mut self, members: &[Member], columns: &[(u32, Vec<u32>)]) -> NodeId {
        let leaf = |leaves: &[NodeId], member: Member| leaves[member as u32 as usize];
        let Some(((level, values), rest)) = columns.split_first() else {
            return leaf(&self.leaves, members[0]);
        };
        let value = |member: &Member| values[(member >> 32) as usize];
        if rest.is_empty() {
            let edges = members.iter().map(|member| (value(member), leaf(&self.leaves, *member)));
            return self.store.node(*level, edges);
        }
        let first: usize = self.edges.len();
        for group in members.chunk_by(|a, b| value(a) == value(b)) {
            let child: NodeId = self.tuples(group, rest);
            self.edges.push((value(&group[0]), child));
        }
        self.store.node(*level, self.edges.drain(first..))
    }

    /// The set of `tops`, which ascend and agree in their first `shared` settings, without those.
    fn surroundings(&mut self, tops: &[(Vec<Setting>, NodeId)], shared: usize) -> NodeId {
        let (mut set, longer) = match tops {
            [(settings, tuples), longer @ ..] if settings.len() == shared => (*tuples, longer),
            _ => (EMPTY, tops),
        };
        for at_level in longer.chunk_by(|a, b| a.0[shared].0 == b.0[shared].0).rev() {
            let first: usize = self.edges.len();
            self.edges.push((0, set));
            for group in at_level.chunk_by(|a, b| a.0[shared] == b.0[shared]) {
                let child: NodeId = self.surroundings(group, shared + 1);
                self.edges.push((group[0].0[shared].1, child));
            }
            set = self.store.node(at_level[0].0[shared].0, self.edges.drain(first..));
        }
        set
    }
}
