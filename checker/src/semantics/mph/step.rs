//! What one part does in one event. Budgets, deadlines and the network are the caller's concern.

use super::*;

/// A message in flight. The payload is the tuple of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Message {
    pub kind: MessageKind,
    pub sender: PartId,
    pub recipient: PartId,
    pub payload: Value,
}

/// A message for the monitors.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Emission {
    pub kind: MessageKind,
    pub payload: Value,
}

/// What makes a node take a step. All but `Deliver` come from [`Model::own_triggers`], and hold only
/// for the state and, if it was read, the clock given there.
///
/// The `failure` of an `Act` is that of the guard, or of the range after the last argument.
#[derive(Clone, Debug)]
pub enum Trigger {
    Deliver(Message),
    Crash,
    Restart,
    Timer { position: u32, deadline: u64 },
    Act { offer: u32, action: u32, arguments: Vec<Value>, failure: Option<Failure> },
    Strand(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum End {
    #[default]
    Done,
    /// At a crashpoint. The step's state is already the crashed one.
    Crashed {
        at: murphy_formats::text::Span,
    },
    Disabled {
        at: Option<murphy_formats::text::Span>,
    },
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
}

/// What was found out about a state, and whether that read the clock.
pub struct Timed<T> {
    pub value: T,
    pub read_clock: bool,
}

impl End {
    pub fn is_disabled(&self) -> bool {
        matches!(self, Self::Disabled { .. })
    }

    pub fn is_crashed(&self) -> bool {
        matches!(self, Self::Crashed { .. })
    }
}

impl Model {
    /// Runs a node's `on start`.
    pub fn start(&self, node: PartId) -> Result<Step> {
        let Node { id, initial, .. } = &self.nodes[node];
        Run::new(self, initial, Given::default()).finish(|run| run.handle(*id, START, &[]))
    }

    /// All that a node may do by itself, whatever the budgets and deadlines.
    pub fn own_triggers(
        &self,
        node: PartId,
        state: &[Value],
        now: u32,
    ) -> Result<Timed<Vec<Trigger>>> {
        let mut run = Run::new(self, state, Given { now, ..Given::default() });
        let triggers = run.own_triggers(node).map_err(|stop| self.error(stop.open()))?;
        Ok(Timed { value: triggers, read_clock: run.step.read_clock })
    }

    /// Whether a node is up with nothing left to do.
    pub fn at_rest(&self, node: PartId, state: &[Value], now: u32) -> Result<Timed<bool>> {
        let Timed { value: triggers, read_clock } = self.own_triggers(node, state, now)?;
        let is_idle = |position| self.armed(node, state, position).is_some_and(|(it, _)| it.idle);
        let rests = triggers.iter().all(|trigger| match trigger {
            Trigger::Timer { position, .. } => is_idle(*position),
            _ => matches!(trigger, Trigger::Crash),
        });
        Ok(Timed { value: rests, read_clock })
    }

    /// The declaration and the value of the armed timer at a position.
    pub fn armed(&self, node: PartId, state: &[Value], position: u32) -> Option<(&Timer, Value)> {
        let armed: &Value = state[TIMERS].items().get(2 * position as usize)?;
        let Compound::Timer(number) = armed.kind() else { return None };
        Some((&self.role(self.nodes[node].id).timers[usize::from(number)], armed.clone()))
    }

    /// The number of steps that a strand has taken.
    pub fn position(&self, strand: u32, state: &[Value]) -> u32 {
        let locals = self.locate(self.strand_list[strand as usize].id).first_slot;
        state[locals - 1].clamped().map_or(0, |position| position as u32)
    }

    /// Takes one step. A choice that is out of range disables it.
    pub fn step(&self, node: PartId, state: &[Value], by: &Trigger, given: Given) -> Result<Step> {
        Run::new(self, state, given).finish(|run| run.respond(node, by))
    }

    /// Takes the step with every combination of choices, in lexicographic order.
    pub fn each_step(
        &self,
        node: PartId,
        state: &[Value],
        trigger: &Trigger,
        now: u32,
        may_crash: bool,
        visit: &mut dyn FnMut(&[u32], Step) -> Result,
    ) -> Result {
        let (mut choices, since, never_crashes) =
            (Vec::<u32>::new(), self.meter.work(), !may_crash);
        loop {
            within(self.meter.work() - since, self.limits.items, "items in one event's choices")?;
            let given = Given { now, choices: &choices, never_crashes, ..Given::default() };
            let step = Run::new(self, state, given).finish(|run| run.respond(node, trigger))?;
            choices.resize(step.options.len(), 0);
            let open = (0..choices.len()).rfind(|&at| choices[at] + 1 < step.options[at]);
            visit(&choices, step)?;
            let Some(open) = open else { return Ok(()) };
            choices.truncate(open + 1);
            choices[open] += 1;
        }
    }

    /// Shows what a node emitted to the monitors, whose state is given.
    pub fn monitor(
        &self,
        state: &[Value],
        by: PartId,
        emits: &[Emission],
        now: u32,
    ) -> Result<Step> {
        Run::new(self, state, Given { now, sender: by, ..Given::default() }).finish(|run| {
            for Emission { kind, payload } in emits {
                for role in self.roles.ids().filter(|role| self.is_monitor(*role)) {
                    run.handle(NodeId { role, ..NodeId::default() }, kind.0, payload.items())?;
                }
                run.charge(self.roles.len())?;
            }
            Ok(())
        })
    }
}

impl Run<'_> {
    fn own_triggers(&mut self, node: PartId) -> Outcome<Vec<Trigger>> {
        let (model, role) = (self.model, self.act_as(self.model.nodes[node].id));
        if !Model::is_up(&self.state) {
            return Ok(vec![Trigger::Restart]);
        }
        let mut triggers = Vec::from_iter((role.kind == GroupKind::Node).then_some(Trigger::Crash));
        for (position, armed) in (0..).zip(self.state[TIMERS].items().chunks(2)) {
            triggers.push(Trigger::Timer { position, deadline: armed[1].clamped()?.max(0) as u64 });
        }
        for (number, strand) in (0..).zip(&model.strand_list) {
            let unfinished = model.position(number, &self.state) < model.role(strand.id).length;
            triggers.extend(unfinished.then_some(Trigger::Strand(number)));
        }
        let (mut found, mut offers) = (Vec::<Instance>::new(), 0..);
        for (action, Action { routine, .. }) in (0..).zip(&role.actions) {
            self.open(routine)?;
            self.expand(routine, 0, &mut found)?;
            for (Instance { values, failure, .. }, offer) in found.drain(..).zip(&mut offers) {
                triggers.push(Trigger::Act { offer, action, arguments: values, failure });
            }
        }
        Ok(triggers)
    }

    /// Runs the handler that a node or monitor has for a message, `START` or `RESTART`, if any.
    fn handle(&mut self, id: NodeId, kind: u32, arguments: &[Value]) -> Outcome {
        let handler: Option<&Routine> = self.act_as(id).handlers.get(&kind);
        handler.map_or(Ok(()), |handler| self.perform(handler, arguments).map(drop))
    }

    fn respond(&mut self, node: PartId, trigger: &Trigger) -> Outcome {
        let (model, id) = (self.model, self.model.nodes[node].id);
        let role: &Role = self.act_as(id);
        ensure!(Model::is_up(&self.state) != matches!(trigger, Trigger::Restart), Disabled, "");
        match trigger {
            Trigger::Deliver(message) => {
                let handler: Option<&Routine> = role.handlers.get(&message.kind.0);
                let Some(handler) = handler else { halt!(Invalid, "a message has no handler") };
                self.given.sender = message.sender;
                self.perform(handler, message.payload.items()).map(drop)
            }
            Trigger::Crash if role.kind != GroupKind::Node => halt!(Disabled, ""),
            Trigger::Crash => {
                self.crash();
                Ok(())
            }
            Trigger::Restart => {
                self.state.to_mut()[UP] = Value::Bool(true);
                self.handle(id, RESTART, &[])
            }
            Trigger::Timer { position, .. } => {
                let armed = model.armed(node, &self.state, *position);
                let Some((timer, armed)) = armed else { halt!(Disabled, "") };
                self.set_timer(&armed, &[])?;
                self.perform(&timer.routine, armed.items()).map(drop)
            }
            Trigger::Act { failure: Some(failure), .. } => {
                Err(Stop::new(Cause::Failed, &*failure.message)
                    .within((failure.span.start, failure.span.end)))
            }
            Trigger::Act { action, arguments, .. } => {
                self.stack.extend_from_slice(arguments);
                self.perform(&role.actions[*action as usize].routine, &[]).map(drop)
            }
            Trigger::Strand(strand) => {
                let position: u32 = model.position(*strand, &self.state);
                let group: &Role = self.act_as(model.strand_list[*strand as usize].id);
                ensure!(position < group.length, Disabled, "");
                self.state.to_mut()[self.frame.home.first_slot - 1] = Value::from(position + 1);
                self.perform(&group.actions[position as usize % group.actions.len()].routine, &[])
                    .map(drop)
            }
        }
    }

    pub fn crash(&mut self) {
        let (node, state) = (&self.model.nodes[PartId(self.frame.me.number)], self.state.to_mut());
        (state[UP], state[TIMERS]) = (Value::Bool(false), node.initial[TIMERS].clone());
        for (slot, field) in (FIELDS..).zip(&self.model.role(node.id).fields) {
            if field.storage == Storage::Volatile {
                state[slot] = node.initial[slot].clone();
            }
        }
    }

    /// Runs `body` as the whole of a step.
    fn finish(mut self, body: impl FnOnce(&mut Self) -> Outcome) -> Result<Step> {
        self.stack = self.model.spare_stack.take();
        if let Err(failure) = body(&mut self).map_err(Stop::open) {
            self.step.end = match failure.cause {
                Cause::Failed => End::Failed(failure.failure()),
                Cause::Disabled => End::Disabled { at: (failure.end != 0).then(|| failure.span()) },
                Cause::Crashed => End::Crashed { at: failure.span() },
                _ => return Err(self.model.error(failure)),
            };
        }
        self.stack.clear();
        self.model.spare_stack.set(self.stack);
        self.step.state = if let Cow::Owned(written) = self.state { Some(written) } else { None };
        Ok(self.step)
    }
}
