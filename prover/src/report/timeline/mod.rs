//! Timelines for people: told event by event, explained, read back from text, and exported.

mod account;
mod earliest;
mod explain;
mod inspect;
mod itf;
mod mermaid;
pub mod notation;
mod order;
mod reading;
mod resolve;
pub mod state;
mod story;
mod written;

pub use account::{Account, Places, counted, grouped};
pub use explain::{Explanation, Observation, excerpt};
pub use inspect::inspect;
pub use itf::itf;
pub use mermaid::mermaid;
pub use order::readable;
pub use reading::{Reader, Reading};
pub use story::{Scene, Story};
pub use written::{material, numbers};
