//! Distinct lists, numbered as they first appear and stored end to end.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;

use hashbrown::HashTable;
use murphy_formats::ids::Id;
use rustc_hash::FxBuildHasher;

/// Roughly the memory of a list's start, and of its place in the table.
const ROW_BYTES: usize = 16;

/// Lists of `T`, with a table of their ids.
pub struct Rows<I, T> {
    items: Vec<T>,
    /// Where each list begins, and then where the last ends.
    starts: Vec<usize>,
    ids: HashTable<I>,
}

impl<I, T> Default for Rows<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: vec![0], ids: HashTable::new() }
    }
}

impl<I: Id, T: Copy + Eq + Hash> Rows<I, T> {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The memory that they hold.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.items) + ROW_BYTES * self.starts.len()
    }

    /// The id of `row`, which is the next one if it is new.
    #[inline]
    pub fn number(&mut self, row: &[T]) -> I {
        let Self { items, starts, ids } = self;
        let row_of = |id: &I| &items[starts[id.index()]..starts[id.index() + 1]];
        let hash: u64 = FxBuildHasher.hash_one(row);
        // The lists are too short for a call of `memcmp` to pay.
        if let Some(&known) = ids.find(hash, |id| row_of(id).iter().eq(row)) {
            return known;
        }
        ids.insert_unique(hash, I::at(starts.len() - 1), |id| FxBuildHasher.hash_one(row_of(id)));
        self.push(row)
    }

    /// The id of `row`, if it has one.
    #[inline]
    pub fn find(&self, row: &[T]) -> Option<I> {
        self.ids.find(FxBuildHasher.hash_one(row), |&id| self[id].iter().eq(row)).copied()
    }

    /// Adds `row` unless it is there. Says whether it was new.
    #[inline]
    pub fn insert(&mut self, row: &[T]) -> bool {
        let count: usize = self.count();
        self.number(row).index() == count
    }

    /// Gives the next id to a new row that [`number`](Self::number) will never be asked for.
    pub fn push(&mut self, row: &[T]) -> I {
        self.items.extend_from_slice(row);
        self.starts.push(self.items.len());
        I::at(self.count() - 1)
    }
}

impl<I: Id, T> Index<I> for Rows<I, T> {
    type Output = [T];

    #[inline]
    fn index(&self, id: I) -> &[T] {
        &self.items[self.starts[id.index()]..self.starts[id.index() + 1]]
    }
}
