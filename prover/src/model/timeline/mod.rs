//! Timelines as data: replayed event by event, explained, and put in an order that is easy to read.

mod change;
pub mod completion;
mod earliest;
mod evaluator;
mod excerpt;
mod explain;
mod explanation;
mod inspect;
mod order;
pub mod outline;
pub mod phrase;
mod probe;
mod replay;
pub mod state;
mod words;

pub use change::Change;
pub use excerpt::excerpt;
pub use explain::{Evaluation, Observation};
pub use explanation::Explanation;
pub use inspect::inspect;
pub use order::readable;
pub use replay::{FaultCount, Replay, ReplayedEvent, step_of};
pub use words::{Event, Timeline};
