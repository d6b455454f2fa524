//! From listed states to the decision diagram of the `sets` rule.
//!
//! The network state comes first, with the messages on top, and then the parts. Many network states
//! have the same tuples, or the same but for one part, and the diagram holds those once.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::relation::Level;
use murphy_checker::cells::system::System;
use murphy_formats::argument::Cell;
use murphy_formats::ids::{Id as _, PartId};

use super::network::{NetworkId, Setting};
use super::nodes::TupleId;
use super::{Space, State};
use crate::encode;
use crate::search::abstraction::numbered;
use crate::search::diagrams::{EMPTY, Edge, Store, TERMINAL, Vertex};

/// How many network states are gathered at a time.
const BLOCK: u32 = 256;

/// A state among those of one network state: its tuple's rank in lexicographic order, above its depth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member(u64);

impl Member {
    fn new(rank: u32, depth: u32) -> Self {
        Self(u64::from(rank) << 32 | u64::from(depth))
    }

    fn rank(self) -> usize {
        (self.0 >> 32) as usize
    }

    fn depth(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The state of one part in each tuple.
struct Column {
    level: Level,
    by_rank: Vec<u32>,
}

/// A network state at the diagram's levels, with the set of the tuples that it has.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Top {
    settings: Vec<Setting>,
    tuples: Vertex,
}

/// The system in the diagram's order, and the diagram of the states in `layers`. Unless those are
/// closed under every move, each state has its depth as its number of events. `searched` is the
/// space's system as it was at some time since the last of those states was found.
pub fn export(
    chart: &Chart,
    space: &Space,
    searched: &System,
    layers: &[Vec<State>],
    is_closed: bool,
) -> (System, Vec<u8>) {
    let system: System = arrange(searched, is_closed);
    let level_of =
        |cell: &Cell| system.cells.find(cell).expect("the diagram has every cell of the search");
    let new_levels: IdVec<Level, Level> = searched.cells.items().iter().map(level_of).collect();

    let tuples = &space.nodes.tuples;
    let mut ranked: Vec<TupleId> = TupleId::below(tuples.count()).collect();
    ranked.sort_unstable_by_key(|&tuple| &tuples[tuple]);
    let column = |part: PartId| Column {
        level: level_of(&Cell::Part(part)),
        by_rank: ranked.iter().map(|&tuple| tuples[tuple][part.index()].0).collect(),
    };
    let varying = chart.parts.ids().filter(|&part| chart.state_count(part) > 1);
    let columns: Vec<Column> = varying.map(column).collect();

    let mut builder = Builder::new(system.cells.find(&Cell::Events), layers.len());
    let mut tops: Vec<Top> = Vec::new();
    each_group(space, layers, &ranked, |network, members| {
        let moved = |setting: &Setting| Setting { level: new_levels[setting.level], ..*setting };
        let mut settings: Vec<Setting> = space.network.rows[network].iter().map(moved).collect();
        settings.sort_unstable();
        members.sort_unstable();
        tops.push(Top { settings, tuples: builder.tuples(members, &columns) });
    });
    tops.sort_unstable();
    let root: Vertex = builder.network_states(&tops, 0);
    (system, encode::diagram(&builder.store, &[root]))
}

fn arrange(system: &System, is_closed: bool) -> System {
    let mut cells: Vec<Cell> = system.cells.items().to_vec();
    if !is_closed {
        cells.push(Cell::Events);
    }
    cells.sort_by_key(|cell| match cell {
        Cell::Copies(_) | Cell::Seen(_) | Cell::Queue { .. } => 0,
        Cell::Budget(_) | Cell::Clock | Cell::Flight | Cell::Cut => 1,
        Cell::Part(_) => 2,
        Cell::Events => 3,
    });
    System { cells: numbered(cells), ..system.clone() }
}

/// Visits each network state that has states, with those.
fn each_group(
    space: &Space,
    layers: &[Vec<State>],
    ranked: &[TupleId],
    mut visit: impl FnMut(NetworkId, &mut [Member]),
) {
    let mut ranks: IdVec<TupleId, u32> = vec![0; ranked.len()].into();
    for (rank, &tuple) in (0..).zip(ranked) {
        ranks[tuple] = rank;
    }
    // Each layer is sorted by network state, so it is read once from its front.
    let mut unread: Vec<(u32, &[State])> = (0..).zip(layers.iter().map(Vec::as_slice)).collect();
    let mut groups: Vec<Vec<Member>> = vec![Vec::new(); BLOCK as usize];
    for first in (0..space.network.rows.count() as u32).step_by(BLOCK as usize) {
        for (depth, rest) in &mut unread {
            while let [state, later @ ..] = *rest
                && let Some(group) = groups.get_mut((state.network().0 - first) as usize)
            {
                group.push(Member::new(ranks[state.tuple()], *depth));
                *rest = later;
            }
        }
        unread.retain(|(_, rest)| !rest.is_empty());
        for (network, group) in (first..).map(NetworkId).zip(&mut groups) {
            if !group.is_empty() {
                visit(network, group);
                group.clear();
            }
        }
    }
}

struct Builder {
    store: Store,
    /// By depth, what lies below the parts.
    leaves: Vec<Vertex>,
    /// The edges of the vertices that are being built, innermost last.
    edges: Vec<Edge>,
}

impl Builder {
    /// A builder for so many depths, which are values of the cell at `events` if there is one.
    fn new(events: Option<Level>, depths: usize) -> Self {
        let mut store = Store::new(0);
        let leaf = |depth: u32| match events {
            Some(level) => store.vertex(level, [Edge { value: depth, child: TERMINAL }]),
            None => TERMINAL,
        };
        let leaves: Vec<Vertex> = (0..depths as u32).map(leaf).collect();
        Self { store, leaves, edges: Vec::new() }
    }

    /// The set of `members`, which ascend and differ only in `columns`.
    fn tuples(&mut self, members: &[Member], columns: &[Column]) -> Vertex {
        let Some((column, rest)) = columns.split_first() else {
            return self.leaves[members[0].depth()];
        };
        let value = |member: &Member| column.by_rank[member.rank()];
        if rest.is_empty() {
            let edge =
                |member: &Member| Edge { value: value(member), child: self.leaves[member.depth()] };
            return self.store.vertex(column.level, members.iter().map(edge));
        }
        let first: usize = self.edges.len();
        for group in members.chunk_by(|a, b| value(a) == value(b)) {
            let child: Vertex = self.tuples(group, rest);
            self.edges.push(Edge { value: value(&group[0]), child });
        }
        self.store.vertex(column.level, self.edges.drain(first..))
    }

    /// The set of `tops`, which ascend and agree in their first `shared` settings, without those.
    fn network_states(&mut self, tops: &[Top], shared: usize) -> Vertex {
        let (mut set, longer): (Vertex, &[Top]) = match tops {
            [shortest, longer @ ..] if shortest.settings.len() == shared => {
                (shortest.tuples, longer)
            }
            _ => (EMPTY, tops),
        };
        let next = |top: &Top| top.settings[shared];
        // Those whose next setting comes later have 0 at this level, and are in `set` by now.
        for at_level in longer.chunk_by(|a, b| next(a).level == next(b).level).rev() {
            let first: usize = self.edges.len();
            self.edges.push(Edge { value: 0, child: set });
            for group in at_level.chunk_by(|a, b| next(a) == next(b)) {
                let child: Vertex = self.network_states(group, shared + 1);
                self.edges.push(Edge { value: next(&group[0]).value, child });
            }
            set = self.store.vertex(next(&at_level[0]).level, self.edges.drain(first..));
        }
        set
    }
}
