//! Numbering many short lists, such as states.

use std::hash::{BuildHasher, Hash};
use std::hint::black_box;
use std::num::NonZeroU32;
use std::ops::{Index, Range};

use murphy_formats::ids::Id;

use super::id_vec::IdVec;
use super::intern::Fold;

/// How many lookups are best prepared together.
pub const BATCH: usize = 16;

/// A table of fewer lists stays in the processor's caches.
const FEWEST_TO_PREPARE: usize = 10_000;

/// Distinct lists, numbered from 0 as they first appear.
///
/// A [`Numbering`](super::intern::Numbering) of lists would allocate each one, and follow a pointer
/// to compare or to rehash it. Here they lie end to end, under a hash table with linear probing.
#[derive(Clone, Debug)]
pub struct SliceNumbering<I, T> {
    items: Vec<T>,
    extents: IdVec<I, Extent>,
    /// Its length is a power of two, and a part of it is always free.
    buckets: Vec<Option<Bucket<I>>>,
}

/// Where a list lies among the items.
#[derive(Clone, Copy, Debug)]
struct Extent {
    start: u32,
    end: u32,
}

impl Extent {
    #[inline]
    fn range(self) -> Range<usize> {
        self.start.index()..self.end.index()
    }
}

#[derive(Clone, Copy, Debug)]
struct Bucket<I> {
    hash: NonZeroU32,
    id: I,
    /// A copy, which saves a lookup one wait for memory.
    extent: Extent,
}

impl<I: Id, T> Default for SliceNumbering<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), extents: IdVec::default(), buckets: vec![None; 2] }
    }
}

impl<I: Id, T: Copy + Eq + Hash> SliceNumbering<I, T> {
    /// The number of `list`, which is the next one if it is new.
    #[inline]
    pub fn number(&mut self, list: &[T]) -> I {
        let hash = hash_of(list);
        self.find_hashed(list, hash).unwrap_or_else(|| self.add(list, hash))
    }

    /// The number of `list`, if it has one.
    #[inline]
    pub fn find(&self, list: &[T]) -> Option<I> {
        self.find_hashed(list, hash_of(list))
    }

    /// The same, but it first tries the list at position `guess`. That is far quicker than hashing
    /// where successive guesses are right and lie close together.
    #[inline]
    pub fn find_guessed(&self, list: &[T], guess: usize) -> Option<I> {
        if guess < self.len() && self[I::at(guess)] == *list {
            return Some(I::at(guess));
        }
        self.find(list)
    }

    /// Reads what looking up the first [`BATCH`] of `lists` will read. A lookup in a large table
    /// waits for memory twice, and here the processor can wait for all of them at once.
    pub fn prepare<'l>(&self, lists: impl Iterator<Item = &'l [T]>)
    where
        T: 'l,
    {
        if self.len() < FEWEST_TO_PREPARE {
            return;
        }
        let (mut homes, mask) = ([0; BATCH], self.buckets.len().strict_sub(1));
        for (home, list) in homes.iter_mut().zip(lists) {
            *home = hash_of(list).get().index() & mask;
        }
        for bucket in black_box(homes.map(|home| self.buckets[home])).iter().flatten() {
            let list = &self.items[bucket.extent.range()];
            black_box((list.first().copied(), list.last().copied()));
        }
    }

    /// Whether some list has this number.
    pub fn has(&self, id: I) -> bool {
        id.index() < self.len()
    }

    /// How many lists are numbered.
    pub fn len(&self) -> usize {
        self.extents.len()
    }

    /// Whether none is.
    pub fn is_empty(&self) -> bool {
        self.extents.is_empty()
    }

    /// The lists, by number.
    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        self.iter_from(0)
    }

    /// The same without the first so many, which must exist.
    pub fn iter_from(&self, skipped: usize) -> impl Iterator<Item = &[T]> {
        self.extents.as_slice()[skipped..].iter().map(|extent| &self.items[extent.range()])
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&*self.items).strict_add(size_of_val(self.extents.as_slice()));
        lists.strict_add(size_of_val(&*self.buckets))
    }

    #[inline]
    fn find_hashed(&self, list: &[T], hash: NonZeroU32) -> Option<I> {
        let mut run = self.probes(hash).map_while(|position| self.buckets[position]);
        let is_it =
            |bucket: &Bucket<I>| bucket.hash == hash && self.items[bucket.extent.range()] == *list;
        run.find(is_it).map(|bucket| bucket.id)
    }

    fn add(&mut self, list: &[T], hash: NonZeroU32) -> I {
        let start = u32::at(self.items.len());
        self.items.extend_from_slice(list);
        let extent = Extent { start, end: u32::at(self.items.len()) };
        let id = self.extents.add(extent);
        if self.len().strict_mul(2) > self.buckets.len() {
            let larger = vec![None; self.buckets.len().strict_mul(2)];
            for bucket in std::mem::replace(&mut self.buckets, larger).into_iter().flatten() {
                self.place(bucket);
            }
        }
        self.place(Bucket { hash, id, extent });
        id
    }

    fn place(&mut self, bucket: Bucket<I>) {
        let free = self.probes(bucket.hash).find(|&position| self.buckets[position].is_none());
        self.buckets[free.expect("the probes go on for ever")] = Some(bucket);
    }

    /// The positions at which a list with this hash may be, in the order in which they fill.
    #[inline]
    fn probes(&self, hash: NonZeroU32) -> impl Iterator<Item = usize> + use<I, T> {
        let mask = self.buckets.len().strict_sub(1);
        (hash.get().index()..).map(move |position| position & mask)
    }
}

#[inline]
fn hash_of<T: Hash>(list: &[T]) -> NonZeroU32 {
    NonZeroU32::new(Fold::default().hash_one(list) as u32).unwrap_or(NonZeroU32::MAX)
}

impl<I: Id, T> Index<I> for SliceNumbering<I, T> {
    type Output = [T];

    #[inline]
    fn index(&self, id: I) -> &[T] {
        &self.items[self.extents[id].range()]
    }
}

#[cfg(test)]
mod tests {
    use super::SliceNumbering;
    use crate::base::intern::Numbering;

    #[test]
    fn it_numbers_as_a_plain_numbering_does() {
        let mut slices: SliceNumbering<u32, u32> = SliceNumbering::default();
        let mut plain: Numbering<u32, Vec<u32>> = Numbering::default();
        for seed in 0..20_000u32 {
            let list = [seed % 61, seed % 7, 0, seed % 11][..seed as usize % 5].to_vec();
            assert_eq!(slices.find(&list), plain.find(&list));
            assert_eq!(slices.find_guessed(&list, seed as usize % 9), plain.find(&list));
            assert_eq!(slices.number(&list), plain.number(list));
        }
        assert!(slices.len() > 1000 && slices.iter().eq(plain.items()));
    }
}
