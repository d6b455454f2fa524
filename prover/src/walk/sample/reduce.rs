//! Shortening a timeline that reaches the goal. It is a local search, and may miss the shortest.
//!
//! Events name things by id and position, and those shift when an earlier event goes. So each is
//! kept with what it meant, and is looked for again by that. One that is no longer enabled is
//! skipped, which lets an event take all that depended on it along.

use murphy_checker::semantics::cluster::{Cluster, InFlight};
use murphy_checker::semantics::mph::{Message, Model, Trigger, Value};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::{Advance, Trail};
use crate::Error;
use crate::walk;

#[derive(Clone)]
struct Intent {
    event: Event,
    about: About,
}

#[derive(Clone, PartialEq)]
enum About {
    Message(Message),
    Timer(Value),
    Action(u32, Vec<Value>),
    Nothing,
}

/// Replaces `best` with ever shorter timelines, so an error leaves the shortest so far.
pub(super) fn reduce(trail: &mut Trail, best: &mut Vec<Event>) -> Result<(), Error> {
    let until: u64 = trail.applied + MOST_EVENTS;
    let mut reducer = Reducer { intents: intents(trail, best)?, trail, best, until };
    loop {
        let before: usize = reducer.best.len();
        reducer.delete_spans()?;
        reducer.join_ticks()?;
        if reducer.best.len() == before {
            reducer.delete_pairs()?;
        }
        if reducer.best.len() == before {
            reducer.reorder()?;
        }
        if reducer.best.len() == before {
            return Ok(());
        }
    }
}

/// The most events that are run in one reduction, whose cost grows with the square of the length.
pub(super) const MOST_EVENTS: u64 = 500_000;
/// Edits that try every pair of events are kept to timelines of at most this length.
const LONGEST_FOR_PAIRS: usize = 64;

struct Reducer<'a, 'b> {
    trail: &'a mut Trail<'b>,
    best: &'a mut Vec<Event>,
    intents: Vec<Intent>,
    /// The trail's count of applied events at which to give up.
    until: u64,
}

impl Reducer<'_, '_> {
    fn delete_spans(&mut self) -> Result<(), Error> {
        let mut width: usize = self.best.len().next_power_of_two() / 2;
        while width > 0 {
            for start in (0..self.best.len()).step_by(width).rev() {
                self.attempt(start, start, |rest| drop(rest.drain(..width.min(rest.len()))))?;
            }
            width /= 2;
        }
        Ok(())
    }

    /// Moves the ticks of one `AdvanceTime` into the one before it.
    fn join_ticks(&mut self) -> Result<(), Error> {
        for later in (0..self.best.len()).rev() {
            let Some(&Event::AdvanceTime { ticks: more }) = self.best.get(later) else { continue };
            let ticks = |event: &Event| matches!(event, Event::AdvanceTime { .. });
            let Some(earlier) = self.best[..later].iter().rposition(ticks) else { continue };
            self.attempt(earlier, later, |rest| {
                rest.remove(later - earlier);
                if let Event::AdvanceTime { ticks } = &mut rest[0].event {
                    *ticks += more;
                }
            })?;
        }
        Ok(())
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let length: usize = if self.best.len() <= LONGEST_FOR_PAIRS { self.best.len() } else { 0 };
        (0..length)
            .rev()
            .flat_map(move |first| (first + 1..length).map(move |second| (first, second)))
    }

    fn delete_pairs(&mut self) -> Result<(), Error> {
        self.pairs().try_for_each(|(first, second)| {
            self.attempt(first, second, |rest| {
                rest.remove(second - first);
                rest.remove(0);
            })
        })
    }

    /// Puts a later event in the place of an earlier one.
    fn reorder(&mut self) -> Result<(), Error> {
        self.pairs().try_for_each(|(first, second)| {
            self.attempt(first, second, |rest| rest[0] = rest.remove(second - first))
        })
    }

    /// Edits the intents from `first` on, if they go as far as `last`, and keeps a shorter timeline.
    fn attempt(
        &mut self,
        first: usize,
        last: usize,
        edit: impl FnOnce(&mut Vec<Intent>),
    ) -> Result<(), Error> {
        if last >= self.best.len() || self.trail.applied >= self.until {
            return Ok(());
        }
        let mut rest: Vec<Intent> = self.intents[first..].to_vec();
        self.trail.charge(2 * rest.len() as u64)?;
        edit(&mut rest);
        self.trail.replay(&self.best[..first])?;
        for intent in &rest {
            let Some(event) = realise(self.trail.model, self.trail.cluster(), intent)? else {
                continue;
            };
            if let Advance::Hit(shorter) = self.trail.advance(&event)? {
                *self.best = shorter;
                self.intents = intents(self.trail, self.best)?;
                break;
            }
        }
        Ok(())
    }
}

/// What each event of a timeline means where it stands.
fn intents(trail: &mut Trail, events: &[Event]) -> Result<Vec<Intent>, Error> {
    trail.rewind(0);
    let mut intents: Vec<Intent> = Vec::new();
    for event in events {
        let (model, cluster) = (trail.model, trail.cluster());
        let about: About = match *event {
            Event::Deliver { message, .. }
            | Event::Drop { message }
            | Event::Duplicate { message } => cluster
                .find(message)
                .map_or(About::Nothing, |at| About::Message(cluster.flight[at].message.clone())),
            Event::FireTimer { .. } | Event::Act { .. } => {
                let found = cluster.trigger(model, event)?;
                found.map_or(About::Nothing, |(node, trigger)| {
                    about(model, cluster, node.0, &trigger)
                })
            }
            _ => About::Nothing,
        };
        intents.push(Intent { event: event.clone(), about });
        trail.advance(event)?;
    }
    Ok(intents)
}

fn about(model: &Model, cluster: &Cluster, node: u32, trigger: &Trigger) -> About {
    match trigger {
        Trigger::Timer { position, .. } => {
            let armed = model.armed(PartId(node), &cluster.parts[PartId(node)], *position);
            armed.map_or(About::Nothing, |(_, timer)| About::Timer(timer))
        }
        Trigger::Act { action, arguments, .. } => About::Action(*action, arguments.clone()),
        _ => About::Nothing,
    }
}

/// The event that means in this state what the intent meant in its own.
fn realise(model: &Model, cluster: &Cluster, intent: &Intent) -> Result<Option<Event>, Error> {
    let mut event: Event = intent.event.clone();
    match (&mut event, &intent.about) {
        (
            Event::Deliver { message: id, .. }
            | Event::Drop { message: id }
            | Event::Duplicate { message: id },
            About::Message(meant),
        ) => {
            // An earlier deletion may have lowered a term in the payload, or left another node's
            // vote to make up the quorum.
            let route = |message: &Message| (message.kind, message.recipient);
            let alike = cluster
                .flight
                .iter()
                .filter(|InFlight { message, .. }| route(message) == route(meant));
            let distance = |message: &Message| (message.sender != meant.sender, message != meant);
            let Some(InFlight { id: found, .. }) =
                alike.min_by_key(|InFlight { message, .. }| distance(message))
            else {
                return Ok(None);
            };
            *id = *found;
        }
        (&mut (Event::FireTimer { node, .. } | Event::Act { node, .. }), meant) => {
            let triggers =
                model.own_triggers(PartId(node), &cluster.parts[PartId(node)], cluster.now)?.value;
            let found =
                triggers.iter().find(|trigger| about(model, cluster, node, trigger) == *meant);
            return Ok(found.map(|trigger| {
                walk::with_choices(&walk::own_event(node, trigger), intent.event.choices())
            }));
        }
        _ => {}
    }
    Ok(Some(event))
}
