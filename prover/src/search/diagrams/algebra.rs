//! Union, and sets made from other sets cell by cell.

use rustc_hash::FxHashMap;

use super::store::{BOTTOM, EMPTY, NodeId, Store, TERMINAL, UNION};

impl Store {
    /// The states in either set.
    #[inline]
    pub fn union(&mut self, a: NodeId, b: NodeId) -> NodeId {
        if a == b || a == EMPTY || b == EMPTY { a.max(b) } else { self.merge(a.min(b), a.max(b)) }
    }

    fn merge(&mut self, a: NodeId, b: NodeId) -> NodeId {
        if let Some(result) = self.recall([a, b, UNION]) {
            return result;
        }
        let (level, first) = (self.level(a).min(self.level(b)), self.pending.len());
        let (a_width, b_width) = (self.width(a, level), self.width(b, level));
        let (mut i, mut j): (u32, u32) = (0, 0);
        let (mut is_a, mut is_b) = (true, true);
        while i < a_width || j < b_width {
            let left = if i < a_width { self.edge(a, level, i) } else { (BOTTOM, EMPTY) };
            let right = if j < b_width { self.edge(b, level, j) } else { (BOTTOM, EMPTY) };
            let value = left.0.min(right.0);
            let x = if left.0 == value { left.1 } else { EMPTY };
            let y = if right.0 == value { right.1 } else { EMPTY };
            (i, j) = (i + u32::from(x != EMPTY), j + u32::from(y != EMPTY));
            let child = self.union(x, y);
            (is_a, is_b) = (is_a && child == x, is_b && child == y);
            self.pending.push((value, child));
        }
        self.work += 2 + u64::from(a_width + b_width) / 2;
        // Most unions change nothing, and then the unique table need not be asked.
        let result = if is_a || is_b {
            self.pending.truncate(first);
            if is_a { a } else { b }
        } else {
            self.finish(level, first)
        };
        self.remember([a, b, UNION], result)
    }

    /// The set of one state.
    pub fn singleton(&mut self, state: &[u32]) -> NodeId {
        let levels = (0..state.len() as u32).rev();
        levels.fold(TERMINAL, |child, level| self.node(level, [(state[level as usize], child)]))
    }

    /// Every state whose value at each level is at most that in `largest`.
    pub fn product(&mut self, largest: &[u32]) -> NodeId {
        let levels = (0..largest.len() as u32).rev();
        levels.fold(TERMINAL, |child, level| {
            self.node(level, (0..=largest[level as usize]).map(|value| (value, child)))
        })
    }

    /// The states of `set` with 0 at the levels that `chosen` picks: in place of their own values
    /// there or, if `keep`, as well.
    pub fn zero(&mut self, set: NodeId, chosen: &[bool], keep: bool) -> NodeId {
        self.zero_below(set, chosen, keep, &mut FxHashMap::default())
    }

    fn zero_below(
        &mut self,
        node: NodeId,
        chosen: &[bool],
        keep: bool,
        done: &mut FxHashMap<NodeId, NodeId>,
    ) -> NodeId {
        if node <= TERMINAL {
            return node;
        }
        if let Some(&result) = done.get(&node) {
            return result;
        }
        let (level, mut edges) = (self.level(node), self.edges(node).to_vec());
        for edge in &mut edges {
            edge.1 = self.zero_below(edge.1, chosen, keep, done);
        }
        if chosen[level as usize] {
            let any = edges.iter().fold(EMPTY, |any, edge| self.union(any, edge.1));
            edges.retain(|edge| keep && edge.0 != 0);
            edges.insert(0, (0, any));
        }
        self.work += 6;
        let result = self.node(level, edges);
        done.insert(node, result);
        result
    }
}
