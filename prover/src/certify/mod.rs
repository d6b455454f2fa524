//! From evidence to the checker's word on it: drafts, running the checker, packages and journals.

mod accepted;
mod bundle;
mod certifier;
mod draft;
pub mod extract;
mod handover;
mod journal;
mod process;
mod strength;
mod verifier;

pub use accepted::{Accepted, Facts};
pub use bundle::{Bundle, read, read_bytes};
pub use certifier::Certifier;
pub use draft::Draft;
pub use handover::Origin;
pub use journal::{Journal, Journals};
pub use process::{AS_CHECKER, checker_beside};
pub use strength::Answers;
pub use verifier::{Verifier, default_limits};
