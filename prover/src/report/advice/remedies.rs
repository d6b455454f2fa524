//! What to try after an inconclusive run. Each remedy names options that can be added as they stand.

use murphy_checker::semantics::mph::{Budget, Model, Network};
use murphy_formats::manifest::Goal;

use super::smaller;
use crate::model::{Decided, Engine, Investigation, Status};
use crate::report::efforts::stopped_claim;
use crate::search::Efforts;

/// `allowance` is the work for trying out one smaller instance.
pub fn advise(model: &Model, investigation: &Investigation, allowance: u64) -> Vec<String> {
    let safety: &Decided = &investigation.safety;
    let mut lines: Vec<String> = Vec::new();
    lines.extend(cap_network(model, investigation));
    lines.extend(more_room(investigation.stopped().unwrap_or_default()));
    lines.extend(stopped_claim(investigation).and_then(|claim| one_engine(&claim.efforts)));
    if safety.status() == Status::Safe {
        lines.extend(safety_alone(investigation));
    }
    // Progress allows no limit on `events` or `timers`.
    let may_end: bool = investigation.progress.is_empty();
    if let Some(depth) =
        safety.proved_depth().filter(|&depth| depth > 0 && !model.strands && may_end)
    {
        lines.push(format!(
            "try `--bound events={depth}` for a verdict on the depth that was proved"
        ));
    }
    let constants: Vec<String> = smaller::constants(model, allowance);
    if !constants.is_empty() {
        lines.push(format!("try a smaller instance, with {}", constants.join(" or ")));
    }
    let budgets: Vec<String> = Budget::ALL
        .into_iter()
        .filter(|&it| may_end || it != Budget::Timers)
        .filter_map(|it| lower(model, it))
        .collect();
    if !budgets.is_empty() {
        lines.push(format!("try a smaller budget, with {}", budgets.join(" or ")));
    }
    if safety.status() == Status::Inconclusive {
        lines.push("try `murphy sample` to look for a deep counterexample".into());
    }
    lines
}

/// How to lift each limit that `reason` names.
fn more_room(reason: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    if reason.contains("time limit") {
        lines.push("try a larger `--timeout`".into());
    }
    if reason.contains("memory") {
        lines.push("try a larger `--memory`, if the machine has it".into());
    }
    if reason.contains("states to list") || reason.contains(" items") {
        lines.push("try a larger `--limit items=N`".into());
    }
    for limit in ["work", "total-work", "steps", "file-bytes"] {
        if reason.contains(&format!("--max-{limit}")) {
            lines.push(format!("try a larger `--limit {limit}=N`"));
        }
    }
    lines
}

/// An engine that was nearing its end gets there sooner if it shares neither time nor memory.
fn one_engine(efforts: &Efforts) -> Option<String> {
    let furthest = efforts.furthest().filter(|it| it.is_shrinking && it.gave_up.is_none())?;
    let engine: Engine = furthest.engine.parse().ok().filter(|_| efforts.engines.len() > 2)?;
    Some(format!("try `--engine {engine}`, which had fewer and fewer states waiting"))
}

/// Progress is decided by listing every state, which needs a network that stays finite.
fn cap_network(model: &Model, investigation: &Investigation) -> Option<String> {
    let is_stopped: bool = investigation.progress.iter().any(|claim| claim.stopped.is_some());
    let can_grow: bool = model.bounds.messages.is_none()
        && model.network != Network::Persistent
        && !model.messages.is_empty();
    let cap: usize = 2 * model.nodes.len();
    (is_stopped && can_grow).then(|| {
        format!("cap the network, as with `--bound messages={cap}`, since progress needs every state listed")
    })
}

fn safety_alone(investigation: &Investigation) -> Option<String> {
    let Goal::Safety(names) = &investigation.safety.question.goal else { return None };
    let options: Vec<String> = names.iter().map(|name| format!("--property {name}")).collect();
    let options: String = Some(options.join(" ")).filter(|options| !options.is_empty())?;
    let others: &str = if investigation.progress.is_empty() { "`reachable`" } else { "other" };
    Some(format!("try `{options}` to leave the {others} properties out"))
}

/// The option that halves a budget, if a search has more states to visit for it. No search tries
/// partitions.
fn lower(model: &Model, budget: Budget) -> Option<String> {
    let can_be_used: bool = match budget {
        Budget::Timers => model.roles.iter().any(|role| !role.timers.is_empty()),
        Budget::Partitions | Budget::Heals => false,
        Budget::Drops | Budget::Duplicates => !model.messages.is_empty(),
        Budget::Crashes | Budget::Restarts => true,
    };
    let lowered: u32 = match model.bounds.budgets[budget] {
        _ if !can_be_used => return None,
        Some(0) => return None,
        Some(most) => most / 2,
        None => 2,
    };
    Some(format!("`--bound {}={lowered}`", budget.name()))
}
