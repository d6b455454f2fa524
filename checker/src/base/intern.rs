//! Fast hash tables, and numbering things in the order in which they first appear.

use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::ops::Index;
use std::sync::LazyLock;

use murphy_formats::ids::Id;

use super::id_vec::IdVec;

/// A hash map. Its order of iteration differs from run to run, so nothing may depend on it.
pub type Map<K, V> = HashMap<K, V, Fold>;
/// A hash set, with the same caution.
pub type Set<K> = HashSet<K, Fold>;

/// The fraction of the golden ratio in 64 bits. Multiplying by it spreads nearby words far apart.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// A multiply-and-fold hash, seeded in each process so that a file cannot plan collisions.
#[derive(Clone, Copy, Debug)]
pub struct Fold(u64);

impl Default for Fold {
    #[inline]
    fn default() -> Self {
        static SEED: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));
        Self(*SEED)
    }
}

impl BuildHasher for Fold {
    type Hasher = Self;

    #[inline]
    fn build_hasher(&self) -> Self {
        *self
    }
}

impl Hasher for Fold {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks::<8>();
        for &word in words {
            self.write_u64(u64::from_le_bytes(word));
        }
        if !rest.is_empty() {
            self.write_u64(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word).wrapping_mul(GOLDEN_RATIO.into());
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// Distinct items, numbered from 0 as they first appear.
#[derive(Clone, Debug)]
pub struct Numbering<I, T> {
    items: IdVec<I, T>,
    ids: Map<T, I>,
}

impl<I, T> Default for Numbering<I, T> {
    fn default() -> Self {
        Self { items: IdVec::default(), ids: Map::default() }
    }
}

impl<I: Id, T: Clone + Eq + Hash> Numbering<I, T> {
    /// The number of `item`, which is the next one if it is new.
    pub fn number(&mut self, item: T) -> I {
        *self.ids.entry(item).or_insert_with_key(|item| self.items.add(item.clone()))
    }

    /// The number of `item`, if it has one.
    pub fn find<Q: Eq + Hash + ?Sized>(&self, item: &Q) -> Option<I>
    where
        T: Borrow<Q>,
    {
        self.ids.get(item).copied()
    }

    /// Whether some item has this number.
    pub fn has(&self, id: I) -> bool {
        id.index() < self.len()
    }

    /// How many items are numbered.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether none is.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The numbers so far, in order.
    pub fn ids(&self) -> impl Iterator<Item = I> + Clone + use<I, T> {
        self.items.ids()
    }

    /// The items, by number.
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<I: Id, T> Index<I> for Numbering<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.items[id]
    }
}
