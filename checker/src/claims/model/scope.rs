//! What an auditor is told beside the answer to a question about a model.

use murphy_formats::manifest::ModelQuestion;

use crate::cells::sought::{Finding, Sought};
use crate::claims::overrides::Overrides;
use crate::claims::scope::{Scope, Topic};
use crate::rules::timeline::NO_FAILURE;
use crate::semantics::mph::{Bounds, Budget, Model};

/// The overrides, the bounds in force, and the properties that are covered and left out.
pub fn of(question: &ModelQuestion, model: &Model, sought: &Sought) -> Scope {
    let Coverage { covered, left_out, others } = Coverage::of(model, sought);
    let mut scope = Scope::new(!question.after.is_empty() || !left_out.is_empty());
    scope.overrides = Overrides::of(&question.subject);
    scope.add_one(Topic::Model, &model.title);
    scope.add(Topic::Overrides, overrides(question));
    if !model.strands {
        scope.add_one(Topic::Network, model.network.name());
        scope.add(Topic::Bounds, bounds_in_force(model));
    }
    scope.add(Topic::Properties, covered);
    scope.add(Topic::LeftOut, left_out);
    if !others.is_empty() {
        scope.add(Topic::OtherProperties, others);
    }
    scope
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
    if !question.after.is_empty() {
        overrides.push(format!("after a fixed prefix of {} events", question.after.len()));
    }
    overrides
}

/// Every bound, as `NAME=VALUE`.
pub fn bounds_in_force(model: &Model) -> Vec<String> {
    // The gate compares these, so none may be left out.
    let Bounds { events, messages, time, budgets } = model.bounds;
    let mut shown = vec![show_bound("events", events)];
    shown.extend(Budget::ALL.map(|budget| show_bound(budget.name(), budgets[budget])));
    shown.push(show_bound("messages", messages));
    shown.push(show_bound("time", Some(time)));
    shown
}

fn show_bound(name: &str, limit: Option<impl Into<u64>>) -> String {
    match limit {
        Some(limit) => format!("{name}={}", limit.into()),
        None => format!("{name}=unlimited"),
    }
}
