//! A timeline in the Informal Trace Format, which Quint and Apalache use.
//!
//! Each role, monitor and shared field is a variable. The variables that Murphy adds have `::` in
//! their names, so that none can clash with a model's. So has a name of the model's that Quint would
//! misread.

use std::collections::BTreeSet;

use murphy_checker::semantics::cluster::{Cluster, InFlight, Partition};
use murphy_checker::semantics::mph::{Compound, Model, TIMERS, Trigger, Type, Value};
use murphy_formats::ids::PartId;
use murphy_formats::mph::{self, Item, Member};
use serde_json::{Map, Value as Json, json};

use crate::Error;
use crate::model::timeline::phrase::name_of;
use crate::model::timeline::phrase::{lane_name, start_line, verb};
use crate::model::timeline::state::Owner;
use crate::model::timeline::{Explanation, Replay};
use crate::walk::show;

const PICKS: &str = "mbt::nondetPicks";

/// The initial state, and then one for each event.
pub fn trace(explanation: &Explanation, description: &str) -> Result<Json, Error> {
    let replay: &Replay = &explanation.replay;
    let source: &str = &replay.model.subject.source;
    let syntax = mph::parse(source).map_err(|error| error.to_error("source:", source))?;
    let mut states: Vec<Map<String, Json>> = Vec::new();
    let mut picks: Vec<Map<String, Json>> = Vec::new();
    for index in 0..=replay.events.len() {
        let mut state: Map<String, Json> = fields(replay, replay.state(index));
        if !replay.model.strands {
            state.extend(network_state(replay.model, replay.state(index)));
        }
        let call: Call = call(replay, &syntax, index)?;
        let event: Json = event(replay, index, &call.arguments);
        picks.push(picks_of(replay.model, &event, &call));
        let name: &Json = if event["name"] == "" { &event["kind"] } else { &event["name"] };
        state.insert("mbt::actionTaken".into(), name.clone());
        state.insert("murphy::event".into(), event);
        states.push(state);
    }
    // As in Quint's own traces, every state has every pick, as an option.
    let names: BTreeSet<String> = picks.iter().flat_map(Map::keys).cloned().collect();
    for (state, own) in states.iter_mut().zip(&picks) {
        let options = names.iter().map(|name| (name.clone(), option(own.get(name))));
        state.insert(PICKS.into(), options.collect());
    }
    let variables: Vec<String> = states[0].keys().cloned().collect();
    for (index, state) in states.iter_mut().enumerate() {
        state.insert("#meta".into(), json!({ "index": index }));
    }
    let meta = json!({ "format": "ITF", "source": replay.model.title, "description": description });
    let mut trace = json!({ "#meta": meta, "vars": variables, "states": states });
    if let Some(account) = explanation.account.as_ref().filter(|account| account.repeats()) {
        // The state that follows the last. That of a stop follows itself.
        trace["loop"] = replay.events.len().min(account.way_in + 1).into();
    }
    Ok(trace)
}

fn fields(replay: &Replay, cluster: &Cluster) -> Map<String, Json> {
    let record = |owner: &Owner| -> Map<String, Json> {
        let state: &[Value] = &cluster.parts[owner.part];
        let fields =
            owner.fields(state).map(|(name, field)| (key(name), value(replay.model, field)));
        fields.chain(owner.is_node().then(|| ("up".into(), Model::is_up(state).into()))).collect()
    };
    let mut variables: Map<String, Json> = Map::new();
    for group in replay.owners.chunk_by(|one, next| std::ptr::eq(one.role, next.role)) {
        let first: &Owner = &group[0];
        if first.name.is_none() {
            variables.extend(record(first));
        } else if first.role.indexed {
            let members = group.iter().map(|owner| json!([owner.name, record(owner)]));
            variables.insert(key(&first.role.name), tagged("#map", members));
        } else {
            variables.insert(key(&first.role.name), record(first).into());
        }
    }
    variables
}

fn network_state(model: &Model, cluster: &Cluster) -> [(String, Json); 4] {
    let in_flight = |InFlight { id, message }: &InFlight| {
        json!({
            "id": integer(id),
            "name": show::message_name(model, message.kind),
            "arguments": tuple(model, message.payload.items()),
            "sender": lane_name(model, message.sender.0),
            "recipient": lane_name(model, message.recipient.0),
        })
    };
    let mut timers: Vec<Json> = Vec::new();
    for (node, state) in (0..model.nodes.len() as u32).zip(cluster.parts.iter()) {
        for (position, pair) in (0..).zip(state[TIMERS].items().chunks(2)) {
            timers.push(json!({
                "node": lane_name(model, node),
                "name": model.armed(PartId(node), state, position).map(|(timer, _)| &timer.signature.name),
                "arguments": tuple(model, pair[0].items()),
                "deadline": value(model, &pair[1]),
            }));
        }
    }
    let side =
        |side: &Vec<u32>| tagged("#set", side.iter().map(|&node| lane_name(model, node).into()));
    let sides = cluster
        .partition
        .iter()
        .flat_map(|Partition { first, second }| [side(first), side(second)]);
    [
        ("murphy::network".into(), cluster.flight.iter().map(in_flight).collect()),
        ("murphy::timers".into(), tagged("#set", timers)),
        ("murphy::partition".into(), sides.collect()),
        ("murphy::now".into(), integer(cluster.now)),
    ]
}

/// The arguments of an event's message, timer or action, with the names of its parameters.
#[derive(Default)]
struct Call {
    parameters: Vec<String>,
    arguments: Vec<Value>,
}

/// The call in the event that led to the state at `index`.
fn call(replay: &Replay, syntax: &mph::File, index: usize) -> Result<Call, Error> {
    let model: &Model = replay.model;
    let Some(position) = index.checked_sub(1) else { return Ok(Call::default()) };
    let (replayed, before) = (&replay.events[position], replay.state(position));
    let call: Option<Call> = match before.trigger(model, &replayed.event)? {
        Ok((node, Trigger::Act { action, arguments, .. })) => {
            let role = &model.roles[model.nodes[node].id.role];
            let action: &str = &role.actions[action as usize].name;
            Some(Call { parameters: parameters_of_action(syntax, &role.name, action), arguments })
        }
        Ok((node, Trigger::Timer { position, .. })) => {
            model.armed(node, &before.parts[node], position).map(|(timer, armed)| Call {
                parameters: timer.signature.params.clone(),
                arguments: armed.items().to_vec(),
            })
        }
        _ => replayed.phrase.id.and_then(|id| before.find(id)).map(|at| {
            let message = &before.flight[at].message;
            let parameters: Vec<String> = model.messages[message.kind].params.clone();
            Call { parameters, arguments: message.payload.items().to_vec() }
        }),
    };
    Ok(call.unwrap_or_default())
}

/// A loaded model has no use for these names, so only its syntax has them.
fn parameters_of_action(syntax: &mph::File, role: &str, action: &str) -> Vec<String> {
    let members = syntax.items.iter().flat_map(|item| match item {
        Item::Group(group) if group.name.text == role => group.members.as_slice(),
        _ => &[],
    });
    let ranges = members.flat_map(|member| match member {
        Member::Action { name, ranges, .. } if name.text == action => ranges.as_slice(),
        _ => &[],
    });
    ranges.map(|range| range.name.text.clone()).collect()
}

/// The event that led to the state at `index`. Every state has a record of the same shape.
fn event(replay: &Replay, index: usize, arguments: &[Value]) -> Json {
    let model: &Model = replay.model;
    let mut record = json!({
        "kind": "init", "text": "", "name": "", "arguments": tuple(model, &[]), "node": "", "sender": "",
        "message": integer(-1), "choices": [], "crashing": false,
        "failed": replay.failure.is_some() && index == replay.events.len(),
    });
    let Some(position) = index.checked_sub(1) else {
        record["text"] = start_line(&replay.choices).unwrap_or_default().into();
        record["choices"] = replay.choices.iter().map(integer).collect();
        return record;
    };
    let replayed = &replay.events[position];
    let phrase = &replayed.phrase;
    let name = |lane: Option<u32>| lane.map_or(String::new(), |lane| lane_name(model, lane));
    record["kind"] = verb(phrase.kind).into();
    record["text"] = phrase.display(model).to_string().into();
    record["name"] = phrase.at.and(phrase.what.as_deref()).map_or("", name_of).into();
    record["arguments"] = tuple(model, arguments);
    record["node"] = name(phrase.at).into();
    record["sender"] = name(phrase.from).into();
    record["message"] = phrase.id.map_or(integer(-1), integer);
    record["choices"] = replayed.event.choices().iter().map(integer).collect();
    record["crashing"] = phrase.crashing.into();
    record
}

/// What a driver needs to repeat an event, by name. A parameter hides a part of the `event` that
/// has its name.
fn picks_of(model: &Model, event: &Json, call: &Call) -> Map<String, Json> {
    let mut picks: Map<String, Json> = Map::new();
    let absent: [Json; 3] = ["".into(), integer(-1), json!([])];
    for name in ["node", "sender", "message", "choices", "crashing"] {
        if !absent.contains(&event[name]) {
            picks.insert(name.into(), event[name].clone());
        }
    }
    let named = call.parameters.iter().zip(&call.arguments);
    picks.extend(named.map(|(name, argument)| (key(name), value(model, argument))));
    picks
}

fn integer(number: impl ToString) -> Json {
    json!({ "#bigint": number.to_string() })
}

fn tagged(tag: &str, items: impl IntoIterator<Item = Json>) -> Json {
    json!({ tag: Vec::from_iter(items) })
}

fn tuple(model: &Model, items: &[Value]) -> Json {
    tagged("#tup", items.iter().map(|item| value(model, item)))
}

fn variant(model: &Model, name: &str, items: &[Value]) -> Json {
    let inner: Json = if let [only] = items { value(model, only) } else { tuple(model, items) };
    // Quint reads the tag `UNIT` as an empty tuple.
    let tag: String = if name == "UNIT" { renamed(name) } else { name.into() };
    json!({ "tag": tag, "value": inner })
}

fn option(item: Option<&Json>) -> Json {
    match item {
        Some(item) => json!({ "tag": "Some", "value": item }),
        None => json!({ "tag": "None", "value": tagged("#tup", []) }),
    }
}

/// The key for a name of the model's. Quint takes any record with a `tag` for a variant, and drops
/// the keys that begin with `__`.
fn key(name: &str) -> String {
    if name == "tag" || name.starts_with("__") { renamed(name) } else { name.into() }
}

fn renamed(name: &str) -> String {
    format!("murphy::{name}")
}

fn value(model: &Model, given: &Value) -> Json {
    let each = given.items().iter().map(|item| value(model, item));
    match given {
        Value::Bool(truth) => (*truth).into(),
        Value::Int(_) | Value::Below(_) | Value::Above(_) => integer(show::value(model, given)),
        Value::Node(_) => show::value(model, given).into(),
        Value::Items(Compound::Option, items) => {
            variant(model, if items.is_empty() { "None" } else { "Some" }, items)
        }
        Value::Unit | Value::Items(Compound::Tuple | Compound::Timer(_), _) => tagged("#tup", each),
        Value::Items(Compound::Seq, _) => each.collect(),
        Value::Items(Compound::Set, _) => tagged("#set", each),
        Value::Items(Compound::Map, _) => {
            tagged("#map", Vec::from_iter(each).chunks(2).map(Json::from))
        }
        Value::Items(Compound::Record { of: id, variant: number }, items) => {
            match &model.types[*id] {
                Type::Enum { variants, .. } => {
                    variant(model, &variants[usize::from(*number)].name, items)
                }
                Type::Struct(signature) => {
                    signature.params.iter().map(|name| key(name)).zip(each).collect()
                }
                _ => unreachable!("a record is a struct or an enum"),
            }
        }
    }
}
