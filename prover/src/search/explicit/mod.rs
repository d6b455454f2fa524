//! Explicit-state search of the cell system: one state at a time.
//!
//! A [`State`] is a pair of numbers. One names a *tuple*, which is the state of every node and of the
//! monitors. The other names a *network state*, which is all the other cells: the messages, the
//! budgets and the clock. Each half has far fewer values than there are states, so what depends on
//! one half alone is worked out once.

mod export;
mod guide;
mod inspector;
mod network;
mod nodes;
mod prefetch;
mod rows;
mod seen;
mod space;

pub use export::export;
pub use inspector::Inspector;
pub use rows::Rows;
pub use seen::Seen;
pub use space::{Obstacle, Space, State};
