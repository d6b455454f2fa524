//! The portfolio: engines side by side, each with a share of counted work.

pub mod handle;
pub mod race;
pub mod schedule;
