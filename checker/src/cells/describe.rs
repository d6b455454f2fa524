//! The chart's numbers in the model's words, for rejections. No verdict depends on this.

use murphy_formats::argument::MessageId;
use murphy_formats::ids::PartId;

use super::chart::{Chart, LabelId};
use super::effects::Fault;
use super::moves::{Gap, Origin};

/// Such as `Voter[1]` or `the monitors`.
pub fn part(chart: &Chart, part: PartId) -> String {
    let Some(node) = chart.model.nodes.get(part) else { return "the monitors".into() };
    let role = chart.model.role(node.id);
    if chart.model.strands {
        "the strands".into()
    } else if role.indexed {
        format!("{}[{}]", role.name, node.id.index)
    } else {
        role.name.clone()
    }
}

/// Such as `message 2 (Vote from Voter[1] to Leader)`.
fn message(chart: &Chart, id: MessageId) -> String {
    let message = &chart.messages[id];
    let kind = &chart.model.messages[message.kind].name;
    let (sender, recipient) = (part(chart, message.sender), part(chart, message.recipient));
    format!("message {id} ({kind} from {sender} to {recipient})")
}

/// Such as `the step of Leader on message 2 (…) with label 5`.
fn step(chart: &Chart, id: LabelId) -> String {
    let label = &chart.labels[id];
    let node = part(chart, label.part);
    match label.takes {
        Some(taken) => format!("the step of {node} on {} with label {id}", message(chart, taken)),
        None => format!("the step of {node} with label {id}"),
    }
}

/// Such as `the initial state` or, where there are several, `initial state 2`.
pub fn start(chart: &Chart, position: usize) -> String {
    if chart.starts.len() == 1 {
        "the initial state".into()
    } else {
        format!("initial state {position}")
    }
}

/// The event that a move stands for.
pub fn origin(chart: &Chart, origin: Origin) -> String {
    match origin {
        Origin::Step(label) => step(chart, label),
        Origin::Fault(Fault::Drop(id)) => format!("the drop of {}", message(chart, id)),
        Origin::Fault(Fault::Duplicate(id)) => format!("the duplicate of {}", message(chart, id)),
        Origin::Fault(Fault::Advance(ticks)) => format!("the advance of the clock by {ticks}"),
        Origin::Fault(Fault::Heal) => "the healing of the partition".into(),
    }
}

/// The entries that the chart lacks.
pub fn gap(chart: &Chart, gap: Gap) -> String {
    match gap {
        Gap::Node { node, takes: None } => format!("the own moves of {}", part(chart, node)),
        Gap::Node { takes: Some(id), .. } => format!("the delivery of {}", message(chart, id)),
        Gap::Monitors { after } => format!("the monitors after {}", step(chart, after)),
    }
}
