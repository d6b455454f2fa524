//! Questions about a set that build nothing: its size, its lightest state, whether it meets a box.

use murphy_checker::cells::relation::Level;
use murphy_checker::cells::system::CellValues;
use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{EMPTY, Store, TERMINAL, Vertex};

/// The first edge of a path to `TERMINAL`, with the whole path's weight. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Descent {
    weight: u64,
    value: u32,
    child: Vertex,
}

impl Store {
    /// The vertices of `set` that are not constants, each before its children.
    pub fn top_down(&mut self, set: Vertex) -> Vec<Vertex> {
        let mut seen: FxHashSet<Vertex> = FxHashSet::from_iter([EMPTY, TERMINAL]);
        let mut vertices: Vec<Vertex> = Vec::new();
        if seen.insert(set) {
            vertices.push(set);
        }
        let mut done: usize = 0;
        while let Some(&vertex) = vertices.get(done) {
            let children = self.edges(vertex).iter().map(|edge| edge.child);
            vertices.extend(children.filter(|&child| seen.insert(child)));
            self.work += 4 + self.edges(vertex).len() as u64;
            done += 1;
        }
        vertices.sort_by_key(|&vertex| self.level(vertex));
        vertices
    }

    /// How many states `set` has.
    pub fn count(&mut self, set: Vertex) -> BigUint {
        let mut counts: FxHashMap<Vertex, BigUint> =
            FxHashMap::from_iter([(EMPTY, 0_u8.into()), (TERMINAL, 1_u8.into())]);
        for vertex in self.top_down(set).into_iter().rev() {
            let count: BigUint = self.edges(vertex).iter().map(|edge| &counts[&edge.child]).sum();
            counts.insert(vertex, count);
        }
        counts[&set].clone()
    }

    /// A state of `set`, which is not empty, whose values have the least total `weight`. The weight
    /// of a level and a value must be 0 for the value 0.
    pub fn lightest(
        &mut self,
        set: Vertex,
        levels: usize,
        weight: impl Fn(Level, u32) -> u64,
    ) -> CellValues {
        let arrived = Descent { weight: 0, value: 0, child: TERMINAL };
        let mut best: FxHashMap<Vertex, Descent> = FxHashMap::from_iter([(TERMINAL, arrived)]);
        for vertex in self.top_down(set).into_iter().rev() {
            let descents = self.edges(vertex).iter().map(|edge| Descent {
                weight: weight(self.level(vertex), edge.value) + best[&edge.child].weight,
                value: edge.value,
                child: edge.child,
            });
            let lightest: Descent = descents.min().expect("a vertex has an edge");
            best.insert(vertex, lightest);
        }
        let mut state: CellValues = vec![0; levels].into();
        let mut vertex: Vertex = set;
        while vertex != TERMINAL {
            let Descent { value, child, .. } = best[&vertex];
            state[self.level(vertex)] = value;
            vertex = child;
        }
        state
    }

    /// Whether `set` has a state whose value at each of these levels, which ascend, is among those
    /// given, which ascend too.
    pub fn meets(&mut self, set: Vertex, wanted: &[(Level, &[u32])]) -> bool {
        // Each vertex stands with the number of wanted levels that lie above it.
        let mut seen: FxHashSet<(Vertex, usize)> = FxHashSet::default();
        let mut stack: Vec<(Vertex, usize)> = vec![(set, 0)];
        while let Some((vertex, passed)) = stack.pop() {
            if vertex == EMPTY {
                return false;
            }
            let Some(&(next_wanted, values)) = wanted.get(passed) else { return true };
            let level: Level = self.level(vertex).min(next_wanted);
            let is_tested: bool = level == next_wanted;
            let width: u32 = self.width(vertex, level);
            for position in 0..width {
                let edge = self.edge(vertex, level, position);
                let onward = (edge.child, passed + usize::from(is_tested));
                if (!is_tested || values.binary_search(&edge.value).is_ok()) && seen.insert(onward)
                {
                    stack.push(onward);
                }
            }
            self.work += 2 + u64::from(width);
        }
        false
    }
}
