//! The bulk of a cover, from a line for each element: `[STATES] ..., counters ..., messages ...`.
//!
//! The format lists each part's sets once, and an element names them. Here an element spells its sets
//! out, and they are numbered as they first appear.

use super::bytes::Bytes;
use super::text;
use crate::case::{Case, head};

/// The distinct sets of one part.
type Sets = Vec<Vec<u64>>;

pub fn write(out: &mut Bytes, case: &Case) {
    if let Some(digits) = case.find("bulk") {
        out.raw(&text::hexadecimal(&text::words(digits).concat()));
        return;
    }
    let products = text::lists(case.get("products"));
    out.varint(products.len() as u64);
    for &factor in products.iter().flatten() {
        out.varint(factor);
    }

    let mut sets: Vec<Sets> = vec![Vec::new(); case.get("cells").matches("part(").count()];
    let lines = text::lines(case.get("elements"));
    let elements: Vec<Bytes> = lines.iter().map(|line| element(line, &mut sets)).collect();
    for of_part in &sets {
        out.varint(of_part.len() as u64);
        for states in of_part {
            write_ascending(out, states);
        }
    }
    out.varint(elements.len() as u64);
    for element in &elements {
        out.raw(&element.0);
    }

    let has_symmetries = !products.is_empty() || !case.get("generators").is_empty();
    for pointer in text::words(case.get("pointers")) {
        let (element, symmetry) = pointer.split_once('@').unwrap_or((&pointer, "0"));
        out.varint(text::number(element));
        if has_symmetries {
            out.varint(text::number(symmetry));
        }
    }
}

fn element(line: &str, sets: &mut [Sets]) -> Bytes {
    let mut out = Bytes::default();
    let mut fields = line.split(", ");
    let of_parts: Vec<&str> = fields.next().unwrap().split_terminator(']').collect();
    assert_eq!(of_parts.len(), sets.len(), "`{line}` must have a set for each part");
    for (set, known) in of_parts.into_iter().zip(sets) {
        let states = set.trim().strip_prefix('[').expect("a set begins with `[`");
        out.varint(number_of_set(states, known));
    }
    let mut messages: Vec<u64> = Vec::new();
    for field in fields {
        match head(field) {
            ("counters", values) => values_of(values).into_iter().for_each(|one| out.varint(one)),
            ("messages", values) => messages = values_of(values),
            _ => panic!("`{field}` is no field of an element"),
        }
    }
    write_ascending(&mut out, &messages);
    out
}

fn number_of_set(states: &str, known: &mut Sets) -> u64 {
    if let ("set", number) = text::call(states) {
        return text::number(number);
    }
    let states = values_of(states);
    if !known.contains(&states) {
        known.push(states.clone());
    }
    known.iter().position(|set| *set == states).unwrap() as u64
}

/// Numbers and ranges, such as `1..=3 5`.
fn values_of(list: &str) -> Vec<u64> {
    text::words(list).iter().flat_map(|word| text::range(word)).collect()
}

/// A count, and then for each number how many it skips.
fn write_ascending(out: &mut Bytes, numbers: &[u64]) {
    out.varint(numbers.len() as u64);
    let mut least = 0;
    for &number in numbers {
        out.varint(number.checked_sub(least).expect("numbers ascend"));
        least = number + 1;
    }
}
