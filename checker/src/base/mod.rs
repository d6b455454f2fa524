//! What every logic uses: limits, tables and threads.

pub mod id_vec;
pub mod intern;
pub mod limits;
pub mod lookout;
pub mod meter;
pub mod slices;
pub mod threads;
