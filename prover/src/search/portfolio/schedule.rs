//! What share of the race's work an engine gets.
//!
//! A share depends only on the race's clock, which counts work, and on whether a timeline is known.
//! It never depends on real time.

use std::ops::Range;

use crate::base::meter::MILLISECOND;
use crate::search::engines::EntryPoint;

/// An engine of this weight does one unit of work for each of the race's clock.
pub const FULL: u64 = 32;
/// The milliseconds in which a second choice reaches its whole weight.
const WARM_UP_MS: u64 = 400;

/// An engine with its share of the work.
#[derive(Clone, Copy, Debug)]
pub struct EngineConfig {
    /// What to call it if it fails.
    pub name: &'static str,
    /// What it runs.
    pub entry: EntryPoint,
    /// When it joins the race.
    pub joins_at_ms: u64,
    /// Its weight while no timeline to the goal is known.
    pub weight: u64,
    /// Its weight once one is, and all that is left is to find or rule out a shorter one.
    pub weight_once_found: u64,
    /// How its weight changes.
    pub schedule: WeightSchedule,
    /// Whether the race ends without waiting for it. Left alone, a long shot could run for ever.
    pub is_long_shot: bool,
}

/// How an engine's weight changes as the race goes on.
#[derive(Clone, Copy, Debug)]
pub enum WeightSchedule {
    /// It does not.
    Steady,
    /// For an engine that wins early or not at all. The weight falls to a half after this many
    /// milliseconds, to a third after twice as many, and so on down to one part in [`FULL`].
    HalvesAfterMs(u64),
    /// For a second choice. It starts at a quarter of the weight, and rises to all of it.
    WarmsUp,
}

impl EngineConfig {
    /// An engine that has the full weight from start to end.
    pub const fn full(name: &'static str, entry: EntryPoint) -> Self {
        Self {
            name,
            entry,
            joins_at_ms: 0,
            weight: FULL,
            weight_once_found: FULL,
            schedule: WeightSchedule::Steady,
            is_long_shot: false,
        }
    }

    /// Whether it is worth keeping the race going for.
    pub fn is_awaited(&self, is_timeline_known: bool) -> bool {
        self.base_weight(is_timeline_known) > 0 && !self.is_long_shot
    }

    /// The work that it may do in the round that takes the span `clock`.
    pub fn share(&self, clock: &Range<u64>, is_timeline_known: bool) -> u64 {
        let now_ms: u64 = clock.start / MILLISECOND;
        if now_ms < self.joins_at_ms {
            return 0;
        }
        let share: u64 = (clock.end - clock.start) * self.base_weight(is_timeline_known) / FULL;
        match self.schedule {
            WeightSchedule::Steady => share,
            WeightSchedule::HalvesAfterMs(period) => share / (1 + now_ms / period).min(FULL),
            WeightSchedule::WarmsUp => {
                share * now_ms.clamp(WARM_UP_MS / 4, WARM_UP_MS) / WARM_UP_MS
            }
        }
    }

    fn base_weight(&self, is_timeline_known: bool) -> u64 {
        if is_timeline_known { self.weight_once_found } else { self.weight }
    }
}
