//! The one list of engines: their names, their entry points and their shares of the race.
//!
//! Every share that goes to a loser is wasted, so the shares follow what tends to win. Changing a
//! share, or the order of the list, may change which engine wins, and so a certificate's bytes.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use murphy_checker::semantics::mph::{Model, Network};

use super::schedule::WeightSchedule::{ByChart, ByDepth, ByFrontier, ClosesChart, Hunts};
use super::schedule::{EngineConfig, FULL};
use super::shape;
use crate::Error;
use crate::search::Unit;
use crate::search::covering::Form;
use crate::search::diagrams::Order;
use crate::search::engines::{
    breadth_first, closure, cover, layers, list, sampling, saturation, unrolled,
};
use crate::walk::Goal;

/// The engines that a search may use. Whichever it is, the checker verifies what it finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Engine {
    /// A race of all the others, and of random sampling.
    #[default]
    Portfolio,
    /// Proves each node safe alone, whatever messages it gets. It finds no counterexample.
    Closure,
    /// Explicit breadth-first search.
    Bfs,
    /// Saturation of a decision diagram, with abstraction refinement.
    Saturation,
    /// A decision diagram for each depth, with abstraction refinement.
    Layers,
    /// Bounded model checking with a SAT solver.
    Unrolled,
    /// Covering search over single states, up to symmetry.
    Cover,
    /// Covering search over products of the nodes' sets of states, up to symmetry.
    Products,
    /// Breadth-first search whose proof is a list of whole states.
    List,
}

/// All that the rest of the prover knows of an engine.
struct Registration {
    /// How a user asks for it alone, if one can.
    choice: Option<Choice>,
    /// Whether it can count the states.
    can_count: bool,
    /// Its part in the portfolio, on a model whose messages can mostly be tracked one by one.
    loose: &'static [EngineConfig],
    /// Its part on a model whose network is tied together, which few relaxations survive.
    tight: &'static [EngineConfig],
}

/// A value of `--engine`.
struct Choice {
    engine: Engine,
    name: &'static str,
    alias: Option<&'static str>,
    help: &'static str,
    /// What runs.
    configs: &'static [EngineConfig],
    /// What runs too when the goal is not a violation.
    witness_partners: &'static [EngineConfig],
}

/// The likeliest winner has the race to itself for so long, which decides most small models. To start
/// another engine costs as much as a millisecond of work does.
const OPENING_MS: u64 = 4;
/// A FIFO network is declared because order matters, and covering search ignores order.
const FIFO_HANDICAP: u64 = 100;

const CLOSURE: EngineConfig = EngineConfig::full("closure", closure::run);
const SATURATION_BY_SENDER: EngineConfig =
    EngineConfig::full("saturation by sender", |context| saturation::run(context, Order::Sender));
const SATURATION_BY_RECIPIENT: EngineConfig =
    EngineConfig::full("saturation by recipient", |context| {
        saturation::run(context, Order::Recipient)
    });
const BREADTH_FIRST: EngineConfig = EngineConfig {
    unit: Unit::State,
    goes_by_depth: true,
    ..EngineConfig::full("bfs", breadth_first::run)
};
const LAYERS_BY_SENDER: EngineConfig = EngineConfig {
    goes_by_depth: true,
    ..EngineConfig::full("layers by sender", |context| layers::run(context, Order::Sender))
};
const LAYERS_BY_RECIPIENT: EngineConfig = EngineConfig {
    goes_by_depth: true,
    ..EngineConfig::full("layers by recipient", |context| layers::run(context, Order::Recipient))
};
const COVER: EngineConfig = EngineConfig {
    weight_once_found: 0,
    unit: Unit::Set,
    ..EngineConfig::full("cover", |context| cover::run(context, Form::States))
};
const PRODUCTS: EngineConfig = EngineConfig {
    weight_once_found: 0,
    unit: Unit::Set,
    ..EngineConfig::full("products", |context| cover::run(context, Form::Products))
};
/// Covering search knows nothing of depth, so this shows its counterexample minimal.
const SHORTENING: EngineConfig = EngineConfig { weight: 0, ..BREADTH_FIRST };
const LIST: EngineConfig = EngineConfig {
    unit: Unit::State,
    goes_by_depth: true,
    ..EngineConfig::full("list", list::run)
};
const UNROLLED: EngineConfig =
    EngineConfig { goes_by_depth: true, ..EngineConfig::full("unrolled", unrolled::run) };
/// It shows no progress, so it keeps its part of the work for as long as the race lasts.
const SAMPLING: EngineConfig = EngineConfig {
    joins_at_ms: OPENING_MS,
    weight: 1,
    weight_once_found: 0,
    schedule: Hunts,
    is_long_shot: true,
    unit: Unit::Sample,
    ..EngineConfig::full("sampling", sampling::run)
};

/// It is slower to a shallow bug, and much faster to a deep one.
const EXPLORING: EngineConfig = EngineConfig {
    name: "exploring",
    entry: sampling::explore,
    joins_at_ms: 2 * OPENING_MS,
    weight: 2,
    ..SAMPLING
};

/// A search with a frontier, as it runs in the portfolio.
const fn racing(search: EngineConfig, joins_at_ms: u64) -> EngineConfig {
    EngineConfig { joins_at_ms, schedule: ByFrontier, ..search }
}

/// Of two engines that finish in one round, the earlier in this list wins.
static REGISTRY: &[Registration] = &[
    Registration {
        choice: Some(Choice {
            engine: Engine::Closure,
            name: "closure",
            alias: None,
            help: "Prove each node safe alone, whatever messages it gets; finds no counterexample",
            configs: &[CLOSURE],
            // Closure finds nothing, so it cannot show that a `reachable` is reached.
            witness_partners: &[BREADTH_FIRST],
        }),
        can_count: false,
        // It succeeds early or never, and cannot shorten a counterexample. On a small chart
        // saturation finds the same proof first.
        loose: &[EngineConfig {
            joins_at_ms: 3,
            weight: 2 * FULL,
            weight_once_found: 0,
            schedule: ClosesChart { halves_after_ms: 500 },
            ..CLOSURE
        }],
        tight: &[EngineConfig {
            weight: 8,
            weight_once_found: 0,
            schedule: ClosesChart { halves_after_ms: 20 },
            ..CLOSURE
        }],
    },
    Registration {
        choice: Some(Choice {
            engine: Engine::Saturation,
            name: "saturation",
            alias: None,
            help: "Saturate a decision diagram; where depth matters, layers take over",
            configs: &[
                SATURATION_BY_SENDER,
                SATURATION_BY_RECIPIENT,
                // Saturation may never end on a relaxation in which a violation is only a few
                // moves away.
                EngineConfig {
                    joins_at_ms: 200,
                    weight: 4,
                    weight_once_found: 0,
                    ..LAYERS_BY_SENDER
                },
            ],
            witness_partners: &[],
        }),
        can_count: true,
        // It is the likeliest winner, and the order by recipient is the second choice.
        loose: &[
            EngineConfig { schedule: ByChart, ..SATURATION_BY_SENDER },
            EngineConfig {
                joins_at_ms: 20,
                weight: 6,
                weight_once_found: 10,
                schedule: ByChart,
                ..SATURATION_BY_RECIPIENT
            },
        ],
        // It is slow where it must track the whole network.
        tight: &[
            EngineConfig {
                joins_at_ms: 4,
                weight: 1,
                weight_once_found: 1,
                ..SATURATION_BY_SENDER
            },
            EngineConfig {
                joins_at_ms: 2_000,
                weight: 1,
                weight_once_found: 1,
                ..SATURATION_BY_RECIPIENT
            },
        ],
    },
    Registration {
        choice: Some(Choice {
            engine: Engine::Bfs,
            name: "bfs",
            alias: Some("explicit"),
            help: "Search breadth first, state by state",
            configs: &[BREADTH_FIRST],
            witness_partners: &[],
        }),
        can_count: true,
        loose: &[racing(BREADTH_FIRST, 2 * OPENING_MS)],
        tight: &[racing(BREADTH_FIRST, 0)],
    },
    Registration {
        choice: Some(Choice {
            engine: Engine::Layers,
            name: "layers",
            alias: None,
            help: "Build a decision diagram for each depth",
            configs: &[LAYERS_BY_SENDER, LAYERS_BY_RECIPIENT],
            witness_partners: &[],
        }),
        can_count: true,
        // Once a timeline is known, saturation goes on as layers and would do the same.
        loose: &[EngineConfig {
            joins_at_ms: 10,
            weight: 10,
            weight_once_found: 0,
            schedule: ByDepth,
            ..LAYERS_BY_SENDER
        }],
        tight: &[EngineConfig {
            joins_at_ms: 1_000,
            weight: 1,
            weight_once_found: 0,
            ..LAYERS_BY_SENDER
        }],
    },
    Registration {
        choice: Some(Choice {
            engine: Engine::Cover,
            name: "cover",
            alias: None,
            help: "Keep only the states with the most messages sent, up to symmetry",
            configs: &[COVER, SHORTENING],
            witness_partners: &[BREADTH_FIRST],
        }),
        can_count: false,
        loose: &[racing(COVER, 2 * OPENING_MS)],
        tight: &[racing(COVER, 1)],
    },
    Registration {
        choice: Some(Choice {
            engine: Engine::Products,
            name: "products",
            alias: None,
            help: "The same as cover, with a set of states for each node",
            configs: &[PRODUCTS, SHORTENING],
            witness_partners: &[BREADTH_FIRST],
        }),
        can_count: false,
        loose: &[racing(PRODUCTS, OPENING_MS)],
        tight: &[racing(PRODUCTS, 2 * OPENING_MS)],
    },
    Registration {
        choice: Some(Choice {
            engine: Engine::List,
            name: "list",
            alias: None,
            help: "List whole states, with the clock in spans; for one node, many nodes or a long clock",
            configs: &[LIST],
            witness_partners: &[],
        }),
        can_count: true,
        // Its part depends on the `shape` of the model.
        loose: &[],
        tight: &[],
    },
    Registration {
        // It proves nothing, so it never runs alone.
        choice: None,
        can_count: false,
        loose: &[SAMPLING, EXPLORING],
        tight: &[SAMPLING, EXPLORING],
    },
    Registration {
        choice: Some(Choice {
            engine: Engine::Unrolled,
            name: "unrolled",
            alias: Some("sat"),
            help: "Unroll to a formula for the SAT solver; proves safety only up to an `events` bound",
            configs: &[UNROLLED],
            witness_partners: &[],
        }),
        can_count: false,
        // It wins only at a small depth that the others cannot reach.
        loose: &[EngineConfig {
            joins_at_ms: 2_000,
            weight: 1,
            weight_once_found: 2,
            is_long_shot: true,
            ..UNROLLED
        }],
        tight: &[EngineConfig {
            joins_at_ms: 4_000,
            weight: 1,
            weight_once_found: 1,
            is_long_shot: true,
            ..UNROLLED
        }],
    },
];

/// What it runs comes from the registrations.
static PORTFOLIO: Choice = Choice {
    engine: Engine::Portfolio,
    name: "portfolio",
    alias: Some("auto"),
    help: "Race them all",
    configs: &[],
    witness_partners: &[],
};

/// A `messages` cap up to this is probably what keeps the model small.
const TIGHT_CAP: u32 = 12;

/// Whether the order of messages, or a cap on them, ties the whole network together. Strands have
/// no network to relax at all.
fn is_tight(model: &Model) -> bool {
    let is_capped: bool = model.bounds.messages.is_some_and(|cap| cap <= TIGHT_CAP);
    model.strands || model.network == Network::Fifo || is_capped
}

/// The engines of a race for `goal` or, with no goal, of a race to count the states.
pub fn configs(engine: Engine, model: &Model, goal: Option<&Goal>) -> Vec<EngineConfig> {
    let mut configs: Vec<EngineConfig> = Vec::new();
    for registration in REGISTRY {
        if goal.is_none() && !registration.can_count {
            continue;
        }
        if engine == Engine::Portfolio {
            configs.extend(if is_tight(model) { registration.tight } else { registration.loose });
        } else if let Some(choice) = &registration.choice
            && choice.engine == engine
        {
            configs.extend(choice.configs);
            if goal.is_some_and(|goal| !goal.is_violation()) {
                configs.extend(choice.witness_partners);
            }
        }
    }
    if engine == Engine::Portfolio && model.nodes.len() == 1 {
        // One node has no symmetry, and its states are all that there is to list.
        configs.retain(|config| config.unit != Unit::Set);
    }
    if engine == Engine::Portfolio {
        shape::add_list(&mut configs, LIST, BREADTH_FIRST.name, model);
    }
    if model.network == Network::Fifo {
        for config in configs.iter_mut().filter(|config| config.unit == Unit::Set) {
            config.handicap = FIFO_HANDICAP;
        }
    }
    configs
}

fn choices() -> impl Iterator<Item = &'static Choice> {
    let registered = REGISTRY.iter().filter_map(|registration| registration.choice.as_ref());
    [&PORTFOLIO].into_iter().chain(registered)
}

impl Engine {
    /// Every engine, with the portfolio first.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Engine>> = LazyLock::new(|| {
            let mut all: Vec<Engine> = choices().map(|choice| choice.engine).collect();
            all.sort_unstable();
            all
        });
        &ALL
    }

    /// Its name, as `--engine` takes it.
    pub fn name(self) -> &'static str {
        self.choice().name
    }

    /// Another name that `--engine` takes for it.
    pub(crate) fn alias(self) -> Option<&'static str> {
        self.choice().alias
    }

    /// Its line in `--help`.
    pub(crate) fn help(self) -> &'static str {
        self.choice().help
    }

    fn choice(self) -> &'static Choice {
        choices().find(|choice| choice.engine == self).expect("every engine is registered")
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = choices().find(|choice| choice.name == name || choice.alias == Some(name));
        found.map(|choice| choice.engine).ok_or_else(|| {
            let known: Vec<&str> = Self::all().iter().map(|engine| engine.name()).collect();
            Error::Invalid(format!(
                "there is no engine named {name}; the engines are {}",
                known.join(", ")
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Engine;

    #[test]
    fn each_name_and_alias_means_its_own_engine() {
        for &engine in Engine::all() {
            for name in [engine.name()].into_iter().chain(engine.alias()) {
                assert_eq!(name.parse(), Ok(engine));
            }
        }
        let refusal = "dfs".parse::<Engine>().unwrap_err().to_string();
        assert!(refusal.contains("the engines are portfolio, closure, bfs"), "{refusal}");
    }
}
