//! `ensure`: a condition on a node's fields before and after each of its events.
//!
//! A node has one slot after its fields for each `ensure` of its role. It is true at first, and each
//! step that takes effect sets it to whether the condition is true. The `ensure` is then the
//! invariant that this slot is true in every node of the role, so no rule needs to know of it. While
//! the condition holds, the slot adds no state.

use murphy_formats::Result;
use murphy_formats::ids::PartId;

use super::code::{Code, Routine};
use super::evaluate::{Execution, Given};
use super::model::{FIELDS, Model, Role};
use super::property::PropertyValue;
use super::stop::{Cause, Evaluated, Stop};
use super::value::Value;

impl Role {
    /// The slot in which its nodes note whether they have kept the `ensure` at this position.
    pub(super) fn slot_of_ensure(&self, position: usize) -> usize {
        FIELDS.strict_add(self.fields.len()).strict_add(position)
    }
}

impl Model {
    /// What the `ensure` that is this property comes to, for an event of one of its role's nodes. A
    /// step finds that out by itself, so this only serves to explain it.
    pub fn ensured(
        &self,
        property: usize,
        node: PartId,
        [before, after]: [&[Value]; 2],
        given: Given,
    ) -> Result<PropertyValue> {
        let mut run = Execution::new(self, before, given);
        run.state.show(after);
        let role = run.act_as(self.nodes[node].id);
        let Some(ensure) = role.ensures.iter().find(|ensure| ensure.property == property) else {
            return Ok(PropertyValue::True);
        };
        run.judge(&ensure.routine).map_err(|stop| self.error(stop))
    }
}

impl Execution<'_> {
    /// Sets the slot of each `ensure`, once the rest of the step is done.
    pub(super) fn note_ensures(&mut self, role: &Role) -> Evaluated {
        for (position, ensure) in role.ensures.iter().enumerate() {
            let is_kept = self.judge(&ensure.routine)? == PropertyValue::True;
            self.state.set(role.slot_of_ensure(position), Value::Bool(is_kept));
        }
        Ok(())
    }

    /// A failure here is the `ensure`'s, and not the step's.
    fn judge(&mut self, condition: &Routine) -> Evaluated<PropertyValue> {
        match self.perform(condition, &[]).and_then(|truth| truth.bool()) {
            Ok(true) => Ok(PropertyValue::True),
            Ok(false) => Ok(PropertyValue::False),
            Err(Stop::Halt(halt)) if halt.cause == Cause::Failed => {
                Ok(PropertyValue::Failed((*halt).into()))
            }
            Err(stop) => Err(stop.within(condition.span)),
        }
    }

    /// `old(code)`: its value on the slots that the step began with.
    pub(super) fn old(&mut self, code: &Code) -> Evaluated<Value> {
        let earlier = self.state.as_before();
        let current = std::mem::replace(&mut self.state, earlier);
        let value = self.eval(code);
        self.state = current;
        value
    }
}
