//! What one part does in one event. Budgets, deadlines and the network are the caller's concern.

use std::borrow::Cow;

use super::*;

/// A message in flight. The payload is the tuple of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Message {
    pub kind: u32,
    pub sender: u32,
    pub recipient: u32,
    pub payload: Value,
}

/// A message for the monitors.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Emission {
    pub kind: u32,
    pub payload: Value,
}

/// What makes a node take a step. All but `Deliver` come from [`Model::own_triggers`], and hold only
/// for the state and, if it was read, the clock given there.
#[derive(Clone, Debug)]
pub enum Trigger {
    Deliver(Message),
    Crash,
    Restart,
    Timer {
        position: u32,
        deadline: u64,
    },
    /// `failure` is that of the guard, or of the range after the last argument.
    Act {
        offer: u32,
        action: u32,
        arguments: Vec<Value>,
        failure: Option<Failure>,
    },
    Strand(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum End {
    #[default]
    Done,
    /// At a crashpoint. The step's state is already the crashed one.
    Crashed,
    Disabled,
    Failed(Failure),
}

/// All that a step did before it ended.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub end: End,
    /// The new state, unless nothing was written.
    pub state: Option<Vec<Value>>,
    pub sends: Vec<Message>,
    pub emits: Vec<Emission>,
    pub read_clock: bool,
    /// The number of outcomes of each `choose` and `crashpoint` that was met.
    pub options: Vec<u32>,
    /// The bytes of the code at which it ended, unless it is `Done`.
    pub stopped_at: Option<Span>,
}

/// Is given each step with its choices.
type Visit<'a> = &'a mut dyn FnMut(&[u32], Step) -> Result<(), Error>;

impl Model {
    /// Runs a node's `on start`.
    pub fn start(&self, node: u32) -> Result<Step, Error> {
        let node = &self.nodes[node as usize];
        let mut run = Run::new(self, &node.initial, 0);
        run.act_as(node.id);
        let start = self.roles[node.role as usize]
            .start
            .iter()
            .try_for_each(|start| run.perform(start, &[]).map(drop));
        run.finish(start)
    }

    /// All that a node may do by itself, whatever the budgets and deadlines, and whether finding
    /// that out read the clock.
    pub fn own_triggers(
        &self,
        node: u32,
        state: &[Value],
        now: u32,
    ) -> Result<(Vec<Trigger>, bool), Error> {
        let mut run = Run::new(self, state, now);
        let triggers = run.own_triggers(node).map_err(|stop| self.error(stop.open()))?;
        Ok((triggers, run.step.read_clock))
    }

    /// Whether a node is up with nothing left to do, and whether finding that out read the clock.
    pub fn at_rest(&self, node: u32, state: &[Value], now: u32) -> Result<(bool, bool), Error> {
        let (triggers, read_clock) = self.own_triggers(node, state, now)?;
        let rests = triggers.iter().all(|trigger| match trigger {
            Trigger::Timer { position, .. } => {
                self.armed(node, state, *position).is_some_and(|(timer, _)| timer.idle)
            }
            _ => matches!(trigger, Trigger::Crash),
        });
        Ok((rests, read_clock))
    }

    /// The declaration and the value of the armed timer at a position.
    pub fn armed<'a>(
        &self,
        node: u32,
        state: &'a [Value],
        position: u32,
    ) -> Option<(&Timer, &'a Value)> {
        let armed @ Value::Items(Kind::Timer(number), _) =
            state[TIMERS].items().get(2 * position as usize)?
        else {
            return None;
        };
        Some((
            &self.roles[self.nodes[node as usize].role as usize].timers[usize::from(*number)],
            armed,
        ))
    }

    /// The number of steps that a strand has taken.
    pub fn position(&self, strand: u32, state: &[Value]) -> u32 {
        let (_, locals) = self.locate(self.strand_list[strand as usize].id);
        state[locals - 1].clamped().map_or(0, |position| position as u32)
    }

    /// Takes one step. Choices past the end count as 0, and one out of range disables the step.
    pub fn step(
        &self,
        node: u32,
        state: &[Value],
        trigger: &Trigger,
        now: u32,
        choices: &[u32],
    ) -> Result<Step, Error> {
        let mut run = Run::new(self, state, now);
        run.choices = choices;
        let outcome = run.respond(node, trigger);
        run.finish(outcome)
    }

    /// Takes the step with every combination of choices, in lexicographic order.
    pub fn each_step(
        &self,
        node: u32,
        state: &[Value],
        trigger: &Trigger,
        now: u32,
        may_crash: bool,
        visit: Visit,
    ) -> Result<(), Error> {
        let (mut choices, since): (Vec<u32>, u64) = (Vec::new(), self.work.get());
        loop {
            let mut run = Run::new(self, state, now);
            (run.choices, run.may_crash) = (&choices, may_crash);
            let outcome = self.require_modest(since).and_then(|()| run.respond(node, trigger));
            let step: Step = run.finish(outcome)?;
            choices.resize(step.options.len(), 0);
            let open = choices
                .iter()
                .zip(&step.options)
                .rposition(|(choice, options)| choice + 1 < *options);
            visit(&choices, step)?;
            let Some(open) = open else { return Ok(()) };
            choices.truncate(open + 1);
            choices[open] += 1;
        }
    }

    /// Shows a step's emissions to the monitors, whose state is given.
    pub fn monitor(
        &self,
        state: &[Value],
        sender: u32,
        emits: &[Emission],
        now: u32,
    ) -> Result<Step, Error> {
        let mut run = Run::new(self, state, now);
        run.sender = sender;
        let outcome = emits.iter().try_for_each(|emission| {
            for (role, monitor) in
                (0..).zip(&self.roles).filter(|(_, role)| role.kind == GroupKind::Monitor)
            {
                if let Some(handler) = monitor.handlers.get(&emission.kind) {
                    run.act_as(NodeId { role, ..NodeId::default() });
                    run.perform(handler, emission.payload.items())?;
                }
            }
            run.charge(self.roles.len())
        });
        run.finish(outcome)
    }

    /// Bounds a task of many runs, which began when the model's work was `since`.
    pub(super) fn require_modest(&self, since: u64) -> Outcome {
        let most: u64 = self.limits.items;
        ensure!(self.work.get() - since <= most, Limit, "this expands to more than {most} items");
        Ok(())
    }
}

impl Run<'_> {
    fn own_triggers(&mut self, node: u32) -> Outcome<Vec<Trigger>> {
        let (model, node) = (self.model, &self.model.nodes[node as usize]);
        if !Model::is_up(&self.state) {
            return Ok(vec![Trigger::Restart]);
        }
        let mut triggers: Vec<Trigger> = Vec::from_iter((!node.reliable).then_some(Trigger::Crash));
        for (position, armed) in (0..).zip(self.state[TIMERS].items().chunks(2)) {
            triggers.push(Trigger::Timer { position, deadline: armed[1].clamped()?.max(0) as u64 });
        }
        for (number, strand) in (0..).zip(&model.strand_list) {
            if model.position(number, &self.state) < model.roles[strand.role as usize].length {
                triggers.push(Trigger::Strand(number));
            }
        }
        self.act_as(node.id);
        let (mut found, first): (Vec<Binding>, usize) = (Vec::new(), triggers.len());
        for (action, (_, routine)) in (0..).zip(&model.roles[node.role as usize].actions) {
            self.open(routine)?;
            self.expand(routine, 0, &mut found)?;
            for Binding { values: arguments, failure, .. } in found.drain(..) {
                let offer = (triggers.len() - first) as u32;
                triggers.push(Trigger::Act { offer, action, arguments, failure });
            }
        }
        Ok(triggers)
    }

    fn respond(&mut self, number: u32, trigger: &Trigger) -> Outcome {
        let (model, node) = (self.model, &self.model.nodes[number as usize]);
        let role = &model.roles[node.role as usize];
        ensure!(Model::is_up(&self.state) != matches!(trigger, Trigger::Restart), Disabled, "");
        self.act_as(node.id);
        match trigger {
            Trigger::Deliver(message) => {
                let Some(handler) = role.handlers.get(&message.kind) else {
                    halt!(Invalid, "a message has no handler")
                };
                self.sender = message.sender;
                self.perform(handler, message.payload.items())?;
            }
            Trigger::Crash if node.reliable => halt!(Disabled, ""),
            Trigger::Crash => self.crash(),
            Trigger::Restart => {
                self.state.to_mut()[UP] = Value::Bool(true);
                role.restart.iter().try_for_each(|restart| self.perform(restart, &[]).map(drop))?;
            }
            Trigger::Timer { position, .. } => {
                let Some((timer, armed)) = model.armed(number, &self.state, *position) else {
                    halt!(Disabled, "")
                };
                let armed: Value = armed.clone();
                self.disarm(armed.clone())?;
                self.perform(&timer.routine, armed.items())?;
            }
            Trigger::Act { failure: Some(Failure { at, end, message }), .. } => {
                return Err(Stop::new(Cause::Failed, message).within((*at, *end)));
            }
            Trigger::Act { action, arguments, .. } => {
                self.stack.extend_from_slice(arguments);
                self.perform(&role.actions[*action as usize].1, &[])?;
            }
            Trigger::Strand(strand) => {
                let position: u32 = model.position(*strand, &self.state);
                self.act_as(model.strand_list[*strand as usize].id);
                let group = &model.roles[self.me.role as usize];
                ensure!(position < group.length, Disabled, "");
                self.state.to_mut()[self.home.1 - 1] = Value::from(position + 1);
                self.perform(&group.actions[position as usize % group.actions.len()].1, &[])?;
            }
        }
        Ok(())
    }

    fn crash(&mut self) {
        let (node, state) = (&self.model.nodes[self.me.number as usize], self.state.to_mut());
        (state[UP], state[TIMERS]) = (Value::Bool(false), node.initial[TIMERS].clone());
        for (slot, field) in (FIELDS..).zip(&self.model.roles[node.role as usize].fields) {
            if field.storage == Storage::Volatile {
                state[slot] = node.initial[slot].clone();
            }
        }
    }

    #[inline]
    fn finish(&mut self, outcome: Outcome) -> Result<Step, Error> {
        if let Err(stop) = outcome {
            let (cause, failure) = stop.open();
            self.step.stopped_at = Some((failure.at, failure.end));
            self.step.end = match cause {
                Cause::Failed => End::Failed(failure),
                Cause::Disabled => End::Disabled,
                Cause::Crashed => End::Crashed,
                _ => return Err(self.model.error((cause, failure))),
            };
            if cause == Cause::Crashed {
                self.crash();
            }
        }
        if let Cow::Owned(written) = &mut self.state {
            self.step.state = Some(mem::take(written));
        }
        self.stack.clear();
        self.model.spare_stack.set(mem::take(&mut self.stack));
        Ok(mem::take(&mut self.step))
    }
}
