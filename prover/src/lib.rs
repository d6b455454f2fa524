//! Murphy's prover. It searches, and is trusted with nothing: a verdict counts only once the
//! checker has accepted its certificate.
//!
//! The documented items are stable. The hidden modules exist for the `murphy` binary and the
//! project's tests, and may change in any release.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod base;
#[doc(hidden)]
pub mod certify;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod encode;
#[doc(hidden)]
pub mod formula;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod quantum;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod sat;
#[doc(hidden)]
pub mod search;
pub mod theory;
#[doc(hidden)]
pub mod walk;

pub use base::error::Error;
#[doc(hidden)]
pub use murphy_authoring as authoring;
#[doc(inline)]
pub use murphy_strands as strands;
