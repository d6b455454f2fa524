//! Putting independent events in an order that is easy to read.
//!
//! Each event is placed right after those that it depends on and that have no place yet, with the
//! sending of its message last. So one chain of cause and effect is told before the next begins.

use std::collections::HashMap;

use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::cluster::InFlight;
use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::Event;

use super::earliest::earliest;
use super::replay::{Replay, ReplayedEvent};
use crate::walk::{EventKind, Goal};

/// A timeline like `events` after `prefix` and just as long, but easier to read. A change stands
/// only if the kernel finds that the same properties are met.
pub fn readable(model: &Model, goal: &Goal, prefix: &[Event], events: &[Event]) -> Vec<Event> {
    let aim = &goal.aim();
    let met = |events: &[Event]| timeline_rule::witness(model, aim, prefix, events).ok();
    let mut events: Vec<Event> = events.to_vec();
    // A timeline that is not legal is the checker's to refuse.
    let Some(wanted) = met(&events).filter(|_| !model.strands) else { return events };
    let mut improve = |retell: &dyn Fn(&Replay) -> Option<Vec<Event>>| {
        let better =
            Replay::of(model, &[prefix, &events].concat()).ok().and_then(|replay| retell(&replay));
        if let Some(better) =
            better.filter(|better| *better != events && met(better).as_ref() == Some(&wanted))
        {
            events = better;
        }
    };
    improve(&|replay| earliest(replay, aim, prefix.len()));
    improve(&|replay| Some(reordered(replay, prefix.len())));
    events
}

fn reordered(replay: &Replay, prefix: usize) -> Vec<Event> {
    let events: &[ReplayedEvent] = &replay.events[prefix..];
    renumbered(events, &depth_first(&causes(events)), replay.state(prefix).next_id)
}

/// For each event, the earlier ones that must stay before it, the most direct cause last.
fn causes(events: &[ReplayedEvent]) -> Vec<Vec<usize>> {
    let mut senders: HashMap<u64, usize> = HashMap::new();
    let mut latest_at: HashMap<u32, usize> = HashMap::new();
    let (mut latest_watched, mut barrier): (Option<usize>, Option<usize>) = (None, None);
    let mut all: Vec<Vec<usize>> = Vec::new();
    for (position, replayed) in events.iter().enumerate() {
        let mut causes: Vec<usize> = Vec::from_iter(barrier);
        match replayed.phrase.at {
            Some(node) => causes.extend(latest_at.insert(node, position)),
            None => causes.extend(barrier.replace(position).map_or(0, |last| last + 1)..position),
        }
        if !replayed.emitted.is_empty() {
            causes.extend(latest_watched.replace(position));
        }
        // The last event may show the monitors something and fail for it, so it follows them all.
        if position + 1 == events.len() {
            causes.extend(latest_watched.filter(|&watched| watched < position));
        }
        causes.sort_unstable();
        let is_copy: bool = replayed.phrase.kind == EventKind::Duplicate;
        causes.extend(replayed.phrase.id.and_then(|id| senders.get(&id)));
        senders.extend(replayed.sent.iter().map(|InFlight { id, .. }| (*id, position)));
        senders.extend(replayed.phrase.id.filter(|_| is_copy).map(|id| (id, position)));
        all.push(causes);
    }
    all
}

/// Every event after its causes, starting from those that cause nothing.
fn depth_first(causes: &[Vec<usize>]) -> Vec<usize> {
    let mut is_cause: Vec<bool> = vec![false; causes.len()];
    causes.iter().flatten().for_each(|&cause| is_cause[cause] = true);
    let mut pending: Vec<(usize, bool)> = (0..causes.len())
        .rev()
        .filter(|&event| !is_cause[event])
        .map(|event| (event, false))
        .collect();
    let (mut seen, mut order): (Vec<bool>, Vec<usize>) = (vec![false; causes.len()], Vec::new());
    while let Some((event, is_ready)) = pending.pop() {
        if is_ready {
            order.push(event);
        } else if !std::mem::replace(&mut seen[event], true) {
            pending.push((event, true));
            pending.extend(causes[event].iter().rev().map(|&cause| (cause, false)));
        }
    }
    order
}

/// The events in a new order, with the ids that their messages get in that order.
fn renumbered(events: &[ReplayedEvent], order: &[usize], first_id: u64) -> Vec<Event> {
    let sent = order.iter().flat_map(|&position| &events[position].sent);
    let ids: HashMap<u64, u64> = sent.map(|InFlight { id, .. }| *id).zip(first_id..).collect();
    let mut timeline: Vec<Event> =
        order.iter().map(|&position| events[position].event.clone()).collect();
    for event in &mut timeline {
        if let Event::Deliver { message, .. }
        | Event::Drop { message }
        | Event::Duplicate { message } = event
        {
            *message = ids.get(message).copied().unwrap_or(*message);
        }
    }
    timeline
}
