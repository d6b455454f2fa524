//! The chart: a table of what the handlers do.
//!
//! A handler sees only its own node, so what a node does depends only on its state, a stimulus and
//! the clock. The certificate says which (part, state, stimulus) entries to run. The checker runs
//! them, and numbers each state, message, emission and label as it first appears, so the evidence
//! holds no values. Entries that are left out become boxes: see [`moves`](super::moves).
//!
//! A node's stimulus 0 is its own moves: every crash, restart, timer and action. Stimulus i + 1 is
//! the i-th message addressed to it. The monitors' stimuli are the emissions.

use std::rc::Rc;

use murphy_formats::argument::Run;

use super::within;
use crate::cluster::Cluster;
use crate::error::require;
use crate::intern::Numbering;
use crate::lang::{Budget, Emission, End, Message, Model, Step, Trigger, Value};
use crate::{Error, Limits};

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
    /// What steps emit: the sender, the clock, and the list.
    pub emissions: Numbering<(u32, u32, Vec<Emission>)>,
    /// The labels.
    pub labels: Numbering<Label>,
    outcomes: Vec<Outcome>,
    /// Where each entry's outcomes end.
    ends: Vec<u32>,
    row_items: usize,
    max_items: u64,
}

/// The state whose entries are being run.
struct Source {
    part: u32,
    state: u32,
    slots: Vec<Value>,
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
            row_items: 0,
            max_items: limits.items.min(1 << 31),
        };
        for (part, slots) in chart.parts.iter_mut().zip(&start.parts) {
            part.states
                .number(slots.iter().map(|slot| chart.values.number(slot.clone())).collect());
        }
        for (_, message) in start.flight {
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
        if part == self.monitors() {
            return self.emissions.items().len() as u32;
        }
        self.parts[part as usize].inbox.len() as u32 + 1
    }

    /// The slots of a numbered state.
    pub fn slots(&self, part: u32, state: u32) -> Vec<Value> {
        self.parts[part as usize].states[state]
            .iter()
            .map(|&slot| self.values[slot].clone())
            .collect()
    }

    /// An entry's outcomes, if it has been run.
    #[inline]
    pub fn entry(&self, part: u32, state: u32, stimulus: u32) -> Option<&[Outcome]> {
        let row = self.parts[part as usize].rows.get(state as usize)?;
        let position = *row.get(stimulus as usize)? as usize;
        let first = self.ends[position.checked_sub(1)?];
        Some(&self.outcomes[first as usize..self.ends[position] as usize])
    }

    /// Runs entries, none of which has been run before.
    pub fn run(&mut self, run: &Run) -> Result<(), Error> {
        let part = run.part;
        require!(part <= self.monitors(), "the chart names part {part}, which does not exist");
        require!(run.stimuli.end <= self.stimuli(part), "the chart names an unnumbered stimulus");
        for state in run.states.clone() {
            require!(state < self.states(part), "the chart names an unnumbered state");
            self.widen_row(part, state as usize, run.stimuli.end as usize)?;
            let source = Source { part, state, slots: self.slots(part, state) };
            for stimulus in run.stimuli.clone() {
                require!(self.entry(part, state, stimulus).is_none(), "the chart repeats an entry");
                self.run_entry(&source, stimulus)?;
                let row = &mut self.parts[part as usize].rows[state as usize];
                row[stimulus as usize] = self.ends.len() as u32;
                self.ends.push(self.outcomes.len() as u32);
            }
        }
        Ok(())
    }

    fn widen_row(&mut self, part: u32, state: usize, width: usize) -> Result<(), Error> {
        let rows = &mut self.parts[part as usize].rows;
        rows.resize(rows.len().max(state + 1), Vec::new());
        let more = width.saturating_sub(rows[state].len());
        rows[state].extend(std::iter::repeat_n(0, more));
        self.row_items += more;
        within(self.row_items / 8, self.max_items, "items in the chart")
    }

    fn run_entry(&mut self, source: &Source, stimulus: u32) -> Result<(), Error> {
        if source.part == self.monitors() {
            let (sender, now, emits) = &self.emissions[stimulus];
            let step = self.model.monitor(&source.slots, *sender, emits, *now)?;
            return self.record(source, Label::default(), 0, step);
        }
        let time = self.model.bounds.time;
        if time == 0 || !self.reads_clock(source, stimulus)? {
            return self.run_between(source, stimulus, 0, time);
        }
        (0..=time).try_for_each(|now| self.run_between(source, stimulus, now, now))
    }

    /// Whether an entry may depend on the clock. If no step reads it at time 0, then none does at
    /// any time, since all else is the same. The monitors may read it, so emitting counts.
    fn reads_clock(&self, source: &Source, stimulus: u32) -> Result<bool, Error> {
        let (triggers, mut read) = self.triggers(source, stimulus, 0)?;
        for trigger in &triggers {
            self.model.each_step(
                source.part,
                &source.slots,
                trigger,
                0,
                true,
                &mut |_, step| {
                    read |= step.read_clock || !step.emits.is_empty();
                    Ok(())
                },
            )?;
        }
        Ok(read)
    }

    fn triggers(
        &self,
        source: &Source,
        stimulus: u32,
        now: u32,
    ) -> Result<(Vec<Trigger>, bool), Error> {
        let Some(message) = self.message(source.part, stimulus) else {
            return self.model.own_triggers(source.part, &source.slots, now);
        };
        let deliver = || Trigger::Deliver(self.messages[message].clone());
        Ok((Vec::from_iter(Model::is_up(&source.slots).then(deliver)), false))
    }

    /// The message that is a node's `stimulus`, unless that is its own moves.
    pub fn message(&self, node: u32, stimulus: u32) -> Option<u32> {
        stimulus.checked_sub(1).map(|position| self.parts[node as usize].inbox[position as usize])
    }

    /// Runs a node's entry at the clock value `now`, for every clock value from there to `last`.
    fn run_between(
        &mut self,
        source: &Source,
        stimulus: u32,
        now: u32,
        last: u32,
    ) -> Result<(), Error> {
        let model = self.model;
        let allowed = |budget: Budget| model.bounds.budgets[budget as usize] != Some(0);
        let may_crash = allowed(Budget::Crashes);
        let takes = self.message(source.part, stimulus);
        for trigger in self.triggers(source, stimulus, now)?.0 {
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
            model.each_step(
                source.part,
                &source.slots,
                &trigger,
                now,
                may_crash,
                &mut |_, step| {
                    self.record(
                        source,
                        Label { takes, clock, charges, crashes, ..Label::default() },
                        now,
                        step,
                    )
                },
            )?;
        }
        Ok(())
    }

    /// Adds `step` to the entry that is being run, completing its `label`.
    fn record(
        &mut self,
        source: &Source,
        mut label: Label,
        now: u32,
        step: Step,
    ) -> Result<(), Error> {
        label.part = source.part;
        let mut next = source.state;
        match step.end {
            End::Disabled => return Ok(()),
            End::Failed(_) => label.fails = true,
            End::Done | End::Crashed => {
                label.crashes |= matches!(step.end, End::Crashed);
                next = step.state.map_or(next, |slots| self.number_state(source, slots));
                label.sends =
                    step.sends.into_iter().map(|sent| self.number_message(sent)).collect();
                if !step.emits.is_empty() {
                    label.emits = Some(self.emissions.number((source.part, now, step.emits)));
                }
            }
        }
        self.outcomes.push(Outcome { label: self.labels.number(label), next });
        within(
            self.outcomes.len() + self.messages.items().len(),
            self.max_items,
            "items in the chart",
        )
    }

    fn number_state(&mut self, source: &Source, slots: Vec<Value>) -> u32 {
        let states = &mut self.parts[source.part as usize].states;
        let mut numbers: Vec<u32> = states[source.state].to_vec();
        for ((number, old), new) in numbers.iter_mut().zip(&source.slots).zip(slots) {
            if new != *old {
                *number = self.values.number(new);
            }
        }
        states.find(numbers.as_slice()).unwrap_or_else(|| states.number(numbers.into()))
    }

    fn number_message(&mut self, message: Message) -> u32 {
        let inbox = &mut self.parts[message.recipient as usize].inbox;
        let number = self.messages.number(message);
        if number as usize == self.stimulus_of.len() {
            inbox.push(number);
            self.stimulus_of.push(inbox.len() as u32);
        }
        number
    }
}
