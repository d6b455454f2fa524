//! Timelines as data: replayed event by event, explained, and put in an order that is easy to read.

mod earliest;
mod explain;
mod inspect;
mod order;
pub mod outline;
pub mod phrase;
mod replay;
pub mod state;

pub use explain::{Evaluation, Observation, excerpt, explain};
pub use inspect::inspect;
pub use order::readable;
pub use replay::{Replay, ReplayedEvent, step_of};
