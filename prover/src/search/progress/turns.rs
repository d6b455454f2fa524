//! How the work is shared between the explicit search and its [rivals](super::rivals).

use murphy_checker::semantics::mph::{Model, Progress};
use murphy_formats::container::SectionKind;
use murphy_formats::timeline::Event;

use super::rivals::Rivals;
use super::{FIRST_STAGE, Finding};
use crate::Error;
use crate::base::meter::{MILLISECOND, SECOND};
use crate::base::watch::{OUT_OF_MEMORY, Watch};
use crate::search::engines::narrowing::Assignment;
use crate::search::{Engine, Settings};

/// The work that the diagrams get, in percent of the explicit search's. Where they win, they mostly find
/// all the states within `EARLY`. So they get much until then, and after that only if they have.
const LARGE_SHARE: u64 = 400;
const SATURATED_SHARE: u64 = 100;
const SMALL_SHARE: u64 = 15;
const EARLY: u64 = 60 * MILLISECOND;
/// Once the explicit search has met a limit, the diagrams have this many times their work so far in which
/// to find all the states.
const LAST_CHANCE: u64 = 8;

pub struct Turns {
    /// What the diagrams are to do, until they begin.
    assignment: Option<Assignment>,
    rivals: Option<Rivals>,
    /// Whether they were asked for, and so do all that they can first.
    go_first: bool,
    watch: Watch,
    /// The explicit search's work that they have had their share of.
    matched: u64,
}

impl Turns {
    pub fn new(
        model: &Model,
        properties: &[&Progress],
        prefix: &[Event],
        settings: &Settings,
    ) -> Self {
        let is_wanted: bool = !matches!(settings.engine, Engine::Bfs | Engine::List);
        let can_prove: bool = !properties.is_empty() && !model.bounds.allow_lasting_partition();
        let assignment = (is_wanted && can_prove).then(|| Assignment {
            subject: model.subject.clone(),
            prefix: prefix.to_vec(),
            properties: properties.iter().map(|it| (it.name.clone(), false.into())).collect(),
            settings: settings.clone(),
        });
        let go_first: bool = settings.engine == Engine::Saturation;
        Self { assignment, rivals: None, go_first, watch: settings.watch, matched: 0 }
    }

    /// Gives the diagrams their turn, after the explicit search has done so much `work`. It says up to
    /// which work that may then go on, which is `stage` at most.
    pub fn take(
        &mut self,
        work: u64,
        stage: u64,
        findings: &mut [Option<Finding>],
    ) -> Result<u64, Error> {
        if self.go_first {
            while self.give(SECOND, findings)? {}
        }
        // A small model is listed before the diagrams would have begun.
        if work < FIRST_STAGE {
            return Ok(stage);
        }
        let until: u64 = stage.min(work + work / 4);
        let share: u64 = match &self.rivals {
            Some(rivals) if rivals.work >= EARLY && rivals.are_saturated() => SATURATED_SHARE,
            Some(rivals) if rivals.work >= EARLY => SMALL_SHARE,
            Some(_) | None => LARGE_SHARE,
        };
        let due: u64 = share * (until - std::mem::replace(&mut self.matched, until)) / 100;
        Ok(if self.give(due, findings)? { until } else { stage })
    }

    /// Lets the diagrams finish, now that the explicit search has met a limit and freed its memory.
    pub fn go_on_alone(&mut self, findings: &mut [Option<Finding>]) -> Result<(), Error> {
        self.watch.tidy();
        if self.watch.check().is_err() {
            return Ok(());
        }
        let given: u64 = self.rivals.as_ref().map_or(0, |rivals| rivals.work);
        let mut has_hope: bool = self.give(LAST_CHANCE * given.max(FIRST_STAGE), findings)?;
        while has_hope && self.rivals.as_ref().is_some_and(Rivals::are_saturated) {
            has_hope = self.give(SECOND, findings)?;
        }
        Ok(())
    }

    /// Lets them do so much `work`, and files their proofs. Says whether more work could give more.
    fn give(&mut self, work: u64, findings: &mut [Option<Finding>]) -> Result<bool, Error> {
        if let Some(assignment) = self.assignment.take() {
            self.rivals = Some(Rivals::start(assignment)?);
        }
        let Some(mut rivals) = self.rivals.take() else { return Ok(false) };
        for position in (0..findings.len()).filter(|&position| findings[position].is_some()) {
            rivals.excuse(position);
        }
        let proofs: Vec<(usize, Vec<u8>)> = match rivals.take_turn(work) {
            // Without them, the memory may be enough for the explicit search.
            Err(Error::Stopped(reason)) if reason == OUT_OF_MEMORY => return Ok(false),
            proofs => proofs?,
        };
        for (position, bytes) in proofs {
            findings[position].get_or_insert(Finding::Proof(SectionKind::Narrowing, bytes));
        }
        if !rivals.have_left() && findings.iter().any(Option::is_none) {
            self.rivals = Some(rivals);
        }
        Ok(self.rivals.is_some())
    }
}
