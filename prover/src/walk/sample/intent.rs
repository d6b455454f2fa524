//! What an event means, apart from where it stands in its timeline.
//!
//! Events name things by id and position, and those shift when an earlier event goes. So a reduction
//! keeps each with what it was about, and looks for it again by that.

use murphy_checker::Error;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Message, Model, Trigger, Value};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use crate::walk;

/// An event, with what it was about.
#[derive(Clone)]
pub struct Intent {
    /// The event as it stood.
    pub event: Event,
    about: About,
}

#[derive(Clone, PartialEq)]
enum About {
    Message(Message),
    Timer(Value),
    Action { action: u32, arguments: Vec<Value> },
    Nothing,
}

impl Intent {
    /// What `event` means in a state.
    pub fn of(model: &Model, cluster: &Cluster, event: &Event) -> Result<Self, Error> {
        let about: About = match *event {
            Event::Deliver { message, .. }
            | Event::Drop { message }
            | Event::Duplicate { message } => match cluster.find(message) {
                Some(position) => About::Message(cluster.flight[position].message.clone()),
                None => About::Nothing,
            },
            Event::FireTimer { .. } | Event::Act { .. } => match cluster.trigger(model, event)? {
                Ok((node, trigger)) => About::trigger(model, cluster, node, &trigger),
                Err(_) => About::Nothing,
            },
            _ => About::Nothing,
        };
        Ok(Self { event: event.clone(), about })
    }

    /// The event that means the same in another state, if there is one.
    pub fn event_in(&self, model: &Model, cluster: &Cluster) -> Result<Option<Event>, Error> {
        let mut event: Event = self.event.clone();
        match (&mut event, &self.about) {
            (
                Event::Deliver { message, .. }
                | Event::Drop { message }
                | Event::Duplicate { message },
                About::Message(meant),
            ) => {
                let Some(id) = likest_message(cluster, meant) else { return Ok(None) };
                *message = id;
            }
            (Event::FireTimer { node, .. } | Event::Act { node, .. }, meant) => {
                let node = PartId(*node);
                let triggers = model.own_triggers(node, &cluster.parts[node], cluster.now)?.value;
                let is_meant =
                    |trigger: &&Trigger| About::trigger(model, cluster, node, trigger) == *meant;
                let Some(trigger) = triggers.iter().find(is_meant) else { return Ok(None) };
                event = walk::with_choices(&walk::own_event(node, trigger), self.event.choices());
            }
            _ => {}
        }
        Ok(Some(event))
    }
}

impl About {
    fn trigger(model: &Model, cluster: &Cluster, node: PartId, trigger: &Trigger) -> Self {
        match trigger {
            Trigger::Timer { position, .. } => {
                let armed = model.armed(node, &cluster.parts[node], *position);
                armed.map_or(Self::Nothing, |(_, timer)| Self::Timer(timer))
            }
            Trigger::Act { action, arguments, .. } => {
                Self::Action { action: *action, arguments: arguments.clone() }
            }
            _ => Self::Nothing,
        }
    }
}

/// The id of the message in flight that is most like `meant`. It need not be equal: an earlier
/// deletion may have lowered a term in the payload, or left another node's vote to make the quorum.
fn likest_message(cluster: &Cluster, meant: &Message) -> Option<u64> {
    let is_alike =
        |message: &Message| message.kind == meant.kind && message.recipient == meant.recipient;
    let distance = |message: &Message| (message.sender != meant.sender, message != meant);
    let alike = cluster.flight.iter().filter(|in_flight| is_alike(&in_flight.message));
    alike.min_by_key(|in_flight| distance(&in_flight.message)).map(|in_flight| in_flight.id)
}
