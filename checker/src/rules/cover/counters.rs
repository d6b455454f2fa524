//! The counters of an element: the crashes, restarts and timers that are used, and the clock.
//!
//! An element gives a lower bound on each. That is sound because less can do all that more can. A
//! budget that has room at the true value has room at the bound. A step that can happen at the true
//! time has a span that ends no earlier than the bound, and afterwards the clock is at least the
//! start of that span. A counter that is not tracked has the bound 0 for ever.

use murphy_formats::argument::Cell;
use murphy_formats::{Result, reject};

use crate::cells::chart::Label;
use crate::cells::effects::budget_cell;
use crate::semantics::cluster::Cluster;
use crate::semantics::mph::{Bounds, Budget};

/// A lower bound on each counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counters {
    /// The crashes that are used.
    pub crashes: u32,
    /// The restarts that are used.
    pub restarts: u32,
    /// The firings of timers that are used.
    pub timers: u32,
    /// The clock.
    pub clock: u32,
}

impl Counters {
    /// The counter that `cell` is, if it is one.
    pub fn of_cell(&mut self, cell: Cell) -> Option<&mut u32> {
        let counters = [
            (budget_cell(Budget::Crashes), &mut self.crashes),
            (budget_cell(Budget::Restarts), &mut self.restarts),
            (budget_cell(Budget::Timers), &mut self.timers),
            (Cell::Clock, &mut self.clock),
        ];
        counters.into_iter().find(|(own, _)| *own == cell).map(|(_, counter)| counter)
    }

    /// Whether these bounds admit all that `other` does.
    #[inline]
    pub fn is_at_most(&self, other: &Self) -> bool {
        self.crashes <= other.crashes
            && self.restarts <= other.restarts
            && self.timers <= other.timers
            && self.clock <= other.clock
    }
}

/// The counters that an argument tracks, each budget with its bound.
#[derive(Clone, Copy, Debug)]
pub struct Tracked {
    crashes: Option<u32>,
    restarts: Option<u32>,
    timers: Option<u32>,
    clock: bool,
}

impl Tracked {
    /// The counters among `cells`, of which all the others must be parts.
    pub fn new(bounds: &Bounds, cells: &[Cell]) -> Result<Self> {
        for &cell in cells {
            if !matches!(cell, Cell::Part(_)) && Counters::default().of_cell(cell).is_none() {
                reject!("a cover may not track the cell {cell}");
            }
        }
        let bound =
            |budget| bounds.budgets[budget].filter(|_| cells.contains(&budget_cell(budget)));
        Ok(Self {
            crashes: bound(Budget::Crashes),
            restarts: bound(Budget::Restarts),
            timers: bound(Budget::Timers),
            clock: cells.contains(&Cell::Clock),
        })
    }

    /// The counters of `cluster`.
    pub fn of(&self, cluster: &Cluster) -> Counters {
        let used = |bound: Option<u32>, budget| bound.map_or(0, |_| cluster.used[budget]);
        Counters {
            crashes: used(self.crashes, Budget::Crashes),
            restarts: used(self.restarts, Budget::Restarts),
            timers: used(self.timers, Budget::Timers),
            clock: if self.clock { cluster.now } else { 0 },
        }
    }

    /// The bounds after a step with `label`, unless the bounds before it rule it out.
    #[inline]
    pub fn after(&self, label: &Label, mut counters: Counters) -> Option<Counters> {
        if label.crashes {
            counters.crashes = use_one(counters.crashes, self.crashes)?;
        }
        if label.charges == Some(Budget::Restarts) {
            counters.restarts = use_one(counters.restarts, self.restarts)?;
        }
        if label.charges == Some(Budget::Timers) {
            counters.timers = use_one(counters.timers, self.timers)?;
        }
        if let (Some(span), true) = (label.clock, self.clock) {
            if counters.clock > span.last {
                return None;
            }
            counters.clock = counters.clock.max(span.first);
        }
        Some(counters)
    }
}

/// What is used of a budget after one more use, if it has room for that.
fn use_one(used: u32, bound: Option<u32>) -> Option<u32> {
    match bound {
        None => Some(used),
        Some(bound) => (used < bound).then(|| used.strict_add(1)),
    }
}
