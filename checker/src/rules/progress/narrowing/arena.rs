//! The exact moves of a model, and what each means for fairness.
//!
//! A system is *exact* if it is not lossless, and tracks every cell that can disable an event. By
//! [`effects`](crate::cells::effects), a move is then enabled in a state just if one of its events is.
//! New partitions have no moves, so the bounds must leave a healing for each: see
//! [`exact`](crate::cells::exact).

use murphy_formats::argument::Cell;
use murphy_formats::ids::Id;
use murphy_formats::{Result, require, within};

use super::super::walk::Walk;
use crate::base::threads;
use crate::cells::chart::{Chart, ObligationId};
use crate::cells::effects::{Fault, budget_cell, queue_of};
use crate::cells::exact::Cause;
use crate::cells::moves::Origin;
use crate::cells::problem::Problem;
use crate::cells::relation::{Level, Move, Named};
use crate::cells::system::{CellValues, System};
use crate::rules::sets::diagram::Diagram;
use crate::semantics::mph::{Budget, Network, Progress, ProgressKind};

/// The most cells. An image recurses a few times for each, and the stack is fixed.
const MOST_LEVELS: u64 = 10_000;
const CALLS_PER_LEVEL: usize = 8;

/// A move that is no fault.
#[derive(Clone)]
pub struct Calm {
    /// The move.
    pub relations: Move,
    /// The obligation whose event it is. For a `possible`, each move has a strong one of its own.
    pub serves: Option<ObligationId>,
    /// Whether that is weak.
    pub is_weak: bool,
    /// Whether it is a timer that must wait until no delivery is enabled.
    pub waits: bool,
    /// All the obligations that it meets.
    pub(super) meets: Vec<ObligationId>,
    /// The level of the node whose step it is. Only that node's steps meet the same obligations.
    pub(super) node: Option<Level>,
    /// Whether it is a delivery.
    pub(super) holds_timers_up: bool,
}

/// All that the instances of a property have in common.
pub struct Arena<'a> {
    /// The property.
    pub property: &'a Progress,
    /// Every move.
    pub moves: Vec<Move>,
    /// Those that are no faults, in the same order.
    pub calm: Vec<Calm>,
    pub(super) chart: &'a Chart<'a>,
    pub(super) system: System,
    pub(super) largest: CellValues,
    /// Its first root is the closed set.
    pub(super) diagram: Diagram,
    pub(super) starts: Vec<(&'a Walk<'a>, CellValues)>,
}

impl<'a> Arena<'a> {
    /// That of the closed set in `bulk`, if the system of `problem` is exact. Its chart must name
    /// obligations, and begin at `starts`.
    pub fn new(
        problem: &'a Problem<'a>,
        property: &'a Progress,
        starts: &'a [Walk<'a>],
        bulk: &[u8],
    ) -> Result<Self> {
        let (chart, mut system) = (&problem.chart, problem.system.clone());
        require_exact(chart, &system)?;
        within(system.cells.len(), MOST_LEVELS, "cells in a proof of progress")?;
        threads::allow_levels(system.cells.len().strict_mul(CALLS_PER_LEVEL))?;
        let largest = system.largest_values(chart);
        let diagram = Diagram::parse(bulk, &largest)?;
        let starts = starts.iter().zip(system.initials(chart)?).collect();

        let named = problem.moves()?.moves;
        let mut calm: Vec<Calm> =
            named.iter().filter_map(|it| as_calm(problem, property, it)).collect();
        if property.kind == ProgressKind::Possible {
            for (position, calm) in calm.iter_mut().enumerate() {
                let own = ObligationId::at(position);
                (calm.serves, calm.is_weak, calm.meets) = (Some(own), false, vec![own]);
            }
        }
        let moves = named.into_iter().map(|it| it.relations).collect();
        Ok(Self { property, moves, calm, chart, system, largest, diagram, starts })
    }
}

fn require_exact(chart: &Chart, system: &System) -> Result {
    let bounds = &chart.model.bounds;
    require!(!system.lossless, "a proof of progress may not be lossless");
    require!(!bounds.allow_lasting_partition(), "a partition may last, which needs a listing");
    let mut needed = vec![Cell::Clock];
    needed.extend(chart.start.partition.as_ref().map(|_| Cell::Cut));
    needed.extend(bounds.messages.map(|_| Cell::Flight));
    // No move uses the other two budgets, nor one that is 0.
    let is_counted = |&budget: &Budget| {
        !matches!(budget, Budget::Partitions | Budget::Heals)
            && bounds.budgets[budget].is_some_and(|most| most > 0)
    };
    needed.extend(Budget::ALL.into_iter().filter(is_counted).map(budget_cell));
    needed.extend(chart.messages.ids().map(|message| match chart.model.network {
        Network::Unordered => Cell::Copies(message),
        Network::Fifo => queue_of(chart, message),
        Network::Persistent => Cell::Seen(message),
    }));
    for cell in needed {
        require!(system.tracks(cell), "a proof of progress may not ignore the cell {cell}");
    }
    Ok(())
}

fn as_calm(problem: &Problem, property: &Progress, named: &Named<Origin>) -> Option<Calm> {
    let Problem { chart, system, .. } = problem;
    let labels = &chart.labels;
    let (cause, node) = match named.name {
        Origin::Step(id) => (Cause::Step(id), system.cells.find(&Cell::Part(labels[id].part))),
        Origin::Fault(Fault::Heal) => (Cause::Heal, None),
        Origin::Fault(Fault::Advance(_)) => (Cause::Tick, None),
        Origin::Fault(Fault::Drop(_) | Fault::Duplicate(_)) => return None,
    };
    let serves = cause.serves(labels);
    (!cause.is_fault(labels)).then(|| Calm {
        relations: named.relations.clone(),
        serves,
        is_weak: serves.is_some_and(|it| chart.obligations[it].is_weak(chart.model)),
        waits: property.timely && cause.is_timer(labels),
        meets: serves.into_iter().chain(cause.resets(labels).iter().copied()).collect(),
        node,
        holds_timers_up: cause.holds_timers_up(labels),
    })
}
