//! Reading a countermodel's JSON. Nothing in it is believed: its summaries are not even read.

use std::collections::HashMap;

use murphy_checker::semantics::theory::{Allowance, Context, Frame, FramedTheory};
use murphy_formats::manifest::Answer;
use murphy_formats::text::escape;
use murphy_formats::theory::{Predicate, Truth};
use serde_json::{Value, json};

use super::named::{NamedCell, NamedFrame, NamedValuation, cell_names};
use super::stoppable::stoppable;
use super::{Countermodel, Task};
use crate::Error;
use crate::base::watch::Watch;
use crate::certify::Draft;
use crate::encode::theory::{Witness, witnessed};

/// The countermodel that `text` describes in the declared frame, and a certificate of it.
pub(crate) fn read_witness(task: &Task, text: &str) -> Result<(Countermodel, Draft), Error> {
    let json: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::Invalid(format!("the witness is not JSON: {error}")))?;
    if json["schema"] != Countermodel::SCHEMA {
        return Err(refusal(&format!("its `schema` must be \"{}\"", Countermodel::SCHEMA)));
    }
    let tree = &task.theory.tree;
    let watch = task.watch();
    let frame = in_time(task, watch, |allowance| {
        let frame = Frame::declared(tree, allowance)?;
        FramedTheory::new(tree, &frame, allowance)?;
        Ok(frame)
    })?;
    let named = NamedFrame::new(tree, &frame, false);
    require_frame(&json["scope"], &named)?;
    let cells = read_cells(&json["valuation"], &tree.predicates, &named)?;
    let Some(failure) = read_context(&json["failure"], &named) else {
        return Err(refusal("its `failure` must name a context of the frame"));
    };
    if json["failure"]["value"] != Truth::False.letter() {
        return Err(refusal("its `failure` must have the value \"f\""));
    }
    let Some(property) = json["property"].as_str() else {
        return Err(refusal("it names no `property`"));
    };

    let draft = Draft {
        question: task.question(Some(property)),
        answer: Answer::Countermodel(0),
        sections: witnessed([&frame], Witness { position: 0, cells: &cells }),
    };
    let valuation = NamedValuation::new(tree, named, cells);
    let evaluated = in_time(task, watch, |allowance| {
        Countermodel::new(task.theory.name(), tree, property, valuation, Some(failure), allowance)
    });
    match evaluated {
        Ok(countermodel) => Ok((countermodel, draft)),
        Err(Error::Invalid(why)) => Err(refusal(&why)),
        Err(error) => Err(error),
    }
}

/// The result of `work` in the checker's code, unless `watch` says stop by its end.
fn in_time<R>(
    task: &Task,
    watch: Watch,
    work: impl FnOnce(&Allowance) -> Result<R, murphy_checker::Error>,
) -> Result<R, Error> {
    let result = stoppable(move || watch.check(), || work(&task.allowance()))?;
    watch.check()?;
    Ok(result)
}

fn refusal(why: &str) -> Error {
    Error::Invalid(format!("the witness is rejected: {}", escape(why)))
}

fn names(json: &Value) -> Option<Vec<&str>> {
    json.as_array()?.iter().map(Value::as_str).collect()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// Only the quorums, and the points within each, may be in another order.
fn require_frame(json: &Value, named: &NamedFrame) -> Result<(), Error> {
    let differs = |key: &str| refusal(&format!("`scope.{key}` differs from the theory's frame"));
    let expected = [
        ("points", json!(named.points)),
        ("stages", json!(named.frame.stages)),
        ("time", json!(named.time())),
        ("values", json!(named.values)),
    ];
    for (key, value) in expected {
        if json[key] != value {
            return Err(differs(key));
        }
    }
    let quorums = sorted(named.quorums().into_iter().map(sorted).collect());
    if read_quorums(&json["quorums"]) != Some(quorums) {
        return Err(differs("quorums"));
    }
    Ok(())
}

fn read_quorums(json: &Value) -> Option<Vec<Vec<&str>>> {
    let quorums = json.as_array()?.iter().map(|quorum| names(quorum).map(sorted));
    quorums.collect::<Option<_>>().map(sorted)
}

fn read_stage(json: &Value) -> Option<usize> {
    usize::try_from(json["time"].as_u64()?).ok()
}

fn read_context(json: &Value, named: &NamedFrame) -> Option<Context> {
    let stage = read_stage(json).filter(|&stage| stage < named.frame.stages)?;
    let point = named.points.iter().position(|name| json["point"] == **name)?;
    let members = sorted(names(&json["quorum"])?);
    let quorum = named.quorums().into_iter().position(|quorum| sorted(quorum) == members)?;
    Some(Context { stage, point, quorum })
}

fn read_entry(json: &Value) -> Option<(NamedCell<'_>, Truth)> {
    let cell = NamedCell {
        predicate: json["predicate"].as_str()?,
        stage: read_stage(json)?,
        point: json["point"].as_str()?,
        arguments: names(&json["args"])?,
    };
    Some((cell, Truth::from_letter(json["value"].as_str()?)?))
}

/// The value of each cell, which `json` must give exactly once.
fn read_cells(
    json: &Value,
    predicates: &[Predicate],
    named: &NamedFrame,
) -> Result<Vec<Truth>, Error> {
    let Some(entries) = json.as_array() else {
        return Err(refusal("its `valuation` must be an array of cells"));
    };
    // Each cell that is given, with its index in the array and its value.
    let mut given: HashMap<NamedCell, (usize, Truth)> = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let Some((cell, truth)) = read_entry(entry) else {
            return Err(refusal(&format!(
                "`valuation[{index}]` needs a `predicate`, an integer `time`, a `point`, \
                 an array of names as `args`, and \"f\", \"b\" or \"t\" as `value`"
            )));
        };
        if let Some((earlier, _)) = given.insert(cell, (index, truth)) {
            return Err(refusal(&format!("`valuation[{index}]` is a duplicate of cell {earlier}")));
        }
    }
    let mut cells = Vec::new();
    for cell in cell_names(predicates, named) {
        let Some((_, truth)) = given.remove(&cell) else {
            let NamedCell { stage, point, .. } = cell;
            let atom = cell.atom();
            return Err(refusal(&format!(
                "the cell {atom} at stage {stage}, point {point} is missing"
            )));
        };
        cells.push(truth);
    }
    match given.into_values().min() {
        Some((index, _)) => Err(refusal(&format!("`valuation[{index}]` is no cell of the theory"))),
        None => Ok(cells),
    }
}
