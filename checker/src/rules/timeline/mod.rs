//! The timeline rule.
//!
//! **Statement.** If these events can be replayed from the initial state that the timeline's
//! choices give, and end in what is sought, then a timeline of that length exists.
//!
//! **Why it is sound.** A replay on the cluster semantics is its own proof: each event must be
//! enabled, and each budget is counted from the events themselves. A timeline ends at its first
//! failed step or violation, so nothing may follow one.
//!
//! **Example.** "`A` sends a request; the request is duplicated; both copies are delivered" proves a
//! counterexample of length 4, if `duplicates` is at least 1 and the second delivery is the first
//! event to break an invariant.

pub(super) mod costs;

use murphy_formats::timeline::{Event, split_start};
use murphy_formats::{Result, reject, require};

use crate::base::meter::Meter;
use crate::cells::sought::{Finding, Sought};
use crate::semantics::cluster::{Applied, Cluster};
use crate::semantics::mph::Model;
use crate::semantics::start::{Start, Starts};

/// The built-in property that a failed step violates.
pub const NO_FAILURE: &str = "NoFailure";

/// How a replay ends.
enum Ending {
    /// In this state.
    State(Cluster),
    /// The last event fails or, if there is none, an `on start` does.
    FailedStep,
}

/// Checks that `prefix` and then the `rest` end in what is sought, and names the properties that
/// the end violates or makes true.
pub fn witness(
    model: &Model,
    sought: &Sought,
    prefix: &[Event],
    rest: &[Event],
) -> Result<Vec<String>> {
    match replay(model, sought, &[prefix, rest].concat())? {
        Ending::FailedStep => {
            require!(sought.is_violation(), "a failed step reaches no state");
            Ok(vec![NO_FAILURE.into()])
        }
        Ending::State(cluster) if sought.finding == Finding::Settled => {
            model.meter.spend(costs::property_work(&cluster))?;
            require!(cluster.is_settled(model)?, "the timeline does not end in a settled state");
            Ok(Vec::new())
        }
        Ending::State(cluster) => {
            let met = met(model, sought, &cluster)?;
            require!(!met.is_empty(), "the timeline does not end in the state that is claimed");
            Ok(met.iter().map(|&property| model.properties[property].name.clone()).collect())
        }
    }
}

/// The states from which absence is argued: the one at the end of a claim's prefix or, without one,
/// every initial state. There is at least one.
pub fn starts(model: &Model, sought: &Sought, prefix: &[Event]) -> Result<Vec<Start>> {
    if !prefix.is_empty() {
        return match replay(model, sought, prefix)? {
            Ending::State(cluster) => Ok(vec![cluster.into()]),
            Ending::FailedStep => reject!("a step fails at the start"),
        };
    }
    let Starts { states, failing } = Starts::of(model)?;
    // A start that fails is a violation. It leads to no state, so it is no witness.
    let is_violated = failing.is_some() && sought.is_violation();
    require!(!is_violated && !states.is_empty(), "a step fails at the start");
    Ok(states)
}

/// The properties of `sought` that `cluster` violates or, for a `reachable`, makes true.
pub fn met(model: &Model, sought: &Sought, cluster: &Cluster) -> Result<Vec<usize>> {
    let mut met = Vec::new();
    for &property in &sought.properties {
        model.meter.spend(costs::property_work(cluster))?;
        let is_met = match sought.finding {
            Finding::Violation => !cluster.violated(model, &[property])?.is_empty(),
            Finding::Witness | Finding::Settled => {
                sought.is_met_by(&cluster.holds(model, property)?)
            }
        };
        if is_met {
            met.push(property);
        }
    }
    Ok(met)
}

fn replay(model: &Model, sought: &Sought, timeline: &[Event]) -> Result<Ending> {
    let (choices, events) = split_start(timeline);
    let is_bounded = model.bounds.events.is_none_or(|bound| events.len() as u64 <= bound);
    require!(is_bounded, "the timeline is longer than the `events` bound");
    let mut ending = Cluster::chosen(model, choices)?.map_or(Ending::FailedStep, Ending::State);
    let memory = Meter::new(&model.limits);
    for (done, event) in events.iter().enumerate() {
        let number = done.strict_add(1);
        let Ending::State(cluster) = &mut ending else {
            reject!("the timeline goes on after a failed step, with event {number}");
        };
        model.meter.spend(costs::event_work(cluster))?;
        memory.borrow(costs::flight_bytes(cluster))?;
        if sought.is_violation() && !met(model, sought, cluster)?.is_empty() {
            reject!("the timeline goes on after a violation, which it reaches in {done} events");
        }
        let work_before = model.meter.work();
        match cluster.apply(model, event)? {
            Applied::Done => {}
            Applied::Failed(_) => ending = Ending::FailedStep,
            Applied::Disabled(why) => {
                reject!("event {number} is not enabled: {}", why.locate(&model.subject.source))
            }
        }
        memory.hold(costs::built_bytes(model.meter.work().saturating_sub(work_before)))?;
    }
    Ok(ending)
}
