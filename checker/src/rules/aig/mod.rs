//! The three rules about circuits. Each opens with its soundness argument.
//!
//! | Rule | Shows that |
//! |---|---|
//! | [`trace`] | A run violates a property |
//! | [`bounded`] | No run up to some length does |
//! | [`witness`] | No run of any length does |
//!
//! The last two come down to [implications](Implication), which the LRAT rule proves.

pub mod bounded;
mod implication;
pub mod trace;
pub mod witness;

pub use implication::{Clauses, Implication};
