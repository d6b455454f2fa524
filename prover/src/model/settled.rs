//! The witness that some state is settled, without which a `settled` property is never tested.
//!
//! The result on a model does not depend on it. To lack one is a warning, and fails only the
//! checker's `--complete`.

use super::claim::ClaimSearch;
use super::glance::glance;
use super::investigate::Inquiry;
use super::timeline::readable;
use crate::Error;
use crate::base::meter::{MILLISECOND, SECOND};
use crate::search::{self, Engine, Findings, Settings};
use crate::walk::Goal;

/// The work that the search has on top of twice what the proof of safety took.
const SPARE_WORK: u64 = 5 * SECOND;
/// The work of the random walks that come first.
const GLANCE_WORK: u64 = 10 * MILLISECOND;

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
    // Most random walks come to rest by themselves. Any witness will do, and the race would wait until
    // sampling could shorten it no more.
    claim.findings.timeline = glance(model, &claim.task, &Goal::Settled, &settings, GLANCE_WORK)?;
    if claim.findings.timeline.is_none() {
        claim.findings = search::search(&claim.task, Findings::default(), &settings, &mut ())?;
    }
    if let Some(events) = &mut claim.findings.timeline {
        *events = readable(model, &Goal::Settled, prefix, events);
    }
    Ok(claim)
}
