//! Sets of states as multi-valued decision diagrams (MDDs).
//!
//! They have the form that the `sets` rule reads: a cell that a path skips is 0. So a cell can be
//! added for a new message without touching any set.

mod algebra;
mod cache;
mod image;
mod inspect;
mod order;
mod predecessors;
mod relation;
mod store;
mod transfer;

pub use image::{Ceiling, Images};
pub use murphy_checker::rules::sets::diagram::{EMPTY, Edge, TERMINAL, Vertex};
pub use order::Order;
pub use relation::{Mode, Relations};
pub use store::Store;
