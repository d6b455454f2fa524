//! The claim in a certificate's manifest: its semantics, question and answer.

use super::bytes::Bytes;
use super::sections::Section;
use super::{text, timeline};
use crate::case::{Case, head};

/// The alternatives of a question.
const MODEL: u64 = 0;
const THEORY: u64 = 1;
const FORMULA: u64 = 2;
const CIRCUIT: u64 = 3;

const GOALS: &[&str] = &["safety", "reach", "settled"];
const NETWORKS: &[&str] = &["unordered", "fifo", "persistent"];
const ANSWERS: &[&str] = &[
    "safe",
    "counterexample",
    "no-shorter-timeline",
    "reachable",
    "unreachable",
    "satisfiable",
    "unsatisfiable",
    "holds",
    "inconsistent",
    "consistent",
    "countermodel",
    "no-earlier-frame",
    "settles",
];

pub fn write(out: &mut Bytes, case: &Case, sections: &[Section]) {
    out.integer(case.find("semantics").map_or(1, text::number));
    match head(case.get("ask")) {
        ("property", name) => theory(out, case, Some(name)),
        ("axioms", "") => theory(out, case, None),
        ("formula", "") => formula(out, &sections[0].content.hash()),
        ("formula", hash) => formula(out, &text::hexadecimal(hash)),
        ("circuit", "") => circuit(out, case, &sections[0].content.hash()),
        ("circuit", hash) => circuit(out, case, &text::hexadecimal(hash)),
        (goal, properties) => model(out, case, goal, properties),
    }
    let (answer, number) = head(case.get("answer"));
    out.integer(text::position(answer, ANSWERS));
    if !number.is_empty() {
        out.integer(text::number(number));
    }
}

fn model(out: &mut Bytes, case: &Case, goal: &str, properties: &str) {
    out.integer(MODEL);
    out.string(&case.source());
    pairs(out, case.get("constants"));
    pairs(out, case.get("bounds"));
    out.optional(case.find("network"), |out, name| out.integer(text::position(name, NETWORKS)));
    timeline::write(out, case.get("after"));
    out.integer(text::position(goal, GOALS));
    if goal == "safety" {
        names(out, properties);
    } else if goal == "reach" {
        out.string(properties);
    }
}

fn theory(out: &mut Bytes, case: &Case, property: Option<&str>) {
    out.integer(THEORY);
    out.string(&case.source());
    names(out, case.get("dropped"));
    pairs(out, case.get("replaced"));
    out.optional(property, Bytes::string);
    out.optional(case.find("class"), |out, bounds| {
        for bound in class(bounds) {
            out.integer(bound.into());
        }
    });
}

fn formula(out: &mut Bytes, hash: &[u8]) {
    out.integer(FORMULA);
    out.raw(hash);
}

fn circuit(out: &mut Bytes, case: &Case, hash: &[u8]) {
    out.integer(CIRCUIT);
    out.raw(hash);
    let events = case.get("bounds").strip_prefix("events=");
    out.optional(events, |out, most| out.integer(text::number(most)));
    out.integers(&text::numbers(case.get("dropped")));
}

fn names(out: &mut Bytes, value: &str) {
    out.list(&text::words(value), |out, name| out.string(name));
}

fn pairs(out: &mut Bytes, value: &str) {
    out.list(&overrides(value), |out, (name, replacement)| {
        out.string(name);
        out.string(replacement);
    });
}

/// Each line `NAME=TEXT` of a setting.
pub fn overrides(value: &str) -> Vec<(String, String)> {
    let pairs = value.lines().map(|line| line.split_once('=').expect("an override has a `=`"));
    pairs.map(|(name, replacement)| (name.into(), replacement.into())).collect()
}

/// The most points, values, stages and quorums.
pub fn class(value: &str) -> [u32; 4] {
    text::fields(value, ["points", "values", "stages", "quorums"]).map(text::number)
}
