//! Bounds that grant faults or time which cannot matter, so that a pass tested less than it seems.

use murphy_checker::semantics::mph::{Budget, GroupKind, Model, Network, PropertyKind};

use super::survey::Survey;
use crate::model::sites::Entry;
use crate::walk::Goal;

/// A line for each such bound. `holds_uncapped` says that the proof does not need `messages`.
/// Where `has_progress` properties are asked too, lost and delayed messages do matter.
pub fn idle(survey: &Survey, goal: &Goal, holds_uncapped: bool, has_progress: bool) -> Vec<String> {
    let bounds = &survey.model.bounds;
    let mut lines: Vec<String> = Vec::new();
    for budget in bounds.listed_budgets() {
        let limit: Option<u32> = bounds.budgets[budget];
        let is_for_progress: bool =
            has_progress && matches!(budget, Budget::Drops | Budget::Partitions | Budget::Heals);
        if limit != Some(0)
            && !is_for_progress
            && let Some(why) = why_idle(budget, survey, goal, holds_uncapped)
        {
            let limit: String = limit.map_or("unlimited".into(), |most| most.to_string());
            let name: &str = budget.name();
            lines.push(format!("the budget {name}={limit} cannot matter to safety: {why}"));
        }
    }
    if let Some(crashes @ 1..) = bounds.budgets[Budget::Crashes]
        && let Some(restarts) = bounds.budgets[Budget::Restarts]
        && restarts > crashes
        && !is_all_reliable(survey.model)
    {
        lines.push(format!(
            "the budget restarts={restarts} cannot matter beyond {crashes}, since crashes={crashes}"
        ));
    }
    let usage = &survey.sites.usage;
    if bounds.time > 0 && !usage.reads_now && !usage.sets_deadlines {
        let time = bounds.time;
        lines.push(format!("the bound time={time} cannot matter: nothing reads the clock"));
    }
    lines
}

fn why_idle(
    budget: Budget,
    survey: &Survey,
    goal: &Goal,
    holds_uncapped: bool,
) -> Option<&'static str> {
    let model: &Model = survey.model;
    let budgets = &model.bounds.budgets;
    match budget {
        Budget::Crashes | Budget::Restarts if is_all_reliable(model) => {
            Some("every node is reliable")
        }
        Budget::Restarts if budgets[Budget::Crashes] == Some(0) => {
            Some("with crashes=0 no node is ever down")
        }
        Budget::Drops | Budget::Duplicates | Budget::Partitions
            if survey.sites.usage.sent.is_empty() =>
        {
            Some("no message is ever sent")
        }
        Budget::Drops if loss_is_like_delay(model, goal, holds_uncapped) => {
            Some("only a `settled` property can tell a lost message from a late one")
        }
        Budget::Partitions | Budget::Heals => {
            Some("a partition only delays messages, which the network may do anyway")
        }
        Budget::Timers if budgets[budget].is_some() && !may_fire_a_timer(survey) => {
            Some("no timer can fire")
        }
        Budget::Crashes | Budget::Restarts | Budget::Timers => None,
        Budget::Drops | Budget::Duplicates => None,
    }
}

fn is_all_reliable(model: &Model) -> bool {
    model.nodes.iter().all(|node| model.role(node.id).kind == GroupKind::ReliableNode)
}

/// A message that stays in flight for ever is as good as lost, unless it holds up a queue, counts
/// towards the cap, or keeps the cluster from settling.
fn loss_is_like_delay(model: &Model, goal: &Goal, holds_uncapped: bool) -> bool {
    let mut kinds = goal.properties().iter().map(|&property| model.properties[property].kind);
    model.network == Network::Unordered
        && (holds_uncapped || model.bounds.messages.is_none())
        && !kinds.any(|kind| kind == PropertyKind::Settled)
}

fn may_fire_a_timer(survey: &Survey) -> bool {
    let mut live = survey.sites.all.iter().filter(|site| !survey.ruled_out.contains(&site.id));
    live.any(|site| matches!(site.id.entry, Entry::Timer(_)))
}
