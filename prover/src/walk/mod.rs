//! Walking the cluster semantics forwards and back.
//!
//! What an event means is the checker's business. This module only proposes events, lets
//! [`Cluster::apply`] judge them, and remembers enough to take them back.

mod events;
mod goal;
pub mod sample;

use std::rc::Rc;

use murphy_checker::Error;
use murphy_checker::semantics::cluster::{Applied, Cluster, InFlight, Partition};
use murphy_checker::semantics::mph::{
    Failure, Given, Message, Model, Network, PerBudget, Step, Trigger, Value,
};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

pub use events::{EventKind, Kinds, enabled, enabled_of, successors};
pub(crate) use events::{own_event, with_choices};
pub use goal::Goal;
pub use murphy_authoring::show;

/// What came of an event. Only `Done` has changed the cluster.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// It happened, and [`undo`] takes it back.
    Done(Undo),
    /// It is enabled, and fails.
    Failed(Failure),
    /// It is not enabled, for this reason.
    Disabled(&'static str),
}

/// What an event overwrote.
#[derive(Clone, Debug)]
pub struct Undo {
    node: Option<(usize, Rc<[Value]>)>,
    monitors: Rc<[Value]>,
    /// The message that left the network, with its position.
    removed: Option<(usize, InFlight)>,
    partition: Option<Partition>,
    now: u32,
    used: PerBudget<u32>,
    next_id: u64,
}

/// Applies an event so that it can be undone.
pub fn apply(model: &Model, cluster: &mut Cluster, event: &Event) -> Result<Outcome, Error> {
    let position: Option<usize> = match *event {
        Event::Deliver { message, .. } | Event::Drop { message } => cluster.find(message),
        _ => None,
    };
    let node: Option<u32> = match *event {
        Event::Deliver { .. } => {
            position.map(|position| cluster.flight[position].message.recipient.0)
        }
        Event::Crash { node } | Event::Restart { node, .. } => Some(node),
        Event::FireTimer { node, .. } | Event::Act { node, .. } => Some(node),
        Event::Step { .. } => Some(0),
        _ => None,
    };
    let removed = position.filter(|_| model.network != Network::Persistent);
    let witness = Undo {
        node: node.and_then(|node| Some((node as usize, cluster.parts.get(PartId(node))?.clone()))),
        monitors: cluster.parts[model.monitor_part()].clone(),
        removed: removed.map(|position| (position, cluster.flight[position].clone())),
        partition: cluster.partition.clone(),
        now: cluster.now,
        used: cluster.used,
        next_id: cluster.next_id,
    };
    Ok(match cluster.apply(model, event)? {
        Applied::Done => Outcome::Done(witness),
        Applied::Failed(failure) => Outcome::Failed(failure),
        Applied::Disabled(reason) => Outcome::Disabled(reason.reason),
    })
}

/// Takes back the latest event that has not been undone. The state is then exactly as it was
/// before that event, ids and all.
pub fn undo(cluster: &mut Cluster, witness: Undo) {
    let Undo { node, monitors, removed, partition, now, used, next_id } = witness;
    let last: usize = cluster.parts.len() - 1;
    cluster.parts[PartId(last as u32)] = monitors;
    if let Some((node, state)) = node {
        cluster.parts[PartId(node as u32)] = state;
    }
    if cluster.next_id != next_id {
        cluster.flight.retain(|InFlight { id, .. }| *id < next_id);
    }
    if let Some((position, message)) = removed {
        cluster.flight.insert(position, message);
    }
    (cluster.partition, cluster.now, cluster.used, cluster.next_id) =
        (partition, now, used, next_id);
}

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
        cluster.flight.iter().map(|InFlight { message, .. }| message.clone()).collect();
    match model.network {
        Network::Fifo => flight.sort_by_key(|message| (message.sender, message.recipient)),
        Network::Unordered | Network::Persistent => flight.sort_unstable(),
    }
    let (parts, partition) = (cluster.parts.to_vec(), cluster.partition.clone());
    Key { parts, flight, partition, now: cluster.now, used: cluster.used }
}

/// The step that a node takes in this state, which stays as it is. Choices past the end count as 0.
pub fn step(
    model: &Model,
    cluster: &Cluster,
    node: u32,
    trigger: &Trigger,
    choices: &[u32],
) -> Result<Step, Error> {
    let given = Given { now: cluster.now, choices, ..Given::default() };
    model.step(PartId(node), &cluster.parts[PartId(node)], trigger, given)
}
