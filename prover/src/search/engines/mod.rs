//! The engines. Each runs until its lane tells it to stop, or it can do no more.

mod breadth;
mod closure;
mod demand;
mod layers;
mod saturation;
mod symbolic;
mod unrolled;
mod widening;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use murphy_checker::semantics::mph::Model;

use super::{Absence, Settings, Task};
use crate::search::abstraction::lazy_chart::LazyChart;
use crate::search::portfolio::handle::{EngineHandle, Halt};
use crate::search::portfolio::schedule::Plan;
use crate::search::problem::Problem;
use crate::walk::sample;
use layers::Layers;
use saturation::Saturation;
use symbolic::Symbolic;

/// What every engine is given.
#[derive(Clone, Copy)]
struct Context<'a> {
    problem: &'a Problem<'a>,
    settings: &'a Settings,
    lane: &'a Rc<EngineHandle>,
}

impl<'a> Context<'a> {
    /// A table without entries.
    fn table(self) -> LazyChart<'a> {
        LazyChart::new(self.problem.model, &self.problem.start, &self.settings.limits)
    }
}

trait Engine {
    /// Searches, and tells the lane what it finds. It ends only when it is halted or gives up.
    fn search(&mut self) -> Result<(), Halt>;

    /// The proof of the depth that it last reported.
    fn proof(&mut self) -> Option<Absence>;
}

/// The body of a lane's thread.
pub fn run(plan: Plan, task: &Task, settings: &Settings, lane: EngineHandle) {
    let lane = Rc::new(lane);
    let ended = catch_unwind(AssertUnwindSafe(|| {
        lane.start()?;
        let model = Model::load(&task.subject, &settings.limits)?;
        let problem = Problem::new(&model, task)?;
        let context = Context { problem: &problem, settings, lane: &lane };
        match plan {
            Plan::Sampling => hunt(context),
            Plan::Closure => drive(&mut closure::Closure::new(context), &lane),
            Plan::Breadth => drive(&mut breadth::Breadth::new(context), &lane),
            Plan::Saturation(order) => {
                let mut saturation = Saturation::new(Symbolic::new(context, order)?);
                drive(&mut saturation, &lane)?;
                drive(&mut Layers::new(saturation.symbolic), &lane)
            }
            Plan::Layers(order) => drive(&mut Layers::new(Symbolic::new(context, order)?), &lane),
            Plan::Unrolled => drive(&mut unrolled::Unrolled::new(context), &lane),
        }
    }));
    lane.leave(match ended {
        Ok(result) => {
            result.err().unwrap_or_else(|| Halt::GaveUp("the engine has no more to try".into()))
        }
        Err(_) => Halt::GaveUp(format!("the engine {plan:?} failed, which is a bug in Murphy")),
    });
}

fn drive(engine: &mut impl Engine, lane: &EngineHandle) -> Result<(), Halt> {
    let result = engine.search();
    if !matches!(result, Err(Halt::Quit | Halt::Invalid(_))) {
        lane.bank(engine.proof());
    }
    result
}

/// Samples timelines, for an early bound on the length of the shortest.
fn hunt(Context { problem, lane, .. }: Context) -> Result<(), Halt> {
    let Some(target) = &problem.goal else { return Ok(()) };
    let found =
        sample::hunt(problem.model, &problem.start, problem.max_events, target, 0, &mut |work| {
            lane.poll(work)
        });
    lane.found(found.map_err(|error| lane.cause(error))?)
}
