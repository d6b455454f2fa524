//! Murphy's checker: what models, theories and formulas mean, and the rules that prove claims
//! about them. It runs no solver and takes nothing on the prover's word.
//!
//! The documented items are stable. The hidden modules exist for the `murphy` crate, which pins
//! this crate's exact version, and may change in any release.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod cluster;
#[doc(hidden)]
pub mod formula;
#[doc(hidden)]
pub mod intern;
#[doc(hidden)]
pub mod lang;
mod limits;
#[doc(hidden)]
pub mod lrat;
mod parallel;
#[doc(hidden)]
pub mod proof;
#[doc(hidden)]
pub mod theory;
#[doc(hidden)]
pub mod verdict;

pub use limits::Limits;
pub use murphy_formats::Error;
pub use verdict::{Verdict, verify};
