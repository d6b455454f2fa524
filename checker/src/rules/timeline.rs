//! The timeline rule.
//!
//! A timeline that is replayed on the cluster semantics, where every event is enabled and every
//! budget is counted from the events themselves, is its own proof.

use crate::cells::*;
use crate::semantics::cluster::Applied;

/// The built-in property that a failed step violates.
pub const NO_FAILURE: &str = "NoFailure";

/// The state after `events`, or `None` if the last of them, or with none `on start`, fails.
fn replay(model: &Model, aim: &Aim, events: &[Event]) -> Result<Option<Cluster>> {
    let bounded = model.bounds.events.is_none_or(|bound| events.len() as u64 <= bound);
    require!(bounded, "the timeline is longer than the `events` bound");
    let mut state: Option<Cluster> = Cluster::initial(model)?.ok();
    let mut kept = Meter::new(&model.limits);
    for (done, event) in events.iter().enumerate() {
        let Some(cluster) = &mut state else { reject!("the timeline goes on after a failed step") };
        // An event may look through all that is in flight, and copy the state of a part.
        let slots: usize = cluster.parts.iter().map(|part| part.len()).sum();
        spend(model, cluster.flight.len() + slots)?;
        kept.borrow(8 * ITEM * cluster.flight.len())?;
        if aim.safety && !met(model, aim, cluster)?.is_empty() {
            reject!("the timeline goes on after a violation, which it reaches in {done} events");
        }
        let before: u64 = model.meter.work();
        match cluster.apply(model, event)? {
            Applied::Done => {}
            Applied::Failed(_) => state = None,
            Applied::Disabled(why) => {
                reject!("event {} is not enabled: {}", done + 1, why.locate(&model.subject.source))
            }
        }
        // Each of the interpreter's steps may have built a value that stays in the state.
        kept.hold(size_of::<Value>() * (model.meter.work() - before) as usize)?;
    }
    Ok(state)
}

/// The state at the end of a claim's prefix, from which absence is argued.
pub fn start(model: &Model, aim: &Aim, prefix: &[Event]) -> Result<Cluster> {
    let Some(cluster) = replay(model, aim, prefix)? else { reject!("a step fails at the start") };
    Ok(cluster)
}

/// The properties of `aim` that `cluster` violates or, for a `reachable`, satisfies.
pub fn met(model: &Model, aim: &Aim, cluster: &Cluster) -> Result<Vec<usize>> {
    let mut met: Vec<usize> = Vec::new();
    for &property in &aim.properties {
        spend(model, cluster.parts.len())?;
        if aim.safety {
            met.extend(cluster.violated(model, &[property])?);
        } else if aim.is_met_by(&cluster.holds(model, property)?) {
            met.push(property);
        }
    }
    Ok(met)
}

/// Checks that `prefix` and then the `rest` end in what is looked for, and names what they meet.
pub fn witness(model: &Model, aim: &Aim, prefix: &[Event], rest: &[Event]) -> Result<Vec<String>> {
    let Some(cluster) = replay(model, aim, &[prefix, rest].concat())? else {
        require!(aim.safety, "a failed step reaches no state");
        return Ok(vec![NO_FAILURE.into()]);
    };
    let met = met(model, aim, &cluster)?;
    require!(!met.is_empty(), "the timeline does not end in the state that is claimed");
    Ok(met.iter().map(|&property| model.properties[property].name.clone()).collect())
}
