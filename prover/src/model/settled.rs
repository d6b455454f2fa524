//! The witness that some state is settled, without which a `settled` property is never tested.
//!
//! The result on a model does not depend on it. To lack one is a warning, and fails only the
//! checker's `--complete`.

use super::claim::{ClaimSearch, timeline_draft};
use super::investigate::Inquiry;
use super::investigation::Decided;
use super::timeline::readable;
use crate::Error;
use crate::certify::Verifier;
use crate::search::{self, Engine, Findings, Settings};
use crate::walk::Goal;

/// The work that the search has on top of twice what the proof of safety took.
const SPARE_WORK: u64 = 5 * search::SECOND;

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
    claim.findings = search::search(&claim.task, Findings::default(), &settings, &mut ())?;
    if let Some(events) = &mut claim.findings.timeline {
        *events = readable(model, &Goal::Settled, prefix, events);
    }
    Ok(claim)
}

/// Has the checker verify the witness, if one was found. It does so in a run of its own, so that a
/// limit here costs no other claim its verdict.
pub(super) fn certify(claim: ClaimSearch, verifier: &Verifier) -> Result<Decided, Error> {
    let ClaimSearch { question, findings, .. } = claim;
    let mut decided = Decided { stopped: findings.stopped, ..Decided::open(question) };
    let Some(events) = findings.timeline else { return Ok(decided) };
    match verifier.certify_one(&timeline_draft(&decided.question, &events)) {
        Ok(accepted) => {
            decided.accepted.push(accepted);
            decided.timeline = Some([&decided.question.after[..], &events].concat());
        }
        Err(Error::Stopped(reason)) => decided.stopped = Some(reason),
        Err(error) => return Err(error),
    }
    Ok(decided)
}
