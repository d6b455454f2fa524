//! Keeping an execution within its steps.
//!
//! Values are shared, so a few steps could build one that is huge or deep. A value is therefore
//! weighed, all the way down, whenever it is compared or put inside another.

use super::Execution;
use crate::semantics::mph::costs;
use crate::semantics::mph::stop::{Evaluated, Stop};
use crate::semantics::mph::value::{Compound, Value};

/// The deepest value that may be put inside another. It protects the stack.
const DEEPEST_VALUE: usize = 64;

impl Execution<'_> {
    /// Counts steps, unless this execution would then have had too many.
    #[inline]
    pub(crate) fn charge(&self, steps: usize) -> Evaluated {
        if self.model.meter.work().saturating_add(steps as u64) > self.allowance {
            return Err(self.out_of_steps());
        }
        self.model.meter.count_and_look(steps).map_err(Stop::from_outside)
    }

    #[cold]
    fn out_of_steps(&self) -> Stop {
        Stop::limit(format!("more than {} steps", self.model.limits.steps))
    }

    /// Charges for a value. The smallest are covered by the price of the code that uses them.
    pub(crate) fn weigh(&self, value: &Value) -> Evaluated {
        if matches!(value, Value::Int(_) | Value::Bool(_) | Value::Node(_)) {
            return Ok(());
        }
        self.weigh_all(std::slice::from_ref(value))
    }

    /// Charges for some values, and everything in them.
    pub(super) fn weigh_all(&self, values: &[Value]) -> Evaluated {
        self.weigh_at(values, 0)
    }

    /// Charges for some values that are about to be sorted, or looked for, `among` so many.
    #[inline]
    pub(super) fn weigh_comparisons(&self, values: &[Value], among: usize) -> Evaluated {
        for _ in 0..costs::extra_comparisons(among) {
            self.weigh_all(values)?;
        }
        Ok(())
    }

    fn weigh_at(&self, values: &[Value], depth: usize) -> Evaluated {
        if depth >= DEEPEST_VALUE && !values.is_empty() {
            return Err(Stop::limit(format!("a value nests more than {DEEPEST_VALUE} deep")));
        }
        self.charge(costs::items(values.len()))?;
        for value in values {
            match value {
                Value::Below(big) | Value::Above(big) => self.charge(costs::large_integer(big))?,
                Value::Items(_, items) => self.weigh_at(items, depth.strict_add(1))?,
                Value::Unit | Value::Bool(_) | Value::Int(_) | Value::Node(_) => {}
            }
        }
        Ok(())
    }

    /// Weighs some items, and makes a value of them.
    pub(crate) fn pack(&self, compound: Compound, items: Vec<Value>) -> Evaluated<Value> {
        self.weigh_all(&items)?;
        Ok(Value::new(compound, items))
    }
}
