//! The live clauses, by id. This is a hash map from ids to lists of literals, and nothing more.
//!
//! The clauses lie end to end in one vector of words, each as a head and then its literals. Those
//! in one bucket are chained through their heads. Neighbouring ids thus share cache lines, which a
//! general map would scatter. A deletion leaves a gap, and the gaps are closed once they are a
//! third of the vector, so memory follows the live clauses.

use std::hash::BuildHasher;
use std::num::NonZeroU32;
use std::ops::Range;

use murphy_formats::lrat::ClauseId;
use murphy_formats::{Result, within};

use super::falsified::DenseLiteral;
use crate::base::intern::{Fold, Map};

// The words of a head, by their offsets. An id of 0 marks a gap.
const ID_LOW: usize = 0;
const ID_HIGH: usize = 1;
const NEXT_IN_BUCKET: usize = 2;
const LENGTH: usize = 3;
const HEAD_WORDS: usize = 4;

/// The first word is unused, so that a word of 0 can stand for no address.
const FIRST_ADDRESS: usize = 1;

/// Where a clause starts. It is good until the next call of `insert` or `holding`.
#[derive(Clone, Copy)]
pub(super) struct ClauseAddress(NonZeroU32);

impl ClauseAddress {
    #[inline]
    fn at(position: usize) -> Self {
        let word = u32::try_from(position).ok().and_then(NonZeroU32::new);
        Self(word.expect("`insert` keeps addresses within 32 bits"))
    }

    #[inline]
    fn from_word(word: u32) -> Option<Self> {
        NonZeroU32::new(word).map(Self)
    }

    /// The position of the word at this offset from the start of the clause.
    #[inline]
    fn word(self, offset: usize) -> usize {
        (self.0.get() as usize).strict_add(offset)
    }
}

/// The clauses that hold each literal. It may still list some that have been deleted.
type Occurrences = Map<DenseLiteral, Vec<ClauseAddress>>;

/// A live clause, and the one before it in its bucket.
struct Located {
    address: ClauseAddress,
    previous: Option<ClauseAddress>,
}

pub(super) struct ClauseStore {
    words: Vec<u32>,
    /// The address of each bucket's first clause. Their number is a power of two.
    buckets: Vec<u32>,
    hasher: Fold,
    live_clauses: usize,
    words_in_gaps: usize,
    /// Only RAT needs this, so it is built when `holding` is first asked.
    occurrences: Option<Occurrences>,
}

impl Default for ClauseStore {
    fn default() -> Self {
        Self {
            words: vec![0; FIRST_ADDRESS],
            buckets: vec![0],
            hasher: Fold::default(),
            live_clauses: 0,
            words_in_gaps: 0,
            occurrences: None,
        }
    }
}

impl ClauseStore {
    /// The id of the clause at `address`.
    #[inline(always)]
    pub(super) fn id(&self, address: ClauseAddress) -> ClauseId {
        id_in(head(&self.words, address))
    }

    /// The literals of the clause at `address`.
    #[inline(always)]
    pub(super) fn literals(
        &self,
        address: ClauseAddress,
    ) -> impl ExactSizeIterator<Item = DenseLiteral> + Clone {
        self.words[body(&self.words, address)].iter().map(|&word| DenseLiteral(word))
    }

    /// The address of a clause, if it is live.
    #[inline(always)]
    pub(super) fn find(&self, id: ClauseId) -> Option<ClauseAddress> {
        self.locate(id).map(|located| located.address)
    }

    /// Replaces `addresses` with what [`find`](Self::find) gives for each id. Looking many up before
    /// any is used lets their cache misses overlap.
    #[inline(always)]
    pub(super) fn find_each(&self, ids: &[ClauseId], addresses: &mut Vec<Option<ClauseAddress>>) {
        addresses.clear();
        addresses.extend(ids.iter().map(|&id| self.find(id)));
    }

    /// Adds a clause whose id is neither 0 nor live.
    pub(super) fn insert(&mut self, id: ClauseId, literals: &[DenseLiteral]) -> Result {
        let is_crowded = self.live_clauses.strict_mul(2) >= self.buckets.len();
        if is_crowded || self.words_in_gaps > self.words.len() / 3 {
            // The additions or deletions that call for this also pay for it, and for listing the
            // occurrences again.
            self.occurrences = None;
            self.rebuild();
        }
        within(self.words.len(), u32::MAX.into(), "words in the live clauses")?;
        let address = ClauseAddress::at(self.words.len());
        let mut head = [0; HEAD_WORDS];
        head[ID_LOW] = id.0 as u32;
        head[ID_HIGH] = (id.0 >> 32) as u32;
        head[LENGTH] = u32::try_from(literals.len()).expect("the literals are distinct");
        self.words.extend_from_slice(&head);
        self.words.extend(literals.iter().map(|literal| literal.0));
        self.live_clauses = self.live_clauses.strict_add(1);
        self.link(id, address);
        Ok(())
    }

    /// Deletes a clause, if it is live.
    #[inline]
    pub(super) fn remove(&mut self, id: ClauseId) {
        let Some(Located { address, previous }) = self.locate(id) else { return };
        let bucket = self.bucket(id);
        let head = &mut self.words[address.word(0)..address.word(HEAD_WORDS)];
        head[ID_LOW] = 0;
        head[ID_HIGH] = 0;
        let next = head[NEXT_IN_BUCKET];
        let size = HEAD_WORDS.strict_add(head[LENGTH] as usize);
        match previous {
            Some(previous) => self.words[previous.word(NEXT_IN_BUCKET)] = next,
            None => self.buckets[bucket] = next,
        }
        self.live_clauses = self.live_clauses.strict_sub(1);
        self.words_in_gaps = self.words_in_gaps.strict_add(size);
    }

    /// Every live clause that holds `literal`.
    pub(super) fn holding(&mut self, literal: DenseLiteral) -> Vec<ClauseAddress> {
        if self.occurrences.is_none() {
            self.occurrences = Some(Occurrences::default());
            self.rebuild();
        }
        let addresses = self.occurrences.get_or_insert_default().entry(literal).or_default();
        addresses.retain(|&address| !is_gap(head(&self.words, address)));
        addresses.clone()
    }

    /// Ids that differ only in their low bits never collide, and the others only by chance.
    #[inline(always)]
    fn bucket(&self, id: ClauseId) -> usize {
        let low_bits = self.buckets.len().trailing_zeros();
        let mixed = id.0 ^ self.hasher.hash_one(id.0.wrapping_shr(low_bits));
        mixed as usize & self.buckets.len().strict_sub(1)
    }

    #[inline(always)]
    fn locate(&self, id: ClauseId) -> Option<Located> {
        let mut previous = None;
        let mut address = ClauseAddress::from_word(self.buckets[self.bucket(id)])?;
        loop {
            let head = head(&self.words, address);
            if id_in(head) == id {
                return Some(Located { address, previous });
            }
            previous = Some(address);
            address = ClauseAddress::from_word(head[NEXT_IN_BUCKET])?;
        }
    }

    /// Enters a clause in its bucket, and among the occurrences if they are kept.
    #[inline]
    fn link(&mut self, id: ClauseId, address: ClauseAddress) {
        let bucket = self.bucket(id);
        let old_first = std::mem::replace(&mut self.buckets[bucket], address.0.get());
        self.words[address.word(NEXT_IN_BUCKET)] = old_first;
        if let Some(occurrences) = &mut self.occurrences {
            for &word in &self.words[body(&self.words, address)] {
                occurrences.entry(DenseLiteral(word)).or_default().push(address);
            }
        }
    }

    /// Closes the gaps and links every clause again. Any occurrences must be empty.
    fn rebuild(&mut self) {
        // With over 2.5 buckets a clause, the table has room to grow before it is half full again.
        let wanted = (self.live_clauses.strict_mul(5) / 2).strict_add(1);
        let buckets = wanted.checked_next_power_of_two().expect("the clauses fit in memory");
        self.buckets.clear();
        self.buckets.resize(buckets, 0);
        let mut from = FIRST_ADDRESS;
        let mut to = FIRST_ADDRESS;
        while from < self.words.len() {
            let old = ClauseAddress::at(from);
            let clause = from..body(&self.words, old).end;
            from = clause.end;
            if !is_gap(head(&self.words, old)) {
                let id = self.id(old);
                self.words.copy_within(clause.clone(), to);
                self.link(id, ClauseAddress::at(to));
                to = to.strict_add(clause.len());
            }
        }
        self.words.truncate(to);
        self.words_in_gaps = 0;
    }
}

#[inline(always)]
fn head(words: &[u32], address: ClauseAddress) -> &[u32] {
    &words[address.word(0)..address.word(HEAD_WORDS)]
}

/// The positions of a clause's literals.
#[inline(always)]
fn body(words: &[u32], address: ClauseAddress) -> Range<usize> {
    let start = address.word(HEAD_WORDS);
    start..start.strict_add(head(words, address)[LENGTH] as usize)
}

#[inline(always)]
fn id_in(head: &[u32]) -> ClauseId {
    ClauseId(u64::from(head[ID_HIGH]) << 32 | u64::from(head[ID_LOW]))
}

#[inline(always)]
fn is_gap(head: &[u32]) -> bool {
    id_in(head) == ClauseId(0)
}
