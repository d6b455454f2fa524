//! The sites that the source and the bounds alone rule out.

use murphy_checker::semantics::mph::{Budget, GroupKind, Model, Role};

use crate::model::sites::{Entry, Site, Usage};

/// Why a site can never run, if that shows without a search.
pub fn obstacle(model: &Model, usage: &Usage, site: &Site) -> Option<&'static str> {
    let role: &Role = &model.roles[site.id.role];
    let name: &str = &site.name.text;
    let lacks = |budget: Budget| !model.bounds.allows(budget);
    match site.id.entry {
        Entry::Crash | Entry::Restart if role.kind == GroupKind::ReliableNode => {
            Some("the node is reliable")
        }
        Entry::Crash | Entry::Restart if lacks(Budget::Crashes) => Some("crashes=0"),
        Entry::Restart if lacks(Budget::Restarts) => Some("restarts=0"),
        Entry::Handler(_) if role.kind == GroupKind::Monitor => {
            (!usage.emitted.contains(name)).then_some("nothing emits that message")
        }
        Entry::Handler(_) if !usage.sent.contains(name) => Some("nothing sends that message"),
        Entry::Timer(_) if !usage.arms(&role.name, name) => Some("nothing arms it"),
        Entry::Timer(_) if lacks(Budget::Timers) => Some("timers=0"),
        Entry::Crash | Entry::Restart | Entry::Handler(_) | Entry::Timer(_) | Entry::Action(_) => {
            None
        }
    }
}
