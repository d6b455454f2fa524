//! Many moves as one shared relation, so that the cells between those they touch are crossed once
//! for all of them.

use murphy_checker::Error;
use murphy_checker::cells::relation::{Constraint, Move, Pair, QueueId, Queues, Relation};
use rustc_hash::FxHashMap;

use super::store::BOTTOM;

/// The position of a [`Fork`].
pub type ForkId = u32;
/// No move.
pub const NONE: ForkId = 0;
/// A move with no relation left, which changes nothing further.
pub const DONE: ForkId = 1;

/// How moves are read.
#[derive(Clone, Copy)]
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
    pub level: u32,
    /// The moves that do not touch it.
    pub skip: ForkId,
    /// Each distinct relation at that level, with what follows it in the moves that have it.
    branches: Vec<(Relation, ForkId)>,
    /// By value, its span of `Relations::arrows`, or `UNKNOWN` before it is first asked for.
    rows: Vec<(u32, u32)>,
    /// For a fork of tables over few values of many: those values, ascending. `rows` follows them.
    sparse: Option<Vec<u32>>,
    /// Whether `rows` is all there is.
    complete: bool,
}

const UNKNOWN: (u32, u32) = (u32::MAX, 0);

/// A set of moves.
pub struct Relations {
    forks: Vec<Fork>,
    /// A next value, and the moves that go on from there.
    arrows: Vec<(u32, ForkId)>,
    guard: bool,
    /// The fork of all the moves.
    pub root: ForkId,
    /// What is added to a fork's position to name it in the store's cache.
    pub base: u32,
}

/// A move's remaining relations: the level and number of the first, and the number of the rest.
type Tail = (u32, u32, u32);

struct Builder {
    relations: Vec<Relation>,
    /// Tail 0 has no relation.
    tails: Vec<Tail>,
    forks: Vec<Fork>,
    built: FxHashMap<Vec<u32>, ForkId>,
}

impl Relations {
    /// The relation of `moves`. `names` counts the forks that the store has known.
    pub fn new<'a>(moves: impl IntoIterator<Item = &'a Move>, mode: Mode, names: &mut u32) -> Self {
        let constant = || Fork { level: BOTTOM, complete: true, ..Fork::default() };
        let mut builder = Builder {
            relations: Vec::new(),
            tails: vec![(BOTTOM, 0, 0)],
            forks: vec![constant(), constant()],
            built: FxHashMap::default(),
        };
        let mut relations: FxHashMap<(u32, &Relation), u32> = FxHashMap::default();
        let mut tails: FxHashMap<Tail, u32> = FxHashMap::default();
        let mut all: Vec<u32> = Vec::new();
        for relations_of_move in moves {
            let mut rest: u32 = 0;
            for Constraint { level, relation } in relations_of_move.iter().rev() {
                let number =
                    *relations.entry((level.0, relation)).or_insert(builder.relations.len() as u32);
                if number as usize == builder.relations.len() {
                    builder.relations.push(read(relation, mode));
                }
                let tail: Tail = (level.0, number, rest);
                rest = *tails.entry(tail).or_insert_with(|| {
                    builder.tails.push(tail);
                    builder.tails.len() as u32 - 1
                });
            }
            all.push(rest);
        }
        let root = builder.build(all);
        let base = std::mem::replace(names, *names + builder.forks.len() as u32);
        let mut built = Self {
            forks: builder.forks,
            arrows: Vec::new(),
            guard: matches!(mode, Mode::Guard),
            root,
            base,
        };
        (2..built.forks.len()).for_each(|fork| built.tabulate(fork));
        built
    }

    /// The fork at `position`.
    #[inline]
    pub fn fork(&self, position: ForkId) -> &Fork {
        &self.forks[position as usize]
    }

    /// The arrow at `position`.
    #[inline]
    pub fn arrow(&self, position: u32) -> (u32, ForkId) {
        self.arrows[position as usize]
    }

    /// Roughly the work that building it took.
    pub fn size(&self) -> u64 {
        (8 * self.arrows.len() + 60 * self.forks.len()) as u64
    }

    /// If the fork has arrows from few values, those values.
    #[inline]
    pub fn domain(&self, position: ForkId) -> Option<&[u32]> {
        self.forks[position as usize].sparse.as_deref()
    }

    /// The positions of the arrows from `value`. Those that keep the value come first.
    #[inline]
    pub fn row(
        &mut self,
        position: ForkId,
        value: u32,
        queues: &mut Queues,
    ) -> Result<std::ops::Range<u32>, Error> {
        let fork = &self.forks[position as usize];
        let row = match &fork.sparse {
            Some(values) => values.binary_search(&value).ok().map(|found| fork.rows[found]),
            None => fork.rows.get(value as usize).copied(),
        };
        match row.filter(|&row| row != UNKNOWN) {
            Some((first, end)) => Ok(first..end),
            None if fork.complete => Ok(0..0),
            None => self.fill(position, value, queues),
        }
    }

    #[cold]
    fn fill(
        &mut self,
        position: ForkId,
        value: u32,
        queues: &mut Queues,
    ) -> Result<std::ops::Range<u32>, Error> {
        let (fork, first) = (&mut self.forks[position as usize], self.arrows.len());
        let mut next: Vec<u32> = Vec::new();
        for (relation, rest) in &fork.branches {
            match relation {
                // Asking for the image would number contents that nothing reaches.
                Relation::Pass { takes: head, .. } if self.guard => {
                    next.extend(
                        queues[QueueId(value)].starts_with(head.as_slice()).then_some(value),
                    );
                }
                _ => relation.image(value, queues, &mut next)?,
            }
            next.dedup();
            self.arrows
                .extend(next.drain(..).map(|next| (if self.guard { value } else { next }, *rest)));
        }
        self.arrows[first..].sort_by_key(|arrow| arrow.0 != value);
        fork.rows.resize(fork.rows.len().max(value as usize + 1), UNKNOWN);
        fork.rows[value as usize] = (first as u32, self.arrows.len() as u32);
        Ok(first as u32..self.arrows.len() as u32)
    }

    /// Writes out all rows of a fork whose relations are all tables.
    fn tabulate(&mut self, position: usize) {
        let fork = &mut self.forks[position];
        let mut all: Vec<(u32, bool, u32, ForkId)> = Vec::new();
        for (relation, rest) in &fork.branches {
            let Relation::Pairs(pairs) = relation else { return };
            all.extend(
                pairs.iter().map(|&Pair { value, next }| (value, next != value, next, *rest)),
            );
        }
        all.sort_unstable();
        let rows = || all.chunk_by(|a, b| a.0 == b.0);
        let span = all.last().map_or(0, |last| last.0 as usize + 1);
        let dense = span <= 32 + 4 * rows().count();
        fork.sparse = (!dense).then(|| rows().map(|row| row[0].0).collect());
        for row in rows() {
            if dense {
                fork.rows.resize(row[0].0 as usize, (0, 0));
            }
            fork.rows.push((self.arrows.len() as u32, (self.arrows.len() + row.len()) as u32));
            self.arrows.extend(row.iter().map(|arrow| (arrow.2, arrow.3)));
        }
        (fork.branches, fork.complete) = (Vec::new(), true);
    }
}

/// `relation` as `mode` reads it. Of a guard that is no table, the next value is ignored later.
fn read(relation: &Relation, mode: Mode) -> Relation {
    let (Mode::Guard, Relation::Pairs(pairs)) = (mode, relation) else { return relation.clone() };
    Relation::Pairs(
        pairs
            .chunk_by(|a, b| a.value == b.value)
            .map(|from| Pair { value: from[0].value, next: from[0].value })
            .collect(),
    )
}

impl Builder {
    /// The fork of the moves that have these tails.
    fn build(&mut self, mut tails: Vec<u32>) -> ForkId {
        tails.sort_unstable_by_key(|&tail| self.tails[tail as usize]);
        tails.dedup();
        if let Some(&fork) = self.built.get(&tails) {
            return fork;
        }
        let sorted: Vec<Tail> = tails.iter().map(|&tail| self.tails[tail as usize]).collect();
        let mut skip: ForkId = NONE;
        for at_level in sorted.chunk_by(|a, b| a.0 == b.0).rev() {
            let level = at_level[0].0;
            if level == BOTTOM {
                skip = DONE;
                continue;
            }
            let mut branches: Vec<(Relation, ForkId)> = Vec::new();
            for alike in at_level.chunk_by(|a, b| a.1 == b.1) {
                let rest = self.build(alike.iter().map(|tail| tail.2).collect());
                branches.push((self.relations[alike[0].1 as usize].clone(), rest));
            }
            self.forks.push(Fork { level, skip, branches, ..Fork::default() });
            skip = self.forks.len() as ForkId - 1;
        }
        self.built.insert(tails, skip);
        skip
    }
}
