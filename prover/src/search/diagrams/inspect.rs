//! Questions about a set that build nothing: its size, its lightest state, a state's predecessors.

use murphy_checker::cells::relation::{Constraint, Move, QueueId, Queues, Relation};
use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::store::{EMPTY, NodeId, Store, TERMINAL};

impl Store {
    /// The nodes of `set` that are not constants, each before its children.
    pub fn top_down(&mut self, set: NodeId) -> Vec<NodeId> {
        let mut seen: FxHashSet<NodeId> = FxHashSet::from_iter([EMPTY, TERMINAL]);
        let mut nodes: Vec<NodeId> = Vec::from_iter(seen.insert(set).then_some(set));
        let mut done: usize = 0;
        while let Some(&node) = nodes.get(done) {
            nodes.extend(
                self.edges(node).iter().map(|edge| edge.1).filter(|&child| seen.insert(child)),
            );
            self.work += 4 + self.edges(node).len() as u64;
            done += 1;
        }
        nodes.sort_by_key(|&node| self.level(node));
        nodes
    }

    /// How many states `set` has.
    pub fn count(&mut self, set: NodeId) -> BigUint {
        let mut counts: FxHashMap<NodeId, BigUint> =
            FxHashMap::from_iter([(EMPTY, 0u8.into()), (TERMINAL, 1u8.into())]);
        for node in self.top_down(set).into_iter().rev() {
            let count: BigUint = self.edges(node).iter().map(|edge| &counts[&edge.1]).sum();
            counts.insert(node, count);
        }
        counts[&set].clone()
    }

    /// A state of `set`, which is not empty, whose values have the least total `weight`. The weight
    /// of a level and a value must be 0 for the value 0.
    pub fn lightest(
        &mut self,
        set: NodeId,
        levels: usize,
        weight: impl Fn(u32, u32) -> u64,
    ) -> Vec<u32> {
        let mut best: FxHashMap<NodeId, (u64, u32, NodeId)> =
            FxHashMap::from_iter([(TERMINAL, (0, 0, TERMINAL))]);
        for node in self.top_down(set).into_iter().rev() {
            let options = self.edges(node).iter().map(|&(value, child)| {
                (weight(self.level(node), value) + best[&child].0, value, child)
            });
            best.extend(options.min().map(|lightest| (node, lightest)));
        }
        let (mut state, mut node) = (vec![0; levels], set);
        while node != TERMINAL {
            (state[self.level(node) as usize], node) = (best[&node].1, best[&node].2);
        }
        state
    }

    /// Whether `set` has a state whose value at each of these levels, which ascend, is among those
    /// given, which ascend too.
    pub fn meets(&mut self, set: NodeId, wanted: &[(u32, &[u32])]) -> bool {
        let mut seen: FxHashSet<(NodeId, usize)> = FxHashSet::default();
        let mut stack: Vec<(NodeId, usize)> = vec![(set, 0)];
        while let Some((node, done)) = stack.pop() {
            let Some(&(next, values)) = wanted.get(done).filter(|_| node != EMPTY) else {
                return node != EMPTY;
            };
            let level = self.level(node).min(next);
            let edges =
                (0..self.width(node, level)).map(|position| self.edge(node, level, position));
            let allowed =
                edges.filter(|edge| level < next || values.binary_search(&edge.0).is_ok());
            stack.extend(
                allowed
                    .map(|edge| (edge.1, done + usize::from(level == next)))
                    .filter(|&pair| seen.insert(pair)),
            );
            self.work += 2 + u64::from(self.width(node, level));
        }
        false
    }
}

/// The most predecessors that are looked for by one move. A move that marks many messages has one
/// for each subset of them.
const PREDECESSORS: usize = 8;

impl Store {
    /// Some states of `set` from which `relations` lead to `state`, lowest values first.
    pub fn predecessors(
        &mut self,
        set: NodeId,
        state: &[u32],
        relations: &Move,
        queues: &Queues,
    ) -> Vec<Vec<u32>> {
        let mut options: Vec<(u32, Vec<u32>)> = Vec::new();
        for Constraint { level, relation } in relations {
            let mut values: Vec<u32> = origins(relation, state[level.0 as usize], queues);
            self.work +=
                if let Relation::Pairs(pairs) = relation { 2 + pairs.len() as u64 / 16 } else { 2 };
            if values.is_empty() {
                return Vec::new();
            }
            values.sort_unstable();
            options.push((level.0, values));
        }
        let mut search = Search {
            store: self,
            state: state.to_vec(),
            found: Vec::new(),
            barren: FxHashSet::default(),
        };
        search.extend(set, 0, &options);
        search.found
    }
}

/// The values that `relation` leads to `value` from.
fn origins(relation: &Relation, value: u32, queues: &Queues) -> Vec<u32> {
    match relation {
        Relation::Pairs(pairs) => {
            pairs.iter().filter(|pair| pair.next == value).map(|pair| pair.value).collect()
        }
        Relation::Add { least: low, most: high, amount: by } => {
            let before = i64::from(value) - by;
            u32::try_from(before).into_iter().filter(|_| (*low..=*high).contains(&before)).collect()
        }
        Relation::Mark { least: low } => (*low..=1).filter(|_| value == 1).collect(),
        Relation::Pass { takes: head, sends: added } => {
            let rest = queues[QueueId(value)].strip_suffix(added.as_slice());
            rest.and_then(|rest| queues.find(&[head.as_slice(), rest].concat()))
                .map(|id| id.0)
                .into_iter()
                .collect()
        }
        Relation::Replace { message, copies } => {
            let (content, replacement) =
                (&queues[QueueId(value)], vec![*message; usize::from(*copies)]);
            let before = |position: usize| {
                let rest = content[position..].strip_prefix(replacement.as_slice())?;
                queues.find(&[&content[..position], &[*message], rest].concat())
            };
            (0..=content.len()).filter_map(before).map(|id| id.0).collect()
        }
    }
}

struct Search<'a> {
    store: &'a mut Store,
    state: Vec<u32>,
    found: Vec<Vec<u32>>,
    /// The nodes, each with the number of options left, under which nothing was found.
    barren: FxHashSet<(NodeId, usize)>,
}

impl Search<'_> {
    fn extend(&mut self, mut node: NodeId, from: u32, options: &[(u32, Vec<u32>)]) {
        let until = options.first().map_or(self.state.len() as u32, |option| option.0);
        for level in from..until {
            node = self.store.child(node, level, self.state[level as usize]);
            self.store.work += 1;
            if node == EMPTY {
                return;
            }
        }
        let Some(((level, values), rest)) = options.split_first() else {
            return self.found.push(self.state.clone());
        };
        let before = self.found.len();
        for &value in values {
            let child = self.store.child(node, *level, value);
            if child != EMPTY
                && self.found.len() < PREDECESSORS
                && !self.barren.contains(&(node, options.len()))
            {
                self.state[*level as usize] = value;
                self.extend(child, level + 1, rest);
            }
        }
        if self.found.len() == before {
            self.barren.insert((node, options.len()));
        }
    }
}
