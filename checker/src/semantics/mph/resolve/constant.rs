//! What is evaluated while a model loads: constants, sizes, initial values and overrides.
//!
//! A failure here belongs to no step, so it makes the model invalid.

use murphy_formats::mph::{self as syntax, Expr};
use num_bigint::BigInt;

use super::routine::Environment;
use super::{Resolved, Resolver};
use crate::semantics::mph::code::Routine;
use crate::semantics::mph::evaluate::{Execution, Given};
use crate::semantics::mph::stop::{Cause, Halt, Stop};
use crate::semantics::mph::value::{NodeId, TypeId, Value};

impl Resolver<'_> {
    pub(super) fn constant(&mut self, expr: &Expr, declared: Option<TypeId>) -> Resolved<Value> {
        let routine = self.routine(Environment::constant(), &[], expr)?;
        self.evaluate(&routine, NodeId::default(), declared)
    }

    /// The value of a constant, or the initial value of a field of `me`.
    pub(super) fn evaluate(
        &self,
        routine: &Routine,
        me: NodeId,
        declared: Option<TypeId>,
    ) -> Resolved<Value> {
        let mut run = Execution::new(&self.model, &[], Given::default());
        run.activation.me = me;
        let value = run.perform(routine, &[])?;
        let placed = |stop: Stop| stop.within(routine.span);
        // Checking a struct does not look inside it, but a chart will hash all of it.
        run.weigh(&value).map_err(placed)?;
        run.check_if_declared(&value, declared).map_err(placed)?;
        self.require_small_constants().map_err(placed)?;
        Ok(value)
    }

    /// Holds all that has been evaluated so far to the limit on items.
    pub(super) fn require_small_constants(&self) -> Resolved {
        let most = self.model.limits.items;
        if self.model.meter.work() > most {
            return Err(Stop::limit(format!("this expands to more than {most} items")));
        }
        Ok(())
    }

    pub(super) fn integer(&mut self, expr: &Expr) -> Resolved<BigInt> {
        self.constant(expr, None)?.integer().map_err(|stop| stop.within(expr.span()))
    }

    /// The value of a count, capacity or bound.
    pub(super) fn size<T: TryFrom<BigInt>>(&mut self, expr: &Expr) -> Resolved<T> {
        T::try_from(self.integer(expr)?)
            .map_err(|_| Stop::invalid("this number is negative or too large").at(expr.at))
    }

    pub(super) fn optional_size<T: TryFrom<BigInt>>(
        &mut self,
        expr: Option<&Expr>,
    ) -> Resolved<Option<T>> {
        expr.map(|expr| self.size(expr)).transpose()
    }

    /// Parses the `text` that overrides `name`, and hands it to `resolve`. That text is not in the
    /// source, so an error loses its place, and the caller gives it another.
    pub(super) fn with_override<T>(
        &mut self,
        name: &str,
        text: &str,
        resolve: impl FnOnce(&mut Self, &Expr) -> Resolved<T>,
    ) -> Resolved<T> {
        let resolved = match syntax::parse_expression_at(text, self.model.subject.source.len()) {
            Ok(expr) => resolve(self, &expr),
            Err(error) if error.is_limit => Err(Stop::new(Cause::Limit, error.message)),
            Err(error) => Err(Stop::new(Cause::Invalid, error.message)),
        };
        resolved.map_err(|stop| {
            let Halt { cause, message, .. } = stop.into_halt();
            Stop::new(cause, format!("in the override of `{name}`: {message}"))
        })
    }
}
