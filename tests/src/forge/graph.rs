//! Decision diagrams in a form that can be edited, with an encoder of its own.

use std::collections::HashMap;

use murphy_checker::rules::sets::diagram::Diagram;
use murphy_formats::varint;

/// The position of a node.
pub type NodeId = u32;
/// A value, and the node that it leads to.
pub type Edge = (u32, NodeId);
/// The set with no state.
pub const EMPTY: NodeId = 0;
/// The set whose one state has 0 in every remaining cell.
pub const TERMINAL: NodeId = 1;

/// A node's level and edges.
pub type Node = (u32, Vec<Edge>);

/// Nodes, each after those that it leads to. The first two stand for the constants.
#[derive(Clone, Debug)]
pub struct Graph {
    /// The nodes.
    pub nodes: Vec<Node>,
    /// The sets.
    pub roots: Vec<NodeId>,
    known: HashMap<Node, NodeId>,
}

impl Graph {
    fn new() -> Self {
        Self { nodes: vec![(u32::MAX, Vec::new()); 2], roots: Vec::new(), known: HashMap::new() }
    }

    /// The diagram of sets of states, each of which is sorted.
    pub fn of(sets: &[Vec<Vec<u32>>]) -> Self {
        let mut graph = Self::new();
        graph.roots = sets.iter().map(|states| graph.add_states(states, 0)).collect();
        graph
    }

    /// Reads the bulk of a `sets` argument over this many cells.
    pub fn parse(bytes: &[u8], cells: usize) -> Option<Self> {
        let diagram = Diagram::parse(bytes, &vec![u32::MAX; cells].into()).ok()?;
        let mut graph = Self::new();
        for vertex in diagram.inner_vertices() {
            let edges = diagram.edges(vertex).iter().map(|edge| (edge.value, edge.child.0));
            graph.nodes.push((diagram.level(vertex).0, edges.collect()));
        }
        graph.roots = diagram.roots.iter().map(|root| root.0).collect();
        (!graph.roots.is_empty()).then_some(graph)
    }

    fn add_states(&mut self, states: &[Vec<u32>], level: usize) -> NodeId {
        if states[0].len() == level {
            return TERMINAL;
        }
        let groups = states.chunk_by(|one, other| one[level] == other[level]);
        let edges = groups.map(|group| (group[0][level], self.add_states(group, level + 1)));
        let edges: Vec<Edge> = edges.collect();
        self.add(level as u32, edges)
    }

    fn add(&mut self, level: u32, mut edges: Vec<Edge>) -> NodeId {
        edges.retain(|edge| edge.1 != EMPTY);
        edges.sort_unstable();
        edges.dedup_by_key(|edge| edge.0);
        match edges[..] {
            [] => EMPTY,
            [(0, child)] => child,
            _ => *self.known.entry((level, edges)).or_insert_with_key(|node| {
                self.nodes.push(node.clone());
                self.nodes.len() as NodeId - 1
            }),
        }
    }

    /// The same sets in canonical form, without those that are empty.
    pub fn reduced(&self) -> Self {
        let (mut graph, mut names) = (Self::new(), vec![EMPTY, TERMINAL]);
        for (level, edges) in &self.nodes[2..] {
            let edges = edges.iter().map(|&(value, child)| (value, names[child as usize]));
            names.push(graph.add(*level, edges.collect()));
        }
        graph.roots = self.roots.iter().map(|&root| names[root as usize]).collect();
        graph.roots.retain(|&root| root != EMPTY);
        graph
    }

    /// The bytes of the nodes as they are, canonical or not.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer { graph: self, bytes: Vec::new(), finished: HashMap::new() };
        self.roots.iter().for_each(|&root| writer.write(root, 0));
        writer.bytes
    }
}

struct Writer<'a> {
    graph: &'a Graph,
    bytes: Vec<u8>,
    finished: HashMap<NodeId, u32>,
}

impl Writer<'_> {
    fn put(&mut self, number: u32) {
        varint::put(&mut self.bytes, number.into());
    }

    fn write(&mut self, node: NodeId, from: u32) {
        if node == TERMINAL {
            return self.put(1);
        }
        if let Some(&position) = self.finished.get(&node) {
            return self.put(self.finished.len() as u32 - position + 1);
        }
        let (level, edges) = &self.graph.nodes[node as usize];
        for number in [0, level.wrapping_sub(from), edges.len() as u32 - 1] {
            self.put(number);
        }
        let mut least: u32 = 0;
        for &(value, child) in edges {
            self.put(value - least);
            self.write(child, level + 1);
            least = value + 1;
        }
        self.finished.insert(node, self.finished.len() as u32);
    }
}
