//! Why a timeline's last state violates or reaches a property, or why its last step fails.

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::mph::{Failure, Model, PropertyKind, PropertyValue};
use murphy_formats::mph::{self, File, Item};

use super::excerpt::excerpt;
use super::probe::observe;
use super::replay::{Replay, StepFailure};
use crate::Error;
use crate::walk::show;

/// Why a property is violated or reached at the end of a timeline.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The property's name.
    pub property: String,
    /// Its kind. `NoFailure` counts as an invariant.
    pub kind: PropertyKind,
    /// The place of the property, or of the statement that failed.
    pub at: usize,
    /// Its text, on one line.
    pub source: String,
    /// The place and the cause, if a step or the evaluation failed.
    pub failure: Option<Failure>,
    /// The values involved.
    pub values: Vec<Observation>,
}

impl Evaluation {
    /// Whether it is of a `reachable`, rather than of a violation.
    pub fn is_witness(&self) -> bool {
        self.kind == PropertyKind::Reachable
    }
}

/// An expression and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// The expression, as the model writes it.
    pub expression: String,
    /// Its value, as the model would write it.
    pub value: String,
}

/// Explains the named properties at the end of a replay.
pub fn explain(replay: &Replay, names: &[String]) -> Result<Vec<Evaluation>, Error> {
    if let Some(failure) = &replay.failure {
        return Ok(vec![failed_step(replay, failure)]);
    }
    let model: &Model = replay.model;
    let source: &str = &model.subject.source;
    let file: File = mph::parse(source).map_err(|error| Error::Invalid(error.locate(source)))?;
    let mut evaluations: Vec<Evaluation> = Vec::new();
    for item in &file.items {
        if let Item::Property { kind, name, condition } = item
            && names.contains(&name.text)
        {
            evaluations.push(Evaluation {
                property: name.text.clone(),
                kind: *kind,
                at: name.at,
                source: excerpt(model, condition.at, condition.end),
                failure: failure_of_property(replay, &name.text)?,
                values: observe(model, &file, replay.end(), condition),
            });
        }
    }
    Ok(evaluations)
}

/// How the evaluation of the named property fails at the end of a replay, if it does.
fn failure_of_property(replay: &Replay, name: &str) -> Result<Option<Failure>, Error> {
    let mut properties = replay.model.properties.iter();
    let Some(position) = properties.position(|property| property.name == name) else {
        return Ok(None);
    };
    Ok(match replay.end().holds(replay.model, position)? {
        PropertyValue::Failed(failure) => Some(failure),
        PropertyValue::True | PropertyValue::False | PropertyValue::Needs(_) => None,
    })
}

/// The statement that failed, with the fields of its node or monitors at that moment.
fn failed_step(replay: &Replay, failure: &StepFailure) -> Evaluation {
    let StepFailure { cause, part, state } = failure;
    let mut values: Vec<Observation> = Vec::new();
    for owner in replay.owners.iter().filter(|owner| owner.part == *part) {
        for (name, value) in owner.fields(state) {
            let value: String = show::value(replay.model, value);
            values.push(Observation { expression: owner.path(name), value });
        }
    }
    Evaluation {
        property: NO_FAILURE.into(),
        kind: PropertyKind::Invariant,
        at: cause.span.start,
        source: excerpt(replay.model, cause.span.start, cause.span.end),
        failure: Some(cause.clone()),
        values,
    }
}
