//! Giving an [outline](super::outline) of an event the choices that a phrase asks for.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, Step};
use murphy_formats::timeline::Event;

use super::phrase::Phrase;
use crate::Error;
use crate::walk::{self, EventKind};

/// Adds the event with each combination of choices that the phrase allows.
pub fn complete(
    model: &Model,
    cluster: &Cluster,
    event: Event,
    wanted: &Phrase,
    events: &mut Vec<Event>,
) -> Result<(), Error> {
    let triggered = cluster.trigger(model, &event)?;
    if !can_choose(wanted.kind) {
        let asks_for_choices: bool = wanted.crashing || wanted.choosing.is_some();
        if !asks_for_choices {
            events.push(event);
        }
        return Ok(());
    }
    let Ok((node, trigger)) = triggered else {
        // It is kept, so that the checker says why it is not enabled.
        events.push(event);
        return Ok(());
    };
    if let Some(choices) = &wanted.choosing {
        let step: Step = walk::step(model, cluster, node, &trigger, choices)?;
        if !wanted.crashing || step.is_crashed() {
            events.push(walk::with_choices(&event, choices));
        }
        return Ok(());
    }
    let slots = &cluster.parts[node];
    let may_crash: bool = true;
    model.each_step(node, slots, &trigger, cluster.now, may_crash, &mut |choices, step| {
        if wanted.crashing == step.is_crashed() {
            events.push(walk::with_choices(&event, choices));
        }
        Ok(())
    })?;
    Ok(())
}

/// Whether events of this kind run code that may meet a `choose` or a `crashpoint`.
fn can_choose(kind: EventKind) -> bool {
    matches!(kind, EventKind::Deliver | EventKind::Restart | EventKind::FireTimer | EventKind::Act)
}
