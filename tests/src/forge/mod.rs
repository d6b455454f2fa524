//! Claims about random models: their truth, honest proofs of them, and forged ones.

pub mod honest;
pub mod oracle;
pub mod questions;
