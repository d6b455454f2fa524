//! The search for a timeline that explains a log, guided by the log.
//!
//! It runs the model's own code, and follows the log itself, so it never loads the generated
//! monitor. It tells states apart by fingerprints. That could only make it miss a timeline, and
//! nothing rests on its finding none.

mod agenda;
mod network;
mod realise;
mod successors;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher as _};
use std::rc::Rc;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::semantics::mph::{Bounds, Emission, Failure, Model, PerBudget, Value};
use murphy_checker::semantics::start::Starts;
use murphy_formats::define_id;
use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Event, length, opening, split_start};
use rustc_hash::FxHashMap;

use self::agenda::{Agenda, Stage, Task};
use self::network::{Flight, Link, Network, Serial};
use super::log::{Cursor, Log};
use super::walker::Walker;
use crate::Error;
use crate::base::progress::Progress;
use crate::base::watch::Watch;
use crate::search::STEPS_PER_UNIT;

/// The work of trying one step, apart from its code.
const STEP_WORK: u64 = 40;
/// So many links of the network are passed in a unit of work.
const LINKS_PER_UNIT: u64 = 4;
/// So many tasks are done between two looks at the watch.
const TASKS_PER_LOOK: u64 = 128;
/// So many alternatives to a line are kept, the nearest first.
const MOST_ALTERNATIVES: usize = 100;

define_id! {
    struct StateId;
}

fn fingerprint(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

/// A node's or the monitors' slots, with the sum of their fingerprints.
#[derive(Clone)]
struct Part {
    slots: Rc<[Value]>,
    sum: u64,
}

impl Part {
    fn new(slots: Rc<[Value]>) -> Self {
        let sum: u64 = slots.iter().enumerate().map(fingerprint).fold(0, u64::wrapping_add);
        Self { slots, sum }
    }

    /// Only the slots that differ are hashed, since another may hold a long history.
    fn replace(&mut self, slots: Vec<Value>) {
        for (position, (old, new)) in self.slots.iter().zip(&slots).enumerate() {
            if old != new {
                self.sum = self.sum.wrapping_sub(fingerprint((position, old)));
                self.sum = self.sum.wrapping_add(fingerprint((position, new)));
            }
        }
        self.slots = slots.into();
    }
}

#[derive(Clone)]
struct State {
    parts: IdVec<PartId, Part>,
    flight: Flight,
    now: u32,
    used: PerBudget<u32>,
    /// At least the number of events that lead here.
    events: u64,
    cursor: Cursor,
    cost: u32,
}

/// How a state was reached.
enum Origin {
    /// By this whole timeline.
    Root(Vec<Event>),
    After(StateId, Hop),
}

/// Some drops, and then perhaps another event.
#[derive(Default)]
struct Hop {
    dropped: Vec<Serial>,
    /// A delivery's id means nothing, since the ids depend on duplicates that are not yet known.
    event: Option<Event>,
    delivered: Option<Link>,
}

/// Something that the model could emit where the search is stuck. The nearest to the log is least.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Alternative {
    /// In how many arguments it differs from the line, or more if it has another kind or node.
    pub distance: usize,
    pub node: PartId,
    pub emission: Emission,
}

/// Why a search has paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Arrived,
    /// It has gone for too long without a gain.
    Stuck,
    /// It has been everywhere.
    Exhausted,
}

pub struct Finder<'a> {
    model: &'a Model,
    log: &'a Log,
    bounds: Bounds,
    network: Network,
    states: IdVec<StateId, State>,
    origins: IdVec<StateId, Origin>,
    /// By fingerprint, the fewest events with which a state was reached, if those are limited.
    visited: FxHashMap<u64, u64>,
    agenda: Agenda,
    /// The best score, and the first state that had it.
    score: u64,
    best: StateId,
    /// The furthest step that fails without straying. Its state is only there for its origin.
    failure: Option<(StateId, Failure)>,
    pub alternatives: BTreeSet<Alternative>,
    /// How many emissions must be allowed to stray for there to be an initial state.
    pub spare: u64,
    steps_tried: u64,
}

impl<'a> Finder<'a> {
    /// A search from every initial state. Its `bounds` are at least as wide as the model's.
    pub fn new(model: &'a Model, log: &'a Log, bounds: Bounds) -> Result<Self, Error> {
        let mut finder = Self {
            model,
            log,
            network: Network::new(model.network, &bounds),
            bounds,
            states: IdVec::default(),
            origins: IdVec::default(),
            visited: FxHashMap::default(),
            agenda: Agenda::default(),
            score: 0,
            best: StateId(0),
            failure: None,
            alternatives: BTreeSet::new(),
            spare: u64::MAX,
            steps_tried: 0,
        };
        for start in Starts::of(model)?.states {
            finder.go_on_from(&opening(&start.choices))?;
        }
        if finder.states.is_empty() {
            let why = "`on start` fails, so the model has no timeline; `murphy check` shows where";
            return Err(Error::Invalid(why.into()));
        }
        Ok(finder)
    }

    /// Takes up a timeline, as far as it follows the log.
    pub fn go_on_from(&mut self, timeline: &[Event]) -> Result<(), Error> {
        let (choices, events) = split_start(timeline);
        let mut walker = Walker::start(self.model, self.log, choices)?;
        self.spare = self.spare.min(walker.stray.as_ref().map_or(0, |_| walker.emitted_at_start));
        let mut taken: Vec<Event> = opening(choices);
        // A partition only holds messages up, so the rest can happen without it.
        for event in events.iter().filter(|it| !matches!(it, Event::Partition { .. } | Event::Heal))
        {
            if walker.stray.is_some() {
                break;
            }
            walker.take(event)?;
            taken.push(event.clone());
        }
        let Walker { cluster, cursor, stray, .. } = walker;
        let mut flight = Flight::default();
        for in_flight in cluster.flight {
            flight = self.network.send(flight, in_flight.message);
        }
        let parts = cluster.parts.iter().cloned().map(Part::new).collect();
        let (now, used, events) = (cluster.now, cluster.used, length(&taken));
        let state = State { parts, flight, now, used, events, cursor, cost: 0 };
        self.arrive(state, Origin::Root(taken), stray);
        Ok(())
    }

    /// The best score so far.
    pub fn score(&self) -> u64 {
        self.score
    }

    /// A timeline that has it.
    pub fn timeline(&self) -> Result<Vec<Event>, Error> {
        self.timeline_to(self.best)
    }

    /// Short of the log's end, a timeline that gets as far and then fails, if one was met.
    pub fn failing_timeline(&self) -> Result<Option<(Vec<Event>, Failure)>, Error> {
        match &self.failure {
            Some((end, failure))
                if self.score < self.log.full_score()
                    && self.states[*end].cursor.explained >= self.score =>
            {
                Ok(Some((self.timeline_to(*end)?, failure.clone())))
            }
            _ => Ok(None),
        }
    }

    /// Searches for the score `wanted`, until it has done more work without a gain than `patience`
    /// allows at its score.
    pub fn search(
        &mut self,
        wanted: u64,
        patience: &dyn Fn(u64) -> u64,
        watch: Watch,
        progress: &dyn Progress,
    ) -> Result<Pause, Error> {
        let (mut score, mut gained_at) = (self.score, self.work());
        for turn in 0_u64.. {
            if self.score >= wanted {
                break;
            }
            if self.score > score {
                (score, gained_at) = (self.score, self.work());
            } else if self.work() - gained_at > patience(score) {
                return Ok(Pause::Stuck);
            }
            if turn % TASKS_PER_LOOK == 0 {
                watch.check()?;
                progress.update(|| format!("{score} of {} lines explained", self.log.length));
            }
            let Some(task) = self.agenda.take() else { return Ok(Pause::Exhausted) };
            self.perform(task)?;
        }
        Ok(Pause::Arrived)
    }

    fn work(&self) -> u64 {
        self.steps_tried * STEP_WORK
            + self.model.meter.work() / STEPS_PER_UNIT
            + self.network.passed.get() / LINKS_PER_UNIT
    }

    /// Takes note of a state, whose last step has emitted `stray`. Says whether it was kept.
    fn arrive(&mut self, state: State, origin: Origin, stray: Option<(PartId, Emission)>) -> bool {
        let score: u64 = self.log.score(&state.cursor, stray.is_some());
        let is_gain: bool = score > self.score || self.states.is_empty();
        let goes_on: bool = stray.is_none() && self.visit(&state);
        if is_gain {
            (self.score, self.best) = (score, StateId(self.states.len() as u32));
            self.alternatives.clear();
            self.agenda.note_gain();
        }
        if let Some((node, emission)) = stray
            && (is_gain || state.cursor == self.states[self.best].cursor)
        {
            self.add_alternative(&state.cursor, node, emission);
        }
        if !is_gain && !goes_on {
            return false;
        }
        let (level, cost) = (state.cursor.explained, state.cost);
        let has_advanced: bool = match origin {
            Origin::Root(_) => false,
            Origin::After(before, _) => self.states[before].cursor.explained < level,
        };
        let task = Task { cost, stage: Stage::Obvious, state: self.keep(state, origin) };
        if goes_on && has_advanced {
            self.agenda.dive(level, task);
        } else if goes_on {
            self.agenda.add(level, task);
        }
        true
    }

    fn keep(&mut self, state: State, origin: Origin) -> StateId {
        self.origins.push(origin);
        self.states.add(state)
    }

    /// Says whether `state` can do anything that no earlier one could.
    fn visit(&mut self, state: &State) -> bool {
        let sums: Vec<u64> = state.parts.iter().map(|part| part.sum).collect();
        let network: u64 = self.network.fingerprint(state.flight);
        let print: u64 = fingerprint((sums, network, state.now, state.used, &state.cursor));
        let events: u64 = if self.bounds.events.is_some() { state.events } else { 0 };
        let fewest: &mut u64 = self.visited.entry(print).or_insert(u64::MAX);
        let is_new: bool = events < *fewest;
        *fewest = events.min(*fewest);
        is_new
    }

    fn add_alternative(&mut self, cursor: &Cursor, node: PartId, emission: Emission) {
        let line = self.log.stream_of[node].and_then(|stream| self.log.next_line(cursor, stream));
        let is_own: bool = line.is_some_and(|line| line.node == node);
        let otherwise: usize = if is_own { usize::MAX - 1 } else { usize::MAX };
        let distance: usize =
            line.and_then(|line| line.differences(node, &emission)).unwrap_or(otherwise);
        self.alternatives.insert(Alternative { distance, node, emission });
        if self.alternatives.len() > MOST_ALTERNATIVES {
            self.alternatives.pop_last();
        }
    }
}
