//! The engines that search a model, and the portfolio that races them.
//!
//! No one method is best for every model, so several run side by side, each with a share of counted
//! work. Nothing that they find counts until the checker has accepted it.
//!
//! | Module | Holds |
//! |---|---|
//! | `portfolio` | The list of engines, their shares and their race |
//! | `engines` | One file for each method of search |
//! | `abstraction` | Counterexample-guided abstraction refinement of the cell system |
//! | `census` | All the states of each part by itself |
//! | `diagrams` | Sets of states as multi-valued decision diagrams (MDDs) |
//! | `explicit` | States one at a time |
//! | `progress` | The search for fair loops and for ranks, which runs by itself after the race |

mod abstraction;
mod census;
mod covering;
mod diagrams;
mod effort;
mod engines;
mod explicit;
mod findings;
mod obligations;
mod portfolio;
pub mod progress;
mod task;

use std::sync::Arc;

use murphy_checker::Limits;
use murphy_checker::semantics::mph::Model;

use crate::Error;
use crate::base::memory;
pub use crate::base::meter::SECOND;
use crate::base::watch::Watch;
pub(crate) use abstraction::{Relaxation, numbered};
pub use covering::is_note;
pub(crate) use covering::tracked_cells;
pub use effort::{Effort, Efforts, Tally, Unit};
pub use findings::{Absence, Author, Depth, Findings};
pub use obligations::obligations;
pub use portfolio::registry::Engine;
use portfolio::{race, registry};
pub(crate) use task::STEPS_PER_UNIT;
pub use task::Task;

const MEBIBYTE: u64 = 1 << 20;
const GIBIBYTE: u64 = 1 << 30;

/// How to search.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The engines to use.
    pub engine: Engine,
    /// The names of those among them that are to stay out of the race.
    pub barred: Vec<&'static str>,
    /// Whether to race only those that prove one depth after another.
    pub goes_by_depth: bool,
    /// The checker's limits, and the number of threads.
    pub limits: Limits,
    /// When to stop.
    pub watch: Watch,
    /// The memory that each decision-diagram store aims to stay within.
    pub store_bytes: usize,
    /// The time on the race's clock at which to stop.
    pub patience: Option<u64>,
    /// Whether the observer wants each depth that a long search proves.
    pub journal: bool,
    /// An argument from an earlier run, which the checker has accepted, to go on from.
    pub resume: Option<Arc<Absence>>,
    /// The journal's records that are no certificates, oldest first.
    pub notes: Arc<[Vec<u8>]>,
    /// How much work an engine does between two of those.
    pub work_per_note: u64,
    /// The positions of the `reachable`s that will be asked next, for an engine that passes their
    /// witnesses on its way.
    pub witnesses: Vec<usize>,
}

impl Settings {
    /// Settings without a journal.
    pub fn new(engine: Engine, limits: Limits, watch: Watch) -> Self {
        // The size of a store affects counted work, so it follows only a limit that the user gave,
        // and never the machine's memory.
        let store_bytes: u64 =
            watch.memory.map_or(GIBIBYTE, |limit| (limit / 4).clamp(MEBIBYTE, 4 * GIBIBYTE));
        Self {
            engine,
            barred: Vec::new(),
            goes_by_depth: false,
            limits,
            watch: Watch { memory: watch.memory.or_else(memory::default_limit), ..watch },
            store_bytes: store_bytes as usize,
            patience: None,
            journal: false,
            resume: None,
            notes: Arc::default(),
            work_per_note: SECOND / 2,
            witnesses: Vec::new(),
        }
    }
}

/// Hears of a search while it runs.
pub trait Observer {
    /// An argument deeper than any before.
    fn proved(&mut self, _absence: &Absence) -> Result<(), Error> {
        Ok(())
    }

    /// An engine's own record of how far it has got.
    fn noted(&mut self, _record: &[u8]) -> Result<(), Error> {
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
    search_in(&Model::load(&task.subject, &settings.limits)?, task, known, settings, observer)
}

/// The same for a caller that has loaded the task's `model`.
pub(crate) fn search_in(
    model: &Model,
    task: &Task,
    known: Findings,
    settings: &Settings,
    observer: &mut dyn Observer,
) -> Result<Findings, Error> {
    let mut configs = registry::configs(settings.engine, model, task.goal.as_ref());
    configs.retain(|config| !settings.barred.contains(&config.name));
    configs.retain(|config| config.goes_by_depth || !settings.goes_by_depth);
    race::run(task, configs, known, settings, observer)
}
