//! The events that a state offers, first without their choices and then with them.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{End, Model, Trigger};
use murphy_formats::timeline::Event;

use super::phrase::Phrase;
use crate::Error;
use crate::walk::{self, EventKind, Kinds, Offer, Offers};

/// Each event of a kind that has something to act on, without its choices.
pub fn outlines(
    model: &Model,
    cluster: &Cluster,
    kind: EventKind,
) -> Result<Vec<(Event, Phrase)>, Error> {
    let mut outlines: Vec<(Event, Phrase)> = Vec::new();
    let mut add = |event: Event, trigger: Option<&Trigger>| {
        let phrase = Phrase::outline(model, cluster, &event, trigger);
        outlines.push((event, phrase));
    };
    let nodes = 0..model.nodes.len() as u32;
    match kind {
        // These can be named when they are not on offer, so that the checker says why they are not.
        EventKind::Crash => nodes.for_each(|node| add(Event::Crash { node }, None)),
        EventKind::Restart => {
            nodes.for_each(|node| add(Event::Restart { node, choices: Vec::new() }, None))
        }
        EventKind::Heal => add(Event::Heal, None),
        // These are written out in full, and never looked for.
        EventKind::Partition | EventKind::AdvanceTime => {}
        EventKind::Deliver
        | EventKind::Drop
        | EventKind::Duplicate
        | EventKind::FireTimer
        | EventKind::Act
        | EventKind::Step => {
            let kinds = Kinds::only(kind);
            Offers::default().each(model, cluster, kinds, |offer| {
                let trigger =
                    if let Offer::Own { trigger, .. } = offer { Some(trigger) } else { None };
                offer.each_event(model, kinds, |event| add(event, trigger))
            })?;
        }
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
        if chooses || (!wanted.crashing && wanted.choosing.is_none()) {
            events.push(event);
        }
        return Ok(());
    };
    let state = &cluster.parts[node];
    if let Some(choices) = &wanted.choosing {
        let end: End = walk::step(model, cluster, node, &trigger, choices)?.end;
        if !wanted.crashing || end.is_crashed() {
            events.push(walk::with_choices(&event, choices));
        }
        return Ok(());
    }
    Ok(model.each_step(node, state, &trigger, cluster.now, true, &mut |choices, step| {
        if wanted.crashing == step.end.is_crashed() {
            events.push(walk::with_choices(&event, choices));
        }
        Ok(())
    })?)
}
