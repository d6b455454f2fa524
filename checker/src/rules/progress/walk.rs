//! Replaying a timeline, and keeping track of what each instance of a property is owed.

use murphy_formats::timeline::{Choices, Event, split_start};
use murphy_formats::{Result, reject, require};

use super::costs;
use crate::base::meter::Meter;
use crate::rules::timeline::costs::{built_bytes, event_work, flight_bytes};
use crate::semantics::cluster::{Applied, Cluster};
use crate::semantics::mph::{Model, Progress, ProgressKind};
use crate::semantics::start::{Start, Starts};

/// How an instance stands at the end of a timeline.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    /// Whether its evaluation has failed in some state.
    pub has_failed: bool,
    /// Whether its trigger has been true in some state. For a `possible` only the last counts, since
    /// a claim about what follows a prefix says nothing of the states within it.
    pub was_triggered: bool,
    /// Whether its goal is false in the last state.
    pub lacks_goal: bool,
    /// Whether its goal is [owed](crate::semantics::mph::Truth::owes) there.
    pub is_owed: bool,
}

/// A timeline that has been replayed. None of its steps fails.
pub struct Walk<'m> {
    model: &'m Model,
    property: &'m Progress,
    /// The choices of its start, if it is one of several [`starts`](Self::starts).
    pub choices: Choices,
    /// Its last state.
    pub cluster: Cluster,
    /// How each instance stands.
    pub standings: Vec<Standing>,
    length: usize,
    memory: Meter,
}

impl<'m> Walk<'m> {
    /// This timeline.
    pub fn of(model: &'m Model, property: &'m Progress, timeline: &[Event]) -> Result<Self> {
        let (choices, events) = split_start(timeline);
        let Ok(cluster) = Cluster::chosen(model, choices)? else {
            reject!("a step fails at the start")
        };
        let mut walk = Self::begin(model, property, cluster.into())?;
        for event in events {
            walk.take(event)?;
        }
        Ok(walk)
    }

    /// The prefix or, without one, a timeline of no events for each initial state.
    pub fn starts(model: &'m Model, property: &'m Progress, prefix: &[Event]) -> Result<Vec<Self>> {
        if !prefix.is_empty() {
            return Ok(vec![Self::of(model, property, prefix)?]);
        }
        let Starts { states, failing } = Starts::of(model)?;
        require!(failing.is_none(), "a step fails at the start");
        let bytes = costs::state_bytes(property.instances.len()).saturating_mul(states.len());
        Meter::new(&model.limits).hold(bytes)?;
        states.into_iter().map(|start| Self::begin(model, property, start)).collect()
    }

    fn begin(model: &'m Model, property: &'m Progress, start: Start) -> Result<Self> {
        let Start { choices, state: cluster } = start;
        let standings = vec![Standing::default(); property.instances.len()];
        let memory = Meter::new(&model.limits);
        let mut walk = Self { model, property, choices, cluster, standings, length: 0, memory };
        walk.evaluate()?;
        Ok(walk)
    }

    /// Adds an event, which must be enabled.
    pub fn take(&mut self, event: &Event) -> Result {
        let (model, number) = (self.model, self.length.strict_add(1));
        model.meter.spend(event_work(&self.cluster))?;
        self.memory.borrow(flight_bytes(&self.cluster))?;
        let work_before = model.meter.work();
        match self.cluster.apply(model, event)? {
            Applied::Done => self.length = number,
            Applied::Failed(_) => reject!("event {number} fails, and so leads to no state"),
            Applied::Disabled(why) => {
                reject!("event {number} is not enabled: {}", why.locate(&model.subject.source))
            }
        }
        self.memory.hold(built_bytes(model.work_since(work_before)))?;
        self.evaluate()
    }

    fn evaluate(&mut self) -> Result {
        for (instance, standing) in self.standings.iter_mut().enumerate() {
            self.model.meter.spend(costs::EVALUATION_WORK)?;
            match self.model.truth(self.property, instance, &|read| self.cluster.read(read))? {
                Ok(truth) => {
                    standing.was_triggered &= self.property.kind != ProgressKind::Possible;
                    standing.was_triggered |= truth.trigger;
                    standing.lacks_goal = !truth.goal;
                    standing.is_owed = truth.owes(self.property.kind, standing.is_owed);
                }
                Err(_) => standing.has_failed = true,
            }
        }
        Ok(())
    }
}
