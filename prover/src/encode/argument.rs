//! Writing an argument that nothing is found: its head, its chart and its rule's own evidence.

use std::ops::Range;

use murphy_formats::argument::{Argument, EntryBlock};
use murphy_formats::{codec, varint};

/// The bytes of an `Argument` section.
pub fn argument(argument: &Argument) -> Vec<u8> {
    let mut chart: Vec<u8> = Vec::new();
    for EntryBlock { part, states, stimuli } in &argument.chart {
        let more = |range: &Range<u32>| range.end - range.start - 1;
        for number in [part.0, states.start, more(states), stimuli.start, more(stimuli)] {
            varint::put(&mut chart, number.into());
        }
    }
    let mut bytes: Vec<u8> = Vec::new();
    for block in [codec::encode(&argument.head), chart] {
        varint::put(&mut bytes, block.len() as u64);
        bytes.extend(block);
    }
    bytes.extend(argument.bulk);
    bytes
}
