//! The bounds that an absence argument never uses.
//!
//! **Statement.** If an argument is accepted, its claim also holds for the model in which all the
//! bounds that [`unused_bounds`] lists are raised at once, to any values or to `unlimited`.
//!
//! **Why it is sound.** A model's code cannot read a bound, and raising one leaves the prefix legal.
//! So it is enough that each timeline of the larger model is still matched by a path of the *same*
//! cell system, within the depth. A bound enters that system in few places:
//!
//! - `events` only sets the depth, and a closed argument covers every depth.
//! - `messages` stands only in the relations on `Flight`.
//! - `partitions` stands nowhere, since new partitions have no move.
//! - `heals` matters only if it keeps the partition at the start from healing.
//! - Any other budget stands in the relations on its own cell. Besides, if it is 0, its events are
//!   left out of the chart and the moves. So it is unused if it is not 0 and its cell is ignored.
//! - A drop or a duplicate changes only the cells that count messages and its own budget, which
//!   nothing else reads. If no such cell is tracked, it is matched by no move at all, whatever its
//!   budget. The same goes for a drop in a lossless argument.
//!
//! `time` is never listed, since the chart is run for each clock value up to it. A persistent
//! network allows no drops or duplicates, so there the larger model would not exist.
//!
//! **Example.** A closed argument that tracks only the parts, for a model with `crashes = 1` and
//! `restarts = 0`, holds for any number of events, messages and crashes. It says nothing about
//! restarts, because none was charted.

use murphy_formats::argument::Cell;
use murphy_formats::mph::Network;

use super::chart::Chart;
use super::effects::budget_cell;
use super::problem::Problem;
use super::system::System;
use crate::semantics::mph::Budget;

/// The names of the bounds that can be raised, once a rule has settled `problem`.
pub fn unused_bounds(problem: &Problem) -> Vec<&'static str> {
    let (model, system) = (problem.chart.model, &problem.system);
    let mut unused = Vec::new();
    if model.strands {
        return unused;
    }
    if problem.depth.is_none() {
        unused.push("events");
    }
    for budget in model.bounds.listed_budgets() {
        if is_unused(&problem.chart, system, budget) {
            unused.push(budget.name());
        }
    }
    if !system.tracks(Cell::Flight) {
        unused.push("messages");
    }
    unused
}

fn is_unused(chart: &Chart, system: &System, budget: Budget) -> bool {
    let model = chart.model;
    let is_uncounted = model.bounds.allows(budget) && !system.tracks(budget_cell(budget));
    let has_faults = model.network != Network::Persistent;
    let sees_faults = system.cells.items().iter().any(|&cell| System::counts_messages(cell));
    match budget {
        Budget::Partitions => true,
        Budget::Heals => !chart.is_cut_for_ever(),
        Budget::Crashes | Budget::Restarts | Budget::Timers => is_uncounted,
        Budget::Duplicates => has_faults && (is_uncounted || !sees_faults),
        Budget::Drops => has_faults && (is_uncounted || !sees_faults || system.lossless),
    }
}
