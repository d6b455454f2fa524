//! Sets to and from the bytes of the `sets` rule.

use murphy_checker::rules::sets::diagram::Diagram;
use murphy_formats::varint;

use super::store::{EMPTY, NodeId, Store, TERMINAL};

impl Store {
    /// The bytes of `sets`, none of which is empty.
    pub fn export(&self, sets: &[NodeId]) -> Vec<u8> {
        let mut writer =
            Writer { store: self, numbers: vec![0; self.ids()], finished: 0, bytes: Vec::new() };
        sets.iter().for_each(|&set| writer.reference(set, 0));
        writer.bytes
    }

    /// The `sets` of another store, with each of its levels moved to that in `levels`.
    pub fn copy(&mut self, other: &Self, sets: &[NodeId], levels: &[u32]) -> Vec<NodeId> {
        let mut copies: Vec<NodeId> = vec![EMPTY; other.ids()];
        sets.iter().map(|&set| self.copy_node(other, set, levels, &mut copies)).collect()
    }

    fn copy_node(
        &mut self,
        other: &Self,
        node: NodeId,
        levels: &[u32],
        copies: &mut [NodeId],
    ) -> NodeId {
        if node > TERMINAL && copies[node as usize] == EMPTY {
            let first = self.pending.len();
            for &(value, child) in other.edges(node) {
                let copy = self.copy_node(other, child, levels, copies);
                self.pending.push((value, copy));
            }
            copies[node as usize] = self.finish(levels[other.level(node) as usize], first);
        }
        if node > TERMINAL { copies[node as usize] } else { node }
    }

    /// The sets of `diagram`, whose levels are the store's.
    pub fn import(&mut self, diagram: &Diagram) -> Vec<NodeId> {
        let mut nodes: Vec<NodeId> = vec![EMPTY, TERMINAL];
        for node in diagram.inner_vertices() {
            let edges =
                diagram.edges(node).iter().map(|edge| (edge.value, nodes[edge.child.0 as usize]));
            nodes.push(self.node(diagram.level(node).0, edges));
        }
        diagram.roots.iter().map(|&root| nodes[root.0 as usize]).collect()
    }
}

struct Writer<'a> {
    store: &'a Store,
    /// By id, how many nodes were finished once it was; 0 until then.
    numbers: Vec<u32>,
    finished: u32,
    bytes: Vec<u8>,
}

impl Writer<'_> {
    fn put(&mut self, number: u32) {
        varint::put(&mut self.bytes, number.into());
    }

    fn reference(&mut self, node: NodeId, from: u32) {
        match self.numbers[node as usize] {
            _ if node == TERMINAL => return self.put(1),
            0 => self.put(0),
            number => return self.put(self.finished - number + 2),
        }
        let (level, edges) = (self.store.level(node), self.store.edges(node));
        self.put(level - from);
        self.put(edges.len() as u32 - 1);
        let mut next: u32 = 0;
        for &(value, child) in edges {
            self.put(value - next);
            self.reference(child, level + 1);
            next = value + 1;
        }
        self.finished += 1;
        self.numbers[node as usize] = self.finished;
    }
}
