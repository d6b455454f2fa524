//! Replaying a timeline beside a log.

use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Emission, Model, Step, Trigger};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::log::{Cursor, Log};
use crate::Error;
use crate::walk;

/// The end of a timeline, and how much of the log it has emitted.
pub struct Walker<'a> {
    model: &'a Model,
    log: &'a Log,
    pub cluster: Cluster,
    pub cursor: Cursor,
    /// The first emission that strayed from the log. Nothing after it moves the cursor.
    pub stray: Option<(PartId, Emission)>,
    /// How many emissions the start made, of any kind.
    pub emitted_at_start: u64,
}

/// The step that an event made a node take.
pub struct Taken {
    pub node: PartId,
    pub trigger: Trigger,
    pub step: Step,
}

impl<'a> Walker<'a> {
    /// The initial state with these choices, which must not fail.
    pub fn start(model: &'a Model, log: &'a Log, choices: &[u32]) -> Result<Self, Error> {
        let cluster: Cluster = Cluster::chosen(model, choices)?.map_err(|_| illegal())?;
        let cursor: Cursor = log.beginning();
        let mut walker = Self { model, log, cluster, cursor, stray: None, emitted_at_start: 0 };
        let mut unused: &[u32] = choices;
        for node in model.nodes.ids() {
            let step: Step = model.start(node, unused)?;
            unused = &unused[step.options.len()..];
            walker.emitted_at_start += step.emits.len() as u64;
            walker.follow(node, &step);
        }
        Ok(walker)
    }

    /// Applies an event, which must be enabled and must not fail.
    pub fn take(&mut self, event: &Event) -> Result<Option<Taken>, Error> {
        let Self { model, cluster, .. } = self;
        let triggered = match event {
            Event::Drop { .. } | Event::Duplicate { .. } | Event::AdvanceTime { .. } => None,
            _ => cluster.trigger(model, event)?.ok(),
        };
        let mut taken: Option<Taken> = None;
        if let Some((node, trigger)) = triggered {
            let step: Step = walk::step(model, cluster, node, &trigger, event.choices())?;
            taken = Some(Taken { node, trigger, step });
        }
        if cluster.apply(model, event)? != Applied::Done {
            return Err(illegal());
        }
        if let Some(Taken { node, step, .. }) = &taken {
            self.follow(*node, step);
        }
        Ok(taken)
    }

    fn follow(&mut self, node: PartId, step: &Step) {
        if self.stray.is_none() {
            let stray = self.log.follow(&mut self.cursor, node, &step.emits);
            self.stray = stray.map(|emission| (node, emission.clone()));
        }
    }
}

pub fn illegal() -> Error {
    Error::Refuted("the search gave a timeline that cannot happen, which is a bug in Murphy".into())
}
