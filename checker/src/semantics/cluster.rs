//! The plain semantics: the state of a whole cluster, and what each event does to it.
//!
//! The `events` bound is left to the caller, since a state does not know how it was reached.

use std::rc::Rc;

use murphy_formats::{Result, reject, require, timeline::Event, within};

use crate::semantics::mph::*;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cluster {
    /// The state of each node, and then of the monitors.
    pub parts: Vec<Rc<[Value]>>,
    /// The messages in flight with their ids, in queue order.
    pub flight: Vec<(u64, Message)>,
    pub partition: Option<(Vec<u32>, Vec<u32>)>,
    pub now: u32,
    /// How much of each limited budget is used.
    pub used: [u32; 6],
    pub next_id: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Applied {
    Done,
    Failed(Failure),
    /// With the reason, for a person.
    Disabled(&'static str),
}

/// Answers that the event is not enabled unless the condition holds.
macro_rules! enabled_if {
    ($condition:expr, $reason:expr) => {
        if !$condition {
            return Ok(Applied::Disabled($reason));
        }
    };
}

/// What was asked for, or the reason why an event is not enabled.
type Enabled<T> = Result<Result<T, &'static str>>;

/// The event that a step belongs to. `on start` has none.
type By<'e> = Option<&'e Event>;

const ABSENT: &str = "no such message is in flight";
const TOO_MANY: &str = "it would leave too many messages in flight";

fn fits(count: usize, most: Option<u32>) -> bool {
    most.is_none_or(|most| count <= most as usize)
}

impl Cluster {
    /// The state after every `on start`, or the failure of one.
    pub fn initial(model: &Model) -> Result<Result<Self, Failure>> {
        let initial = model.nodes.iter().map(|node| &node.initial).chain([&model.monitors]);
        let parts: Vec<Rc<[Value]>> = initial.map(|state| state[..].into()).collect();
        let (mut cluster, since) = (Self { parts, ..Self::default() }, model.work.get());
        for node in 0..model.nodes.len() as u32 {
            match cluster.commit(model, node, model.start(node)?, None)? {
                Applied::Done => {}
                Applied::Failed(failure) => return Ok(Err(failure)),
                Applied::Disabled(reason) => reject!("there is no initial state: {reason}"),
            }
            within(model.work.get() - since, model.limits.items, "steps in `on start`")?;
        }
        let fits: bool = fits(cluster.flight.len(), model.bounds.messages);
        require!(fits, "the initial state has more in flight than `messages` allows");
        Ok(Ok(cluster))
    }

    /// Applies an event. Unless that is `Done`, the state stays as it was.
    pub fn apply(&mut self, model: &Model, event: &Event) -> Result<Applied> {
        let budget: Option<Budget> = Self::budget(event);
        enabled_if!(budget.is_none_or(|it| self.has_left(model, it)), "its budget is used up");
        match event {
            Event::Drop { message } | Event::Duplicate { message } => {
                let Some(at) = self.find(*message) else { return Ok(Applied::Disabled(ABSENT)) };
                if let Event::Drop { .. } = event {
                    self.flight.remove(at);
                } else {
                    enabled_if!(fits(self.flight.len() + 1, model.bounds.messages), TOO_MANY);
                    self.enter(at + 1, self.flight[at].1.clone());
                }
            }
            Event::Partition { first, second } => {
                let exists = |node: &u32| (*node as usize) < model.nodes.len();
                let is_side = |side: &[u32]| {
                    side.is_sorted_by(|a, b| a < b) && side.last().is_some_and(exists)
                };
                enabled_if!(self.partition.is_none(), "a partition is already in force");
                enabled_if!(is_side(first) && is_side(second), "a side is not nodes in order");
                enabled_if!(first.iter().all(|node| !second.contains(node)), "the sides overlap");
                enabled_if!(first[0] < second[0], "the lowest node is not in the first side");
                self.partition = Some((first.clone(), second.clone()));
            }
            Event::Heal => enabled_if!(self.partition.take().is_some(), "no partition is in force"),
            Event::AdvanceTime { ticks } => {
                let left: u32 = model.bounds.time - self.now;
                enabled_if!((1..=left).contains(ticks), "the clock must advance, within `time`");
                self.now += ticks;
            }
            _ => match self.run(model, event)? {
                Applied::Done => {}
                other => return Ok(other),
            },
        }
        budget.into_iter().for_each(|budget| self.spend(model, budget));
        Ok(Applied::Done)
    }

    /// The budget that an event uses, a crashpoint aside.
    pub fn budget(event: &Event) -> Option<Budget> {
        match event {
            Event::Crash { .. } => Some(Budget::Crashes),
            Event::Restart { .. } => Some(Budget::Restarts),
            Event::Drop { .. } => Some(Budget::Drops),
            Event::Duplicate { .. } => Some(Budget::Duplicates),
            Event::Partition { .. } => Some(Budget::Partitions),
            Event::FireTimer { .. } => Some(Budget::Timers),
            _ => None,
        }
    }

    pub fn has_left(&self, model: &Model, budget: Budget) -> bool {
        model.bounds.budgets[budget as usize].is_none_or(|most| self.used[budget as usize] < most)
    }

    fn spend(&mut self, model: &Model, budget: Budget) {
        self.used[budget as usize] += u32::from(model.bounds.budgets[budget as usize].is_some());
    }

    /// Puts a message in flight at a position, with the next id.
    fn enter(&mut self, position: usize, message: Message) {
        self.flight.insert(position, (self.next_id, message));
        self.next_id += 1;
    }

    /// The position in `flight` of the message with this id.
    pub fn find(&self, id: u64) -> Option<usize> {
        self.flight.iter().position(|(other, _)| *other == id)
    }

    /// Whether a partition is in force between a message's sender and its recipient.
    pub fn cuts_off(&self, Message { sender, recipient, .. }: &Message) -> bool {
        let across = |from: &[u32], to: &[u32]| from.contains(sender) && to.contains(recipient);
        self.partition.as_ref().is_some_and(|(a, b)| across(a, b) || across(b, a))
    }

    /// Why the message at a position in `flight` cannot be delivered now, if it cannot.
    pub fn obstacle(&self, model: &Model, position: usize) -> Option<&'static str> {
        let message: &Message = &self.flight[position].1;
        let queue = |message: &Message| (message.sender, message.recipient);
        let mut ahead = self.flight[..position].iter().map(|(_, other)| queue(other));
        if !Model::is_up(&self.parts[message.recipient as usize]) {
            Some("the recipient is down")
        } else if self.cuts_off(message) {
            Some("the recipient is cut off from the sender")
        } else {
            let waits = model.network == Network::Fifo && ahead.any(|it| it == queue(message));
            waits.then_some("the message is not at the head of its queue")
        }
    }

    /// The node that an event makes take a step, with the trigger; or why there is none.
    pub fn trigger(&self, model: &Model, event: &Event) -> Enabled<(u32, Trigger)> {
        let (node, otherwise): (u32, &str) = match *event {
            Event::Deliver { message, .. } => {
                let Some(position) = self.find(message) else { return Ok(Err(ABSENT)) };
                let message: Message = self.flight[position].1.clone();
                let delivery = (message.recipient, Trigger::Deliver(message));
                return Ok(self.obstacle(model, position).map_or(Ok(delivery), Err));
            }
            Event::Crash { node } => (node, "the node is down or reliable"),
            Event::Restart { node, .. } => (node, "the node is up"),
            Event::FireTimer { node, .. } => (node, "no such timer is armed and due"),
            Event::Act { node, .. } => (node, "no such action is on offer"),
            _ => (0, "no such strand is unfinished"),
        };
        if node as usize >= model.nodes.len() {
            return Ok(Err("there is no such node"));
        }
        let (triggers, _) = model.own_triggers(node, &self.parts[node as usize], self.now)?;
        let found = triggers.into_iter().find(|trigger| match (trigger, event) {
            (Trigger::Crash, Event::Crash { .. }) => true,
            (Trigger::Restart, Event::Restart { .. }) => true,
            (Trigger::Timer { position, deadline }, Event::FireTimer { timer, .. }) => {
                position == timer && *deadline <= self.now.into()
            }
            (Trigger::Act { offer, .. }, Event::Act { offer: wanted, .. }) => offer == wanted,
            (Trigger::Strand(number), Event::Step { strand }) => number == strand,
            _ => false,
        });
        Ok(found.map(|trigger| (node, trigger)).ok_or(otherwise))
    }

    fn run(&mut self, model: &Model, event: &Event) -> Result<Applied> {
        let (node, trigger) = match self.trigger(model, event)? {
            Ok(found) => found,
            Err(reason) => return Ok(Applied::Disabled(reason)),
        };
        let given = Given { now: self.now, choices: event.choices(), ..Given::default() };
        let step: Step = model.step(node, &self.parts[node as usize], &trigger, given)?;
        let exact: bool = step.options.len() == event.choices().len();
        enabled_if!(exact || step.end == End::Disabled, "its choices are not those that it meets");
        let may_crash: bool = self.has_left(model, Budget::Crashes);
        enabled_if!(may_crash || step.end != End::Crashed, "no crash is left");
        self.commit(model, node, step, Some(event))
    }

    /// Shows a node's step to the monitors and, if all is well, makes it happen.
    fn commit(&mut self, model: &Model, node: u32, step: Step, by: By) -> Result<Applied> {
        enabled_if!(step.end != End::Disabled, "an `assume` is false, or a choice is impossible");
        if let End::Failed(failure) = step.end {
            return Ok(Applied::Failed(failure));
        }
        let monitors: usize = model.nodes.len();
        let watched: Step = model.monitor(&self.parts[monitors], node, &step.emits, self.now)?;
        enabled_if!(watched.end != End::Disabled, "a monitor's `assume` is false");
        if let End::Failed(failure) = watched.end {
            return Ok(Applied::Failed(failure));
        }
        let persists: bool = model.network == Network::Persistent;
        let consumed: Option<usize> = match by {
            Some(Event::Deliver { message, .. }) if !persists => self.find(*message),
            _ => None,
        };
        let count: usize = self.flight.len() - usize::from(consumed.is_some()) + step.sends.len();
        // The initial state's messages are counted once it is complete.
        enabled_if!(by.is_none() || fits(count, model.bounds.messages), TOO_MANY);
        // A persistent network is searched for each message that is sent.
        let passes: usize = if persists { step.sends.len() } else { 1 };
        within(count.saturating_mul(passes), model.limits.items, "messages in flight")?;
        for (part, state) in [(node as usize, step.state), (monitors, watched.state)] {
            state.into_iter().for_each(|state| self.parts[part] = state.into());
        }
        consumed.map(|position| self.flight.remove(position));
        for message in step.sends {
            if !persists || self.flight.iter().all(|(_, other)| *other != message) {
                self.enter(self.flight.len(), message);
            }
        }
        if step.end == End::Crashed {
            self.spend(model, Budget::Crashes);
        }
        Ok(Applied::Done)
    }

    /// Whether this is a state in which the `settled` properties must be true.
    pub fn is_settled(&self, model: &Model) -> Result<bool> {
        let quiet: bool = self.flight.is_empty() && self.partition.is_none();
        let since: u64 = model.work.get();
        (0..model.nodes.len()).try_fold(quiet, |rests, node| {
            // Each node has its own allowance of steps, so together they need a limit too.
            within(model.work.get() - since, model.limits.work, "units of work (--max-work)")?;
            Ok(rests && model.at_rest(node as u32, &self.parts[node], self.now)?.0)
        })
    }

    /// What a property sees here.
    pub fn read(&self, read: Read) -> Option<Value> {
        let Read::Slot { part, slot } = read else { return Some(self.now.into()) };
        self.parts.get(part as usize)?.get(slot as usize).cloned()
    }

    /// The truth of a property here, whatever its kind.
    pub fn holds(&self, model: &Model, property: usize) -> Result<Truth> {
        model.evaluate(&Instance::whole(property), &|read| self.read(read))
    }

    /// Those of the given invariants and `settled` properties that this state violates.
    pub fn violated(&self, model: &Model, properties: &[usize]) -> Result<Vec<usize>> {
        let mut violated: Vec<usize> = Vec::new();
        for &property in properties {
            let kind: PropertyKind = model.properties[property].kind;
            let applies = kind == PropertyKind::Invariant
                || kind == PropertyKind::Settled && self.is_settled(model)?;
            if applies && self.holds(model, property)? != Truth::True {
                violated.push(property);
            }
        }
        Ok(violated)
    }
}
