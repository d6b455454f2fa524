//! The events that are enabled in a state, each with all its choices, and where they lead.

use murphy_checker::Error;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Budget, Failure, Given, Model, Step, Trigger};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::{Kinds, Offer, Offers, Outcome, apply, is_affordable, undo, with_choices};

/// Is given an event, with the state that it leads to or its failure.
type Visit<'a> = &'a mut dyn FnMut(Event, Result<&Cluster, Failure>) -> Result<(), Error>;

/// Every enabled event, the failing ones too, with every combination of choices.
pub fn enabled(model: &Model, cluster: &Cluster) -> Result<Vec<Event>, Error> {
    enabled_of(model, cluster, Kinds::ALL)
}

/// The enabled events of some kinds. Nothing is spent on the others.
pub fn enabled_of(model: &Model, cluster: &Cluster, kinds: Kinds) -> Result<Vec<Event>, Error> {
    let mut events: Vec<Event> = Vec::new();
    successors(model, cluster, kinds, &mut |event, _| {
        events.push(event);
        Ok(())
    })?;
    Ok(events)
}

/// Visits each enabled event of some kinds.
pub fn successors(
    model: &Model,
    cluster: &Cluster,
    kinds: Kinds,
    visit: Visit,
) -> Result<(), Error> {
    let mut scratch: Cluster = cluster.clone();
    for event in candidates(model, cluster, kinds)? {
        match apply(model, &mut scratch, &event)? {
            Outcome::Done(done) => {
                visit(event, Ok(&scratch))?;
                undo(&mut scratch, done);
            }
            Outcome::Failed(failure) => visit(event, Err(failure))?,
            Outcome::Disabled(_) => {}
        }
    }
    Ok(())
}

/// The step that a node takes in this state, which stays as it is. Choices past the end count as 0.
pub fn step(
    model: &Model,
    cluster: &Cluster,
    node: PartId,
    trigger: &Trigger,
    choices: &[u32],
) -> Result<Step, Error> {
    let given = Given { now: cluster.now, choices, ..Given::default() };
    model.step(node, &cluster.parts[node], trigger, given)
}

/// Every enabled event of some kinds, and a few that a monitor or the `messages` cap disables.
fn candidates(model: &Model, cluster: &Cluster, kinds: Kinds) -> Result<Vec<Event>, Error> {
    let mut events: Vec<Event> = Vec::new();
    let mut outlines: Vec<Event> = Vec::new();
    Offers::default().each(model, cluster, kinds, |offer| {
        if offer.is_ready(model, cluster) {
            offer.each_event(model, kinds, |event| outlines.push(event))?;
        }
        for event in outlines.drain(..).filter(|event| is_affordable(model, cluster, event)) {
            match offer {
                Offer::Delivery { in_flight, .. } => {
                    let node: PartId = in_flight.message.recipient;
                    let trigger = Trigger::Deliver(in_flight.message.clone());
                    add_with_choices(model, cluster, node, &trigger, &event, &mut events)?;
                }
                // A crash and a strand's step make no choices.
                Offer::Own { trigger: Trigger::Crash | Trigger::Strand(_), .. } => {
                    events.push(event)
                }
                Offer::Own { node, trigger } => {
                    add_with_choices(model, cluster, node, trigger, &event, &mut events)?;
                }
                Offer::MessageFault { .. }
                | Offer::Advance { .. }
                | Offer::Heal
                | Offer::Partition => {
                    events.push(event);
                }
            }
        }
        Ok(())
    })?;
    Ok(events)
}

/// Adds `event`, in which `trigger` makes `node` step, once for each of its combinations of choices.
fn add_with_choices(
    model: &Model,
    cluster: &Cluster,
    node: PartId,
    trigger: &Trigger,
    event: &Event,
    events: &mut Vec<Event>,
) -> Result<(), Error> {
    let may_crash: bool = cluster.has_left(model, Budget::Crashes);
    let slots = &cluster.parts[node];
    model.each_step(node, slots, trigger, cluster.now, may_crash, &mut |choices, step| {
        if !step.end.is_disabled() {
            events.push(with_choices(event, choices));
        }
        Ok(())
    })
}
