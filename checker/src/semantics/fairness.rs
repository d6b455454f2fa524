//! What a fair timeline is obliged to do.
//!
//! A *fault* is a crash, even at a crashpoint, a drop, a duplicate or a partition. A fair timeline has
//! finitely many. It also meets each strong [`Obligation`] again and again if that is [`enabled`]
//! again and again, and each weak one if that is enabled from some point on.
//!
//! On a *timely* one, from some point on, a timer neither fires nor counts as enabled while a
//! delivery is enabled.

use std::collections::BTreeSet;

use murphy_formats::Result;
use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Choices, Event};

use super::cluster::{Applied, Cluster};
use super::mph::{Fairness, Given, Message, Model, Trigger, Value};
use crate::base::meter::total;

/// Something that a fair timeline may not put off for ever.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Obligation {
    /// Healing the partition.
    Heal,
    /// Advancing the clock.
    Advance,
    /// Delivering any copy of this message.
    Delivery(Message),
    /// Firing a timer. To arm or cancel it meets the obligation too.
    Timer {
        /// The node that has it.
        node: PartId,
        /// Its declaration and its arguments.
        timer: Value,
    },
    /// Restarting this node.
    Restart(PartId),
    /// Taking a `fair` or `strong` action.
    Action {
        /// The node that takes it.
        node: PartId,
        /// Its position in the node's role.
        action: u32,
        /// Its arguments.
        arguments: Vec<Value>,
    },
    /// Taking the next step of the strand with this number.
    Strand(u32),
}

impl Obligation {
    /// The obligation whose event makes `node` respond to `trigger` in `state`. A crash and a plain
    /// action have none.
    pub fn of(model: &Model, node: PartId, state: &[Value], trigger: &Trigger) -> Option<Self> {
        match trigger {
            Trigger::Crash => None,
            Trigger::Deliver(message) => Some(Self::Delivery(message.clone())),
            Trigger::Restart => Some(Self::Restart(node)),
            Trigger::Timer { position, .. } => {
                model.armed(node, state, *position).map(|(_, timer)| Self::Timer { node, timer })
            }
            Trigger::Act { action, arguments, .. } => fairness_of(model, node, *action)
                .map(|_| Self::Action { node, action: *action, arguments: arguments.clone() }),
            Trigger::Strand(strand) => Some(Self::Strand(*strand)),
        }
    }

    /// Whether a timeline may put it off for ever if it is disabled again and again.
    pub fn is_weak(&self, model: &Model) -> bool {
        match *self {
            Self::Action { node, action, .. } => {
                fairness_of(model, node, action) == Some(Fairness::Weak)
            }
            Self::Strand(_) => true,
            Self::Heal | Self::Advance | Self::Delivery(_) => false,
            Self::Timer { .. } | Self::Restart(_) => false,
        }
    }
}

fn fairness_of(model: &Model, node: PartId, action: u32) -> Option<Fairness> {
    model.role(model.nodes[node].id).actions[action as usize].fairness
}

/// What one event means for fairness.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conduct {
    /// Whether it is a fault.
    pub is_fault: bool,
    /// The obligation whose event it is.
    pub serves: Option<Obligation>,
    /// The timers that it fires, arms or cancels, whose obligations it meets too.
    pub resets: BTreeSet<Obligation>,
}

impl Conduct {
    /// That of an event which is enabled in `cluster`. For any other it means nothing.
    pub fn of(model: &Model, cluster: &Cluster, event: &Event) -> Result<Self> {
        let (is_fault, serves) = match event {
            Event::Drop { .. } | Event::Duplicate { .. } | Event::Partition { .. } => (true, None),
            Event::Heal => (false, Some(Obligation::Heal)),
            Event::AdvanceTime { .. } => (false, Some(Obligation::Advance)),
            Event::Start { .. } => (false, None),
            Event::Deliver { .. }
            | Event::Crash { .. }
            | Event::Restart { .. }
            | Event::FireTimer { .. }
            | Event::Act { .. }
            | Event::Step { .. } => return Self::of_step(model, cluster, event),
        };
        Ok(Self { is_fault, serves, resets: BTreeSet::new() })
    }

    fn of_step(model: &Model, cluster: &Cluster, event: &Event) -> Result<Self> {
        let Ok((node, trigger)) = cluster.trigger(model, event)? else {
            return Ok(Self::default());
        };
        let (state, now, choices) = (&cluster.parts[node], cluster.now, event.choices());
        let given = Given { now, choices, notes_timers: true, ..Given::default() };
        let step = model.step(node, state, &trigger, given)?;
        Ok(Self {
            is_fault: matches!(trigger, Trigger::Crash) || step.is_crashed(),
            serves: Obligation::of(model, node, state, &trigger),
            resets: step
                .timers
                .into_iter()
                .map(|timer| Obligation::Timer { node, timer })
                .collect(),
        })
    }
}

/// The obligations that have an enabled event with no fault. One whose step fails counts.
/// They are a list with repeats, so that the caller can charge for comparing them.
pub fn enabled(model: &Model, cluster: &Cluster, timely: bool) -> Result<Vec<Obligation>> {
    let mut enabled = Vec::new();
    if is_enabled(model, cluster, &Event::Heal)? {
        enabled.push(Obligation::Heal);
    }
    if is_enabled(model, cluster, &Event::AdvanceTime { ticks: 1 })? {
        enabled.push(Obligation::Advance);
    }
    let mut may_deliver = false;
    for in_flight in &cluster.flight {
        let (node, message) = (in_flight.message.recipient, in_flight.id);
        let trigger = Trigger::Deliver(in_flight.message.clone());
        let event = |choices| Event::Deliver { message, choices };
        if has_outcome(model, cluster, node, &trigger, &event)? {
            may_deliver = true;
            enabled.push(Obligation::Delivery(in_flight.message.clone()));
        }
    }
    for node in model.nodes.ids() {
        let state = &cluster.parts[node];
        for trigger in model.own_triggers(node, state, cluster.now)?.value {
            let waits = timely && may_deliver && matches!(trigger, Trigger::Timer { .. });
            let event = |choices| trigger.own_event(node, choices);
            if let Some(obligation) = Obligation::of(model, node, state, &trigger)
                && !waits
                && has_outcome(model, cluster, node, &trigger, &event)?
            {
                enabled.push(obligation);
            }
        }
    }
    Ok(enabled)
}

/// Whether the `event` of `trigger` is enabled with some choices that pass every crashpoint.
fn has_outcome(
    model: &Model,
    cluster: &Cluster,
    node: PartId,
    trigger: &Trigger,
    event: &dyn Fn(Choices) -> Event,
) -> Result<bool> {
    let mut is_found = false;
    model.each_step(
        node,
        &cluster.parts[node],
        trigger,
        cluster.now,
        false,
        &mut |choices, _| {
            is_found = is_found || is_enabled(model, cluster, &event(choices.to_vec()))?;
            Ok(())
        },
    )?;
    Ok(is_found)
}

fn is_enabled(model: &Model, cluster: &Cluster, event: &Event) -> Result<bool> {
    let slots = cluster.parts.iter().map(|slots| slots.len());
    model.meter.spend(total(slots).saturating_add(cluster.flight.len()))?;
    Ok(!matches!(cluster.clone().apply(model, event)?, Applied::Disabled(_)))
}
