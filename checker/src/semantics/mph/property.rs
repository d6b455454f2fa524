//! The truth of properties, whole or split into instances.
//!
//! `all(p(a, b) for a in Server for b in Server)` splits into one instance for each pair of servers.
//! An instance reads fewer parts than the whole does, which keeps a proof about it small.
//!
//! An `invariant` or `settled` is true exactly when all its instances are. A `reachable` is true only
//! if one of its instances is. The converse fails where an earlier instance's evaluation fails.

use murphy_formats::Result;
use murphy_formats::mph::PropertyKind;

use super::code::Routine;
use super::evaluate::{Execution, Given, Read, World, continue_if};
use super::model::Model;
use super::stop::{Cause, Evaluated, Failure};
use super::value::Value;

/// A property, with values for the first names that its leading generators bind.
#[derive(Clone, Debug, Default)]
pub struct Instance {
    /// The position of the property.
    property: usize,
    values: Vec<Value>,
    /// The number of leading qualifiers that those values have passed.
    passed: usize,
}

impl Instance {
    /// A property that is not split.
    pub fn whole(property: usize) -> Self {
        Self { property, values: Vec::new(), passed: 0 }
    }
}

/// What an instance comes to in a world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PropertyValue {
    /// It is true.
    True,
    /// It is false.
    False,
    /// Its evaluation fails.
    Failed(Failure),
    /// It reads this, which the world does not know.
    Needs(Read),
}

impl Model {
    /// Splits the leading `all` (for a `reachable`, `any`) for as far as its clauses read no state.
    pub fn instances(&self, property: usize) -> Result<Vec<Instance>> {
        let routine = &self.properties[property].routine;
        // An assignment to a bound name would carry over from one instance to the next.
        if routine.assigns_bound_name {
            return Ok(vec![Instance::whole(property)]);
        }
        let nothing_known = Given { world: Some(&|_| None), ..Given::default() };
        let mut run = Execution::new(self, &[], nothing_known);
        let mut found = Vec::new();
        run.open(routine).map_err(|stop| self.error(stop))?;
        run.expand(routine, 0, &mut found).map_err(|stop| self.error(stop))?;
        let instances = found.into_iter().map(|expansion| Instance {
            property,
            values: expansion.values,
            passed: expansion.passed,
        });
        Ok(instances.collect())
    }

    /// Evaluates an instance in a world.
    pub fn evaluate(&self, instance: &Instance, world: World) -> Result<PropertyValue> {
        let property = &self.properties[instance.property];
        let mut run = Execution::new(self, &[], Given { world: Some(world), ..Given::default() });
        run.stack = self.spare_stack.take();
        let decided = run.decide(property.kind, &property.routine, instance);
        let decided = decided.map_err(|stop| run.leave(&property.routine, stop));
        run.stack.clear();
        self.spare_stack.set(run.stack);
        let halt = match decided {
            Ok(true) => return Ok(PropertyValue::True),
            Ok(false) => return Ok(PropertyValue::False),
            Err(stop) => stop.into_halt(),
        };
        match halt.cause {
            Cause::Needs(read) => Ok(PropertyValue::Needs(read)),
            Cause::Failed => Ok(PropertyValue::Failed(halt.into())),
            Cause::Disabled | Cause::Crashed | Cause::Invalid | Cause::Limit => {
                Err(self.error(halt))
            }
        }
    }
}

impl Execution<'_> {
    /// Whether the body is true for all ways (for a `reachable`, for some way) through the
    /// qualifiers that the instance has not passed.
    #[inline]
    fn decide(
        &mut self,
        kind: PropertyKind,
        routine: &Routine,
        instance: &Instance,
    ) -> Evaluated<bool> {
        // One true case decides an `any`, and one false case an `all`.
        let decisive = kind == PropertyKind::Reachable;
        self.stack.extend_from_slice(&instance.values);
        self.open(routine)?;
        let remaining = &routine.qualifiers[instance.passed..];
        let flow = self.generate(remaining, routine.cost, &mut |run| {
            Ok(continue_if(run.test(&routine.body)? != decisive))
        })?;
        Ok(if flow.is_break() { decisive } else { !decisive })
    }
}
