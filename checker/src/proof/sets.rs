//! The `sets` rule.
//!
//! If the initial state is in S0, no Si before the last meets an uncharted or failure box, and every
//! move leads from Si into Si+1, then Si holds every state reached in i moves. So if no Si meets a
//! property box either, no timeline within that depth is one that is looked for. If there is a
//! single set, which meets no box and which every move leads into from itself, none at any depth is.
//!
//! One recursion over pairs of nodes checks all of that, and builds nothing: a set avoids a box
//! exactly when the box, taken as a move, leads from it into the empty set.

use murphy_formats::argument::{Argument, Cell};

use super::chart::Chart;
use super::diagram::{Diagram, EMPTY, Edge, NodeId, TERMINAL};
use super::moves::Moves;
use super::system::{Move, Queues, Relation, System};
use super::{Aim, split, within};
use crate::error::require;
use crate::intern::{Numbering, Set};
use crate::{Error, Limits};

/// Below this many edges, threads cost more than they save.
const SMALL_DIAGRAM: usize = 200_000;
/// The memo is emptied between moves once it holds this many entries.
const MEMO_ENTRIES: usize = 3 << 20;

/// Checks `argument` for `depth` moves, or with none for every depth.
pub fn check(
    chart: &Chart,
    system: &System,
    aim: &Aim,
    argument: &Argument,
    depth: Option<u64>,
    limits: &Limits,
) -> Result<(), Error> {
    let diagram = Diagram::parse(argument.bulk, &largest_values(chart, system))?;
    let layers: &[NodeId] = &diagram.roots;
    let needed = depth.unwrap_or(0);
    require!(
        layers.len().checked_sub(1) == needed.try_into().ok(),
        "the layers are not those of depth {needed}"
    );
    let initial = (0..).zip(system.clone().initial(chart));
    let end = initial.fold(layers[0], |node, (level, value)| diagram.child(node, level, value));
    require!(end == TERMINAL, "the first layer lacks the initial state");

    let steps: Vec<(NodeId, NodeId)> = match depth {
        Some(_) => layers.windows(2).map(|pair| (pair[0], pair[1])).collect(),
        None => vec![(layers[0], layers[0])],
    };
    let leads = |pairs: Vec<(NodeId, NodeId)>, moves: Vec<&Move>| {
        all_lead(&diagram, &system.queues, &pairs, &moves, limits)
    };
    let properties = split::certified(chart, system, aim, &argument.head.splits)?;
    let every = layers.iter().map(|&layer| (layer, EMPTY)).collect();
    require!(leads(every, properties.iter().collect())?, "a layer meets a property's box");
    let moves = Moves::new(chart, system, aim);
    let stepping = steps.iter().map(|&(layer, _)| (layer, EMPTY)).collect();
    require!(leads(stepping, moves.step_boxes())?, "a layer has a failing or uncharted step");
    let moves = moves.moves.iter().map(|(_, relations)| relations).collect();
    require!(leads(steps, moves)?, "a move leads out of the next layer");
    Ok(())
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

/// Whether each move leads from the first of each pair into the second. Threads share out the moves.
fn all_lead(
    diagram: &Diagram,
    queues: &Queues,
    pairs: &[(NodeId, NodeId)],
    moves: &[&Move],
    limits: &Limits,
) -> Result<bool, Error> {
    let sweep = |share: usize, shares: usize| {
        let mine = moves.iter().copied().skip(share).step_by(shares);
        Walk::new(diagram, queues, limits).sweep(pairs.to_vec(), mine)
    };
    if diagram.size() < SMALL_DIAGRAM || limits.jobs < 2 {
        return sweep(0, 1);
    }
    let shares: Vec<usize> = (0..limits.jobs).collect();
    let results = crate::parallel::map(&shares, limits.jobs, |&share| sweep(share, limits.jobs));
    results.into_iter().try_fold(true, |all, result| Ok(result? && all))
}

/// What remains of a move: the level and relation of its next cell, and the number of the rest.
type Tail<'a> = (u32, &'a Relation, u32);
/// The number of the tail with no relation left.
const DONE: u32 = u32::MAX;

struct Walk<'a> {
    diagram: &'a Diagram,
    queues: Queues,
    tails: Numbering<Tail<'a>>,
    /// The questions that have been asked. Any "no" ends the walk, so each was answered "yes".
    memo: Set<(u64, u32)>,
    values: Vec<u32>,
    work: usize,
    max_work: u64,
}

impl<'a> Walk<'a> {
    fn new(diagram: &'a Diagram, queues: &Queues, limits: &Limits) -> Self {
        let (tails, memo) = (Numbering::default(), Set::default());
        Self {
            diagram,
            queues: queues.clone(),
            tails,
            memo,
            values: Vec::new(),
            work: 0,
            max_work: limits.work,
        }
    }

    /// Goes down the levels, following both nodes of each pair along equal values, since a move
    /// changes nothing before its first cell. There, each move is asked about each pair.
    fn sweep(
        mut self,
        mut pairs: Vec<(NodeId, NodeId)>,
        moves: impl Iterator<Item = &'a Move>,
    ) -> Result<bool, Error> {
        let (diagram, mut starts) = (self.diagram, Vec::<(u32, u32)>::new());
        for relations in moves {
            let link = |rest: u32, (level, relation): &'a (u32, Relation)| {
                self.tails.number((*level, relation, rest))
            };
            let tail = relations.iter().rev().fold(DONE, link);
            starts.push((relations.first().map_or(0, |first| first.0), tail));
        }
        starts.sort_unstable();
        starts.dedup();
        let mut level: u32 = 0;
        for (first, tail) in starts {
            while level < first {
                let mut next: Vec<(NodeId, NodeId)> = Vec::new();
                for &(from, into) in &pairs {
                    let skipped = [(0, from)];
                    let edges =
                        if diagram.level(from) == level { diagram.edges(from) } else { &skipped };
                    next.extend(
                        edges
                            .iter()
                            .map(|&(value, child)| (child, diagram.child(into, level, value))),
                    );
                }
                self.spend(next.len())?;
                next.sort_unstable();
                next.dedup();
                (pairs, level) = (next, level + 1);
            }
            for &(from, into) in &pairs {
                if self.memo.len() > MEMO_ENTRIES {
                    self.memo.clear();
                }
                if !self.leads_at(from, into, tail)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn spend(&mut self, work: usize) -> Result<(), Error> {
        self.work += work;
        within(self.work, self.max_work, "units of work")
    }

    /// Whether `tail` leads from every state of `from` only to states of `into`.
    #[inline]
    fn leads(&mut self, from: NodeId, into: NodeId, tail: u32) -> Result<bool, Error> {
        let question = (u64::from(from) << 32 | u64::from(into), tail);
        if from == EMPTY || (tail == DONE && from == into) || !self.memo.insert(question) {
            return Ok(true);
        }
        self.leads_at(from, into, tail)
    }

    /// The same, for a `from` that is not empty, by the values of the first cell that matters.
    fn leads_at(&mut self, from: NodeId, into: NodeId, tail: u32) -> Result<bool, Error> {
        if tail == DONE && into == EMPTY {
            return Ok(false);
        }
        let diagram = self.diagram;
        let touched: Option<Tail> = (tail != DONE).then(|| self.tails[tail]);
        let level = diagram
            .level(from)
            .min(diagram.level(into))
            .min(touched.map_or(u32::MAX, |next| next.0));
        let skipped = [(0, from)];
        let edges: &[Edge] =
            if diagram.level(from) == level { diagram.edges(from) } else { &skipped };
        self.spend(1)?;
        match touched.filter(|next| next.0 == level) {
            None => self.all(edges, |walk, (value, child)| {
                walk.leads(child, diagram.child(into, level, value), tail)
            }),
            Some((_, Relation::Pairs(pairs), rest)) if pairs.len() < edges.len() => {
                self.all(pairs, |walk, (value, next)| {
                    walk.leads(
                        diagram.child(from, level, value),
                        diagram.child(into, level, next),
                        rest,
                    )
                })
            }
            Some((_, relation, rest)) => self.all(edges, |walk, (value, child)| {
                let below = walk.values.len();
                relation.image(value, &mut walk.queues, &mut walk.values)?;
                while walk.values.len() > below {
                    let next =
                        walk.values.pop().map_or(EMPTY, |next| diagram.child(into, level, next));
                    if !walk.leads(child, next, rest)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }),
        }
    }

    #[inline]
    fn all(
        &mut self,
        pairs: &[(u32, u32)],
        test: impl Fn(&mut Self, (u32, u32)) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        self.work += pairs.len();
        for &pair in pairs {
            if !test(self, pair)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
