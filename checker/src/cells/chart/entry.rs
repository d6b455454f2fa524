//! Running one entry of the chart.
//!
//! An entry must have a transition for each step that its state and stimulus allow, at any time and
//! with any choices. So each trigger is run with every list of choices, and at every clock value
//! unless that makes no difference. Only a budget of 0, or a deadline that is never reached, leaves
//! a step out. The order of numbering here is part of the certificate format.

use std::hash::Hash;

use murphy_formats::Result;
use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};

use super::{Chart, ClockSpan, EmissionId, Emitted, Label, StateId, StimulusId, Transition};
use crate::base::intern::Numbering;
use crate::base::meter::Meter;
use crate::cells::costs;
use crate::semantics::mph::{Budget, End, Message, Model, Step, Timed, Trigger, Value};

/// The entry that is being run.
pub(super) struct ChartEntry<'a> {
    pub part: PartId,
    pub state: StateId,
    pub stimulus: StimulusId,
    /// The slots of `state`.
    pub slots: &'a [Value],
}

impl Chart<'_> {
    /// Adds every transition of `entry`.
    pub(super) fn add_transitions(&mut self, entry: &ChartEntry) -> Result {
        if entry.part == self.monitors() {
            let Emitted { node, now, list } = &self.emissions[EmissionId(entry.stimulus.0)];
            let step = self.model.monitor(entry.slots, *node, list, *now)?;
            return self.add_step(entry, Label { part: entry.part, ..Label::default() }, 0, step);
        }
        let time = self.model.bounds.time;
        if time == 0 || !self.is_timed(entry)? {
            return self.run_during(entry, ClockSpan { first: 0, last: time });
        }
        for now in 0..=time {
            self.run_during(entry, ClockSpan { first: now, last: now })?;
        }
        Ok(())
    }

    /// Whether a node's entry may depend on the clock. If nothing reads it at time 0, then nothing
    /// does at any time, since all else is the same. The monitors may read it, so emitting counts.
    fn is_timed(&self, entry: &ChartEntry) -> Result<bool> {
        let triggers = self.triggers(entry, 0)?;
        let mut is_timed = triggers.read_clock;
        let (now, may_crash) = (0, true);
        for trigger in &triggers.value {
            let mut inspect = |_: &[u32], step: Step| {
                is_timed |= step.read_clock || !step.emits.is_empty();
                self.model.meter.spend(costs::step_work(entry.slots))
            };
            self.model.each_step(entry.part, entry.slots, trigger, now, may_crash, &mut inspect)?;
        }
        Ok(is_timed)
    }

    /// What may make the node take a step.
    fn triggers(&self, entry: &ChartEntry, now: u32) -> Result<Timed<Vec<Trigger>>> {
        self.model.meter.spend(costs::triggers_work(entry.slots))?;
        let Some(message) = self.message(entry.part, entry.stimulus) else {
            return self.model.own_triggers(entry.part, entry.slots, now);
        };
        let mut triggers = Vec::new();
        if Model::is_up(entry.slots) {
            triggers.push(Trigger::Deliver(self.messages[message].clone()));
        }
        Ok(Timed { value: triggers, read_clock: false })
    }

    /// Runs a node's entry at the start of `span`, throughout which its steps are the same.
    fn run_during(&mut self, entry: &ChartEntry, span: ClockSpan) -> Result {
        let (model, now) = (self.model, span.first);
        let may_crash = model.bounds.allows(Budget::Crashes);
        for trigger in self.triggers(entry, now)?.value {
            let Some(label) = self.label_of(entry, &trigger, span) else { continue };
            let mut add = |_: &[u32], step: Step| self.add_step(entry, label.clone(), now, step);
            model.each_step(entry.part, entry.slots, &trigger, now, may_crash, &mut add)?;
        }
        Ok(())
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

    /// Completes the `label` of a step that was taken at time `now`, and adds its transition.
    fn add_step(&mut self, entry: &ChartEntry, mut label: Label, now: u32, step: Step) -> Result {
        self.model.meter.spend(costs::step_work(entry.slots))?;
        let mut next = entry.state;
        match step.end {
            End::Disabled { .. } => return Ok(()),
            End::Failed(_) => label.fails = true,
            End::Done | End::Crashed { .. } => {
                label.crashes |= step.end.is_crashed();
                if let Some(slots) = step.state {
                    next = self.number_state(entry, slots)?;
                }
                label.sends.extend(step.sends.into_iter().map(|sent| self.number_message(sent)));
                if !step.emits.is_empty() {
                    let emitted = Emitted { node: entry.part, now, list: step.emits };
                    let id =
                        number(&mut self.emissions, emitted, &self.meter, costs::emitted_bytes);
                    label.emits = Some(id);
                }
            }
        }
        let label = number(&mut self.labels, label, &self.meter, costs::label_bytes);
        self.transitions.push(Transition { label, next });
        self.meter.hold(size_of::<Transition>())
    }

    /// Numbers the state that a step of `entry` has written, and first the values that it changed.
    fn number_state(&mut self, entry: &ChartEntry, written: Vec<Value>) -> Result<StateId> {
        let states = &mut self.parts[entry.part].states;
        let mut state = states[entry.state].to_vec();
        for ((id, old), new) in state.iter_mut().zip(entry.slots).zip(written) {
            if new != *old {
                // One small write is enough to have the whole value hashed.
                self.meter.spend(costs::value_work(&new))?;
                *id = number(&mut self.values, new, &self.meter, costs::value_bytes);
            }
        }
        match states.find(state.as_slice()) {
            Some(known) => Ok(known),
            None => Ok(number(states, state.into(), &self.meter, costs::state_bytes)),
        }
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
