//! What a search has come by. None of it is checked yet.

use murphy_formats::timeline::{Event, length};
use num_bigint::BigUint;

use super::{Efforts, Task};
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

/// The name of the engine that something came from, unless it was known before the race.
pub type Author = Option<&'static str>;

/// The best that the engines have come by.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The shortest known events that lead from the prefix to the goal.
    pub timeline: Option<Vec<Event>>,
    /// Who found that timeline.
    pub timeline_by: Author,
    /// Witnesses of the [`Settings::witnesses`](super::Settings::witnesses), with their positions.
    pub witnesses: Vec<(usize, Vec<Event>)>,
    /// The deepest argument.
    pub absence: Option<Absence>,
    /// Who made that argument.
    pub absence_by: Author,
    /// Arguments to fall back on if the checker refuses that one, the deepest last.
    pub spares: Vec<(Absence, Author)>,
    /// What each engine did.
    pub efforts: Efforts,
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
                length(timeline).checked_sub(1).map(Depth::UpTo)
            }
            (Some(Goal::Witness(_) | Goal::Settled), Some(_)) => None,
        };
        if needed > self.proved() { needed } else { None }
    }

    /// Keeps whichever is better than what is there.
    pub fn add(&mut self, timeline: Option<Vec<Event>>, absence: Option<Absence>, by: Author) {
        if let Some(new) = timeline
            && self.timeline.as_ref().is_none_or(|old| new.len() < old.len())
        {
            self.timeline = Some(new);
            self.timeline_by = by;
        }
        let Some(new) = absence else { return };
        if Some(new.depth) <= self.proved() {
            self.add_spare(new, by);
        } else {
            if let Some(old) = self.absence.replace(new) {
                self.add_spare(old, self.absence_by);
            }
            self.absence_by = by;
        }
    }

    /// Puts the deepest spare, if there is one, in the place of the argument.
    pub fn fall_back(&mut self) {
        let (absence, by) = self.spares.pop().unzip();
        self.absence = absence;
        self.absence_by = by.flatten();
    }

    /// An engine's spares at least double in size, so that they are few and take little memory.
    fn add_spare(&mut self, new: Absence, by: Author) {
        let is_alike = |(kept, author): &(Absence, Author)| {
            *author == by && new.bytes.len() < 2 * kept.bytes.len()
        };
        if !self.spares.iter().any(is_alike) {
            self.spares.push((new, by));
            self.spares.sort_by_key(|(spare, _)| spare.depth);
        }
    }
}
