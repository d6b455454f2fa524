//! Timelines for people: told event by event, explained, and read back from text.

mod account;
mod explain;
pub mod notation;
mod order;
pub mod state;
mod story;

pub use account::{Account, Places, counted, grouped};
pub use explain::{Explanation, Observation, excerpt};
pub use order::readable;
pub use story::{Scene, Story};
