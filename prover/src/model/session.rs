//! A loaded model, and all that can be asked of it. The library and the program both go through this.

use murphy_authoring::Diagnostics;
use murphy_checker::Limits;
use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::mph;
use murphy_formats::manifest::ModelQuestion;
use murphy_formats::timeline::Event;

use super::claim::{question_of, timeline_draft};
use super::count::{Count, count_with};
use super::investigate::Inquiry;
use super::investigation::{Decided, Investigation};
use super::options::Options;
use super::progress::select as select_progress;
use super::review::Review;
use super::source::Model;
use super::timeline::readable;
use crate::Error;
use crate::base::allowance;
use crate::base::meter::WorkMeter;
use crate::base::progress::Progress;
use crate::base::watch::Watch;
use crate::certify::{Journals, Verifier};
use crate::search::Settings;
use crate::walk::Goal;
use crate::walk::sample::{Plan, Survey};

/// About 2 ms of sampling. Looking at the memory in use is too slow to do more often.
const WATCH_WORK: u64 = 200_000;

/// A loaded model with its options. It stays on one thread, which needs a big stack.
pub struct Session {
    /// The model, as the checker loads it.
    pub model: mph::Model,
    /// The static checker's warnings.
    pub warnings: Diagnostics,
    /// How to search.
    pub settings: Settings,
    /// The limits on time and memory.
    pub watch: Watch,
    properties: Option<Vec<String>>,
    until_settled: bool,
}

impl Session {
    /// Loads `model`. The time limit starts now.
    pub fn open(model: &Model, options: &Options, limits: Limits) -> Result<Self, Diagnostics> {
        let watch = Watch::new(options.timeout, options.memory);
        let (model, warnings) =
            watch.during(|| murphy_authoring::load(model.path(), &model.subject(), &limits))?;
        let settings =
            Settings::new(options.engine, limits, Watch { memory: options.memory, ..watch });
        Ok(Self {
            model,
            warnings,
            settings,
            watch,
            properties: options.properties.clone(),
            until_settled: options.until_settled,
        })
    }

    /// What the selected properties ask for: a violation, and a witness of each `reachable`.
    pub fn goals(&self) -> Result<(Goal, Vec<Goal>), Error> {
        let mut goals: Vec<Goal> = match self.properties.as_deref() {
            None => Goal::select(&self.model, &[])?,
            Some([]) => Goal::select(&self.model, &[NO_FAILURE.into()])?,
            Some(names) => Goal::select(&self.model, names)?,
        };
        Ok((goals.remove(0), goals))
    }

    /// The goal of a method that looks only for violations. Naming a `reachable` or a progress
    /// property is an error, whose message ends in `why`.
    pub fn violation_only(&self, why: &str) -> Result<Goal, Error> {
        let (violation, witnesses) = self.goals()?;
        if let (Some(_), Some(&Goal::Witness(named))) = (&self.properties, witnesses.first()) {
            let name: &str = &self.model.properties[named].name;
            return Err(Error::Invalid(format!("{name} is a `reachable`, and {why}")));
        }
        let is_named = |name: &String| self.properties.iter().flatten().any(|it| it == name);
        if let Some(mph::Progress { name, .. }) =
            self.model.progress.iter().find(|it| is_named(&it.name))
        {
            return Err(Error::Invalid(format!(
                "{name} is a progress property; only `murphy check` decides those"
            )));
        }
        Ok(violation)
    }

    /// The selected progress properties. It is an error to select any if a bound ends timelines.
    pub fn progress_properties(&self) -> Result<Vec<&mph::Progress>, Error> {
        select_progress(&self.model, self.properties.as_deref())
    }

    /// The safety claim's question, with no prefix.
    pub fn safety_question(&self) -> Result<ModelQuestion, Error> {
        let (violation, _) = self.goals()?;
        Ok(question_of(&self.model, &violation, &[]))
    }

    /// Decides the safety claim and, if it holds, each `reachable` and progress property. With
    /// `after`, the claims are only about the timelines that begin with those events.
    pub fn check(
        &self,
        after: Option<&[Event]>,
        verifier: &Verifier,
        journals: Option<&Journals>,
        progress: &dyn Progress,
    ) -> Result<Investigation, Error> {
        let (violation, mut witnesses) = self.goals()?;
        let progress_properties = self.progress_properties()?;
        // A prefix may well rule out what the model as a whole can reach.
        if after.is_some() && self.properties.is_none() {
            witnesses.clear();
        }
        let inquiry = Inquiry {
            model: &self.model,
            prefix: after.unwrap_or_default(),
            settings: &self.settings,
            verifier,
            journals,
            progress,
            until_settled: self.until_settled,
        };
        let mut investigation: Investigation = inquiry.persevere(&violation, &witnesses)?;
        inquiry.add_progress(&progress_properties, &mut investigation)?;

        progress.set("looking for warnings");
        let proof_bytes: usize = investigation.argument.as_ref().map_or(0, Vec::len);
        let review = Review { model: &self.model, prefix: inquiry.prefix, proof_bytes };
        let mut warnings = std::mem::take(&mut investigation.warnings);
        self.watch.during_extras(|| review.of_claims(investigation.claims(), &mut warnings));
        Ok(Investigation { warnings, ..investigation })
    }

    /// Counts the states or the schedules.
    pub fn count(&self) -> Result<Count, Error> {
        self.watch.during(|| count_with(&self.model, &self.settings))
    }

    /// Has the checker confirm that `events` are a counterexample, just as they are.
    pub fn confirm(&self, events: Vec<Event>, verifier: &Verifier) -> Result<Decided, Error> {
        let question: ModelQuestion = self.safety_question()?;
        let accepted = vec![verifier.certify_one(&timeline_draft(&question, &events))?];
        Ok(Decided { timeline: Some(events), accepted, ..Decided::open(question) })
    }

    /// Looks for a violation in random timelines, within the limits on time and memory.
    pub fn sample(&self, plan: Plan) -> Result<Survey, Error> {
        let (violation, _) = self.goals()?;
        let meter = WorkMeter::new(WATCH_WORK);
        let mut poll = |work: u64| meter.spend(work, |_| self.watch.check());
        Survey::take(&self.model, violation.properties(), plan, &mut poll)
    }

    /// The result of sampling. A violation that it found goes to the checker.
    pub fn conclude_sampling(
        &self,
        survey: &Survey,
        verifier: &Verifier,
    ) -> Result<Investigation, Error> {
        allowance::set_handing_in(true);
        let (violation, _) = self.goals()?;
        let safety: Decided = match &survey.found {
            Some(events) => {
                self.confirm(readable(&self.model, &violation, &[], events), verifier)?
            }
            None => Decided::open(self.safety_question()?),
        };
        Ok(Investigation::of(Decided { stopped: survey.stopped.clone(), ..safety }))
    }
}
