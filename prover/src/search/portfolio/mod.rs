//! The portfolio: engines side by side, each with a share of counted work.
//!
//! [`registry`] lists the engines and their shares, which change with time as [`schedule`] says.
//! [`race`] runs them in rounds, and each engine talks to it through its [`handle`].

pub mod handle;
pub mod race;
pub mod registry;
pub mod schedule;
mod shape;
