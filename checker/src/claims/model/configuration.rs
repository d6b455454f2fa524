//! Whether two configurations of one source are the same model.
//!
//! An override reaches a model only through the values of its constants, its bounds and its network.
//! So two configurations that agree in those have the same timelines and the same properties, however
//! their overrides are spelled.

use super::scope::bounds_in_force;
use crate::semantics::mph::{Compound, Model, Type, TypeId, Value};

/// What `found` has that `demanded` does not. Both must be loaded from the same source.
pub fn differences(found: &Model, demanded: &Model) -> Vec<String> {
    let mut differences: Vec<String> = Vec::new();
    for (one, other) in found.constants.iter().zip(&demanded.constants) {
        if !is_same(found, &one.value, demanded, &other.value) {
            differences.push(format!("another value of {}", one.name));
        }
    }
    for (one, other) in bounds_in_force(found).into_iter().zip(bounds_in_force(demanded)) {
        if one != other {
            differences.push(format!("bound {one} in place of {other}"));
        }
    }
    if found.network != demanded.network {
        let (one, other) = (found.network.name(), demanded.network.name());
        differences.push(format!("network {one} in place of {other}"));
    }
    differences
}

/// Types are numbered in the order in which they are first needed, which an override can change. So
/// structs and enums are compared by name.
fn is_same(model: &Model, value: &Value, other_model: &Model, other: &Value) -> bool {
    let (Value::Items(form, items), Value::Items(other_form, other_items)) = (value, other) else {
        return value == other;
    };
    let is_same_form = match (*form, *other_form) {
        (Compound::Record { of, variant }, Compound::Record { of: other, variant: position }) => {
            name_of(model, of) == name_of(other_model, other) && variant == position
        }
        _ => form == other_form,
    };
    let mut pairs = items.iter().zip(other_items.iter());
    is_same_form
        && items.len() == other_items.len()
        && pairs.all(|(item, other)| is_same(model, item, other_model, other))
}

fn name_of(model: &Model, record: TypeId) -> &str {
    match &model.types[record] {
        Type::Struct(signature) => &signature.name,
        Type::Enum { name, .. } => name,
        _ => unreachable!("a record is a struct or an enum"),
    }
}
