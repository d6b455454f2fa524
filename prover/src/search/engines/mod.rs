//! The engines. Each has an [`EntryPoint`], which the portfolio's registry names.

pub mod breadth_first;
pub mod closure;
pub mod cover;
pub mod layers;
pub mod list;
pub mod narrowing;
pub mod sampling;
pub mod saturation;
mod symbolic;
pub mod unrolled;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use murphy_checker::semantics::mph::Model;

use super::abstraction::LazyChart;
use super::portfolio::handle::{EngineHandle, Halt};
use super::portfolio::schedule::EngineConfig;
use super::task::LoadedTask;
use super::{Absence, Settings, Task};
use crate::base::meter::{MILLISECOND, SECOND};

/// The work of the move that advances the clock by one amount.
const TICK_WORK: u64 = 150;

/// Searches, and tells the handle what it finds, until it is halted or has no more to try.
pub type EntryPoint = fn(Context<'_>) -> Result<(), Halt>;

/// What every engine is given.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    task: &'a LoadedTask<'a>,
    settings: &'a Settings,
    handle: &'a Rc<EngineHandle>,
}

impl<'a> Context<'a> {
    fn empty_chart(self) -> LazyChart<'a> {
        let mut chart = LazyChart::new(self.task.model, &self.task.starts, &self.settings.limits);
        if self.task.names_obligations {
            chart.name_obligations();
        }
        chart
    }

    /// For an engine that has a move for each advance of the clock. It makes those without a pause,
    /// so it pays first. The checker follows each from each time, so a longer clock is refused.
    fn afford_clock(self) -> Result<(), Halt> {
        let ticks = u64::from(self.task.model.bounds.time - self.task.starts[0].state.now);
        if ticks * ticks / 2 > self.settings.limits.work {
            return Err(Halt::GaveUp(format!("only the engine `list` can take {ticks} ticks")));
        }
        let work: u64 = TICK_WORK * ticks;
        (0..work / MILLISECOND).try_for_each(|_| self.handle.spend(MILLISECOND))
    }
}

/// When an engine that must write out all its states for a proof does so for the journal.
///
/// That costs a part of all the work so far. So the first waits for some work, and each later one
/// until the work has grown by a factor.
struct Checkpoints {
    next: u64,
}

impl Default for Checkpoints {
    fn default() -> Self {
        Self { next: 2 * SECOND }
    }
}

impl Checkpoints {
    const GROWTH: u64 = 3;

    /// Whether one is due after so much `work`. If so, the next is put off.
    fn is_due(&mut self, work: u64) -> bool {
        let is_due: bool = work >= self.next;
        if is_due {
            self.next = Self::GROWTH * work;
        }
        is_due
    }
}

/// An engine that proves depths. It only reports each depth, and writes the proof when it ends.
trait Prover {
    /// Searches until it is halted or has no more to try.
    fn search(&mut self) -> Result<(), Halt>;

    /// The proof of the depth that it last reported.
    fn proof(&mut self) -> Option<Absence>;

    /// Searches, and then hands over its proof unless nobody wants it.
    fn run(&mut self, handle: &EngineHandle) -> Result<(), Halt> {
        let result = self.search();
        if !matches!(result, Err(Halt::Quit | Halt::Invalid(_))) {
            handle.hand_over(self.proof());
        }
        if matches!(result, Err(Halt::Conclude)) {
            handle.send_proof();
        }
        result
    }
}

/// The body of an engine's thread or coroutine. An engine that panics leaves the race, and the others go on.
pub fn run(config: EngineConfig, task: &Task, settings: &Settings, handle: EngineHandle) {
    let handle = Rc::new(handle);
    let ended = catch_unwind(AssertUnwindSafe(|| {
        handle.await_command()?;
        let mut model = Model::load(&task.subject, &settings.limits)?;
        if task.goal.is_none() {
            // Whether an `ensure` was kept is no part of a state, so it must not add to a count.
            model.roles.iter_mut().for_each(|role| role.ensures.clear());
        }
        let task = LoadedTask::new(&model, task)?;
        (config.entry)(Context { task: &task, settings, handle: &handle })
    }));
    settings.watch.tidy();
    handle.leave(match ended {
        Ok(Err(halt)) => halt,
        Ok(Ok(())) => Halt::GaveUp("the engine has no more to try".into()),
        Err(_) => {
            Halt::GaveUp(format!("the engine `{}` failed, which is a bug in Murphy", config.name))
        }
    });
}
