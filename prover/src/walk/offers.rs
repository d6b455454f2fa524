//! The one list of what may happen in a state.
//!
//! Every enabled event belongs to an [`Offer`]. An offer runs no handler and has no choices yet, and
//! it stands for a whole family where there are too many events to list. Whoever lists, samples or
//! explains events starts from these, in this order.

use std::rc::Rc;

use murphy_checker::Error;
use murphy_checker::semantics::cluster::{Cluster, InFlight};
use murphy_checker::semantics::mph::{Model, Trigger, Value};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Choices, Event};

use super::{EventKind, Kinds};

/// Something that may happen, if no obstacle, budget or `assume` prevents it.
#[derive(Clone, Copy, Debug)]
pub enum Offer<'a> {
    /// The message at this position of the network is delivered.
    Delivery { position: usize, in_flight: &'a InFlight },
    /// A node crashes, restarts, fires a timer, acts or steps a strand.
    Own { node: PartId, trigger: &'a Trigger },
    /// One of these messages, of which there is at least one, is dropped or duplicated.
    MessageFault { flight: &'a [InFlight] },
    /// The clock advances by 1 to `most` ticks.
    Advance { most: u32 },
    /// The partition heals.
    Heal,
    /// The nodes are partitioned in some way.
    Partition,
}

impl Offer<'_> {
    /// Whether it need not wait: a message has no obstacle, and a timer is due.
    #[inline]
    pub fn is_ready(&self, model: &Model, cluster: &Cluster) -> bool {
        match *self {
            Self::Delivery { position, .. } => cluster.obstacle(model, position).is_none(),
            Self::Own { trigger, .. } => is_due(trigger, cluster.now),
            Self::MessageFault { .. } | Self::Advance { .. } | Self::Heal | Self::Partition => true,
        }
    }

    /// Visits its events of some kinds, without their choices. A family that is larger than the
    /// limit on items is an error.
    pub fn each_event(
        &self,
        model: &Model,
        kinds: Kinds,
        mut visit: impl FnMut(Event),
    ) -> Result<(), Error> {
        let mut visit = |event: Event| {
            if kinds.has(EventKind::of(&event)) {
                visit(event);
            }
        };
        match *self {
            Self::Delivery { in_flight, .. } => {
                visit(Event::Deliver { message: in_flight.id, choices: Choices::new() });
            }
            Self::Own { node, trigger } => visit(own_event(node, trigger)),
            Self::MessageFault { flight } => {
                for in_flight in flight {
                    visit(Event::Drop { message: in_flight.id });
                    visit(Event::Duplicate { message: in_flight.id });
                }
            }
            Self::Advance { most } => {
                require_few(model, Some(most.into()), "ways to advance the clock")?;
                for ticks in 1..=most {
                    visit(Event::AdvanceTime { ticks });
                }
            }
            Self::Heal => visit(Event::Heal),
            Self::Partition => each_partition(model, visit)?,
        }
        Ok(())
    }
}

/// Lists offers. It remembers each node's triggers, which spares a walk from evaluating the guards of
/// the nodes that an event left as they were.
#[derive(Default)]
pub struct Offers {
    by_node: Vec<KnownTriggers>,
}

/// A node's own triggers, with the slots and the clock for which they were found.
struct KnownTriggers {
    slots: Rc<[Value]>,
    now: u32,
    triggers: Vec<Trigger>,
}

impl Offers {
    /// Visits the offers of a state that may have events of some kinds.
    #[inline]
    pub fn each(
        &mut self,
        model: &Model,
        cluster: &Cluster,
        kinds: Kinds,
        mut visit: impl FnMut(Offer) -> Result<(), Error>,
    ) -> Result<(), Error> {
        use EventKind::{Act, Crash, Drop, Duplicate, FireTimer, Restart, Step};
        if kinds.has(EventKind::Deliver) {
            for (position, in_flight) in cluster.flight.iter().enumerate() {
                visit(Offer::Delivery { position, in_flight })?;
            }
        }
        if [Crash, Restart, FireTimer, Act, Step].into_iter().any(|kind| kinds.has(kind)) {
            for node in model.nodes.ids() {
                for trigger in self.triggers(model, cluster, node)? {
                    visit(Offer::Own { node, trigger })?;
                }
            }
        }
        if (kinds.has(Drop) || kinds.has(Duplicate)) && !cluster.flight.is_empty() {
            visit(Offer::MessageFault { flight: &cluster.flight })?;
        }
        if kinds.has(EventKind::AdvanceTime) && cluster.now < model.bounds.time {
            visit(Offer::Advance { most: model.bounds.time - cluster.now })?;
        }
        if kinds.has(EventKind::Heal) && cluster.partition.is_some() {
            visit(Offer::Heal)?;
        }
        if kinds.has(EventKind::Partition) && may_partition(model, cluster) {
            visit(Offer::Partition)?;
        }
        Ok(())
    }

    /// The triggers of a node. It is asked for each node in turn, from the first.
    fn triggers(
        &mut self,
        model: &Model,
        cluster: &Cluster,
        node: PartId,
    ) -> Result<&[Trigger], Error> {
        let (slots, now) = (&cluster.parts[node], cluster.now);
        let position = node.0 as usize;
        let is_current =
            |known: &KnownTriggers| Rc::ptr_eq(&known.slots, slots) && known.now == now;
        if !self.by_node.get(position).is_some_and(is_current) {
            let triggers = model.own_triggers(node, slots, now)?.value;
            let fresh = KnownTriggers { slots: Rc::clone(slots), now, triggers };
            match self.by_node.get_mut(position) {
                Some(stale) => *stale = fresh,
                None => self.by_node.push(fresh),
            }
        }
        Ok(&self.by_node[position].triggers)
    }
}

fn may_partition(model: &Model, cluster: &Cluster) -> bool {
    let any = Event::Partition { first: Vec::new(), second: Vec::new() };
    cluster.partition.is_none() && model.nodes.len() > 1 && is_affordable(model, cluster, &any)
}

/// Each node is on neither side, the first or the second: one digit of a number in base 3.
fn each_partition(model: &Model, mut visit: impl FnMut(Event)) -> Result<(), Error> {
    let nodes = model.nodes.len() as u32;
    for code in 0..require_few(model, 3_u64.checked_pow(nodes), "partitions")? {
        let side = |digit: u64| -> Vec<u32> {
            (0..nodes).filter(|node| code / 3_u64.pow(*node) % 3 == digit).collect()
        };
        let (first, second) = (side(1), side(2));
        if !first.is_empty() && first.first() < second.first() {
            visit(Event::Partition { first, second });
        }
    }
    Ok(())
}

fn require_few(model: &Model, count: Option<u64>, what: &str) -> Result<u64, Error> {
    match count {
        Some(count) if count <= model.limits.items => Ok(count),
        _ => Err(Error::Limit(format!("there are too many {what} to list"))),
    }
}

/// Whether there is some left of the budget that `event` uses, if it uses one.
#[inline]
pub fn is_affordable(model: &Model, cluster: &Cluster, event: &Event) -> bool {
    Cluster::budget(event).is_none_or(|budget| cluster.has_left(model, budget))
}

/// Whether a trigger can fire at the time `now`. Only a timer may have to wait.
#[inline]
pub fn is_due(trigger: &Trigger, now: u32) -> bool {
    !matches!(*trigger, Trigger::Timer { deadline, .. } if deadline > now.into())
}

/// The event by which a node responds to one of its own triggers, with no choices yet.
pub fn own_event(node: PartId, trigger: &Trigger) -> Event {
    trigger.own_event(node, Choices::new())
}

/// The event with these choices, if it is of a kind that has any.
pub fn with_choices(event: &Event, chosen: &[u32]) -> Event {
    let mut event: Event = event.clone();
    if let Event::Deliver { choices, .. }
    | Event::Restart { choices, .. }
    | Event::FireTimer { choices, .. }
    | Event::Act { choices, .. } = &mut event
    {
        *choices = chosen.to_vec();
    }
    event
}
