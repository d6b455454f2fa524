//! What made a space too large to decide, going by random walks, and what to try.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher as _;

use murphy_checker::semantics::cluster::{Cluster, InFlight};
use murphy_checker::semantics::mph::{Budget, Model};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::survey::Survey;
use crate::base::words::{counted, grouped};
use crate::model::Investigation;
use crate::model::timeline::state::{Owner, owners};
use crate::walk::show;

/// How many fields, and how many messages, are named.
const MOST_NAMED: usize = 4;
/// The work of noting one value.
const VALUE_WORK: u64 = 6;

/// The hashes of the values that were seen, by the name of the role and of its field. A message,
/// and a shared field of strands, has the empty name for its role.
type Variety<'m> = BTreeMap<(&'m str, &'m str), FxHashSet<u64>>;

/// What the states on some random walks held.
#[derive(Default)]
struct Census<'m> {
    fields: Variety<'m>,
    messages: Variety<'m>,
    events: u64,
    most_in_flight: usize,
}

impl<'m> Census<'m> {
    /// Notes the state after one event, and gives the work that this took.
    fn note(&mut self, model: &'m Model, owners: &[Owner<'m>], cluster: &Cluster) -> u64 {
        let mut values: usize = cluster.flight.len();
        for owner in owners {
            let role: &str = if owner.name.is_some() { &owner.role.name } else { "" };
            let state = &cluster.parts[owner.part][owner.first..];
            for (field, value) in owner.role.fields.iter().zip(state) {
                let seen = self.fields.entry((role, &field.name)).or_default();
                seen.insert(FxBuildHasher.hash_one(value));
                values += 1;
            }
        }
        for InFlight { message, .. } in &cluster.flight {
            let seen = self.messages.entry(("", show::message_name(model, message.kind)));
            seen.or_default().insert(FxBuildHasher.hash_one(message));
        }
        self.events += 1;
        self.most_in_flight = self.most_in_flight.max(cluster.flight.len());
        VALUE_WORK * values as u64
    }
}

pub fn advise(mut survey: Survey, allowance: u64, investigation: &Investigation) -> Vec<String> {
    let model: &Model = survey.model;
    let owners: Vec<Owner> = owners(model);
    let mut census = Census::default();
    survey.sample(allowance, &mut |cluster| census.note(model, &owners, cluster));

    let mut lines: Vec<String> = Vec::new();
    if let Some(fields) = most_varied(&census.fields) {
        let events: String = counted(census.events, "event");
        lines.push(format!(
            "the fields that took the most values in random walks of {events} in all: {fields}; \
             a narrower type or an `assume` on them shrinks the space"
        ));
    }
    if let Some(messages) = most_varied(&census.messages) {
        lines.push(format!(
            "the messages with the most variants there: {messages}; up to {} were in flight at once",
            census.most_in_flight
        ));
    }
    lines.extend(remedies(model, investigation));
    lines
}

/// The names that took the most values, each with how many, unless none took more than one.
fn most_varied(variety: &Variety) -> Option<String> {
    let mut varied: Vec<_> = variety.iter().filter(|(_, values)| values.len() > 1).collect();
    varied.sort_by_key(|(_, values)| Reverse(values.len()));
    let mut named: Vec<String> = Vec::new();
    for ((role, name), values) in varied.into_iter().take(MOST_NAMED) {
        let dot: &str = if role.is_empty() { "" } else { "." };
        named.push(format!("{role}{dot}{name} ({})", grouped(&values.len().to_string())));
    }
    (!named.is_empty()).then(|| named.join(", "))
}

fn remedies(model: &Model, investigation: &Investigation) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    if let (Some(depth), false) = (investigation.safety.proved_depth(), model.strands) {
        lines.push(format!(
            "try `--bound events={depth}` for a verdict on the depth that was proved"
        ));
    }
    let budgets = Budget::ALL.into_iter().filter(|&budget| adds_states(model, budget));
    let budgets: Vec<&str> = budgets.map(Budget::name).collect();
    if !budgets.is_empty() {
        lines.push(format!("try a smaller `--bound` on {}", budgets.join(", ")));
    }
    for role in model.roles.iter().filter(|role| role.indexed && role.numbers.len() > 2) {
        lines.push(format!("try fewer than {} of {}", role.numbers.len(), role.name));
    }
    let last: &str = "try a larger `--timeout` or `--memory`, \
        or `murphy sample` to look for a deep counterexample";
    lines.push(last.into());
    lines
}

/// Whether a search has more states to visit for this budget. No search tries partitions.
fn adds_states(model: &Model, budget: Budget) -> bool {
    let can_be_used: bool = match budget {
        Budget::Timers => model.roles.iter().any(|role| !role.timers.is_empty()),
        Budget::Partitions => false,
        Budget::Crashes | Budget::Restarts | Budget::Drops | Budget::Duplicates => true,
    };
    can_be_used && model.bounds.budgets[budget] != Some(0)
}
