//! A bounded cache of the results of operations on diagrams, which the field calls a computed table.

use murphy_checker::cells::relation::Level;

use super::{EMPTY, Vertex};

const FIRST_SLOTS: usize = 1 << 11;
/// A lookup costs one more unit for each so many slots, as the cache outgrows the processor's.
const SLOTS_PER_WORK: usize = 1 << 18;
const MOST_LOOKUP_WORK: usize = 4;
/// The tag of a union, which no level has.
const UNION: u32 = u32::MAX;

/// An operation with its operands.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Key {
    /// It is never `EMPTY`, which marks a free slot.
    set: Vertex,
    /// The other set of a union, or else the name of a relation's fork.
    other: u32,
    tag: u32,
}

impl Key {
    /// The union of two sets.
    #[inline]
    pub fn union(one: Vertex, other: Vertex) -> Self {
        Self { set: one, other: other.0, tag: UNION }
    }

    /// `set`, closed from `level` on under a relation that has `name` and gives it to no real fork.
    #[inline]
    pub fn closure(set: Vertex, name: u32, level: Level) -> Self {
        Self { set, other: name, tag: level.0 }
    }

    /// The image of `set` from `level` on, under the fork with this name.
    #[inline]
    pub fn image(set: Vertex, fork: u32, level: Level, is_saturated: bool) -> Self {
        Self { set, other: fork, tag: 2 * level.0 + u32::from(is_saturated) }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Slot {
    key: Key,
    result: Vertex,
}

/// Each slot holds the last result whose key hashed to it.
pub struct Cache {
    /// Their number is a power of two.
    slots: Vec<Slot>,
    most_slots: usize,
    insertions: usize,
}

impl Cache {
    /// A cache that grows to at most about `bytes`.
    pub fn new(bytes: usize) -> Self {
        let slots: Vec<Slot> = vec![Slot::default(); FIRST_SLOTS];
        Self { slots, most_slots: bytes / size_of::<Slot>(), insertions: 0 }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots)
    }

    /// The memory that it may grow to.
    pub fn most_bytes(&self) -> usize {
        self.most_slots * size_of::<Slot>()
    }

    /// The work of one [`get`](Self::get).
    #[inline]
    pub fn lookup_work(&self) -> u64 {
        1 + (self.slots.len() / SLOTS_PER_WORK).min(MOST_LOOKUP_WORK - 1) as u64
    }

    /// The work of one [`retain`](Self::retain).
    pub fn sweep_work(&self) -> u64 {
        self.slots.len() as u64 / 2
    }

    /// The result for `key`, if it is still there.
    #[inline]
    pub fn get(&self, key: Key) -> Option<Vertex> {
        let slot: Slot = self.slots[self.position(key)];
        (slot.key == key).then_some(slot.result)
    }

    /// Remembers a result.
    #[inline]
    pub fn insert(&mut self, key: Key, result: Vertex) {
        self.insertions += 1;
        if self.insertions > self.slots.len() && 2 * self.slots.len() <= self.most_slots {
            self.grow();
        }
        let position: usize = self.position(key);
        self.slots[position] = Slot { key, result };
    }

    /// Forgets the results that name a vertex that is not alive.
    pub fn retain(&mut self, is_alive: impl Fn(Vertex) -> bool) {
        for slot in &mut self.slots {
            let Slot { key, result } = *slot;
            let other: Vertex = if key.tag == UNION { Vertex(key.other) } else { EMPTY };
            if !(is_alive(key.set) && is_alive(other) && is_alive(result)) {
                *slot = Slot::default();
            }
        }
    }

    #[inline]
    fn position(&self, key: Key) -> usize {
        let operands: u64 = u64::from(key.set.0) << 32 | u64::from(key.other);
        mix(operands, key.tag.into()) as usize & (self.slots.len() - 1)
    }

    #[cold]
    fn grow(&mut self) {
        let doubled: Vec<Slot> = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, doubled) {
            if slot.key.set != EMPTY {
                let position: usize = self.position(slot.key);
                self.slots[position] = slot;
            }
        }
    }
}

/// A hash of two words by one wide multiplication. It is our own and fixed, because which results
/// the cache loses decides how much work is counted, and so which engine wins.
#[inline]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3)
        * u128::from(b.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ 0xa409_3822_299f_31d1);
    product as u64 ^ (product >> 64) as u64
}
