//! Reading the timelines that people write, in the notation that reports print.

mod reading;
mod resolve;
mod written;

pub use reading::{Reader, Reading};
pub use written::{material, numbers};
