//! Results for people and for other programs.

pub(crate) mod advice;
pub(crate) mod case;
pub mod export;
pub(crate) mod html;
pub(crate) mod investigation;
pub(crate) mod itf;
pub(crate) mod mermaid;
pub(crate) mod narration;
pub(crate) mod notation;
mod places;
pub(crate) mod verified;

pub use places::Places;
