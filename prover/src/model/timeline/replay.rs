//! A timeline replayed event by event, with all that each event did.

use murphy_checker::semantics::cluster::{Applied, Cluster, InFlight};
use murphy_checker::semantics::mph::{Emission, End, Failure, Model, Step, Value};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Choices, Event, opening, split_start};

use super::change::{Change, changes};
use super::phrase::Phrase;
use super::state::{self, ArmedTimer, Owner};
use crate::Error;
use crate::walk::{self, EventKind, Goal, show};

/// One event, and what it did.
#[derive(Clone, Debug)]
pub struct ReplayedEvent {
    /// The event.
    pub event: Event,
    /// The event in words.
    pub phrase: Phrase,
    /// The fields that it changed.
    pub changes: Vec<Change>,
    /// The messages that entered the network, with their ids.
    pub sent: Vec<InFlight>,
    /// What it showed to the monitors.
    pub emitted: Vec<String>,
    /// The timers that it armed.
    pub armed: Vec<ArmedTimer>,
    /// The timers that it cancelled.
    pub cancelled: Vec<String>,
    /// The place of the crashpoint at which it ended.
    pub crashpoint: Option<usize>,
    /// The state after it. A failed step leaves the state as it was.
    pub state: Cluster,
}

/// A failed step, and how far it had come.
#[derive(Clone, Debug)]
pub struct StepFailure {
    /// The statement and the cause.
    pub cause: Failure,
    /// The node, or the monitors, whose code failed.
    pub part: PartId,
    /// That part's state at the statement.
    pub state: Vec<Value>,
    /// If a monitor failed, the node that emitted to it, and what.
    pub emitted: Option<(PartId, Emission)>,
}

/// How often a timeline uses one kind of fault.
pub struct FaultCount {
    /// The name of one such fault.
    pub singular: &'static str,
    /// The name of several, which is that of their bound.
    pub plural: &'static str,
    /// How many there are.
    pub count: usize,
}

/// A legal timeline, replayed.
pub struct Replay<'m> {
    /// The model.
    pub model: &'m Model,
    /// Everything in the model that has fields.
    pub owners: Vec<Owner<'m>>,
    /// The choices of the start.
    pub choices: Choices,
    /// The initial state or, if `on start` fails, the fields as they are declared.
    pub opening: Cluster,
    /// The events.
    pub events: Vec<ReplayedEvent>,
    /// The failure of the last event, or with none of `on start`.
    pub failure: Option<StepFailure>,
}

impl<'m> Replay<'m> {
    /// The timeline with no events, whose start makes these choices.
    pub fn begin(model: &'m Model, choices: &[u32]) -> Result<Self, Error> {
        let (opening, failure) = match Cluster::chosen(model, choices)? {
            Ok(cluster) => (cluster, None),
            Err(_) => (Cluster::declared(model), failed_start(model, choices)?),
        };
        let (owners, choices) = (state::owners(model), choices.to_vec());
        Ok(Self { model, owners, choices, opening, events: Vec::new(), failure })
    }

    /// How a start that chooses leaves the fields, compared with their declared values.
    pub fn chosen_changes(&self) -> Vec<Change> {
        if self.choices.is_empty() {
            return Vec::new();
        }
        changes(self.model, &self.owners, &Cluster::declared(self.model), &self.opening)
    }

    /// Replays a timeline, all of whose events must be enabled in turn.
    pub fn of(model: &'m Model, timeline: &[Event]) -> Result<Self, Error> {
        let (choices, events) = split_start(timeline);
        let mut replay = Self::begin(model, choices)?;
        for (number, event) in (1..).zip(events) {
            if let Err(reason) = replay.push(event)? {
                return Err(Error::Invalid(format!("event {number} is not enabled: {reason}")));
            }
        }
        Ok(replay)
    }

    /// The state after the first `count` events.
    pub fn state(&self, count: usize) -> &Cluster {
        count.checked_sub(1).map_or(&self.opening, |last| &self.events[last].state)
    }

    /// The state after all of them.
    pub fn end(&self) -> &Cluster {
        self.state(self.events.len())
    }

    /// The start's choices and the events, as a certificate holds them.
    pub fn timeline(&self) -> Vec<Event> {
        let events = self.events.iter().map(|replayed| replayed.event.clone());
        opening(&self.choices).into_iter().chain(events).collect()
    }

    /// The names of the `reachable`s among `goals` that are true at the end.
    pub fn reached(&self, goals: &[Goal]) -> Result<Vec<String>, Error> {
        let mut names: Vec<String> = Vec::new();
        for goal in goals {
            if let Goal::Witness(property) = *goal
                && goal.is_met(self.model, self.end())?
            {
                names.push(self.model.properties[property].name.clone());
            }
        }
        Ok(names)
    }

    /// Whether the event at this position is a failed step.
    pub fn fails_at(&self, position: usize) -> bool {
        self.failure.is_some() && position + 1 == self.events.len()
    }

    /// Adds an event, or says why it is not enabled.
    pub fn push(&mut self, event: &Event) -> Result<Result<(), &'static str>, Error> {
        if self.failure.is_some() {
            return Ok(Err("the timeline has ended with a failed step"));
        }
        let model: &Model = self.model;
        let before: &Cluster = self.end();
        let mut state: Cluster = before.clone();
        let applied: Applied = state.apply(model, event)?;
        if let Applied::Disabled(why) = applied {
            return Ok(Err(why.reason));
        }
        let is_new = |sent: &&InFlight| sent.id >= before.next_id;
        let mut replayed = ReplayedEvent {
            event: event.clone(),
            phrase: Phrase::of(model, before, event)?,
            changes: changes(model, &self.owners, before, &state),
            sent: state.flight.iter().filter(is_new).cloned().collect(),
            emitted: Vec::new(),
            armed: Vec::new(),
            cancelled: Vec::new(),
            crashpoint: None,
            state,
        };
        if let Some((node, step)) = step_of(model, before, event)? {
            replayed.crashpoint = step.crashpoint.map(|at| at.start);
            if applied == Applied::Done {
                replayed.record(model, before, node, &step);
            } else {
                let mut monitors: Vec<Value> = before.parts[model.monitor_part()].to_vec();
                let own: &[Value] = &before.parts[node];
                self.failure = failure_of(model, node, own, &mut monitors, step, before.now)?;
            }
        }
        self.events.push(replayed);
        Ok(Ok(()))
    }

    /// How many of each kind of fault the timeline uses. A crash at a crashpoint is a crash too.
    pub fn faults(&self) -> [FaultCount; 5] {
        let count = |kind: EventKind, singular, plural| {
            let is_one = |phrase: &&Phrase| {
                phrase.kind == kind || (kind == EventKind::Crash && phrase.crashing)
            };
            let count = self.events.iter().map(|replayed| &replayed.phrase).filter(is_one).count();
            FaultCount { singular, plural, count }
        };
        [
            count(EventKind::Crash, "crash", "crashes"),
            count(EventKind::Restart, "restart", "restarts"),
            count(EventKind::Drop, "drop", "drops"),
            count(EventKind::Duplicate, "duplicate", "duplicates"),
            count(EventKind::Partition, "partition", "partitions"),
        ]
    }
}

impl ReplayedEvent {
    /// Notes what a step that did not fail did beside changing fields and sending.
    fn record(&mut self, model: &Model, before: &Cluster, node: PartId, step: &Step) {
        for emit in &step.emits {
            let name: &str = show::message_name(model, emit.kind);
            self.emitted.push(show::call(model, name, emit.payload.items()));
        }

        let mut old: Vec<ArmedTimer> = state::timers(model, node, &before.parts[node]);
        // A timer that fires is used up, not cancelled, and is new if the step arms it again.
        if let Event::FireTimer { timer, .. } = self.event {
            old.remove(timer as usize);
        }
        let new: Vec<ArmedTimer> = state::timers(model, node, &self.state.parts[node]);
        self.armed = new.iter().filter(|timer| !old.contains(timer)).cloned().collect();
        let is_gone = |name: &String| new.iter().all(|timer| timer.name != *name);
        self.cancelled = old.into_iter().map(|timer| timer.name).filter(is_gone).collect();
    }
}

/// The node that an event makes take a step, and that step, if it has either.
pub fn step_of(
    model: &Model,
    cluster: &Cluster,
    event: &Event,
) -> Result<Option<(PartId, Step)>, Error> {
    let Ok((node, trigger)) = cluster.trigger(model, event)? else { return Ok(None) };
    Ok(Some((node, walk::step(model, cluster, node, &trigger, event.choices())?)))
}

/// The failure of a node's step from the state `own`, or else of the monitors when they are shown
/// it. If neither fails, `monitors` becomes their next state.
fn failure_of(
    model: &Model,
    node: PartId,
    own: &[Value],
    monitors: &mut Vec<Value>,
    step: Step,
    now: u32,
) -> Result<Option<StepFailure>, Error> {
    if let End::Failed(cause) = step.end {
        let state: Vec<Value> = step.state.unwrap_or_else(|| own.to_vec());
        return Ok(Some(StepFailure { cause, part: node, state, emitted: None }));
    }
    for emission in step.emits {
        let watched: Step = model.monitor(monitors, node, std::slice::from_ref(&emission), now)?;
        if let Some(state) = watched.state {
            *monitors = state;
        }
        if let End::Failed(cause) = watched.end {
            let (part, state) = (model.monitor_part(), monitors.clone());
            return Ok(Some(StepFailure { cause, part, state, emitted: Some((node, emission)) }));
        }
    }
    Ok(None)
}

/// The first failure of an `on start`.
fn failed_start(model: &Model, mut choices: &[u32]) -> Result<Option<StepFailure>, Error> {
    let mut monitors: Vec<Value> = model.monitors.clone();
    for (part, node) in (0..).map(PartId).zip(&model.nodes) {
        let step: Step = model.start(part, choices)?;
        choices = &choices[step.options.len()..];
        let failure = failure_of(model, part, &node.initial, &mut monitors, step, 0)?;
        if failure.is_some() {
            return Ok(failure);
        }
    }
    Ok(None)
}
