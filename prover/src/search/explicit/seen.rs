//! The states that a search has met.

use super::State;
use super::prefetch::prefetch;

/// A table with fewer slots than this grows fourfold, and a larger one doubles.
const LARGE_TABLE: usize = 1 << 22;
const FREE: u64 = 0;

/// What stands for a state in a slot. It is never [`FREE`].
#[inline]
fn entry_of(state: State) -> u64 {
    state.bits() + 1
}

/// A hash set with open addressing. Nearly every lookup misses the processor's caches, so it is
/// told of each state a while before it is given a batch of them.
pub struct Seen {
    /// Their number is a power of two.
    slots: Vec<u64>,
    count: usize,
}

impl Seen {
    /// The set that has only `first`.
    pub fn new(first: &[State]) -> Self {
        let mut seen = Self { slots: vec![FREE; 4], count: 0 };
        seen.add(first, &mut Vec::new());
        seen
    }

    /// How many states it has.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots)
    }

    /// Starts to fetch the slot of a state that will soon be added.
    #[inline]
    pub fn prefetch(&self, state: State) {
        prefetch(&self.slots[self.home(entry_of(state))]);
    }

    /// Adds `states`, and appends to `new` those that it lacked.
    pub fn add(&mut self, states: &[State], new: &mut Vec<State>) {
        // At most five slots in eight are used, which keeps the runs of used slots short.
        while 8 * (self.count + states.len()) > 5 * self.slots.len() {
            self.grow();
        }
        for &state in states {
            if self.enter(entry_of(state)) {
                self.count += 1;
                new.push(state);
            }
        }
    }

    fn grow(&mut self) {
        let factor: usize = if self.slots.len() < LARGE_TABLE { 4 } else { 2 };
        let larger: Vec<u64> = vec![FREE; factor * self.slots.len()];
        for entry in std::mem::replace(&mut self.slots, larger) {
            if entry != FREE {
                self.enter(entry);
            }
        }
    }

    /// The top bits of the hash choose the slot, so that growing writes the new table in order.
    #[inline]
    fn home(&self, entry: u64) -> usize {
        let mixed: u64 = entry.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash: u64 = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (hash >> (u64::BITS - self.slots.len().trailing_zeros())) as usize
    }

    /// Says whether `entry` is new.
    #[inline]
    fn enter(&mut self, entry: u64) -> bool {
        let mut slot: usize = self.home(entry);
        while self.slots[slot] != FREE && self.slots[slot] != entry {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        std::mem::replace(&mut self.slots[slot], entry) == FREE
    }
}
