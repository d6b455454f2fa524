//! Many moves as one shared relation, so that the cells between those they touch are crossed once
//! for all of them.
//!
//! The relation is a graph of [`Fork`]s. A fork stands for some moves from one level on, and moves
//! that end alike share their forks.

use std::ops::Range;

use murphy_checker::Error;
use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::relation::{Constraint, Level, Move, Pair, QueueId, Queues, Relation};
use murphy_formats::define_id;
use rustc_hash::FxHashMap;

use super::store::BOTTOM;

define_id! {
    /// The number of a [`Fork`].
    pub struct ForkId;
}

/// No move.
pub const NONE: ForkId = ForkId(0);
/// A move with no relation left, which changes nothing further.
pub const DONE: ForkId = ForkId(1);

/// How moves are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// From a state to its successors.
    Forward,
    /// From a state to itself, if the move is enabled there. That is what a box means.
    Guard,
}

/// What some moves do at the first level that any of them touches.
#[derive(Default)]
pub struct Fork {
    /// That level.
    pub level: Level,
    /// The moves that do not touch it.
    pub skip: ForkId,
    /// Each distinct relation at that level. They are dropped once `rows` is complete.
    branches: Vec<Branch>,
    /// The arrows from each value.
    rows: Vec<Row>,
    /// For a fork of tables over few values of many: those values, ascending. `rows` follows them.
    sparse: Option<Vec<u32>>,
    /// Whether `rows` is all there is, and not only what has been asked for.
    is_complete: bool,
}

/// A relation, with what follows it in the moves that have it.
struct Branch {
    relation: Relation,
    rest: ForkId,
}

/// A next value, and the moves that go on from there.
#[derive(Clone, Copy)]
pub struct Arrow {
    /// The value.
    pub next: u32,
    /// The moves.
    pub rest: ForkId,
}

/// A span of the arrows.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Row {
    first: u32,
    end: u32,
}

impl Row {
    const EMPTY: Self = Self { first: 0, end: 0 };
    /// The row of a value that has not been asked for.
    const UNKNOWN: Self = Self { first: u32::MAX, end: 0 };
}

/// A set of moves.
pub struct Relations {
    forks: IdVec<ForkId, Fork>,
    arrows: Vec<Arrow>,
    mode: Mode,
    /// The fork of all the moves.
    pub root: ForkId,
    first_name: u32,
}

impl Relations {
    /// The relation of `moves`. `names_used` counts the forks that a store's cache has known, so that
    /// it never takes one of these for an earlier one.
    pub fn new<'a>(
        moves: impl IntoIterator<Item = &'a Move>,
        mode: Mode,
        names_used: &mut u32,
    ) -> Self {
        let mut builder = Builder::new();
        let tails: Vec<TailId> =
            moves.into_iter().map(|relations| builder.add(relations, mode)).collect();
        let root: ForkId = builder.build(tails);
        let first_name: u32 = *names_used;
        *names_used += builder.forks.len() as u32;
        let mut built = Self { forks: builder.forks, arrows: Vec::new(), mode, root, first_name };
        for fork in built.forks.ids().filter(|&fork| fork > DONE) {
            built.tabulate(fork);
        }
        built
    }

    /// The fork with this number.
    #[inline]
    pub fn fork(&self, fork: ForkId) -> &Fork {
        &self.forks[fork]
    }

    /// What a store's cache calls a fork.
    #[inline]
    pub fn name(&self, fork: ForkId) -> u32 {
        self.first_name + fork.0
    }

    /// The arrow at `position`.
    #[inline]
    pub fn arrow(&self, position: u32) -> Arrow {
        self.arrows[position as usize]
    }

    /// Roughly the work that building it took.
    pub fn building_work(&self) -> u64 {
        (8 * self.arrows.len() + 60 * self.forks.len()) as u64
    }

    /// If the fork has arrows from few values, those values.
    #[inline]
    pub fn domain(&self, fork: ForkId) -> Option<&[u32]> {
        self.forks[fork].sparse.as_deref()
    }

    /// The positions of the arrows from `value`. Those that keep the value come first.
    #[inline]
    pub fn row(
        &mut self,
        id: ForkId,
        value: u32,
        queues: &mut Queues,
    ) -> Result<Range<u32>, Error> {
        let fork: &Fork = &self.forks[id];
        let row: Option<Row> = match &fork.sparse {
            Some(values) => values.binary_search(&value).ok().map(|found| fork.rows[found]),
            None => fork.rows.get(value as usize).copied(),
        };
        match row {
            Some(row) if row != Row::UNKNOWN => Ok(row.first..row.end),
            _ if fork.is_complete => Ok(0..0),
            _ => self.fill(id, value, queues),
        }
    }

    /// Works out the row of `value`.
    #[cold]
    fn fill(&mut self, id: ForkId, value: u32, queues: &mut Queues) -> Result<Range<u32>, Error> {
        let fork: &mut Fork = &mut self.forks[id];
        let is_guard: bool = self.mode == Mode::Guard;
        let first: usize = self.arrows.len();
        let mut images: Vec<u32> = Vec::new();
        for Branch { relation, rest } in &fork.branches {
            match relation {
                // Asking for the image would number contents that nothing reaches.
                Relation::Pass { takes, .. } if is_guard => {
                    if queues[QueueId(value)].starts_with(takes.as_slice()) {
                        images.push(value);
                    }
                }
                _ => relation.image(value, queues, &mut images)?,
            }
            images.dedup();
            for image in images.drain(..) {
                self.arrows.push(Arrow { next: if is_guard { value } else { image }, rest: *rest });
            }
        }
        self.arrows[first..].sort_by_key(|arrow| arrow.next != value);
        let row = Row { first: first as u32, end: self.arrows.len() as u32 };
        fork.rows.resize(fork.rows.len().max(value as usize + 1), Row::UNKNOWN);
        fork.rows[value as usize] = row;
        Ok(row.first..row.end)
    }

    /// Writes out all rows of a fork, if its relations are all tables.
    fn tabulate(&mut self, id: ForkId) {
        /// The fields stand in the order by which they are sorted.
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        struct Entry {
            value: u32,
            changes: bool,
            next: u32,
            rest: ForkId,
        }

        let fork: &mut Fork = &mut self.forks[id];
        let mut entries: Vec<Entry> = Vec::new();
        for &Branch { ref relation, rest } in &fork.branches {
            let Relation::Pairs(pairs) = relation else { return };
            let entry = |&Pair { value, next }| Entry { value, changes: next != value, next, rest };
            entries.extend(pairs.iter().map(entry));
        }
        entries.sort_unstable();
        let rows = || entries.chunk_by(|a, b| a.value == b.value);
        let span: usize = entries.last().map_or(0, |last| last.value as usize + 1);
        // Indexing by value is quicker than searching, unless most rows would be empty.
        let is_dense: bool = span <= 32 + 4 * rows().count();
        if !is_dense {
            fork.sparse = Some(rows().map(|row| row[0].value).collect());
        }
        for row in rows() {
            if is_dense {
                fork.rows.resize(row[0].value as usize, Row::EMPTY);
            }
            let first = self.arrows.len() as u32;
            self.arrows
                .extend(row.iter().map(|entry| Arrow { next: entry.next, rest: entry.rest }));
            fork.rows.push(Row { first, end: self.arrows.len() as u32 });
        }
        fork.branches = Vec::new();
        fork.is_complete = true;
    }
}

define_id! {
    struct TailId;
}

/// The tail with no relation.
const NO_TAIL: TailId = TailId(0);

/// A move's relations from some level on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Tail {
    level: Level,
    /// The position of the first relation among the builder's.
    relation: u32,
    rest: TailId,
}

/// Numbers the distinct tails of some moves, and then makes a fork for each set of them that is met.
struct Builder<'a> {
    relations: Vec<Relation>,
    relation_numbers: FxHashMap<&'a Constraint, u32>,
    tails: IdVec<TailId, Tail>,
    tail_ids: FxHashMap<Tail, TailId>,
    forks: IdVec<ForkId, Fork>,
    fork_ids: FxHashMap<Vec<TailId>, ForkId>,
}

impl<'a> Builder<'a> {
    fn new() -> Self {
        let constant = |_| Fork { level: BOTTOM, is_complete: true, ..Fork::default() };
        Self {
            relations: Vec::new(),
            relation_numbers: FxHashMap::default(),
            tails: vec![Tail { level: BOTTOM, relation: 0, rest: NO_TAIL }].into(),
            tail_ids: FxHashMap::default(),
            forks: [NONE, DONE].into_iter().map(constant).collect(),
            fork_ids: FxHashMap::default(),
        }
    }

    /// The tail that is the whole of a move.
    fn add(&mut self, constraints: &'a Move, mode: Mode) -> TailId {
        let mut rest: TailId = NO_TAIL;
        for constraint in constraints.iter().rev() {
            let relation: u32 = *self.relation_numbers.entry(constraint).or_insert_with(|| {
                self.relations.push(read(&constraint.relation, mode));
                self.relations.len() as u32 - 1
            });
            let tail = Tail { level: constraint.level, relation, rest };
            rest = *self.tail_ids.entry(tail).or_insert_with(|| self.tails.add(tail));
        }
        rest
    }

    /// The fork of the moves that have these tails.
    fn build(&mut self, mut ids: Vec<TailId>) -> ForkId {
        ids.sort_unstable_by_key(|&id| self.tails[id]);
        ids.dedup();
        if let Some(&fork) = self.fork_ids.get(&ids) {
            return fork;
        }
        let tails: Vec<Tail> = ids.iter().map(|&id| self.tails[id]).collect();
        let mut skip: ForkId = NONE;
        for at_level in tails.chunk_by(|a, b| a.level == b.level).rev() {
            let level: Level = at_level[0].level;
            if level == BOTTOM {
                skip = DONE;
                continue;
            }
            let mut branches: Vec<Branch> = Vec::new();
            for alike in at_level.chunk_by(|a, b| a.relation == b.relation) {
                let rest: ForkId = self.build(alike.iter().map(|tail| tail.rest).collect());
                let relation: Relation = self.relations[alike[0].relation as usize].clone();
                branches.push(Branch { relation, rest });
            }
            skip = self.forks.add(Fork { level, skip, branches, ..Fork::default() });
        }
        self.fork_ids.insert(ids, skip);
        skip
    }
}

/// `relation` as `mode` reads it. Of a guard that is no table, the next value is ignored later.
fn read(relation: &Relation, mode: Mode) -> Relation {
    let (Mode::Guard, Relation::Pairs(pairs)) = (mode, relation) else { return relation.clone() };
    let admitted = pairs.chunk_by(|a, b| a.value == b.value).map(|row| row[0].value);
    Relation::Pairs(admitted.map(|value| Pair { value, next: value }).collect())
}
