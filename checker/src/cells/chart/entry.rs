//! Running one entry of the chart.
//!
//! An entry must have a transition for each step that its state and stimulus allow, at any time and
//! with any choices. So each trigger is run with every list of choices, and at every clock value
//! unless that makes no difference. Only a budget of 0, or a deadline that is never reached, leaves
//! a step out. The order of numbering here is part of the certificate format.
//!
//! The code is run for one [`Occasion`] at a time, which gives a [`Script`], and the script is then
//! played on the entry's state. Where the [`memo`](super::memo) has the script, the code is not run
//! again. That changes no number, since all that a script names was numbered when it was made.

use std::cell::OnceCell;
use std::hash::Hash;

use murphy_formats::Result;
use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};

use super::memo::Occasion;
use super::script::{Line, Script};
use super::{
    Chart, ClockSpan, EmissionId, Emitted, Label, ObligationId, SlotValueId, StateId, StimulusId,
};
use crate::base::intern::Numbering;
use crate::base::meter::Meter;
use crate::cells::costs;
use crate::semantics::fairness::Obligation;
use crate::semantics::mph::{
    Accesses, Budget, End, Given, Message, Step, Timed, Trigger, UP, Value,
};

/// The state that an entry begins in.
pub(super) struct Beginning {
    /// The numbers of its slots' values.
    pub values: Vec<SlotValueId>,
    /// Whether it is a node that is up.
    is_up: bool,
    /// The values themselves, once some code has needed them.
    slots: OnceCell<Vec<Value>>,
}

/// The entry that is being run.
pub(super) struct ChartEntry<'a> {
    pub part: PartId,
    pub state: StateId,
    pub stimulus: StimulusId,
    pub begin: &'a Beginning,
}

impl<'a> ChartEntry<'a> {
    fn slots(&self, chart: &Chart) -> &'a [Value] {
        self.begin.slots.get_or_init(|| chart.slots(self.part, self.state))
    }
}

/// A script that is being written.
struct Draft<'a> {
    entry: &'a ChartEntry<'a>,
    accesses: &'a Accesses,
    /// The time at which its steps are run.
    now: u32,
    lines: Vec<Line>,
}

impl Chart<'_> {
    /// What the entries of one state begin in.
    pub(super) fn beginning(&self, part: PartId, state: StateId) -> Beginning {
        let values = self.parts[part].states[state].to_vec();
        let is_up = part != self.monitors() && self.values[values[UP]] == Value::Bool(true);
        Beginning { values, is_up, slots: OnceCell::new() }
    }

    /// Adds every transition of `entry`.
    pub(super) fn add_transitions(&mut self, entry: &ChartEntry) -> Result {
        let time = self.model.bounds.time;
        if time == 0 || entry.part == self.monitors() || !self.is_timed(entry)? {
            return self.each_occasion(entry, ClockSpan { first: 0, last: time }, Self::add_steps);
        }
        for now in 0..=time {
            self.each_occasion(entry, ClockSpan { first: now, last: now }, Self::add_steps)?;
        }
        Ok(())
    }

    /// Visits the occasions of `entry` during `span`: one for each source of a node's own moves, or
    /// else just one.
    #[inline]
    fn each_occasion(
        &mut self,
        entry: &ChartEntry,
        span: ClockSpan,
        mut visit: impl FnMut(&mut Self, &ChartEntry, &Occasion) -> Result,
    ) -> Result {
        let ChartEntry { part, stimulus, begin, .. } = *entry;
        let (model, work) = (self.model, costs::occasion_work(begin.values.len()));
        let occasion = Occasion { part, is_up: begin.is_up, stimulus, source: None, span };
        if part == self.monitors() || stimulus != StimulusId::OWN_MOVES {
            model.meter.spend(work)?;
            return visit(self, entry, &occasion);
        }
        for source in model.sources(part) {
            model.meter.spend(work)?;
            visit(self, entry, &Occasion { source: Some(source), ..occasion })?;
        }
        Ok(())
    }

    /// Whether a node's entry may depend on the clock. If nothing reads it at time 0, then nothing
    /// does at any time, since all else is the same.
    fn is_timed(&mut self, entry: &ChartEntry) -> Result<bool> {
        let mut is_timed = false;
        self.each_occasion(entry, ClockSpan { first: 0, last: 0 }, |chart, entry, occasion| {
            is_timed |= match chart.clock_readers.find(occasion, &entry.begin.values) {
                Some(known) => known,
                None => chart.reads_clock(entry, *occasion)?,
            };
            Ok(())
        })?;
        Ok(is_timed)
    }

    /// Runs a node's code at time 0, crashes included. The monitors may read the clock, so emitting
    /// counts as doing so.
    fn reads_clock(&mut self, entry: &ChartEntry, occasion: Occasion) -> Result<bool> {
        let (model, slots) = (self.model, entry.slots(self));
        let accesses = Accesses::new(slots.len());
        let given = Given { accesses: Some(&accesses), ..Given::default() };
        let Timed { value: triggers, mut read_clock } = self.triggers(entry, occasion, given)?;
        for trigger in &triggers {
            model.each_step_given(entry.part, slots, trigger, given, &mut |_, step| {
                read_clock |= step.read_clock || !step.emits.is_empty();
                model.meter.spend(costs::step_work(slots))
            })?;
        }
        let reads = accesses.into_reads();
        self.clock_readers.record(occasion, &entry.begin.values, &reads, &read_clock, 0);
        Ok(read_clock)
    }

    /// What may make the node take a step on this occasion.
    fn triggers(
        &self,
        entry: &ChartEntry,
        occasion: Occasion,
        given: Given,
    ) -> Result<Timed<Vec<Trigger>>> {
        let slots = entry.slots(self);
        self.model.meter.spend(costs::triggers_work(slots))?;
        let Some(message) = self.message(entry.part, entry.stimulus) else {
            return self.model.triggers_from(occasion.source, entry.part, slots, given);
        };
        let mut triggers = Vec::new();
        if occasion.is_up {
            triggers.push(Trigger::Deliver(self.messages[message].clone()));
        }
        Ok(Timed { value: triggers, read_clock: false })
    }

    /// Adds the transitions of one occasion.
    #[inline]
    fn add_steps(&mut self, entry: &ChartEntry, occasion: &Occasion) -> Result {
        let script = match self.scripts.find(occasion, &entry.begin.values) {
            Some(known) => known,
            None => self.run_code(entry, *occasion)?,
        };
        self.play(entry, &script)
    }

    /// Runs the code at the start of the occasion's span, throughout which its steps are the same.
    #[inline(never)]
    fn run_code(&mut self, entry: &ChartEntry, occasion: Occasion) -> Result<Script> {
        let (model, slots) = (self.model, entry.slots(self));
        let accesses = Accesses::new(slots.len());
        let given = Given {
            now: occasion.span.first,
            never_crashes: !model.bounds.allows(Budget::Crashes),
            notes_timers: self.names_obligations(),
            accesses: Some(&accesses),
            ..Given::default()
        };
        let mut draft = Draft { entry, accesses: &accesses, now: given.now, lines: Vec::new() };
        if entry.part == self.monitors() {
            let Emitted { node, now, list } = &self.emissions[EmissionId(entry.stimulus.0)];
            let step =
                model.monitor_given(slots, list, Given { now: *now, sender: *node, ..given })?;
            self.write_step(&mut draft, Label { part: entry.part, ..Label::default() }, step)?;
        } else {
            for trigger in self.triggers(entry, occasion, given)?.value {
                let Some(mut label) = self.label_of(entry, &trigger, occasion.span) else {
                    continue;
                };
                if self.names_obligations() {
                    let served = Obligation::of(model, entry.part, slots, &trigger);
                    label.serves = served.map(|it| self.number_obligation(it)).transpose()?;
                }
                model.each_step_given(entry.part, slots, &trigger, given, &mut |_, step| {
                    self.write_step(&mut draft, label.clone(), step)
                })?;
            }
        }
        let lines = draft.lines;
        let reads = accesses.into_reads();
        let script = self.script(&lines, &reads, slots.len());
        self.scripts.record(occasion, &entry.begin.values, &reads, &script, size_of_val(&*lines));
        Ok(script)
    }

    /// What the labels of a trigger's steps have in common, unless it cannot happen during `span`.
    fn label_of(
        &self,
        entry: &ChartEntry,
        trigger: &Trigger,
        mut span: ClockSpan,
    ) -> Option<Label> {
        let bounds = &self.model.bounds;
        let mut label = Label { part: entry.part, ..Label::default() };
        match *trigger {
            Trigger::Deliver(_) => label.takes = self.message(entry.part, entry.stimulus),
            Trigger::Crash => label.crashes = true,
            Trigger::Restart => label.charges = Some(Budget::Restarts),
            Trigger::Timer { deadline, .. } => {
                if deadline > span.last.into() {
                    return None;
                }
                span.first = span.first.max(deadline as u32);
                label.charges = Some(Budget::Timers);
            }
            Trigger::Act { .. } | Trigger::Strand(_) => {}
        }
        if label.crashes && !bounds.allows(Budget::Crashes) {
            return None;
        }
        if label.charges.is_some_and(|budget| !bounds.allows(budget)) {
            return None;
        }
        if span != (ClockSpan { first: 0, last: bounds.time }) {
            label.clock = Some(span);
        }
        Some(label)
    }

    /// Completes the `label` of the step that has just been run, and adds that step's lines.
    fn write_step(&mut self, draft: &mut Draft, mut label: Label, step: Step) -> Result {
        self.model.meter.spend(costs::step_work(draft.entry.slots(self)))?;
        label.crashes |= step.is_crashed();
        match step.end {
            End::Disabled { .. } => return Ok(()),
            End::Failed(_) => label.fails = true,
            End::Done | End::Crashed { .. } => {
                self.write_slots(draft, step.state.unwrap_or_default())?;
                label.sends.extend(step.sends.into_iter().map(|sent| self.number_message(sent)));
                for timer in step.timers {
                    let reset = Obligation::Timer { node: label.part, timer };
                    label.resets.push(self.number_obligation(reset)?);
                }
                label.resets.sort_unstable();
                label.resets.dedup();
                if !step.emits.is_empty() {
                    let emitted = Emitted { node: label.part, now: draft.now, list: step.emits };
                    let id =
                        number(&mut self.emissions, emitted, &self.meter, costs::emitted_bytes);
                    label.emits = Some(id);
                }
            }
        }
        let label = number(&mut self.labels, label, &self.meter, costs::label_bytes);
        draft.lines.push(Line::End(label));
        self.meter.borrow(size_of_val(&*draft.lines))
    }

    /// Adds a line for each slot that a step wrote, and numbers the values that are new.
    fn write_slots(&mut self, draft: &mut Draft, after: Vec<Value>) -> Result {
        let before = draft.entry.slots(self);
        for (slot, new) in after.into_iter().enumerate() {
            if !draft.accesses.is_written(slot) {
                continue;
            }
            let mut value = draft.entry.begin.values[slot];
            if new != before[slot] {
                // One small write is enough to have the whole value hashed.
                self.meter.spend(costs::value_work(&new))?;
                value = number(&mut self.values, new, &self.meter, costs::value_bytes);
            }
            draft.lines.push(Line::Write { slot: u32::at(slot), value });
        }
        Ok(())
    }

    fn number_obligation(&mut self, obligation: Obligation) -> Result<ObligationId> {
        self.meter.spend(costs::obligation_work(&obligation))?;
        Ok(number(&mut self.obligations, obligation, &self.meter, costs::obligation_bytes))
    }

    /// Numbers a message. A new one is a new stimulus of its recipient.
    pub(super) fn number_message(&mut self, message: Message) -> MessageId {
        let (recipient, known) = (message.recipient, self.messages.len());
        let id = number(&mut self.messages, message, &self.meter, costs::message_bytes);
        if self.messages.len() > known {
            self.parts[recipient].inbox.push(id);
        }
        id
    }
}

/// [`Numbering::number`], which also counts the `bytes` of an item that is new.
pub(super) fn number<I: Id, T: Clone + Eq + Hash>(
    table: &mut Numbering<I, T>,
    item: T,
    meter: &Meter,
    bytes: fn(&T) -> usize,
) -> I {
    let known = table.len();
    let id = table.number(item);
    if table.len() > known {
        meter.count_bytes(bytes(&table[id]));
    }
    id
}
