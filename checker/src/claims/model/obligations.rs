//! What a model states, and which of it an answer establishes.

use murphy_formats::manifest::{Answer, Goal};

use crate::claims::obligation::Obligation;
use crate::semantics::mph::{Model, PropertyKind};

/// All that the model states. A new kind of property must say here what the gate demands of it.
pub fn stated(model: &Model) -> Vec<Obligation> {
    let mut safety: Vec<String> = Vec::new();
    let mut stated: Vec<Obligation> = Vec::new();
    for property in &model.properties {
        let name = property.name.clone();
        match property.kind {
            PropertyKind::Invariant => safety.push(name),
            PropertyKind::Settled => {
                safety.push(name);
                stated.push(Obligation::Settles);
            }
            PropertyKind::Reachable => stated.push(Obligation::Reached(name)),
        }
    }
    stated.extend(model.progress.iter().map(|it| Obligation::Progresses(it.name.clone())));
    let vacuous = model.progress.iter().filter(|it| it.instances.is_empty());
    stated.extend(vacuous.map(|it| Obligation::SomeInstance(it.name.clone())));
    stated.push(Obligation::Safe(safety));
    stated
}

/// What an accepted answer to a question with this goal establishes.
pub fn established(goal: &Goal, answer: Answer) -> Option<Obligation> {
    match goal {
        Goal::Safety(names) => (answer == Answer::Safe).then(|| Obligation::Safe(names.clone())),
        Goal::Reach(name) => {
            matches!(answer, Answer::Reachable(_)).then(|| Obligation::Reached(name.clone()))
        }
        Goal::Settled => matches!(answer, Answer::Settles(_)).then_some(Obligation::Settles),
        Goal::Progress(name) => {
            (answer == Answer::Progresses).then(|| Obligation::Progresses(name.clone()))
        }
    }
}
