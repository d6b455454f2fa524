//! Which properties an investigation asks about.

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::mph::{Model, PropertyKind};
use murphy_formats::manifest::Goal;

use crate::Error;

/// The positions of the selected properties, ascending.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The invariants and `settled` properties, which with `NoFailure` make one claim.
    pub safety: Vec<usize>,
    /// The `reachable` properties, each a claim of its own.
    pub reachable: Vec<usize>,
}

impl Selection {
    /// The properties with these names, or with none all of them.
    pub fn new(model: &Model, names: &[String]) -> Result<Self, Error> {
        let known: Vec<&str> = model
            .properties
            .iter()
            .map(|property| property.name.as_str())
            .chain([NO_FAILURE])
            .collect();
        if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Error::Invalid(format!(
                "there is no property named {unknown}; the properties are {}",
                known.join(", ")
            )));
        }
        let selected = |&position: &usize| {
            names.is_empty() || names.contains(&model.properties[position].name)
        };
        let (reachable, safety) = (0..model.properties.len())
            .filter(selected)
            .partition(|&position| model.properties[position].kind == PropertyKind::Reachable);
        Ok(Self { safety, reachable })
    }

    /// The goal of the safety claim.
    pub fn goal(&self, model: &Model) -> Goal {
        Goal::Safety(
            self.safety.iter().map(|&position| model.properties[position].name.clone()).collect(),
        )
    }
}
