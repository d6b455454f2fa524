//! The portfolio: engines side by side, each with a share of counted work.
//!
//! [`registry`] lists the engines and their shares, which [`schedule`] changes with time and with
//! each engine's [`outlook`]. [`race`] runs them in rounds, and each engine talks to it through its [`handle`].

pub mod handle;
pub mod outlook;
pub mod race;
pub mod registry;
pub mod schedule;
mod shape;
