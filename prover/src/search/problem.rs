//! What an engine looks for, in the terms of its own copy of the model.

use murphy_checker::Error;
use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::relation::Move;
use murphy_checker::cells::sought::Sought;
use murphy_checker::cells::split::{self, Guide};
use murphy_checker::cells::system::System;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, PropertyKind};

use super::Task;
use super::abstraction::{self, path::Hop};
use crate::search::abstraction::relaxation::Relaxation;
use crate::search::portfolio::handle::{EngineHandle, Halt};
use crate::walk::Goal;

/// A task, with its model loaded.
pub struct Problem<'m> {
    /// The model.
    pub model: &'m Model,
    /// What is looked for; with nothing, the states are counted.
    pub goal: Option<Goal>,
    /// The same for the kernel, which has no word for a settled state as such.
    pub aim: Sought,
    /// The state at the end of the prefix.
    pub start: Cluster,
    /// The most events after that.
    pub max_events: Option<u64>,
}

/// The boxes of the properties, with the split trees that give them.
#[derive(Clone)]
pub struct Boxes {
    /// The boxes.
    pub boxes: Vec<Move>,
    /// The trees.
    pub splits: Vec<bool>,
}

impl<'m> Problem<'m> {
    /// The problem of `task`, whose model is `model`.
    pub fn new(model: &'m Model, task: &Task) -> Result<Self, Error> {
        let aim = match &task.goal {
            Some(Goal::Violation(properties)) => Sought::violation(properties.clone()),
            Some(Goal::Witness(property)) => Sought::witness(vec![*property]),
            Some(Goal::Settled) | None => Sought::witness(Vec::new()),
        };
        let start = timeline_rule::start(model, &aim, &task.prefix)?;
        Ok(Self { model, goal: task.goal.clone(), aim, start, max_events: task.max_events })
    }

    /// The problem that looks from the same start for a witness of a `reachable`.
    pub fn witness(&self, property: usize) -> Self {
        let (goal, aim) = (Some(Goal::Witness(property)), Sought::witness(vec![property]));
        Self { goal, aim, start: self.start.clone(), ..*self }
    }

    fn seeks_any_settled(&self) -> bool {
        matches!(self.goal, Some(Goal::Settled))
    }

    /// Whether what is looked for may need an empty network.
    pub fn needs_quiet(&self) -> bool {
        let settled =
            |&property: &usize| self.model.properties[property].kind == PropertyKind::Settled;
        self.seeks_any_settled() || self.aim.properties.iter().any(settled)
    }

    /// Whether `cluster` is what is looked for.
    pub fn is_met(&self, cluster: &Cluster) -> Result<bool, Error> {
        if self.seeks_any_settled() {
            return cluster.is_settled(self.model);
        }
        Ok(!timeline_rule::met(self.model, &self.aim, cluster)?.is_empty())
    }

    /// The boxes of the split trees that `guide` chooses.
    pub fn boxes(&self, chart: &Chart, system: &System, guide: Guide) -> Result<Boxes, Error> {
        let mut splits: Vec<bool> = Vec::new();
        let boxes = if self.seeks_any_settled() {
            split::at_rest(chart)?
                .iter()
                .map(|region| split::forbid(system, region, true))
                .collect()
        } else {
            split::boxes(chart, system, &self.aim, &mut |region| {
                guide(region).inspect(|&evaluate| splits.push(evaluate))
            })?
            .into_iter()
            .map(|named| named.relations)
            .collect()
        };
        Ok(Boxes { boxes, splits })
    }

    /// The boxes of trees that evaluate every leaf, which hold only states that are looked for. There
    /// are none if the trees would have more than `most` nodes.
    pub fn exact_boxes(
        &self,
        chart: &Chart,
        system: &System,
        most: u64,
        lane: &EngineHandle,
    ) -> Result<Option<Boxes>, Halt> {
        let (mut nodes, mut halt): (u64, Option<Halt>) = (0, None);
        let boxes = self.boxes(chart, system, &mut |region| {
            nodes += 1;
            halt = lane
                .spend(60 + region.values().map(|values| values.len() as u64 / 2).sum::<u64>())
                .err();
            if halt.is_some() || nodes > most { Err(Error::Limit(String::new())) } else { Ok(true) }
        });
        match halt {
            Some(halt) => Err(halt),
            None if nodes > most => Ok(None),
            None => Ok(Some(boxes?)),
        }
    }

    /// Reports the timeline that `path` stands for, if there is one, and gives its length.
    pub fn report(
        &self,
        chart: &Chart,
        path: &[Hop],
        lane: &EngineHandle,
    ) -> Result<Option<usize>, Halt> {
        lane.spend(500 * path.len() as u64)?;
        let Some(timeline) = abstraction::realise(self, chart, path)? else { return Ok(None) };
        let length = timeline.len();
        lane.found(timeline).map(|()| Some(length))
    }

    /// Restores in `relaxation` the cheapest of what made `path` spurious.
    pub fn refine(
        &self,
        chart: &Chart,
        path: &[Hop],
        relaxation: &mut Relaxation,
    ) -> Result<(), Halt> {
        let omissions = abstraction::omissions(chart, path, self.needs_quiet());
        if omissions.into_iter().any(|omission| relaxation.restore(self.model, omission)) {
            return Ok(());
        }
        let exact = Relaxation::exact(self.model);
        if std::mem::replace(relaxation, exact.clone()) == exact {
            return Err(Halt::GaveUp(
                "the engine found no timeline within the bounds, and no proof".into(),
            ));
        }
        Ok(())
    }
}
