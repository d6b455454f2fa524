//! The rules for progress. [`fairness`](crate::semantics::fairness) says which timelines are fair.
//!
//! | Property | That it holds | That it is violated |
//! |---|---|---|
//! | `eventually`, `stabilizes` | [`ranks`] that no fair timeline can stay within | A fair loop, in [`stall`] |
//! | `possible` | [`ranks`] that lead down to the goal | A trap, in [`stall`] |
//!
//! Ranks and traps rest on a [`listing`] of states that is closed under their steps. An instance whose
//! evaluation fails in any state of any timeline is violated too, whatever its kind.
//!
//! Where the states are too many to list, [`narrowing`] shows with sets of them that a property holds.

mod costs;
pub mod listing;
pub mod narrowing;
pub mod ranks;
pub mod stall;
pub mod tree;
pub mod walk;

use murphy_formats::{Result, reject, require};

use crate::semantics::mph::{Budget, Model, Progress};

/// The progress property with this name, if the bounds let timelines go on for ever.
pub fn property<'m>(model: &'m Model, name: &str) -> Result<&'m Progress> {
    let Some(property) = model.progress.iter().find(|property| property.name == name) else {
        reject!("there is no progress property {name}");
    };
    let ending = ending_bounds(model);
    require!(ending.is_empty(), "progress needs no limit on `{}`", ending.join("` or `"));
    Ok(property)
}

/// Those of the bounds in force that would end a timeline for no reason of the model's.
pub fn ending_bounds(model: &Model) -> Vec<&'static str> {
    let events = model.bounds.events.map(|_| "events");
    let timers = model.bounds.budgets[Budget::Timers].map(|_| Budget::Timers.name());
    events.into_iter().chain(timers).collect()
}
