//! The sections that a case's `evidence` lists.

use super::bytes::Bytes;
use super::{argument, circuit, text, timeline};
use crate::case::{Case, head};

#[derive(Clone, Copy)]
pub enum SectionKind {
    Timeline = 1,
    Argument = 2,
    Cnf = 3,
    Lrat = 4,
    Assignment = 5,
    Valuation = 6,
    Frames = 7,
    Certificate = 8,
    Report = 9,
    Circuit = 10,
    Mapping = 11,
    Trace = 12,
    Lpr = 13,
}

pub struct Section {
    pub kind: SectionKind,
    pub content: Bytes,
}

pub fn evidence(case: &Case) -> Vec<Section> {
    // A section begins with its name, and goes on in the lines that are indented.
    let mut texts: Vec<String> = Vec::new();
    for line in case.get("evidence").lines() {
        match texts.last_mut() {
            Some(text) if line.starts_with(' ') => text.extend(["\n", line]),
            _ => texts.push(line.into()),
        }
    }
    texts.iter().map(|text| section(case, text)).collect()
}

fn section(case: &Case, text: &str) -> Section {
    let (kind, content) = match head(text) {
        ("events", list) => (SectionKind::Timeline, events(list)),
        ("argument", "") => (SectionKind::Argument, argument::section(case)),
        ("cnf", formula) => (SectionKind::Cnf, cnf(formula)),
        ("lrat", proof) => (SectionKind::Lrat, lrat(&text::lines(proof))),
        ("lpr", proof) => (SectionKind::Lpr, lrat(&text::lines(proof))),
        ("assignment", truths) => (SectionKind::Assignment, assignment(truths)),
        ("valuation", cells) => (SectionKind::Valuation, valuation(cells)),
        ("frames", list) => (SectionKind::Frames, frames(list)),
        ("circuit", "") => (SectionKind::Circuit, circuit::section(&case.source())),
        ("circuit", aiger) => (SectionKind::Circuit, circuit::section(aiger)),
        ("mapping", literals) => (SectionKind::Mapping, circuit::mapping(literals)),
        ("trace", truths) => (SectionKind::Trace, assignment(truths)),
        _ => panic!("`{text}` is no section"),
    };
    Section { kind, content }
}

fn events(list: &str) -> Bytes {
    let mut out = Bytes::default();
    timeline::write(&mut out, list);
    out
}

/// DIMACS, whose numbers are stored as they stand.
fn cnf(formula: &str) -> Bytes {
    let mut out = Bytes::default();
    let numbers = formula.trim().strip_prefix("p cnf").expect("a formula begins with `p cnf`");
    for number in text::numbers(numbers) {
        out.signed(number);
    }
    out
}

/// Binary LRAT, from a line for each step: `ID LITERALS 0 HINTS 0` or `d IDS 0`.
pub fn lrat(steps: &[String]) -> Bytes {
    let mut out = Bytes::default();
    for step in steps {
        let (marker, numbers) = match step.strip_prefix("d ") {
            Some(ids) => (b"d", ids),
            None => (b"a", step.as_str()),
        };
        out.raw(marker);
        for number in text::numbers(numbers) {
            out.signed(number);
        }
    }
    out
}

/// A bit for each `false` or `true`, lowest first. The last byte is filled up with zeros.
fn assignment(truths: &str) -> Bytes {
    let push =
        |byte: u8, truth: &String| byte << 1 | text::position(truth, &["false", "true"]) as u8;
    Bytes(text::words(truths).chunks(8).map(|bits| bits.iter().rev().fold(0, push)).collect())
}

/// `frame POSITION:`, and then `f`, `b` or `t` for each cell.
fn valuation(value: &str) -> Bytes {
    let (frame, cells) = value.split_once(':').expect("a valuation begins with `frame N:`");
    let [position] = text::fields(frame, ["frame"]);
    let mut out = Bytes::default();
    out.varint(text::number(position));
    for cell in text::words(cells) {
        match text::escape(&cell) {
            Some(bytes) => out.raw(&bytes),
            None => out.raw(&[text::position(&cell, &["f", "b", "t"]) as u8]),
        }
    }
    out
}

/// A line for each frame, which ends with the list of clauses that is refuted there, if one is.
fn frames(list: &str) -> Bytes {
    let mut out = Bytes::default();
    for line in text::lines(list) {
        match line.split_once(", refuted ") {
            Some((description, clauses)) => {
                out.block(&frame(description));
                out.varint(text::position(clauses, &["axioms", "failure"]));
            }
            None => out.block(&frame(&line)),
        }
    }
    out
}

fn frame(description: &str) -> Bytes {
    let [points, values, stages, quorums] =
        text::fields(description, ["points", "values", "stages", "quorums"]);
    let mut out = Bytes::default();
    for size in [points, values, stages] {
        out.integer(text::number(size));
    }
    out.list(&text::lists(quorums), |out, quorum| out.integers(quorum));
    out
}
