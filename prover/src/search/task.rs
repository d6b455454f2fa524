//! What an engine is asked, and the same in the terms of its own copy of the model.

use std::rc::Rc;

use murphy_checker::Error;
use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::relation::StateBox;
use murphy_checker::cells::sought::Sought;
use murphy_checker::cells::split::{self, Region};
use murphy_checker::cells::system::System;
use murphy_checker::rules::timeline;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, PropertyKind};
use murphy_checker::semantics::start::Start;
use murphy_formats::manifest::Subject;
use murphy_formats::timeline::Event;

use super::portfolio::handle::{EngineHandle, Halt};
use crate::walk::Goal;

/// The work of one node of a split tree, apart from its steps and the values in its region.
const SPLIT_WORK: u64 = 50;
/// So many steps on one of the checker's meters take about as long as a unit of the race's work.
pub const STEPS_PER_UNIT: u64 = 3;

/// What to search.
#[derive(Clone, Debug)]
pub struct Task {
    /// The model. Each engine loads its own, since values are not shared between threads.
    pub subject: Subject,
    /// The events that every timeline begins with. None of them fails.
    pub prefix: Vec<Event>,
    /// What is looked for; with nothing, the states are counted.
    pub goal: Option<Goal>,
    /// The most events after the prefix.
    pub max_events: Option<u64>,
}

/// A [`Task`], with its model loaded and its prefix run.
pub struct LoadedTask<'m> {
    /// The model.
    pub model: &'m Model,
    /// The task as another thread can load it.
    pub unloaded: &'m Task,
    /// What is looked for; with nothing, the states are counted.
    pub goal: Option<Goal>,
    /// The goal as the checker's functions take it.
    pub sought: Sought,
    /// The state at the end of the prefix or, without one, every initial state.
    pub starts: Rc<[Start]>,
    /// The most events after that.
    pub max_events: Option<u64>,
    /// Whether the states are wanted for a proof of progress, whose labels name obligations.
    pub names_obligations: bool,
}

/// Boxes that hold every state that meets the goal, with the split trees that give them.
#[derive(Clone)]
pub struct Boxes {
    /// The boxes.
    pub boxes: Vec<StateBox>,
    /// The trees.
    pub splits: Vec<bool>,
}

/// Why split trees were not finished.
enum Unfinished {
    TooLarge,
    Halted(Halt),
}

impl From<Error> for Unfinished {
    fn from(error: Error) -> Self {
        Self::Halted(error.into())
    }
}

impl<'m> LoadedTask<'m> {
    /// `task`, whose model is `model`.
    pub fn new(model: &'m Model, task: &'m Task) -> Result<Self, Error> {
        let sought: Sought = task.goal.as_ref().map_or(Sought::witness(Vec::new()), Goal::sought);
        let starts: Rc<[Start]> = timeline::starts(model, &sought, &task.prefix)?.into();
        let (goal, max_events) = (task.goal.clone(), task.max_events);
        Ok(Self {
            model,
            unloaded: task,
            goal,
            sought,
            starts,
            max_events,
            names_obligations: false,
        })
    }

    /// The task with the same starts and another goal.
    pub fn with_goal(&self, goal: Goal) -> Self {
        Self { sought: goal.sought(), goal: Some(goal), starts: Rc::clone(&self.starts), ..*self }
    }

    /// The state that timelines start from, unless they begin with the choices of a start.
    pub fn only_start(&self) -> Option<&Cluster> {
        let first: &Start = &self.starts[0];
        first.choices.is_empty().then_some(&first.state)
    }

    /// Whether the states are to be counted, and nothing is looked for.
    pub fn is_count(&self) -> bool {
        self.goal.is_none()
    }

    /// Whether the goal may need an empty network.
    pub fn needs_quiet(&self) -> bool {
        let is_settled =
            |&property: &usize| self.model.properties[property].kind == PropertyKind::Settled;
        self.goal == Some(Goal::Settled) || self.sought.properties.iter().any(is_settled)
    }

    /// Whether `cluster` meets the goal, by the very rule that will check a timeline to it.
    pub fn is_met(&self, cluster: &Cluster) -> Result<bool, Error> {
        if self.goal == Some(Goal::Settled) {
            return cluster.is_settled(self.model);
        }
        Ok(!timeline::met(self.model, &self.sought, cluster)?.is_empty())
    }

    /// The boxes of the split trees that `guide` chooses. It says of each region whether to evaluate
    /// the property there, and not simply put all of it in a box.
    pub fn boxes<E: From<Error>>(
        &self,
        chart: &Chart,
        system: &System,
        mut guide: impl FnMut(&Region) -> Result<bool, E>,
    ) -> Result<Boxes, E> {
        let mut splits: Vec<bool> = Vec::new();
        if self.goal == Some(Goal::Settled) {
            let regions: Vec<Region> = split::at_rest(chart)?;
            let boxes = regions.iter().map(|region| split::forbid(system, region, true)).collect();
            return Ok(Boxes { boxes, splits });
        }
        // The checker's walk can be ended only by an error of its own type, so the guide's waits here.
        let mut guide_error: Option<E> = None;
        let named = split::boxes(chart, system, &self.sought, &mut |region| match guide(region) {
            Ok(evaluates) => {
                splits.push(evaluates);
                Ok(evaluates)
            }
            Err(error) => {
                guide_error = Some(error);
                Err(Error::Limit("the guide of a split tree has stopped".into()))
            }
        });
        if let Some(error) = guide_error {
            return Err(error);
        }
        Ok(Boxes { boxes: named?.into_iter().map(|named| named.relations).collect(), splits })
    }

    /// Gives at each node of a split tree its work, with that of the steps since the node before.
    pub fn node_work(&self) -> impl FnMut() -> u64 {
        let mut paid: u64 = self.model.meter.work();
        move || {
            let steps: u64 = self.model.work_since(paid);
            paid += steps;
            SPLIT_WORK + steps / STEPS_PER_UNIT
        }
    }

    /// The boxes of trees that evaluate every leaf, which hold only states that meet the goal. There
    /// are none if the trees would have more than `most` nodes.
    pub fn exact_boxes(
        &self,
        chart: &Chart,
        system: &System,
        most: u64,
        handle: &EngineHandle,
    ) -> Result<Option<Boxes>, Halt> {
        let (mut nodes, mut work) = (0, self.node_work());
        let boxes = self.boxes(chart, system, |region| {
            let copying: u64 = region.values().map(|values| values.len() as u64 / 2).sum();
            handle.spend(work() + copying).map_err(Unfinished::Halted)?;
            nodes += 1;
            if nodes > most { Err(Unfinished::TooLarge) } else { Ok(true) }
        });
        match boxes {
            Ok(boxes) => Ok(Some(boxes)),
            Err(Unfinished::TooLarge) => Ok(None),
            Err(Unfinished::Halted(halt)) => Err(halt),
        }
    }
}
