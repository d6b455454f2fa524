//! What follows a state, a stage at a time.

use std::ops::Range;

use murphy_checker::Error;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Budget, End, Failure, Step, Trigger};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Choices, Event};

use super::agenda::{Stage, Task};
use super::network::{Delivery, Repeats, Serial};
use super::{Finder, Hop, Origin, State, StateId};
use crate::walk::{is_due, own_event, with_choices};

/// What it costs to suppose something that the log does not show. A message usually arrives, and time
/// passes, so those are cheaper than what a node may or may not do.
const ARRIVAL_COST: u32 = 1;
const OWN_STEP_COST: u32 = 2;
const FAULT_COST: u32 = 2;

/// The ranks of the messages in a window. Each is four times as wide as the one before, so a message
/// that was lost long ago is tried only when much else has been.
fn ranks(window: u32) -> Range<usize> {
    let end: usize = 16 << (2 * window);
    if window == 0 { 0..end } else { end / 4..end }
}

/// Why a node takes a step.
#[derive(Clone, Copy)]
enum Prompt<'t> {
    Own(&'t Trigger),
    Message { delivery: Delivery, leaves_copy: bool },
}

/// One task, while it is being done.
struct Attempt {
    from: StateId,
    /// Whether it wants only one step, which gives a line.
    is_hasty: bool,
    has_advanced: bool,
    /// Whether a step lacked room under the bound `messages`.
    was_crowded: bool,
}

impl Attempt {
    fn is_done(&self) -> bool {
        self.is_hasty && self.has_advanced
    }
}

/// Which steps to try.
impl Finder<'_> {
    pub(super) fn perform(&mut self, task: Task) -> Result<(), Error> {
        let from: StateId = task.state;
        let is_hasty: bool = task.stage == Stage::Obvious;
        let mut attempt = Attempt { from, is_hasty, has_advanced: false, was_crowded: false };
        let next: Option<Task> = match task.stage {
            Stage::Obvious => {
                self.try_obvious(&mut attempt)?;
                Some(Task { stage: Stage::Window(0), ..task })
            }
            Stage::Window(window) => {
                let has_more: bool = self.try_window(&mut attempt, window)?;
                let stage = Stage::Window(window + 1);
                has_more.then_some(Task { stage, cost: task.cost + ARRIVAL_COST, ..task })
            }
        };
        if let Some(next) = next {
            self.agenda.add(self.states[from].cursor.explained, next);
        }
        Ok(())
    }

    /// Of several streams, the one that has got least far goes first, as it probably did in the run.
    fn try_obvious(&mut self, attempt: &mut Attempt) -> Result<(), Error> {
        let (log, state) = (self.log, &self.states[attempt.from]);
        let mut nodes: Vec<(u64, PartId)> = Vec::new();
        for (stream, lines) in log.streams.iter().enumerate() {
            if let Some(line) = log.next_line(&state.cursor, stream) {
                let share: u64 = (u64::from(state.cursor.read[stream]) << 32) / lines.len() as u64;
                nodes.push((share, line.node));
            }
        }
        nodes.sort_unstable();
        let (mut deliveries, _) = self.network.deliveries(state.flight, ranks(0));
        deliveries.retain(|delivery| !delivery.link.is_spent);
        for (_, node) in nodes {
            for &delivery in &deliveries {
                if self.network.messages[delivery.link.message].recipient == node {
                    self.try_prompt(
                        attempt,
                        node,
                        Prompt::Message { delivery, leaves_copy: false },
                    )?;
                }
            }
            self.try_own(attempt, node)?;
        }
        Ok(())
    }

    /// Says whether there are messages beyond the window.
    fn try_window(&mut self, attempt: &mut Attempt, window: u32) -> Result<bool, Error> {
        let flight = self.states[attempt.from].flight;
        let (deliveries, has_more) = self.network.deliveries(flight, ranks(window));
        for delivery in deliveries {
            let node: PartId = self.network.messages[delivery.link.message].recipient;
            self.try_prompt(attempt, node, Prompt::Message { delivery, leaves_copy: false })?;
            if self.network.repeats == Repeats::Beforehand {
                self.try_prompt(attempt, node, Prompt::Message { delivery, leaves_copy: true })?;
            }
        }
        if window == 0 {
            for node in self.model.nodes.ids() {
                self.try_own(attempt, node)?;
            }
            self.try_waiting(attempt.from, self.states[attempt.from].now.into(), 1);
        }
        // The oldest messages have been dropped to make room. It may have been any others.
        if attempt.was_crowded {
            for serial in self.network.oldest(flight) {
                self.try_drop(attempt.from, serial);
            }
        }
        Ok(has_more)
    }

    fn try_own(&mut self, attempt: &mut Attempt, node: PartId) -> Result<(), Error> {
        if attempt.is_done() {
            return Ok(());
        }
        let State { parts, now, .. } = &self.states[attempt.from];
        let now: u32 = *now;
        for trigger in self.model.own_triggers(node, &parts[node].slots, now)?.value {
            if is_due(&trigger, now) {
                self.try_prompt(attempt, node, Prompt::Own(&trigger))?;
            } else if let (Trigger::Timer { deadline, .. }, false) = (trigger, attempt.is_hasty) {
                self.try_waiting(attempt.from, deadline, 0);
            }
        }
        Ok(())
    }

    /// Advances the clock to `more` ticks after `time`.
    fn try_waiting(&mut self, from: StateId, time: u64, more: u64) {
        let Some(now) = u32::try_from(time + more).ok().filter(|&now| now <= self.bounds.time)
        else {
            return;
        };
        let before: &State = &self.states[from];
        let event = Event::AdvanceTime { ticks: now - before.now };
        let mut next = State { now, cost: before.cost + ARRIVAL_COST, ..before.clone() };
        if self.charge(&mut next, None, 1) {
            self.arrive(
                next,
                Origin::After(from, Hop { event: Some(event), ..Hop::default() }),
                None,
            );
        }
    }

    fn try_drop(&mut self, from: StateId, serial: Serial) {
        let mut next: State = self.states[from].clone();
        if self.charge(&mut next, Some(Budget::Drops), 1) {
            next.flight = self.network.without(next.flight, &[serial]);
            next.cost += FAULT_COST;
            self.arrive(
                next,
                Origin::After(from, Hop { dropped: vec![serial], ..Hop::default() }),
                None,
            );
        }
    }

    fn try_prompt(
        &mut self,
        attempt: &mut Attempt,
        node: PartId,
        prompt: Prompt,
    ) -> Result<(), Error> {
        if attempt.is_done() {
            return Ok(());
        }
        let delivered: Trigger;
        let trigger: &Trigger = match prompt {
            Prompt::Own(trigger) => trigger,
            Prompt::Message { delivery, .. } => {
                delivered = Trigger::Deliver(self.network.messages[delivery.link.message].clone());
                &delivered
            }
        };
        let state: &State = &self.states[attempt.from];
        let crashes: Option<u32> = self.bounds.budgets[Budget::Crashes];
        let may_crash =
            !attempt.is_hasty && crashes.is_none_or(|it| state.used[Budget::Crashes] < it);
        let (model, slots, now) = (self.model, state.parts[node].slots.clone(), state.now);
        model.each_step(node, &slots, trigger, now, may_crash, &mut |choices, step| {
            self.steps_tried += 1;
            if step.end.is_disabled() || attempt.is_done() {
                return Ok(());
            }
            let mark: usize = self.network.mark();
            if !self.try_step(attempt, node, prompt, choices, step)? {
                self.network.forget_since(mark);
            }
            Ok(())
        })
    }
}

/// What a step leads to. This follows `Cluster::apply`, which later replays the timeline.
impl Finder<'_> {
    /// Says whether it has kept a state.
    fn try_step(
        &mut self,
        attempt: &mut Attempt,
        node: PartId,
        prompt: Prompt,
        choices: &[u32],
        step: Step,
    ) -> Result<bool, Error> {
        let before: &State = &self.states[attempt.from];
        let mut cursor = before.cursor.clone();
        let stray = self.log.follow(&mut cursor, node, &step.emits).map(|it| (node, it.clone()));
        let advances: bool = cursor.explained > before.cursor.explained;
        let is_wanted: bool = match stray {
            Some(_) if attempt.is_hasty => false,
            Some(_) => cursor.explained > self.score || cursor == self.states[self.best].cursor,
            None => advances || !(attempt.is_hasty || self.is_idle(before, node, prompt, &step)),
        };
        if !is_wanted {
            return Ok(false);
        }

        let mut next = State { cursor, ..before.clone() };
        let Some(mut hop) = self.begin(&mut next, node, prompt, choices) else { return Ok(false) };
        let monitors: PartId = self.model.monitor_part();
        let watched: Step = match step.end {
            End::Failed(_) => Step { end: step.end.clone(), ..Step::default() },
            _ => self.model.monitor(&next.parts[monitors].slots, node, &step.emits, next.now)?,
        };
        match watched.end {
            End::Disabled { .. } => return Ok(false),
            End::Failed(_) if stray.is_some() => return Ok(false),
            End::Failed(failure) => return Ok(self.fail(next, attempt.from, hop, failure)),
            End::Done | End::Crashed { .. } => {}
        }
        if step.is_crashed() {
            next.cost += FAULT_COST;
            next.used[Budget::Crashes] += u32::from(self.bounds.budgets[Budget::Crashes].is_some());
        }
        if !self.make_room(attempt, &mut next, &mut hop, prompt, step.sends.len()) {
            return Ok(false);
        }
        for message in step.sends {
            next.flight = self.network.send(next.flight, message);
        }
        for (part, slots) in [(node, step.state), (monitors, watched.state)] {
            if let Some(slots) = slots {
                next.parts[part].replace(slots);
            }
        }
        if !advances {
            next.cost += if hop.delivered.is_some() { ARRIVAL_COST } else { OWN_STEP_COST };
        }
        let is_kept: bool = self.arrive(next, Origin::After(attempt.from, hop), stray);
        attempt.has_advanced |= is_kept;
        Ok(is_kept)
    }

    /// Whether a step can only use things up.
    fn is_idle(&self, state: &State, node: PartId, prompt: Prompt, step: &Step) -> bool {
        let may_unblock: bool = self.network.can_block && matches!(prompt, Prompt::Message { .. });
        !may_unblock
            && step.end == End::Done
            && step.sends.is_empty()
            && step.emits.is_empty()
            && step.state.as_ref().is_none_or(|slots| **slots == *state.parts[node].slots)
    }

    /// Pays for a step's event and for the faults that it needs, and takes its message.
    fn begin(
        &mut self,
        next: &mut State,
        node: PartId,
        prompt: Prompt,
        choices: &[u32],
    ) -> Option<Hop> {
        let mut hop = Hop::default();
        let event: Event = match prompt {
            Prompt::Own(trigger) => own_event(node, trigger),
            Prompt::Message { delivery, leaves_copy } => {
                let link = delivery.link;
                if link.is_spent && self.network.has_substitute(next.flight, link) {
                    return None;
                }
                if link.is_spent || leaves_copy {
                    next.cost += FAULT_COST;
                    self.charge(next, Some(Budget::Duplicates), 1).then_some(())?;
                }
                next.flight =
                    self.network.deliver(next.flight, delivery, leaves_copy, &mut hop.dropped);
                next.cost += u32::from(!hop.dropped.is_empty());
                self.charge(next, Some(Budget::Drops), hop.dropped.len()).then_some(())?;
                hop.delivered = Some(link);
                Event::Deliver { message: 0, choices: Choices::new() }
            }
        };
        self.charge(next, Cluster::budget(&event), 1).then_some(())?;
        Some(Hop { event: Some(with_choices(&event, choices)), ..hop })
    }

    /// Drops the oldest messages if the bound `messages` calls for that. Says whether it is then kept.
    fn make_room(
        &mut self,
        attempt: &mut Attempt,
        next: &mut State,
        hop: &mut Hop,
        prompt: Prompt,
        sends: usize,
    ) -> bool {
        let Some(most) = self.bounds.messages else { return true };
        // For a moment, a copy is in flight beside its original.
        let copies = usize::from(matches!(prompt, Prompt::Message { leaves_copy: true, .. }));
        let needed: usize = next.flight.live as usize + sends.max(copies);
        let excess: usize = needed.saturating_sub(most as usize);
        if excess == 0 {
            return true;
        }
        attempt.was_crowded = true;
        let mut dropped: Vec<Serial> = self.network.oldest(next.flight);
        dropped.retain(|&serial| hop.delivered.is_none_or(|link| link.serial != serial));
        dropped.truncate(excess);
        next.flight = self.network.without(next.flight, &dropped);
        next.cost += FAULT_COST;
        hop.dropped.extend(&dropped);
        dropped.len() == excess && self.charge(next, Some(Budget::Drops), excess)
    }

    /// Counts some events, which use `budget` if there is one. Says whether the bounds allow them.
    fn charge(&self, state: &mut State, budget: Option<Budget>, count: usize) -> bool {
        state.events += count as u64;
        if let Some(budget) = budget
            && let Some(most) = self.bounds.budgets[budget]
        {
            state.used[budget] += count as u32;
            if state.used[budget] > most {
                return false;
            }
        }
        self.bounds.events.is_none_or(|most| state.events <= most)
    }

    /// Notes a step that fails, if none has got further. Says whether it did.
    fn fail(&mut self, state: State, from: StateId, hop: Hop, failure: Failure) -> bool {
        let known = self.failure.as_ref().map(|(end, _)| self.states[*end].cursor.explained);
        let is_further: bool = Some(state.cursor.explained) > known;
        if is_further {
            self.failure = Some((self.keep(state, Origin::After(from, hop)), failure));
        }
        is_further
    }
}
