//! What made a space too large to decide, going by random walks, and what to try.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher as _;

use murphy_checker::semantics::cluster::{Cluster, InFlight};
use murphy_checker::semantics::mph::Model;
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
    lines.extend(super::remedies::advise(model, investigation, allowance));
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
