//! Why the last event of a timeline violates an `ensure`.

use murphy_checker::semantics::mph::{Accesses, Given, Model, PropertyValue, Value};
use murphy_formats::ids::PartId;
use murphy_formats::mph::File;

use super::explain::Failed;
use super::observation::Observations;
use super::replay::Replay;
use super::shown::Shown;
use super::stack::Unwinding;
use super::state::Owner;
use crate::Error;

/// Evaluates again the `ensure` that is this property. Returns how that fails, if it does, and the
/// fields that it read, before and after the event.
pub fn breach(
    replay: &Replay,
    file: &File,
    property: usize,
) -> Result<(Option<Failed>, Observations), Error> {
    let model: &Model = replay.model;
    let Some(node) = replay.events.last().and_then(|last| last.phrase.at).map(PartId) else {
        return Ok(Default::default());
    };
    let (earlier, later) = (replay.state(replay.events.len() - 1), replay.end());
    let (before, after): (&[Value], &[Value]) = (&earlier.parts[node], &later.parts[node]);
    let accesses = Accesses::new(before.len());
    let given = Given { now: later.now, accesses: Some(&accesses), ..Given::default() };
    let evaluate = || model.ensured(property, node, [before, after], given);
    let failed: Option<Failed> = if let PropertyValue::Failed(failure) = evaluate()? {
        Some((failure, Unwinding::of_condition(model, file, evaluate)?.frames()))
    } else {
        None
    };

    let owner: &Owner = &replay.owners[node.0 as usize];
    let mut values = Observations::default();
    let mut note = |field: &str, old: &Value, new: &Value| {
        let path: String = owner.path(field);
        values.note(format!("old({path})"), Shown::whole(model, old));
        values.note(path, Shown::whole(model, new));
    };
    let (was_up, is_up) = (Model::is_up(before), Model::is_up(after));
    if was_up != is_up {
        note("up", &Value::Bool(was_up), &Value::Bool(is_up));
    }
    for slot in accesses.into_reads() {
        note(&owner.role.fields[slot - owner.first].name, &before[slot], &after[slot]);
    }
    if model.bounds.time > 0 {
        values.note("now".into(), Shown::whole(model, &Value::Int(later.now as i64)));
    }
    Ok((failed, values))
}
