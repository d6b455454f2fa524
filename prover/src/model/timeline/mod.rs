//! Timelines as data: replayed event by event, explained, and put in an order that is easy to read.

mod earliest;
mod explain;
mod explanation;
mod inspect;
mod order;
pub mod outline;
pub mod phrase;
mod replay;
pub mod state;
mod words;

pub use explain::{Evaluation, Observation, excerpt};
pub use explanation::Explanation;
pub use inspect::inspect;
pub use order::readable;
pub use replay::{FaultCount, Replay, ReplayedEvent, step_of};
pub use state::Change;
pub use words::{Event, Timeline};
