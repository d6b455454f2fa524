//! What one part does in one event.
//!
//! A step depends only on the part's slots, its trigger, the clock and its choices, which is what
//! lets a chart tabulate it. Budgets, deadlines and the network are the caller's concern.

use murphy_formats::ids::PartId;
use murphy_formats::mph::GroupKind;
use murphy_formats::text::Span;
use murphy_formats::timeline::{Choices, Event};
use murphy_formats::{Result, within};

use super::code::Routine;
use super::costs;
use super::evaluate::{Candidates, Execution, Given};
use super::model::{MessageKind, Model, Role, TIMERS, Timer, UP};
use super::stop::{Cause, Evaluated, Failure, Stop};
use super::value::{Compound, NodeId, Value};

/// A message from one node to another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Message {
    /// Its declaration.
    pub kind: MessageKind,
    /// The node that sent it.
    pub sender: PartId,
    /// The node that it is for.
    pub recipient: PartId,
    /// The tuple of its arguments.
    pub payload: Value,
}

/// A message for the monitors.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Emission {
    /// Its declaration.
    pub kind: MessageKind,
    /// The tuple of its arguments.
    pub payload: Value,
}

/// What makes a node take a step. All but `Deliver` come from [`Model::own_triggers`], and hold only
/// for the slots that were given there and, if it was read, for that clock.
#[derive(Clone, Debug)]
pub enum Trigger {
    /// A message arrives.
    Deliver(Message),
    /// The node crashes.
    Crash,
    /// The node comes back up.
    Restart,
    /// A timer fires.
    Timer {
        /// Its position among the armed timers.
        position: u32,
        /// The earliest time at which it may.
        deadline: u64,
    },
    /// The node takes an action.
    Act {
        /// Its position among all the node's `Act` triggers.
        offer: u32,
        /// The action's position in its role.
        action: u32,
        /// The arguments. If a range failed, those before it.
        arguments: Vec<Value>,
        /// How the guard or a range failed, in which case the step fails in the same way.
        failure: Option<Failure>,
    },
    /// The strand with this number takes its next step.
    Strand(u32),
}

impl Trigger {
    /// The event by which `node` responds to this trigger, which must be one of its own.
    pub fn own_event(&self, PartId(node): PartId, choices: Choices) -> Event {
        match *self {
            Self::Crash => Event::Crash { node },
            Self::Restart => Event::Restart { node, choices },
            Self::Timer { position, .. } => Event::FireTimer { node, timer: position, choices },
            Self::Act { offer, .. } => Event::Act { node, offer, choices },
            Self::Strand(strand) => Event::Step { strand },
            Self::Deliver(_) => unreachable!("a delivery is no node's own trigger"),
        }
    }
}

/// Where some of a node's own triggers come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// Its restart or its crash, and its timers.
    FaultsAndTimers,
    /// The strand with this number.
    Strand(u32),
    /// The action at this position in its role.
    Action(u32),
}

/// How a step ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum End {
    /// It ran to its end.
    #[default]
    Done,
    /// The node crashed on the way. The step's state is already the crashed one.
    Crashed {
        /// The crashpoint.
        at: Span,
    },
    /// It cannot be taken.
    Disabled {
        /// The false `assume` or the impossible choice, unless the trigger itself does not apply.
        at: Option<Span>,
    },
    /// It failed.
    Failed(Failure),
}

impl End {
    /// Whether the step cannot be taken.
    pub fn is_disabled(&self) -> bool {
        matches!(self, Self::Disabled { .. })
    }
}

/// All that a step did before it ended.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// How it ended.
    pub end: End,
    /// The part's new slots, unless nothing was written.
    pub state: Option<Vec<Value>>,
    /// What it sent, in order.
    pub sends: Vec<Message>,
    /// What it emitted, in order.
    pub emits: Vec<Emission>,
    /// The timers that it fired, armed or cancelled, if it was [asked to note](Given::notes_timers) them.
    pub timers: Vec<Value>,
    /// Whether it read the clock. If not, it is the same at any time.
    pub read_clock: bool,
    /// The number of outcomes of each `choose` and `crashpoint` that it met.
    pub options: Vec<u32>,
    /// The crashpoint at which the node crashed, even if `on crash` then failed.
    pub crashpoint: Option<Span>,
}

impl Step {
    /// Whether it ended at a crashpoint, and so needs one of `crashes`.
    pub fn is_crashed(&self) -> bool {
        self.crashpoint.is_some()
    }
}

/// Something that was found out about a node at one time.
#[derive(Clone, Debug)]
pub struct Timed<T> {
    /// What was found.
    pub value: T,
    /// Whether that read the clock. If not, it is the same at any time.
    pub read_clock: bool,
}

/// What a node may do.
impl Model {
    /// All that a node may do by itself, whatever the budgets and deadlines.
    pub fn own_triggers(
        &self,
        node: PartId,
        state: &[Value],
        now: u32,
    ) -> Result<Timed<Vec<Trigger>>> {
        self.triggers_from(self.sources(node), node, state, Given { now, ..Given::default() })
    }

    /// All the sources of a node's own triggers, in the order of those.
    pub fn sources(&self, node: PartId) -> impl Iterator<Item = Source> + use<> {
        let strands = (0..numbered(self.strand_list.len())).map(Source::Strand);
        let actions = 0..numbered(self.role(self.nodes[node].id).actions.len());
        [Source::FaultsAndTimers].into_iter().chain(strands).chain(actions.map(Source::Action))
    }

    /// The triggers that come from `sources`. Offers are numbered among these alone.
    pub fn triggers_from(
        &self,
        sources: impl IntoIterator<Item = Source>,
        node: PartId,
        state: &[Value],
        given: Given,
    ) -> Result<Timed<Vec<Trigger>>> {
        let mut run = Execution::new(self, state, given);
        let role = run.act_as(self.nodes[node].id);
        let mut triggers = Vec::new();
        for source in sources {
            run.add_triggers(role, source, &mut triggers).map_err(|stop| self.error(stop))?;
        }
        Ok(Timed { value: triggers, read_clock: run.step.read_clock })
    }

    /// Whether a node is up, with only idle timers armed and no action on offer.
    pub fn at_rest(&self, node: PartId, state: &[Value], now: u32) -> Result<Timed<bool>> {
        let Timed { value: triggers, read_clock } = self.own_triggers(node, state, now)?;
        let rests = triggers.iter().all(|trigger| match trigger {
            Trigger::Crash => true,
            Trigger::Timer { position, .. } => {
                self.armed(node, state, *position).is_some_and(|(timer, _)| timer.idle)
            }
            Trigger::Deliver(_) | Trigger::Restart | Trigger::Act { .. } | Trigger::Strand(_) => {
                false
            }
        });
        Ok(Timed { value: rests, read_clock })
    }

    /// The declaration and the value of the armed timer at a position.
    pub fn armed(&self, node: PartId, state: &[Value], position: u32) -> Option<(&Timer, Value)> {
        self.armed_among(node, &state[TIMERS], position)
    }

    fn armed_among(&self, node: PartId, timers: &Value, position: u32) -> Option<(&Timer, Value)> {
        let [armed, _deadline] = timers.entries().get(position as usize)?;
        let Compound::Timer(declaration) = armed.compound() else { return None };
        let timers = &self.role(self.nodes[node].id).timers;
        Some((&timers[usize::from(declaration)], armed.clone()))
    }

    /// The number of steps that a strand has taken.
    pub fn position(&self, strand: u32, state: &[Value]) -> u32 {
        steps_taken(&state[self.counter_slot(strand)])
    }

    fn counter_slot(&self, strand: u32) -> usize {
        self.locate(self.strand_list[strand as usize].id).counter_slot()
    }
}

/// The number in a strand's counter.
fn steps_taken(counter: &Value) -> u32 {
    counter.clamped().map_or(0, |taken| taken as u32)
}

/// Taking steps.
impl Model {
    /// Runs a node's `on start`. Choices past the end count as 0.
    pub fn start(&self, node: PartId, choices: &[u32]) -> Result<Step> {
        let given = Given { choices, ..Given::default() };
        Execution::new(self, &self.nodes[node].initial, given).into_step(|run| run.start(node))
    }

    /// Runs it with every combination of choices, as [`each_step`](Self::each_step) does.
    pub fn each_start(
        &self,
        node: PartId,
        visit: &mut dyn FnMut(&[u32], Step) -> Result,
    ) -> Result {
        self.each_run(&self.nodes[node].initial, Given::default(), |run| run.start(node), visit)
    }

    /// Takes one step. A choice that is out of range disables it.
    pub fn step(
        &self,
        node: PartId,
        state: &[Value],
        trigger: &Trigger,
        given: Given,
    ) -> Result<Step> {
        Execution::new(self, state, given).into_step(|run| run.respond(node, trigger))
    }

    /// Takes the step with every combination of choices, in lexicographic order.
    ///
    /// None is missed, because a step is determined by its choices. Each run takes the first
    /// outcome wherever it is given no choice, and the next run differs from it at the last choice
    /// that has an outcome left.
    pub fn each_step(
        &self,
        node: PartId,
        state: &[Value],
        trigger: &Trigger,
        now: u32,
        may_crash: bool,
        visit: &mut dyn FnMut(&[u32], Step) -> Result,
    ) -> Result {
        let given = Given { now, never_crashes: !may_crash, ..Given::default() };
        self.each_step_given(node, state, trigger, given, visit)
    }

    /// The same, with all that is `given` but its choices.
    pub fn each_step_given(
        &self,
        node: PartId,
        state: &[Value],
        trigger: &Trigger,
        given: Given,
        visit: &mut dyn FnMut(&[u32], Step) -> Result,
    ) -> Result {
        self.each_run(state, given, |run| run.respond(node, trigger), visit)
    }

    fn each_run(
        &self,
        state: &[Value],
        given: Given,
        body: impl Fn(&mut Execution) -> Evaluated,
        visit: &mut dyn FnMut(&[u32], Step) -> Result,
    ) -> Result {
        let began = self.meter.work();
        let candidates = Candidates::default();
        let mut choices: Vec<u32> = Vec::new();
        loop {
            within(self.work_since(began), self.limits.items, "items in one event's choices")?;
            let mut run = Execution::new(self, state, Given { choices: &choices, ..given });
            run.candidates = Some(&candidates);
            let step = run.into_step(&body)?;
            choices.resize(step.options.len(), 0);
            let has_outcome_left = |at: &usize| choices[*at].strict_add(1) < step.options[*at];
            let last_open = (0..choices.len()).rfind(has_outcome_left);
            visit(&choices, step)?;
            let Some(last_open) = last_open else { return Ok(()) };
            let next_outcome = choices[last_open].strict_add(1);
            choices.truncate(last_open);
            choices.push(next_outcome);
            candidates.forget_after(last_open);
        }
    }

    /// Shows what `sender` emitted to the monitors, whose slots are given: emission by emission,
    /// and each to the monitors in the order of their declarations.
    pub fn monitor(
        &self,
        state: &[Value],
        sender: PartId,
        emits: &[Emission],
        now: u32,
    ) -> Result<Step> {
        self.monitor_given(state, emits, Given { now, sender, ..Given::default() })
    }

    /// The same, with the sender and the clock as they are `given`.
    pub fn monitor_given(&self, state: &[Value], emits: &[Emission], given: Given) -> Result<Step> {
        Execution::new(self, state, given).into_step(|run| {
            for emission in emits {
                for role in self.roles.ids().filter(|role| self.is_monitor(*role)) {
                    let monitor = run.act_as(NodeId::of_monitor(role));
                    run.handle(monitor.handlers.get(&emission.kind), emission.payload.items())?;
                }
                run.charge(costs::emission(self.roles.len()))?;
            }
            Ok(())
        })
    }
}

/// The number of a timer, strand, action or offer, from its position in its list.
fn numbered(position: usize) -> u32 {
    u32::try_from(position).expect("no list of triggers that fits in memory is so long")
}

impl Execution<'_> {
    /// Adds the triggers that come from one source, for the node whose code runs.
    fn add_triggers(
        &mut self,
        role: &Role,
        source: Source,
        triggers: &mut Vec<Trigger>,
    ) -> Evaluated {
        match source {
            Source::FaultsAndTimers if !self.state.is_up() => triggers.push(Trigger::Restart),
            Source::Strand(_) | Source::Action(_) if !self.state.is_up() => {}
            Source::FaultsAndTimers => {
                if role.kind == GroupKind::Node {
                    triggers.push(Trigger::Crash);
                }
                let timers = self.state.get(TIMERS).entries();
                for (position, [_timer, deadline]) in timers.iter().enumerate() {
                    // A negative delay can put a deadline before time began.
                    let deadline = u64::try_from(deadline.clamped()?).unwrap_or(0);
                    triggers.push(Trigger::Timer { position: numbered(position), deadline });
                }
            }
            Source::Strand(strand) => {
                let group = self.model.role(self.model.strand_list[strand as usize].id);
                if steps_taken(self.state.get(self.model.counter_slot(strand))) < group.length {
                    triggers.push(Trigger::Strand(strand));
                }
            }
            Source::Action(action) => self.offer_action(role, action, triggers)?,
        }
        Ok(())
    }

    /// Adds a trigger for each list of an action's arguments whose guard passes or fails.
    fn offer_action(&mut self, role: &Role, action: u32, triggers: &mut Vec<Trigger>) -> Evaluated {
        let routine = &role.actions[action as usize].routine;
        let mut found = Vec::new();
        self.open(routine)?;
        self.expand(routine, 0, &mut found)?;
        for expansion in found {
            let offer = match triggers.last() {
                Some(Trigger::Act { offer, .. }) => offer.strict_add(1),
                _ => 0,
            };
            let (arguments, failure) = (expansion.values, expansion.failure);
            triggers.push(Trigger::Act { offer, action, arguments, failure });
        }
        Ok(())
    }

    fn start(&mut self, node: PartId) -> Evaluated {
        let role = self.act_as(self.model.nodes[node].id);
        self.handle(role.on_start.as_ref(), &[])
    }

    /// A node's whole step: the trigger's own code, a crash if there is one, and then each `ensure`.
    fn respond(&mut self, node: PartId, trigger: &Trigger) -> Evaluated {
        let role = self.act_as(self.model.nodes[node].id);
        let ended = self.run_trigger(role, node, trigger);
        match &ended {
            Ok(()) => {}
            Err(Stop::Halt(halt)) if halt.cause == Cause::Crashed => {
                self.step.crashpoint = Some(halt.span.unwrap_or_default());
            }
            Err(_) => return ended,
        }
        if self.step.is_crashed() || matches!(trigger, Trigger::Crash) {
            self.handle(role.on_crash.as_ref(), &[])?;
            self.crash();
        }
        self.note_ensures(role)?;
        ended
    }

    fn run_trigger(&mut self, role: &Role, node: PartId, trigger: &Trigger) -> Evaluated {
        // A node that is down can only restart, and one that is up cannot.
        if self.state.is_up() == matches!(trigger, Trigger::Restart) {
            return Err(Stop::disabled());
        }
        match trigger {
            Trigger::Deliver(message) => self.receive(role, message),
            Trigger::Crash if role.kind != GroupKind::Node => Err(Stop::disabled()),
            Trigger::Crash => Ok(()),
            Trigger::Restart => {
                self.state.set(UP, Value::Bool(true));
                self.handle(role.on_restart.as_ref(), &[])
            }
            Trigger::Timer { position, .. } => self.fire(node, *position),
            Trigger::Act { failure: Some(failure), .. } => Err(failure.clone().into()),
            Trigger::Act { action, arguments, failure: None, .. } => {
                // The arguments are the routine's first locals.
                self.stack.extend_from_slice(arguments);
                self.perform(&role.actions[*action as usize].routine, &[]).map(drop)
            }
            Trigger::Strand(strand) => self.advance(*strand),
        }
    }

    /// Runs a handler, if there is one.
    fn handle(&mut self, handler: Option<&Routine>, arguments: &[Value]) -> Evaluated {
        if let Some(handler) = handler {
            self.perform(handler, arguments)?;
        }
        Ok(())
    }

    fn receive(&mut self, role: &Role, message: &Message) -> Evaluated {
        let Some(handler) = role.handlers.get(&message.kind) else {
            return Err(Stop::invalid("a message has no handler"));
        };
        self.given.sender = message.sender;
        self.perform(handler, message.payload.items()).map(drop)
    }

    /// Disarms the timer at a position, and runs its block.
    fn fire(&mut self, node: PartId, position: u32) -> Evaluated {
        let Some((timer, armed)) = self.model.armed_among(node, self.state.get(TIMERS), position)
        else {
            return Err(Stop::disabled());
        };
        self.cancel(&armed)?;
        self.perform(&timer.routine, armed.items()).map(drop)
    }

    /// Takes a strand's next step. After its last step it repeats from the first.
    fn advance(&mut self, strand: u32) -> Evaluated {
        let counter = self.model.counter_slot(strand);
        let taken = steps_taken(self.state.get(counter));
        let group = self.act_as(self.model.strand_list[strand as usize].id);
        if taken >= group.length {
            return Err(Stop::disabled());
        }
        self.state.set(counter, Value::from(taken.strict_add(1)));
        let next = &group.actions[(taken as usize).strict_rem(group.actions.len())];
        self.perform(&next.routine, &[]).map(drop)
    }

    /// Runs `body` as the whole of a step.
    fn into_step(mut self, body: impl FnOnce(&mut Self) -> Evaluated) -> Result<Step> {
        self.stack = self.model.spare_stack.take();
        if let Err(stop) = body(&mut self) {
            let halt = stop.into_halt();
            self.step.end = match halt.cause {
                Cause::Failed => End::Failed(halt.into()),
                Cause::Disabled => End::Disabled { at: halt.span },
                Cause::Crashed => End::Crashed { at: halt.span.unwrap_or_default() },
                Cause::Needs(_) | Cause::Invalid | Cause::Limit => {
                    return Err(self.model.error(halt));
                }
            };
        }
        self.stack.clear();
        self.model.spare_stack.set(self.stack);
        self.step.state = self.state.into_written();
        Ok(self.step)
    }
}
