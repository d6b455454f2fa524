//! The messages in flight, packed and sorted, so that equal networks are equal states.

use crate::symmetry::Renaming;

/// From the top: the sender, the recipient and the kind in three bits each, and then the arguments.
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
pub struct Message(u32);

const ARGUMENT_BITS: u32 = 23;

impl Message {
    /// Each argument has three bits, but for the last, which has the rest.
    pub fn new<const N: usize>(kind: u8, from: u8, to: u8, arguments: [u16; N]) -> Self {
        let head: u32 = u32::from(from) << 6 | u32::from(to) << 3 | u32::from(kind);
        let body: u32 = arguments.iter().rev().fold(0, |body, &next| body << 3 | u32::from(next));
        Self(head << ARGUMENT_BITS | body)
    }

    pub fn from(self) -> u8 {
        self.link() >> 3
    }

    pub fn to(self) -> u8 {
        self.link() & 7
    }

    pub fn kind(self) -> u8 {
        (self.0 >> ARGUMENT_BITS & 7) as u8
    }

    /// The first arguments, of three bits each.
    pub fn arguments<const N: usize>(self) -> [u8; N] {
        std::array::from_fn(|place| (self.0 >> (3 * place) & 7) as u8)
    }

    /// The last argument, which follows `skipped` others.
    pub fn rest(self, skipped: u32) -> u16 {
        ((self.0 & ((1 << ARGUMENT_BITS) - 1)) >> (3 * skipped)) as u16
    }

    /// The kind and the arguments.
    pub fn content(self) -> u32 {
        self.0 & ((1 << (ARGUMENT_BITS + 3)) - 1)
    }

    fn link(self) -> u8 {
        (self.0 >> (ARGUMENT_BITS + 3)) as u8
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Network<const SLOTS: usize> {
    slots: [u32; SLOTS],
    length: u8,
}

impl<const SLOTS: usize> Network<SLOTS> {
    pub const EMPTY: Self = Self { slots: [0; SLOTS], length: 0 };

    pub fn words(&self) -> &[u32] {
        &self.slots[..usize::from(self.length)]
    }

    pub fn get(&self, slot: u8) -> Message {
        Message(self.slots[usize::from(slot)])
    }

    /// The slots worth trying: each link's oldest if `fifo`, or else the first of equal messages.
    pub fn heads(&self, fifo: bool) -> impl Iterator<Item = u8> {
        let key = move |slot: u8| order(self.get(slot), fifo);
        (0..self.length).filter(move |&slot| slot == 0 || key(slot) != key(slot - 1))
    }

    /// Panics if there is no room.
    pub fn insert(&mut self, message: Message, fifo: bool) {
        let mut slot: usize = self.length.into();
        while slot > 0 && order(Message(self.slots[slot - 1]), fifo) > order(message, fifo) {
            self.slots[slot] = self.slots[slot - 1];
            slot -= 1;
        }
        self.slots[slot] = message.0;
        self.length += 1;
    }

    /// Treats an unordered network as a set.
    pub fn insert_once(&mut self, message: Message) {
        if self.words().binary_search(&message.0).is_err() {
            self.insert(message, false);
        }
    }

    /// For an unordered network, none of whose messages has a node as an argument.
    pub fn rename(&mut self, renaming: &Renaming) {
        let words: &mut [u32] = &mut self.slots[..usize::from(self.length)];
        for word in words.iter_mut() {
            let message = Message(*word);
            let [from, to] = [message.from(), message.to()].map(|node| renaming.node(node));
            *word = Message::new(0, from, to, []).0 | message.content();
        }
        words.sort_unstable();
    }

    pub fn remove(&mut self, slot: u8) -> Message {
        let message: Message = self.get(slot);
        self.slots.copy_within(usize::from(slot) + 1..self.length.into(), slot.into());
        self.length -= 1;
        self.slots[usize::from(self.length)] = 0;
        message
    }
}

fn order(message: Message, fifo: bool) -> u32 {
    if fifo { message.link().into() } else { message.0 }
}
