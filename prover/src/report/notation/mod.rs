//! Reading the timelines that people write, in the notation that reports print.

mod lines;
mod material;
mod reading;
mod resolve;
mod sequel;
mod start;
mod written;

pub use material::{material, numbers};
pub use reading::{Reader, Reading};
pub use sequel::Sequel;
