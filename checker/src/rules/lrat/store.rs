//! The live clauses, by id. This is a hash map from ids to lists of literals, and nothing more.
//!
//! The clauses lie end to end in one vector of blocks, each as a head and then its literals. The
//! last block is padded, so most clauses are gone through in the same number of rounds, which a
//! processor predicts. Those in one bucket are chained through their heads. Neighbouring ids thus
//! share cache lines, which a general map would scatter. A deletion leaves a gap, and the gaps are
//! closed once they are a third of the vector, so memory follows the live clauses.

use std::hash::BuildHasher;
use std::num::NonZeroU32;
use std::ops::Range;

use murphy_formats::lrat::ClauseId;
use murphy_formats::{Result, within};

use super::falsified::DenseLiteral;
use crate::base::intern::{Fold, Map};

const BLOCK_WORDS: usize = 4;

/// The head of a clause, or some of its literals.
pub(super) type Block = [u32; BLOCK_WORDS];

// The words of a head, by their offsets. An id of 0 marks a gap.
const ID_LOW: usize = 0;
const ID_HIGH: usize = 1;
const NEXT_IN_BUCKET: usize = 2;
const LENGTH: usize = 3;

/// The first block is unused, so that a word of 0 can stand for no address.
const FIRST_ADDRESS: usize = 1;

const MOST_BLOCKS: u64 = 1 << 30;

/// Where a clause starts. It is good until the next call of `insert` or `holding_any`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

    /// The position of the clause's head.
    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize
    }
}

/// Where a clause's literals are. It is good for as long as the clause's address is.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    address: ClauseAddress,
    length: u32,
}

impl Extent {
    #[inline(always)]
    fn of(blocks: &[Block], address: ClauseAddress) -> Self {
        Self { address, length: blocks[address.index()][LENGTH] }
    }

    /// The number of literals.
    #[inline(always)]
    pub(super) fn length(self) -> usize {
        self.length as usize
    }

    /// The positions of the blocks after the head.
    #[inline(always)]
    fn body(self) -> Range<usize> {
        let start = self.address.index().strict_add(1);
        let padded = self.length().strict_add(BLOCK_WORDS - 1);
        start..start.strict_add(padded / BLOCK_WORDS)
    }

    fn literals(self, blocks: &[Block]) -> impl Iterator<Item = DenseLiteral> {
        blocks[self.body()].as_flattened()[..self.length()].iter().map(|&word| DenseLiteral(word))
    }
}

/// The clauses that hold each literal. It may still list some that have been deleted.
type Occurrences = Map<DenseLiteral, Vec<ClauseAddress>>;

/// A live clause, and the one before it in its bucket.
struct Located {
    address: ClauseAddress,
    previous: Option<ClauseAddress>,
}

#[derive(Clone)]
pub(super) struct ClauseStore {
    blocks: Vec<Block>,
    /// The address of each bucket's first clause. Their number is a power of two.
    buckets: Vec<u32>,
    hasher: Fold,
    live_clauses: usize,
    blocks_in_gaps: usize,
    /// Only witnesses need this, so it is built when `holding_any` is first asked.
    occurrences: Option<Occurrences>,
}

impl Default for ClauseStore {
    fn default() -> Self {
        Self {
            blocks: vec![Block::default(); FIRST_ADDRESS],
            buckets: vec![0],
            hasher: Fold::default(),
            live_clauses: 0,
            blocks_in_gaps: 0,
            occurrences: None,
        }
    }
}

impl ClauseStore {
    /// The id of the clause at `address`.
    #[inline(always)]
    pub(super) fn id(&self, address: ClauseAddress) -> ClauseId {
        id_in(&self.blocks[address.index()])
    }

    /// The extent of the clause at `address`.
    #[inline(always)]
    pub(super) fn extent(&self, address: ClauseAddress) -> Extent {
        Extent::of(&self.blocks, address)
    }

    /// A clause's literals.
    pub(super) fn literals(&self, clause: Extent) -> impl Iterator<Item = DenseLiteral> {
        clause.literals(&self.blocks)
    }

    /// A clause's literals, followed by [`DenseLiteral::PADDING`].
    #[inline(always)]
    pub(super) fn padded(&self, clause: Extent) -> &[Block] {
        &self.blocks[clause.body()]
    }

    /// The extent of a clause, if it is live.
    #[inline(always)]
    pub(super) fn find(&self, id: ClauseId) -> Option<Extent> {
        self.locate(id).map(|located| self.extent(located.address))
    }

    /// Replaces `extents` with what [`find`](Self::find) gives for each id. Looking many up before
    /// any is used lets their cache misses overlap.
    #[inline(always)]
    pub(super) fn find_each(&self, ids: &[ClauseId], extents: &mut Vec<Option<Extent>>) {
        extents.clear();
        extents.extend(ids.iter().map(|&id| self.find(id)));
    }

    /// Adds a clause whose id is neither 0 nor live.
    #[inline(always)]
    pub(super) fn insert(&mut self, id: ClauseId, literals: &[DenseLiteral]) -> Result {
        let is_crowded = self.live_clauses.strict_mul(2) >= self.buckets.len();
        if is_crowded || self.blocks_in_gaps > self.blocks.len() / 3 {
            // The additions or deletions that call for this also pay for it, and for listing the
            // occurrences again.
            self.occurrences = None;
            self.rebuild();
        }
        within(self.blocks.len(), MOST_BLOCKS, "blocks of 16 bytes in the live clauses")?;
        let address = ClauseAddress::at(self.blocks.len());
        let mut head = Block::default();
        head[ID_LOW] = id.0 as u32;
        head[ID_HIGH] = (id.0 >> 32) as u32;
        head[LENGTH] = u32::try_from(literals.len()).expect("the literals are distinct");
        self.blocks.push(head);
        let (whole, rest) = literals.as_chunks::<BLOCK_WORDS>();
        self.blocks.extend(whole.iter().map(|block| block.map(|literal| literal.0)));
        if !rest.is_empty() {
            let word = |place: usize| rest.get(place).unwrap_or(&DenseLiteral::PADDING).0;
            self.blocks.push(std::array::from_fn(word));
        }
        self.live_clauses = self.live_clauses.strict_add(1);
        self.link(id, address);
        Ok(())
    }

    /// Deletes a clause, if it is live.
    #[inline]
    pub(super) fn remove(&mut self, id: ClauseId) {
        let Some(Located { address, previous }) = self.locate(id) else { return };
        let bucket = self.bucket(id);
        let size = self.extent(address).body().len().strict_add(1);
        let head = &mut self.blocks[address.index()];
        head[ID_LOW] = 0;
        head[ID_HIGH] = 0;
        let next = head[NEXT_IN_BUCKET];
        match previous {
            Some(previous) => self.blocks[previous.index()][NEXT_IN_BUCKET] = next,
            None => self.buckets[bucket] = next,
        }
        self.live_clauses = self.live_clauses.strict_sub(1);
        self.blocks_in_gaps = self.blocks_in_gaps.strict_add(size);
    }

    /// Every live clause that holds one of `literals`, once and from the oldest.
    pub(super) fn holding_any(
        &mut self,
        literals: impl Iterator<Item = DenseLiteral>,
    ) -> Vec<ClauseAddress> {
        if self.occurrences.is_none() {
            self.occurrences = Some(Occurrences::default());
            self.rebuild();
        }
        let mut found: Vec<ClauseAddress> = Vec::new();
        for literal in literals {
            let addresses = self.occurrences.get_or_insert_default().entry(literal).or_default();
            addresses.retain(|&address| !is_gap(&self.blocks[address.index()]));
            found.extend_from_slice(addresses);
        }
        found.sort_unstable();
        found.dedup();
        found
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
            let head = &self.blocks[address.index()];
            if id_in(head) == id {
                return Some(Located { address, previous });
            }
            previous = Some(address);
            address = ClauseAddress::from_word(head[NEXT_IN_BUCKET])?;
        }
    }

    /// Enters a clause in its bucket, and among the occurrences if they are kept.
    #[inline(always)]
    fn link(&mut self, id: ClauseId, address: ClauseAddress) {
        let bucket = self.bucket(id);
        let old_first = std::mem::replace(&mut self.buckets[bucket], address.0.get());
        self.blocks[address.index()][NEXT_IN_BUCKET] = old_first;
        if let Some(occurrences) = &mut self.occurrences {
            list_occurrences(occurrences, &self.blocks, address);
        }
    }

    /// Closes the gaps and links every clause again. Any occurrences must be empty.
    #[inline(never)]
    fn rebuild(&mut self) {
        // With over 2.5 buckets a clause, the table has room to grow before it is half full again.
        let wanted = (self.live_clauses.strict_mul(5) / 2).strict_add(1);
        let buckets = wanted.checked_next_power_of_two().expect("the clauses fit in memory");
        self.buckets.clear();
        self.buckets.resize(buckets, 0);
        let mut from = FIRST_ADDRESS;
        let mut to = FIRST_ADDRESS;
        while from < self.blocks.len() {
            let old = ClauseAddress::at(from);
            let end = self.extent(old).body().end;
            if !is_gap(&self.blocks[from]) {
                let (id, new) = (self.id(old), ClauseAddress::at(to));
                for position in from..end {
                    self.blocks[to] = self.blocks[position];
                    to = to.strict_add(1);
                }
                self.link(id, new);
            }
            from = end;
        }
        self.blocks.truncate(to);
        self.blocks_in_gaps = 0;
    }
}

#[inline(never)]
fn list_occurrences(occurrences: &mut Occurrences, blocks: &[Block], address: ClauseAddress) {
    for literal in Extent::of(blocks, address).literals(blocks) {
        occurrences.entry(literal).or_default().push(address);
    }
}

#[inline(always)]
fn id_in(head: &Block) -> ClauseId {
    ClauseId(u64::from(head[ID_HIGH]) << 32 | u64::from(head[ID_LOW]))
}

#[inline(always)]
fn is_gap(head: &Block) -> bool {
    id_in(head) == ClauseId(0)
}
