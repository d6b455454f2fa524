//! Remembering what code did, by the slots that it read.
//!
//! Most code reads few of its part's slots, so it does the same in many states. Which slot it reads
//! next is decided by the values that it has read so far. So all its runs form a decision tree: a
//! fork names a slot and has an edge for each value that was seen there, and a leaf has the answer.
//!
//! **Why it is sound.** A leaf is reached only by a state that agrees, in every slot that the
//! recorded run read, with the state of that run. To forget or not to record only costs time.

use std::hash::{Hash, Hasher};

use murphy_formats::define_id;
use murphy_formats::ids::{Id, PartId};

use super::{ClockSpan, SlotValueId, StimulusId};
use crate::base::id_vec::IdVec;
use crate::base::intern::Map;
use crate::base::meter::total;
use crate::cells::costs;
use crate::semantics::mph::Source;

/// A tree grows only while it has had no more misses than the first number, and the second for each
/// hit. That stops it for code that reads nearly the whole state.
const TRIAL_MISSES: usize = 1000;
const MISSES_PER_HIT: usize = 4;

/// All that a run depends on besides the slots that it is noted to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Occasion {
    pub part: PartId,
    pub is_up: bool,
    pub stimulus: StimulusId,
    /// Which of a node's own moves are meant, if the stimulus is those.
    pub source: Option<Source>,
    pub span: ClockSpan,
}

/// Every entry looks an occasion up, so the fields that tell most of them apart go in as two words.
impl Hash for Occasion {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let source = match self.source {
            Some(Source::Strand(number) | Source::Action(number)) => number,
            Some(Source::FaultsAndTimers) | None => u32::MAX,
        };
        hasher.write_u64(u64::from(self.part.0) << u32::BITS | u64::from(self.stimulus.0));
        hasher.write_u64(u64::from(source) << u32::BITS | u64::from(self.span.first));
    }
}

define_id! {
    /// The number of a fork, among those of all trees.
    struct ForkId;
}

#[derive(Clone)]
enum Node<T> {
    Fork { id: ForkId, slot: u32 },
    Leaf(T),
}

#[derive(Clone)]
struct Tree<T> {
    root: Node<T>,
    /// How many more misses it may record.
    credit: usize,
}

/// A tree for each occasion, with answers of type `T`.
#[derive(Clone)]
pub(super) struct Memo<T> {
    trees: Map<Occasion, Tree<T>>,
    /// The edges are filed by value, so that those which one state needs lie together.
    edges: IdVec<SlotValueId, Map<ForkId, Node<T>>>,
    forks: usize,
    bytes: usize,
    /// Past this size everything is forgotten.
    most_bytes: usize,
}

impl<T: Clone> Memo<T> {
    pub fn new(most_bytes: usize) -> Self {
        Self { trees: Map::default(), edges: IdVec::default(), forks: 0, bytes: 0, most_bytes }
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The answer for `state`, if it is known.
    #[inline]
    pub fn find(&mut self, occasion: &Occasion, state: &[SlotValueId]) -> Option<T> {
        let tree = self.trees.get_mut(occasion)?;
        let mut node = &tree.root;
        loop {
            match node {
                Node::Fork { id, slot } => node = self.edges.get(state[slot.index()])?.get(id)?,
                Node::Leaf(answer) => {
                    tree.credit = tree.credit.saturating_add(MISSES_PER_HIT);
                    return Some(answer.clone());
                }
            }
        }
    }

    /// Notes the answer of a run from `state` that has read `reads`, in that order.
    pub fn record(
        &mut self,
        occasion: Occasion,
        state: &[SlotValueId],
        reads: &[usize],
        answer: &T,
        answer_bytes: usize,
    ) {
        if self.bytes > self.most_bytes {
            self.forget();
        }
        let mut new_nodes: usize = 0;
        let mut new_node = |position: usize| {
            new_nodes = new_nodes.strict_add(1);
            let Some(&slot) = reads.get(position) else { return Node::Leaf(answer.clone()) };
            self.forks = self.forks.strict_add(1);
            Node::Fork { id: ForkId::at(self.forks), slot: u32::at(slot) }
        };
        let new_tree = || Tree { root: new_node(0), credit: TRIAL_MISSES };
        let tree = self.trees.entry(occasion).or_insert_with(new_tree);
        let Some(credit) = tree.credit.checked_sub(1) else { return };
        tree.credit = credit;

        let mut node = tree.root.clone();
        for (position, &read) in reads.iter().enumerate() {
            let id = match node {
                Node::Fork { id, slot } if slot.index() == read => id,
                Node::Fork { .. } | Node::Leaf(_) => unreachable!("like runs read like slots"),
            };
            let edge = self.edges.grow_to(state[read]).entry(id);
            node = edge.or_insert_with(|| new_node(position.strict_add(1))).clone();
        }
        self.bytes = total([self.bytes, costs::memo_bytes(new_nodes), answer_bytes]);
    }

    fn forget(&mut self) {
        *self = Self::new(self.most_bytes);
    }
}
