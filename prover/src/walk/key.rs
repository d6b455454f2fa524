//! When two states of a cluster are the same state.

use std::rc::Rc;

use murphy_checker::semantics::cluster::{Cluster, Partition};
use murphy_checker::semantics::mph::{Message, Model, Network, PerBudget, Value};

/// A state's identity: all of it but the ids, and the order that its network does not keep.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    parts: Vec<Rc<[Value]>>,
    flight: Vec<Message>,
    partition: Option<Partition>,
    now: u32,
    used: PerBudget<u32>,
}

/// The identity of a state.
pub fn key(model: &Model, cluster: &Cluster) -> Key {
    let mut flight: Vec<Message> =
        cluster.flight.iter().map(|in_flight| in_flight.message.clone()).collect();
    match model.network {
        // This sort is stable, so each queue keeps its order.
        Network::Fifo => flight.sort_by_key(|message| (message.sender, message.recipient)),
        Network::Unordered | Network::Persistent => flight.sort_unstable(),
    }
    Key {
        parts: cluster.parts.to_vec(),
        flight,
        partition: cluster.partition.clone(),
        now: cluster.now,
        used: cluster.used,
    }
}
