//! The witness that some state is settled, without which a `settled` property is never tested.
//!
//! The result on a model does not depend on it. To lack one is a warning, and fails only the
//! checker's `--complete`.

use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::Event;

use super::claim::ClaimSearch;
use super::investigate::Inquiry;
use super::timeline::readable;
use crate::Error;
use crate::base::meter::{MILLISECOND, SECOND};
use crate::search::{self, Engine, Findings, Settings, Task};
use crate::walk::Goal;
use crate::walk::sample::{Hunt, RandomWalks};

/// The work that the search has on top of twice what the proof of safety took.
const SPARE_WORK: u64 = 5 * SECOND;
/// The work of the random walks that come first.
const GLANCE_WORK: u64 = 10 * MILLISECOND;
/// Every run draws the same walks.
const SEED: u64 = 0;

/// Looks for a settled state, given the work that the proof of safety took.
///
/// A model that never settles can have infinitely many states and no proof that it never does. Its
/// check must still end, so the work is limited unless the user lifts that.
pub(super) fn search(inquiry: &Inquiry, safety_work: u64) -> Result<ClaimSearch, Error> {
    let Inquiry { model, prefix, settings, progress, until_settled, .. } = *inquiry;
    progress.set("looking for a settled state");
    let patience = (!until_settled).then(|| 2 * safety_work + SPARE_WORK);
    let settings = Settings { engine: Engine::Portfolio, patience, ..settings.clone() };
    let mut claim = ClaimSearch::new(model, &Goal::Settled, prefix);
    claim.findings.timeline = glance(model, &claim.task, &settings)?;
    if claim.findings.timeline.is_none() {
        claim.findings = search::search(&claim.task, Findings::default(), &settings, &mut ())?;
    }
    if let Some(events) = &mut claim.findings.timeline {
        *events = readable(model, &Goal::Settled, prefix, events);
    }
    Ok(claim)
}

/// Most random walks come to rest by themselves. Any witness will do, so this takes the shortest that
/// it has when its work is spent, where the race would wait until sampling could shorten it no more.
fn glance(model: &Model, task: &Task, settings: &Settings) -> Result<Option<Vec<Event>>, Error> {
    let start = timeline_rule::start(model, &Goal::Settled.sought(), &task.prefix)?;
    let mut spent: u64 = 0;
    let mut poll = |work: u64| {
        spent += work;
        if spent > GLANCE_WORK {
            return Err(Error::Stopped("the work is spent".into()));
        }
        settings.watch.check()
    };
    let mut hunt = Hunt::new(model, &start, task.max_events, &Goal::Settled, &mut poll);
    hunt.run_until_stopped(&mut RandomWalks::new(SEED), u64::MAX)?;
    Ok(hunt.found)
}
