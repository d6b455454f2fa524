//! The plain semantics: the state of a whole cluster, and what each event does to it.
//!
//! The `events` bound is left to the caller, since a state does not know how it was reached.

use std::rc::Rc;

use murphy_formats::timeline::Event;

use crate::Error;
use crate::lang::*;
use murphy_formats::require;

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

const SPENT: &str = "its budget is used up";
const TOO_MANY: &str = "it would leave too many messages in flight";

fn fits(count: usize, most: Option<u32>) -> bool {
    most.is_none_or(|most| count <= most as usize)
}

impl Cluster {
    /// The state after every `on start`, or the failure of one.
    pub fn initial(model: &Model) -> Result<Result<Self, Failure>, Error> {
        let initial = model.nodes.iter().map(|node| &node.initial).chain([&model.monitors]);
        let mut cluster =
            Self { parts: initial.map(|state| state[..].into()).collect(), ..Self::default() };
        let most: u64 = model.work.get().saturating_add(model.limits.items);
        for node in 0..model.nodes.len() as u32 {
            match cluster.commit(model, node, model.start(node)?, None, None)? {
                Applied::Done if model.work.get() <= most => {}
                Applied::Done => {
                    return Err(Error::Limit("`on start` takes too many steps".into()));
                }
                Applied::Failed(failure) => return Ok(Err(failure)),
                Applied::Disabled(reason) => {
                    return Err(Error::Rejected(format!("there is no initial state: {reason}")));
                }
            }
        }
        let fits: bool = fits(cluster.flight.len(), model.bounds.messages);
        require!(fits, "the initial state has more in flight than `messages` allows");
        Ok(Ok(cluster))
    }

    /// Applies an event. Unless that is `Done`, the state stays as it was.
    pub fn apply(&mut self, model: &Model, event: &Event) -> Result<Applied, Error> {
        let budget: Option<Budget> = Self::budget(event);
        enabled_if!(budget.is_none_or(|budget| self.has_left(model, budget)), SPENT);
        match event {
            Event::Drop { message } | Event::Duplicate { message } => {
                let Some(position) = self.find(*message) else {
                    return Ok(Applied::Disabled("no such message is in flight"));
                };
                if let Event::Drop { .. } = event {
                    self.flight.remove(position);
                } else {
                    enabled_if!(fits(self.flight.len() + 1, model.bounds.messages), TOO_MANY);
                    self.flight
                        .insert(position + 1, (self.next_id, self.flight[position].1.clone()));
                    self.next_id += 1;
                }
            }
            Event::Partition { first, second } => {
                let is_side = |side: &[u32]| {
                    side.is_sorted_by(|a, b| a < b)
                        && side.last().is_some_and(|last| (*last as usize) < model.nodes.len())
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
        let Message { sender, recipient, .. } = &self.flight[position].1;
        let same_queue =
            |(_, other): &(u64, Message)| other.sender == *sender && other.recipient == *recipient;
        if !Model::is_up(&self.parts[*recipient as usize]) {
            Some("the recipient is down")
        } else if self.cuts_off(&self.flight[position].1) {
            Some("the recipient is cut off from the sender")
        } else if model.network == Network::Fifo && self.flight[..position].iter().any(same_queue) {
            Some("the message is not at the head of its queue")
        } else {
            None
        }
    }

    /// The node that an event makes take a step, with the trigger; or why there is none.
    pub fn trigger(
        &self,
        model: &Model,
        event: &Event,
    ) -> Result<Result<(u32, Trigger), &'static str>, Error> {
        let (node, otherwise): (u32, &str) = match *event {
            Event::Deliver { message, .. } => {
                let Some(position) = self.find(message) else {
                    return Ok(Err("no such message is in flight"));
                };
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
            (Trigger::Crash, Event::Crash { .. }) | (Trigger::Restart, Event::Restart { .. }) => {
                true
            }
            (Trigger::Timer { position, deadline }, Event::FireTimer { timer, .. }) => {
                position == timer && *deadline <= self.now.into()
            }
            (Trigger::Act { offer, .. }, Event::Act { offer: wanted, .. }) => offer == wanted,
            (Trigger::Strand(number), Event::Step { strand }) => number == strand,
            _ => false,
        });
        Ok(found.map(|trigger| (node, trigger)).ok_or(otherwise))
    }

    fn run(&mut self, model: &Model, event: &Event) -> Result<Applied, Error> {
        let (node, trigger) = match self.trigger(model, event)? {
            Ok(found) => found,
            Err(reason) => return Ok(Applied::Disabled(reason)),
        };
        let step =
            model.step(node, &self.parts[node as usize], &trigger, self.now, event.choices())?;
        let exact: bool = step.options.len() == event.choices().len();
        enabled_if!(exact || step.end == End::Disabled, "its choices are not those that it meets");
        let may_crash: bool = self.has_left(model, Budget::Crashes);
        enabled_if!(may_crash || step.end != End::Crashed, "no crash is left");
        let consumed: Option<usize> = match event {
            Event::Deliver { message, .. } if model.network != Network::Persistent => {
                self.find(*message)
            }
            _ => None,
        };
        self.commit(model, node, step, consumed, model.bounds.messages)
    }

    /// Shows a node's step to the monitors and, if all is well, makes it happen.
    fn commit(
        &mut self,
        model: &Model,
        node: u32,
        step: Step,
        consumed: Option<usize>,
        most_messages: Option<u32>,
    ) -> Result<Applied, Error> {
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
        let count: usize = self.flight.len() - usize::from(consumed.is_some()) + step.sends.len();
        enabled_if!(fits(count, most_messages), TOO_MANY);
        // A persistent network is searched for each message that is sent.
        let passes: usize = if model.network == Network::Persistent { step.sends.len() } else { 1 };
        if count.saturating_mul(passes) as u64 > model.limits.items {
            return Err(Error::Limit("too many messages are in flight".into()));
        }
        for (part, state) in [(node as usize, step.state), (monitors, watched.state)] {
            state.into_iter().for_each(|state| self.parts[part] = state.into());
        }
        consumed.map(|position| self.flight.remove(position));
        for message in step.sends {
            if model.network != Network::Persistent
                || self.flight.iter().all(|(_, other)| *other != message)
            {
                self.flight.push((self.next_id, message));
                self.next_id += 1;
            }
        }
        if step.end == End::Crashed {
            self.spend(model, Budget::Crashes);
        }
        Ok(Applied::Done)
    }

    /// Whether this is a state in which the `settled` properties must be true.
    pub fn is_settled(&self, model: &Model) -> Result<bool, Error> {
        let quiet: bool = self.flight.is_empty() && self.partition.is_none();
        (0..model.nodes.len()).try_fold(quiet, |rests, node| {
            Ok(rests && model.at_rest(node as u32, &self.parts[node], self.now)?.0)
        })
    }

    /// What a property sees here.
    pub fn read(&self, read: Read) -> Option<Value> {
        let Read::Slot { part, slot } = read else { return Some(self.now.into()) };
        self.parts.get(part as usize)?.get(slot as usize).cloned()
    }

    /// The truth of a property here, whatever its kind.
    pub fn holds(&self, model: &Model, property: usize) -> Result<Truth, Error> {
        model.evaluate(&Instance::whole(property), &|read| self.read(read))
    }

    /// Those of the given invariants and `settled` properties that this state violates.
    pub fn violated(&self, model: &Model, properties: &[usize]) -> Result<Vec<usize>, Error> {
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
