//! The states that a search has met.

use super::State;
use super::prefetch::prefetch;

/// A table with fewer slots than this grows fourfold, and a larger one doubles.
const LARGE_TABLE: usize = 1 << 22;
const FREE: u64 = 0;
/// A smaller table stays in the processor's caches, so the order of lookups does not matter.
const FEWEST_SLOTS_TO_SORT: usize = 1 << 17;
/// A batch is sorted by so many bits of its hashes.
const SORTED_BITS: u32 = 9;
/// This many lookups take about as long as a fetch from memory.
const AHEAD: usize = 16;

/// What stands for a state in a slot. It is never [`FREE`].
#[inline]
fn entry_of(state: State) -> u64 {
    state.bits() + 1
}

/// The top bits of this choose a slot, so that growing writes the new table in order.
#[inline]
fn hash_of(entry: u64) -> u64 {
    let mixed: u64 = entry.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// A hash set with open addressing. A lookup at random would miss the processor's caches, and its
/// cache of addresses too. So states come in large batches, which go through the table in order.
pub struct Seen {
    /// Their number is a power of two.
    slots: Vec<u64>,
    count: usize,
    /// Room for a batch in that order.
    sorted: Vec<State>,
}

impl Seen {
    /// The set that has only `first`.
    pub fn new(first: &[State]) -> Self {
        let mut seen = Self { slots: vec![FREE; 4], count: 0, sorted: Vec::new() };
        seen.add(first, &mut Vec::new());
        seen
    }

    /// How many states it has.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots) + size_of_val(&*self.sorted)
    }

    /// Adds `states`, and appends to `new` those that it lacked, ascending.
    pub fn add(&mut self, states: &[State], new: &mut Vec<State>) {
        let known: usize = new.len();
        if self.slots.len() < FEWEST_SLOTS_TO_SORT || states.len() >> SORTED_BITS == 0 {
            self.add_in_order(states, new);
        } else {
            let mut sorted: Vec<State> = std::mem::take(&mut self.sorted);
            sort_by_home(states, &mut sorted);
            self.add_in_order(&sorted, new);
            self.sorted = sorted;
        }
        new[known..].sort_unstable();
    }

    fn add_in_order(&mut self, states: &[State], new: &mut Vec<State>) {
        self.make_room(states.len());
        let known: usize = new.len();
        for (position, &state) in states.iter().enumerate() {
            if let Some(&coming) = states.get(position + AHEAD) {
                prefetch(&self.slots[self.home(entry_of(coming))]);
            }
            if self.enter(entry_of(state)) {
                new.push(state);
            }
        }
        self.count += new.len() - known;
    }

    /// At most five slots in eight are used, which keeps the runs of used slots short. Most of the
    /// `coming` states are known already, so they need only fit.
    fn make_room(&mut self, coming: usize) {
        while 8 * self.count > 5 * self.slots.len()
            || 8 * (self.count + coming) > 7 * self.slots.len()
        {
            self.grow();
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

    #[inline]
    fn home(&self, entry: u64) -> usize {
        (hash_of(entry) >> (u64::BITS - self.slots.len().trailing_zeros())) as usize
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

/// Puts `states` in `sorted`, by the top bits of their hashes. This is a counting sort.
fn sort_by_home(states: &[State], sorted: &mut Vec<State>) {
    let key = |state: State| (hash_of(entry_of(state)) >> (u64::BITS - SORTED_BITS)) as usize;
    let mut places = [0usize; 1 << SORTED_BITS];
    for &state in states {
        places[key(state)] += 1;
    }
    let mut total: usize = 0;
    for place in &mut places {
        total += std::mem::replace(place, total);
    }
    sorted.resize(states.len(), states[0]);
    for &state in states {
        let place: &mut usize = &mut places[key(state)];
        sorted[*place] = state;
        *place += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::super::network::NetworkId;
    use super::super::nodes::TupleId;
    use super::{Seen, State};

    #[test]
    fn each_state_is_new_once_in_small_batches_and_in_large_ones() {
        let state = |number: u32| State::new(NetworkId(number / 100), TupleId(number % 100));
        let mut seen = Seen::new(&[state(0)]);
        for (known, end) in [(1, 10), (10, 60_000), (60_000, 200_000)] {
            let batch: Vec<State> = (0..end).rev().chain(known..end).map(state).collect();
            let mut new: Vec<State> = Vec::new();
            seen.add(&batch, &mut new);
            assert!(new.into_iter().eq((known..end).map(state)));
            assert_eq!(seen.count(), end as usize);
        }
    }
}
