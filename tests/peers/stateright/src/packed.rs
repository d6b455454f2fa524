//! Logs in one integer.

use bytemuck::{Pod, Zeroable};

/// Up to seven entries from 1 to 3, in two bits apiece, the first lowest.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Log(pub u16);

impl Log {
    pub fn len(self) -> u8 {
        (u16::BITS - self.0.leading_zeros()).div_ceil(2) as u8
    }

    /// The entry at an index from 1, or 0 where there is none.
    pub fn at(self, index: u8) -> u8 {
        ((self.0 << 2) >> (2 * index) & 3) as u8
    }

    pub fn last(self) -> u8 {
        self.at(self.len())
    }

    pub fn prefix(self, length: u8) -> Self {
        Self(self.0 & ((1 << (2 * length)) - 1))
    }

    pub fn after(self, length: u8) -> Self {
        Self(self.0 >> (2 * length))
    }

    pub fn join(self, rest: Self) -> Self {
        Self(self.0 | rest.0 << (2 * self.len()))
    }

    pub fn is_prefix_of(self, whole: Self) -> bool {
        whole.prefix(self.len()) == self
    }
}
