//! Whether the log of a real system is a timeline of the model.
//!
//! The log becomes a [`monitor`] in a file that uses the model, with a `reachable` that says how many
//! of its lines are explained. So a log conforms if that is reached for all of them. It diverges at a
//! line if that is reached for the lines before it, and unreachable for one more. The checker knows
//! nothing of logs.
//!
//! | Module | Holds |
//! |---|---|
//! | `reading`, `repeated`, `values`, `log`, `monitor` | From files to a question. [`confirm`](Conformance::confirm) trusts these |
//! | `find` | The search for a timeline |
//! | `refute` | The proofs that none gets further |
//! | `walker`, `account`, `result` | What there is to tell. `confirm` trusts `result` too |

#![allow(missing_docs, reason = "it is hidden, and most fields are what their names say")]

mod account;
mod find;
mod log;
mod monitor;
mod reading;
mod refute;
mod repeated;
mod result;
mod values;
mod walker;

use std::collections::BTreeSet;

use murphy_checker::claims::scope::Topic;
use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::mph::{Bounds, Budget, Failure, Model, Network};
use murphy_formats::codec;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{Answer, Question};
use murphy_formats::timeline::{Event, length, split_start};

pub use self::account::{Account, Routine, Told, coverage};
pub use self::find::Alternative;
use self::find::{Finder, Pause};
pub use self::log::{Line, Log, PassedOver, Spot};
use self::monitor::Monitor;
pub use self::reading::{Format, Grouping, Reader};
use self::refute::{Method, Refutation, Setback};
pub use self::result::{Checked, Verdict, Violation};
use super::claim::{question_of, timeline_draft};
use super::session::Session;
use crate::Error;
use crate::base::allowance;
use crate::base::meter::MILLISECOND;
use crate::base::progress::Progress;
use crate::certify::{Accepted, Draft};
use crate::walk::Goal;

/// How long the search, and then each proof, first goes on without getting past a line.
const FIRST_PATIENCE: u64 = 10 * MILLISECOND;
/// Each round has this many times the patience of the one before.
const PATIENCE_FACTOR: u64 = 4;
/// A proof begins at the first line, so the search waits this much longer for each that it has behind it.
const PATIENCE_PER_LINE: u64 = MILLISECOND / 25;

/// Has the checker verify one certificate.
pub type Judge<'a> = &'a dyn Fn(&Draft) -> Result<Accepted, Error>;

/// Checks logs against one model.
pub struct Conformance<'a> {
    pub session: &'a Session,
    /// The invariants and `settled` properties to test on the way.
    pub properties: &'a [usize],
    pub judge: Judge<'a>,
    pub progress: &'a dyn Progress,
}

/// Deciding.
impl Conformance<'_> {
    /// Decides whether `log` conforms. A limit is no error: it gives how far the search got.
    pub fn check<'l>(&self, log: &'l Log) -> Result<Checked<'l>, Error> {
        let mut checked = Checked::open(log);
        match self.fill_in(&mut checked) {
            Err(Error::Stopped(reason)) => checked.stopped = checked.stopped.or(Some(reason)),
            other => other?,
        }
        Ok(checked)
    }

    fn fill_in(&self, checked: &mut Checked) -> Result<(), Error> {
        let (Session { model, watch, .. }, log) = (self.session, checked.log);
        allowance::set_handing_in(false);
        watch.check()?;
        let monitor = Monitor::new(model, log)?;
        let mut finder = watch.during(|| Finder::new(model, log, model.bounds.clone()))?;
        match self.decide(log, &monitor, &mut finder) {
            Ok(proof) => checked.proof = proof,
            // The interpreter would give a time-out a place in the generated file.
            Err(stop @ Error::Stopped(_)) => {
                checked.stopped = Some(watch.check().err().unwrap_or(stop).to_string())
            }
            Err(error) => return Err(error),
        }

        allowance::set_handing_in(true);
        self.progress.set("checking the timeline");
        checked.score = finder.score();
        checked.alternatives = finder.alternatives.iter().cloned().collect();
        let (timeline, failing) = (finder.timeline()?, finder.failing_timeline()?);
        drop(finder);
        checked.account = Some(Account::of(model, log, &timeline, self.properties)?);
        if size_of_val(&*timeline) > codec::MAX_BYTES {
            return Err(Error::Stopped("the timeline is too long for one certificate".into()));
        }
        let witness: Draft = timeline_draft(&monitor.question(checked.score, 0), &timeline);
        checked.witness = Some((self.judge)(&witness)?);
        self.add_violations(checked, &timeline)?;
        if let Some((timeline, failure)) = failing {
            self.add_violation(checked, None, &timeline, Some(failure))?;
        }
        if let Some(proof) = &checked.proof {
            self.progress.set("trying wider bounds");
            checked.too_tight = self.too_tight(log, checked.score + 1, proof);
        }
        Ok(())
    }

    /// Searches until the whole log is explained, or the checker accepts that no more of it can be.
    /// The search and the proofs take turns, with ever more patience.
    fn decide(
        &self,
        log: &Log,
        monitor: &Monitor,
        finder: &mut Finder,
    ) -> Result<Option<Accepted>, Error> {
        let Session { model, watch, settings, .. } = self.session;
        let (mut stuck_at, mut patience): (Option<u64>, u64) = (None, FIRST_PATIENCE);
        let mut methods: Vec<Method> = Vec::new();
        let mut limit = String::from("no proof was found");
        loop {
            allowance::set_handing_in(false);
            let pause: Pause = self.search(finder, log.full_score(), patience)?;
            if pause == Pause::Arrived {
                return Ok(None);
            }
            if stuck_at.replace(finder.score()) != Some(finder.score()) {
                (methods, patience) = (Method::all_for(model), FIRST_PATIENCE);
            }
            if methods.is_empty() && pause == Pause::Exhausted {
                return Err(Error::Stopped(limit));
            }
            let question = monitor.question(finder.score() + 1, finder.spare);
            let refutation =
                Refutation { question: &question, settings, patience, progress: self.progress };
            for method in methods.clone() {
                if !methods.contains(&method) {
                    continue;
                }
                allowance::set_handing_in(false);
                watch.tidy();
                watch.check()?;
                let judged = refutation.by(method).and_then(|argument| {
                    self.progress.set("checking the proof");
                    let question = Question::Model(question.clone());
                    let sections = vec![(SectionKind::Argument, argument)];
                    Ok((self.judge)(&Draft { question, answer: Answer::Unreachable, sections })?)
                });
                match judged {
                    Ok(proof) => return Ok(Some(proof)),
                    Err(Setback::TooSlow) => continue,
                    Err(Setback::TooCoarse) => methods.retain(|&other| other > method),
                    Err(Setback::Found(timeline)) => finder.go_on_from(&timeline)?,
                    Err(Setback::Failed(Error::Stopped(reason))) => limit = reason,
                    Err(Setback::Failed(error)) => return Err(error),
                }
                methods.retain(|&other| other != method);
            }
            patience = patience.saturating_mul(PATIENCE_FACTOR);
        }
    }

    fn search(&self, finder: &mut Finder, wanted: u64, patience: u64) -> Result<Pause, Error> {
        let watch = self.session.watch;
        let of_line = |score: u64| patience.saturating_add(score * PATIENCE_PER_LINE);
        watch.during(|| finder.search(wanted, &of_line, watch, self.progress))
    }

    /// Some bounds without which a short search reaches the score `wanted`. It tries them one at a
    /// time, and then all at once.
    fn too_tight(&self, log: &Log, wanted: u64, proof: &Accepted) -> Vec<&'static str> {
        let model: &Model = &self.session.model;
        let is_used = |name: &&str| !proof.facts.on(Topic::AnyValue).iter().any(|it| it == name);
        let mut trials: Vec<Vec<&str>> = limited_bounds(model);
        trials.retain(|names| names.iter().any(is_used));
        if trials.len() > 1 {
            trials.push(limited_bounds(model).concat());
        }
        let gets_there = |names: &Vec<&str>| {
            let finder = Finder::new(model, log, raised(&model.bounds, names));
            let pause = finder.and_then(|mut it| self.search(&mut it, wanted, FIRST_PATIENCE));
            pause == Ok(Pause::Arrived)
        };
        trials.into_iter().find(gets_there).unwrap_or_default()
    }
}

/// The bounds that can keep a timeline from explaining a log. A crash is of little use with no restart.
fn limited_bounds(model: &Model) -> Vec<Vec<&'static str>> {
    let Bounds { events, messages, time, budgets } = &model.bounds;
    let has_faults: bool = model.network != Network::Persistent;
    let drops_matter: bool = model.network == Network::Fifo || messages.is_some();
    let budget = |budget: Budget| budgets[budget].map(|_| budget.name());
    let groups: [&[Option<&str>]; 7] = [
        &[events.map(|_| "events")],
        &[messages.map(|_| "messages")],
        &[budget(Budget::Timers)],
        &[(*time > 0).then_some("time")],
        &[budget(Budget::Drops).filter(|_| drops_matter)],
        &[budget(Budget::Duplicates).filter(|_| has_faults)],
        &[budget(Budget::Crashes), budget(Budget::Restarts)],
    ];
    let names = groups.iter().map(|group| Vec::from_iter(group.iter().flatten().copied()));
    names.filter(|names| !names.is_empty()).collect()
}

fn raised(bounds: &Bounds, names: &[&str]) -> Bounds {
    let mut raised: Bounds = bounds.clone();
    raised.events = bounds.events.filter(|_| !names.contains(&"events"));
    raised.messages = bounds.messages.filter(|_| !names.contains(&"messages"));
    if names.contains(&"time") {
        raised.time = u32::MAX;
    }
    for budget in Budget::ALL.into_iter().filter(|budget| names.contains(&budget.name())) {
        raised.budgets[budget] = None;
    }
    raised
}

/// Violations on the way.
impl Conformance<'_> {
    fn add_violations(&self, checked: &mut Checked, timeline: &[Event]) -> Result<(), Error> {
        let before_events: usize = timeline.len() - split_start(timeline).1.len();
        let breaches = checked.account.iter().flat_map(|account| &account.breaches);
        for (property, events) in Vec::from_iter(breaches.map(|it| (it.property, it.events))) {
            self.add_violation(checked, Some(property), &timeline[..before_events + events], None)?;
        }
        Ok(())
    }

    /// Adds a counterexample to `property`, or else one that ends in a `failure`.
    fn add_violation(
        &self,
        checked: &mut Checked,
        property: Option<usize>,
        timeline: &[Event],
        failure: Option<Failure>,
    ) -> Result<(), Error> {
        let model: &Model = &self.session.model;
        let question = question_of(model, &Goal::Violation(Vec::from_iter(property)), &[]);
        let certificate = match (self.judge)(&timeline_draft(&question, timeline)) {
            Err(Error::Stopped(_)) => None,
            other => Some(other?),
        };
        let length: u64 = length(timeline);
        let after: Option<Spot> = checked.account.as_ref().and_then(|account| {
            account.last_line_within(property.map_or(account.events.len(), |_| length as usize))
        });
        let property: String = property.map_or(NO_FAILURE, |it| &model.properties[it].name).into();
        checked.violations.push(Violation { property, length, after, failure, certificate });
        Ok(())
    }
}

/// Confirming.
impl Conformance<'_> {
    /// The verdict on `log` that is among the `given` certificates, which nothing has verified yet.
    /// That verdict rests on no search.
    pub fn confirm<'l>(&self, log: &'l Log, given: &[Draft]) -> Result<Checked<'l>, Error> {
        let model: &Model = &self.session.model;
        let monitor = Monitor::new(model, log)?;
        let questions = given.iter().filter_map(|draft| match &draft.question {
            Question::Model(question) => Some((question, draft)),
            _ => None,
        });
        let scored =
            questions.clone().map(|(asked, draft)| Some((monitor.score_in(asked)?, draft)));
        let about: Vec<(u64, &Draft)> = scored.flatten().collect();
        let is_witness = |(_, draft): &&(u64, &Draft)| matches!(draft.answer, Answer::Reachable(_));
        let furthest = about.iter().filter(is_witness).max_by_key(|(score, _)| *score);
        let Some(&(score, witness)) = furthest else {
            let names = log.files.iter().map(|path| crate::base::files::shown(path));
            let others = questions.filter(|(asked, _)| monitor.score_in(asked).is_none());
            let others: BTreeSet<&str> = others.map(|(it, _)| monitor.difference(it)).collect();
            let others: String = others.iter().map(|it| format!("; one is about {it}")).collect();
            return Err(Error::Invalid(format!(
                "{}: no certificate has a timeline for this log, model and options{others}",
                Vec::from_iter(names).join(", ")
            )));
        };
        let mut checked =
            Checked { score, witness: Some((self.judge)(witness)?), ..Checked::open(log) };
        let is_proof =
            |(at, it): &&(u64, &Draft)| *at == score + 1 && it.answer == Answer::Unreachable;
        checked.proof = about.iter().find(is_proof).map(|(_, it)| (self.judge)(it)).transpose()?;
        if checked.verdict() == Verdict::Inconclusive {
            checked.stopped = Some("no certificate says whether a timeline gets further".into());
        }
        let timeline: Vec<Event> = witness.timeline()?.unwrap_or_default();
        checked.account = Some(Account::of(model, log, &timeline, self.properties)?);
        self.add_violations(&mut checked, &timeline)?;
        if checked.verdict() == Verdict::Diverges {
            checked.alternatives = self.alternatives_after(log, &timeline).unwrap_or_default();
        }
        Ok(checked)
    }

    /// What the model could emit at the end of `timeline`, as far as a short search shows.
    fn alternatives_after(&self, log: &Log, timeline: &[Event]) -> Result<Vec<Alternative>, Error> {
        let model: &Model = &self.session.model;
        let mut finder = Finder::new(model, log, model.bounds.clone())?;
        finder.go_on_from(timeline)?;
        finder.search(log.full_score(), &|_| FIRST_PATIENCE, self.session.watch, self.progress)?;
        Ok(finder.alternatives.into_iter().collect())
    }
}
