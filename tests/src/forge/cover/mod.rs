//! Covers as data, edits to them, and a prover that writes them whether or not they are true.

pub mod edits;
pub mod liar;

use std::collections::BTreeSet;

use murphy::encode::cover::{CoverWriter, Pointer};
use murphy_formats::argument::{Cell, Rule};
use murphy_formats::ids::PartId;
use murphy_formats::varint::Reader;

use super::edits::Evidence;

/// The generators and the bulk of a `cover` argument.
#[derive(Clone, Debug, Default)]
pub struct Cover {
    /// Each generator, as the image of every node.
    pub generators: Vec<Vec<PartId>>,
    /// The two earlier symmetries of each product.
    pub products: Vec<[u32; 2]>,
    /// By part, its sets of states.
    pub sets: Vec<Vec<BTreeSet<u32>>>,
    /// The elements.
    pub elements: Vec<Element>,
    /// The pointers.
    pub pointers: Vec<Pointer>,
}

/// One element of a [`Cover`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// By part, the number of its set.
    pub sets: Vec<u32>,
    /// The tracked counters, in the order of their cells.
    pub counters: Vec<u32>,
    /// The messages.
    pub messages: BTreeSet<u32>,
}

impl Cover {
    /// The cover in `evidence`, if it is one and can be read.
    pub fn of(evidence: &Evidence) -> Option<Self> {
        let Rule::Cover { generators } = &evidence.head.rule else { return None };
        let cells: &[Cell] = &evidence.head.cells;
        let parts: usize = cells.iter().filter(|cell| matches!(cell, Cell::Part(_))).count();
        let bulk = &mut Reader(&evidence.bulk);

        let products = list(bulk, |bulk| Some([number(bulk)?, number(bulk)?]))?;
        let sets = repeat(bulk, parts, |bulk| list(bulk, ascending))?;
        let elements = list(bulk, |bulk| {
            Some(Element {
                sets: repeat(bulk, parts, number)?,
                counters: repeat(bulk, cells.len() - parts, number)?,
                messages: ascending(bulk)?,
            })
        })?;
        let mut pointers: Vec<Pointer> = Vec::new();
        while !bulk.is_empty() {
            let element: u32 = number(bulk)?;
            let symmetry: u32 =
                if generators.is_empty() && products.is_empty() { 0 } else { number(bulk)? };
            pointers.push(Pointer { element, symmetry });
        }
        Some(Self { generators: generators.clone(), products, sets, elements, pointers })
    }

    /// The rule for the head.
    pub fn rule(&self) -> Rule {
        Rule::Cover { generators: self.generators.clone() }
    }

    /// The bytes of the bulk.
    pub fn bulk(&self) -> Vec<u8> {
        let mut writer = CoverWriter::new(self.sets.len(), self.generators.len(), &self.products);
        for (part, sets) in self.sets.iter().enumerate() {
            for states in sets {
                writer.add_set(part, states.iter().copied());
            }
        }
        for Element { sets, counters, messages } in &self.elements {
            writer.add_element(sets, counters, messages.iter().copied());
        }
        for &pointer in &self.pointers {
            writer.add_pointer(pointer);
        }
        writer.finish()
    }
}

fn number(bulk: &mut Reader) -> Option<u32> {
    bulk.u32().ok()
}

fn repeat<T>(
    bulk: &mut Reader,
    count: usize,
    mut read: impl FnMut(&mut Reader) -> Option<T>,
) -> Option<Vec<T>> {
    (0..count).map(|_| read(bulk)).collect()
}

fn list<T>(bulk: &mut Reader, read: impl FnMut(&mut Reader) -> Option<T>) -> Option<Vec<T>> {
    let count: u32 = number(bulk)?;
    repeat(bulk, count as usize, read)
}

fn ascending(bulk: &mut Reader) -> Option<BTreeSet<u32>> {
    let mut least: u32 = 0;
    let numbers = list(bulk, |bulk| {
        least = least.checked_add(number(bulk)?)?.checked_add(1)?;
        Some(least - 1)
    });
    numbers.map(BTreeSet::from_iter)
}
