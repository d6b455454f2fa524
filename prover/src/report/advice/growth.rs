//! What made a space too large to decide, going by random walks, and what to try.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher as _;

use murphy_checker::semantics::cluster::InFlight;
use murphy_checker::semantics::mph::{Budget, Model};
use murphy_formats::ids::PartId;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::survey::Survey;
use crate::base::words::{counted, grouped};
use crate::model::Investigation;
use crate::model::timeline::state::owners;
use crate::walk::show;

/// How many fields, and how many messages, are named.
const MOST_NAMED: usize = 4;
/// The work of noting one value.
const VALUE_WORK: u64 = 6;

/// The hashes of the values that were seen, by the name of the field or message.
type Variety<'a> = BTreeMap<(&'a str, &'a str), FxHashSet<u64>>;

pub fn advise(mut survey: Survey, allowance: u64, investigation: &Investigation) -> Vec<String> {
    let (model, owners) = (survey.model, owners(survey.model));
    let (mut fields, mut messages) = (Variety::new(), Variety::new());
    let (mut events, mut most_in_flight): (u64, usize) = (0, 0);
    survey.sample(allowance, &mut |cluster| {
        let mut values: usize = cluster.flight.len();
        for owner in &owners {
            let role: &str = if owner.name.is_some() { &owner.role.name } else { "" };
            for (field, value) in owner
                .role
                .fields
                .iter()
                .zip(&cluster.parts[PartId(owner.part as u32)][owner.first..])
            {
                fields
                    .entry((role, &field.name))
                    .or_default()
                    .insert(FxBuildHasher.hash_one(value));
                values += 1;
            }
        }
        for InFlight { message, .. } in &cluster.flight {
            messages
                .entry(("", show::message_name(model, message.kind)))
                .or_default()
                .insert(FxBuildHasher.hash_one(message));
        }
        (events, most_in_flight) = (events + 1, most_in_flight.max(cluster.flight.len()));
        VALUE_WORK * values as u64
    });
    let walks = format!("in random walks of {} in all", counted(events, "event"));
    let mut lines: Vec<String> = Vec::new();
    if let Some(fields) = most_varied(&fields) {
        lines.push(format!("the fields that took the most values {walks}: {fields}; a narrower type or an `assume` on them shrinks the space"));
    }
    if let Some(messages) = most_varied(&messages) {
        lines.push(format!("the messages with the most variants there: {messages}; up to {most_in_flight} were in flight at once"));
    }
    lines.extend(remedies(model, investigation));
    lines
}

fn most_varied(variety: &Variety) -> Option<String> {
    let mut counts: Vec<_> =
        variety.iter().map(|(name, values)| (Reverse(values.len()), name)).collect();
    counts.retain(|(count, _)| count.0 > 1);
    counts.sort_unstable();
    let named = counts.iter().take(MOST_NAMED).map(|(count, (role, name))| {
        format!(
            "{role}{}{name} ({})",
            if role.is_empty() { "" } else { "." },
            grouped(&count.0.to_string())
        )
    });
    (!counts.is_empty()).then(|| Vec::from_iter(named).join(", "))
}

fn remedies(model: &Model, investigation: &Investigation) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    if let (Some(depth), false) = (investigation.safety.proved_depth(), model.strands) {
        lines.push(format!(
            "try `--bound events={depth}` for a verdict on the depth that was proved"
        ));
    }
    let granted = |budget: &Budget| {
        model.bounds.budgets[*budget] != Some(0)
            && match budget {
                Budget::Timers => model.roles.iter().any(|role| !role.timers.is_empty()),
                other => *other != Budget::Partitions,
            }
    };
    let budgets: Vec<&str> = Budget::ALL.into_iter().filter(granted).map(Budget::name).collect();
    if !budgets.is_empty() {
        lines.push(format!("try a smaller `--bound` on {}", budgets.join(", ")));
    }
    let groups = model.roles.iter().filter(|role| role.indexed && role.numbers.len() > 2);
    lines.extend(
        groups.map(|role| format!("try fewer than {} of {}", role.numbers.len(), role.name)),
    );
    lines.push("try a larger `--timeout` or `--memory`, or `murphy sample` to look for a deep counterexample".into());
    lines
}
