//! A decision diagram, from a line for each node: `NAME = CELL: VALUES -> TARGET, ...`.
//!
//! The format has no names. A node is written out where it is first reached, and after that is
//! referred to by how recently it was finished.

use std::collections::BTreeMap;

use super::bytes::Bytes;
use super::text;
use crate::case::Case;

/// The references that do not count back to a finished node.
const NEW_NODE: u64 = 0;
const TERMINAL: u64 = 1;

struct Node {
    level: u64,
    edges: Vec<Edge>,
}

struct Edge {
    value: u64,
    target: String,
}

pub fn write(out: &mut Bytes, case: &Case) {
    let cells = text::words(case.get("cells"));
    let nodes = text::lines(case.get("diagram")).iter().map(|line| node(line, &cells)).collect();
    let mut writer = Writer { out, nodes: &nodes, finished: Vec::new() };
    for root in text::words(case.get("sets")) {
        writer.reference(&root, 0);
    }
    assert_eq!(writer.finished.len(), nodes.len(), "no set reaches some node of the diagram");
}

fn node(line: &str, cells: &[String]) -> (String, Node) {
    let (name, rest) = line.split_once(" = ").expect("a node begins with `NAME = `");
    let (cell, branches) = rest.split_once(": ").expect("a node's cell is followed by `: `");
    let level = match text::call(cell) {
        ("level", number) => text::number(number),
        _ => cells.iter().position(|tracked| tracked == cell).expect(cell) as u64,
    };
    let mut edges = Vec::new();
    for branch in branches.split(", ") {
        let (values, target) = branch.split_once(" -> ").expect("an edge is `VALUES -> TARGET`");
        edges.extend(text::range(values).map(|value| Edge { value, target: target.into() }));
    }
    (name.into(), Node { level, edges })
}

struct Writer<'a> {
    out: &'a mut Bytes,
    nodes: &'a BTreeMap<String, Node>,
    finished: Vec<String>,
}

impl Writer<'_> {
    /// Writes a reference in a place where levels count from `first_level`.
    fn reference(&mut self, name: &str, first_level: u64) {
        if name == "end" {
            self.out.varint(TERMINAL);
        } else if let Some(bytes) = text::escape(name) {
            self.out.raw(&bytes);
        } else if let Some(age) = self.finished.iter().rev().position(|node| node == name) {
            self.out.varint(TERMINAL + 1 + age as u64);
        } else {
            self.new_node(name, first_level);
        }
    }

    fn new_node(&mut self, name: &str, first_level: u64) {
        let node = self.nodes.get(name).unwrap_or_else(|| panic!("no node is named {name}"));
        self.out.varint(NEW_NODE);
        self.out.varint(node.level.checked_sub(first_level).expect("cells are tested in order"));
        self.out.varint(node.edges.len() as u64 - 1);
        let mut first_value = 0;
        for edge in &node.edges {
            self.out.varint(edge.value.checked_sub(first_value).expect("values ascend"));
            self.reference(&edge.target, node.level + 1);
            first_value = edge.value + 1;
        }
        self.finished.push(name.into());
    }
}
