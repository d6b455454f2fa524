//! Investigations of models, and their reports.

mod case;
mod count;
mod investigate;
mod journal;
pub mod report;
mod selection;

pub use case::Case;
pub use count::{Count, count};
pub use investigate::{Decided, Inquiry, Investigation, Verdict, investigate, timeline_draft};
pub use selection::Selection;
