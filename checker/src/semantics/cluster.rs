//! The state of a whole cluster, and what each event does to it.
//!
//! This is the table of events in the language's reference, with one function for each row. What a
//! node's own code does is in [`mph`](super::mph); here are the network, the budgets and the clock.
//!
//! The `events` bound is left to the caller, since a state does not know how it was reached.

use std::fmt;
use std::rc::Rc;

use murphy_formats::ids::PartId;
use murphy_formats::mph::Place;
use murphy_formats::text::Span;
use murphy_formats::timeline::Event;
use murphy_formats::{Result, within};

use crate::base::id_vec::IdVec;
use crate::semantics::mph::{
    Budget, End, Failure, Given, Instance, Message, Model, Network, PerBudget, PropertyKind,
    PropertyValue, Read, Step, Trigger, Value,
};

/// The state of a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cluster {
    /// The slots of each node, and then of the monitors.
    pub parts: IdVec<PartId, Rc<[Value]>>,
    /// The messages in flight, in queue order.
    pub flight: Vec<InFlight>,
    /// The partition that is in force.
    pub partition: Option<Partition>,
    /// The clock.
    pub now: u32,
    /// How much of each limited budget is used. An unlimited one stays at 0.
    pub used: PerBudget<u32>,
    /// The id that the next message to enter the network will get.
    pub next_id: u64,
}

/// A message in the network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InFlight {
    /// The number by which events name it.
    pub id: u64,
    /// The message.
    pub message: Message,
}

/// Two disjoint sets of nodes that are cut off from each other. A node in neither reaches both.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Partition {
    /// The ascending numbers of the nodes on the side that has the lowest.
    pub first: Vec<u32>,
    /// The ascending numbers of the nodes on the other side.
    pub second: Vec<u32>,
}

/// What came of an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Applied {
    /// It happened.
    Done,
    /// Its step failed, which ends the timeline.
    Failed(Failure),
    /// It cannot happen in this state.
    Disabled(NotEnabled),
}

/// Why an event is not enabled. It is displayed as its reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotEnabled {
    /// The reason, for a person.
    pub reason: &'static str,
    /// The `assume`, `choose` or `crashpoint` that stopped the event, if one did.
    pub at: Option<Span>,
}

impl NotEnabled {
    /// The reason, with its line and column in the model's `source` if it has a place.
    pub fn locate(&self, source: &str) -> String {
        let Some(span) = self.at else { return self.reason.to_owned() };
        format!("{}, at {}", self.reason, Place::of(source, span.start))
    }
}

impl fmt::Display for NotEnabled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason)
    }
}

/// What was asked for, or the reason why an event is not enabled.
pub type IfEnabled<T> = Result<T, &'static str>;

const NO_SUCH_MESSAGE: &str = "no such message is in flight";
const TOO_MANY_MESSAGES: &str = "it would leave too many messages in flight";

fn disabled(reason: &'static str) -> Applied {
    Applied::Disabled(NotEnabled { reason, at: None })
}

/// Whether the bound `messages` allows so many in flight.
pub(super) fn allows_in_flight(model: &Model, count: usize) -> bool {
    model.bounds.messages.is_none_or(|most| count <= most as usize)
}

/// What becomes of the event if a step ended so that nothing of it may take effect.
fn cut_short(end: End, if_disabled: &'static str) -> Option<Applied> {
    match end {
        End::Done | End::Crashed { .. } => None,
        End::Disabled { at } => Some(Applied::Disabled(NotEnabled { reason: if_disabled, at })),
        End::Failed(failure) => Some(Applied::Failed(failure)),
    }
}

/// The events.
impl Cluster {
    /// Applies an event. Unless it is [`Applied::Done`], the state stays as it was.
    pub fn apply(&mut self, model: &Model, event: &Event) -> Result<Applied> {
        let budget = Self::budget(event);
        if budget.is_some_and(|budget| !self.has_left(model, budget)) {
            return Ok(disabled("its budget is used up"));
        }
        let applied = match event {
            Event::Drop { message } => self.drop_message(*message),
            Event::Duplicate { message } => self.duplicate(model, *message),
            Event::Partition { first, second } => self.begin_partition(model, first, second),
            Event::Heal => self.heal(),
            Event::AdvanceTime { ticks } => self.advance_time(model, *ticks),
            Event::Start { .. } => disabled("the start's choices stand first, if there are any"),
            Event::Deliver { .. }
            | Event::Crash { .. }
            | Event::Restart { .. }
            | Event::FireTimer { .. }
            | Event::Act { .. }
            | Event::Step { .. } => self.take_step(model, event)?,
        };
        if let (Applied::Done, Some(budget)) = (&applied, budget) {
            self.spend(model, budget);
        }
        Ok(applied)
    }

    fn drop_message(&mut self, id: u64) -> Applied {
        let Some(position) = self.find(id) else { return disabled(NO_SUCH_MESSAGE) };
        self.flight.remove(position);
        Applied::Done
    }

    /// The copy goes just behind its original, which matters in a `fifo` network.
    fn duplicate(&mut self, model: &Model, id: u64) -> Applied {
        let Some(position) = self.find(id) else { return disabled(NO_SUCH_MESSAGE) };
        if !allows_in_flight(model, self.flight.len().strict_add(1)) {
            return disabled(TOO_MANY_MESSAGES);
        }
        let copy = self.flight[position].message.clone();
        self.enter(position.strict_add(1), copy);
        Applied::Done
    }

    /// A partition has one encoding: both sides ascend, and the lowest node is in the first.
    fn begin_partition(&mut self, model: &Model, first: &[u32], second: &[u32]) -> Applied {
        let is_side = |side: &[u32]| {
            let ascends = side.is_sorted_by(|earlier, later| earlier < later);
            ascends && side.last().is_some_and(|last| model.node_numbered(*last).is_some())
        };
        if self.partition.is_some() {
            return disabled("a partition is already in force");
        }
        if !is_side(first) || !is_side(second) {
            return disabled("a side is not nodes in order");
        }
        if first.iter().any(|node| second.contains(node)) {
            return disabled("the sides overlap");
        }
        if second[0] < first[0] {
            return disabled("the lowest node is not in the first side");
        }
        self.partition = Some(Partition { first: first.to_vec(), second: second.to_vec() });
        Applied::Done
    }

    fn heal(&mut self) -> Applied {
        if self.partition.is_none() {
            return disabled("no partition is in force");
        }
        self.partition = None;
        Applied::Done
    }

    fn advance_time(&mut self, model: &Model, ticks: u32) -> Applied {
        match self.now.checked_add(ticks) {
            Some(later) if ticks > 0 && later <= model.bounds.time => {
                self.now = later;
                Applied::Done
            }
            _ => disabled("the clock must advance, within `time`"),
        }
    }

    /// An event in which a node takes a step.
    fn take_step(&mut self, model: &Model, event: &Event) -> Result<Applied> {
        let (node, trigger) = match self.trigger(model, event)? {
            Ok(found) => found,
            Err(reason) => return Ok(disabled(reason)),
        };
        let given = Given { now: self.now, choices: event.choices(), ..Given::default() };
        let step = model.step(node, &self.parts[node], &trigger, given)?;
        if step.options.len() != event.choices().len() && !step.end.is_disabled() {
            return Ok(disabled("its choices are not those that it meets"));
        }
        if step.is_crashed() && !self.has_left(model, Budget::Crashes) {
            let at = step.crashpoint;
            return Ok(Applied::Disabled(NotEnabled { reason: "no crash is left", at }));
        }
        if let End::Disabled { at } = step.end
            && at.is_some_and(|at| model.is_guard(at))
        {
            return Ok(Applied::Disabled(NotEnabled {
                reason: "its handler's guard is false",
                at,
            }));
        }
        self.commit(model, node, step, Some(event))
    }

    /// Shows a node's step to the monitors and, if all is well, makes it happen. The step of
    /// `on start` belongs to no event.
    pub(super) fn commit(
        &mut self,
        model: &Model,
        node: PartId,
        step: Step,
        event: Option<&Event>,
    ) -> Result<Applied> {
        let crashed = step.is_crashed();
        let if_disabled = "an `assume` is false, or a choice is impossible";
        if let Some(applied) = cut_short(step.end, if_disabled) {
            return Ok(applied);
        }
        let monitors = model.monitor_part();
        let watched = model.monitor(&self.parts[monitors], node, &step.emits, self.now)?;
        if let Some(applied) = cut_short(watched.end, "a monitor's `assume` is false") {
            return Ok(applied);
        }

        let persists = model.network == Network::Persistent;
        let consumed = match event {
            Some(Event::Deliver { message, .. }) if !persists => self.find(*message),
            _ => None,
        };
        let staying = self.flight.len().strict_sub(usize::from(consumed.is_some()));
        let in_flight = staying.strict_add(step.sends.len());
        // The initial state's messages are counted once every node has started.
        if event.is_some() && !allows_in_flight(model, in_flight) {
            return Ok(disabled(TOO_MANY_MESSAGES));
        }
        // A persistent network is searched once for each message that is sent.
        let searches = if persists { step.sends.len() } else { 1 };
        within(in_flight.saturating_mul(searches), model.limits.items, "messages in flight")?;

        // Nothing has changed so far, and nothing below can fail.
        if let Some(slots) = step.state {
            self.parts[node] = slots.into();
        }
        if let Some(slots) = watched.state {
            self.parts[monitors] = slots.into();
        }
        if let Some(position) = consumed {
            self.flight.remove(position);
        }
        for message in step.sends {
            let is_there = persists && self.flight.iter().any(|other| other.message == message);
            if !is_there {
                self.enter(self.flight.len(), message);
            }
        }
        if crashed {
            self.spend(model, Budget::Crashes);
        }
        Ok(Applied::Done)
    }
}

/// When the events in which a node takes a step are enabled.
impl Cluster {
    /// The node that an event makes take a step, with the trigger; or why there is none.
    pub fn trigger(&self, model: &Model, event: &Event) -> Result<IfEnabled<(PartId, Trigger)>> {
        match *event {
            Event::Deliver { message, .. } => Ok(self.deliver(model, message)),
            Event::Crash { node } => self.crash(model, node),
            Event::Restart { node, .. } => self.restart(model, node),
            Event::FireTimer { node, timer, .. } => self.fire_timer(model, node, timer),
            Event::Act { node, offer, .. } => self.act(model, node, offer),
            Event::Step { strand } => self.strand_step(model, strand),
            // No trigger is meant by these, so the search among node 0's finds none.
            Event::Drop { .. }
            | Event::Duplicate { .. }
            | Event::Partition { .. }
            | Event::Heal
            | Event::AdvanceTime { .. }
            | Event::Start { .. } => self.own(model, 0, "it runs no code", |_| false),
        }
    }

    fn deliver(&self, model: &Model, id: u64) -> IfEnabled<(PartId, Trigger)> {
        let position = self.find(id).ok_or(NO_SUCH_MESSAGE)?;
        if let Some(reason) = self.obstacle(model, position) {
            return Err(reason);
        }
        let message = self.flight[position].message.clone();
        Ok((message.recipient, Trigger::Deliver(message)))
    }

    fn crash(&self, model: &Model, node: u32) -> Result<IfEnabled<(PartId, Trigger)>> {
        let is_meant = |trigger: &Trigger| matches!(trigger, Trigger::Crash);
        self.own(model, node, "the node is down or reliable", is_meant)
    }

    fn restart(&self, model: &Model, node: u32) -> Result<IfEnabled<(PartId, Trigger)>> {
        self.own(model, node, "the node is up", |trigger| matches!(trigger, Trigger::Restart))
    }

    fn fire_timer(
        &self,
        model: &Model,
        node: u32,
        timer: u32,
    ) -> Result<IfEnabled<(PartId, Trigger)>> {
        self.own(model, node, "no such timer is armed and due", |trigger| {
            let Trigger::Timer { position, deadline } = *trigger else { return false };
            position == timer && deadline <= u64::from(self.now)
        })
    }

    fn act(&self, model: &Model, node: u32, wanted: u32) -> Result<IfEnabled<(PartId, Trigger)>> {
        let is_meant =
            |trigger: &Trigger| matches!(trigger, Trigger::Act { offer, .. } if *offer == wanted);
        self.own(model, node, "no such action is on offer", is_meant)
    }

    /// All the strands live in node 0.
    fn strand_step(&self, model: &Model, wanted: u32) -> Result<IfEnabled<(PartId, Trigger)>> {
        let is_meant =
            |trigger: &Trigger| matches!(trigger, Trigger::Strand(strand) if *strand == wanted);
        self.own(model, 0, "no such strand is unfinished", is_meant)
    }

    /// Among all that the node with this number may do by itself, the trigger that is meant.
    fn own(
        &self,
        model: &Model,
        number: u32,
        if_absent: &'static str,
        is_meant: impl Fn(&Trigger) -> bool,
    ) -> Result<IfEnabled<(PartId, Trigger)>> {
        let Some(node) = model.node_numbered(number) else {
            return Ok(Err("there is no such node"));
        };
        let triggers = model.own_triggers(node, &self.parts[node], self.now)?.value;
        let meant = triggers.into_iter().find(is_meant);
        Ok(meant.map(|trigger| (node, trigger)).ok_or(if_absent))
    }
}

/// The network.
impl Cluster {
    /// The position in `flight` of the message with this id.
    pub fn find(&self, id: u64) -> Option<usize> {
        self.flight.iter().position(|in_flight| in_flight.id == id)
    }

    /// Whether a partition is in force between a message's sender and its recipient.
    pub fn cuts_off(&self, message: &Message) -> bool {
        let Some(Partition { first, second }) = &self.partition else { return false };
        let crosses = |from: &[u32], to: &[u32]| {
            from.contains(&message.sender.0) && to.contains(&message.recipient.0)
        };
        crosses(first, second) || crosses(second, first)
    }

    /// Why the message at a position in `flight` cannot be delivered now, if it cannot.
    pub fn obstacle(&self, model: &Model, position: usize) -> Option<&'static str> {
        let message = &self.flight[position].message;
        let shares_queue = |other: &InFlight| {
            other.message.sender == message.sender && other.message.recipient == message.recipient
        };
        if !Model::is_up(&self.parts[message.recipient]) {
            return Some("the recipient is down");
        }
        if self.cuts_off(message) {
            return Some("the recipient is cut off from the sender");
        }
        if model.network == Network::Fifo && self.flight[..position].iter().any(shares_queue) {
            return Some("the message is not at the head of its queue");
        }
        None
    }

    /// Puts a message in flight at a position, with the next id.
    fn enter(&mut self, position: usize, message: Message) {
        self.flight.insert(position, InFlight { id: self.next_id, message });
        self.next_id = self.next_id.strict_add(1);
    }
}

/// The budgets.
impl Cluster {
    /// The budget that an event uses. A step that ends at a crashpoint uses a crash besides.
    pub fn budget(event: &Event) -> Option<Budget> {
        match event {
            Event::Crash { .. } => Some(Budget::Crashes),
            Event::Restart { .. } => Some(Budget::Restarts),
            Event::Drop { .. } => Some(Budget::Drops),
            Event::Duplicate { .. } => Some(Budget::Duplicates),
            Event::Partition { .. } => Some(Budget::Partitions),
            Event::FireTimer { .. } => Some(Budget::Timers),
            Event::Heal => Some(Budget::Heals),
            Event::Deliver { .. }
            | Event::AdvanceTime { .. }
            | Event::Act { .. }
            | Event::Step { .. }
            | Event::Start { .. } => None,
        }
    }

    /// Whether one more event may use this budget.
    pub fn has_left(&self, model: &Model, budget: Budget) -> bool {
        model.bounds.budgets[budget].is_none_or(|most| self.used[budget] < most)
    }

    /// An unlimited budget is not counted, so that it does not tell states apart.
    fn spend(&mut self, model: &Model, budget: Budget) {
        if model.bounds.budgets[budget].is_some() {
            self.used[budget] = self.used[budget].strict_add(1);
        }
    }
}

/// The properties.
impl Cluster {
    /// Whether the cluster has come to rest, so that the `settled` properties must be true.
    pub fn is_settled(&self, model: &Model) -> Result<bool> {
        if !self.flight.is_empty() || self.partition.is_some() {
            return Ok(false);
        }
        let began = model.meter.work();
        let mut all_rest = true;
        for node in model.nodes.ids() {
            // Each node has its own allowance of steps, so together they need a limit too.
            within(model.work_since(began), model.limits.work, "units of work (--max-work)")?;
            all_rest = all_rest && model.at_rest(node, &self.parts[node], self.now)?.value;
        }
        Ok(all_rest)
    }

    /// What a property sees here.
    pub fn read(&self, read: Read) -> Option<Value> {
        match read {
            Read::Slot { part, slot } => self.parts.get(part)?.get(slot as usize).cloned(),
            Read::Clock => Some(self.now.into()),
        }
    }

    /// The truth of a property here, whatever its kind.
    pub fn holds(&self, model: &Model, property: usize) -> Result<PropertyValue> {
        model.evaluate(&Instance::whole(property), &|read| self.read(read))
    }

    /// Those of the given invariants and `settled` properties that this state violates.
    pub fn violated(&self, model: &Model, properties: &[usize]) -> Result<Vec<usize>> {
        let mut violated = Vec::new();
        for &property in properties {
            let applies = match model.properties[property].kind {
                PropertyKind::Invariant => true,
                PropertyKind::Settled => self.is_settled(model)?,
                PropertyKind::Reachable => false,
            };
            if applies && self.holds(model, property)? != PropertyValue::True {
                violated.push(property);
            }
        }
        Ok(violated)
    }
}
