//! Investigations of models, and their reports.

mod count;
mod investigate;
mod journal;
mod selection;
pub mod timeline;

pub use count::{Count, count};
pub use investigate::{Decided, Inquiry, Investigation, Verdict, investigate, timeline_draft};
pub use selection::Selection;
