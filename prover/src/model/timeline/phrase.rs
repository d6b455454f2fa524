//! The one notation for events, which reports print and people write.

use std::fmt;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Message, Model, Node, Trigger, Value};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use crate::Error;
use crate::walk::{self, EventKind, show};

/// The word that begins each kind of event.
pub fn verb(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Deliver => "deliver",
        EventKind::Drop => "drop",
        EventKind::Duplicate => "duplicate",
        EventKind::Crash => "crash",
        EventKind::Restart => "restart",
        EventKind::Partition => "partition",
        EventKind::Heal => "heal",
        EventKind::FireTimer => "fire",
        EventKind::AdvanceTime => "advance",
        EventKind::Act => "act",
        EventKind::Step => "step",
        EventKind::Start => "start",
    }
}

/// The line that stands before the events of a timeline whose start makes these choices, if it
/// makes any.
pub fn start_line(choices: &[u32]) -> Option<String> {
    (!choices.is_empty()).then(|| format!("{} choosing {choices:?}", verb(EventKind::Start)))
}

/// An event in words, part by part.
#[derive(Clone, Debug)]
pub struct Phrase {
    /// What sort of event it is.
    pub kind: EventKind,
    /// The message's id.
    pub id: Option<u64>,
    /// The message, timer, action or step with its arguments; or a partition's sides, or the ticks.
    pub what: Option<String>,
    /// The message's sender.
    pub from: Option<u32>,
    /// The node or strand at which it happens, or the message's recipient.
    pub at: Option<u32>,
    /// Its choices, unless the rest of the phrase leaves only one way to make them.
    pub choosing: Option<Vec<u32>>,
    /// Whether it ends at a crashpoint.
    pub crashing: bool,
}

impl Phrase {
    /// The verb alone.
    pub fn bare(kind: EventKind) -> Self {
        Self { kind, id: None, what: None, from: None, at: None, choosing: None, crashing: false }
    }

    /// What an event would be in this state, whether or not it is enabled there, but for its
    /// choices. `trigger` is the node's own, for a timer or an action.
    pub fn outline(
        model: &Model,
        cluster: &Cluster,
        event: &Event,
        trigger: Option<&Trigger>,
    ) -> Self {
        let mut phrase = Self::bare(EventKind::of(event));
        match *event {
            Event::Deliver { message, .. }
            | Event::Drop { message }
            | Event::Duplicate { message } => {
                phrase.id = Some(message);
                if let Some(position) = cluster.find(message) {
                    let message: &Message = &cluster.flight[position].message;
                    phrase.what = Some(show::message(model, message));
                    phrase.from = Some(message.sender.0);
                    phrase.at = Some(message.recipient.0);
                }
            }
            Event::Crash { node } | Event::Restart { node, .. } => phrase.at = Some(node),
            Event::Partition { ref first, ref second } => {
                phrase.what = Some(format!("{} from {}", side(model, first), side(model, second)));
            }
            Event::Heal | Event::Start { .. } => {}
            Event::FireTimer { node, timer, .. } => {
                phrase.at = Some(node);
                phrase.what = show::timer(model, PartId(node), &cluster.parts[PartId(node)], timer);
            }
            Event::AdvanceTime { ticks } => phrase.what = Some(format!("time by {ticks}")),
            Event::Act { node, .. } => {
                phrase.at = Some(node);
                if let Some(Trigger::Act { action, arguments, .. }) = trigger {
                    let role = &model.roles[model.nodes[PartId(node)].role];
                    phrase.what =
                        Some(show::call(model, &role.actions[*action as usize].name, arguments));
                }
            }
            Event::Step { strand } => {
                let steps = &model.roles[model.strand_list[strand as usize].role].actions;
                let position = model.position(strand, &cluster.parts[PartId(0)]) as usize;
                phrase.at = Some(strand);
                phrase.what = Some(steps[position % steps.len()].name.clone());
            }
        }
        phrase
    }

    /// The whole phrase for an event that is enabled in this state.
    pub fn of(model: &Model, cluster: &Cluster, event: &Event) -> Result<Self, Error> {
        let triggered = match event {
            Event::Drop { .. } | Event::Duplicate { .. } => None,
            _ => cluster.trigger(model, event)?.ok(),
        };
        let Some((node, trigger)) = triggered else {
            return Ok(Self::outline(model, cluster, event, None));
        };
        let mut phrase = Self::outline(model, cluster, event, Some(&trigger));
        if event.choices().is_empty() {
            return Ok(phrase);
        }
        let taken = walk::step(model, cluster, node, &trigger, event.choices())?;
        phrase.crashing = taken.is_crashed();
        let mut ways: usize = 0;
        let state: &[Value] = &cluster.parts[node];
        let counted = model.each_step(node, state, &trigger, cluster.now, true, &mut |_, step| {
            if !step.end.is_disabled() && step.is_crashed() == phrase.crashing {
                ways += 1;
            }
            Ok(())
        });
        // If there are too many ways to count, there is more than one.
        if counted.is_err() || ways > 1 {
            phrase.choosing = Some(event.choices().to_vec());
        }
        Ok(phrase)
    }

    /// The phrase as text.
    pub fn display<'a>(&'a self, model: &'a Model) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            f.write_str(verb(self.kind))?;
            if let Some(id) = self.id {
                write!(f, " #{id}")?;
            }
            if let Some(what) = &self.what {
                write!(f, " {what}")?;
            }
            if let Some(from) = self.from {
                write!(f, " from {}", lane_name(model, from))?;
            }
            if let Some(at) = self.at {
                let preposition: &str = match (self.id, &self.what) {
                    (Some(_), _) => " to",
                    (None, Some(_)) => " at",
                    (None, None) => "",
                };
                write!(f, "{preposition} {}", lane_name(model, at))?;
            }
            if let Some(choices) = &self.choosing {
                write!(f, " choosing {choices:?}")?;
            }
            if self.crashing {
                f.write_str(" crashing")?;
            }
            Ok(())
        })
    }
}

/// The nodes of a protocol, or the strands.
pub fn lanes(model: &Model) -> &[Node] {
    if model.strands { &model.strand_list } else { &model.nodes }
}

/// The names of the nodes or strands, by number.
pub fn lane_names(model: &Model) -> Vec<String> {
    (0..lanes(model).len() as u32).map(|number| lane_name(model, number)).collect()
}

/// The name of a node or a strand.
pub fn lane_name(model: &Model, number: u32) -> String {
    show::value(model, &Value::Node(lanes(model)[number as usize].id))
}

/// One side of a partition.
pub fn side(model: &Model, nodes: &[u32]) -> String {
    let names: Vec<String> = nodes.iter().map(|&node| lane_name(model, node)).collect();
    format!("{{{}}}", names.join(", "))
}

/// The name in `Name` or `Name(a, b)`.
pub fn name_of(call: &str) -> &str {
    call.split('(').next().unwrap_or_default()
}
