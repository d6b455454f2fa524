//! The values that explain a condition, for programs.

use serde_json::{Value, json};

use crate::model::timeline::{Observation, Observations};

/// Each expression with its value.
pub fn observed(observations: &Observations) -> Value {
    let one = |Observation { scope, expression, value, counted }: &Observation| {
        let counted = counted.as_ref().map(|counted| &counted.items);
        json!({ "expression": expression, "value": value.text, "scope": scope, "counted": counted })
    };
    observations.values.iter().map(one).collect()
}

/// The scopes that those stand in.
pub fn scopes(observations: &Observations) -> Value {
    let scopes = observations.scopes.iter();
    scopes.map(|scope| json!({ "heading": scope.heading, "parent": scope.parent })).collect()
}
