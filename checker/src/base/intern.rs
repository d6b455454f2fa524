//! Fast hash tables, and numbering things in the order in which they first appear.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::{borrow::Borrow, ops::Index, sync::LazyLock};

/// A hash map. Its order of iteration differs from run to run, so nothing may depend on it.
pub type Map<K, V> = HashMap<K, V, Fold>;
/// A hash set, with the same caution.
pub type Set<K> = HashSet<K, Fold>;

/// A multiply-and-fold hash, seeded in each process so that a file cannot plan collisions.
#[derive(Clone, Copy, Debug)]
pub struct Fold(u64);

impl Default for Fold {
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
        words.iter().for_each(|&word| self.write_u64(u64::from_le_bytes(word)));
        if !rest.is_empty() {
            self.write_u64(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// Distinct items, numbered from 0 as they first appear.
#[derive(Clone, Debug)]
pub struct Numbering<T> {
    items: Vec<T>,
    numbers: Map<T, u32>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: Map::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    /// The number of `item`, which is the next one if it is new.
    pub fn number(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            u32::try_from(self.items.len() - 1).expect("the limits keep tables within 32 bits")
        })
    }

    /// The number of `item`, if it has one.
    pub fn find<Q: Eq + Hash + ?Sized>(&self, item: &Q) -> Option<u32>
    where
        T: Borrow<Q>,
    {
        self.numbers.get(item).copied()
    }

    /// The items, by number.
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T> Index<u32> for Numbering<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        &self.items[number as usize]
    }
}
