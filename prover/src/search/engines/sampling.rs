//! Random timelines, for an early bound on the length of the shortest one that reaches the goal.

use super::Context;
use crate::search::portfolio::handle::Halt;
use crate::walk::sample;

/// Every race draws the same timelines.
const SEED: u64 = 0;

pub fn run(Context { task, handle, .. }: Context) -> Result<(), Halt> {
    let Some(goal) = &task.goal else { return Ok(()) };
    let mut poll = |work: u64| handle.poll(work);
    let found = sample::hunt(task.model, &task.start, task.max_events, goal, SEED, &mut poll);
    handle.found(found.map_err(|error| handle.cause(error))?)
}
