//! Loops: generators, `for` statements, the ranges of actions and the quantifiers of properties.

use std::ops::ControlFlow;

use super::Execution;
use crate::semantics::mph::code::{Iterable, Qualifier, Routine};
use crate::semantics::mph::costs;
use crate::semantics::mph::stop::{Cause, Evaluated, Failure, Stop};
use crate::semantics::mph::value::Value;

/// Whether a loop goes on or, once it is over, whether it ran to its end.
type Flow = Evaluated<ControlFlow<()>>;

#[inline]
pub(crate) fn continue_if(condition: bool) -> ControlFlow<()> {
    if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

/// One way through the qualifiers of an action or a property, as far as it could be followed.
pub(crate) struct Expansion {
    /// The values of the names that were bound on the way.
    pub values: Vec<Value>,
    /// The number of qualifiers that were passed.
    pub passed: usize,
    /// What stopped the next qualifier, unless all were passed.
    pub failure: Option<Failure>,
}

impl Execution<'_> {
    /// Calls `visit` for each way through the qualifiers, with their names bound, until it breaks.
    pub(crate) fn generate(
        &mut self,
        qualifiers: &[Qualifier],
        cost_per_turn: usize,
        visit: &mut impl FnMut(&mut Self) -> Flow,
    ) -> Flow {
        let Some((first, rest)) = qualifiers.split_first() else { return visit(self) };
        let Some(pattern) = &first.pattern else {
            if self.test(&first.code)? {
                return self.generate(rest, cost_per_turn, visit);
            }
            return Ok(ControlFlow::Continue(()));
        };
        let collection = self.eval(&first.code)?;
        for position in 0..collection.length()? {
            self.charge(cost_per_turn)?;
            self.bind(pattern, &collection.member(position))?;
            if self.generate(rest, cost_per_turn, visit)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Visits the items of a collection or a generator, until `visit` breaks.
    pub(super) fn visit_until(
        &mut self,
        iterable: &Iterable,
        mut visit: impl FnMut(&Self, Value) -> Flow,
    ) -> Flow {
        match iterable {
            Iterable::Generator { qualifiers, item, cost_per_turn } => {
                self.generate(qualifiers, *cost_per_turn, &mut |run| {
                    let item = run.eval(item)?;
                    visit(run, item)
                })
            }
            Iterable::Collection(code) => {
                let collection = self.eval(code)?;
                let length = collection.length()?;
                self.charge(costs::items(length))?;
                for position in 0..length {
                    if visit(self, collection.member(position))?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                Ok(ControlFlow::Continue(()))
            }
        }
    }

    /// Visits every item of a collection or a generator.
    pub(crate) fn visit_all(
        &mut self,
        iterable: &Iterable,
        mut visit: impl FnMut(&Self, Value) -> Evaluated,
    ) -> Evaluated {
        let never_break = |run: &Self, item| visit(run, item).map(ControlFlow::Continue);
        self.visit_until(iterable, never_break).map(drop)
    }

    /// Lists the ways through a routine's qualifiers, of which the first `passed` are behind it.
    ///
    /// A qualifier that fails, or that needs what the world does not know, is listed once, in place
    /// of all that lies beyond it.
    pub(crate) fn expand(
        &mut self,
        routine: &Routine,
        passed: usize,
        found: &mut Vec<Expansion>,
    ) -> Evaluated {
        let Some(next) = routine.qualifiers.get(passed) else {
            let values = self.stack[..routine.bound_names].to_vec();
            found.push(Expansion { values, passed, failure: None });
            return Ok(());
        };
        let found_before = found.len();
        let flow = self.generate(std::slice::from_ref(next), routine.cost, &mut |run| {
            run.expand(routine, passed.strict_add(1), found).map(ControlFlow::Continue)
        });
        match flow.map_err(|stop| self.leave(routine, stop)) {
            Ok(_) => Ok(()),
            Err(Stop::Halt(halt)) if matches!(halt.cause, Cause::Failed | Cause::Needs(_)) => {
                found.truncate(found_before);
                self.charge(costs::kept_message(&halt.message))?;
                let values = self.stack[..next.locals_before].to_vec();
                found.push(Expansion { values, passed, failure: Some(Failure::from(*halt)) });
                Ok(())
            }
            Err(stop) => Err(stop),
        }
    }
}
