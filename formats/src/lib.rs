//! Bytes and text to data, and back. Nothing here knows what the data means.
//!
//! This crate is part of Murphy's trusted base. It exists for `murphy-checker` and `murphy`, which
//! pin its exact version; its items are not a stable interface. The bytes that it reads are.
//!
//! The features `models`, `theories`, `formulas` and `circuits` are the checker's. Each brings in
//! the parsers that only its logic needs. DIMACS and LRAT are always here, as every logic has
//! refutations.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "circuits")]
pub mod aiger;
mod answer;
#[cfg(feature = "models")]
pub mod argument;
pub mod codec;
pub mod container;
#[cfg(any(feature = "models", feature = "theories"))]
#[cfg_attr(
    not(all(feature = "models", feature = "theories")),
    allow(dead_code, reason = "each parser needs only part of it")
)]
mod cursor;
pub mod dimacs;
mod error;
pub mod foreign;
pub mod ids;
pub mod lrat;
pub mod manifest;
#[cfg(feature = "models")]
pub mod mph;
pub mod package;
pub mod text;
#[cfg(feature = "theories")]
pub mod theory;
pub mod timeline;
pub mod varint;

pub use error::{Error, Result, within};
