//! Edits that keep enough of an input's structure for it to get past the parser and the hashes.

use std::mem;

use murphy_formats::codec;
use murphy_formats::container::{Container, SectionKind};
use murphy_formats::manifest::{Claim, Digest, Manifest, Question};
use murphy_formats::varint::{self, Reader};

use crate::targets::Dice;

/// Numbers at which some representation ends.
const EDGES: [u64; 12] =
    [0, 1, 2, 64, 255, 4096, 65536, (1 << 31) - 1, (1 << 32) - 1, 1 << 32, (1 << 63) - 1, u64::MAX];

/// One of libFuzzer's own edits.
pub fn bytes(old: &[u8]) -> Vec<u8> {
    let mut new: Vec<u8> = [old, &[0; 64]].concat();
    let most: usize = new.len();
    let length: usize = libfuzzer_sys::fuzzer_mutate(&mut new, old.len(), most);
    new.truncate(length);
    new
}

/// Edits bytes, or replaces a varint with one at an edge.
fn numbers(old: &[u8], dice: &mut Dice) -> Vec<u8> {
    if old.is_empty() || dice.below(5) > 0 {
        return bytes(old);
    }
    let at: usize = dice.below(old.len());
    let mut new: Vec<u8> = old[..at].to_vec();
    varint::put(&mut new, EDGES[dice.below(EDGES.len())]);
    [&new, &old[at + 1..]].concat()
}

/// Edits bytes, or whole words, numbers and lines.
pub fn text(old: &[u8], dice: &mut Dice) -> Vec<u8> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let mut pieces: Vec<&[u8]> = match dice.below(8) {
        0 | 1 => return bytes(old),
        2 => old.split_inclusive(|&byte| byte == b'\n').collect(),
        _ => old.chunk_by(|left, right| in_word(left) && in_word(right)).collect(),
    };
    let starting = |test: &dyn Fn(&u8) -> bool| -> Vec<usize> {
        (0..pieces.len()).filter(|&at| test(&pieces[at][0])).collect()
    };
    let (words, numbers) = (starting(&in_word), starting(&u8::is_ascii_digit));
    let signs: Vec<usize> = starting(&|byte| b"+-*/%<>|&!".contains(byte));
    if words.is_empty() {
        return bytes(old);
    }
    let edge: String = EDGES[dice.below(EDGES.len())].to_string();
    let [at, from] = [(); 2].map(|()| words[dice.below(words.len())]);
    let run = |start: usize, length: usize| start..(start + length).min(pieces.len());
    let (removed, copied) = (run(at, dice.below(8)), run(from, dice.below(12)));
    match dice.below(6) {
        0 if !numbers.is_empty() => pieces[numbers[dice.below(numbers.len())]] = edge.as_bytes(),
        1 if !signs.is_empty() => {
            pieces[signs[dice.below(signs.len())]] = pieces[signs[dice.below(signs.len())]];
        }
        2 => {
            let copy: Vec<&[u8]> = pieces[copied].to_vec();
            pieces.splice(removed, copy);
        }
        // Repetition is what reaches the limits on nesting and length.
        3 => {
            let copies: Vec<&[u8]> = pieces[removed].repeat(1 << dice.below(9));
            pieces.splice(at..at, copies);
        }
        _ => pieces[at] = pieces[from],
    }
    pieces.concat()
}

/// Edits a container's bytes, and puts only its last hash right.
pub fn under_checksum(old: &[u8]) -> Vec<u8> {
    let mut new: Vec<u8> = bytes(&old[..old.len().saturating_sub(32)]);
    new.extend(Digest::of(&new).0);
    new
}

/// Edits a container's manifest or sections, and puts every length and hash right.
pub fn container(old: &[u8], dice: &mut Dice) -> Vec<u8> {
    let Ok(Container { mut manifest, sections }) = Container::parse(old) else {
        return under_checksum(old);
    };
    let mut sections: Vec<(SectionKind, Vec<u8>)> =
        sections.into_iter().map(|(kind, content)| (kind, content.to_vec())).collect();
    let [at, other] = [(); 2].map(|()| dice.below(sections.len().max(1)));
    match (if sections.is_empty() { 0 } else { dice.below(32) }, &mut manifest) {
        (0..10, Manifest::Certificate(claim)) => edit_claim(claim, dice),
        (0..10, _) => {
            let edited: Vec<u8> = bytes(&codec::encode(&manifest));
            manifest = codec::decode(&edited, "manifest").unwrap_or(manifest);
        }
        (10, _) => drop(sections.remove(at)),
        (11, _) => sections.insert(at, sections[other].clone()),
        (12, _) => sections.swap(at, other),
        _ => {
            let (kind, content) = &mut sections[at];
            *content = match kind {
                SectionKind::Argument => argument(content, dice),
                SectionKind::Circuit => bytes(content),
                SectionKind::Certificate => container(content, dice),
                _ => numbers(content, dice),
            };
        }
    }
    if let (Manifest::Certificate(claim), [(SectionKind::Cnf, cnf), ..]) =
        (&mut manifest, &sections[..])
        && let Question::Formula(hash) = &mut claim.question
    {
        *hash = Digest::of(cnf);
    }
    if let (Manifest::Certificate(claim), [(SectionKind::Circuit, model), ..]) =
        (&mut manifest, &sections[..])
        && let Question::Circuit(question) = &mut claim.question
    {
        question.circuit = Digest::of(model);
    }
    let sections = sections.iter().map(|(kind, content)| (*kind, &content[..])).collect();
    crate::targets::container::seal(&Container { manifest, sections })
}

fn source_of(claim: &mut Claim) -> Option<&mut String> {
    match &mut claim.question {
        Question::Model(question) => Some(&mut question.subject.source),
        Question::Theory(question) => Some(&mut question.source),
        Question::Formula(_) | Question::Circuit(_) => None,
    }
}

/// Edits the source, or else the rest of the claim, which is too short beside it to be hit by chance.
fn edit_claim(claim: &mut Claim, dice: &mut Dice) {
    let mut source: String = source_of(claim).map(mem::take).unwrap_or_default();
    if dice.below(2) == 0 {
        source = String::from_utf8(text(source.as_bytes(), dice)).unwrap_or(source);
    } else {
        let old: Vec<u8> = codec::encode(claim);
        let edited = (0..20).find_map(|_| codec::decode::<Claim>(&bytes(&old), "claim").ok());
        edited.into_iter().for_each(|edited| *claim = edited);
    }
    if let Some(place) = source_of(claim) {
        *place = source;
    }
}

/// Edits an argument's head, chart or bulk.
fn argument(old: &[u8], dice: &mut Dice) -> Vec<u8> {
    let mut reader = Reader(old);
    let (Ok(head), Ok(chart)) = (reader.block(), reader.block()) else { return bytes(old) };
    let mut parts: [Vec<u8>; 3] = [head, chart, reader.0].map(<[u8]>::to_vec);
    let at: usize = dice.below(3);
    parts[at] = numbers(&parts[at], dice);
    let mut new: Vec<u8> = Vec::new();
    for block in &parts[..2] {
        varint::put(&mut new, block.len() as u64);
        new.extend(block);
    }
    [&new[..], &parts[2]].concat()
}
