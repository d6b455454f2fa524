//! From listed states to the decision diagram of the `sets` rule.
//!
//! The network state comes first, with the messages on top, and then the parts. Many network states
//! have the same tuples, or the same but for one part, and the diagram holds those once.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::base::slices::SliceNumbering;
use murphy_checker::cells::chart::{Chart, StateId};
use murphy_checker::cells::relation::Level;
use murphy_checker::cells::system::System;
use murphy_formats::argument::Cell;
use murphy_formats::ids::{Id as _, PartId};

use super::network::{NetworkId, Setting};
use super::nodes::TupleId;
use super::{Rows, Space, State};
use crate::base::threads::in_parallel;
use crate::encode;
use crate::search::abstraction::numbered;
use crate::search::diagrams::{EMPTY, Edge, Store, TERMINAL, Vertex};

/// How many network states are gathered at a time.
const BLOCK: u32 = 256;
/// A thread needs so many states to be worth the vertices that it builds a second time.
const STATES_PER_THREAD: usize = 2_000_000;
const MOST_THREADS: usize = 4;
/// The remembered groups are forgotten when they take more memory than this.
const MEMO_BYTES: usize = 64 << 20;

/// A state among those of one network state: its tuple's rank in lexicographic order, above its depth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Member(u64);

impl Member {
    fn new(rank: u32, depth: u32) -> Self {
        Self(u64::from(rank) << 32 | u64::from(depth))
    }

    fn rank(self) -> usize {
        (self.0 >> 32) as usize
    }

    fn depth(self) -> u32 {
        self.0 as u32
    }
}

/// A member with its tuple at hand.
#[derive(Clone, Copy)]
struct Row<'a> {
    states: &'a [StateId],
    depth: u32,
}

/// A part that has several states.
struct Column {
    part: PartId,
    level: Level,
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
    jobs: usize,
) -> (System, Vec<u8>) {
    let system: System = arrange(searched, is_closed);
    let level_of =
        |cell: &Cell| system.cells.find(cell).expect("the diagram has every cell of the search");
    let varying = chart.parts.ids().filter(|&part| chart.state_count(part) > 1);
    let states: usize = layers.iter().map(Vec::len).sum();
    let tuples = &space.nodes.tuples;
    let mut ranked: Vec<TupleId> = TupleId::below(tuples.count()).collect();
    ranked.sort_unstable_by_key(|&tuple| &tuples[tuple]);
    let mut ranks: IdVec<TupleId, u32> = vec![0; ranked.len()].into();
    for (rank, &tuple) in (0..).zip(&ranked) {
        ranks[tuple] = rank;
    }
    let source = Source {
        layers,
        networks: &space.network.rows,
        tuples,
        ranked,
        ranks,
        new_levels: searched.cells.items().iter().map(level_of).collect(),
        columns: varying.map(|part| Column { part, level: level_of(&Cell::Part(part)) }).collect(),
        events: system.cells.find(&Cell::Events),
        shares: (states / STATES_PER_THREAD).min(jobs).clamp(1, MOST_THREADS),
    };
    let bytes: Vec<u8> = source.diagram(&system.cells.ids().collect());
    (system, bytes)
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

/// What the threads of an export read.
struct Source<'a> {
    layers: &'a [Vec<State>],
    networks: &'a SliceNumbering<NetworkId, Setting>,
    tuples: &'a Rows<TupleId, StateId>,
    /// The tuples in lexicographic order, and the position of each in that.
    ranked: Vec<TupleId>,
    ranks: IdVec<TupleId, u32>,
    /// The diagram's level for each of the search's.
    new_levels: IdVec<Level, Level>,
    columns: Vec<Column>,
    /// The level of the number of events, if the diagram has that.
    events: Option<Level>,
    /// The blocks of network states are dealt out into so many shares.
    shares: usize,
}

impl Source<'_> {
    /// The bytes of the diagram, which has these `levels`. A set has only one diagram, so they do not
    /// depend on how the work is shared.
    fn diagram(&self, levels: &IdVec<Level, Level>) -> Vec<u8> {
        let mut shares = in_parallel(self.shares, self.shares, |it| self.fold(it)).into_iter();
        let (mut builder, mut tops) = shares.next().expect("there is at least one share");
        for (other, others) in shares {
            let sets: Vec<Vertex> = others.iter().map(|top| top.tuples).collect();
            let copies: Vec<Vertex> = builder.store.copy(&other.store, &sets, levels);
            tops.extend(others.into_iter().zip(copies).map(|(top, tuples)| Top { tuples, ..top }));
        }
        // Each share's ascend already, and this sort only merges them.
        tops.sort();
        let root: Vertex = builder.network_states(&tops, 0);
        encode::diagram(&builder.store, &[root])
    }

    /// The network states of one share, ascending, and a builder that holds their sets of tuples.
    fn fold(&self, share: usize) -> (Builder, Vec<Top>) {
        let mut builder = Builder::new(self.events, self.layers.len());
        let mut tops: Vec<Top> = Vec::new();
        // The groups that have been folded, and what each became.
        let mut groups: SliceNumbering<u32, Member> = SliceNumbering::default();
        let mut sets: Vec<Vertex> = Vec::new();
        let mut rows: Vec<Row> = Vec::new();
        self.each_group(share, |network, members| {
            if groups.bytes() > MEMO_BYTES {
                groups = SliceNumbering::default();
                sets.clear();
            }
            members.sort_unstable();
            let group = groups.number(members) as usize;
            if group == sets.len() {
                rows.clear();
                rows.extend(members.iter().map(|&member| self.row(member)));
                sets.push(builder.tuples(&rows, &self.columns));
            }
            tops.push(Top { settings: self.settings(network), tuples: sets[group] });
        });
        tops.sort_unstable();
        (builder, tops)
    }

    fn row(&self, member: Member) -> Row<'_> {
        Row { states: &self.tuples[self.ranked[member.rank()]], depth: member.depth() }
    }

    /// The settings of a network state, at the diagram's levels.
    fn settings(&self, network: NetworkId) -> Vec<Setting> {
        let moved = |old: &Setting| Setting { level: self.new_levels[old.level], ..*old };
        let mut settings: Vec<Setting> = self.networks[network].iter().map(moved).collect();
        settings.sort_unstable();
        settings
    }

    /// Visits each network state of a share that has states, with those.
    fn each_group(&self, share: usize, mut visit: impl FnMut(NetworkId, &mut [Member])) {
        // Without a cell for it, the depth would only tell like groups apart.
        let depths = (0..).map(|depth: u32| if self.events.is_some() { depth } else { 0 });
        // Each layer is sorted by network state, so it is read once from its front.
        let mut unread: Vec<(u32, &[State])> =
            depths.zip(self.layers.iter().map(Vec::as_slice)).collect();
        let mut groups: Vec<Vec<Member>> = vec![Vec::new(); BLOCK as usize];
        let blocks = (0..self.networks.len() as u32).step_by(BLOCK as usize);
        for first in blocks.skip(share).step_by(self.shares) {
            for (depth, rest) in &mut unread {
                while let [state, later @ ..] = *rest
                    && state.network().0 < first + BLOCK
                {
                    if let Some(position) = state.network().0.checked_sub(first) {
                        let member = Member::new(self.ranks[state.tuple()], *depth);
                        groups[position as usize].push(member);
                    }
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

    /// The set of `rows`, which ascend and differ only in `columns`.
    fn tuples(&mut self, rows: &[Row], columns: &[Column]) -> Vertex {
        let Some((column, rest)) = columns.split_first() else {
            return self.leaves[rows[0].depth as usize];
        };
        let value = |row: &Row| row.states[column.part.index()].0;
        if rest.is_empty() {
            let edge =
                |row: &Row| Edge { value: value(row), child: self.leaves[row.depth as usize] };
            return self.store.vertex(column.level, rows.iter().map(edge));
        }
        let first: usize = self.edges.len();
        for group in rows.chunk_by(|a, b| value(a) == value(b)) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_do_not_depend_on_the_shares() {
        let mut networks: SliceNumbering<NetworkId, Setting> = SliceNumbering::default();
        let mut tuples: Rows<TupleId, StateId> = Rows::default();
        let mut layers: Vec<Vec<State>> = vec![Vec::new(); 2];
        for value in 1..=5 * BLOCK {
            let network: NetworkId = networks.number(&[Setting { level: Level(0), value }]);
            for number in (0..30).filter(|number| value % (number + 1) == 0) {
                let tuple: TupleId = tuples.number(&[StateId(number / 5), StateId(number % 5)]);
                layers[number as usize % 2].push(State::new(network, tuple));
            }
        }
        let levels: IdVec<Level, Level> = Level::below(4).collect();
        let bytes = |shares: usize, events: Option<Level>| {
            let columns = (0..2).map(|part| Column { part: PartId(part), level: Level(part + 1) });
            let source = Source {
                layers: &layers,
                networks: &networks,
                tuples: &tuples,
                ranked: TupleId::below(tuples.count()).collect(),
                ranks: (0..tuples.count() as u32).collect(),
                new_levels: levels.clone(),
                columns: columns.collect(),
                events,
                shares,
            };
            source.diagram(&levels)
        };
        assert_eq!(bytes(1, None), bytes(3, None));
        assert_eq!(bytes(1, Some(Level(3))), bytes(3, Some(Level(3))));
        assert_ne!(bytes(1, None), bytes(1, Some(Level(3))));
    }
}
