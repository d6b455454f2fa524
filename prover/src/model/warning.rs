//! The reasons why a true result may be worth less than it seems.

use std::fmt;

use murphy_formats::mph::Place;

use super::timeline::Timeline;

/// A reason why a result may be worth less than it seems. Nothing verifies a warning.
///
/// It is displayed as what is wrong and what to change, after `line:column: ` if it has a
/// [place](Self::place), and that after `file:` if the place is in a [used file](Self::file).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// No settled state was found. If there is none, a `settled` property is never tested, and
    /// passes whatever it says.
    NothingSettles,
    /// The bounds allow more crashes than restarts, and a cluster with a node down is not settled.
    CrashWithoutRestart(WarningDetail),
    /// A timeline leads to a state from which the cluster never comes to rest, such as a livelock.
    NeverSettles(WarningDetail),
    /// A timeline leads to a node that waits at a false `assume` or an empty `choose`. Unlike a node
    /// that waits at a false guard, it is not at rest.
    WaitsWithoutGuard(WarningDetail),
    /// A timeline leads to a message that its handler's guard holds back for ever. The cluster is not
    /// settled while that is in flight.
    HeldBack(WarningDetail),
    /// A timeline leads to a node that cannot crash, because of what its `on crash` sends or emits.
    CrashPrevented(WarningDetail),
    /// The bound `events` cut timelines off, and the proof does not cover the longer ones.
    EventsCutOff(WarningDetail),
    /// The checker rejected one engine's work, which is a bug in Murphy. The result is made of what
    /// it accepted from the others.
    EngineFailed(WarningDetail),
    /// A timeline leads to a state in which the evaluation of a `reachable` fails. That may be why
    /// it was not reached.
    ReachableFails(WarningDetail),
    /// The trigger of some instances of a progress property is never true, or it has no instance. It
    /// then holds whatever its goal says.
    NeverTriggered(WarningDetail),
}

/// The particulars of a [`Warning`], whose methods give them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WarningDetail {
    pub(super) message: String,
    pub(super) place: Option<Place>,
    pub(super) timeline: Option<Timeline>,
}

impl Warning {
    /// The line and the column, counted from 1, of what to look at in the model's source.
    pub fn place(&self) -> Option<(usize, usize)> {
        self.whole_place().map(|place| (place.line, place.column))
    }

    /// The path from the model's folder of the used file that the [place](Self::place) is in. There
    /// is none for the model's own file.
    pub fn file(&self) -> Option<&str> {
        self.whole_place()?.file.as_deref()
    }

    pub(crate) fn whole_place(&self) -> Option<&Place> {
        self.detail()?.place.as_ref()
    }

    pub(crate) fn message(&self) -> &str {
        match self.detail() {
            Some(detail) => &detail.message,
            None => "no settled state was found, so the `settled` properties may hold for nothing",
        }
    }

    /// A timeline that leads to the trouble.
    pub fn timeline(&self) -> Option<&Timeline> {
        self.detail()?.timeline.as_ref()
    }

    fn detail(&self) -> Option<&WarningDetail> {
        match self {
            Self::NothingSettles => None,
            Self::CrashWithoutRestart(detail)
            | Self::NeverSettles(detail)
            | Self::WaitsWithoutGuard(detail)
            | Self::HeldBack(detail)
            | Self::CrashPrevented(detail)
            | Self::EventsCutOff(detail)
            | Self::EngineFailed(detail)
            | Self::ReachableFails(detail)
            | Self::NeverTriggered(detail) => Some(detail),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.whole_place() {
            write!(f, "{place}: ")?;
        }
        f.write_str(self.message())
    }
}
