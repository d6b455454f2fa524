//! Investigations of models, and their reports.

mod count;
mod investigate;
mod journal;
pub mod report;
mod selection;

pub use count::{Count, count};
pub use investigate::{Decided, Inquiry, Investigation, Verdict, investigate, timeline_draft};
pub use selection::Selection;
