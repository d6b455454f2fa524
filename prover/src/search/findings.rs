//! What a search has come by. None of it is checked yet.

use murphy_formats::timeline::Event;
use num_bigint::BigUint;

use super::Task;
use crate::walk::Goal;

/// How many events after the prefix a proof covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// At most this many.
    UpTo(u64),
    /// Any number.
    Every,
}

impl Depth {
    /// The least depth that is not covered.
    pub fn next(self) -> u64 {
        match self {
            Self::UpTo(depth) => depth.saturating_add(1),
            Self::Every => u64::MAX,
        }
    }
}

/// An argument that the goal is not reached within some depth.
#[derive(Clone, Debug)]
pub struct Absence {
    /// The depth.
    pub depth: Depth,
    /// The bytes of its section.
    pub bytes: Vec<u8>,
}

/// Puts `new` in the place of `kept` if it proves a greater depth.
pub(super) fn keep_deeper(kept: &mut Option<Absence>, new: Option<Absence>) {
    let depth = |absence: &Absence| absence.depth;
    if new.as_ref().map(depth) > kept.as_ref().map(depth) {
        *kept = new;
    }
}

/// The best that the engines have come by.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The shortest known events that lead from the prefix to the goal.
    pub timeline: Option<Vec<Event>>,
    /// Witnesses of the [`Settings::witnesses`](super::Settings::witnesses), with their positions.
    pub witnesses: Vec<(usize, Vec<Event>)>,
    /// The deepest argument.
    pub absence: Option<Absence>,
    /// How many states are first reached at each depth. If `events` is unlimited, they may all be
    /// in one item.
    pub counts: Option<Vec<BigUint>>,
    /// The time on the race's clock, which counts work.
    pub clock: u64,
    /// Why the search ended before it had settled its task, if it did.
    pub stopped: Option<String>,
}

impl Findings {
    /// The depth of the deepest argument.
    pub fn proved(&self) -> Option<Depth> {
        self.absence.as_ref().map(|absence| absence.depth)
    }

    /// Whether nothing is left to find for `task`.
    pub fn settle(&self, task: &Task) -> bool {
        self.still_needed(task).is_none()
    }

    /// The depth whose proof would settle `task`, unless it is settled.
    pub(super) fn still_needed(&self, task: &Task) -> Option<Depth> {
        let needed: Option<Depth> = match (&task.goal, &self.timeline) {
            (None, _) => self.counts.is_none().then_some(Depth::Every),
            (Some(_), None) => Some(task.max_events.map_or(Depth::Every, Depth::UpTo)),
            // A counterexample is to be the shortest, while any witness will do.
            (Some(Goal::Violation(_)), Some(timeline)) => {
                (timeline.len() as u64).checked_sub(1).map(Depth::UpTo)
            }
            (Some(Goal::Witness(_) | Goal::Settled), Some(_)) => None,
        };
        if needed > self.proved() { needed } else { None }
    }

    /// Keeps whichever is better than what is there. Says whether `timeline` was.
    pub fn add(&mut self, timeline: Option<Vec<Event>>, absence: Option<Absence>) -> bool {
        keep_deeper(&mut self.absence, absence);
        let Some(new) = timeline else { return false };
        let is_shorter: bool = self.timeline.as_ref().is_none_or(|old| new.len() < old.len());
        if is_shorter {
            self.timeline = Some(new);
        }
        is_shorter
    }
}
