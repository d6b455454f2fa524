//! Results for people and for other programs: text, JSON, HTML, ITF and Mermaid, the notation of
//! timelines, and advice. Everything here returns its text; only `cli` prints.

mod account;
pub(crate) mod advice;
pub(crate) mod circuit;
pub(crate) mod conform;
pub(crate) mod contents;
pub(crate) mod efforts;
pub mod export;
pub(crate) mod formula;
pub(crate) mod html;
pub(crate) mod input;
pub(crate) mod investigation;
pub(crate) mod itf;
pub(crate) mod json;
mod json_values;
pub(crate) mod logic_claim;
pub(crate) mod mermaid;
pub(crate) mod model_claim;
pub(crate) mod narration;
pub(crate) mod notation;
pub(crate) mod outcome;
mod particulars;
pub(crate) mod places;
mod progress;
pub(crate) mod text;
mod theory;
pub(crate) mod verified;
pub(crate) mod warnings;
