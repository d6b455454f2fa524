//! What an auditor is told beside the answer to a question about a model.

use std::fmt;

use murphy_formats::manifest::{Goal, ModelQuestion};
use murphy_formats::mph;
use murphy_formats::timeline::{Event, split_start};

use crate::cells::sought::{Finding, Sought};
use crate::claims::overrides::Overrides;
use crate::claims::scope::{Scope, Topic};
use crate::rules::timeline::NO_FAILURE;
use crate::semantics::mph::{Bounds, Budget, Model};

/// The overrides, the bounds in force, and the properties that are covered and left out.
pub fn of(question: &ModelQuestion, model: &Model, sought: &Sought) -> Scope {
    let Coverage { mut covered, left_out, others } = Coverage::of(model, sought);
    let progress = model.progress.iter().map(|property| property.name.clone());
    let (asked, other_progress): (Vec<String>, Vec<String>) =
        progress.partition(|name| matches!(&question.goal, Goal::Progress(it) if it == name));
    covered.extend(asked);
    let mut scope = Scope::new(!question.after.is_empty() || !left_out.is_empty());
    scope.overrides = Overrides::of(&question.subject);
    scope.add_one(Topic::Model, &model.title);
    let files = mph::files(&question.subject.source);
    if files.len() > 1 {
        scope.add(Topic::Uses, files.iter().filter_map(|file| file.name));
    }
    scope.add(Topic::Overrides, overrides(question));
    if !model.strands {
        scope.add_one(Topic::Network, model.network.name());
        scope.add(Topic::Bounds, each_bound(model, model.bounds.listed_budgets()));
    }
    scope.add(Topic::Properties, covered);
    scope.add(Topic::LeftOut, left_out);
    if !others.is_empty() {
        scope.add(Topic::OtherProperties, others);
    }
    if !other_progress.is_empty() {
        scope.add(Topic::OtherProgress, other_progress);
    }
    scope
}

/// Adds how far an argument reaches: the bounds that it never uses, and the limits that remain.
pub fn add_reach(scope: &mut Scope, model: &Model, unused: &[&str]) {
    let mut binding = if model.strands { Vec::new() } else { each_bound(model, Budget::ALL) };
    binding.retain(|bound| bound.limit.is_some() && !unused.contains(&bound.name));
    scope.add(Topic::AnyValue, unused);
    scope.add(Topic::StillBinding, binding);
}

/// The names of a model's properties, by what a claim says about them.
#[derive(Default)]
struct Coverage {
    /// Those that it is about.
    covered: Vec<String>,
    /// The safety properties that a claim about safety omits.
    left_out: Vec<String>,
    /// The `reachable` properties that it is not about. Each is a claim of its own, so they are no
    /// omission.
    others: Vec<String>,
}

impl Coverage {
    fn of(model: &Model, sought: &Sought) -> Self {
        let mut coverage = Self::default();
        for (position, property) in model.properties.iter().enumerate() {
            if sought.properties.binary_search(&position).is_ok() {
                coverage.covered.push(property.name.clone());
            } else if Finding::of(property.kind) == Finding::Witness {
                coverage.others.push(property.name.clone());
            } else if sought.is_violation() {
                coverage.left_out.push(property.name.clone());
            }
        }
        if sought.is_violation() {
            coverage.covered.push(NO_FAILURE.into());
        }
        coverage
    }
}

/// Each way in which the question differs from what its source says.
fn overrides(question: &ModelQuestion) -> Vec<String> {
    let subject = &question.subject;
    let constants = subject.constants.iter().map(|(name, value)| format!("{name}={value}"));
    let bounds = subject.bounds.iter().map(|(name, value)| format!("bound {name}={value}"));
    let mut overrides: Vec<String> = constants.chain(bounds).collect();
    if let Some(network) = subject.network {
        overrides.push(format!("network {}", network.name()));
    }
    overrides.extend(prefix_in_words(&question.after));
    overrides
}

/// What a prefix fixes: the start's choices and some events, as far as it has either.
pub fn prefix_in_words(prefix: &[Event]) -> Vec<String> {
    let (choices, events) = split_start(prefix);
    let mut words = Vec::new();
    if !choices.is_empty() {
        words.push(format!("start choosing {choices:?}"));
    }
    if !events.is_empty() {
        words.push(format!("after a fixed prefix of {} events", events.len()));
    }
    words
}

/// Every bound, as `NAME=VALUE`.
pub fn bounds_in_force(model: &Model) -> Vec<String> {
    each_bound(model, Budget::ALL).iter().map(Bound::to_string).collect()
}

/// A bound in force.
struct Bound {
    name: &'static str,
    /// Its value, unless that is `unlimited`.
    limit: Option<u64>,
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.limit {
            Some(limit) => write!(f, "{}={limit}", self.name),
            None => write!(f, "{}=unlimited", self.name),
        }
    }
}

/// The bounds, with only these of the budgets.
fn each_bound(model: &Model, listed: impl IntoIterator<Item = Budget>) -> Vec<Bound> {
    // The gate compares these, so none may be left out.
    let Bounds { events, messages, time, budgets } = model.bounds;
    let mut all = vec![Bound { name: "events", limit: events }];
    for budget in listed {
        all.push(Bound { name: budget.name(), limit: budgets[budget].map(u64::from) });
    }
    all.push(Bound { name: "messages", limit: messages.map(u64::from) });
    all.push(Bound { name: "time", limit: Some(time.into()) });
    all
}
