//! What the tests and benchmarks share.

pub mod brute_force;
pub mod circuit_search;
pub mod fair_cycles;
pub mod forge;
pub mod random_model;

/// Makes each Rust example in the guide to the library a test.
#[cfg(doctest)]
#[doc = include_str!("../../docs/guide/library.md")]
struct LibraryGuide;
