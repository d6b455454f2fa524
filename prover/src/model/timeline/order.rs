//! Putting independent events in an order that is easy to read.
//!
//! Each event is placed right after those that it depends on and that have no place yet, with the
//! sending of its message last. So one chain of cause and effect is told before the next begins.

use std::collections::HashMap;

use murphy_checker::rules::progress::walk::Walk;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::mph::{Model, Progress};
use murphy_formats::timeline::{Event, Sequel, length, opening, split_start};

use super::earliest::earliest;
use super::replay::{Replay, ReplayedEvent};
use crate::walk::{EventKind, Goal, key};

/// A timeline like `events` after `prefix` and just as long, but easier to read. A change stands
/// only if the kernel finds that the same properties are met.
pub fn readable(model: &Model, goal: &Goal, prefix: &[Event], events: &[Event]) -> Vec<Event> {
    let mut events: Vec<Event> = events.to_vec();
    if model.strands {
        return events;
    }
    let aim = goal.sought();
    let met = |events: &[Event]| timeline_rule::witness(model, &aim, prefix, events).ok();
    // A timeline that is not legal is the checker's to refuse.
    let Some(wanted) = met(&events) else { return events };
    // The start keeps its choices, whether they stand in the prefix or here.
    let (start, fixed) = (opening(split_start(&events).0), length(prefix) as usize);
    let mut improve = |rewrite: &dyn Fn(&Replay) -> Option<Vec<Event>>| {
        if let Ok(replay) = Replay::of(model, &[prefix, &events].concat())
            && let Some(better) = rewrite(&replay).map(|rest| [&start[..], &rest].concat())
            && better != events
            && met(&better).as_ref() == Some(&wanted)
        {
            events = better;
        }
    };
    improve(&|replay| earliest(replay, goal, fixed));
    improve(&|replay| Some(reordered(replay, fixed)));
    events
}

/// Reorders the way in to a stall, which follows `prefix`, and gives a loop's messages their new
/// ids. That stands only if the way in ends in the same state, with the same goals owed.
pub fn tidy_way_in(
    model: &Model,
    property: &Progress,
    prefix: &[Event],
    way_in: &mut Vec<Event>,
    sequel: &mut Sequel,
) {
    let mut none: Vec<Event> = Vec::new();
    let repeated: &mut Vec<Event> = match sequel {
        Sequel::Loop(events) => events,
        Sequel::Trap => &mut none,
        Sequel::Failure => return,
    };
    let Ok(replay) = Replay::of(model, &[prefix, way_in, repeated].concat()) else { return };
    let (fixed, count) = (length(prefix) as usize, length(way_in) as usize);
    let events: &[ReplayedEvent] = &replay.events[fixed..];
    let mut order: Vec<usize> = depth_first(&causes(&events[..count]));
    order.extend(count..events.len());
    let mut better: Vec<Event> = renumbered(events, &order, replay.state(fixed).next_id);
    let renamed: Vec<Event> = better.split_off(count);
    let better: Vec<Event> = [opening(split_start(way_in).0), better].concat();

    let end = |events: &[Event]| {
        let end = Walk::of(model, property, &[prefix, events].concat()).ok()?;
        let owed: Vec<bool> = end.standings.iter().map(|standing| standing.is_owed).collect();
        Some((key(model, &end.cluster), owed))
    };
    if !model.strands && end(&better).is_some_and(|it| Some(it) == end(way_in)) {
        (*way_in, *repeated) = (better, renamed);
    }
}

fn reordered(replay: &Replay, prefix: usize) -> Vec<Event> {
    let events: &[ReplayedEvent] = &replay.events[prefix..];
    renumbered(events, &depth_first(&causes(events)), replay.state(prefix).next_id)
}

/// For each event, the earlier ones that must stay before it, the most direct cause last.
fn causes(events: &[ReplayedEvent]) -> Vec<Vec<usize>> {
    // Each of these holds positions of events.
    let mut last_with_message: HashMap<u64, usize> = HashMap::new();
    let mut last_at_node: HashMap<u32, usize> = HashMap::new();
    let mut last_watched: Option<usize> = None;
    let mut barrier: Option<usize> = None;
    let mut all: Vec<Vec<usize>> = Vec::new();
    for (position, ReplayedEvent { phrase, emitted, sent, .. }) in events.iter().enumerate() {
        let mut causes: Vec<usize> = Vec::from_iter(barrier);
        if let Some(node) = phrase.at {
            causes.extend(last_at_node.get(&node));
            last_at_node.insert(node, position);
        } else {
            // An event of the whole cluster, such as a partition, is a barrier that nothing crosses.
            causes.extend(barrier.map_or(0, |last| last + 1)..position);
            barrier = Some(position);
        }
        // The monitors see events in order. The last event may show them something and fail for it.
        if !emitted.is_empty() || position + 1 == events.len() {
            causes.extend(last_watched);
            last_watched = Some(position);
        }
        causes.sort_unstable();
        if let Some(id) = phrase.id {
            causes.extend(last_with_message.get(&id));
            if phrase.kind == EventKind::Duplicate {
                last_with_message.insert(id, position);
            }
        }
        last_with_message.extend(sent.iter().map(|sent| (sent.id, position)));
        all.push(causes);
    }
    all
}

/// Every event after its causes, starting from those that cause nothing.
fn depth_first(causes: &[Vec<usize>]) -> Vec<usize> {
    enum Pending {
        Visit(usize),
        Place(usize),
    }
    let mut is_cause: Vec<bool> = vec![false; causes.len()];
    for &cause in causes.iter().flatten() {
        is_cause[cause] = true;
    }
    let ends = (0..causes.len()).rev().filter(|&event| !is_cause[event]);
    let mut stack: Vec<Pending> = ends.map(Pending::Visit).collect();
    let mut is_visited: Vec<bool> = vec![false; causes.len()];
    let mut order: Vec<usize> = Vec::new();
    while let Some(next) = stack.pop() {
        match next {
            Pending::Place(event) => order.push(event),
            Pending::Visit(event) if is_visited[event] => {}
            Pending::Visit(event) => {
                is_visited[event] = true;
                stack.push(Pending::Place(event));
                stack.extend(causes[event].iter().rev().copied().map(Pending::Visit));
            }
        }
    }
    order
}

/// The events in a new order, with the ids that their messages get in that order.
fn renumbered(events: &[ReplayedEvent], order: &[usize], first_id: u64) -> Vec<Event> {
    let sent = order.iter().flat_map(|&position| &events[position].sent);
    let ids: HashMap<u64, u64> = sent.map(|sent| sent.id).zip(first_id..).collect();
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
