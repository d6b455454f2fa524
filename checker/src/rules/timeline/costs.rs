//! The prices of replaying a timeline. No verdict depends on them.

use crate::base::meter::{ITEM_BYTES, total};
use crate::semantics::cluster::Cluster;
use crate::semantics::mph::Value;

/// An event may look through all that is in flight, and copy the state of any part.
pub fn event_work(cluster: &Cluster) -> usize {
    total(cluster.parts.iter().map(|slots| slots.len())).saturating_add(cluster.flight.len())
}

/// A `settled` property first asks each node whether it is at rest.
pub fn property_work(cluster: &Cluster) -> usize {
    cluster.parts.len()
}

/// The messages in flight, in a list that may have room for twice as many.
pub fn flight_bytes(cluster: &Cluster) -> usize {
    cluster.flight.len().saturating_mul(8 * ITEM_BYTES)
}

/// Each step of the interpreter may have built a value that stays in the state.
pub fn built_bytes(work: u64) -> usize {
    size_of::<Value>().saturating_mul(work as usize)
}
