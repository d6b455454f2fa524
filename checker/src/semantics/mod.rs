//! What models, theories and circuits mean.

#[cfg(feature = "circuits")]
pub mod aig;
#[cfg(feature = "models")]
pub mod cluster;
#[cfg(feature = "models")]
pub mod fairness;
#[cfg(feature = "models")]
pub mod mph;
#[cfg(feature = "models")]
pub mod start;
#[cfg(feature = "theories")]
pub mod theory;
