//! How likely each event is in one random walk.
//!
//! Under one fixed mix of events, every walk looks alike: the budgets are spent in the first few
//! steps, and no message waits for long. So each walk draws a mix of its own, in which some faults,
//! actions, messages and nodes are common, and others all but absent. This is swarm testing.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::semantics::mph::{Message, MessageKind, Model, RoleId, Trigger};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;
use rand::Rng as _;
use rand_chacha::ChaCha8Rng;

use crate::walk::EventKind;

/// The weights that a mix gives. None is zero, so a walk ends only when nothing is enabled.
const USUAL_WEIGHTS: [f64; 6] = [0.001, 0.125, 1.0, 1.0, 1.0, 8.0];
const FAULT_WEIGHTS: [f64; 6] = [0.000_01, 0.000_01, 0.01, 0.05, 0.25, 1.0];
const CALM_CHANCES: [f64; 4] = [0.0, 0.0, 0.5, 0.9];

/// The weights of one walk.
#[derive(Default)]
pub struct Mix {
    kinds: [f64; EventKind::ALL.len()],
    messages: IdVec<MessageKind, f64>,
    nodes: IdVec<PartId, f64>,
    /// By role, then by action.
    actions: IdVec<RoleId, Vec<f64>>,
    strands: Vec<f64>,
    /// The chance that a choice is left at 0, which at a crashpoint is to go on.
    pub calm: f64,
}

impl Mix {
    /// A random mix.
    pub fn draw(model: &Model, random: &mut ChaCha8Rng) -> Self {
        let calm: f64 = pick(&CALM_CHANCES, random);
        let kinds = EventKind::ALL.map(|kind| match kind {
            EventKind::Drop | EventKind::Duplicate | EventKind::Crash | EventKind::Partition => {
                pick(&FAULT_WEIGHTS, random)
            }
            _ => pick(&USUAL_WEIGHTS, random),
        });
        Self {
            kinds,
            messages: weights(model.messages.len(), random).into(),
            nodes: weights(model.nodes.len(), random).into(),
            actions: model.roles.iter().map(|role| weights(role.actions.len(), random)).collect(),
            strands: weights(model.strand_list.len(), random),
            calm,
        }
    }

    /// The weight of an event's kind, by which each of the others is multiplied.
    #[inline]
    pub fn of_kind(&self, event: &Event) -> f64 {
        self.kinds[EventKind::of(event) as usize]
    }

    /// The weight of delivering `message`.
    #[inline]
    pub fn of_delivery(&self, message: &Message) -> f64 {
        self.messages[message.kind] * self.nodes[message.recipient]
    }

    /// The weight of one of a node's own triggers.
    #[inline]
    pub fn of_trigger(&self, model: &Model, node: PartId, trigger: &Trigger) -> f64 {
        match *trigger {
            // All the crashes together weigh as much as any other fault.
            Trigger::Crash => 1.0 / model.nodes.len() as f64,
            Trigger::Act { action, .. } => {
                self.nodes[node] * self.actions[model.nodes[node].role][action as usize]
            }
            Trigger::Strand(strand) => self.strands[strand as usize],
            Trigger::Restart | Trigger::Timer { .. } | Trigger::Deliver(_) => self.nodes[node],
        }
    }
}

/// A weight for each of `count` things of one sort. In half of the walks they are all the same.
fn weights(count: usize, random: &mut ChaCha8Rng) -> Vec<f64> {
    let is_varied: bool = random.random();
    (0..count).map(|_| if is_varied { pick(&USUAL_WEIGHTS, random) } else { 1.0 }).collect()
}

/// The index is drawn in 32 bits, so that a seed gives the same walks on every machine.
fn pick(values: &[f64], random: &mut ChaCha8Rng) -> f64 {
    values[random.random_range(0..values.len() as u32) as usize]
}
