//! The steps of each node in each of its states, worked out when they are first needed.
//!
//! The checker's chart would do for the steps that are enabled. A review is also about those that
//! are not, and has to name the code and the event behind each.

use std::rc::Rc;

use murphy_checker::Error;
use murphy_checker::base::id_vec::IdVec;
use murphy_checker::base::intern::Numbering;
use murphy_checker::semantics::mph::{
    self, Budget, Emission, End, Message, Model, Network, Trigger, Value,
};
use murphy_formats::define_id;
use murphy_formats::ids::{Id as _, PartId};
use murphy_formats::text::Span;
use murphy_formats::timeline::{Choices, Event};
use rustc_hash::FxHashMap;

use crate::model::sites::SiteId;
use crate::walk::{self, Ration};

/// The work of finding an entry that is there.
const LOOKUP_WORK: u64 = 2;
/// The work of running and storing a step, apart from the model's own code.
const STEP_WORK: u64 = 60;
/// The work of storing one of a step's slots or messages.
const VALUE_WORK: u64 = 6;

define_id! {
    /// The number of a [`Local`].
    pub struct LocalId;
}

define_id! {
    /// The number of a message, which all its copies share.
    pub struct MessageId;
}

define_id! {
    /// The number of a [`Step`].
    pub struct StepId;
}

/// A node, or the monitors, in one state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Local {
    pub part: PartId,
    pub slots: Rc<[Value]>,
}

/// What makes a node step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Delivery(MessageId),
    Crash,
    Restart,
    Timer { is_idle: bool, deadline: u64 },
    Action,
}

/// How a node's code, or the monitors', ends.
#[derive(Clone, Copy)]
pub enum Ending {
    In(LocalId),
    /// At a false guard or `assume`, or an empty `choose`.
    /// A delivery to a node that is down has no place.
    Blocked(Option<Span>),
    Fails,
}

/// One thing that a node may try, with one combination of choices.
pub struct Step {
    pub node: PartId,
    pub kind: Kind,
    /// Its event. That of a delivery does not have the message's id yet.
    pub event: Event,
    pub site: Option<SiteId>,
    /// Whether the node goes down, between steps or at a crashpoint.
    pub crashes: bool,
    pub ending: Ending,
    pub sends: Vec<MessageId>,
    emits: Vec<Emission>,
}

impl Step {
    /// The message that it takes from the network.
    pub fn takes(&self) -> Option<MessageId> {
        if let Kind::Delivery(message) = self.kind { Some(message) } else { None }
    }

    /// Whether the cluster is not at rest while this is on offer.
    pub fn is_pending(&self) -> bool {
        !matches!(self.kind, Kind::Crash | Kind::Timer { is_idle: true, .. })
    }
}

/// What an entry is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stimulus {
    pub local: LocalId,
    /// The message that arrives. With none, it is about all that the node may do by itself.
    pub message: Option<MessageId>,
    pub now: u32,
}

/// The steps that a stimulus leads to.
#[derive(Clone, Copy)]
pub struct Entry {
    first: StepId,
    end: StepId,
    /// Whether a guard or a step read the clock.
    pub reads_clock: bool,
}

impl Entry {
    pub fn steps(self) -> impl Iterator<Item = StepId> {
        (self.first.0..self.end.0).map(StepId)
    }
}

/// A step that the monitors are shown.
#[derive(PartialEq, Eq, Hash)]
struct Shown {
    monitors: LocalId,
    step: StepId,
    now: u32,
}

/// The states, messages and steps that a review has met.
pub struct Table<'m> {
    pub model: &'m Model,
    /// The work that the review may still take.
    pub ration: Ration<'m>,
    pub locals: Numbering<LocalId, Local>,
    pub messages: Numbering<MessageId, Message>,
    pub steps: IdVec<StepId, Step>,
    entries: FxHashMap<Stimulus, Entry>,
    reactions: FxHashMap<Shown, Ending>,
}

impl<'m> Table<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self {
            model,
            ration: Ration::new(model),
            locals: Numbering::default(),
            messages: Numbering::default(),
            steps: IdVec::default(),
            entries: FxHashMap::default(),
            reactions: FxHashMap::default(),
        }
    }

    pub fn entry(&mut self, stimulus: Stimulus) -> Result<Entry, Error> {
        self.ration.charge(LOOKUP_WORK)?;
        if let Some(&known) = self.entries.get(&stimulus) {
            return Ok(known);
        }
        let entry: Entry = self.run(stimulus)?;
        self.entries.insert(stimulus, entry);
        Ok(entry)
    }

    fn run(&mut self, Stimulus { local, message, now }: Stimulus) -> Result<Entry, Error> {
        let model: &Model = self.model;
        let Local { part: node, slots } = self.locals[local].clone();
        let (triggers, mut reads_clock): (Vec<Trigger>, bool) = match message {
            Some(message) => (vec![Trigger::Deliver(self.messages[message].clone())], false),
            None => {
                let own = model.own_triggers(node, &slots, now)?;
                (own.value, own.read_clock)
            }
        };
        let first = StepId::at(self.steps.len());
        let may_crash: bool = model.bounds.allows(Budget::Crashes);
        for trigger in &triggers {
            model.each_step(node, &slots, trigger, now, may_crash, &mut |choices, taken| {
                reads_clock |= taken.read_clock;
                self.add(local, trigger, choices, taken)
            })?;
        }
        Ok(Entry { first, end: StepId::at(self.steps.len()), reads_clock })
    }

    fn add(
        &mut self,
        from: LocalId,
        trigger: &Trigger,
        choices: &[u32],
        mut taken: mph::Step,
    ) -> Result<(), Error> {
        let Local { part: node, slots } = self.locals[from].clone();
        self.ration.charge(STEP_WORK + VALUE_WORK * (slots.len() + taken.sends.len()) as u64)?;
        let kind: Kind = match *trigger {
            Trigger::Deliver(ref message) => Kind::Delivery(self.messages.number(message.clone())),
            Trigger::Crash => Kind::Crash,
            Trigger::Restart => Kind::Restart,
            Trigger::Timer { position, deadline } => {
                let timer = self.model.armed(node, &slots, position);
                Kind::Timer { is_idle: timer.is_some_and(|(timer, _)| timer.idle), deadline }
            }
            Trigger::Act { .. } | Trigger::Strand(_) => Kind::Action,
        };
        let outline: Event = match trigger {
            Trigger::Deliver(_) => Event::Deliver { message: 0, choices: Choices::new() },
            own => walk::own_event(node, own),
        };
        let step = Step {
            node,
            kind,
            event: walk::with_choices(&outline, choices),
            site: SiteId::run_by(self.model, node, &slots, trigger),
            crashes: kind == Kind::Crash || taken.is_crashed(),
            ending: self.ending(from, &mut taken),
            sends: taken.sends.into_iter().map(|sent| self.messages.number(sent)).collect(),
            emits: taken.emits,
        };
        self.steps.add(step);
        Ok(())
    }

    fn ending(&mut self, from: LocalId, taken: &mut mph::Step) -> Ending {
        match (&taken.end, taken.state.take()) {
            (End::Disabled { at }, _) => Ending::Blocked(*at),
            (End::Failed(_), _) => Ending::Fails,
            (End::Done | End::Crashed { .. }, None) => Ending::In(from),
            (End::Done | End::Crashed { .. }, Some(slots)) => {
                let local = Local { part: self.locals[from].part, slots: slots.into() };
                Ending::In(self.locals.number(local))
            }
        }
    }

    /// How a step ends once the monitors have seen it too. If it ends in a state, that is theirs.
    pub fn monitored(
        &mut self,
        step: StepId,
        monitors: LocalId,
        now: u32,
    ) -> Result<Ending, Error> {
        let Step { node, ending, ref emits, .. } = self.steps[step];
        if !matches!(ending, Ending::In(_)) {
            return Ok(ending);
        }
        if emits.is_empty() {
            return Ok(Ending::In(monitors));
        }
        let shown = Shown { monitors, step, now };
        if let Some(&known) = self.reactions.get(&shown) {
            return Ok(known);
        }
        let mut taken = self.model.monitor(&self.locals[monitors].slots, node, emits, now)?;
        self.ration.charge(STEP_WORK)?;
        let reaction: Ending = self.ending(monitors, &mut taken);
        self.reactions.insert(shown, reaction);
        Ok(reaction)
    }
}

/// The messages in flight are a list that is sorted by *lane*, so that equal networks are equal lists.
/// A FIFO network has a lane for each queue, and any other has one for each message.
impl Table<'_> {
    fn lane(&self, id: MessageId) -> u64 {
        match self.model.network {
            Network::Fifo => {
                let Message { sender, recipient, .. } = self.messages[id];
                u64::from(sender.0) << u32::BITS | u64::from(recipient.0)
            }
            Network::Unordered | Network::Persistent => id.0.into(),
        }
    }

    /// Puts a message at the end of its lane.
    pub fn send(&self, flight: &mut Vec<MessageId>, message: MessageId) {
        if self.model.network == Network::Persistent && flight.contains(&message) {
            return;
        }
        let lane: u64 = self.lane(message);
        flight.insert(flight.partition_point(|&other| self.lane(other) <= lane), message);
    }

    /// Takes the first copy of a message, as its delivery does.
    pub fn take(&self, flight: &mut Vec<MessageId>, message: MessageId) {
        if self.model.network != Network::Persistent
            && let Some(position) = flight.iter().position(|&other| other == message)
        {
            flight.remove(position);
        }
    }

    /// Whether the message at a position is the first in its lane, and so may be delivered.
    pub fn is_head(&self, flight: &[MessageId], position: usize) -> bool {
        position == 0 || self.lane(flight[position - 1]) != self.lane(flight[position])
    }
}
