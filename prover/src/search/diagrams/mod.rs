//! Sets of states as multi-valued decision diagrams, in the form that the `sets` rule reads: a cell
//! that a path skips is 0. So a cell can be added for a new message without touching any set.

mod algebra;
mod image;
mod inspect;
pub mod order;
mod relation;
mod store;
mod transfer;

pub use image::Images;
pub use relation::{Mode, Relations};
pub use store::{EMPTY, NodeId, Store, TERMINAL};
