//! What an auditor is told beside the answer to a question about a model.

use super::*;
use crate::rules::timeline::NO_FAILURE;

/// The overrides, the bounds in force, and the properties that are covered and left out.
pub fn of(question: &ModelQuestion, model: &Model, aim: &Aim) -> Scope {
    let subject = &question.subject;
    let network = |network: Network| format!("{network:?}").to_lowercase();
    let constants = subject.constants.iter().map(|(name, value)| format!("{name}={value}"));
    let bounds = subject.bounds.iter().map(|(name, value)| format!("bound {name}={value}"));
    let mut overrides: Vec<String> = constants.chain(bounds).collect();
    overrides.extend(subject.network.map(|kind| format!("network {}", network(kind))));
    if !question.after.is_empty() {
        overrides.push(format!("after a fixed prefix of {} events", question.after.len()));
    }

    let name = |position: usize| model.properties[position].name.clone();
    let mut covered: Vec<String> = aim.properties.iter().copied().map(name).collect();
    covered.extend(aim.safety.then(|| NO_FAILURE.into()));
    let is_reachable = |&at: &usize| model.properties[at].kind == PropertyKind::Reachable;
    let is_covered = |at: &usize| aim.properties.binary_search(at).is_ok();
    let is_left_out = |at: &usize| aim.safety && !is_reachable(at) && !is_covered(at);
    let left_out: Vec<String> = (0..model.properties.len()).filter(is_left_out).map(name).collect();

    let altered = !overrides.is_empty() || !left_out.is_empty();
    let mut scope = Scope::new(altered);
    scope.add_one(Topic::Model, &model.title);
    scope.add(Topic::Overrides, overrides);
    if !model.strands {
        scope.add_one(Topic::Network, network(model.network));
        scope.add(Topic::Bounds, in_force(model));
    }
    scope.add(Topic::Properties, covered);
    scope.add(Topic::LeftOut, left_out);
    // Each `reachable` is a claim of its own, about which no other claim says anything.
    let is_other = |at: &usize| is_reachable(at) && !is_covered(at);
    let others: Vec<String> = (0..model.properties.len()).filter(is_other).map(name).collect();
    if !others.is_empty() {
        scope.add(Topic::OtherProperties, others);
    }
    scope
}

fn in_force(model: &Model) -> Vec<String> {
    let bounds = &model.bounds;
    let budgets = Budget::ALL.map(Budget::name).into_iter().zip(bounds.budgets.values());
    let others = budgets.chain([("messages", bounds.messages), ("time", Some(bounds.time))]);
    let show = |name: &str, limit: Option<u64>| {
        limit.map_or(format!("{name}=unlimited"), |limit| format!("{name}={limit}"))
    };
    let others = others.map(|(name, limit)| show(name, limit.map(u64::from)));
    [show("events", bounds.events)].into_iter().chain(others).collect()
}

/// The bounds that an argument in `system` never uses, so that it holds with all of them lifted.
/// A budget of 0 is used even when its cell is ignored: its events are left out of the moves.
pub fn any_value(model: &Model, system: &System, closed: bool) -> Vec<String> {
    let blind = !system.cells.items().iter().any(|&cell| System::counts_messages(cell));
    let lifted = |&budget: &Budget| match budget {
        Budget::Partitions => true,
        Budget::Drops | Budget::Duplicates if model.network == Network::Persistent => false,
        Budget::Drops | Budget::Duplicates if blind => true,
        Budget::Drops if system.lossless => true,
        _ if model.bounds.budgets[budget] == Some(0) => false,
        _ => !system.tracks(Cell::Budget(budget as u8)),
    };
    let mut names: Vec<&str> = Vec::from_iter(closed.then_some("events"));
    names.extend(Budget::ALL.into_iter().filter(lifted).map(Budget::name));
    names.extend((!system.tracks(Cell::Flight)).then_some("messages"));
    names.into_iter().filter(|_| !model.strands).map(String::from).collect()
}
