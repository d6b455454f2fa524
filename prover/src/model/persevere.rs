//! Searching again after the checker has refused a proof, for as long as the time limit allows.
//!
//! The first engine to finish ends a race, so a proof that is wrong or too costly to check would take
//! the result away from all the others. The race is therefore run again without that engine. If the
//! claim still stays open, the deepest proof that the checker can afford is found by bisection.

use murphy_formats::timeline::length;

use super::claim::{ClaimSearch, whole_depth};
use super::investigate::Inquiry;
use super::investigation::{Decided, Investigation, Refusal, Status};
use super::warning::{Warning, WarningDetail};
use crate::Error;
use crate::base::watch::Watch;
use crate::search::{self, Depth, Findings, Settings, Task};
use crate::walk::Goal;

impl Inquiry<'_> {
    /// [`investigate`](Self::investigate), with all that can be saved after a refusal.
    pub fn persevere(&self, violation: &Goal, witnesses: &[Goal]) -> Result<Investigation, Error> {
        let mut best: Investigation = self.investigate(violation, witnesses)?;
        let mut refusals: Vec<Refusal> = refusals_in(&best);
        let mut settings: Settings = self.settings.clone();
        while best.stopped().is_some()
            && self.has_time()
            && let Some(engine) = next_to_bar(&refusals, &settings.barred)
        {
            self.progress.announce(&format!(
                "note: the checker refused what the engine `{engine}` found, \
                 so the search goes on without it"
            ));
            settings.barred.push(engine);
            let inquiry = Inquiry { settings: &settings, journals: None, ..*self };
            let Some(again) = unless_stopped(inquiry.investigate(violation, witnesses))? else {
                break;
            };
            refusals.extend(refusals_in(&again));
            if worth(&again) > worth(&best) {
                best = again;
            }
        }
        if best.safety.stopped.is_some() {
            unless_stopped(self.deepen(violation, &mut best.safety, &mut refusals))?;
        }

        if let Some(rejection) = refusals.iter().find(|refusal| refusal.is_rejection()) {
            if best.certificates().is_empty() {
                return Err(rejection.cause.clone());
            }
            let detail = WarningDetail { message: rejection.reason(), place: None, timeline: None };
            best.warnings.push(Warning::EngineFailed(detail));
        }
        Ok(best)
    }

    /// Whether the job may still search.
    pub(super) fn has_time(&self) -> bool {
        Watch { memory: None, ..self.settings.watch }.check().is_ok()
    }

    /// How many events after the prefix are proved to be clear.
    fn proved_after_prefix(&self, decided: &Decided) -> Option<u64> {
        decided.proved_depth()?.checked_sub(length(self.prefix))
    }

    /// Raises the depth that `safety` proves, towards the greatest that a search has been to.
    fn deepen(
        &self,
        violation: &Goal,
        safety: &mut Decided,
        refusals: &mut Vec<Refusal>,
    ) -> Result<(), Error> {
        let prefix = length(self.prefix);
        let proved = |decided: &Decided| self.proved_after_prefix(decided);
        let Some(deepest) = safety.efforts.engines.iter().filter_map(|it| it.depth).max() else {
            return Ok(());
        };
        // The depths that are neither proved nor known to be out of reach.
        let mut open = proved(safety).map_or(0, |depth| depth + 1)..deepest.next();
        if let Some(timeline) = &safety.timeline {
            open.end = open.end.min(length(timeline).saturating_sub(prefix));
        }
        let rejected = refusals.iter().filter(|refusal| refusal.is_rejection());
        let settings = Settings {
            barred: rejected.filter_map(|refusal| refusal.engine).collect(),
            goes_by_depth: true,
            ..self.settings.clone()
        };
        while !open.is_empty() && self.has_time() {
            let depth: u64 = if open.end == Depth::Every.next() {
                2 * open.start
            } else {
                open.start.midpoint(open.end - 1)
            };
            self.progress.set("looking for a proof that the checker can afford");
            let tried: Decided = self.prove_up_to(depth, violation, safety, &settings)?;
            refusals.extend_from_slice(&tried.refusals);
            if tried.is_minimal() {
                *safety = tried;
                break;
            }
            if proved(&tried) < Some(depth) {
                open.end = depth;
            }
            if proved(&tried) > proved(safety) {
                open.start = proved(&tried).map_or(0, |depth| depth + 1);
                safety.accepted = tried.accepted;
                safety.timeline = tried.timeline;
            }
        }
        Ok(())
    }

    /// What the checker accepts of the timeline that is `known`, with a new proof of `depth`.
    fn prove_up_to(
        &self,
        depth: u64,
        violation: &Goal,
        known: &Decided,
        settings: &Settings,
    ) -> Result<Decided, Error> {
        let mut claim = ClaimSearch::new(self.model, violation, self.prefix);
        let most: u64 = claim.task.max_events.map_or(depth, |most| most.min(depth));
        let task = Task { max_events: Some(most), ..claim.task.clone() };
        let found: Findings = search::search(&task, Findings::default(), settings, &mut ())?;
        let timeline = known.timeline.as_ref().map(|events| events[self.prefix.len()..].to_vec());
        // A proof that is no deeper than the known one would only take its place on the disk.
        let known_depth = self.proved_after_prefix(known).map(Depth::UpTo);
        let absence = found.absence.filter(|absence| Some(absence.depth) > known_depth);
        // A verdict of safe would need the other claims too, which only a whole investigation asks.
        let absence = absence.filter(|absence| absence.depth < whole_depth(claim.task.max_events));
        claim.findings.add(timeline, absence, found.absence_by);
        self.certify_what_stands(claim, None)
    }
}

/// A limit that ends a second try leaves the first result standing.
fn unless_stopped<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Stopped(_)) => Ok(None),
        other => other.map(Some),
    }
}

fn refusals_in(investigation: &Investigation) -> Vec<Refusal> {
    investigation
        .claims()
        .chain(&investigation.settled)
        .flat_map(|claim| claim.refusals.clone())
        .collect()
}

/// An engine that ended a race with something that was refused, and is not barred yet.
fn next_to_bar(refusals: &[Refusal], barred: &[&str]) -> Option<&'static str> {
    let winners = refusals.iter().filter(|refusal| refusal.ended_race);
    winners.filter_map(|refusal| refusal.engine).find(|engine| !barred.contains(engine))
}

/// Of two investigations, the greater by this says more.
fn worth(investigation: &Investigation) -> impl Ord + use<> {
    let decided = investigation.claims().filter(|claim| claim.status() != Status::Inconclusive);
    let safety: &Decided = &investigation.safety;
    (
        safety.status() != Status::Inconclusive,
        decided.count(),
        investigation.stopped().is_none(),
        safety.timeline.as_ref().map(|events| std::cmp::Reverse(events.len())),
        safety.proved_depth(),
    )
}
