//! What deciding a theory may cost. Soundness does not rest on this: a limit ends a check without
//! a verdict, and never changes a clause.
//!
//! Prices are in *lookups*, each about as costly as reading one entry of a table. Sizes are held to
//! the limit on items one at a time, since each is given back before the next frame.

use murphy_formats::{Result, within};

use super::context::Axis;
use super::frame::Frame;
use super::table::TruthTable;
use crate::base::limits::Limits;
use crate::base::meter::Meter;

/// A lookup takes about as long as this many steps of a model's interpreter.
const WORK_PER_LOOKUP: usize = 4;
/// The most quorums that a declared frame may close to. Each generator can double them.
const MOST_DECLARED_QUORUMS: u64 = 4096;
/// These two keep the numbers of variables within 31 bits, however high the limits are.
const MOST_CELLS: u64 = 1 << 28;
const MOST_VARIABLES: u64 = 1 << 30;
/// A cell has two variables and a clause of its own.
const ITEMS_PER_CELL: u64 = 4;
/// Each level of a formula's nesting holds a few tables.
const ITEMS_PER_CONTEXT: u64 = 32;
/// A candidate leaves a value behind at each context of its domain.
const ITEMS_PER_CANDIDATE: u64 = 32;

/// The limits on one piece of work on a theory, and its meter.
pub struct Allowance {
    /// Counts the work.
    pub meter: Meter,
    /// The most items in any one table or list.
    pub items: u64,
    /// The most variables in a circuit.
    pub variables: u64,
    /// The most contexts in the domain of a fixed point whose body is not monotone.
    pub mu_contexts: u64,
}

/// The lookups that one entry of a table takes.
#[derive(Clone, Copy)]
pub(super) struct EntryPrice(usize);

/// A constant, `¬` or a test reads at most one entry.
pub(super) const SIMPLE: EntryPrice = EntryPrice(1);
/// A binary operator reads two entries and looks up two gates.
pub(super) const BINARY: EntryPrice = EntryPrice(4);

/// An atom goes through its arguments to find its cell.
pub(super) fn atom(arguments: usize) -> EntryPrice {
    EntryPrice(arguments.saturating_add(1))
}

/// A modality reads at most the whole of its axis.
pub(super) fn modal(frame: &Frame, axis: Axis) -> EntryPrice {
    EntryPrice(frame.shape().length(axis))
}

/// `latest` does as much as a binary operator at each stage.
pub(super) fn latest(frame: &Frame) -> EntryPrice {
    EntryPrice(frame.stages.saturating_mul(BINARY.0))
}

/// The closed form reads each member of a quorum.
pub(super) fn no_other_leader(frame: &Frame) -> EntryPrice {
    modal(frame, Axis::Points)
}

impl Allowance {
    /// An allowance of which nothing is used.
    pub fn new(limits: &Limits) -> Self {
        Self {
            meter: Meter::new(limits),
            items: limits.items,
            variables: limits.items,
            mu_contexts: limits.mu_contexts,
        }
    }

    /// Counts lookups, and checks the total.
    #[inline]
    pub(crate) fn look_up(&self, lookups: usize) -> Result {
        self.meter.spend(lookups.saturating_mul(WORK_PER_LOOKUP))
    }

    /// Even a formula with no entries to compute takes time to reach.
    #[inline]
    pub(super) fn visit_formula(&self) -> Result {
        self.look_up(1)
    }

    #[inline]
    pub(super) fn compute_entry(&self, price: EntryPrice) -> Result {
        self.look_up(price.0)
    }

    pub(super) fn copy_table(&self, table: &TruthTable) -> Result {
        self.look_up(table.entries().len())
    }

    /// Each context that a formula is evaluated at is handed down to its operands.
    pub(super) fn follow_reads(&self, contexts: usize) -> Result {
        self.look_up(contexts)
    }

    /// Each context sees at most the whole of an axis.
    pub(super) fn look_along(&self, frame: &Frame, axis: Axis, contexts: usize) -> Result {
        self.look_up(contexts.saturating_mul(frame.shape().length(axis)))
    }

    /// A generator is united with each quorum so far, and each union may hold every point.
    pub(super) fn unite_quorums(&self, quorums: usize, points: usize) -> Result {
        let members = quorums.saturating_mul(points);
        self.look_up(members)?;
        within(members, self.items, "members of quorums")
    }

    /// Each of a set's `members` is looked for in each quorum, while so many sets are `kept`.
    pub(super) fn intersect_quorums(&self, frame: &Frame, members: usize, kept: usize) -> Result {
        self.look_up(frame.quorums.len().saturating_mul(members))?;
        within(kept.saturating_mul(frame.points), self.items, "shared points")
    }

    /// Each cell is read from a valuation, or is given its clause.
    pub(super) fn number_cells(&self, cells: usize) -> Result {
        within(cells, (self.items / ITEMS_PER_CELL).min(MOST_CELLS), "cells")?;
        self.look_up(cells)
    }

    pub(super) fn hold_declared_quorums(quorums: usize) -> Result {
        within(quorums, MOST_DECLARED_QUORUMS, "quorums in the union closure")
    }

    pub(super) fn hold_contexts(&self, contexts: usize) -> Result {
        within(contexts, self.items / ITEMS_PER_CONTEXT, "contexts in a frame")
    }

    #[inline]
    pub(super) fn hold_circuit(&self, variables: usize, literals: usize) -> Result {
        within(variables, self.variables.min(MOST_VARIABLES), "nodes in a circuit")?;
        within(literals, self.items, "literals in a circuit")
    }

    pub(super) fn hold_domain(&self, contexts: usize) -> Result {
        within(contexts, self.mu_contexts, "contexts in a nonmonotone fixed point")
    }

    pub(super) fn hold_candidates(&self, candidates: usize) -> Result {
        within(candidates, self.items / ITEMS_PER_CANDIDATE, "candidates for a fixed point")
    }
}
