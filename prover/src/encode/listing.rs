//! Writing a listing of exact states, which proves a progress property or shows a trap.

use murphy_formats::argument::EntryBlock;
use murphy_formats::varint;

use super::{argument, put_block};

/// A rank of a tree, which is written in preorder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank {
    /// How many ancestors it has.
    pub depth: u32,
    /// Its kind, as the checker's `tree::code` has it.
    pub code: u32,
}

/// Writes a listing, group by group and state by state, each in ascending order.
pub struct Writer {
    bytes: Vec<u8>,
    network: Vec<u32>,
    parts: Vec<u32>,
}

impl Writer {
    /// Begins with the chart, and a tree for each instance that has one.
    pub fn new<'t>(chart: &[EntryBlock], trees: impl IntoIterator<Item = &'t [Rank]>) -> Self {
        let mut bytes: Vec<u8> = Vec::new();
        put_block(&mut bytes, &argument::chart(chart));
        for tree in trees {
            varint::put(&mut bytes, tree.len() as u64);
            for rank in tree {
                varint::put(&mut bytes, rank.depth.into());
                varint::put(&mut bytes, rank.code.into());
            }
        }
        Self { bytes, network: Vec::new(), parts: Vec::new() }
    }

    /// Begins the group of a network state, which has so many `states`, and at least one.
    pub fn group(&mut self, network: &[u32], states: usize) {
        varint::put(&mut self.bytes, network.len() as u64);
        put_row(&mut self.bytes, &mut self.network, network);
        varint::put(&mut self.bytes, states as u64 - 1);
        self.parts.clear();
    }

    /// Adds a state. Each of its `marks` is 0 for no rank, or one more than a rank.
    #[inline]
    pub fn state(&mut self, parts: &[u32], marks: impl IntoIterator<Item = u32>) {
        put_row(&mut self.bytes, &mut self.parts, parts);
        for mark in marks {
            varint::put(&mut self.bytes, mark.into());
        }
    }

    /// The bytes of the section.
    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}

#[inline]
fn put_row(bytes: &mut Vec<u8>, last: &mut Vec<u32>, row: &[u32]) {
    let shared: usize = last.iter().zip(row).take_while(|(old, new)| old == new).count();
    varint::put(bytes, shared as u64);
    for &number in &row[shared..] {
        varint::put(bytes, number.into());
    }
    row.clone_into(last);
}
