//! Timelines as data: replayed event by event, explained, and put in an order that is easy to read.

pub mod account;
mod callee;
mod change;
pub mod completion;
mod counted;
mod earliest;
mod ensure;
mod evaluator;
mod excerpt;
mod explain;
mod explanation;
mod inspect;
mod observation;
mod order;
pub mod outline;
pub mod phrase;
mod probe;
mod replay;
mod routine;
mod shown;
mod stack;
pub mod state;
mod words;

pub use change::{Change, changes};
pub use excerpt::excerpt;
pub use explain::Evaluation;
pub use explanation::Explanation;
pub use inspect::inspect;
pub use observation::{Counted, InnerScope, Observation, Observations};
pub use order::{readable, tidy_way_in};
pub use replay::{FaultCount, Replay, ReplayedEvent, step_of};
pub use routine::FrameKind;
pub use shown::{Shown, shortened};
pub use stack::{Frame, Variable};
pub use words::{Event, Timeline};
