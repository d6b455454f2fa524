//! A timeline replayed event by event, with all that each event did.

use murphy_checker::semantics::cluster::{Applied, Cluster, InFlight};
use murphy_checker::semantics::mph::{End, Failure, Model, Step, Value};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::phrase::Phrase;
use super::state::{self, Change, Owner};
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
    /// The timers that it armed, each with its deadline.
    pub armed: Vec<(String, Value)>,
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
    /// The node, or after the last node the monitors, whose code failed.
    pub part: usize,
    /// That part's state at the statement.
    pub state: Vec<Value>,
}

/// A legal timeline, replayed.
pub struct Replay<'m> {
    /// The model.
    pub model: &'m Model,
    /// Everything in the model that has fields.
    pub owners: Vec<Owner<'m>>,
    /// The initial state or, if `on start` fails, the fields as they are declared.
    pub opening: Cluster,
    /// The events.
    pub events: Vec<ReplayedEvent>,
    /// The failure of the last event, or with none of `on start`.
    pub failure: Option<StepFailure>,
}

impl<'m> Replay<'m> {
    /// The timeline with no events.
    pub fn begin(model: &'m Model) -> Result<Self, Error> {
        let (opening, failure) = match Cluster::initial(model)? {
            Ok(cluster) => (cluster, None),
            Err(_) => {
                let parts = model.nodes.iter().map(|node| &node.initial).chain([&model.monitors]);
                let parts = parts.map(|state| state[..].into()).collect();
                (Cluster { parts, ..Cluster::default() }, failed_start(model)?)
            }
        };
        Ok(Self { model, owners: state::owners(model), opening, events: Vec::new(), failure })
    }

    /// Replays `events`, all of which must be enabled in turn.
    pub fn of(model: &'m Model, events: &[Event]) -> Result<Self, Error> {
        let mut replay = Self::begin(model)?;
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

    /// The events.
    pub fn timeline(&self) -> Vec<Event> {
        self.events.iter().map(|replayed| replayed.event.clone()).collect()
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
        let (model, before) = (self.model, self.end());
        let mut state: Cluster = before.clone();
        let applied: Applied = state.apply(model, event)?;
        if let Applied::Disabled(reason) = applied {
            return Ok(Err(reason.reason));
        }
        let mut replayed = ReplayedEvent {
            event: event.clone(),
            phrase: Phrase::of(model, before, event)?,
            changes: state::changes(model, &self.owners, before, &state),
            sent: state
                .flight
                .iter()
                .filter(|InFlight { id, .. }| *id >= before.next_id)
                .cloned()
                .collect(),
            emitted: Vec::new(),
            armed: Vec::new(),
            cancelled: Vec::new(),
            crashpoint: None,
            state,
        };
        if let Some((node, step)) = step_of(model, before, event)? {
            if applied == Applied::Done {
                replayed.record(model, before, node, &step);
            } else {
                let parts = (&*before.parts[PartId(node)], &*before.parts[model.monitor_part()]);
                self.failure = watch(model, node, parts, step, before.now)?.err();
            }
        }
        self.events.push(replayed);
        Ok(Ok(()))
    }

    /// How many of each kind of fault the timeline uses, by the name of its bound.
    pub fn faults(&self) -> [(&'static str, usize); 5] {
        let count = |kind: EventKind| {
            let is_one = |phrase: &Phrase| {
                phrase.kind == kind || kind == EventKind::Crash && phrase.crashing
            };
            self.events.iter().filter(|replayed| is_one(&replayed.phrase)).count()
        };
        [
            ("crashes", count(EventKind::Crash)),
            ("restarts", count(EventKind::Restart)),
            ("drops", count(EventKind::Drop)),
            ("duplicates", count(EventKind::Duplicate)),
            ("partitions", count(EventKind::Partition)),
        ]
    }
}

impl ReplayedEvent {
    /// Notes what a step that did not fail did beside changing fields and sending.
    fn record(&mut self, model: &Model, before: &Cluster, node: u32, step: &Step) {
        self.emitted = (step.emits.iter())
            .map(|emit| {
                show::call(model, show::message_name(model, emit.kind), emit.payload.items())
            })
            .collect();
        if let End::Crashed { at } = step.end {
            self.crashpoint = Some(at.start);
        }
        let mut old = state::timers(model, node, &before.parts[PartId(node)]);
        if let Event::FireTimer { timer, .. } = self.event {
            old.remove(timer as usize);
        }
        let new = state::timers(model, node, &self.state.parts[PartId(node)]);
        let armed = new.iter().filter(|timer| !old.contains(timer));
        self.armed = armed.map(|(name, deadline)| (name.clone(), Value::clone(deadline))).collect();
        let gone = old.into_iter().filter(|(name, _)| new.iter().all(|timer| timer.0 != *name));
        self.cancelled = gone.map(|(name, _)| name).collect();
    }
}

/// The node that an event makes take a step, and that step, if it has either.
pub fn step_of(
    model: &Model,
    cluster: &Cluster,
    event: &Event,
) -> Result<Option<(u32, Step)>, Error> {
    let Ok((node, trigger)) = cluster.trigger(model, event)? else { return Ok(None) };
    Ok(Some((node.0, walk::step(model, cluster, node.0, &trigger, event.choices())?)))
}

/// Shows a node's step to the monitors, given the states of both before it. Gives the monitors'
/// new state, or the failure of either.
fn watch(
    model: &Model,
    node: u32,
    (own, monitors): (&[Value], &[Value]),
    step: Step,
    now: u32,
) -> Result<Result<Vec<Value>, StepFailure>, Error> {
    if let End::Failed(failure) = step.end {
        let state = step.state.unwrap_or_else(|| own.to_vec());
        return Ok(Err(StepFailure { cause: failure, part: node as usize, state }));
    }
    let watched: Step = model.monitor(monitors, PartId(node), &step.emits, now)?;
    let state: Vec<Value> = watched.state.unwrap_or_else(|| monitors.to_vec());
    Ok(match watched.end {
        End::Failed(failure) => Err(StepFailure { cause: failure, part: model.nodes.len(), state }),
        _ => Ok(state),
    })
}

fn failed_start(model: &Model) -> Result<Option<StepFailure>, Error> {
    let mut monitors: Vec<Value> = model.monitors.clone();
    for (number, node) in (0..).zip(&model.nodes) {
        match watch(model, number, (&node.initial, &monitors), model.start(PartId(number))?, 0)? {
            Ok(state) => monitors = state,
            Err(failure) => return Ok(Some(failure)),
        }
    }
    Ok(None)
}
