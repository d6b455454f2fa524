//! The layers of a `sets` argument, and the three questions that the rule asks about them.
//!
//! All three are one question: does a move lead from one set only into another? A set misses a box
//! exactly when the box, taken as a move, leads from it only into the empty set.

#[cfg(test)]
mod tests;

use murphy_formats::argument::Cell;
use murphy_formats::{Result, require};

use super::diagram::{Diagram, EMPTY, TERMINAL, Vertex};
use super::sweep::{Candidate, Inclusion, sweep};
use crate::Limits;
use crate::base::threads;
use crate::cells::problem::Problem;
use crate::cells::relation::{Level, Move, Queues, StateBox};
use crate::cells::system::CellValues;

/// Below this many bytes of diagram, threads cost more than they save.
const SMALL_DIAGRAM: usize = 1_500_000;

/// A move that leads from a layer to where it may not, or a box that a layer meets.
#[derive(Clone, Copy)]
pub struct Escape {
    /// The layer.
    pub layer: usize,
    /// The position of the move or box among those that were asked about.
    pub position: usize,
}

/// The sets of an argument.
pub struct Layers<'a> {
    /// The layers are its roots.
    pub diagram: Diagram,
    /// The values that the diagram gives to queues.
    pub queues: &'a Queues,
    pub limits: &'a Limits,
    /// Whether there is one layer, which is its own next layer.
    is_inductive: bool,
    /// The level of `Events`, if that is tracked.
    events: Option<Level>,
    threads: usize,
}

impl<'a> Layers<'a> {
    /// Reads as many layers as `problem` needs.
    pub fn parse(problem: &'a Problem, bulk: &[u8]) -> Result<Self> {
        let Problem { chart, system, depth, .. } = problem;
        let diagram = Diagram::parse(bulk, &system.largest_values(chart))?;
        let events = system.cells.find(&Cell::Events);
        let count = diagram.roots.len();
        let is_inductive = depth.is_none() || events.is_some();
        let last = if is_inductive { 0 } else { depth.unwrap_or(0) };
        let fits = (count as u64).checked_sub(1) == Some(last);
        require!(fits, "the last layer must be layer {last}, but the diagram has {count} in all");
        let limits = &chart.model.limits;
        let threads = if bulk.len() < SMALL_DIAGRAM { 1 } else { limits.jobs.max(1) };
        Ok(Self { diagram, queues: &system.queues, limits, is_inductive, events, threads })
    }

    /// The layer that moves must lead into from `layer`.
    pub fn next(&self, layer: usize) -> usize {
        if self.is_inductive { layer } else { layer.strict_add(1) }
    }

    /// Whether layer 0 holds `state`.
    pub fn first_contains(&self, state: &CellValues) -> bool {
        let mut vertex = self.diagram.roots[0];
        for (level, &value) in state.with_ids() {
            vertex = self.diagram.child(vertex, level, value);
        }
        vertex == TERMINAL
    }

    /// A layer that meets one of `boxes`, if any does.
    pub fn any_meets(&self, boxes: &[&StateBox]) -> Result<Option<Escape>> {
        self.find_escape(0..self.diagram.roots.len(), boxes, |_| EMPTY)
    }

    /// A layer that has a next layer and meets one of `boxes`, if any does.
    pub fn any_before_last_meets(&self, boxes: &[&StateBox]) -> Result<Option<Escape>> {
        self.find_escape(self.before_last(), boxes, |_| EMPTY)
    }

    /// A layer from which one of `moves` leads to a state that the next layer lacks, if any has one.
    pub fn any_leads_out_of_next(&self, moves: &[&Move]) -> Result<Option<Escape>> {
        self.find_escape(self.before_last(), moves, |layer| self.diagram.roots[self.next(layer)])
    }

    /// What remains of a set that moves lead `into`, where the cell at `level` gets `value`. This is
    /// the one place where fewer events may stand in for more.
    #[inline]
    pub fn target(&self, into: Vertex, level: Level, value: u32) -> Vertex {
        match self.diagram.edge_at_most(into, level, value) {
            Some(edge) if edge.value == value || self.events == Some(level) => edge.child,
            Some(_) | None => EMPTY,
        }
    }

    fn before_last(&self) -> impl Iterator<Item = usize> {
        let count = self.diagram.roots.len();
        (0..count).filter(move |&layer| self.next(layer) < count)
    }

    /// Looks for a move that leads from one of `layers` out of the set that `into` gives for it.
    ///
    /// The moves are sorted and dealt out to the threads. Each thread reports the first of its own
    /// that escapes, and the first of those is the result, so it does not depend on the threads.
    fn find_escape(
        &self,
        layers: impl Iterator<Item = usize>,
        moves: &[&Move],
        into: impl Fn(usize) -> Vertex,
    ) -> Result<Option<Escape>> {
        let inclusion =
            |layer| Inclusion { layer, from: self.diagram.roots[layer], into: into(layer) };
        let inclusions: Vec<Inclusion> = layers.map(inclusion).collect();
        let candidate = |position: usize| Candidate { position, relations: moves[position] };
        let mut sorted: Vec<Candidate> = (0..moves.len()).map(candidate).collect();
        sorted.sort_by_key(Candidate::first_level);

        let deal = |thread| sorted.iter().copied().skip(thread).step_by(self.threads).collect();
        let shares: Vec<Vec<Candidate>> = (0..self.threads).map(deal).collect();
        let results = threads::map(&shares, self.threads, |share| sweep(self, &inclusions, share));
        let rank = |escape: &Escape| (candidate(escape.position).first_level(), escape.position);
        let escapes = results.iter().flatten().flatten().copied();
        if let Some(first) = escapes.min_by_key(rank) {
            return Ok(Some(first));
        }
        // There is no escape only if every thread has finished its share.
        for result in results {
            result?;
        }
        Ok(None)
    }
}
