//! Random timelines, for an early bound on the length of the shortest one that reaches the goal.

use std::cell::Cell;

use super::Context;
use crate::Error;
use crate::base::meter::MILLISECOND;
use crate::search::portfolio::handle::Halt;
use crate::walk::sample::{Explorer, Hunt, RandomWalks, Source};

/// Every race draws the same timelines.
const SEED: u64 = 0;
/// A walk's own units of work take about half as long as those of the other engines.
const WALKING_PER_WORK: u64 = 2;
/// Shortening a timeline may take this many times the work of finding it, or else the least.
const SHORTENING_FACTOR: u64 = 4;
const LEAST_SHORTENING: u64 = 3 * MILLISECOND;

/// Tries the timelines of `murphy sample`.
pub fn run(context: Context) -> Result<(), Halt> {
    hunt(context, &mut RandomWalks::new(SEED))
}

/// Tries timelines that go on from the rarest states so far.
pub fn explore(context: Context) -> Result<(), Halt> {
    hunt(context, &mut Explorer::new(SEED + 1))
}

fn hunt(Context { task, handle, .. }: Context, source: &mut dyn Source) -> Result<(), Halt> {
    let Some(goal) = &task.goal else { return Ok(()) };
    // A hunt has a small share, so shortening is done outside it, or it would hold back the news.
    let for_shortening: Cell<Option<u64>> = Cell::new(None);
    let mut poll = |work: u64| {
        let work: u64 = work / WALKING_PER_WORK;
        let Some(left) = for_shortening.get() else { return handle.poll(work) };
        for_shortening.set(left.checked_sub(work));
        for_shortening.get().map(drop).ok_or(Error::Stopped("it is short enough".into()))
    };
    let mut hunt = Hunt::new(task.model, task.only_start(), task.max_events, goal, &mut poll);
    hunt.found = hunt.trail.replay(&[]).map_err(|error| handle.cause(error))?;
    hunt.extend(source, u64::MAX).map_err(|error| handle.cause(error))?;
    for_shortening.set(Some(LEAST_SHORTENING.max(SHORTENING_FACTOR * handle.work())));
    // The timeline stands however far this gets.
    let _ = hunt.shorten(source);
    hunt.found.map_or(Ok(()), |timeline| handle.found(timeline))
}
