//! Distinct lists, numbered as they first appear and stored end to end.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// The lists, with a table of their numbers.
pub struct Rows<T> {
    items: Vec<T>,
    /// Where each list begins, and then where the last ends.
    starts: Vec<usize>,
    numbers: HashTable<u32>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: vec![0], numbers: HashTable::new() }
    }
}

impl<T: Copy + Eq + Hash> Rows<T> {
    /// How many there are.
    pub fn count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// The memory that they hold.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.items) + 16 * self.starts.len()
    }

    /// The number of `row`, which is the next one if it is new.
    #[inline]
    pub fn number(&mut self, row: &[T]) -> u32 {
        let Self { items, starts, numbers } = self;
        let at = |number: &u32| &items[starts[*number as usize]..starts[*number as usize + 1]];
        let hash: u64 = FxBuildHasher.hash_one(row);
        // The lists are too short for a call of `memcmp` to pay.
        if let Some(&known) = numbers.find(hash, |number| at(number).iter().eq(row)) {
            return known;
        }
        let number = starts.len() as u32 - 1;
        numbers.insert_unique(hash, number, |number| FxBuildHasher.hash_one(at(number)));
        self.push(row)
    }

    /// Gives the next number to a new row that [`number`](Self::number) will never be asked for.
    pub fn push(&mut self, row: &[T]) -> u32 {
        self.items.extend_from_slice(row);
        self.starts.push(self.items.len());
        self.count() - 1
    }
}

impl<T> Index<u32> for Rows<T> {
    type Output = [T];

    #[inline]
    fn index(&self, number: u32) -> &[T] {
        &self.items[self.starts[number as usize]..self.starts[number as usize + 1]]
    }
}
