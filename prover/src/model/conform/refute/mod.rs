//! Proofs that no timeline gets further through a log, by the checker's existing rules.
//!
//! The log leaves the model few states for each line. So a proof is a *sweep*, which closes those
//! states one line after another. Where no sweep is exact enough, the ordinary portfolio takes over.

mod cover;
mod list;

use murphy_checker::cells::chart::{Chart, StateId, StimulusId};
use murphy_checker::cells::sought::Sought;
use murphy_checker::rules::timeline;
use murphy_checker::semantics::mph::{Budget, Instance, Model, Network, Read, Value};
use murphy_formats::argument::{Argument, EntryBlock, Head};
use murphy_formats::ids::PartId;
use murphy_formats::manifest::ModelQuestion;
use murphy_formats::timeline::Event;

use crate::base::progress::Progress;
use crate::base::watch::Watch;
use crate::search::{self, Findings, STEPS_PER_UNIT, Settings, Task};
use crate::walk::Goal;
use crate::{Error, encode};

/// Beyond its patience, a sweep may take as much again for every so many lines.
const LINES_PER_PATIENCE: u64 = 5;
/// The same for its work on one line, which grows as lost messages pile up.
const LINES_PER_PATIENCE_ON_ONE: u64 = 250;
/// The portfolio divides its work among many engines, so it gets this many times the patience.
const PORTFOLIO_FACTOR: u64 = 4;

/// A way to prove it. Each leaves out less than those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// A cover, in which any message that was sent can arrive again.
    Cover,
    /// A list of states, in which lost messages stay in flight, in no order.
    LosslessList,
    /// A list of states, with nothing left out but the bound `events`.
    ExactList,
    Portfolio,
}

impl Method {
    /// Those that may work for `model`, the likeliest first.
    pub fn all_for(model: &Model) -> Vec<Self> {
        let bounds = &model.bounds;
        let counts_copies: bool =
            model.network != Network::Persistent && bounds.budgets[Budget::Duplicates].is_some();
        let mut methods: Vec<Self> = vec![Self::Cover];
        if counts_copies {
            // Each message in flight might be the one that is duplicated, which multiplies a list.
            methods.insert(usize::from(bounds.allows(Budget::Duplicates)), Self::LosslessList);
        }
        if bounds.messages.is_some() || (counts_copies && model.network == Network::Fifo) {
            methods.push(Self::ExactList);
        }
        methods.push(Self::Portfolio);
        methods
    }
}

/// Why a method gave no proof.
pub enum Setback {
    /// It might, with more patience.
    TooSlow,
    /// What it leaves out lets it get further, or else some timeline does.
    TooCoarse,
    /// This timeline does.
    Found(Vec<Event>),
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Setback {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

/// One try at a proof.
pub struct Refutation<'a> {
    /// A question of a [`Monitor`](super::monitor::Monitor).
    pub question: &'a ModelQuestion,
    pub settings: &'a Settings,
    pub patience: u64,
    pub progress: &'a dyn Progress,
}

impl Refutation<'_> {
    /// The bytes of an argument that the answer is `unreachable`.
    pub fn by(&self, method: Method) -> Result<Vec<u8>, Setback> {
        let Settings { limits, watch, .. } = self.settings;
        let model: Model = watch.during(|| Model::load(&self.question.subject, limits))?;
        let goal = Goal::from_stored(&model, &self.question.goal)?;
        let sweep = || Sweep::new(&model, goal.sought(), self);
        match method {
            Method::LosslessList => watch.during(|| list::prove(sweep()?, true)),
            Method::Cover => watch.during(|| cover::prove(sweep()?)),
            Method::ExactList => watch.during(|| list::prove(sweep()?, false)),
            Method::Portfolio => self.race(goal.clone(), model.bounds.events),
        }
    }

    fn race(&self, goal: Goal, max_events: Option<u64>) -> Result<Vec<u8>, Setback> {
        let subject = self.question.subject.clone();
        let task = Task { subject, prefix: Vec::new(), goal: Some(goal), max_events };
        let patience: u64 = self.patience.saturating_mul(PORTFOLIO_FACTOR);
        let settings = Settings { patience: Some(patience), ..self.settings.clone() };
        self.progress.set("racing the engines");
        let findings: Findings = search::search(&task, Findings::default(), &settings, &mut ())?;
        let is_settled: bool = findings.settle(&task);
        match (findings.timeline, findings.absence) {
            (Some(timeline), _) => Err(Setback::Found(timeline)),
            (None, Some(absence)) if is_settled => Ok(absence.bytes),
            _ if findings.clock > patience => Err(Setback::TooSlow),
            _ => Err(Error::Stopped(findings.stopped.unwrap_or_default()).into()),
        }
    }
}

/// What the sweeps share: a chart that grows as they need it, and their pace.
struct Sweep<'a> {
    chart: Chart<'a>,
    /// The chart's entries, in the order in which they were run.
    blocks: Vec<EntryBlock>,
    sought: Sought,
    watch: Watch,
    progress: &'a dyn Progress,
    patience: u64,
    /// The work that the model's meter does not show.
    own_work: u64,
    /// The reading of that meter at the beginning.
    began: u64,
    /// The most lines that a state has explained, and the work at which the first did.
    level: u64,
    level_began: u64,
}

impl<'a> Sweep<'a> {
    fn new(model: &'a Model, sought: Sought, asked: &Refutation<'a>) -> Result<Self, Error> {
        Ok(Self {
            chart: Chart::new(model, &timeline::starts(model, &sought, &[])?, &model.limits),
            blocks: Vec::new(),
            sought,
            watch: asked.settings.watch,
            progress: asked.progress,
            patience: asked.patience,
            own_work: 0,
            began: model.meter.work(),
            level: 0,
            level_began: 0,
        })
    }

    /// Runs those of a state's entries for the ascending `stimuli` that have not been run.
    fn chart(&mut self, part: PartId, state: StateId, stimuli: &[StimulusId]) -> Result<(), Error> {
        let is_missing = |&it: &StimulusId| self.chart.entry_with_fans(part, state, it).is_none();
        let missing: Vec<StimulusId> = stimuli.iter().copied().filter(is_missing).collect();
        for run in missing.chunk_by(|one, next| one.0 + 1 == next.0) {
            let stimuli = run[0].0..run[0].0 + run.len() as u32;
            let block = EntryBlock { part, states: state.0..state.0 + 1, stimuli };
            self.chart.run(&block)?;
            self.blocks.push(block);
        }
        Ok(())
    }

    /// How many lines are explained in a state of the monitors, unless that is as many as are asked.
    fn level_of(&self, monitors: StateId) -> Result<u64, Setback> {
        let slots: Vec<Value> = self.chart.slots(self.chart.monitors(), monitors);
        let world = |read: Read| match read {
            Read::Slot { slot, .. } => Some(slots[slot as usize].clone()),
            Read::Clock => None,
        };
        let truth =
            self.chart.model.evaluate(&Instance::whole(self.sought.properties[0]), &world)?;
        match slots.last() {
            Some(&Value::Int(explained)) if !self.sought.is_met_by(&truth) => Ok(explained as u64),
            _ => Err(Setback::TooCoarse),
        }
    }

    /// Counts `work` at a `level`, and ends a sweep that no longer gets on.
    fn pace(&mut self, level: u64, work: u64) -> Result<(), Setback> {
        self.own_work += work;
        let total: u64 = self.own_work + self.chart.model.work_since(self.began) / STEPS_PER_UNIT;
        if level > self.level {
            (self.level, self.level_began) = (level, total);
            self.progress.update(|| format!("proving a divergence: past {level} lines"));
        }
        self.watch.check()?;
        let allowed = |lines: u64| self.patience.saturating_mul(self.level / lines + 1);
        if total - self.level_began > allowed(LINES_PER_PATIENCE_ON_ONE)
            || total > allowed(LINES_PER_PATIENCE)
        {
            return Err(Setback::TooSlow);
        }
        Ok(())
    }

    fn argument(self, head: Head, bulk: &[u8]) -> Vec<u8> {
        encode::argument(&Argument { head, chart: self.blocks, bulk })
    }
}
