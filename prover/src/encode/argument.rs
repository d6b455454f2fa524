//! Writing an argument that a goal is not reached: its head, its chart and its rule's own evidence.

use std::ops::Range;

use murphy_formats::argument::{Argument, EntryBlock};
use murphy_formats::{codec, varint};

use super::put_block;

/// In a tree of refutations, what stands in the place of a variable to split on at a leaf.
const LEAF: u64 = 0;

/// The bytes of an `Argument` section.
pub fn argument(argument: &Argument) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    put_block(&mut bytes, &codec::encode(&argument.head));
    put_block(&mut bytes, &chart(&argument.chart));
    bytes.extend(argument.bulk);
    bytes
}

/// The evidence of the `unrolled` rule, for a formula that one LRAT proof refutes whole.
pub fn whole_refutation(proof: &[u8]) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    varint::put(&mut bytes, LEAF);
    put_block(&mut bytes, proof);
    bytes
}

pub(super) fn chart(blocks: &[EntryBlock]) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    for block in blocks {
        varint::put(&mut bytes, block.part.0.into());
        put_range(&mut bytes, &block.states);
        put_range(&mut bytes, &block.stimuli);
    }
    bytes
}

/// The first number of a range that is not empty, and how many follow it.
fn put_range(bytes: &mut Vec<u8>, range: &Range<u32>) {
    varint::put(bytes, range.start.into());
    varint::put(bytes, (range.end - range.start - 1).into());
}
