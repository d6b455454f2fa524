//! The exact number of a protocol's states, or of a strand set's schedules.

use murphy_checker::semantics::mph::{Budget, Model};
use murphy_checker::semantics::start::Starts;
use num_bigint::BigUint;

use crate::Error;
use crate::search::{self, Findings, Settings, Task};

/// What was counted. No certificate backs it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Count {
    /// A protocol's states within `events` of an initial one.
    States(BigUint),
    /// The interleavings of the strands.
    Schedules(BigUint),
}

/// Counts, whatever the properties say.
pub fn count_with(model: &Model, settings: &Settings) -> Result<Count, Error> {
    if model.strands {
        let space = crate::walk::sample::space_of(model)?;
        return Ok(Count::Schedules(space.size_unless(|| settings.watch.check())?));
    }
    if Starts::of(model)?.states.is_empty() {
        return Ok(Count::States(BigUint::ZERO));
    }
    let events = model.bounds.events;
    let task =
        Task { subject: model.subject.clone(), prefix: Vec::new(), goal: None, max_events: events };
    let findings = search::search(&task, Findings::default(), settings, &mut ())?;
    let counts = findings.counts.ok_or_else(|| {
        Error::Stopped(format!("inconclusive: {}", findings.stopped.unwrap_or_default()))
    })?;
    let with_partitions = |(depth, count): (u64, BigUint)| {
        count * partition_states(model, events.map(|events| events.saturating_sub(depth)))
    };
    Ok(Count::States((0..).zip(counts).map(with_partitions).sum()))
}

/// How many states differ from one without any partition only in the partition and its budgets, if
/// `spare` more events are allowed. Partitions can all come last, since they only hold messages up:
/// the n-th is in force after 2n − 1 events, and healed after 2n.
fn partition_states(model: &Model, spare: Option<u64>) -> BigUint {
    let nodes = model.nodes.len() as u32;
    // Each node is on one side or neither; neither side is empty; the sides have no order.
    let partitions = (BigUint::from(3u8).pow(nodes) + 1u8 - (BigUint::from(2u8) << nodes)) / 2u8;
    let spare = if partitions == BigUint::ZERO { 0 } else { spare.unwrap_or(u64::MAX) };
    let [begun, healed] = [Budget::Partitions, Budget::Heals].map(|it| model.bounds.budgets[it]);
    if begun.is_none() && healed.is_none() {
        return partitions * spare.min(1) + 1u8;
    }
    let [begun, healed] = [begun, healed].map(|budget| budget.map_or(u64::MAX, u64::from));
    let in_force: u64 = begun.min(healed.saturating_add(1)).min(spare.div_ceil(2));
    partitions * in_force + begun.min(healed).min(spare / 2) + 1u8
}
