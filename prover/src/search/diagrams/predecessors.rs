//! The states of a set from which a move leads to a given state, for tracing a path backwards.

use murphy_checker::cells::relation::{Constraint, Level, Move, QueueId, Queues, Relation};
use murphy_checker::cells::system::CellValues;
use rustc_hash::FxHashSet;

use super::store::below;
use super::{EMPTY, Store, Vertex};

/// The most predecessors that are looked for by one move. A move that marks many messages has one
/// for each subset of them.
const MOST_PREDECESSORS: usize = 8;

/// The values that a cell may have had before a move, ascending.
struct Earlier {
    level: Level,
    values: Vec<u32>,
}

impl Store {
    /// Some states of `set` from which `relations` lead to `state`, lowest values first.
    pub fn predecessors(
        &mut self,
        set: Vertex,
        state: &CellValues,
        relations: &Move,
        queues: &Queues,
    ) -> Vec<CellValues> {
        let mut touched: Vec<Earlier> = Vec::new();
        for Constraint { level, relation } in relations {
            let mut values: Vec<u32> = preimage(relation, state[*level], queues);
            self.work += preimage_work(relation);
            if values.is_empty() {
                return Vec::new();
            }
            values.sort_unstable();
            touched.push(Earlier { level: *level, values });
        }
        let mut search = Search {
            store: self,
            state: state.clone(),
            found: Vec::new(),
            barren: FxHashSet::default(),
        };
        search.descend(set, Level(0), &touched);
        search.found
    }
}

/// The values from which `relation` leads to `next`.
fn preimage(relation: &Relation, next: u32, queues: &Queues) -> Vec<u32> {
    match relation {
        Relation::Pairs(pairs) => {
            pairs.iter().filter(|pair| pair.next == next).map(|pair| pair.value).collect()
        }
        Relation::Add { least, most, amount } => {
            let before: i64 = i64::from(next) - amount;
            match u32::try_from(before) {
                Ok(value) if (*least..=*most).contains(&before) => vec![value],
                _ => Vec::new(),
            }
        }
        Relation::Mark { least } if next == 1 => (*least..=1).collect(),
        Relation::Mark { .. } => Vec::new(),
        Relation::Pass { takes, sends } => {
            let Some(rest) = queues[QueueId(next)].strip_suffix(sends.as_slice()) else {
                return Vec::new();
            };
            let before = queues.find(&[takes.as_slice(), rest].concat());
            before.into_iter().map(|QueueId(value)| value).collect()
        }
        Relation::Replace { message, copies } => {
            let contents = &queues[QueueId(next)];
            let replacement = vec![*message; usize::from(*copies)];
            let replaced_at = |position: usize| {
                let (ahead, from_copies) = contents.split_at(position);
                let behind = from_copies.strip_prefix(replacement.as_slice())?;
                queues.find(&[ahead, &[*message], behind].concat())
            };
            (0..=contents.len()).filter_map(replaced_at).map(|QueueId(value)| value).collect()
        }
    }
}

/// A table is read from end to end, and any other relation is inverted at once.
fn preimage_work(relation: &Relation) -> u64 {
    if let Relation::Pairs(pairs) = relation { 2 + pairs.len() as u64 / 16 } else { 2 }
}

/// A depth-first search of a set for the states that differ from one only in some cells.
struct Search<'a> {
    store: &'a mut Store,
    /// The state that is being tried.
    state: CellValues,
    found: Vec<CellValues>,
    /// The vertices, each with the number of touched cells left, under which nothing was found.
    barren: FxHashSet<(Vertex, usize)>,
}

impl Search<'_> {
    fn descend(&mut self, mut vertex: Vertex, from: Level, touched: &[Earlier]) {
        let until: u32 = touched.first().map_or(self.state.len() as u32, |cell| cell.level.0);
        for level in (from.0..until).map(Level) {
            vertex = self.store.child(vertex, level, self.state[level]);
            self.store.work += 1;
            if vertex == EMPTY {
                return;
            }
        }
        let Some((Earlier { level, values }, rest)) = touched.split_first() else {
            self.found.push(self.state.clone());
            return;
        };
        let place = (vertex, touched.len());
        if self.barren.contains(&place) {
            return;
        }
        let found_before: usize = self.found.len();
        for &value in values {
            let child: Vertex = self.store.child(vertex, *level, value);
            if child != EMPTY && self.found.len() < MOST_PREDECESSORS {
                self.state[*level] = value;
                self.descend(child, below(*level), rest);
            }
        }
        if self.found.len() == found_before {
            self.barren.insert(place);
        }
    }
}
