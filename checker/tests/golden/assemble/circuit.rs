//! The sections about circuits.

use super::bytes::Bytes;
use super::text;

/// Binary AIGER, from text whose variables are already in order. The numbers on a line are written
/// as they stand, so a header or a latch that leaves some out is not canonical.
pub fn section(aiger: &str) -> Bytes {
    let lines: Vec<String> = text::lines(aiger);
    let header: &str = lines[0].strip_prefix("aag").expect("a circuit begins with `aag`");
    let counts: Vec<usize> = text::numbers(header);
    let (latches, rest) = lines[1 + counts[1]..].split_at(counts[2]);
    let (lists, gates): (Vec<&String>, Vec<&String>) =
        rest.iter().partition(|it| !it.contains(' '));

    let mut out = Bytes(format!("aig{header}\n").into());
    for latch in latches {
        out.raw(format!("{}\n", latch.split_once(' ').unwrap().1).as_bytes());
    }
    for literal in lists {
        out.raw(format!("{literal}\n").as_bytes());
    }
    for gate in gates {
        for pair in text::numbers::<u64>(gate).windows(2) {
            out.varint(pair[0] - pair[1]);
        }
    }
    out.raw(b"c\n\0");
    out
}

pub fn mapping(literals: &str) -> Bytes {
    let mut out = Bytes::default();
    for literal in text::numbers(literals) {
        out.varint(literal);
    }
    out
}
