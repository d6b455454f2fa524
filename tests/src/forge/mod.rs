//! Claims about random models: their truth, honest proofs of them, and forged ones.
//!
//! A forgery is a [`Draft`](murphy::certify::Draft), so its hashes are always right and the proof
//! rules must do the rejecting. It is either built by a [`liar`] or made by [`edits`], and the
//! [`campaign`] holds every one that is accepted against the [`oracle`]. The [`cover`] rule has a
//! liar and edits of its own.

pub mod campaign;
pub mod cover;
pub mod edits;
pub mod graph;
pub mod honest;
pub mod liar;
pub mod oracle;
pub mod questions;
pub mod variants;

/// The source of a forgery's random choices.
pub type Dice = rand_chacha::ChaCha8Rng;
