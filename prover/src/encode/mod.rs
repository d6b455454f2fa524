//! Every writer of evidence. The checker only reads these formats, so none of this is trusted.

mod argument;
pub mod circuit;
mod clauses;
mod container;
pub mod cover;
mod diagram;
pub mod list;
pub mod listing;
pub mod lrat;
pub mod narrowing;
pub mod theory;

use murphy_formats::timeline::Event;
use murphy_formats::{codec, varint};

pub use argument::{argument, whole_refutation};
pub use clauses::{assignment, dimacs, split};
pub use container::seal;
pub use diagram::{Vertices, diagram};

/// The section that holds a timeline.
pub fn timeline(events: &[Event]) -> Vec<u8> {
    codec::encode(&events)
}

/// Appends `block` after its length, so that a reader knows where it ends.
pub fn put_block(bytes: &mut Vec<u8>, block: &[u8]) {
    varint::put(bytes, block.len() as u64);
    bytes.extend_from_slice(block);
}
