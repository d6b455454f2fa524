//! The panel beside a diagram: the controls, each event's effects, and the state at each step.

use std::fmt;

use murphy_checker::semantics::cluster::{Cluster, InFlight, Partition};
use murphy_checker::semantics::mph::Model;
use serde_json::{Value as Json, json};

use super::text::Text;
use crate::model::timeline::Replay;
use crate::model::timeline::phrase::{lane_name, side, start_line};
use crate::model::timeline::state::{Owner, timers};
use crate::report::account::Telling;
use crate::report::narration;
use crate::report::places::Places;
use crate::walk::show;

pub fn write(
    page: &mut fmt::Formatter,
    replay: &Replay,
    telling: Option<Telling>,
    places: Places,
) -> fmt::Result {
    let last: usize = replay.events.len();
    writeln!(page, r#"<div class="stepper card"><div class="controls">"#)?;
    for (action, label) in
        [("first", "Start"), ("back", "← Back"), ("next", "Next →"), ("last", "End")]
    {
        writeln!(page, r#"<button type="button" data-go="{action}">{label}</button>"#)?;
    }
    writeln!(
        page,
        r#"<input type="range" min="0" max="{last}" value="0" aria-label="Event"><output></output></div>"#
    )?;
    let opening = start_line(&replay.choices).map(|line| format!("The initial state: {line}"));
    write_event(
        page,
        opening.as_deref().unwrap_or("The initial state"),
        &narration::opening(replay),
    )?;
    for (position, replayed) in replay.events.iter().enumerate() {
        let mut heading = format!("{}. {}", position + 1, replayed.phrase.display(replay.model));
        if telling.is_some_and(|telling| position >= telling.account.way_in) {
            heading += " (in the loop)";
        }
        write_event(page, &heading, &narration::effects(replay, position, places))?;
    }
    writeln!(page, r#"<div class="state">"#)?;
    write_state(page, replay)?;
    writeln!(page, "</div></div>")
}

fn write_event(page: &mut fmt::Formatter, heading: &str, details: &[String]) -> fmt::Result {
    write!(page, r#"<section class="effects"><h3>{}</h3><ul>"#, Text(heading))?;
    details.iter().try_for_each(|line| write!(page, "<li>{}</li>", Text(line)))?;
    writeln!(page, "</ul></section>")
}

fn write_state(page: &mut fmt::Formatter, replay: &Replay) -> fmt::Result {
    for owner in &replay.owners {
        if owner.is_node() || !owner.role.fields.is_empty() {
            write_fields(page, replay, owner)?;
        }
    }
    if !replay.model.strands {
        write_network(page, replay)?;
    }
    Ok(())
}

fn write_fields(page: &mut fmt::Formatter, replay: &Replay, owner: &Owner) -> fmt::Result {
    let model: &Model = replay.model;
    let part = owner.part;
    write!(page, "<table><caption>{}</caption>", Text(owner.name.as_deref().unwrap_or("Shared")))?;
    if owner.is_node() {
        write_row(page, replay, "up", |cluster| Model::is_up(&cluster.parts[part]).to_string())?;
    }
    for (slot, field) in (owner.first..).zip(&owner.role.fields) {
        let value = |cluster: &Cluster| show::value(model, &cluster.parts[part][slot]);
        write_row(page, replay, &field.name, value)?;
    }
    if owner.is_node() && !owner.role.timers.is_empty() {
        write_row(page, replay, "(timers)", |cluster| {
            let armed = timers(model, part, &cluster.parts[part]);
            lines(armed.iter().map(|timer| narration::timer(model, timer)))
        })?;
    }
    writeln!(page, "</table>")
}

fn write_network(page: &mut fmt::Formatter, replay: &Replay) -> fmt::Result {
    let model: &Model = replay.model;
    let in_flight = |InFlight { id, message }: &InFlight| {
        let from: String = lane_name(model, message.sender.0);
        let to: String = lane_name(model, message.recipient.0);
        format!("#{id} {} from {from} to {to}", show::message(model, message))
    };
    let sides = |Partition { first, second }: &Partition| {
        format!("{} from {}", side(model, first), side(model, second))
    };
    write!(page, "<table><caption>Network</caption>")?;
    write_row(page, replay, "in flight", |cluster| lines(cluster.flight.iter().map(in_flight)))?;
    write_row(page, replay, "partition", |cluster| lines(cluster.partition.iter().map(sides)))?;
    if model.bounds.time > 0 {
        write_row(page, replay, "now", |cluster| cluster.now.to_string())?;
    }
    writeln!(page, "</table>")
}

fn lines(items: impl Iterator<Item = String>) -> String {
    let lines: Vec<String> = items.collect();
    if lines.is_empty() { "none".into() } else { lines.join("\n") }
}

/// A row that holds each step at which its value changes, with the edit that changes it.
fn write_row(
    page: &mut fmt::Formatter,
    replay: &Replay,
    label: &str,
    value: impl Fn(&Cluster) -> String,
) -> fmt::Result {
    let mut history: Vec<Json> = Vec::new();
    let mut shown: Vec<u16> = Vec::new();
    for step in 0..=replay.events.len() {
        let next: Vec<u16> = value(replay.state(step)).encode_utf16().collect();
        if step == 0 || next != shown {
            history.push(edit(step, &shown, &next));
            shown = next;
        }
    }
    write!(page, r#"<tr data-history="{}">"#, Text(&json!(history).to_string()))?;
    writeln!(page, "<th>{}</th><td>{}</td></tr>", Text(label), Text(&value(replay.state(0))))
}

/// `[step, start, end, text]`: the new value is the old one with `text` in the place of that range,
/// which is counted as the script counts.
fn edit(step: usize, old: &[u16], new: &[u16]) -> Json {
    let start: usize = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let from_the_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    let same_end: usize = from_the_end.take_while(|(old, new)| old == new).count();
    let text = String::from_utf16_lossy(&new[start..new.len() - same_end]);
    json!([step, start, old.len() - same_end, text])
}
