//! What models and theories mean.

#[cfg(feature = "models")]
pub mod cluster;
#[cfg(feature = "models")]
pub mod mph;
#[cfg(feature = "theories")]
pub mod theory;
