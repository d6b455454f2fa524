//! Labels: what a step means to everything outside its own part.

use murphy_formats::argument::MessageId;
use murphy_formats::define_id;
use murphy_formats::ids::PartId;

use crate::semantics::mph::{Budget, Emission};

define_id! {
    /// The number of a [`Label`].
    pub struct LabelId;
}

define_id! {
    /// The number of what one step has [`Emitted`].
    pub struct EmissionId;
}

define_id! {
    /// The number of an [`Obligation`](crate::semantics::fairness::Obligation).
    pub struct ObligationId;
}

impl ObligationId {
    /// Healing, which a chart that names obligations numbers first.
    pub const HEAL: Self = Self(0);
    /// Advancing the clock, which it numbers second.
    pub const ADVANCE: Self = Self(1);
}

/// All that a step needs and does outside its own part. Steps with equal labels form one move.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    /// The node, or the monitors.
    pub part: PartId,
    /// The message that it consumes.
    pub takes: Option<MessageId>,
    /// When it can happen, unless that is at any time.
    pub clock: Option<ClockSpan>,
    /// The budget of a restart or a timer.
    pub charges: Option<Budget>,
    /// Whether it uses a crash.
    pub crashes: bool,
    /// The messages that it sends, in order.
    pub sends: Vec<MessageId>,
    /// What it shows the monitors, if anything.
    pub emits: Option<EmissionId>,
    /// Whether it fails, and so leads to no state.
    pub fails: bool,
    /// The obligation whose event it is, in a chart that names obligations.
    pub serves: Option<ObligationId>,
    /// In such a chart, the timers that it fires, arms or cancels, ascending.
    pub resets: Vec<ObligationId>,
}

/// Some consecutive values of the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClockSpan {
    /// The first of them.
    pub first: u32,
    /// The last of them.
    pub last: u32,
}

impl ClockSpan {
    /// The values that are in both, unless there is none.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        (first <= last).then_some(Self { first, last })
    }
}

/// All that the monitors see of one step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Emitted {
    /// The node that takes it.
    pub node: PartId,
    /// The clock.
    pub now: u32,
    /// What it emits, in order.
    pub list: Vec<Emission>,
}
