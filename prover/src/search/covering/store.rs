//! The elements that a search keeps: for each tuple of sets, only those that no other covers.

use std::ops::Range;

use murphy_checker::cells::chart::{LabelId, StateId};
use murphy_checker::rules::cover::counters::Counters;
use murphy_formats::argument::MessageId;
use smallvec::SmallVec;

use super::group::Member;
use super::steps::StateSet;
use crate::encode::cover::Pointer;
use crate::search::explicit::Rows;

/// The number of an element, in the order in which they were made.
pub type ElementId = u32;

/// A message in an element, with whether it is *active* there: whether delivering it would change a
/// part, or could after a restart. They are ordered as their messages are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Held(u32);

impl Held {
    #[inline]
    pub fn new(message: MessageId, is_active: bool) -> Self {
        Self(message.0 << 1 | u32::from(is_active))
    }

    #[inline]
    pub fn message(self) -> MessageId {
        MessageId(self.0 >> 1)
    }

    #[inline]
    pub fn is_active(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Which next states of a move a successor has.
#[derive(Clone, Copy, Debug)]
pub enum Next {
    /// Just this one.
    State(StateId),
    /// All of them.
    All,
    /// Those outside the set that the move starts from.
    Leaving,
}

/// A move from an element.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub from: ElementId,
    pub label: LabelId,
    pub next: Next,
}

/// How an element came about.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// The move that leads to it. A start has none.
    pub by: Option<Move>,
    /// The position of that start, if it is one.
    pub start: usize,
    /// The symmetry that took the move's result to the least tuple of its orbit.
    pub symmetry: Member,
}

pub struct Element {
    /// The number of its tuple of sets.
    pub tuple: u32,
    pub counters: Counters,
    /// Its messages, ascending. One that is replaced has none.
    pub messages: Box<[Held]>,
    pub origin: Origin,
    /// The later element that holds all that this one does.
    pub replaced_by: Option<ElementId>,
    /// The positions of its pointers in [`Store::pointers`], once it is expanded.
    pointers: Range<usize>,
}

/// A successor that no element was seen to cover.
pub struct Candidate {
    /// The least tuple of its orbit.
    pub tuple: Vec<StateSet>,
    pub counters: Counters,
    /// Its messages under some of the symmetries that give that tuple. There is at least one.
    pub images: Vec<(Member, Vec<Held>)>,
    pub by: Option<Move>,
}

/// What became of a candidate.
pub struct Inserted {
    pub pointer: Pointer,
    /// Whether no element had its tuple before.
    pub is_new_tuple: bool,
    /// How many messages were compared.
    pub work: usize,
}

#[derive(Default)]
pub struct Store {
    pub tuples: Rows<u32, StateSet>,
    pub elements: Vec<Element>,
    /// The pointers of all elements, each one's in the order in which the checker reads them.
    pub pointers: Vec<Pointer>,
    /// The pointer of each start that has been taken in.
    pub starts: Vec<Pointer>,
    /// The elements that are expanded, in order.
    pub expanded: Vec<ElementId>,
    /// The elements that are replaced, in order.
    pub replaced: Vec<ElementId>,
    /// By tuple, the elements that are kept, oldest first.
    kept: Vec<SmallVec<[ElementId; 4]>>,
    held_messages: usize,
}

impl Store {
    #[inline]
    pub fn element(&self, id: ElementId) -> &Element {
        &self.elements[id as usize]
    }

    /// The elements that are kept with the tuple that has this number.
    #[inline]
    pub fn kept(&self, tuple: u32) -> &[ElementId] {
        &self.kept[tuple as usize]
    }

    /// The element that is kept in place of `id`, which may be itself.
    pub fn heir(&self, mut id: ElementId) -> ElementId {
        while let Some(later) = self.element(id).replaced_by {
            id = later;
        }
        id
    }

    pub fn pointers_of(&self, id: ElementId) -> &[Pointer] {
        &self.pointers[self.element(id).pointers.clone()]
    }

    /// Notes that the pointers from position `first` on are those of `id`.
    pub fn note_expanded(&mut self, id: ElementId, first: usize) {
        self.elements[id as usize].pointers = first..self.pointers.len();
        self.expanded.push(id);
    }

    /// Adds an element that an earlier run made.
    pub fn restore(
        &mut self,
        tuple: &[StateSet],
        counters: Counters,
        messages: Vec<Held>,
        origin: Origin,
    ) {
        let tuple: u32 = self.tuples.number(tuple);
        self.kept.resize(self.tuples.count(), SmallVec::new());
        self.push(tuple, counters, messages, origin);
    }

    /// Replaces an element as an earlier run did.
    pub fn restore_heir(&mut self, id: ElementId, heir: ElementId) {
        let tuple: u32 = self.element(id).tuple;
        self.kept[tuple as usize].retain(|kept| *kept != id);
        self.replace(id, heir);
    }

    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        let lists =
            size_of_val(&*self.elements) + size_of_val(&*self.pointers) + size_of_val(&*self.kept);
        self.tuples.bytes() + lists + size_of::<Held>() * self.held_messages
    }

    /// Makes sure that an element covers `candidate`.
    ///
    /// Two elements with one tuple, of which one has all the active messages of the other, are
    /// *joined*: one with the messages of both replaces them. That adds states, but only by
    /// messages that do nothing at present, and most of those never will.
    pub fn insert(&mut self, candidate: Candidate) -> Inserted {
        let Candidate { tuple, counters, mut images, by } = candidate;
        let tuple: u32 = self.tuples.number(&tuple);
        let is_new_tuple: bool = tuple as usize == self.kept.len();
        if is_new_tuple {
            self.kept.push(SmallVec::new());
        }
        let kept: &[ElementId] = self.kept(tuple);
        let work: usize = (kept.len() * images.len() + 1) * images[0].1.len();

        let mut joinable: Option<usize> = None;
        for (position, (symmetry, messages)) in images.iter().enumerate() {
            for &id in kept.iter().rev() {
                let element: &Element = self.element(id);
                let difference = Difference::between(messages, &element.messages);
                if !difference.left_has_more && element.counters.is_at_most(&counters) {
                    let pointer = Pointer { element: id, symmetry: *symmetry };
                    return Inserted { pointer, is_new_tuple, work };
                }
                if element.counters == counters && difference.allows_join() {
                    joinable.get_or_insert(position);
                }
            }
        }

        let (symmetry, messages) = images.swap_remove(joinable.unwrap_or(0));
        let origin = Origin { by, start: self.starts.len(), symmetry };
        let element = self.keep(tuple, counters, messages, origin);
        Inserted { pointer: Pointer { element, symmetry }, is_new_tuple, work }
    }

    /// Adds an element, which replaces those at its tuple that it joins or covers.
    fn keep(
        &mut self,
        tuple: u32,
        counters: Counters,
        mut messages: Vec<Held>,
        mut origin: Origin,
    ) -> ElementId {
        let new = self.elements.len() as ElementId;
        let mut kept = std::mem::take(&mut self.kept[tuple as usize]);
        kept.retain(|&mut id| {
            let old: &Element = self.element(id);
            let difference = Difference::between(&messages, &old.messages);
            let is_covered = !difference.right_has_more && counters.is_at_most(&old.counters);
            if !is_covered && old.counters == counters && difference.allows_join() {
                // A replay follows the one that really had all the active messages.
                if !difference.left_has_more_active {
                    origin = old.origin;
                }
                messages.extend(&old.messages);
                messages.sort();
                messages.dedup();
            } else if !is_covered {
                return true;
            }
            self.replace(id, new);
            false
        });
        self.kept[tuple as usize] = kept;
        self.push(tuple, counters, messages, origin);
        new
    }

    fn replace(&mut self, id: ElementId, heir: ElementId) {
        let old: &mut Element = &mut self.elements[id as usize];
        old.replaced_by = Some(heir);
        self.held_messages -= std::mem::take(&mut old.messages).len();
        self.replaced.push(id);
    }

    fn push(&mut self, tuple: u32, counters: Counters, messages: Vec<Held>, origin: Origin) {
        self.held_messages += messages.len();
        self.kept[tuple as usize].push(self.elements.len() as ElementId);
        let messages: Box<[Held]> = messages.into();
        let element =
            Element { tuple, counters, messages, origin, replaced_by: None, pointers: 0..0 };
        self.elements.push(element);
    }
}

/// What each of two sets of messages has that the other lacks.
#[derive(Default)]
struct Difference {
    left_has_more: bool,
    left_has_more_active: bool,
    right_has_more: bool,
    right_has_more_active: bool,
}

impl Difference {
    fn between(mut left: &[Held], mut right: &[Held]) -> Self {
        let mut found = Self::default();
        loop {
            let left_is_first = match (left.first(), right.first()) {
                (None, None) => return found,
                (Some(one), Some(other)) if one == other => {
                    (left, right) = (&left[1..], &right[1..]);
                    continue;
                }
                (Some(one), Some(other)) => one < other,
                (one, _) => one.is_some(),
            };
            if left_is_first {
                found.left_has_more = true;
                found.left_has_more_active |= left[0].is_active();
                left = &left[1..];
            } else {
                found.right_has_more = true;
                found.right_has_more_active |= right[0].is_active();
                right = &right[1..];
            }
        }
    }

    fn allows_join(&self) -> bool {
        !(self.left_has_more_active && self.right_has_more_active)
    }
}
