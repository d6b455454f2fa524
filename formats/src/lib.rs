//! Bytes and text to data, and back. Nothing here knows what the data means.
//!
//! This crate is part of Murphy's trusted base. It exists for `murphy-checker` and `murphy`, which
//! pin its exact version; its items are not a stable interface. The bytes that it reads are.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod answer;
pub mod argument;
pub mod codec;
pub mod container;
mod cursor;
pub mod dimacs;
mod error;
pub mod ids;
pub mod lrat;
pub mod manifest;
pub mod mph;
pub mod package;
pub mod text;
pub mod theory;
pub mod timeline;
pub mod varint;

pub use error::{Error, Result, within};
