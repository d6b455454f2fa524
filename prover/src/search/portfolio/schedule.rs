//! Which engines run, and what share of the work each gets.
//!
//! Every share that goes to a loser is wasted, so the shares follow what tends to win. They depend
//! only on the model, the race's clock and whether a timeline is known, never on real time.

use std::ops::Range;

use murphy_checker::semantics::mph::{Model, Network};

use crate::search::Task;
use crate::search::diagrams::order::Order;
use crate::search::portfolio::handle::MILLISECOND;
use crate::walk::Goal;
use WeightSchedule::{Steady, Tires, WarmsUp};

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
    #[value(alias = "explicit")]
    Bfs,
    /// Saturate a decision diagram; where depth matters, layers take over
    Saturation,
    /// Build a decision diagram for each depth
    Layers,
    /// Unroll to a formula for the SAT solver; proves safety only up to an `events` bound
    #[value(alias = "sat")]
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
    /// Saturation in this order. It goes on as layers once depth matters.
    Saturation(Order),
    /// Layers in this order.
    Layers(Order),
    /// SAT unrolling.
    Unrolled,
}

/// A plan with its share of the work.
#[derive(Clone, Copy, Debug)]
pub struct EngineConfig {
    /// What it runs.
    pub plan: Plan,
    /// When it joins, in milliseconds of the race's clock.
    joins: u64,
    /// Its weight while no timeline is known, and once one is.
    weights: [u64; 2],
    temper: WeightSchedule,
}

/// How a lane's weight changes as the race goes on.
#[derive(Clone, Copy, Debug)]
enum WeightSchedule {
    Steady,
    /// It wins early or not at all. Its weight has halved after this many milliseconds.
    Tires(u64),
    /// It is a second choice, which starts at a quarter of its weight.
    WarmsUp,
}

/// A lane of this weight does one unit of work for each of the race's clock.
const FULL: u64 = 32;
/// The milliseconds in which a second choice reaches its whole weight.
const WARM: u64 = 400;
/// A `messages` cap up to this is probably what keeps the model small.
const TIGHT_CAP: u32 = 12;

impl EngineConfig {
    /// Whether it is worth keeping the race going for, while a timeline is known or while none is.
    /// The long shots are not: once the others have left, they could run for ever.
    pub fn serves(&self, bounded: bool) -> bool {
        let long_shot =
            self.plan == Plan::Sampling || (self.plan == Plan::Unrolled && self.joins > 0);
        self.weights[usize::from(bounded)] > 0 && !long_shot
    }

    /// The work that it may do in the round that takes the span `clock`.
    pub fn share(&self, clock: &Range<u64>, bounded: bool) -> u64 {
        let now = clock.start / MILLISECOND;
        let weight = if now < self.joins { 0 } else { self.weights[usize::from(bounded)] };
        let share = (clock.end - clock.start) * weight / FULL;
        match self.temper {
            Steady => share,
            Tires(patience) => share / (1 + now / patience).min(FULL),
            WarmsUp => share * now.clamp(WARM / 4, WARM) / WARM,
        }
    }
}

/// The lanes of a race on `task`. Of two that finish in one round, the earlier wins.
pub fn entrants(engine: Engine, model: &Model, task: &Task) -> Vec<EngineConfig> {
    let alone = |plan: Plan| EngineConfig { plan, joins: 0, weights: [FULL; 2], temper: Steady };
    let mut entrants: Vec<EngineConfig> = match engine {
        Engine::Portfolio => portfolio(model),
        Engine::Closure => vec![alone(Plan::Closure)],
        Engine::Bfs => vec![alone(Plan::Breadth)],
        Engine::Saturation => vec![
            alone(Plan::Saturation(Order::Sender)),
            alone(Plan::Saturation(Order::Recipient)),
            // Saturation may never end on a relaxation in which a violation is only a few moves away.
            EngineConfig { joins: 200, weights: [4, 0], ..alone(Plan::Layers(Order::Sender)) },
        ],
        Engine::Layers => [Order::Sender, Order::Recipient].map(Plan::Layers).map(alone).into(),
        Engine::Unrolled => vec![alone(Plan::Unrolled)],
    };
    match task.goal {
        Some(Goal::Violation(_)) => {}
        // Closure finds nothing, so it needs a partner to show that a `reachable` is reached.
        Some(_) if engine == Engine::Closure => entrants.push(alone(Plan::Breadth)),
        Some(_) => {}
        None => entrants.retain(|entrant| {
            !matches!(entrant.plan, Plan::Sampling | Plan::Closure | Plan::Unrolled)
        }),
    }
    entrants
}

fn portfolio(model: &Model) -> Vec<EngineConfig> {
    // Order and a tight cap tie the whole network together, and few relaxations survive that.
    let tight = model.bounds.messages.is_some_and(|cap| cap <= TIGHT_CAP);
    let exact = model.strands || model.network == Network::Fifo || tight;
    let lanes = if exact {
        [
            (Plan::Closure, 0, [8, 0], Tires(20)),
            (Plan::Saturation(Order::Sender), 4, [1, 1], Steady),
            (Plan::Saturation(Order::Recipient), 2_000, [1, 1], Steady),
            (Plan::Breadth, 0, [FULL, FULL], Tires(2_000)),
            (Plan::Layers(Order::Sender), 1_000, [1, 0], Steady),
            (Plan::Sampling, 0, [12, 0], Tires(8)),
            (Plan::Unrolled, 4_000, [1, 1], Steady),
        ]
    } else {
        [
            (Plan::Closure, 0, [2 * FULL, 0], Tires(1_000)),
            (Plan::Saturation(Order::Sender), 1, [FULL, FULL], Steady),
            (Plan::Saturation(Order::Recipient), 20, [8, 10], WarmsUp),
            (Plan::Breadth, 1, [14, 16], WarmsUp),
            (Plan::Layers(Order::Sender), 10, [8, 0], WarmsUp),
            (Plan::Sampling, 0, [12, 0], Tires(8)),
            (Plan::Unrolled, 2_000, [1, 2], Steady),
        ]
    };
    lanes.map(|(plan, joins, weights, temper)| EngineConfig { plan, joins, weights, temper }).into()
}
