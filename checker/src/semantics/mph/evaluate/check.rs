//! The check of a value against its declared type.
//!
//! A value of the wrong shape is a type error, which makes the model invalid. A value of the right
//! shape that is outside a range, a capacity or a role is a failure of the step.

use super::Execution;
use crate::semantics::mph::costs;
use crate::semantics::mph::stop::{Evaluated, Stop};
use crate::semantics::mph::types::Type;
use crate::semantics::mph::value::{Compound, TypeId, Value};

impl Execution<'_> {
    pub(super) fn check(&self, value: &Value, declared: TypeId) -> Evaluated {
        match (&self.model.types[declared], value) {
            (Type::Any, _) | (Type::Bool, Value::Bool(_)) | (Type::Node, Value::Node(_)) => Ok(()),
            (Type::Int, _) if value.is_integer() => Ok(()),
            (Type::Range { least, greatest }, _) if value.is_integer() => {
                if value.compare(least)?.is_ge() && value.compare(greatest)?.is_le() {
                    return Ok(());
                }
                let range = format!("{}..={}", least.digits()?, greatest.digits()?);
                Err(Stop::failed(format!("{} is outside {range}", value.digits()?)))
            }
            (Type::Role(role), Value::Node(node)) => {
                if node.role == *role {
                    return Ok(());
                }
                Err(Stop::failed(format!("the node is not a `{}`", self.model.roles[*role].name)))
            }
            // A record's items were checked when they were put in it.
            (_, Value::Items(Compound::Record { of, .. }, _)) if *of == declared => Ok(()),
            (Type::Items { compound, types, lengths }, Value::Items(actual, items))
                if compound.agrees(*actual, types.len() == items.len()) =>
            {
                self.check_all(items, types)?;
                let length = compound.length(items.len());
                if lengths.contains(&length) {
                    return Ok(());
                }
                Err(Stop::failed(format!("{length} items in a type of {}", lengths.end())))
            }
            _ => Err(Stop::invalid("a value is not of its declared type")),
        }
    }

    /// Checks a value against its type, if it has one.
    pub(crate) fn check_if_declared(&self, value: &Value, declared: Option<TypeId>) -> Evaluated {
        declared.map_or(Ok(()), |declared| self.check(value, declared))
    }

    /// Checks values against types, which repeat as needed. With no types it checks nothing.
    pub(crate) fn check_all(&self, values: &[Value], types: &[TypeId]) -> Evaluated {
        self.charge(costs::items(values.len()))?;
        for (value, declared) in values.iter().zip(types.iter().cycle()) {
            self.check(value, *declared)?;
        }
        Ok(())
    }
}
