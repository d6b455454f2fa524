//! Reading a countermodel's JSON. Nothing in it is believed: its summaries are not even read.

use std::collections::HashMap;

use murphy_checker::semantics::theory::{Context, Frame};
use murphy_formats::manifest::Answer;
use murphy_formats::text::escape;
use murphy_formats::theory::Truth;
use murphy_formats::theory::spelling::CONSTANTS;
use serde_json::Value;

use super::countermodel::SCHEMA;
use super::findings::witnessed;
use super::scope::{Scope, Valuation};
use super::{Countermodel, Task};
use crate::Error;
use crate::certify::Draft;

/// The countermodel that `text` describes in the declared frame, and a certificate of it.
pub(crate) fn read_witness(task: &Task, text: &str) -> Result<(Countermodel, Draft), Error> {
    let json: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::Invalid(format!("the witness is not JSON: {error}")))?;
    require(json["schema"] == SCHEMA, &format!("its `schema` must be \"{SCHEMA}\""))?;
    let (theory, watch) = (&task.theory, task.watch());
    let frame: Frame = task.metered(
        || watch.check(),
        |meter| {
            let frame = Frame::declared(&theory.tree, meter)?;
            frame.cells(&theory.tree, meter).map(|_| frame)
        },
    )?;
    let mut valuation = Valuation::new(&theory.tree, Scope::new(&theory.tree, &frame, false), &[]);
    require_scope(&json["scope"], &valuation.scope)?;
    valuation.cells = cells(&json["valuation"], &valuation)?;
    let failure = context(&json["failure"], &valuation.scope);
    let failure =
        failure.ok_or_else(|| refusal("its `failure` must name a context of the frame"))?;
    require(json["failure"]["value"] == "f", "its `failure` must have the value \"f\"")?;
    let property: &str =
        json["property"].as_str().ok_or_else(|| refusal("it names no `property`"))?;
    let sections = witnessed([&frame].into_iter(), &valuation.cells);
    let evaluated = task.metered(
        || watch.check(),
        |meter| {
            Countermodel::new(
                theory.name(),
                &theory.tree,
                property,
                valuation,
                Some(failure),
                meter,
            )
        },
    );
    let draft = Draft {
        question: task.question(Some(property)),
        answer: Answer::Countermodel(0),
        sections,
    };
    match evaluated {
        Err(Error::Invalid(why)) => Err(refusal(&why)),
        other => Ok((other?, draft)),
    }
}

fn refusal(why: &str) -> Error {
    Error::Invalid(format!("the witness is rejected: {}", escape(why)))
}

fn require(condition: bool, otherwise: &str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(refusal(otherwise)) }
}

fn names(json: &Value) -> Option<Vec<&str>> {
    json.as_array()?.iter().map(Value::as_str).collect()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

fn require_scope(json: &Value, scope: &Scope) -> Result<(), Error> {
    let differs = |key: &str| format!("`scope.{key}` differs from the theory's frame");
    let expected: Value = scope.json();
    for key in ["points", "stages", "time", "values"] {
        require(json[key] == expected[key], &differs(key))?;
    }
    let listed: Option<Vec<Vec<&str>>> = json["quorums"]
        .as_array()
        .and_then(|sets| sets.iter().map(|set| names(set).map(sorted)).collect());
    let quorums: Vec<Vec<&str>> = scope.quorums().into_iter().map(sorted).collect();
    require(listed.map(sorted) == Some(sorted(quorums)), &differs("quorums"))
}

fn context(json: &Value, scope: &Scope) -> Option<Context> {
    let stage =
        usize::try_from(json["time"].as_u64()?).ok().filter(|&stage| stage < scope.frame.stages)?;
    let point: usize = scope.points.iter().position(|name| json["point"] == **name)?;
    let members: Vec<&str> = sorted(names(&json["quorum"])?);
    let quorum: usize = scope.quorums().into_iter().position(|quorum| sorted(quorum) == members)?;
    Some([stage, point, quorum])
}

/// A cell's predicate, stage, point and arguments.
type Key<'a> = (&'a str, u64, &'a str, Vec<&'a str>);

fn entry(json: &Value) -> Option<(Key<'_>, Truth)> {
    let (_, truth) = CONSTANTS.into_iter().find(|(letter, _)| json["value"] == *letter)?;
    let (predicate, point) = (json["predicate"].as_str()?, json["point"].as_str()?);
    Some(((predicate, json["time"].as_u64()?, point, names(&json["args"])?), truth))
}

/// The value of each of `blank`'s cells, which `json` must give exactly once.
fn cells(json: &Value, blank: &Valuation) -> Result<Vec<Truth>, Error> {
    let entries =
        json.as_array().ok_or_else(|| refusal("its `valuation` must be an array of cells"))?;
    let mut given: HashMap<Key, (usize, Truth)> = HashMap::new();
    for (index, json) in entries.iter().enumerate() {
        let (key, truth) = entry(json).ok_or_else(|| {
            refusal(&format!(
                "`valuation[{index}]` needs a `predicate`, an integer `time`, a `point`, \
                 an array of names as `args`, and \"f\", \"b\" or \"t\" as `value`"
            ))
        })?;
        if let Some((earlier, _)) = given.insert(key, (index, truth)) {
            return Err(refusal(&format!("`valuation[{index}]` is a duplicate of cell {earlier}")));
        }
    }
    let mut cells: Vec<Truth> = Vec::new();
    for cell in blank.names() {
        let Some((_, truth)) =
            given.remove(&(cell.predicate, cell.stage as u64, cell.point, cell.arguments.clone()))
        else {
            let (stage, point) = (cell.stage, cell.point);
            return Err(refusal(&format!(
                "the cell {cell} at stage {stage}, point {point} is missing"
            )));
        };
        cells.push(truth);
    }
    match given.into_values().min() {
        Some((index, _)) => Err(refusal(&format!("`valuation[{index}]` is no cell of the theory"))),
        None => Ok(cells),
    }
}
