//! The chart: a table of what the handlers do.
//!
//! A handler sees only its own node, so what a node does depends only on its state, a stimulus and
//! the clock. The certificate says which (part, state, stimulus) entries to run. The checker runs
//! them, and numbers each state, message, emission and label as it first appears, so the evidence
//! holds no values. Entries that are left out become boxes: see [`moves`](super::moves).
//!
//! A node's stimulus 0 is its own moves: every crash, restart, timer and action. Stimulus i + 1 is
//! the i-th message addressed to it. The monitors' stimuli are the emissions.

use super::*;
use crate::semantics::cluster::InFlight;
use crate::semantics::mph::{Emission, End, Message, Step, Trigger};
use murphy_formats::ids::PartId;

/// What a step costs beyond its code.
const STEP_WORK: usize = 20;

/// What a step emits: its node, the clock, and the list.
pub type Emitted = (u32, u32, Vec<Emission>);

/// All that a step needs and does outside its own part. Steps with equal labels form one move.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    /// The node, or the monitors.
    pub part: u32,
    /// The message that it consumes.
    pub takes: Option<u32>,
    /// The first and last clock value at which it can happen, unless that is any.
    pub clock: Option<(u32, u32)>,
    /// The budget of a restart or a timer.
    pub charges: Option<Budget>,
    /// Whether it uses a crash.
    pub crashes: bool,
    /// The messages that it sends, in order.
    pub sends: Vec<u32>,
    /// The monitors' stimulus.
    pub emits: Option<u32>,
    /// Whether it fails, and so leads to no state.
    pub fails: bool,
}

/// One enabled step of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The number of its label.
    pub label: u32,
    /// The part's next state.
    pub next: u32,
}

/// A node, or all the monitors together.
#[derive(Clone, Default)]
pub struct Part {
    /// Each state, as the numbers of its slots' values. State 0 is the one at the start.
    pub states: Numbering<Rc<[u32]>>,
    /// The messages addressed to it.
    pub inbox: Vec<u32>,
    /// By state and stimulus, the entry's position in `Chart::ends`, or 0 if it has not been run.
    rows: Vec<Vec<u32>>,
}

/// The entries that have been run, and all that they have numbered.
#[derive(Clone)]
pub struct Chart<'m> {
    /// The model.
    pub model: &'m Model,
    /// The state that timelines start from.
    pub start: Cluster,
    /// The nodes, and then the monitors.
    pub parts: Vec<Part>,
    /// The values of slots.
    pub values: Numbering<Value>,
    /// The messages.
    pub messages: Numbering<Message>,
    /// The stimulus that each message is to its recipient.
    pub stimulus_of: Vec<u32>,
    /// What steps emit.
    pub emissions: Numbering<Emitted>,
    /// The labels.
    pub labels: Numbering<Label>,
    outcomes: Vec<Outcome>,
    /// Where each entry's outcomes end.
    ends: Vec<u32>,
    meter: Meter,
}

/// The entry that is being run.
#[derive(Clone, Copy)]
struct Entry<'a> {
    part: u32,
    state: u32,
    slots: &'a [Value],
    /// The message that it delivers.
    takes: Option<u32>,
}

impl<'m> Chart<'m> {
    /// A chart without entries, in which the states and messages of `start` are numbered.
    pub fn new(model: &'m Model, start: Cluster, limits: &Limits) -> Self {
        let mut chart = Self {
            model,
            start: start.clone(),
            parts: vec![Part::default(); start.parts.len()],
            values: Numbering::default(),
            messages: Numbering::default(),
            stimulus_of: Vec::new(),
            emissions: Numbering::default(),
            labels: Numbering::default(),
            outcomes: Vec::new(),
            ends: vec![0],
            meter: Meter::new(limits),
        };
        for (part, slots) in chart.parts.iter_mut().zip(start.parts.iter()) {
            let numbers = slots.iter().map(|slot| chart.values.number(slot.clone()));
            part.states.number(numbers.collect());
        }
        for InFlight { message, .. } in start.flight {
            chart.number_message(message);
        }
        chart
    }

    /// The monitors' part.
    pub fn monitors(&self) -> u32 {
        self.model.nodes.len() as u32
    }

    /// How many states of `part` are numbered.
    pub fn states(&self, part: u32) -> u32 {
        self.parts[part as usize].states.items().len() as u32
    }

    /// How many stimuli of `part` are numbered.
    pub fn stimuli(&self, part: u32) -> u32 {
        let own: usize = self.parts[part as usize].inbox.len() + 1;
        (if part == self.monitors() { self.emissions.items().len() } else { own }) as u32
    }

    /// The slots of a numbered state.
    pub fn slots(&self, part: u32, state: u32) -> Vec<Value> {
        let numbers: &[u32] = &self.parts[part as usize].states[state];
        numbers.iter().map(|&number| self.values[number].clone()).collect()
    }

    /// An entry's outcomes, if it has been run.
    #[inline]
    pub fn entry(&self, part: u32, state: u32, stimulus: u32) -> Option<&[Outcome]> {
        let row = self.parts[part as usize].rows.get(state as usize)?;
        let position = *row.get(stimulus as usize)? as usize;
        let first = self.ends[position.checked_sub(1)?];
        Some(&self.outcomes[first as usize..self.ends[position] as usize])
    }

    /// The message that is a node's `stimulus`, unless that is its own moves.
    pub fn message(&self, node: u32, stimulus: u32) -> Option<u32> {
        self.parts[node as usize].inbox.get(stimulus.checked_sub(1)? as usize).copied()
    }

    /// Runs entries, none of which has been run before.
    pub fn run(&mut self, &Run { part, ref states, ref stimuli }: &Run) -> Result<()> {
        require!(part <= self.monitors(), "the chart names part {part}, which does not exist");
        for state in states.clone() {
            require!(state < self.states(part), "the chart names an unnumbered state");
            let rows = &mut self.parts[part as usize].rows;
            rows.resize(rows.len().max(state as usize + 1), Vec::new());
            let slots: &[Value] = &self.slots(part, state);
            for stimulus in stimuli.clone() {
                require!(stimulus < self.stimuli(part), "the chart names an unnumbered stimulus");
                require!(self.entry(part, state, stimulus).is_none(), "the chart repeats an entry");
                let takes: Option<u32> = self.message(part, stimulus);
                self.run_entry(&Entry { part, state, slots, takes }, stimulus)?;
                let row = &mut self.parts[part as usize].rows[state as usize];
                let more: usize = (stimulus as usize + 1).saturating_sub(row.len());
                self.meter.hold(4 * (more + 1))?;
                row.extend(std::iter::repeat_n(0, more));
                row[stimulus as usize] = self.ends.len() as u32;
                self.ends.push(self.outcomes.len() as u32);
            }
        }
        Ok(())
    }

    fn run_entry(&mut self, entry: &Entry, stimulus: u32) -> Result<()> {
        if entry.part == self.monitors() {
            let (sender, now, emits) = &self.emissions[stimulus];
            let step = self.model.monitor(entry.slots, PartId(*sender), emits, *now)?;
            return self.record(entry, Label::default(), 0, step);
        }
        let time = self.model.bounds.time;
        if time == 0 || !self.reads_clock(entry)? {
            return self.run_between(entry, 0, time);
        }
        (0..=time).try_for_each(|now| self.run_between(entry, now, now))
    }

    /// Whether an entry may depend on the clock. If no step reads it at time 0, then none does at
    /// any time, since all else is the same. The monitors may read it, so emitting counts.
    fn reads_clock(&self, entry: &Entry) -> Result<bool> {
        let (triggers, mut read) = self.triggers(entry, 0)?;
        for trigger in &triggers {
            self.model.each_step(
                PartId(entry.part),
                entry.slots,
                trigger,
                0,
                true,
                &mut |_, step| {
                    read |= step.read_clock || !step.emits.is_empty();
                    spend(self.model, STEP_WORK + entry.slots.len())
                },
            )?;
        }
        Ok(read)
    }

    /// What may make the node take a step, and whether finding that out read the clock.
    fn triggers(&self, entry: &Entry, now: u32) -> Result<(Vec<Trigger>, bool)> {
        spend(self.model, entry.slots.len() + entry.slots[TIMERS].items().len())?;
        let Some(message) = entry.takes else {
            let own = self.model.own_triggers(PartId(entry.part), entry.slots, now)?;
            return Ok((own.value, own.read_clock));
        };
        let deliver = || Trigger::Deliver(self.messages[message].clone());
        Ok((Vec::from_iter(Model::is_up(entry.slots).then(deliver)), false))
    }

    /// Runs a node's entry at the clock value `now`, for every clock value from there to `last`.
    fn run_between(&mut self, entry: &Entry, now: u32, last: u32) -> Result<()> {
        let (model, Entry { part, slots, takes, .. }) = (self.model, *entry);
        let allowed = |budget: Budget| model.bounds.budgets[budget] != Some(0);
        let may_crash = allowed(Budget::Crashes);
        for trigger in self.triggers(entry, now)?.0 {
            let (charges, first) = match trigger {
                Trigger::Restart => (Some(Budget::Restarts), now.into()),
                Trigger::Timer { deadline, .. } => (Some(Budget::Timers), deadline.max(now.into())),
                _ => (None, now.into()),
            };
            let crashes = matches!(trigger, Trigger::Crash);
            if first > last.into() || !charges.is_none_or(allowed) || (crashes && !may_crash) {
                continue;
            }
            let clock = Some((first as u32, last)).filter(|&span| span != (0, model.bounds.time));
            let label = || Label { takes, clock, charges, crashes, ..Label::default() };
            let mut record = |_: &[u32], step: Step| self.record(entry, label(), now, step);
            model.each_step(PartId(part), slots, &trigger, now, may_crash, &mut record)?;
        }
        Ok(())
    }

    /// Adds `step` to the entry that is being run, completing its `label`.
    fn record(&mut self, entry: &Entry, mut label: Label, now: u32, step: Step) -> Result<()> {
        spend(self.model, STEP_WORK + entry.slots.len())?;
        label.part = entry.part;
        let mut next = entry.state;
        match step.end {
            End::Disabled { .. } => return Ok(()),
            End::Failed(_) => label.fails = true,
            End::Done | End::Crashed { .. } => {
                label.crashes |= step.end.is_crashed();
                next = step.state.map_or(Ok(next), |slots| self.number_state(entry, slots))?;
                label.sends.extend(step.sends.into_iter().map(|sent| self.number_message(sent)));
                if !step.emits.is_empty() {
                    let size = |new: &Emitted| new.2.iter().map(|emit| weight(&emit.payload)).sum();
                    let emitted: Emitted = (entry.part, now, step.emits);
                    label.emits = Some(self.meter.number(&mut self.emissions, emitted, size));
                }
            }
        }
        // A label is charged for its move too.
        let label = self.meter.number(&mut self.labels, label, |new| 8 + 4 * new.sends.len());
        self.outcomes.push(Outcome { label, next });
        self.meter.hold(size_of::<Outcome>())
    }

    fn number_state(&mut self, entry: &Entry, slots: Vec<Value>) -> Result<u32> {
        let states = &mut self.parts[entry.part as usize].states;
        let mut numbers: Vec<u32> = states[entry.state].to_vec();
        for ((number, old), new) in numbers.iter_mut().zip(entry.slots).zip(slots) {
            if new != *old {
                // One small write is enough to have the whole value hashed.
                self.meter.spend(weight(&new))?;
                *number = self.meter.number(&mut self.values, new, weight);
            }
        }
        let known: Option<u32> = states.find(numbers.as_slice());
        Ok(known.unwrap_or_else(|| self.meter.number(states, numbers.into(), |new| new.len() / 8)))
    }

    fn number_message(&mut self, message: Message) -> u32 {
        let inbox = &mut self.parts[message.recipient.0 as usize].inbox;
        let number = self.meter.number(&mut self.messages, message, |new| weight(&new.payload));
        if number as usize == self.stimulus_of.len() {
            inbox.push(number);
            self.stimulus_of.push(inbox.len() as u32);
        }
        number
    }
}

/// The items in a value. The interpreter has bounded their number and their depth.
fn weight(value: &Value) -> usize {
    1 + match value {
        Value::Below(big) | Value::Above(big) => big.bits() as usize / (8 * ITEM),
        _ => value.items().iter().map(weight).sum(),
    }
}
