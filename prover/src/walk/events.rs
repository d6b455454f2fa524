//! The events that are enabled in a state.

use murphy_checker::Error;
use murphy_checker::semantics::cluster::{Cluster, InFlight};
use murphy_checker::semantics::mph::{Budget, Failure, Model, Trigger};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Choices, Event};

use super::{Outcome, apply, undo};

/// What sort of event one is.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EventKind {
    Deliver,
    Drop,
    Duplicate,
    Crash,
    Restart,
    Partition,
    Heal,
    FireTimer,
    AdvanceTime,
    Act,
    Step,
}

impl EventKind {
    /// Every kind, in order.
    pub const ALL: [Self; 11] = [
        Self::Deliver,
        Self::Drop,
        Self::Duplicate,
        Self::Crash,
        Self::Restart,
        Self::Partition,
        Self::Heal,
        Self::FireTimer,
        Self::AdvanceTime,
        Self::Act,
        Self::Step,
    ];

    /// The kind of an event.
    pub fn of(event: &Event) -> Self {
        match event {
            Event::Deliver { .. } => Self::Deliver,
            Event::Drop { .. } => Self::Drop,
            Event::Duplicate { .. } => Self::Duplicate,
            Event::Crash { .. } => Self::Crash,
            Event::Restart { .. } => Self::Restart,
            Event::Partition { .. } => Self::Partition,
            Event::Heal => Self::Heal,
            Event::FireTimer { .. } => Self::FireTimer,
            Event::AdvanceTime { .. } => Self::AdvanceTime,
            Event::Act { .. } => Self::Act,
            Event::Step { .. } => Self::Step,
        }
    }
}

/// A set of kinds of event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds(u16);

impl Kinds {
    /// Every kind.
    pub const ALL: Self = Self(u16::MAX);
    /// All but new partitions, which no shortest timeline needs.
    pub const NO_PARTITIONS: Self = Self::ALL.without(EventKind::Partition);

    /// This set, less one kind.
    pub const fn without(self, kind: EventKind) -> Self {
        Self(self.0 & !(1 << kind as u16))
    }

    /// Whether the set holds a kind.
    pub fn has(self, kind: EventKind) -> bool {
        self.0 & 1 << kind as u16 != 0
    }
}

/// Every enabled event, the failing ones too, with every combination of choices.
pub fn enabled(model: &Model, cluster: &Cluster) -> Result<Vec<Event>, Error> {
    enabled_of(model, cluster, Kinds::ALL)
}

/// The enabled events of some kinds. Nothing is spent on the others.
pub fn enabled_of(model: &Model, cluster: &Cluster, kinds: Kinds) -> Result<Vec<Event>, Error> {
    let mut events: Vec<Event> = Vec::new();
    successors(model, cluster, kinds, &mut |event, _| {
        events.push(event);
        Ok(())
    })?;
    Ok(events)
}

/// Visits each enabled event of some kinds, with the state that it leads to or its failure.
#[allow(clippy::type_complexity)]
pub fn successors(
    model: &Model,
    cluster: &Cluster,
    kinds: Kinds,
    visit: &mut dyn FnMut(Event, Result<&Cluster, Failure>) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut proposals = Proposals { model, cluster, kinds, events: Vec::new() };
    proposals.deliveries()?;
    proposals.own_moves()?;
    proposals.surroundings()?;
    let mut scratch: Cluster = cluster.clone();
    for event in proposals.events {
        match apply(model, &mut scratch, &event)? {
            Outcome::Done(witness) => {
                visit(event, Ok(&scratch))?;
                undo(&mut scratch, witness);
            }
            Outcome::Failed(failure) => visit(event, Err(failure))?,
            Outcome::Disabled(_) => {}
        }
    }
    Ok(())
}

/// The event by which a node responds to one of its own triggers, with no choices yet.
pub(crate) fn own_event(node: u32, trigger: &Trigger) -> Event {
    let choices = Choices::new();
    match *trigger {
        Trigger::Crash => Event::Crash { node },
        Trigger::Restart => Event::Restart { node, choices },
        Trigger::Timer { position, .. } => Event::FireTimer { node, timer: position, choices },
        Trigger::Act { offer, .. } => Event::Act { node, offer, choices },
        Trigger::Strand(strand) => Event::Step { strand },
        Trigger::Deliver(_) => unreachable!("a delivery is no node's own trigger"),
    }
}

/// The event with these choices, if it is of a kind that has any.
pub(crate) fn with_choices(event: &Event, chosen: &[u32]) -> Event {
    let mut event: Event = event.clone();
    if let Event::Deliver { choices, .. }
    | Event::Restart { choices, .. }
    | Event::FireTimer { choices, .. }
    | Event::Act { choices, .. } = &mut event
    {
        *choices = chosen.to_vec();
    }
    event
}

/// A list that holds every enabled event of some kinds, and a few that are not enabled.
struct Proposals<'a> {
    model: &'a Model,
    cluster: &'a Cluster,
    kinds: Kinds,
    events: Vec<Event>,
}

impl Proposals<'_> {
    fn wants(&self, event: &Event) -> bool {
        let affordable = |budget: Budget| self.cluster.has_left(self.model, budget);
        self.kinds.has(EventKind::of(event)) && Cluster::budget(event).is_none_or(affordable)
    }

    fn add(&mut self, event: Event) {
        if self.wants(&event) {
            self.events.push(event);
        }
    }

    fn add_with_choices(
        &mut self,
        event: &Event,
        node: u32,
        trigger: &Trigger,
    ) -> Result<(), Error> {
        if !self.wants(event) {
            return Ok(());
        }
        let may_crash: bool = self.cluster.has_left(self.model, Budget::Crashes);
        let (state, now) = (&self.cluster.parts[PartId(node)], self.cluster.now);
        self.model.each_step(PartId(node), state, trigger, now, may_crash, &mut |choices, step| {
            if !step.end.is_disabled() {
                self.events.push(with_choices(event, choices));
            }
            Ok(())
        })
    }

    fn deliveries(&mut self) -> Result<(), Error> {
        for (position, InFlight { id, message }) in self.cluster.flight.iter().enumerate() {
            if self.cluster.obstacle(self.model, position).is_none() {
                let event = Event::Deliver { message: *id, choices: Choices::new() };
                self.add_with_choices(
                    &event,
                    message.recipient.0,
                    &Trigger::Deliver(message.clone()),
                )?;
            }
        }
        Ok(())
    }

    fn own_moves(&mut self) -> Result<(), Error> {
        for node in 0..self.model.nodes.len() as u32 {
            let state = &self.cluster.parts[PartId(node)];
            for trigger in self.model.own_triggers(PartId(node), state, self.cluster.now)?.value {
                let event: Event = own_event(node, &trigger);
                match trigger {
                    Trigger::Crash | Trigger::Strand(_) => self.add(event),
                    Trigger::Timer { deadline, .. } if deadline > self.cluster.now.into() => {}
                    _ => self.add_with_choices(&event, node, &trigger)?,
                }
            }
        }
        Ok(())
    }

    /// The events that run no code.
    fn surroundings(&mut self) -> Result<(), Error> {
        for &InFlight { id: message, .. } in &self.cluster.flight {
            self.add(Event::Drop { message });
            self.add(Event::Duplicate { message });
        }
        if self.kinds.has(EventKind::AdvanceTime) {
            let left: u32 = self.model.bounds.time - self.cluster.now;
            self.require_few(Some(left.into()), "ways to advance the clock")?;
            (1..=left).for_each(|ticks| self.add(Event::AdvanceTime { ticks }));
        }
        if self.cluster.partition.is_some() {
            self.add(Event::Heal);
        } else if self.wants(&Event::Partition { first: Vec::new(), second: Vec::new() }) {
            self.partitions()?;
        }
        Ok(())
    }

    /// Each node is on neither side, the first or the second: one digit of a number in base 3.
    fn partitions(&mut self) -> Result<(), Error> {
        let nodes = self.model.nodes.len() as u32;
        for code in 0..self.require_few(3_u64.checked_pow(nodes), "partitions")? {
            let side = |digit: u64| -> Vec<u32> {
                (0..nodes).filter(|node| code / 3_u64.pow(*node) % 3 == digit).collect()
            };
            let (first, second) = (side(1), side(2));
            if !first.is_empty() && first.first() < second.first() {
                self.add(Event::Partition { first, second });
            }
        }
        Ok(())
    }

    fn require_few(&self, count: Option<u64>, what: &str) -> Result<u64, Error> {
        let count = count.filter(|count| *count <= self.model.limits.items);
        count.ok_or_else(|| Error::Limit(format!("there are too many {what} to list")))
    }
}
