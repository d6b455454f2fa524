//! How near an engine is to its end, going by what it has reported.
//!
//! In a search that goes breadth first, the part of the stored states that is still waiting falls
//! steadily, and the search ends when it reaches 0. Of two such searches, the one with the smaller
//! part after the same work is nearly always the one that ends first.

use crate::search::{Depth, Tally};

/// The whole, in the thousandths that [`Reading::frontier`] gives.
const WHOLE: u64 = 1_000;
/// What is assumed of a search that has not reported yet. It is a usual value at the start.
const FIRST_FRONTIER: u64 = 700;

/// Where an engine stood after some work.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub work: u64,
    pub tally: Tally,
    /// The greatest depth that it had ever proved.
    pub depth: Option<Depth>,
}

impl Reading {
    /// The part of its states that was waiting, in thousandths.
    pub fn frontier(&self) -> u64 {
        (WHOLE * self.tally.waiting).checked_div(self.tally.stored).unwrap_or(FIRST_FRONTIER)
    }

    /// How many depths it had proved.
    pub fn depths(&self) -> u64 {
        self.depth.map_or(0, Depth::next)
    }
}

/// An engine's readings, one for each round.
#[derive(Default)]
pub struct Outlook {
    history: Vec<Reading>,
}

impl Outlook {
    /// Adds a reading. Without a `tally`, the last one still holds.
    pub fn note(&mut self, work: u64, tally: Option<Tally>, depth: Option<Depth>) {
        let last: Reading = self.latest();
        let (tally, depth) = (tally.unwrap_or(last.tally), depth.max(last.depth));
        self.history.push(Reading { work, tally, depth });
    }

    pub fn latest(&self) -> Reading {
        self.history.last().copied().unwrap_or_default()
    }

    /// This engine's reading and the other's, after as much work as both have done.
    pub fn beside(&self, other: &Self) -> [Reading; 2] {
        let work: u64 = self.latest().work.min(other.latest().work);
        [self.after(work), other.after(work)]
    }

    /// Whether clearly fewer states are waiting than before the last quarter of its work.
    pub fn is_shrinking(&self) -> bool {
        let now: Reading = self.latest();
        let earlier: Tally = self.after(now.work / 4 * 3).tally;
        8 * now.tally.waiting < 7 * earlier.waiting && now.tally.stored >= earlier.stored
    }

    /// The frontier after an eighth of its work, or the usual one at the start if it had no reading by
    /// then.
    pub fn earlier_frontier(&self) -> u64 {
        let work: u64 = self.latest().work / 8;
        let earlier = &self.history[..self.history.partition_point(|it| it.work <= work)];
        earlier.last().map_or(FIRST_FRONTIER, Reading::frontier)
    }

    /// The first reading after at least this much work.
    fn after(&self, work: u64) -> Reading {
        let position: usize = self.history.partition_point(|reading| reading.work < work);
        self.history.get(position).copied().unwrap_or_default()
    }
}
