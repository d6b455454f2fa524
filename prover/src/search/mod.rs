//! The engines that search a model, and the portfolio that races them.
//!
//! No one method is best for every model, so several run side by side ([`race`]), each with a share
//! of counted work ([`schedule`]). Most search a relaxation of the cell system ([`relaxation`]),
//! replay what they find on the model ([`path`]), and restore only what made it spurious.

mod abstraction;
mod diagrams;
mod engines;
mod explicit;
mod obligations;
mod portfolio;
mod problem;

use murphy_checker::Limits;
use murphy_checker::cells::chart::{Chart, StimulusId};
use murphy_checker::semantics::mph::Model;
use murphy_formats::argument::MessageId;
use murphy_formats::manifest::Subject;
use murphy_formats::timeline::Event;
use num_bigint::BigUint;

use crate::Error;
use crate::base::watch::Watch;
use crate::walk::Goal;
pub use obligations::obligations;
pub use portfolio::schedule::Engine;
use portfolio::{handle, race, schedule};

/// About a second of the race's clock.
pub const SECOND: u64 = 1_000 * handle::MILLISECOND;

/// How many events after the prefix a proof covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// At most this many.
    UpTo(u64),
    /// Any number.
    Every,
}

impl Depth {
    /// The least depth that is not covered.
    pub fn next(self) -> u64 {
        match self {
            Self::UpTo(depth) => depth.saturating_add(1),
            Self::Every => u64::MAX,
        }
    }
}

/// An argument that nothing that is looked for lies within some depth. It is not checked yet.
#[derive(Clone, Debug)]
pub struct Absence {
    /// The depth.
    pub depth: Depth,
    /// The bytes of its section.
    pub bytes: Vec<u8>,
}

/// What to search.
#[derive(Clone, Debug)]
pub struct Task {
    /// The model. Each engine loads its own, since values are not shared between threads.
    pub subject: Subject,
    /// The events that every timeline begins with. None of them fails.
    pub prefix: Vec<Event>,
    /// What is looked for; with nothing, the states are counted.
    pub goal: Option<Goal>,
    /// The most events after the prefix.
    pub max_events: Option<u64>,
}

/// How to search.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The engines to use.
    pub engine: Engine,
    /// The kernel's limits, and the number of threads.
    pub limits: Limits,
    /// When to stop.
    pub watch: Watch,
    /// The memory that each decision-diagram store aims to stay within.
    pub store_bytes: usize,
    /// The time on the race's clock at which to stop.
    pub patience: Option<u64>,
    /// Whether the observer wants each depth that a long search proves.
    pub journal: bool,
    /// An argument from an earlier run, which the kernel has accepted, to go on from.
    pub resume: Option<std::sync::Arc<Absence>>,
    /// The positions of the `reachable`s that will be asked next, for an engine that passes their witnesses.
    pub witnesses: Vec<usize>,
}

impl Settings {
    /// Settings without a journal.
    pub fn new(engine: Engine, limits: Limits, mut watch: Watch) -> Self {
        let store_bytes =
            watch.memory.map_or(1 << 30, |limit| (limit / 4).clamp(1 << 20, 1 << 32) as usize);
        // Running out of memory must give "inconclusive", not the system's kill.
        watch.memory = watch.memory.or_else(|| Some(physical_memory()? / 4 * 3));
        Self {
            engine,
            limits,
            watch,
            store_bytes,
            patience: None,
            journal: false,
            resume: None,
            witnesses: Vec::new(),
        }
    }
}

/// The machine's memory, or the container's if that is less, where the system says.
fn physical_memory() -> Option<u64> {
    let number = |text: &str| text.split_whitespace().find_map(|word| word.parse::<u64>().ok());
    let machine = number(&std::fs::read_to_string("/proc/meminfo").ok()?)? * 1024;
    let container = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
    Some(container.and_then(|text| number(&text)).map_or(machine, |limit| limit.min(machine)))
}

/// The best that the engines have come by. None of it is checked yet.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The shortest known events that lead from the prefix to what is looked for.
    pub timeline: Option<Vec<Event>>,
    /// Witnesses of the [`Settings::witnesses`], with their positions.
    pub witnesses: Vec<(usize, Vec<Event>)>,
    /// The deepest argument.
    pub absence: Option<Absence>,
    /// How many states are first reached at each depth. If `events` is unlimited, they may all be
    /// in one item.
    pub counts: Option<Vec<BigUint>>,
    /// The time on the race's clock, which counts work.
    pub clock: u64,
    /// Why the search ended before it had settled its task, if it did.
    pub stopped: Option<String>,
}

impl Findings {
    /// The depth whose proof would settle `task`, unless it needs none.
    fn needed(&self, task: &Task) -> Option<Depth> {
        match (&task.goal, &self.timeline) {
            (None, _) => self.counts.is_none().then_some(Depth::Every),
            (Some(_), None) => Some(task.max_events.map_or(Depth::Every, Depth::UpTo)),
            (Some(Goal::Violation(_)), Some(timeline)) => {
                (timeline.len() as u64).checked_sub(1).map(Depth::UpTo)
            }
            (Some(_), Some(_)) => None,
        }
    }

    /// Whether nothing is left to find for `task`.
    pub fn settle(&self, task: &Task) -> bool {
        self.absence.as_ref().map(|absence| absence.depth) >= self.needed(task)
    }

    /// Keeps whichever is better than what is there. Says whether `timeline` was.
    pub fn add(&mut self, timeline: Option<Vec<Event>>, absence: Option<Absence>) -> bool {
        if absence.as_ref().map(|new| new.depth) > self.absence.as_ref().map(|old| old.depth) {
            self.absence = absence;
        }
        let shorter =
            |new: &Vec<Event>| self.timeline.as_ref().is_none_or(|old| new.len() < old.len());
        timeline.filter(shorter).map(|timeline| self.timeline = Some(timeline)).is_some()
    }
}

/// Hears of a search while it runs.
pub trait Observer {
    /// An argument deeper than any before.
    fn proved(&mut self, _absence: &Absence) -> Result<(), Error> {
        Ok(())
    }

    /// The end of a round, with the deepest proof that an engine could give.
    fn progress(&mut self, _findings: &Findings, _depth: Option<Depth>) -> Result<(), Error> {
        Ok(())
    }
}

/// Hears nothing.
impl Observer for () {}

/// Searches on from `known` until `task` is settled, no engine can go on, or a limit is reached.
pub fn search(
    task: &Task,
    known: Findings,
    settings: &Settings,
    observer: &mut dyn Observer,
) -> Result<Findings, Error> {
    let model = Model::load(&task.subject, &settings.limits)?;
    race::run(task, schedule::entrants(settings.engine, &model, task), known, settings, observer)
}

/// The stimulus that `message` is to its recipient.
pub fn stimulus_of(chart: &Chart, message: MessageId) -> StimulusId {
    let inbox = &chart.parts[chart.messages[message].recipient].inbox;
    StimulusId(inbox.partition_point(|&other| other <= message) as u32)
}
