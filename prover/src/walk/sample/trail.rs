//! One timeline that grows and shrinks at its end, and is judged after every event.

use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::Model;
use murphy_checker::semantics::start::Opening;
use murphy_formats::timeline::{Event, length};

use crate::Error;
use crate::base::meter::{MILLISECOND, Poll, WorkMeter};
use crate::walk::{self, Goal, Outcome, Undo};

/// The work of an event, apart from the model's own code.
const EVENT_WORK: u64 = 40;
/// The work that gathers before `poll` is called.
const POLL_WORK: u64 = MILLISECOND / 10;
/// The interpreter's steps are charged by the size of code, much of which is not run.
const STEPS_PER_WORK: u64 = 2;

/// What came of offering an event to a trail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advance {
    /// It is not enabled, or is one too many, or fails when failures are not the goal.
    Refused,
    /// It is now the trail's last event.
    Taken,
    /// The trail with this event reaches the goal. The event is not kept.
    Hit(Vec<Event>),
}

/// A legal timeline that does not pass through the goal, and the state at its end.
pub struct Trail<'a> {
    /// The model.
    pub model: &'a Model,
    /// The number of events that have been applied, counting each time.
    pub applied: u64,
    /// The most events that the trail has held.
    pub longest: usize,
    /// Whether it has ever been in a state. If the start chooses, every choice so far may be disabled.
    pub has_started: bool,
    /// Whether its timelines begin with the choices of a start.
    chooses: bool,
    cluster: Cluster,
    events: Vec<Event>,
    /// What takes back each of the events. The start's choices have nothing.
    undos: Vec<Undo>,
    max_events: u64,
    goal: &'a Goal,
    poll: Poll<'a>,
    meter: WorkMeter,
    /// How many of the interpreter's steps are accounted for.
    steps_counted: u64,
}

impl<'a> Trail<'a> {
    pub(super) fn new(
        model: &'a Model,
        start: Option<&Cluster>,
        max_events: Option<u64>,
        goal: &'a Goal,
        poll: Poll<'a>,
    ) -> Self {
        Self {
            model,
            applied: 0,
            longest: 0,
            has_started: start.is_some(),
            chooses: start.is_none(),
            cluster: start.map_or_else(|| Cluster::declared(model), Cluster::clone),
            events: Vec::new(),
            undos: Vec::new(),
            max_events: max_events.unwrap_or(u64::MAX),
            goal,
            poll,
            meter: WorkMeter::new(POLL_WORK),
            steps_counted: model.meter.work(),
        }
    }

    /// The state at the end.
    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    /// The events so far, after the start's choices if it has any.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Whether the start's choices must come next. Until they have, its state means nothing.
    pub fn awaits_start(&self) -> bool {
        self.chooses && self.events.is_empty()
    }

    /// Whether another event is allowed.
    pub fn has_room(&self) -> bool {
        length(&self.events) < self.max_events
    }

    /// Counts some work, and now and then asks whether to go on.
    pub fn charge(&mut self, work: u64) -> Result<(), Error> {
        let interpreted: u64 = self.model.work_since(self.steps_counted) / STEPS_PER_WORK;
        self.steps_counted += interpreted * STEPS_PER_WORK;
        self.meter.add(work + interpreted);
        if self.meter.is_due() {
            self.steps_counted = self.model.meter.work();
            (self.poll)(self.meter.begin_poll())?;
        }
        Ok(())
    }

    /// Undoes all but the first `length` events.
    pub fn rewind(&mut self, length: usize) {
        self.events.truncate(length);
        for undo in self.undos.drain(self::length(&self.events) as usize..).rev() {
            walk::undo(&mut self.cluster, undo);
        }
    }

    /// Tries one more event.
    pub fn advance(&mut self, event: &Event) -> Result<Advance, Error> {
        self.charge(EVENT_WORK + self.cluster.flight.len() as u64 / 4)?;
        if self.awaits_start() {
            return self.begin(event);
        }
        if !self.has_room() {
            return Ok(Advance::Refused);
        }
        let hit = |events: &[Event]| Advance::Hit([events, std::slice::from_ref(event)].concat());
        let undo: Undo = match walk::apply(self.model, &mut self.cluster, event)? {
            Outcome::Done(undo) => undo,
            Outcome::Failed(_) if self.goal.is_violation() => {
                return Ok(hit(&self.events));
            }
            Outcome::Failed(_) | Outcome::Disabled(_) => return Ok(Advance::Refused),
        };
        self.applied += 1;
        self.longest = self.longest.max(self.undos.len() + 1);
        if self.is_at_goal()? {
            walk::undo(&mut self.cluster, undo);
            return Ok(hit(&self.events));
        }
        self.undos.push(undo);
        self.events.push(event.clone());
        Ok(Advance::Taken)
    }

    /// Tries the choices of a start.
    fn begin(&mut self, event: &Event) -> Result<Advance, Error> {
        let Event::Start { choices } = event else { return Ok(Advance::Refused) };
        let Opening { applied, state, options } = Opening::new(self.model, choices)?;
        let hit = || Advance::Hit(vec![event.clone()]);
        match applied {
            _ if options.len() != choices.len() => return Ok(Advance::Refused),
            Applied::Done => {}
            Applied::Failed(_) if self.goal.is_violation() => return Ok(hit()),
            Applied::Failed(_) | Applied::Disabled(_) => return Ok(Advance::Refused),
        }
        self.has_started = true;
        self.cluster = state;
        if self.is_at_goal()? {
            return Ok(hit());
        }
        self.events.push(event.clone());
        Ok(Advance::Taken)
    }

    /// The part of a timeline from the start that first reaches the goal, if any does. What it
    /// shares with the trail is not run again.
    pub fn replay(&mut self, events: &[Event]) -> Result<Option<Vec<Event>>, Error> {
        let shared: usize =
            self.events.iter().zip(events).take_while(|(old, new)| old == new).count();
        self.rewind(shared);
        self.charge(1 + shared as u64 / 4)?;
        if events.is_empty() && !self.chooses && self.is_at_goal()? {
            return Ok(Some(Vec::new()));
        }
        for event in &events[shared..] {
            match self.advance(event)? {
                Advance::Taken => {}
                Advance::Refused => break,
                Advance::Hit(found) => return Ok(Some(found)),
            }
        }
        Ok(None)
    }

    fn is_at_goal(&self) -> Result<bool, Error> {
        Ok(self.goal.is_met(self.model, &self.cluster)?)
    }
}
