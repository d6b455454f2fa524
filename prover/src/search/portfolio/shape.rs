//! The part of the `list` engine in the portfolio, which depends on the shape of the model.

use murphy_checker::semantics::mph::Model;

use super::schedule::{EngineConfig, WeightSchedule};

/// From here on, split trees that read every node take longer than listing the states does.
const MANY_NODES: usize = 16;
/// From here on, a move for each advance of the clock costs more than all the others.
const LONG_CLOCK: u32 = 100;

/// Adds `list` to the `configs` of the portfolio, in place of the engine named `bfs` or beside it.
pub fn add_list(configs: &mut Vec<EngineConfig>, list: EngineConfig, bfs: &str, model: &Model) {
    let nodes: usize = model.nodes.len();
    if nodes > 1 && nodes < MANY_NODES && model.bounds.time < LONG_CLOCK {
        // Here it wins only where a `choose` is wide, and then soon.
        configs.push(EngineConfig {
            joins_at_ms: 20,
            weight: 2,
            weight_once_found: 2,
            schedule: WeightSchedule::HalvesAfterMs(1_000),
            is_long_shot: true,
            ..list
        });
        return;
    }
    configs.retain(|config| config.name != bfs);
    if nodes == 1 && model.messages.is_empty() {
        // The chart is the whole state space, so the others could only run it again. They keep a
        // first try, since their proofs of a small model are smaller and use fewer of its bounds.
        for config in configs.iter_mut().filter(|config| !config.is_long_shot) {
            config.schedule = WeightSchedule::HalvesAfterMs(5);
            config.weight_once_found = config.weight_once_found.min(1);
        }
    }
    configs.push(EngineConfig { joins_at_ms: 1, schedule: WeightSchedule::ByFrontier, ..list });
}
