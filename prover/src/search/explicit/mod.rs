//! The cell system, one state at a time.
//!
//! A state is a pair of numbers: of its *tuple*, which is the value of every part, and of its
//! *surroundings*, which are all the other cells. Each half has far fewer values than there are
//! states, so what depends on one half alone is worked out once.

mod export;
mod guide;
mod inspector;
mod rows;
mod seen;
mod space;
mod surroundings;
mod tuples;

pub use export::export;
pub use inspector::Inspector;
pub use seen::Seen;
pub use space::{Obstacle, Space, State};
