//! The `sets` rule.
//!
//! If the initial state is in S0, no Si before the last meets an uncharted or failure box, and every
//! move leads from Si into Si+1, then Si holds every state reached in i moves. So if no Si meets a
//! property box either, no timeline within that depth is one that is looked for. If there is a
//! single set, which meets no box and which every move leads into from itself, none at any depth is.
//!
//! One recursion over pairs of nodes checks all of that, and builds nothing: a set avoids a box
//! exactly when the box, taken as a move, leads from it into the empty set.

use super::diagram::{Diagram, EMPTY, Edge, NodeId, TERMINAL};
use super::*;
use crate::parallel;

/// Below this many bytes of diagram, threads cost more than they save.
const SMALL_DIAGRAM: usize = 600_000;
/// The memo is emptied between moves once it holds this many entries.
const MEMO_ENTRIES: usize = 3 << 20;

/// A set, and the one that moves must lead into from it.
type Pair = (NodeId, NodeId);

pub(super) fn check(Case { chart, system, aim, argument, depth }: Case) -> Result<()> {
    let diagram = &Diagram::parse(argument.bulk, &largest_values(chart, system))?;
    let (layers, last): (&[NodeId], u64) = (&diagram.roots, depth.unwrap_or(0));
    let counted = (layers.len() as u64).checked_sub(1) == Some(last);
    require!(counted, "the layers are not those of depth {last}");
    let initial = (0..).zip(system.clone().initial(chart));
    let end = initial.fold(layers[0], |node, (level, value)| diagram.child(node, level, value));
    require!(end == TERMINAL, "the first layer lacks the initial state");

    let limits: &Limits = &chart.model.limits;
    let threads = if argument.bulk.len() < SMALL_DIAGRAM { 1 } else { limits.jobs.max(1) };
    let require_leads = |pairs: Vec<Pair>, moves: Vec<&Move>, otherwise: &str| -> Result<()> {
        let share = |&thread: &usize| {
            let (queues, meter) = (system.queues.clone(), Meter::new(limits));
            let (tails, memo, values) = Default::default();
            let walk = Walk { diagram, otherwise, queues, tails, memo, values, meter };
            let mine = moves.iter().copied().skip(thread).step_by(threads);
            parallel::isolate(|| walk.sweep(pairs.clone(), mine))
        };
        parallel::map(&Vec::from_iter(0..threads), threads, share).into_iter().collect()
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
    memo: Set<(u64, u32)>,
    values: Vec<u32>,
    meter: Meter,
}

impl<'a> Walk<'a> {
    /// Goes down the levels, following both nodes of each pair along equal values, since a move
    /// changes nothing before its first cell. There, each move is asked about each pair.
    fn sweep(mut self, mut pairs: Vec<Pair>, moves: impl Iterator<Item = &'a Move>) -> Result<()> {
        let mut starts: Vec<(u32, u32)> = Vec::new();
        for relations in moves {
            let link = |rest, (at, relation): &'a (_, _)| self.tails.number((*at, relation, rest));
            let tail: u32 = relations.iter().rev().fold(DONE, link);
            starts.push((relations.first().map_or(0, |first| first.0), tail));
        }
        starts.sort_unstable();
        starts.dedup();
        let mut level: u32 = 0;
        for (first, tail) in starts {
            while level < first {
                (pairs, level) = (self.descend(&pairs, level)?, level + 1);
            }
            for &(from, into) in &pairs {
                if self.memo.len() > MEMO_ENTRIES {
                    self.memo.clear();
                }
                self.leads_at(from, into, tail)?;
            }
        }
        Ok(())
    }

    /// What remains of `pairs` for each value of the cell at `level`.
    fn descend(&mut self, pairs: &[Pair], level: u32) -> Result<Vec<Pair>> {
        let (diagram, mut next) = (self.diagram, Vec::<Pair>::new());
        for &(from, into) in pairs {
            let edges =
                if diagram.level(from) == level { diagram.edges(from) } else { &[(0, from)] };
            let follow = |&(value, child): &Edge| (child, diagram.child(into, level, value));
            next.extend(edges.iter().map(follow));
            self.meter.borrow(size_of::<Pair>() * next.len())?;
        }
        next.sort_unstable();
        self.meter.spend(2 * next.len())?;
        next.dedup();
        Ok(next)
    }

    /// Requires that `tail` leads from every state of `from` only to states of `into`.
    #[inline]
    fn leads(&mut self, from: NodeId, into: NodeId, tail: u32) -> Result<()> {
        self.meter.spend(1)?;
        let question = (u64::from(from) << 32 | u64::from(into), tail);
        if from == EMPTY || (tail == DONE && from == into) || !self.memo.insert(question) {
            return Ok(());
        }
        self.leads_at(from, into, tail)
    }

    /// The same, for a `from` that is not empty, by the values of the first cell that matters.
    fn leads_at(&mut self, from: NodeId, into: NodeId, tail: u32) -> Result<()> {
        require!(tail != DONE || into != EMPTY, "a layer {}", self.otherwise);
        self.meter.spend(1)?;
        self.meter.borrow(ITEM * self.memo.len())?;
        let (diagram, touched) = (self.diagram, (tail != DONE).then(|| self.tails[tail]));
        let tested: u32 = diagram.level(from).min(diagram.level(into));
        let level: u32 = touched.map_or(tested, |next| tested.min(next.0));
        let edges = if diagram.level(from) == level { diagram.edges(from) } else { &[(0, from)] };
        let at = |node: NodeId, value: u32| diagram.child(node, level, value);
        match touched.filter(|next| next.0 == level) {
            None => edges.iter().try_for_each(|edge| self.leads(edge.1, at(into, edge.0), tail)),
            Some((_, Relation::Pairs(pairs), rest)) if pairs.len() < edges.len() => {
                pairs.iter().try_for_each(|to| self.leads(at(from, to.0), at(into, to.1), rest))
            }
            Some((_, relation, rest)) => edges.iter().try_for_each(|&(value, child)| {
                let first: usize = self.values.len();
                self.meter.image(relation, value, &mut self.queues, &mut self.values)?;
                for next in first..self.values.len() {
                    self.leads(child, at(into, self.values[next]), rest)?;
                }
                self.values.truncate(first);
                Ok(())
            }),
        }
    }
}
