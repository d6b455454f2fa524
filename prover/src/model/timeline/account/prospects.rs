//! What may happen in one state without a fault, and what holds the rest back.

use std::collections::BTreeMap;

use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::fairness::Obligation;
use murphy_checker::semantics::mph::{Budget, Message, Model, Trigger};
use murphy_formats::ids::PartId;
use murphy_formats::text::Span;
use murphy_formats::timeline::{Choices, Event};

use crate::Error;
use crate::walk::{own_event, with_choices};

/// Why something is not enabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hindrance {
    /// This node is down.
    Down(PartId),
    /// A partition is in the message's way.
    CutOff,
    /// Another message is ahead of it in its queue.
    Queued,
    /// This budget is used up.
    Budget(Budget),
    /// It would leave more messages in flight than `messages` allows.
    Cap,
    /// The timer is not due yet.
    NotDue,
    /// The timer is due at this time, which is later than `time` allows.
    DueTooLate(u64),
    /// The clock is at `time`.
    ClockStopped,
    /// This `assume` is false, or this `choose` has no outcome.
    Statement(Span),
    /// This guard of the message's handler is false.
    HandlerGuard(Span),
    /// The action is not on offer, because of its ranges or of this guard.
    NotOffered(Option<Span>),
    /// The property is `timely`, and a message can be delivered.
    Timely,
    /// Any other reason that the checker gives.
    Other(&'static str),
}

/// An event, and the state that it leads to.
pub struct Successor {
    pub event: Event,
    pub state: Cluster,
}

/// What is pending in a state. A plain action is named like an obligation, though it is none.
#[derive(Default)]
pub struct Prospects {
    /// What is enabled, with each of its outcomes that does not fail.
    pub open: BTreeMap<Obligation, Vec<Successor>>,
    /// What is not.
    pub held: BTreeMap<Obligation, Hindrance>,
    /// Whether a guard or a step reads the clock.
    pub reads_clock: bool,
}

impl Prospects {
    pub fn of(model: &Model, cluster: &Cluster) -> Result<Self, Error> {
        let mut listing = Listing { model, cluster, found: Self::default() };
        listing.deliveries()?;
        for node in model.nodes.ids() {
            listing.own_steps(node)?;
        }
        if cluster.partition.is_some() && listing.afford(&Obligation::Heal, &Event::Heal) {
            listing.attempt(&Obligation::Heal, Event::Heal, Hindrance::Other)?;
        }
        if model.bounds.time > 0 {
            let tick = Event::AdvanceTime { ticks: 1 };
            listing.attempt(&Obligation::Advance, tick, |_| Hindrance::ClockStopped)?;
        }
        let mut found: Self = listing.found;
        // One enabled copy of a message, or one outcome of a `choose`, is enough.
        found.held.retain(|obligation, _| !found.open.contains_key(obligation));
        Ok(found)
    }

    /// Whether some message can be delivered.
    pub fn can_deliver(&self) -> bool {
        self.open.keys().any(|obligation| matches!(obligation, Obligation::Delivery(_)))
    }

    /// Holds the timers back if a message can be delivered.
    pub fn make_timely(&mut self) {
        if self.can_deliver() {
            let timers = self.open.extract_if(.., |it, _| matches!(it, Obligation::Timer { .. }));
            self.held.extend(timers.map(|(timer, _)| (timer, Hindrance::Timely)));
        }
    }
}

struct Listing<'a> {
    model: &'a Model,
    cluster: &'a Cluster,
    found: Prospects,
}

impl Listing<'_> {
    fn deliveries(&mut self) -> Result<(), Error> {
        let Self { model, cluster, .. } = *self;
        for (position, in_flight) in cluster.flight.iter().enumerate() {
            let message: &Message = &in_flight.message;
            let obligation = Obligation::Delivery(message.clone());
            if !Model::is_up(&cluster.parts[message.recipient]) {
                self.hold(&obligation, Hindrance::Down(message.recipient));
            } else if cluster.cuts_off(message) {
                self.hold(&obligation, Hindrance::CutOff);
            } else if cluster.obstacle(model, position).is_some() {
                self.hold(&obligation, Hindrance::Queued);
            } else {
                let event = Event::Deliver { message: in_flight.id, choices: Choices::new() };
                self.run(
                    &obligation,
                    message.recipient,
                    &Trigger::Deliver(message.clone()),
                    &event,
                )?;
            }
        }
        Ok(())
    }

    fn own_steps(&mut self, node: PartId) -> Result<(), Error> {
        let Self { model, cluster, .. } = *self;
        let triggers = model.own_triggers(node, &cluster.parts[node], cluster.now)?;
        self.found.reads_clock |= triggers.read_clock;
        for trigger in &triggers.value {
            let obligation: Option<Obligation> = match trigger {
                Trigger::Act { action, arguments, .. } => {
                    Some(Obligation::Action { node, action: *action, arguments: arguments.clone() })
                }
                _ => Obligation::of(model, node, &cluster.parts[node], trigger),
            };
            let Some(obligation) = obligation else { continue };
            let event: Event = own_event(node, trigger);
            match *trigger {
                Trigger::Timer { deadline, .. } if deadline > model.bounds.time.into() => {
                    self.hold(&obligation, Hindrance::DueTooLate(deadline));
                }
                Trigger::Timer { deadline, .. } if deadline > cluster.now.into() => {
                    self.hold(&obligation, Hindrance::NotDue);
                }
                _ if !self.afford(&obligation, &event) => {}
                _ => self.run(&obligation, node, trigger, &event)?,
            }
        }
        Ok(())
    }

    /// Whether the event's budget, if it has one, is not used up. If it is, that is noted.
    fn afford(&mut self, obligation: &Obligation, event: &Event) -> bool {
        let spent = Cluster::budget(event).filter(|it| !self.cluster.has_left(self.model, *it));
        if let Some(budget) = spent {
            self.hold(obligation, Hindrance::Budget(budget));
        }
        spent.is_none()
    }

    /// Tries a node's step with each list of choices that passes every crashpoint.
    fn run(
        &mut self,
        obligation: &Obligation,
        node: PartId,
        trigger: &Trigger,
        event: &Event,
    ) -> Result<(), Error> {
        let Self { model, cluster, .. } = *self;
        let mut ways: Vec<(Event, bool)> = Vec::new();
        let may_crash: bool = false;
        let state = &cluster.parts[node];
        model.each_step(node, state, trigger, cluster.now, may_crash, &mut |choices, step| {
            self.found.reads_clock |= step.read_clock;
            ways.push((with_choices(event, choices), !step.sends.is_empty()));
            Ok(())
        })?;
        for (event, sends) in ways {
            // With the budget in hand, only the cap stops a step at no place in the source.
            let is_capped: bool = sends && model.bounds.messages.is_some();
            let otherwise = |why| if is_capped { Hindrance::Cap } else { Hindrance::Other(why) };
            self.attempt(obligation, event, otherwise)?;
        }
        Ok(())
    }

    /// `otherwise` gives the hindrance for a reason that has no place in the source.
    fn attempt(
        &mut self,
        obligation: &Obligation,
        event: Event,
        otherwise: impl FnOnce(&'static str) -> Hindrance,
    ) -> Result<(), Error> {
        let mut state: Cluster = self.cluster.clone();
        let applied: Applied = state.apply(self.model, &event)?;
        if let Applied::Disabled(why) = applied {
            let hindrance: Hindrance = match why.at {
                Some(at) if self.model.is_guard(at) => Hindrance::HandlerGuard(at),
                Some(at) => Hindrance::Statement(at),
                None => otherwise(why.reason),
            };
            self.hold(obligation, hindrance);
            return Ok(());
        }
        let successors = self.found.open.entry(obligation.clone()).or_default();
        if applied == Applied::Done {
            successors.push(Successor { event, state });
        }
        Ok(())
    }

    /// The first hindrance stands, unless the cap stops an outcome that the code allows.
    fn hold(&mut self, obligation: &Obligation, hindrance: Hindrance) {
        let known: &mut Hindrance = self.found.held.entry(obligation.clone()).or_insert(hindrance);
        if hindrance == Hindrance::Cap {
            *known = hindrance;
        }
    }
}
