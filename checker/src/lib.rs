//! Murphy's checker: what models, theories and formulas mean, and the rules that prove claims
//! about them. It runs no solver and takes nothing on the prover's word.
//!
//! The documented items are stable. The hidden modules exist for the `murphy` crate, which pins
//! this crate's exact version, and may change in any release.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[doc(hidden)]
pub mod base;
#[doc(hidden)]
pub mod cells;
#[doc(hidden)]
pub mod claims;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod semantics;
#[doc(hidden)]
pub mod verdict;

pub use base::limits::Limits;
pub use murphy_formats::Error;
pub use murphy_formats::manifest::{AnswerKind, UnknownWord};
pub use verdict::{Verdict, verify};
