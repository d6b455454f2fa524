//! The events that a state offers, first without their choices and then with them.

use murphy_checker::semantics::cluster::{Cluster, InFlight};
use murphy_checker::semantics::mph::{End, Model, Trigger};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::phrase::Phrase;
use crate::Error;
use crate::walk::{self, EventKind};

/// Each event of a kind that has something to act on, without its choices.
pub fn outlines(
    model: &Model,
    cluster: &Cluster,
    kind: EventKind,
) -> Result<Vec<(Event, Phrase)>, Error> {
    let (ids, nodes) =
        (cluster.flight.iter().map(|InFlight { id, .. }| *id), 0..model.nodes.len() as u32);
    let events: Vec<Event> = match kind {
        EventKind::Deliver => {
            ids.map(|message| Event::Deliver { message, choices: Vec::new() }).collect()
        }
        EventKind::Drop => ids.map(|message| Event::Drop { message }).collect(),
        EventKind::Duplicate => ids.map(|message| Event::Duplicate { message }).collect(),
        EventKind::Crash => nodes.clone().map(|node| Event::Crash { node }).collect(),
        EventKind::Restart => {
            nodes.clone().map(|node| Event::Restart { node, choices: Vec::new() }).collect()
        }
        EventKind::Heal => vec![Event::Heal],
        _ => Vec::new(),
    };
    let outlined = |event: Event, trigger: Option<&Trigger>| {
        let phrase = Phrase::outline(model, cluster, &event, trigger);
        (event, phrase)
    };
    let mut outlines: Vec<(Event, Phrase)> =
        events.into_iter().map(|event| outlined(event, None)).collect();
    for node in
        nodes.filter(|_| matches!(kind, EventKind::FireTimer | EventKind::Act | EventKind::Step))
    {
        let triggers =
            model.own_triggers(PartId(node), &cluster.parts[PartId(node)], cluster.now)?.value;
        let own = triggers.iter().map(|trigger| (walk::own_event(node, trigger), trigger));
        let own = own.filter(|(event, _)| EventKind::of(event) == kind);
        outlines.extend(own.map(|(event, trigger)| outlined(event, Some(trigger))));
    }
    Ok(outlines)
}

/// Adds the event with each combination of choices that the phrase allows.
pub fn complete(
    model: &Model,
    cluster: &Cluster,
    event: Event,
    wanted: &Phrase,
    events: &mut Vec<Event>,
) -> Result<(), Error> {
    let chooses = matches!(
        wanted.kind,
        EventKind::Deliver | EventKind::Restart | EventKind::FireTimer | EventKind::Act
    );
    let (true, Ok((node, trigger))) = (chooses, cluster.trigger(model, &event)?) else {
        events.extend((chooses || !wanted.crashing && wanted.choosing.is_none()).then_some(event));
        return Ok(());
    };
    let state = &cluster.parts[node];
    if let Some(choices) = &wanted.choosing {
        let end: End = walk::step(model, cluster, node.0, &trigger, choices)?.end;
        events.extend(
            (!wanted.crashing || end.is_crashed()).then(|| walk::with_choices(&event, choices)),
        );
        return Ok(());
    }
    Ok(model.each_step(node, state, &trigger, cluster.now, true, &mut |choices, step| {
        events.extend(
            (wanted.crashing == (step.end.is_crashed()))
                .then(|| walk::with_choices(&event, choices)),
        );
        Ok(())
    })?)
}
