//! The rules that show a progress property violated. Each begins with a timeline, the *way in*.
//!
//! **Statement.** An instance is violated if one of these is so:
//!
//! - *A failure.* Its evaluation fails in some state of the way in.
//! - *A loop,* for `eventually` and `stabilizes`. Some events lead from the end of the way in back to
//!   that state, and none is a fault. For a `timely` property, no timer fires while a delivery is
//!   enabled. They meet each strong obligation that is enabled in one of their states, and each weak
//!   one that is enabled in all. The goal of an `eventually` is false in all those states, and owed
//!   after them. That of a `stabilizes` is false in one.
//! - *A trap,* for `possible`. The goal is owed at the end of the way in. A listing holds that state,
//!   is closed under the steps that are no faults, and holds no state in which the goal is true.
//!
//! **Why it is sound.** States that differ only in ids, and in an order that the network does not
//! keep, allow the same events. So the way in and then the loop for ever is a timeline, or with an
//! empty loop one that stays in its last state. What is enabled or met again and again on it is what
//! is enabled or met in the loop, so it is fair, and it never pays what is owed. A timeline without a
//! fault never leaves a trap.
//!
//! **Example.** A client's timer sends a request and arms itself, and the server ignores the request.
//! The loop "the timer fires; the request is delivered" is fair. "The timer fires; the request is
//! dropped" has a fault, and the empty loop starves the timer.

use std::collections::BTreeSet;

use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Event, Sequel, Stall};
use murphy_formats::varint::Reader;
use murphy_formats::{Result, reject, require};

use super::costs;
use super::listing::{Listing, run_chart};
use super::walk::Walk;
use crate::base::meter::Meter;
use crate::cells::costs::obligation_bytes;
use crate::cells::exact::Truths;
use crate::semantics::cluster::Cluster;
use crate::semantics::fairness::{Conduct, Obligation, enabled};
use crate::semantics::mph::{Given, Model, Network, Progress, ProgressKind, Source, Trigger};

/// Checks that `way_in` and what follows it violate `property`. Only a trap has a `listing`.
/// For a loop, it lists the nodes that have a timer in it which is due after the clock's bound.
pub fn check(
    model: &Model,
    property: &Progress,
    way_in: &[Event],
    stall: &Stall,
    listing: Option<&[u8]>,
) -> Result<BTreeSet<PartId>> {
    let instance = stall.instance as usize;
    require!(instance < property.instances.len(), "the property has no instance {instance}");
    let walk = Walk::of(model, property, way_in)?;
    match (&stall.sequel, property.kind, listing) {
        (Sequel::Failure, _, None) => {
            require!(walk.standings[instance].has_failed, "the evaluation does not fail");
            Ok(BTreeSet::new())
        }
        (Sequel::Loop(events), ProgressKind::Eventually | ProgressKind::Stabilizes, None) => {
            check_loop(model, property, instance, walk, events)
        }
        (Sequel::Trap, ProgressKind::Possible, Some(listing)) => {
            check_trap(model, property, instance, walk, listing)?;
            Ok(BTreeSet::new())
        }
        _ => reject!("the stall, the kind of property and the sections do not fit together"),
    }
}

fn check_loop(
    model: &Model,
    property: &Progress,
    instance: usize,
    mut walk: Walk,
    events: &[Event],
) -> Result<BTreeSet<PartId>> {
    let first = without_ids(model, &walk.cluster);
    let mut seen = Seen::new(model, property.timely);
    let mut here = seen.visit(&walk.cluster)?;
    let mut everywhere = here.clone();
    let mut met: BTreeSet<Obligation> = BTreeSet::new();
    let mut lacks_goal = vec![walk.standings[instance].lacks_goal];
    for (done, event) in events.iter().enumerate() {
        let number = done.strict_add(1);
        let conduct = Conduct::of(model, &walk.cluster, event)?;
        walk.take(event)?;
        require!(!conduct.is_fault, "event {number} of the loop is a fault");
        let is_hasty = property.timely
            && matches!(event, Event::FireTimer { .. })
            && here.iter().any(|obligation| matches!(obligation, Obligation::Delivery(_)));
        require!(
            !is_hasty,
            "event {number} of the loop is a timer that does not wait for a delivery"
        );
        met.extend(conduct.serves.into_iter().chain(conduct.resets));

        here = seen.visit(&walk.cluster)?;
        everywhere.retain(|obligation| here.contains(obligation));
        lacks_goal.push(walk.standings[instance].lacks_goal);
    }
    require!(without_ids(model, &walk.cluster) == first, "the loop does not return to its state");

    for obligation in seen.enabled.difference(&met) {
        let is_excused = obligation.is_weak(model) && !everywhere.contains(obligation);
        require!(is_excused, "the loop is not fair: it starves {}", describe(model, obligation));
    }
    if property.kind == ProgressKind::Stabilizes {
        require!(lacks_goal.contains(&true), "the goal is true throughout the loop");
    } else {
        require!(!lacks_goal.contains(&false), "the goal is true in the loop");
        require!(walk.standings[instance].is_owed, "the goal is not owed in the loop");
    }
    Ok(seen.late)
}

/// What is so in some state of a loop.
struct Seen<'m> {
    model: &'m Model,
    timely: bool,
    enabled: BTreeSet<Obligation>,
    /// The nodes with a timer that is due after the clock's bound. No verdict depends on this.
    late: BTreeSet<PartId>,
    memory: Meter,
}

impl<'m> Seen<'m> {
    fn new(model: &'m Model, timely: bool) -> Self {
        let memory = Meter::new(&model.limits);
        Self { model, timely, enabled: BTreeSet::new(), late: BTreeSet::new(), memory }
    }

    /// Adds a state, and gives the obligations that are enabled in it.
    fn visit(&mut self, cluster: &Cluster) -> Result<BTreeSet<Obligation>> {
        let model = self.model;
        let mut here = BTreeSet::new();
        for obligation in enabled(model, cluster, self.timely)? {
            model.meter.spend(costs::filing_work(&obligation, self.enabled.len()))?;
            if self.enabled.insert(obligation.clone()) {
                self.memory.hold(obligation_bytes(&obligation))?;
            }
            here.insert(obligation);
        }
        let time = u64::from(model.bounds.time);
        let is_late =
            |it: &Trigger| matches!(*it, Trigger::Timer { deadline, .. } if deadline > time);
        for node in model.nodes.ids() {
            let (sources, state) = ([Source::FaultsAndTimers], &cluster.parts[node]);
            let triggers = model.triggers_from(sources, node, state, Given::default())?.value;
            if triggers.iter().any(is_late) {
                self.late.insert(node);
            }
        }
        Ok(here)
    }
}

fn check_trap(
    model: &Model,
    property: &Progress,
    instance: usize,
    walk: Walk,
    bytes: &[u8],
) -> Result {
    require!(walk.standings[instance].is_owed, "the goal is not owed at the end of the timeline");
    let mut reader = Reader(bytes);
    let chart = run_chart(model, std::slice::from_ref(&walk), &mut reader)?;
    let mut truths = Truths::new(&chart, property);
    let listing = Listing::read(&chart, false, reader, &mut |_, state, parts, now| {
        let is_goal = truths.get(instance, parts, now)?.is_some_and(|truth| truth.goal);
        require!(!is_goal, "the goal is true in state {state} of the trap");
        Ok(())
    })?;
    listing.position_of(&chart, &walk.cluster)?;
    listing.require_closed(&|_, _, _| Ok(()))
}

/// What is left of a state without the ids, and the order that its network does not keep.
fn without_ids(model: &Model, cluster: &Cluster) -> Cluster {
    let mut bare = Cluster { next_id: 0, ..cluster.clone() };
    for in_flight in &mut bare.flight {
        in_flight.id = 0;
    }
    if model.network == Network::Fifo {
        // This sort is stable, so each queue keeps its order.
        bare.flight.sort_by_key(|it| (it.message.sender, it.message.recipient));
    } else {
        bare.flight.sort_by(|one, other| one.message.cmp(&other.message));
    }
    bare
}

/// An obligation in a rejection. No verdict depends on this.
fn describe(model: &Model, obligation: &Obligation) -> String {
    match obligation {
        Obligation::Heal => "healing".into(),
        Obligation::Advance => "the clock".into(),
        Obligation::Delivery(message) => {
            let name = &model.messages[message.kind].name;
            format!(
                "the delivery of {name} from node {} to node {}",
                message.sender, message.recipient
            )
        }
        Obligation::Timer { node, .. } => format!("a timer of node {node}"),
        Obligation::Restart(node) => format!("the restart of node {node}"),
        Obligation::Action { node, action, .. } => {
            let name = &model.role(model.nodes[*node].id).actions[*action as usize].name;
            format!("the action {name} of node {node}")
        }
        Obligation::Strand(strand) => format!("strand {strand}"),
    }
}
