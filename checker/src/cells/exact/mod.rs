//! The states and events of a cluster in small integers, with nothing relaxed.
//!
//! Whether an obligation is enabled must be known exactly, so progress cannot use a cell system that
//! can do more than the model. Here a state is the number of each part's state in a chart that
//! [names obligations](super::chart::Chart::name_obligations), and a *network state*, which is all the
//! rest. Its *steps* are the cluster's events, with two exceptions that lose nothing:
//!
//! - The clock moves by one *tick* at a time. A longer advance leads where that many ticks do.
//! - New partitions are left out if the bounds leave a healing for each. A fair timeline then heals
//!   them all. Deleting them and their healings leaves a timeline that is legal and just as fair, and
//!   on which the properties see the same, since they cannot read the partition. From a state with
//!   such a partition, the goal of a `possible` is in reach just if it is after the healing.
//!
//! | Module | Holds |
//! |---|---|
//! | `network` | Network states, and what each event does to one |
//! | `stepper` | The steps of a whole state |
//! | `truths` | What a progress property comes to in a whole state |

mod network;
mod stepper;
mod truths;

use std::fmt;

pub use self::network::{Mechanics, NetworkState};
pub use self::stepper::{Obstacle, Stepper};
pub use self::truths::Truths;
use super::chart::{Label, LabelId, ObligationId};
use crate::base::intern::Numbering;
use crate::semantics::mph::Budget;

/// The labels of a chart.
pub type Labels = Numbering<LabelId, Label>;

/// Which event a step is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A node takes a step with this label.
    Step(LabelId),
    /// The message at this position is lost.
    Drop(u32),
    /// The message at this position is copied.
    Duplicate(u32),
    /// The partition with this number begins.
    Partition(u32),
    /// The partition heals.
    Heal,
    /// The clock advances by 1.
    Tick,
}

impl Cause {
    #[inline]
    fn label(self, labels: &Labels) -> Option<&Label> {
        if let Self::Step(label) = self { Some(&labels[label]) } else { None }
    }

    /// Whether it is a crash, a drop, a duplicate or a partition.
    #[inline]
    pub fn is_fault(self, labels: &Labels) -> bool {
        match self {
            Self::Step(label) => labels[label].crashes,
            Self::Drop(_) | Self::Duplicate(_) | Self::Partition(_) => true,
            Self::Heal | Self::Tick => false,
        }
    }

    /// Whether it is a delivery with no fault, for which a timely timer must wait.
    #[inline]
    pub fn holds_timers_up(self, labels: &Labels) -> bool {
        self.label(labels).is_some_and(|label| label.takes.is_some() && !label.crashes)
    }

    /// Whether it is the firing of a timer.
    #[inline]
    pub fn is_timer(self, labels: &Labels) -> bool {
        self.label(labels).is_some_and(|label| label.charges == Some(Budget::Timers))
    }

    /// The obligation whose event it is.
    #[inline]
    pub fn serves(self, labels: &Labels) -> Option<ObligationId> {
        match self {
            Self::Step(label) => labels[label].serves,
            Self::Heal => Some(ObligationId::HEAL),
            Self::Tick => Some(ObligationId::ADVANCE),
            Self::Drop(_) | Self::Duplicate(_) | Self::Partition(_) => None,
        }
    }

    /// The timers that it fires, arms or cancels, ascending.
    #[inline]
    pub fn resets(self, labels: &Labels) -> &[ObligationId] {
        self.label(labels).map_or(&[], |label| &label.resets)
    }

    /// Whether it meets `obligation`.
    #[inline]
    pub fn meets(self, labels: &Labels, obligation: ObligationId) -> bool {
        self.serves(labels) == Some(obligation)
            || self.resets(labels).binary_search(&obligation).is_ok()
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(label) => write!(f, "the step with label {label}"),
            Self::Drop(position) => write!(f, "the drop at position {position}"),
            Self::Duplicate(position) => write!(f, "the duplicate at position {position}"),
            Self::Partition(number) => write!(f, "partition {number}"),
            Self::Heal => f.write_str("healing"),
            Self::Tick => f.write_str("a tick"),
        }
    }
}
