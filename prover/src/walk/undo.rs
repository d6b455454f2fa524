//! Applying an event so that it can be taken back, which is cheaper than copying the state.

use std::rc::Rc;

use murphy_checker::Error;
use murphy_checker::semantics::cluster::{Applied, Cluster, InFlight, Partition};
use murphy_checker::semantics::mph::{Failure, Model, Network, PerBudget, Value};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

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
    /// The node that took a step, with its slots.
    node: Option<(PartId, Rc<[Value]>)>,
    monitors: Rc<[Value]>,
    /// The message that left the network, after its position.
    removed: Option<(usize, InFlight)>,
    partition: Option<Partition>,
    now: u32,
    used: PerBudget<u32>,
    next_id: u64,
}

impl Undo {
    /// All of `cluster` that `event` may overwrite.
    fn before(model: &Model, cluster: &Cluster, event: &Event) -> Self {
        let (node, taken): (Option<PartId>, Option<usize>) = match *event {
            Event::Deliver { message, .. } => {
                let position = cluster.find(message);
                (position.map(|position| cluster.flight[position].message.recipient), position)
            }
            Event::Drop { message } => (None, cluster.find(message)),
            Event::Crash { node }
            | Event::Restart { node, .. }
            | Event::FireTimer { node, .. }
            | Event::Act { node, .. } => (model.node_numbered(node), None),
            // All the strands live in node 0.
            Event::Step { .. } => (model.node_numbered(0), None),
            Event::Duplicate { .. }
            | Event::Partition { .. }
            | Event::Heal
            | Event::AdvanceTime { .. }
            | Event::Start { .. } => (None, None),
        };
        let removed = if model.network == Network::Persistent { None } else { taken };
        Self {
            node: node.map(|node| (node, Rc::clone(&cluster.parts[node]))),
            monitors: Rc::clone(&cluster.parts[model.monitor_part()]),
            removed: removed.map(|position| (position, cluster.flight[position].clone())),
            partition: cluster.partition.clone(),
            now: cluster.now,
            used: cluster.used,
            next_id: cluster.next_id,
        }
    }
}

/// Applies an event so that it can be undone.
pub fn apply(model: &Model, cluster: &mut Cluster, event: &Event) -> Result<Outcome, Error> {
    let undo = Undo::before(model, cluster, event);
    Ok(match cluster.apply(model, event)? {
        Applied::Done => Outcome::Done(undo),
        Applied::Failed(failure) => Outcome::Failed(failure),
        Applied::Disabled(why) => Outcome::Disabled(why.reason),
    })
}

/// Takes back the latest event that has not been undone. The state is then exactly as it was
/// before that event, ids and all.
pub fn undo(cluster: &mut Cluster, undo: Undo) {
    *cluster.parts.last_mut().expect("the monitors are the last part") = undo.monitors;
    if let Some((node, slots)) = undo.node {
        cluster.parts[node] = slots;
    }
    if cluster.next_id != undo.next_id {
        cluster.flight.retain(|in_flight| in_flight.id < undo.next_id);
    }
    if let Some((position, in_flight)) = undo.removed {
        cluster.flight.insert(position, in_flight);
    }
    cluster.partition = undo.partition;
    cluster.now = undo.now;
    cluster.used = undo.used;
    cluster.next_id = undo.next_id;
}
