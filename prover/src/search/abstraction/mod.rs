//! Abstraction refinement: search a relaxation, and restore only what made its paths spurious.

mod blame;
pub mod lazy_chart;
pub mod path;
mod realise;
pub mod relaxation;

pub use blame::omissions;
pub use realise::realise;
