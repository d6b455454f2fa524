//! The panel beside a diagram: the controls, each event's effects, and the state at each step.

use std::fmt;

use murphy_checker::semantics::cluster::{Cluster, InFlight, Partition};
use murphy_checker::semantics::mph::{Model, Value};
use murphy_formats::ids::PartId;
use serde_json::json;

use super::text::Text;
use crate::model::timeline::Replay;
use crate::model::timeline::phrase::{lane_name, side};
use crate::model::timeline::state::timers;
use crate::report::narration;
use crate::report::places::Places;
use crate::walk::show;

pub fn write(page: &mut fmt::Formatter, replay: &Replay, places: Places) -> fmt::Result {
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
    write_event(page, "The initial state", &narration::opening(replay))?;
    for (position, replayed) in replay.events.iter().enumerate() {
        let heading = format!("{}. {}", position + 1, replayed.phrase.display(replay.model));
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
    let model: &Model = replay.model;
    for owner in
        replay.owners.iter().filter(|owner| owner.is_node() || !owner.role.fields.is_empty())
    {
        write!(
            page,
            "<table><caption>{}</caption>",
            Text(owner.name.as_deref().unwrap_or("Shared"))
        )?;
        if owner.is_node() {
            write_row(page, replay, "up", |cluster| {
                Model::is_up(&cluster.parts[PartId(owner.part as u32)]).to_string()
            })?;
        }
        for (slot, field) in (owner.first..).zip(&owner.role.fields) {
            write_row(page, replay, &field.name, |cluster| {
                show::value(model, &cluster.parts[PartId(owner.part as u32)][slot])
            })?;
        }
        if owner.is_node() && !owner.role.timers.is_empty() {
            write_row(page, replay, "(timers)", |cluster| {
                let armed =
                    timers(model, owner.part as u32, &cluster.parts[PartId(owner.part as u32)])
                        .into_iter();
                lines(armed.map(|(name, deadline)| match deadline {
                    Value::Int(0) => name,
                    _ => format!("{name}, due at {}", show::value(model, deadline)),
                }))
            })?;
        }
        writeln!(page, "</table>")?;
    }
    if model.strands {
        return Ok(());
    }
    write!(page, "<table><caption>Network</caption>")?;
    write_row(page, replay, "in flight", |cluster| {
        lines(cluster.flight.iter().map(|InFlight { id, message }| {
            let (from, to) =
                (lane_name(model, message.sender.0), lane_name(model, message.recipient.0));
            format!("#{id} {} from {from} to {to}", show::message(model, message))
        }))
    })?;
    write_row(page, replay, "partition", |cluster| {
        lines(cluster.partition.iter().map(|Partition { first, second }| {
            format!("{} from {}", side(model, first), side(model, second))
        }))
    })?;
    if model.bounds.time > 0 {
        write_row(page, replay, "now", |cluster| cluster.now.to_string())?;
    }
    writeln!(page, "</table>")
}

fn lines(items: impl Iterator<Item = String>) -> String {
    Some(Vec::from_iter(items).join("\n")).filter(|text| !text.is_empty()).unwrap_or("none".into())
}

/// A row that holds each step at which its value changes, with the new value.
fn write_row(
    page: &mut fmt::Formatter,
    replay: &Replay,
    label: &str,
    value: impl Fn(&Cluster) -> String,
) -> fmt::Result {
    let mut history: Vec<(usize, String)> =
        (0..=replay.events.len()).map(|step| (step, value(replay.state(step)))).collect();
    history.dedup_by(|next, last| next.1 == last.1);
    let (changes, first) = (json!(history).to_string(), &history[0].1);
    writeln!(
        page,
        r#"<tr data-history="{}"><th>{}</th><td>{}</td></tr>"#,
        Text(&changes),
        Text(label),
        Text(first)
    )
}
