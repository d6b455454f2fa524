//! The `list` rule: an inductive invariant, given as a list of whole states.
//!
//! It suits models that give a diagram nothing to share: those of one node, of many nodes and few
//! states, or with a long clock. It has no split trees, and never lists the values of the clock.
//!
//! A listed state has a value for each tracked cell, among which are neither `Clock` nor `Events`.
//! It also has a first time, and divides the times from then on into *periods*, each with a number
//! of events. The list *holds* a state at some time *within* n events if that time is in one of the
//! state's periods, and the period's number is at most n.
//!
//! **Statement.** For depth k, if
//!
//! 1. every numbered message has a tracked cell,
//! 2. the list holds every start within 0 events,
//! 3. nothing that it holds within k events is sought, and
//! 4. from all that it holds within n < k events, each event is charted, does not fail if failures
//!    are sought, and leads to what it holds within n + 1,
//!
//! then the [`Problem`] is settled. For every depth there is one period, events are not counted, and
//! 3 and 4 are required of everything.
//!
//! **Why it is sound.** By 2 and 4, and induction on n ≤ k, the list holds within n events the cells
//! of each cluster that is reached in n. So by 3 none is sought. For 4, [`successors`] follows only
//! the messages that some cell shows to be in flight, which by 1 are all that are. In a
//! [lossless](crate::cells::system) argument the cells may show more, and the same goes for the paths
//! of that relaxation.
//!
//! **Example.** A node arms a timer for time 500, and the clock goes up to 1,000. The list has two
//! states: "armed" from time 0, and "fired" from time 500. Firing leads from the first, at the times
//! 500 to 1,000, to the second at those times.

pub mod costs;
mod listing;
pub mod state;
pub mod successors;

use murphy_formats::argument::{Cell, Head};
use murphy_formats::{Result, reject, require, within};

use self::listing::Listing;
use self::state::{Held, Snapshot, settings_of};
use self::successors::{Sequel, Successors};
use crate::base::threads;
use crate::cells::chart::ClockSpan;
use crate::cells::describe;
use crate::cells::effects::cells_of;
use crate::cells::moves::Origin;
use crate::cells::problem::Problem;

/// The most cells. Following a move recurses once for each that it touches, and the stack is fixed.
pub const MOST_CELLS: u64 = 100_000;

/// Checks that the states in `bulk` settle `problem`.
pub(crate) fn check(problem: &Problem, head: &Head, bulk: &[u8]) -> Result {
    let chart = &problem.chart;
    require_fitting(problem, head)?;
    let listing = Listing::read(problem, bulk)?;

    let mut system = problem.system.clone();

    let now = ClockSpan { first: chart.start.now, last: chart.start.now };
    for (position, initial) in system.initials(chart)?.iter().enumerate() {
        let is_held = listing.holds(&settings_of(initial), now, 0)?;
        require!(is_held, "the list lacks {}", describe::start(chart, position));
    }

    let mut successors = Successors::new(chart, system, problem.sought);
    for (position, held) in listing.periods() {
        let events = u64::from(held.events);
        if problem.depth.is_none_or(|depth| events <= depth) {
            let snapshot = Snapshot::new(chart, &successors, held.cells);
            if let Some(met) = snapshot.first_sought(problem.sought, held.clock)? {
                let property = &chart.model.properties[met.property].name;
                reject!("state {position} of the list is sought for the property {property}");
            }
        }
        if problem.depth.is_none_or(|depth| events < depth) {
            successors.each(chart, held, &mut |sequel| {
                require_held(problem, &listing, position, held, sequel)
            })?;
        }
    }
    Ok(())
}

/// Condition 1, and that the head has nothing for which this rule has no use.
fn require_fitting(Problem { chart, system, .. }: &Problem, head: &Head) -> Result {
    within(head.cells.len(), MOST_CELLS, "cells in a list")?;
    threads::allow_levels(head.cells.len())?;
    require!(head.splits.is_empty(), "a list has no split trees");
    for cell in [Cell::Clock, Cell::Events] {
        require!(!system.tracks(cell), "a list may not track the cell {cell}");
    }
    for message in chart.messages.ids() {
        let is_tracked = cells_of(chart, message).into_iter().any(|cell| system.tracks(cell));
        require!(is_tracked, "a list must track message {message}");
    }
    Ok(())
}

/// Condition 4, for one `sequel` of a period of the state at `position`.
#[inline]
fn require_held(
    Problem { chart, depth, .. }: &Problem,
    listing: &Listing,
    position: u32,
    from: Held,
    sequel: Sequel,
) -> Result {
    let events = if depth.is_some() { u64::from(from.events).strict_add(1) } else { 0 };
    match sequel {
        Sequel::Moves { origin, cells, clock } => require!(
            listing.holds(cells, clock, events)?,
            "{} leads from state {position} out of the list",
            describe::origin(chart, origin)
        ),
        Sequel::Waits { clock } => require!(
            listing.holds(from.cells, clock, events)?,
            "an advance of the clock leads from state {position} out of the list"
        ),
        Sequel::Fails { label, .. } => {
            let step = describe::origin(chart, Origin::Step(label));
            reject!("{step} fails in state {position} of the list")
        }
        Sequel::Lacks { part, state, stimulus } => reject!(
            "state {position} of the list needs the entry of part {part}, state {state} and \
             stimulus {stimulus}, which the chart lacks"
        ),
    }
    Ok(())
}
