//! Why a timeline's last state violates or reaches a property, or why its last step fails.

use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Failure, Model, PropertyKind, PropertyValue};
use murphy_formats::mph::{self, File};

use super::ensure;
use super::evaluator::{Evaluator, Scope};
use super::excerpt::excerpt;
use super::observation::Observations;
use super::probe::observe;
use super::replay::{Replay, StepFailure};
use super::shown::Shown;
use super::stack::{Frame, Unwinding};
use crate::Error;
use crate::authoring::traverse::properties;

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
    /// The call stack of that failure, innermost first.
    pub stack: Vec<Frame>,
    /// If a step fails at an `assert`, why its condition is false.
    pub assertion: Observations,
    /// The parts that decide the property or, if a step fails, the fields at that moment.
    pub values: Observations,
}

impl Evaluation {
    /// Whether it is of a `reachable`, rather than of a violation.
    pub fn is_witness(&self) -> bool {
        self.kind == PropertyKind::Reachable
    }
}

/// A failure, with its call stack.
pub(super) type Failed = (Failure, Vec<Frame>);

/// Explains the named properties at the end of a replay.
pub fn explain(replay: &Replay, names: &[String]) -> Result<Vec<Evaluation>, Error> {
    let model: &Model = replay.model;
    let source: &str = &model.subject.source;
    let file: File = mph::parse(source).map_err(|error| mph::placed(&error, source))?;
    if let Some(failure) = &replay.failure {
        return Ok(vec![failed_step(replay, &file, failure)?]);
    }
    let mut evaluations: Vec<Evaluation> = Vec::new();
    for (name, kind, condition) in file.items.iter().flat_map(properties) {
        let position = model.properties.iter().position(|property| property.name == name.text);
        let Some(position) = position.filter(|_| names.contains(&name.text)) else { continue };
        let (failed, values) = if model.properties[position].ensured_by.is_some() {
            ensure::breach(replay, &file, position)?
        } else {
            let values = observe(model, &file, replay.end(), condition, &Scope::default());
            (failure_of_property(replay, &file, position)?, values)
        };
        let (failure, stack) = failed.unzip();
        evaluations.push(Evaluation {
            property: name.text.clone(),
            kind,
            at: name.at,
            source: excerpt(model, condition.at, condition.end),
            failure,
            stack: stack.unwrap_or_default(),
            assertion: Observations::default(),
            values,
        });
    }
    Ok(evaluations)
}

/// How the evaluation of a property fails at the end of a replay, if it does.
fn failure_of_property(
    replay: &Replay,
    file: &File,
    position: usize,
) -> Result<Option<Failed>, Error> {
    let evaluate = || replay.end().holds(replay.model, position);
    let PropertyValue::Failed(failure) = evaluate()? else {
        return Ok(None);
    };
    let unwinding = Unwinding::of_condition(replay.model, file, evaluate)?;
    Ok(Some((failure, unwinding.frames())))
}

/// The statement that failed, with its call stack and the fields of its node or monitors.
fn failed_step(replay: &Replay, file: &File, failure: &StepFailure) -> Result<Evaluation, Error> {
    let StepFailure { cause, part, state, .. } = failure;
    let mut values = Observations::default();
    for owner in replay.owners.iter().filter(|owner| owner.part == *part) {
        for (name, value) in owner.fields(state) {
            let (expression, value) = (owner.path(name), Shown::whole(replay.model, value));
            values.note(expression, value);
        }
    }
    let unwinding = Unwinding::of_step(replay, file)?;
    Ok(Evaluation {
        property: NO_FAILURE.into(),
        kind: PropertyKind::Invariant,
        at: cause.span.start,
        source: excerpt(replay.model, cause.span.start, cause.span.end),
        failure: Some(cause.clone()),
        stack: unwinding.frames(),
        assertion: false_assertion(replay, file, failure, &unwinding).unwrap_or_default(),
        values,
    })
}

/// Why the condition of the `assert` at which a step fails is false.
fn false_assertion(
    replay: &Replay,
    file: &File,
    failure: &StepFailure,
    unwinding: &Unwinding,
) -> Option<Observations> {
    let (condition, scope) = unwinding.assertion()?;
    let mut cluster: Cluster = replay.end().clone();
    cluster.parts[failure.part] = failure.state[..].into();
    // A condition that chooses or changes something has no value here, and cannot be retraced.
    let is_false: bool = !Evaluator::new(replay.model, &cluster).truth(condition, &scope)?;
    is_false.then(|| observe(replay.model, file, &cluster, condition, &scope))
}
