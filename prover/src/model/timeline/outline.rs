//! The events that a state offers, without their choices. [`completion`](super::completion) adds those.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, Trigger};
use murphy_formats::timeline::{Choices, Event};

use super::phrase::Phrase;
use crate::Error;
use crate::walk::{EventKind, Kinds, Offer, Offers};

/// Each event of a kind that has something to act on, without its choices.
pub fn outlines(
    model: &Model,
    cluster: &Cluster,
    kind: EventKind,
) -> Result<Vec<(Event, Phrase)>, Error> {
    let nodes = 0..model.nodes.len() as u32;
    let phrased = |event: Event| with_phrase(model, cluster, event, None);
    Ok(match kind {
        // These can be named when they are not on offer, so that the checker says why they are not.
        EventKind::Crash => nodes.map(|node| phrased(Event::Crash { node })).collect(),
        EventKind::Restart => {
            nodes.map(|node| phrased(Event::Restart { node, choices: Choices::new() })).collect()
        }
        EventKind::Heal => vec![phrased(Event::Heal)],
        // These are written out in full, and never looked for.
        EventKind::Partition | EventKind::AdvanceTime | EventKind::Start => Vec::new(),
        EventKind::Deliver
        | EventKind::Drop
        | EventKind::Duplicate
        | EventKind::FireTimer
        | EventKind::Act
        | EventKind::Step => on_offer(model, cluster, Kinds::only(kind))?,
    })
}

fn on_offer(model: &Model, cluster: &Cluster, kinds: Kinds) -> Result<Vec<(Event, Phrase)>, Error> {
    let mut outlines: Vec<(Event, Phrase)> = Vec::new();
    Offers::default().each(model, cluster, kinds, |offer| {
        let trigger = if let Offer::Own { trigger, .. } = offer { Some(trigger) } else { None };
        offer.each_event(model, kinds, |event| {
            outlines.push(with_phrase(model, cluster, event, trigger));
        })
    })?;
    Ok(outlines)
}

fn with_phrase(
    model: &Model,
    cluster: &Cluster,
    event: Event,
    trigger: Option<&Trigger>,
) -> (Event, Phrase) {
    let phrase = Phrase::outline(model, cluster, &event, trigger);
    (event, phrase)
}
