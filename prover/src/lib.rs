//! Murphy's prover. It searches, and is trusted with nothing: a verdict counts only once the
//! checker has accepted its certificate.
//!
//! The documented items are stable. The hidden modules exist for the `murphy` binary and the
//! project's tests, and may change in any release.

#![warn(missing_docs)]

mod advice;
#[doc(hidden)]
pub mod archive;
#[doc(hidden)]
pub mod authoring;
#[doc(hidden)]
pub mod clausal;
#[doc(hidden)]
pub mod cli;
mod error;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod oracle;
mod page;
mod replay;
#[doc(hidden)]
pub mod sample;
#[doc(hidden)]
pub mod sat;
#[doc(hidden)]
pub mod search;
pub mod strands;
pub mod theory;
#[doc(hidden)]
pub mod timeline;
#[doc(hidden)]
pub mod walk;
#[doc(hidden)]
pub mod watch;

pub use error::Error;
