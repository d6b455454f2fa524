//! The proof rules. Each opens with its soundness argument.

#[cfg(feature = "circuits")]
pub mod aig;
#[cfg(feature = "formulas")]
pub mod assignment;
#[cfg(feature = "models")]
pub mod cover;
#[cfg(feature = "theories")]
pub mod frames;
#[cfg(feature = "models")]
pub mod list;
pub mod lrat;
#[cfg(feature = "models")]
pub mod progress;
#[cfg(feature = "models")]
pub mod sets;
#[cfg(feature = "models")]
pub mod timeline;
#[cfg(feature = "models")]
pub mod unrolled;
