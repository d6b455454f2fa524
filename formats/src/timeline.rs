//! The events of a timeline, as a certificate stores them. They hold numbers, never values.

use bincode::{Decode, Encode};

/// The outcome, as an index, of each `choose` and `crashpoint` that an event met. At a crashpoint
/// 0 goes on and 1 crashes; one on a reliable node has no outcome.
pub type Choices = Vec<u32>;

/// One event.
///
/// - A `message` is the id that it got on entering the network.
/// - Both sides of a `Partition` are ascending, and the lowest node named is in the first.
/// - A `timer` is a position among the node's armed timers, in their order as values.
/// - An `offer` is a position among the node's actions with the arguments that pass or fail their
///   guards: actions as declared, arguments in the order of their ranges.
/// - A `Step` is the next one of its strand.
#[allow(missing_docs)]
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Event {
    Deliver { message: u64, choices: Choices },
    Drop { message: u64 },
    Duplicate { message: u64 },
    Crash { node: u32 },
    Restart { node: u32, choices: Choices },
    Partition { first: Vec<u32>, second: Vec<u32> },
    Heal,
    FireTimer { node: u32, timer: u32, choices: Choices },
    AdvanceTime { ticks: u32 },
    Act { node: u32, offer: u32, choices: Choices },
    Step { strand: u32 },
}

impl Event {
    /// The outcomes that the event carries. Only one that runs a node's code has any.
    pub fn choices(&self) -> &[u32] {
        match self {
            Self::Deliver { choices, .. } | Self::Restart { choices, .. } => choices,
            Self::FireTimer { choices, .. } | Self::Act { choices, .. } => choices,
            _ => &[],
        }
    }
}
