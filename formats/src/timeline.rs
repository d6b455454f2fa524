//! The events of a timeline, as a certificate stores them.
//!
//! They hold numbers and never values, so a certificate cannot make a value up. Nothing here says
//! that a number names anything: the cluster's semantics checks each.

use bincode::{Decode, Encode};

/// The outcome, as an index, of each `choose` and `crashpoint` that an event met. At a crashpoint
/// 0 goes on and 1 crashes. One on a reliable node has no outcome.
pub type Choices = Vec<u32>;

/// One event. A `message` is the id that it got on entering the network, and a `node` or a `strand`
/// is its position among all of them.
#[expect(missing_docs, reason = "each variant says what its fields are")]
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Event {
    /// A message arrives, and its recipient handles it.
    Deliver { message: u64, choices: Choices },
    /// A message is lost.
    Drop { message: u64 },
    /// A copy of a message enters the network.
    Duplicate { message: u64 },
    /// A node crashes between steps.
    Crash { node: u32 },
    /// A node comes back up, and runs `on restart`.
    Restart { node: u32, choices: Choices },
    /// Two sets of nodes are cut off from each other. Both ascend, and the lowest node named is in
    /// the first.
    Partition { first: Vec<u32>, second: Vec<u32> },
    /// The partition ends.
    Heal,
    /// A timer fires. `timer` is its position among the node's armed ones, in their order as values.
    FireTimer { node: u32, timer: u32, choices: Choices },
    /// The clock moves forward.
    AdvanceTime { ticks: u32 },
    /// A node takes an action. `offer` is a position among its actions with the arguments that pass
    /// or fail their guards: actions as declared, and arguments in the order of their ranges.
    Act { node: u32, offer: u32, choices: Choices },
    /// A strand takes its next step.
    Step { strand: u32 },
    /// The choices of every `on start`, node by node. It stands first in a timeline, unless there are
    /// none. It is not an event, and does not count in the timeline's [`length`].
    Start { choices: Choices },
}

/// The choices of a timeline's start, and its events.
pub fn split_start(timeline: &[Event]) -> (&[u32], &[Event]) {
    match timeline {
        [Event::Start { choices }, events @ ..] if !choices.is_empty() => (choices, events),
        events => (&[], events),
    }
}

/// The number of events in a timeline.
pub fn length(timeline: &[Event]) -> u64 {
    split_start(timeline).1.len() as u64
}

/// The timeline of no events whose start makes these choices.
pub fn opening(choices: &[u32]) -> Vec<Event> {
    if choices.is_empty() { Vec::new() } else { vec![Event::Start { choices: choices.to_vec() }] }
}

impl Event {
    /// The outcomes that the event carries. Only one that runs a node's code has any.
    pub fn choices(&self) -> &[u32] {
        match self {
            Self::Deliver { choices, .. }
            | Self::Restart { choices, .. }
            | Self::FireTimer { choices, .. }
            | Self::Act { choices, .. }
            | Self::Start { choices } => choices,
            Self::Drop { .. }
            | Self::Duplicate { .. }
            | Self::Crash { .. }
            | Self::Partition { .. }
            | Self::Heal
            | Self::AdvanceTime { .. }
            | Self::Step { .. } => &[],
        }
    }
}

/// How the timeline of a certificate violates a progress property.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Stall {
    /// The position of the instance that is violated, among those of the property.
    pub instance: u32,
    /// What follows the timeline.
    pub sequel: Sequel,
}

/// What follows the timeline of a [`Stall`].
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Sequel {
    /// Nothing, since the instance's evaluation has failed.
    Failure,
    /// These events, again and again. With none, the cluster stays as it is.
    Loop(Vec<Event>),
    /// Any events without a fault, none of which leads to the goal.
    Trap,
}
