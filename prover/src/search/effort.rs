//! How far each engine of a race got. Nothing verifies it.

use std::time::Duration;

use super::Depth;

/// An engine's own count of what it has listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many it has come to so far.
    pub stored: u64,
    /// Its *frontier*: how many of those it has not gone on from yet.
    pub waiting: u64,
}

/// What an engine lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// States of single nodes, of which it makes larger sets that it does not count.
    NodeState,
    /// The states along random timelines.
    Sample,
    /// Sets of states of the cluster.
    Set,
    /// States of the cluster.
    State,
}

/// What one engine did.
#[derive(Clone, Debug)]
pub struct Effort {
    /// Its name.
    pub engine: &'static str,
    /// The work that it was given.
    pub work: u64,
    /// What it has listed.
    pub tally: Tally,
    /// What the tally counts.
    pub unit: Unit,
    /// Whether its frontier was getting smaller at the end.
    pub is_shrinking: bool,
    /// The greatest depth within which it saw nothing.
    pub depth: Option<Depth>,
    /// Why it gave up, if it did.
    pub gave_up: Option<String>,
}

/// What the engines of one race did.
#[derive(Clone, Debug, Default)]
pub struct Efforts {
    /// Those that were given any work.
    pub engines: Vec<Effort>,
    /// How long the race took.
    pub elapsed: Duration,
}

impl Efforts {
    /// The engine that got furthest: one whose frontier was shrinking, since that was nearing its
    /// end; or else the one that went deepest; or else the one that was given the most work.
    pub fn furthest(&self) -> Option<&Effort> {
        let provers = self.engines.iter().filter(|effort| effort.unit != Unit::Sample);
        provers.max_by_key(|effort| {
            let nears_end: bool = effort.is_shrinking && effort.gave_up.is_none();
            (nears_end, effort.depth.filter(|_| !nears_end), effort.work)
        })
    }

    /// The engine that listed the most states of the cluster or, failing those, of anything.
    pub fn widest(&self) -> Option<&Effort> {
        let listing = self.engines.iter().filter(|effort| effort.tally.stored > 0);
        listing.max_by_key(|effort| {
            (matches!(effort.unit, Unit::State | Unit::Set), effort.tally.stored)
        })
    }

    /// How many `effort` listed in each second of the race.
    pub fn rate(&self, effort: &Effort) -> u64 {
        (effort.tally.stored as f64 / self.elapsed.as_secs_f64().max(0.001)) as u64
    }
}
