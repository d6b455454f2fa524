//! What models and theories mean.

pub mod cluster;
pub mod mph;
pub mod theory;
