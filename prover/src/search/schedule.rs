//! Which engines run, and what share of the work each gets.

use std::ops::Range;

use super::Task;
use super::lane::MILLISECOND;
use super::order::Order;
use crate::sample::Target;

/// The engines that a search may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Engine {
    /// Race them all
    #[default]
    #[value(alias = "auto")]
    Portfolio,
    /// Prove each node safe alone, whatever messages it gets; finds no counterexample
    Closure,
    /// Search breadth first, state by state
    Bfs,
    /// Saturate a decision diagram; a counterexample is then minimised by layers
    Saturation,
    /// Build a decision diagram for each depth
    Layers,
    /// Unroll to a formula for the SAT solver; proves safety only up to an `events` bound
    Unrolled,
}

/// An engine with its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// Seeded random timelines.
    Sampling,
    /// Per-node closure.
    Closure,
    /// Breadth-first search.
    Breadth,
    /// Saturation in this order.
    Saturation(Order),
    /// Layers in this order.
    Layers(Order),
    /// SAT unrolling.
    Unrolled,
}

/// A plan with its share of the work.
#[derive(Clone, Copy, Debug)]
pub struct Entrant {
    /// What it runs.
    pub plan: Plan,
    /// When it joins, in milliseconds of the race's clock.
    joins: u64,
    /// Its weight while no timeline is known, and once one is.
    weights: [u64; 2],
}

/// A lane of this weight does one unit of work for each of the race's clock.
const FULL: u64 = 16;

impl Entrant {
    /// Whether it has any use while a timeline is known, or while none is.
    pub fn serves(&self, bounded: bool) -> bool {
        self.weights[usize::from(bounded)] > 0
    }

    /// The work that it may do in the round that takes the span `clock`.
    pub fn share(&self, clock: &Range<u64>, bounded: bool) -> u64 {
        let weight = if clock.start < self.joins * MILLISECOND {
            0
        } else {
            self.weights[usize::from(bounded)]
        };
        // These two either win early or not at all.
        let patience = match self.plan {
            Plan::Sampling => 4 * MILLISECOND,
            Plan::Breadth => 2_000 * MILLISECOND,
            Plan::Closure => 3_000 * MILLISECOND,
            _ => u64::MAX,
        };
        let tiredness = (1 + clock.start / patience).min(16);
        (clock.end - clock.start) * weight / FULL / tiredness
    }
}

/// The lanes of a race on `task`. Of two that finish in one round, the earlier wins.
pub fn entrants(engine: Engine, task: &Task) -> Vec<Entrant> {
    let entrant = |plan: Plan, joins: u64, weights: [u64; 2]| Entrant { plan, joins, weights };
    let alone = |plan: Plan| entrant(plan, 0, [FULL, FULL]);
    let order = [Order::Spoke, Order::Sender, Order::Recipient][super::knob("ORDER") as usize];
    let mut entrants: Vec<Entrant> = match engine {
        Engine::Closure => vec![alone(Plan::Closure)],
        Engine::Bfs => vec![alone(Plan::Breadth)],
        Engine::Saturation => vec![
            entrant(Plan::Saturation(order), 0, [FULL, 0]),
            entrant(Plan::Layers(order), 0, [0, FULL]),
        ],
        Engine::Layers => vec![alone(Plan::Layers(order))],
        Engine::Unrolled => vec![alone(Plan::Unrolled)],
        Engine::Portfolio => vec![
            entrant(Plan::Closure, 0, [FULL, 0]),
            entrant(Plan::Saturation(Order::Spoke), 1, [8, 0]),
            entrant(Plan::Saturation(Order::Sender), 1, [8, 0]),
            entrant(Plan::Breadth, 1, [4, 8]),
            entrant(Plan::Layers(Order::Spoke), 2, [2, 8]),
            entrant(Plan::Layers(Order::Sender), 2, [1, 8]),
            entrant(Plan::Sampling, 0, [FULL, 0]),
            entrant(Plan::Unrolled, 2_000, [1, 1]),
        ],
    };
    match task.target {
        Some(Target::Violation(_)) => {}
        // An engine that proves and cannot find, or the reverse, is given a partner.
        Some(_) if engine == Engine::Closure => entrants.push(alone(Plan::Sampling)),
        Some(_) => {}
        None => entrants.retain(|entrant| {
            matches!(entrant.plan, Plan::Breadth | Plan::Saturation(_) | Plan::Layers(_))
        }),
    }
    entrants
}
