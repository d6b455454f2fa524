//! The chart: a table of what the handlers do.
//!
//! A handler sees only its own node, so what a node does depends only on its state, a stimulus and
//! the clock. The certificate says which (part, state, stimulus) *entries* to run. The checker runs
//! them, and numbers each value, state, message, emission and label as it first appears. So the
//! evidence holds no values, and an entry cannot be wrong. It can only be missing, and then it
//! becomes a box: see [`moves`](super::moves).
//!
//! For example, take a node that counts each `Ping` and answers with a `Pong`:
//!
//! | State | Stimulus | Transitions |
//! |---|---|---|
//! | 0, where `count` is 0 | 0, its own moves | none |
//! | 0 | 1, the `Ping` | to state 1, with the label "takes the `Ping`, sends a `Pong`" |
//! | 1, where `count` is 1 | 1 | to state 2, with the same label |

mod entry;
mod label;
mod memo;
mod permutation;
mod script;
mod view;

use std::collections::BTreeMap;

use murphy_formats::argument::{EntryBlock, MessageId};
use murphy_formats::ids::{Id, PartId};
use murphy_formats::{Result, define_id, require};

use self::entry::ChartEntry;
pub use self::label::{ClockSpan, EmissionId, Emitted, Label, LabelId, ObligationId};
use self::memo::Memo;
pub use self::permutation::Permutation;
pub use self::script::FanId;
use self::script::{Fans, Script, Unnumbered};
pub use self::view::View;
use super::costs;
use crate::Limits;
use crate::base::id_vec::IdVec;
use crate::base::intern::{Map, Numbering};
use crate::base::meter::{Meter, total};
use crate::base::slices::SliceNumbering;
use crate::semantics::cluster::Cluster;
use crate::semantics::fairness::Obligation;
use crate::semantics::mph::{Budget, Message, Model, Value};
use crate::semantics::start::Start;

define_id! {
    /// The number of a slot's value, in one table for all parts.
    pub struct SlotValueId;
}

define_id! {
    /// The number of a state within its part, which is the value of that part's cell.
    pub struct StateId;
}

impl StateId {
    /// The state that a part has at the first start.
    pub const START: Self = Self(0);
}

define_id! {
    /// What a part reacts to. A node's stimulus 0 is its own moves: every crash, restart, timer and
    /// action. Stimulus i + 1 is the i-th message addressed to it. The monitors' stimuli are the
    /// emissions.
    pub struct StimulusId;
}

impl StimulusId {
    /// A node's own moves.
    pub const OWN_MOVES: Self = Self(0);
}

impl From<EmissionId> for StimulusId {
    fn from(emission: EmissionId) -> Self {
        Self(emission.0)
    }
}

define_id! {
    /// The number of an entry, in the order in which they were run.
    struct EntryId;
}

/// Number 0 is kept for the entries that have not been run.
const MISSING: EntryId = EntryId(0);

/// A row always has places for the stimuli below the first number. In a sparse part it grows by at
/// most the second at once.
const NEAR_STIMULI: usize = 1024;
const LONGEST_GAP: usize = 16;

/// One enabled step of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition {
    /// What it needs and does outside its part.
    pub label: LabelId,
    /// The part's next state. A step that fails keeps its state.
    pub next: StateId,
}

/// All the transitions of an entry, in a chart that may have fans.
pub struct FannedEntry<'a> {
    /// Those that are its own.
    pub transitions: &'a [Transition],
    /// The lists of those that it shares.
    pub fans: &'a [FanId],
}

/// A start, by the chart's numbers.
#[derive(Clone)]
pub struct NumberedStart {
    /// The state of each part.
    pub states: IdVec<PartId, StateId>,
    /// The messages in flight, in the order of their queues.
    pub flight: Vec<MessageId>,
}

/// A node, or all the monitors together.
#[derive(Clone, Default)]
pub struct Part {
    /// Each state, as the values of its slots.
    pub states: SliceNumbering<StateId, SlotValueId>,
    /// The messages addressed to it, ascending.
    pub inbox: Vec<MessageId>,
    /// The entries, in a row for each state. Those that are neither here nor `far` are missing.
    entries: IdVec<StateId, IdVec<StimulusId, EntryId>>,
    /// Those that lay far beyond the end of their rows. Where a part has many stimuli and each state
    /// meets few, rows alone would take quadratic memory.
    far: BTreeMap<(StateId, StimulusId), EntryId>,
}

impl Part {
    #[inline]
    fn entry(&self, state: StateId, stimulus: StimulusId) -> Option<EntryId> {
        match self.entries.get(state)?.get(stimulus) {
            Some(&entry) if entry != MISSING => Some(entry),
            _ => self.far.get(&(state, stimulus)).copied(),
        }
    }
}

/// The entries that have been run, and all that they have numbered.
#[derive(Clone)]
pub struct Chart<'m> {
    /// The model.
    pub model: &'m Model,
    /// The first start. All have its clock, its budgets and its partition.
    pub start: Cluster,
    /// Every state that timelines start from.
    pub starts: Vec<NumberedStart>,
    /// The nodes, and then the monitors.
    pub parts: IdVec<PartId, Part>,
    /// The values of slots.
    pub values: Numbering<SlotValueId, Value>,
    /// The messages.
    pub messages: Numbering<MessageId, Message>,
    /// What steps emit.
    pub emissions: Numbering<EmissionId, Emitted>,
    /// The labels.
    pub labels: Numbering<LabelId, Label>,
    /// The obligations that labels name. It is empty unless they [name any](Self::name_obligations).
    pub obligations: Numbering<ObligationId, Obligation>,
    /// The transitions of all entries, one entry after another.
    transitions: Vec<Transition>,
    /// Where each entry's transitions end, and so where those of the next begin.
    ends: IdVec<EntryId, u32>,
    /// Whether entries may share lists of transitions.
    has_fans: bool,
    fans: Fans,
    /// The fans of each entry that has some.
    entry_fans: Map<EntryId, Vec<FanId>>,
    scripts: Memo<Script>,
    /// Whether an occasion reads the clock.
    clock_readers: Memo<bool>,
    unnumbered: Unnumbered,
    meter: Meter,
}

impl<'m> Chart<'m> {
    /// A chart without entries, in which the states and messages of `starts` are numbered. There must
    /// be at least one. Listing them has paid for this.
    pub fn new(model: &'m Model, starts: &[Start], limits: &Limits) -> Self {
        let start: Cluster = starts[0].state.clone();
        let mut chart = Self {
            model,
            parts: vec![Part::default(); start.parts.len()].into(),
            start,
            starts: Vec::new(),
            values: Numbering::default(),
            messages: Numbering::default(),
            emissions: Numbering::default(),
            labels: Numbering::default(),
            obligations: Numbering::default(),
            transitions: Vec::new(),
            ends: vec![0].into(),
            has_fans: false,
            fans: Fans::default(),
            entry_fans: Map::default(),
            scripts: Memo::new(costs::most_memo_bytes(limits)),
            clock_readers: Memo::new(costs::most_memo_bytes(limits)),
            unnumbered: Unnumbered::default(),
            meter: Meter::new(limits),
        };
        for start in starts {
            chart.number_start(&start.state);
        }
        chart
    }

    fn number_start(&mut self, start: &Cluster) {
        let mut numbered = NumberedStart { states: IdVec::default(), flight: Vec::new() };
        for (part, slots) in start.parts.with_ids() {
            let values = slots.iter().map(|slot| self.values.number(slot.clone()));
            let values: Vec<SlotValueId> = values.collect();
            numbered.states.push(self.parts[part].states.number(&values));
        }
        for in_flight in &start.flight {
            numbered.flight.push(self.number_message(in_flight.message.clone()));
        }
        self.starts.push(numbered);
    }

    /// Lets the entries that are run from now on share fans. Those that do can be read only by
    /// [`entry_with_fans`](Self::entry_with_fans), and count as missing everywhere else.
    pub fn allow_fans(&mut self) {
        self.has_fans = true;
    }

    /// Makes labels say which obligations their steps meet. No entry may have been run yet.
    pub fn name_obligations(&mut self) {
        self.obligations.number(Obligation::Heal);
        self.obligations.number(Obligation::Advance);
    }

    fn names_obligations(&self) -> bool {
        !self.obligations.is_empty()
    }

    /// Whether a partition is in force at the start, with no healing left.
    pub fn is_cut_for_ever(&self) -> bool {
        self.start.partition.is_some() && !self.start.has_left(self.model, Budget::Heals)
    }

    /// Roughly the memory of its transitions, its states and its memos.
    pub fn bytes(&self) -> usize {
        total([self.meter.bytes(), self.scripts.bytes(), self.clock_readers.bytes()])
    }

    /// The parts that are nodes.
    pub fn nodes(&self) -> impl Iterator<Item = PartId> + Clone + use<> {
        PartId::below(self.model.nodes.len())
    }

    /// The monitors' part, which is the last.
    pub fn monitors(&self) -> PartId {
        self.model.monitor_part()
    }

    /// How many states of `part` are numbered. There is at least one.
    pub fn state_count(&self, part: PartId) -> u32 {
        self.parts[part].states.len() as u32
    }

    /// How many stimuli of `part` are numbered.
    pub fn stimulus_count(&self, part: PartId) -> u32 {
        if part == self.monitors() {
            self.emissions.len() as u32
        } else {
            (self.parts[part].inbox.len() as u32).strict_add(1)
        }
    }

    /// The states of `part` that are numbered now.
    pub fn states(&self, part: PartId) -> impl Iterator<Item = StateId> + Clone + use<> {
        (0..self.state_count(part)).map(StateId)
    }

    /// The stimuli of `part` that are numbered now.
    pub fn stimuli(&self, part: PartId) -> impl Iterator<Item = StimulusId> + Clone + use<> {
        (0..self.stimulus_count(part)).map(StimulusId)
    }

    /// The slots of a numbered state.
    pub fn slots(&self, part: PartId, state: StateId) -> Vec<Value> {
        self.parts[part].states[state].iter().map(|&value| self.values[value].clone()).collect()
    }

    /// The message that is a node's `stimulus`, unless that is its own moves.
    pub fn message(&self, node: PartId, stimulus: StimulusId) -> Option<MessageId> {
        self.parts[node].inbox.get(stimulus.index().checked_sub(1)?).copied()
    }

    /// The stimulus that a numbered message is to its recipient.
    pub fn stimulus(&self, message: MessageId) -> StimulusId {
        let inbox = &self.parts[self.messages[message].recipient].inbox;
        StimulusId::at(inbox.partition_point(|&other| other <= message))
    }

    /// An entry's transitions, if it has been run and has no fan.
    #[inline]
    pub fn entry(
        &self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
    ) -> Option<&[Transition]> {
        let entry = self.entry_with_fans(part, state, stimulus)?;
        entry.fans.is_empty().then_some(entry.transitions)
    }

    /// An entry, if it has been run.
    #[inline]
    pub fn entry_with_fans(
        &self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
    ) -> Option<FannedEntry<'_>> {
        let entry = self.parts[part].entry(state, stimulus)?;
        let own = self.ends[entry.previous()] as usize..self.ends[entry] as usize;
        let fans = self.entry_fans.get(&entry).map_or(&[][..], Vec::as_slice);
        Some(FannedEntry { transitions: &self.transitions[own], fans })
    }

    /// The transitions of a fan.
    pub fn fan(&self, fan: FanId) -> &[Transition] {
        &self.fans.lists[fan]
    }

    /// The entries of one state that have been run, each with its stimulus. Some may come twice.
    pub fn entries(
        &self,
        part: PartId,
        state: StateId,
    ) -> impl Iterator<Item = (StimulusId, &[Transition])> {
        let Part { entries, far, .. } = &self.parts[part];
        let far = far.range((state, StimulusId(0))..=(state, StimulusId(u32::MAX)));
        let near = entries.get(state).into_iter().flat_map(IdVec::ids);
        let stimuli = near.chain(far.map(|(&(_, stimulus), _)| stimulus));
        stimuli.filter_map(move |stimulus| Some((stimulus, self.entry(part, state, stimulus)?)))
    }

    /// How many places [`entries`](Self::entries) passes for all states together.
    pub(crate) fn row_places(&self) -> usize {
        total(self.parts.iter().flat_map(|part| &part.entries).map(|row| row.len()))
    }

    /// Runs a block of entries, state by state. Each state and stimulus must be numbered when its
    /// turn comes, and no entry may have been run before.
    pub fn run(&mut self, block: &EntryBlock) -> Result {
        let part = block.part;
        require!(part <= self.monitors(), "the chart names part {part}, which does not exist");
        for state in block.states.clone().map(StateId) {
            require!(
                self.parts[part].states.has(state),
                "the chart names state {state} of part {part} before it is numbered"
            );
            let begin = self.beginning(part, state);
            let stimuli = block.stimuli.end.min(self.stimulus_count(part)) as usize;
            let row = self.parts[part].entries.grow_to(state);
            if row.is_empty() && (block.stimuli.start as usize) < NEAR_STIMULI {
                row.reserve_exact(stimuli);
            }
            for stimulus in block.stimuli.clone().map(StimulusId) {
                require!(
                    stimulus.0 < self.stimulus_count(part),
                    "the chart names stimulus {stimulus} of part {part} before it is numbered"
                );
                require!(
                    self.parts[part].entry(state, stimulus).is_none(),
                    "the chart repeats the entry of part {part}, state {state} and stimulus {stimulus}"
                );
                self.add_transitions(&ChartEntry { part, state, stimulus, begin: &begin })?;
                self.close_entry(part, state, stimulus)?;
            }
            self.number_next_states(part)?;
        }
        Ok(())
    }

    /// Makes an entry of the transitions that were added since the last one.
    fn close_entry(&mut self, part: PartId, state: StateId, stimulus: StimulusId) -> Result {
        // The other rules look a node's entries up too often to do without full rows.
        let is_sparse = self.has_fans || part == self.monitors();
        let Part { entries, far, .. } = &mut self.parts[part];
        let row = entries.grow_to(state);
        let growth = stimulus.next().index().saturating_sub(row.len());
        let is_far = is_sparse && stimulus.index() >= NEAR_STIMULI && growth > LONGEST_GAP;
        self.meter.hold(if is_far {
            costs::FAR_ENTRY_BYTES
        } else {
            costs::entry_bytes(growth)
        })?;
        let entry = self.ends.add(self.transitions.len() as u32);
        if is_far {
            far.insert((state, stimulus), entry);
        } else {
            *row.grow_to(stimulus) = entry;
        }
        if !self.fans.pending.is_empty() {
            self.entry_fans.insert(entry, std::mem::take(&mut self.fans.pending));
        }
        Ok(())
    }
}
