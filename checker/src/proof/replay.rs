//! The timeline rule.
//!
//! A timeline that is replayed on the cluster semantics, where every event is enabled and every
//! budget is counted from the events themselves, is its own proof.

use murphy_formats::timeline::Event;

use super::Aim;
use crate::Error;
use crate::cluster::{Applied, Cluster};
use crate::error::{reject, require};
use crate::lang::Model;

/// The built-in property that a failed step violates.
pub const NO_FAILURE: &str = "NoFailure";

/// The state after `events`, or `None` if the last of them, or with none `on start`, fails.
fn replay(model: &Model, aim: &Aim, events: &[Event]) -> Result<Option<Cluster>, Error> {
    let within = model.bounds.events.is_none_or(|bound| events.len() as u64 <= bound);
    require!(within, "the timeline is longer than the `events` bound");
    let mut state: Option<Cluster> = Cluster::initial(model)?.ok();
    for (done, event) in events.iter().enumerate() {
        let Some(cluster) = &mut state else { reject!("the timeline goes on after a failed step") };
        if aim.safety && !cluster.violated(model, &aim.properties)?.is_empty() {
            reject!("the timeline goes on after a violation, which it reaches in {done} events");
        }
        match cluster.apply(model, event)? {
            Applied::Done => {}
            Applied::Failed(_) => state = None,
            Applied::Disabled(reason) => reject!("event {} is not enabled: {reason}", done + 1),
        }
    }
    Ok(state)
}

/// The state at the end of a claim's prefix, from which absence is argued.
pub fn start(model: &Model, aim: &Aim, prefix: &[Event]) -> Result<Cluster, Error> {
    let Some(cluster) = replay(model, aim, prefix)? else { reject!("a step fails at the start") };
    Ok(cluster)
}

/// The properties of `aim` that `cluster` violates or, for a `reachable`, satisfies.
pub fn met(model: &Model, aim: &Aim, cluster: &Cluster) -> Result<Vec<usize>, Error> {
    if aim.safety {
        return cluster.violated(model, &aim.properties);
    }
    let truth = cluster.holds(model, aim.properties[0])?;
    Ok(if aim.is_met_by(&truth) { aim.properties.clone() } else { Vec::new() })
}

/// Checks that `prefix` and then `events` end in what is looked for, and names what they meet.
pub fn witness(
    model: &Model,
    aim: &Aim,
    prefix: &[Event],
    events: &[Event],
) -> Result<Vec<String>, Error> {
    let Some(cluster) = replay(model, aim, &[prefix, events].concat())? else {
        require!(aim.safety, "a failed step reaches no state");
        return Ok(vec![NO_FAILURE.into()]);
    };
    let met = met(model, aim, &cluster)?;
    require!(!met.is_empty(), "the timeline does not end in the state that is claimed");
    Ok(met.iter().map(|&property| model.properties[property].name.clone()).collect())
}
