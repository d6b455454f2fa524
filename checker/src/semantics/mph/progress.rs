//! Progress properties, and what each of their instances comes to in one state.

use murphy_formats::Result;
use murphy_formats::mph::ProgressKind;

use super::code::Routine;
use super::evaluate::{Execution, Given, World};
use super::model::Model;
use super::stop::{Cause, Evaluated, Failure};
use super::value::Value;

/// An `eventually`, `stabilizes` or `possible`.
pub struct Progress {
    /// Its name.
    pub name: String,
    /// Which of those it is.
    pub kind: ProgressKind,
    /// Whether it assumes that timers in the end wait for the network.
    pub timely: bool,
    /// The arguments of each instance. Without parameters there is one, which has none.
    pub instances: Vec<Vec<Value>>,
    pub(super) trigger: Option<Routine>,
    pub(super) goal: Routine,
}

/// What an instance's two expressions are in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Truth {
    /// The trigger, which is true if none is written.
    pub trigger: bool,
    /// The goal.
    pub goal: bool,
}

impl Truth {
    /// Whether the goal is owed here, given whether it was in the state before. Only an `eventually`
    /// remembers that.
    #[inline]
    pub fn owes(self, kind: ProgressKind, was_owed: bool) -> bool {
        !self.goal && (self.trigger || (was_owed && kind == ProgressKind::Eventually))
    }
}

impl Model {
    /// Evaluates the trigger and then the goal of an instance, in a world that knows everything.
    pub fn truth(
        &self,
        property: &Progress,
        instance: usize,
        world: World,
    ) -> Result<Result<Truth, Failure>> {
        let test = |routine: &Routine| -> Evaluated<bool> {
            let given = Given { world: Some(world), ..Given::default() };
            let mut run = Execution::new(self, &[], given);
            let value = run.perform(routine, &property.instances[instance])?;
            value.bool().map_err(|stop| stop.within(routine.span))
        };
        let trigger = property.trigger.as_ref().map_or(Ok(true), test);
        let both = trigger.and_then(|trigger| Ok(Truth { trigger, goal: test(&property.goal)? }));
        match both.map_err(|stop| stop.into_halt()) {
            Ok(truth) => Ok(Ok(truth)),
            Err(halt) if halt.cause == Cause::Failed => Ok(Err(halt.into())),
            Err(halt) => Err(self.error(halt)),
        }
    }
}
