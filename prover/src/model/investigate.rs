//! What `check` does: it searches each claim in turn, and has the checker verify all that was found.

use murphy_checker::rules::timeline as timeline_rule;

use murphy_checker::semantics::mph::Model;
use murphy_checker::semantics::start::Starts;
use murphy_formats::manifest::Question;
use murphy_formats::timeline::{Event, opening};

use super::claim::ClaimSearch;
use super::glance::glance;
use super::herald::Herald;
use super::investigation::Investigation;
use super::recorder::Recorder;
use super::settled;
use super::timeline::readable;
use super::warning::Warning;
use crate::Error;
use crate::base::meter::MILLISECOND;
use crate::base::progress::Progress;
use crate::certify::{Journals, Verifier};
use crate::search::{self, Engine, Findings, SECOND, Settings, Task};
use crate::walk::{Goal, chooses_at_start};

/// The work of the hunt in a model that has too many initial states to list.
const UNLISTED_WORK: u64 = SECOND / 2;
/// The work of the random walks that look for a witness before a race is started for it.
const GLANCE_WORK: u64 = 2 * MILLISECOND;

/// What the searches of one investigation share.
#[derive(Clone, Copy)]
pub(super) struct Inquiry<'a> {
    pub model: &'a Model,
    /// The events that every timeline begins with.
    pub prefix: &'a [Event],
    pub settings: &'a Settings,
    pub verifier: &'a Verifier,
    /// Where long searches record what they have found, unless they record nothing.
    pub journals: Option<&'a Journals>,
    pub progress: &'a dyn Progress,
    /// Whether the search for a settled state has no limit on its work.
    pub until_settled: bool,
}

/// What is known before a search begins.
#[derive(Default)]
struct Hints {
    /// A timeline that meets the goal.
    timeline: Option<Vec<Event>>,
    /// The `reachable`s that will be asked next, whose witnesses the search may pass on its way.
    asked_next: Vec<usize>,
}

impl<'a> Inquiry<'a> {
    /// Decides whether there is a `violation` and, if there is none, each of the `witnesses`.
    pub fn investigate(
        &self,
        violation: &Goal,
        witnesses: &[Goal],
    ) -> Result<Investigation, Error> {
        let mut recorders: Vec<Recorder> = Vec::new();
        let asked_next: Vec<usize> = witnesses.iter().flat_map(Goal::properties).copied().collect();
        let safety =
            self.search(violation, Hints { timeline: None, asked_next }, &mut recorders)?;

        let mut reachable: Vec<ClaimSearch> = Vec::new();
        let mut settled: Option<ClaimSearch> = None;
        let mut argument: Option<Vec<u8>> = None;
        if safety.findings.timeline.is_none() && safety.findings.stopped.is_none() {
            argument = safety.findings.absence.as_ref().map(|absence| absence.bytes.clone());
            for goal in witnesses {
                let hints = Hints { timeline: passed(&safety.findings, goal), ..Hints::default() };
                reachable.push(self.search(goal, hints, &mut recorders)?);
            }
            if violation.has_settled_property(self.model) {
                settled = Some(settled::search(self, safety.findings.clock)?);
            }
        }

        self.progress.set("checking the certificates");
        let clock: u64 = safety.findings.clock;
        let (safety, reachable) = self.certify(safety, reachable)?;
        let settled = settled.filter(|_| !safety.accepted.is_empty());
        // In a run of its own, so that a limit there costs no other claim its verdict.
        let settled = settled.map(|claim| self.certify_what_stands(claim, None)).transpose()?;
        let is_untested: bool = settled.as_ref().is_some_and(|claim| claim.accepted.is_empty());
        let warnings = Vec::from_iter(is_untested.then_some(Warning::NothingSettles));
        let resumed = recorders.iter().find_map(Recorder::resumed);
        let investigation = Investigation {
            reachable,
            settled,
            warnings,
            resumed,
            clock,
            argument,
            ..Investigation::of(safety)
        };
        if investigation.stopped().is_none() {
            recorders.into_iter().for_each(Recorder::finish);
        }
        Ok(investigation)
    }

    /// What there is to find if the engines cannot set out from the initial states.
    fn without_a_race(&self, task: &Task, goal: &Goal) -> Result<Option<Findings>, Error> {
        let Self { model, settings, .. } = *self;
        let mut findings = Findings::default();
        match settings.watch.during(|| Ok(Starts::of(model)?)) {
            // An `on start` fails, so a timeline with no events is a counterexample.
            Ok(Starts { failing: Some(choices), .. }) if goal.is_violation() => {
                findings.timeline = Some(opening(&choices));
            }
            Ok(_) => return Ok(None),
            // There are too many to list, so nothing can be proved. A walk needs only one at a time.
            Err(Error::Stopped(reason)) if chooses_at_start(model)? => {
                let found = glance(model, task, goal, settings, UNLISTED_WORK)?;
                findings.timeline = found.map(|events| readable(model, goal, &[], &events));
                findings.stopped = (!findings.settle(task)).then_some(reason);
            }
            Err(error) => return Err(error),
        }
        Ok(Some(findings))
    }

    /// Searches for `goal`, going on from its journal, whose recorder it adds to `recorders`.
    fn search(
        &self,
        goal: &Goal,
        hints: Hints,
        recorders: &mut Vec<Recorder<'a>>,
    ) -> Result<ClaimSearch, Error> {
        let Self { model, prefix, .. } = *self;
        let mut claim = ClaimSearch::new(model, goal, prefix);
        if !prefix.is_empty() {
            // The engines take it for granted that the prefix is legal.
            timeline_rule::starts(model, &goal.sought(), prefix)?;
        } else if let Some(findings) = self.without_a_race(&claim.task, goal)? {
            return Ok(ClaimSearch { findings, ..claim });
        }

        let id = Question::Model(claim.question.clone()).id();
        let journal = self.journals.map(|journals| journals.open(id));
        let herald = Herald::new(goal, self.verifier, self.progress);
        let mut recorder = Recorder::new(&claim, journal, self.progress, herald);
        let mut known: Findings = recorder.recover(&self.settings.limits);
        known.add(hints.timeline, None, None);
        let is_for_witness: bool = !goal.is_violation() && !known.settle(&claim.task);
        if is_for_witness && self.settings.engine == Engine::Portfolio {
            // A walk that meets an error leaves it to the race, which asks more than one engine.
            let found = glance(model, &claim.task, goal, self.settings, GLANCE_WORK);
            known.add(found.unwrap_or_default(), None, None);
        }
        let settings = Settings {
            journal: self.journals.is_some(),
            notes: recorder.take_notes().into(),
            resume: known.absence.clone().map(Into::into),
            witnesses: hints.asked_next,
            ..self.settings.clone()
        };
        claim.findings = search::search_in(model, &claim.task, known, &settings, &mut recorder)?;
        recorder.keep(&claim.findings)?;
        recorders.push(recorder);
        if let Some(events) = &mut claim.findings.timeline {
            *events = readable(model, goal, prefix, events);
        }
        Ok(claim)
    }
}

/// The witness of `goal` that an earlier search passed on its way, if it did.
fn passed(earlier: &Findings, goal: &Goal) -> Option<Vec<Event>> {
    let mut witnesses = earlier.witnesses.iter();
    let (_, events) = witnesses.find(|(property, _)| *goal == Goal::Witness(*property))?;
    Some(events.clone())
}
