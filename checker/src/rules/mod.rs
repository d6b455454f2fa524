//! The proof rules. Each opens with its soundness argument.

pub mod assignment;
pub mod frames;
pub mod lrat;
pub mod sets;
pub mod timeline;
pub mod unrolled;
