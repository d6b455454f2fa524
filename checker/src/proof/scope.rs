//! What an auditor is told beside the answer to a question about a model.

use murphy_formats::argument::Cell;
use murphy_formats::manifest::ModelQuestion;
use murphy_formats::mph::{Network, PropertyKind};

use super::Aim;
use super::replay::NO_FAILURE;
use super::system::System;
use crate::lang::{Budget, Model};
use crate::verdict::Scope;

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

    let mut covered: Vec<String> = Vec::new();
    let mut left_out: Vec<String> = Vec::new();
    for (position, property) in model.properties.iter().enumerate() {
        if aim.properties.contains(&position) {
            covered.push(property.name.clone());
        } else if aim.safety && property.kind != PropertyKind::Reachable {
            left_out.push(property.name.clone());
        }
    }
    covered.extend(aim.safety.then(|| NO_FAILURE.into()));

    let altered = !overrides.is_empty() || !left_out.is_empty();
    let mut facts = vec![("model", vec![model.title.clone()]), ("overrides", overrides)];
    if !model.strands {
        facts.extend([("network", vec![network(model.network)]), ("bounds", in_force(model))]);
    }
    facts.extend([("properties", covered), ("left_out", left_out)]);
    Scope { altered, facts }
}

fn in_force(model: &Model) -> Vec<String> {
    let bounds = &model.bounds;
    let mut limits: Vec<(&str, Option<u64>)> = vec![("events", bounds.events)];
    let budget = |budget: Budget| (budget.name(), bounds.budgets[budget as usize].map(u64::from));
    limits.extend(Budget::ALL.map(budget));
    limits
        .extend([("messages", bounds.messages.map(u64::from)), ("time", Some(bounds.time.into()))]);
    let show = |(name, limit): (&str, Option<u64>)| match limit {
        Some(limit) => format!("{name}={limit}"),
        None => format!("{name}=unlimited"),
    };
    limits.into_iter().map(show).collect()
}

/// The bounds that an argument in `system` never uses, so that it holds with all of them lifted.
/// A budget of 0 is used even when its cell is ignored: its events are left out of the moves.
pub fn any_value(model: &Model, system: &System, closed: bool) -> Vec<String> {
    let tracks = |cell: Cell| system.cells.find(&cell).is_some();
    let blind = !system.cells.items().iter().any(|&cell| System::counts_messages(cell));
    let lifted = |&budget: &Budget| match budget {
        Budget::Partitions => true,
        Budget::Drops | Budget::Duplicates if model.network == Network::Persistent => false,
        Budget::Drops | Budget::Duplicates if blind => true,
        Budget::Drops if system.lossless => true,
        _ => {
            model.bounds.budgets[budget as usize] != Some(0) && !tracks(Cell::Budget(budget as u8))
        }
    };
    let mut names: Vec<&str> = Vec::from_iter(closed.then_some("events"));
    names.extend(Budget::ALL.into_iter().filter(lifted).map(Budget::name));
    names.extend((!tracks(Cell::Flight)).then_some("messages"));
    names.into_iter().filter(|_| !model.strands).map(String::from).collect()
}
