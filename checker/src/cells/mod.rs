//! From a model to a problem about small integers, which a rule can then settle.
//!
//! That a timeline exists is shown by replaying it. That none does takes the steps below, each of
//! which may add behaviour and loses none.
//!
//! | Module | Step |
//! |---|---|
//! | [`sought`] | Says what the claim looks for |
//! | [`chart`] | Runs the handlers, and numbers the states and messages that they produce |
//! | [`system`] | Makes a state a vector of integers, one for each *cell* that is tracked |
//! | [`relation`], [`effects`] | Say what an event requires of each cell, and does to it |
//! | [`moves`] | Turns the chart into *moves*, and its failures and gaps into *boxes* of states |
//! | [`split`] | Turns the properties into boxes |
//! | [`problem`] | States what is left to show: that the moves lead into no box |
//!
//! [`any_value`] then says under which larger bounds the same proof holds.
//!
//! Progress allows no added behaviour, so its rules read the chart through [`exact`], or use a
//! system that ignores nothing.

pub mod any_value;
pub mod chart;
pub(crate) mod costs;
pub mod describe;
pub mod effects;
pub mod exact;
pub mod moves;
pub mod problem;
pub mod relation;
pub mod sought;
pub mod split;
pub mod system;
