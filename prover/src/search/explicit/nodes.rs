//! The states of all parts together, and the steps that each such tuple has in the chart.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::{Chart, LabelId, NumberedStart, StateId, StimulusId};
use murphy_checker::cells::system::System;
use murphy_formats::argument::MessageId;
use murphy_formats::define_id;
use murphy_formats::ids::{Id as _, PartId};
use rustc_hash::FxHashMap;

use super::prefetch::prefetch_list;
use super::rows::Rows;
use crate::search::abstraction::EntryKey;

/// Roughly the memory of a tuple's list of steps when it is empty, and of each step in it.
const LIST_BYTES: usize = 64;
const STEP_BYTES: usize = 18;
/// The room that a new list of steps has for those of later causes.
const SPARE_STEPS: usize = 4;

define_id! {
    /// The number of a tuple.
    pub struct TupleId;
}

/// What makes a node step: its own moves, which sort first, or a message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cause(u32);

impl Cause {
    /// The crashes, restarts, timers and actions of every node.
    pub const OWN: Self = Self(0);

    /// The delivery of `message`.
    pub fn delivery(message: MessageId) -> Self {
        Self(message.0 + 1)
    }

    fn message(self) -> Option<MessageId> {
        self.0.checked_sub(1).map(MessageId)
    }
}

/// What a step does to a tuple. There are millions, so its two special cases are reserved ids.
#[derive(Clone, Copy)]
pub struct Step {
    cause: Cause,
    /// Its label, unless it is a placeholder.
    pub label: LabelId,
    /// The next tuple, unless it fails.
    pub next: TupleId,
}

const NO_LABEL: LabelId = LabelId(u32::MAX);
const NO_TUPLE: TupleId = TupleId(u32::MAX);

impl Step {
    /// Whether it or the monitors fail.
    #[inline]
    pub fn fails(&self) -> bool {
        self.next == NO_TUPLE
    }

    /// Whether it only records that its cause has been looked up, and has no step.
    #[inline]
    pub fn is_placeholder(&self) -> bool {
        self.label == NO_LABEL
    }
}

/// The tuples that have been met.
#[derive(Default)]
pub struct NodeStates {
    /// The state of each part.
    pub tuples: Rows<TupleId, StateId>,
    /// The ids of those that fit in a word, which are quicker to find so.
    packed: FxHashMap<u64, TupleId>,
    /// Each tuple's steps for the causes that have been looked up, ascending by cause.
    steps: IdVec<TupleId, Vec<Step>>,
    /// How many steps those are in all.
    stored: usize,
    /// The tuple that is being worked on, and the steps that have been found for it.
    parts: IdVec<PartId, StateId>,
    found: Vec<Step>,
}

impl NodeStates {
    /// The tuple of a start.
    pub fn at_start(&mut self, start: &NumberedStart) -> TupleId {
        self.parts = start.states.clone();
        self.number_parts()
    }

    /// Roughly the memory that they hold.
    pub fn bytes(&self) -> usize {
        self.tuples.bytes() + LIST_BYTES * self.steps.len() + STEP_BYTES * self.stored
    }

    /// Starts to fetch the steps of tuples that will be expanded soon, and later.
    #[inline]
    pub fn prefetch(&self, soon: TupleId, later: TupleId) {
        prefetch_list(&self.steps, soon.index(), later.index());
    }

    /// Frees the steps of a tuple that may not be met again.
    pub fn forget(&mut self, tuple: TupleId) {
        self.stored -= std::mem::take(&mut self.steps[tuple]).len();
    }

    /// The steps that `cause` has in `tuple`, or an entry that the chart lacks for that.
    #[inline]
    pub fn steps(
        &mut self,
        chart: &Chart,
        system: &System,
        tuple: TupleId,
        cause: Cause,
    ) -> Result<impl Iterator<Item = &Step> + use<'_>, EntryKey> {
        let known: &[Step] = &self.steps[tuple];
        let first: usize =
            if cause == Cause::OWN { 0 } else { known.partition_point(|step| step.cause < cause) };
        if known.get(first).is_none_or(|step| step.cause != cause) {
            self.look_up(chart, system, tuple, cause, first)?;
        }
        Ok(self.steps[tuple][first..].iter().take_while(move |step| step.cause == cause))
    }

    /// Reads from the chart the steps that `cause` has in `tuple`, and stores them at `position`.
    fn look_up(
        &mut self,
        chart: &Chart,
        system: &System,
        tuple: TupleId,
        cause: Cause,
        position: usize,
    ) -> Result<(), EntryKey> {
        self.parts.copy_from_slice(&self.tuples[tuple]);
        self.found.clear();
        if let Some(message) = cause.message() {
            let node: PartId = chart.messages[message].recipient;
            self.read_entry(chart, system, tuple, cause, node, chart.stimulus(message))?;
        } else {
            for node in chart.nodes() {
                self.read_entry(chart, system, tuple, cause, node, StimulusId::OWN_MOVES)?;
            }
        }
        if self.found.is_empty() {
            self.found.push(Step { cause, label: NO_LABEL, next: tuple });
        }
        let steps: &mut Vec<Step> = &mut self.steps[tuple];
        if steps.is_empty() {
            steps.reserve(self.found.len() + SPARE_STEPS);
        }
        steps.splice(position..position, self.found.iter().copied());
        self.stored += self.found.len();
        Ok(())
    }

    /// Adds to `found` the steps of one entry of a node, each with the monitors' reaction.
    fn read_entry(
        &mut self,
        chart: &Chart,
        system: &System,
        tuple: TupleId,
        cause: Cause,
        node: PartId,
        stimulus: StimulusId,
    ) -> Result<(), EntryKey> {
        let entry = |part: PartId, state: StateId, stimulus: StimulusId| {
            chart.entry(part, state, stimulus).ok_or(EntryKey { part, state, stimulus })
        };
        let monitors: PartId = chart.monitors();
        let (own, watching) = (self.parts[node], self.parts[monitors]);
        for &transition in entry(node, own, stimulus)? {
            let label = &chart.labels[transition.label];
            let (fails, watched): (bool, StateId) = match label.emits {
                None if system.omits(chart, own, transition) => continue,
                None => (label.fails, watching),
                Some(emission) => match entry(monitors, watching, emission.into())? {
                    // A monitor's `assume` is false.
                    [] => continue,
                    [reaction, ..] => (chart.labels[reaction.label].fails, reaction.next),
                },
            };
            let next: TupleId = if fails {
                NO_TUPLE
            } else if transition.next == own && watched == watching {
                tuple
            } else {
                self.parts[node] = transition.next;
                self.parts[monitors] = watched;
                let changed: TupleId = self.number_parts();
                self.parts[node] = own;
                self.parts[monitors] = watching;
                changed
            };
            self.found.push(Step { cause, label: transition.label, next });
        }
        Ok(())
    }

    /// The id of the tuple in `parts`.
    fn number_parts(&mut self) -> TupleId {
        let bits: u32 = (u64::BITS / self.parts.len() as u32).min(u32::BITS);
        let pack = |word: u64, state: &StateId| {
            let fits: bool = u64::from(state.0) >> bits == 0;
            fits.then(|| word << bits | u64::from(state.0))
        };
        let tuple: TupleId = match self.parts.iter().try_fold(0, pack) {
            Some(word) => *self.packed.entry(word).or_insert_with(|| self.tuples.push(&self.parts)),
            None => self.tuples.number(&self.parts),
        };
        self.steps.resize(self.tuples.count(), Vec::new());
        tuple
    }
}
