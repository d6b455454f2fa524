//! The `sets` rule.
//!
//! If the initial state is in S0, no Si before the last meets an uncharted or failure box, and every
//! move leads from Si into Si+1, then Si holds every state reached in i moves. So if no Si meets a
//! property box either, no timeline within that depth is one that is looked for. If there is a
//! single set, which meets no box and which every move leads into from itself, none at any depth is.
//!
//! A single set that tracks `Events` covers just the depth, where moves and the boxes of steps are
//! no longer enabled. A move may then lead to a state that the set holds with fewer events, since
//! that can do all that it could with more.
//!
//! One recursion over pairs of nodes checks all of that, and builds nothing: a set avoids a box
//! exactly when the box, taken as a move, leads from it into the empty set.

pub mod diagram;
mod sieve;

use self::diagram::{Diagram, EMPTY, Edge, NodeId, TERMINAL};
use self::sieve::{BATCH, Sieve};
use crate::base::threads;
use crate::cells::*;

/// Below this many bytes of diagram, threads cost more than they save.
const SMALL_DIAGRAM: usize = 1_500_000;
/// The memo is emptied between moves once it holds this many entries.
const MEMO_ENTRIES: usize = 3 << 20;

/// A set, and the one that moves must lead into from it.
type Pair = (NodeId, NodeId);
type Placed = (u32, NodeId, NodeId);

pub(crate) fn check(Case { chart, system, aim, argument }: Case) -> Result<()> {
    let mut diagram = Diagram::parse(argument.bulk, &largest_values(chart, system))?;
    diagram.upward = system.cells.find(&Cell::Events);
    let (diagram, depth) = (&diagram, system.depth.filter(|_| diagram.upward.is_none()));
    let (layers, last): (&[NodeId], u64) = (&diagram.roots, depth.unwrap_or(0));
    let counted = (layers.len() as u64).checked_sub(1) == Some(last);
    require!(counted, "the layers are not those of depth {last}");
    let initial = (0..).zip(system.clone().initial(chart));
    let end = initial.fold(layers[0], |node, (level, value)| diagram.child(node, level, value));
    require!(end == TERMINAL, "the first layer lacks the initial state");

    let limits: &Limits = &chart.model.limits;
    let threads = if argument.bulk.len() < SMALL_DIAGRAM { 1 } else { limits.jobs.max(1) };
    let require_leads = |pairs: Vec<Pair>, mut moves: Vec<&Move>, otherwise: &str| -> Result<()> {
        moves.sort_by_key(|relations| first_level(relations));
        let share = |&thread: &usize| {
            let (queues, meter) = (system.queues.clone(), Meter::new(limits));
            let (tails, memo, old_tails, values, sieve, bit) = Default::default();
            let walk = Walk {
                diagram,
                otherwise,
                queues,
                tails,
                memo,
                old_tails,
                values,
                sieve,
                bit,
                meter,
            };
            let mine: Vec<&Move> = moves.iter().copied().skip(thread).step_by(threads).collect();
            walk.sweep(&pairs, &mine)
        };
        threads::map(&Vec::from_iter(0..threads), threads, share).into_iter().collect()
    };
    let next_layers = layers[usize::from(depth.is_some())..].iter().copied();
    let steps: Vec<Pair> = layers.iter().copied().zip(next_layers).collect();
    let avoiding = |count: usize| layers[..count].iter().map(|&layer| (layer, EMPTY)).collect();
    let boxes: Vec<Move> = split::certified(chart, system, aim, &argument.head.splits)?;
    require_leads(avoiding(layers.len()), boxes.iter().collect(), "meets a property's box")?;
    let all = Moves::charged(chart, system, aim)?;
    require_leads(avoiding(steps.len()), all.step_boxes(), "has a failing or uncharted step")?;
    let moves = all.moves.iter().map(|(_, relations)| relations).collect();
    require_leads(steps, moves, "has a move that leaves the next layer")
}

/// The largest value that a diagram may give each cell.
pub fn largest_values(chart: &Chart, system: &System) -> Vec<u32> {
    let largest = |cell: &Cell| match *cell {
        Cell::Part(part) => chart.states(part) - 1,
        Cell::Queue(..) => system.queues.items().len() as u32 - 1,
        Cell::Seen(_) | Cell::Cut => 1,
        _ => u32::MAX,
    };
    system.cells.items().iter().map(largest).collect()
}

fn first_level(relations: &Move) -> u32 {
    relations.first().map_or(0, |first| first.0)
}

/// What remains of a move: the level and relation of its next cell, and the number of the rest.
type Tail<'a> = (u32, &'a Relation, u32);
/// The number of the tail with no relation left.
const DONE: u32 = u32::MAX;

struct Walk<'a> {
    diagram: &'a Diagram,
    /// What is wrong with a layer if the walk fails.
    otherwise: &'a str,
    queues: Queues,
    tails: Numbering<Tail<'a>>,
    /// The questions that have been asked. Any "no" ends the walk, so each was answered "yes".
    /// Those about a tail that no earlier move had are kept apart, and soon forgotten.
    memo: [Set<(u64, u32)>; 2],
    old_tails: u32,
    values: Vec<u32>,
    sieve: Sieve,
    /// The bit in `sieve` of the move that is being followed.
    bit: u64,
    meter: Meter,
}

impl<'a> Walk<'a> {
    /// Goes down the levels, following both nodes of each pair along equal values, since a move
    /// changes nothing before its first cell. There, each move is asked about each pair.
    fn sweep(mut self, pairs: &[Pair], moves: &[&'a Move]) -> Result<()> {
        let mut pairs: BTreeSet<Placed> =
            pairs.iter().map(|pair| self.place(pair.0, pair.1)).collect();
        for batch in moves.chunks(BATCH) {
            self.sieve = Sieve::new(self.diagram, batch, self.queues.items(), &mut self.meter)?;
            let mut bits = (0..BATCH).map(|position| 1u64 << position);
            for group in batch.chunk_by(|a, b| first_level(a) == first_level(b)) {
                let first: u32 = first_level(group[0]);
                self.descend(&mut pairs, first)?;
                (self.old_tails, self.memo[1]) = (self.tails.items().len() as u32, Set::default());
                let mut link =
                    |rest, (at, relation): &'a (_, _)| self.tails.number((*at, relation, rest));
                let tails =
                    group.iter().map(|relations| relations.iter().rev().fold(DONE, &mut link));
                let tails: Vec<(u32, u64)> = tails.zip(&mut bits).collect();
                let all: u64 = tails.iter().map(|(_, bit)| bit).sum();
                self.meter.spend(pairs.len() / 2)?;
                for &(_, from, into) in &pairs {
                    let open @ 1.. = self.sieve.at(from, first) & all else { continue };
                    for &(tail, bit) in tails.iter().filter(|(_, bit)| open & bit != 0) {
                        self.memo
                            .iter_mut()
                            .filter(|memo| memo.len() > MEMO_ENTRIES)
                            .for_each(Set::clear);
                        self.bit = bit;
                        self.leads(from, into, tail)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// A pair, behind the first level that either of its nodes tests.
    fn place(&self, from: NodeId, into: NodeId) -> Placed {
        (self.diagram.level(from).min(self.diagram.level(into)), from, into)
    }

    /// Replaces `pairs` with what remains of them for each value of the cells before `first`.
    fn descend(&mut self, pairs: &mut BTreeSet<Placed>, first: u32) -> Result<()> {
        while let Some(&(level, from, into)) = pairs.first().filter(|pair| pair.0 < first) {
            pairs.pop_first();
            let skipped: [Edge; 1] = [(0, from)];
            let edges =
                if self.diagram.level(from) == level { self.diagram.edges(from) } else { &skipped };
            for &(value, child) in edges {
                pairs.insert(self.place(child, self.diagram.child(into, level, value)));
            }
            self.meter.spend(4 * edges.len())?;
            self.meter.borrow(ITEM * pairs.len())?;
        }
        Ok(())
    }

    /// Requires that `tail` leads from every state of `from`, which is not empty, only to states of
    /// `into`. It goes by the values of the first cell that matters.
    fn leads(&mut self, from: NodeId, into: NodeId, tail: u32) -> Result<()> {
        require!(tail != DONE || into != EMPTY, "a layer {}", self.otherwise);
        let (diagram, touched) = (self.diagram, (tail != DONE).then(|| self.tails[tail]));
        let tested: u32 = diagram.level(from).min(diagram.level(into));
        let level: u32 = touched.map_or(tested, |next| tested.min(next.0));
        let edges = if diagram.level(from) == level { diagram.edges(from) } else { &[(0, from)] };
        self.meter.borrow(ITEM * (self.memo[0].len() + self.memo[1].len()))?;
        let follow = |walk: &mut Self, child: NodeId, next: u32, rest: u32| {
            let target: NodeId = diagram.child(into, level, next);
            let question = (u64::from(child) << 32 | u64::from(target), rest);
            let memo = &mut walk.memo[usize::from(rest != DONE && rest >= walk.old_tails)];
            let is_new: bool = (rest != DONE || child != target) && memo.insert(question);
            if is_new { walk.leads(child, target, rest) } else { Ok(()) }
        };
        let is_open = |walk: &Self, edge: Edge| walk.sieve.along(level, edge) & walk.bit != 0;
        let here = touched.filter(|next| next.0 == level);
        if let Some((_, Relation::Pairs(pairs), rest)) = here
            && pairs.len() < edges.len()
        {
            self.meter.spend(1 + pairs.len())?;
            return pairs.iter().try_for_each(|&(value, next)| {
                let child: NodeId = diagram.child(from, level, value);
                if is_open(self, (value, child)) { follow(self, child, next, rest) } else { Ok(()) }
            });
        }
        self.meter.spend(1 + edges.len())?;
        for &(value, child) in edges {
            let first: usize = self.values.len();
            match here {
                _ if !is_open(self, (value, child)) => {}
                None => follow(self, child, value, tail)?,
                Some((_, relation, rest)) => {
                    self.meter.image(relation, value, &mut self.queues, &mut self.values)?;
                    for next in first..self.values.len() {
                        follow(self, child, self.values[next], rest)?;
                    }
                    self.values.truncate(first);
                }
            }
        }
        Ok(())
    }
}
