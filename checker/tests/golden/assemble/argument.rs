//! An argument about a model: its head, its chart, and the bulk that its rule reads.

use super::bytes::Bytes;
use super::{cover, diagram, list, sections, text};
use crate::case::{self, Case};

const RULES: &[&str] = &["sets", "unrolled", "cover", "list"];
const CELLS: &[&str] =
    &["part", "copies", "seen", "queue", "budget", "clock", "flight", "cut", "events"];
const BUDGETS: &[&str] = &["crashes", "restarts", "drops", "duplicates", "partitions", "timers"];

pub fn section(case: &Case) -> Bytes {
    let (rule, flags) = case::head(case.get("rule"));
    let mut out = Bytes::default();
    out.block(&head(case, rule, flags));
    out.block(&chart(case.get("chart")));
    match rule {
        "sets" => diagram::write(&mut out, case),
        "cover" => cover::write(&mut out, case),
        "list" => list::write(&mut out, case),
        _ => write_tree(&mut out, case.get("tree")),
    }
    out
}

fn head(case: &Case, rule: &str, flags: &str) -> Bytes {
    let mut out = Bytes::default();
    out.integer(text::position(rule, RULES));
    if rule == "unrolled" {
        out.integers(&text::numbers(case.get("sizes")));
    } else if rule == "cover" {
        out.list(&text::lists(case.get("generators")), |out, images| out.integers(images));
    }
    assert!(["", "closed", "lossless", "closed lossless"].contains(&flags), "`{flags}` is unknown");
    out.boolean(flags.contains("closed"));
    out.boolean(flags.contains("lossless"));
    out.list(&text::words(case.get("cells")), |out, cell| write_cell(out, cell));
    out.list(&text::lists(case.get("queues")), |out, messages| out.integers(messages));
    out.list(&text::words(case.get("splits")), |out, split| {
        out.boolean(text::position(split, &["forbid", "evaluate"]) == 1);
    });
    out
}

fn write_cell(out: &mut Bytes, cell: &str) {
    let (kind, arguments) = text::call(cell);
    out.integer(text::position(kind, CELLS));
    if kind == "budget" {
        out.raw(&[text::position(arguments, BUDGETS) as u8]);
    } else {
        for argument in arguments.split_terminator(',') {
            out.integer(text::number(argument));
        }
    }
}

/// A line for each block of entries, such as `part 0, states 0..=3, stimuli 1`.
fn chart(value: &str) -> Bytes {
    let mut out = Bytes::default();
    for line in text::lines(value) {
        let [part, states, stimuli] = text::fields(&line, ["part", "states", "stimuli"]);
        out.varint(text::number(part));
        for range in [text::range(states), text::range(stimuli)] {
            out.varint(*range.start());
            out.varint(range.end() - range.start());
        }
    }
    out
}

/// A tree in preorder: `split VARIABLE`, or `leaf` and then the steps of its refutation.
fn write_tree(out: &mut Bytes, value: &str) {
    let begins_a_node = |line: &str| line == "leaf" || line.starts_with("split ");
    for node in text::lines(value).chunk_by(|_, next| !begins_a_node(next)) {
        match (case::head(&node[0]), &node[1..]) {
            (("split", variables), []) => {
                for variable in text::numbers(variables) {
                    out.varint(variable);
                }
            }
            (("leaf", ""), steps) => {
                out.varint(0);
                out.block(&sections::lrat(steps));
            }
            _ => panic!("{node:?} is no node of a tree"),
        }
    }
}
