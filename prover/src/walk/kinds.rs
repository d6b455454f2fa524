//! The kinds of event, and sets of them.

use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::Event;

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
    /// The choices of a start, which stand before the events.
    Start,
}

impl EventKind {
    /// Every kind, in order. A start is no event.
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
            Event::Start { .. } => Self::Start,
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

    /// The set of one kind.
    pub const fn only(kind: EventKind) -> Self {
        Self(1 << kind as u16)
    }

    /// This set, less one kind.
    pub const fn without(self, kind: EventKind) -> Self {
        Self(self.0 & !Self::only(kind).0)
    }

    /// Whether the set holds a kind.
    pub fn has(self, kind: EventKind) -> bool {
        self.0 & Self::only(kind).0 != 0
    }
}

/// What a report calls one event of this model.
pub fn event_word(model: &Model) -> &'static str {
    if model.strands { "step" } else { "event" }
}
