//! Relations as finite tables, over the values that each cell may have at one position of a timeline.

use std::collections::BTreeSet;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::relation::{Constraint, Level, Move, Pair, Queues, Relation};
use murphy_checker::cells::system::CellValues;
use murphy_formats::ids::Id as _;

use crate::Error;

/// What is required of one cell and done to it.
pub struct Table {
    /// The cell.
    pub level: Level,
    /// The values that are allowed, ascending, each with its one next value.
    pub pairs: Vec<Pair>,
}

impl Table {
    /// Whether it does more than test the cell.
    pub fn changes(&self) -> bool {
        self.pairs.iter().any(|pair| pair.value != pair.next)
    }
}

/// A move, or a step that fails, at one position.
pub struct Transition {
    /// It is enabled where all of these allow it.
    pub tables: Vec<Table>,
    /// Whether it ends the timeline by failing. Then its tables are only tests.
    pub fails: bool,
}

/// For each cell, the values that it may have, ascending.
#[derive(Clone)]
pub struct Values(IdVec<Level, Vec<u32>>);

impl Values {
    /// The values that so many `cells` have in some `states`.
    pub fn among(cells: usize, states: &[CellValues]) -> Self {
        let values_of = |level: Level| {
            let values: BTreeSet<u32> = states.iter().map(|state| state[level]).collect();
            Vec::from_iter(values)
        };
        Self(Level::below(cells).map(values_of).collect())
    }

    /// The values of a cell. The cell of a message that is charted later holds 0.
    pub fn of(&self, level: Level) -> &[u32] {
        self.0.get(level).map_or(&[0], Vec::as_slice)
    }

    /// How many values each cell may have.
    pub fn counts(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(Vec::len)
    }

    /// The tables of `relations` on these values, unless one is empty. Those that allow every value
    /// and change none are left out. A fault in a queue strikes this `copy` of its message.
    pub fn tabulate(
        &self,
        relations: &Move,
        copy: usize,
        queues: &mut Queues,
    ) -> Result<Option<Vec<Table>>, Error> {
        let mut tables: Vec<Table> = Vec::new();
        for &Constraint { level, ref relation } in relations {
            let values: &[u32] = self.of(level);
            let table = Table { level, pairs: pairs_from(values, relation, copy, queues)? };
            if table.pairs.is_empty() {
                return Ok(None);
            }
            if table.pairs.len() < values.len() || table.changes() {
                tables.push(table);
            }
        }
        Ok(Some(tables))
    }

    /// The values that so many `cells` may have after one of `moves`.
    pub fn after<'a>(&self, cells: usize, moves: impl Iterator<Item = &'a Transition>) -> Self {
        let mut after: IdVec<Level, Vec<u32>> = vec![Vec::new(); cells].into();
        let mut touching: IdVec<Level, usize> = vec![0; cells].into();
        let mut count: usize = 0;
        for transition in moves {
            count += 1;
            for Table { level, pairs } in &transition.tables {
                touching[*level] += 1;
                after[*level].extend(pairs.iter().map(|pair| pair.next));
            }
        }
        for level in after.ids() {
            let values: &mut Vec<u32> = &mut after[level];
            // Some move leaves this cell as it was.
            if touching[level] < count {
                values.extend(self.of(level));
            }
            values.sort_unstable();
            values.dedup();
            values.shrink_to_fit();
        }
        Self(after)
    }
}

/// Whether a relation has a next value for each copy of a message in a queue.
pub fn tells_copies_apart(relation: &Relation) -> bool {
    matches!(relation, Relation::Replace { .. })
}

fn pairs_from(
    values: &[u32],
    relation: &Relation,
    copy: usize,
    queues: &mut Queues,
) -> Result<Vec<Pair>, Error> {
    if let Relation::Pairs(all) = relation {
        return Ok(all
            .iter()
            .copied()
            .filter(|pair| values.binary_search(&pair.value).is_ok())
            .collect());
    }
    let chosen: usize = if tells_copies_apart(relation) { copy } else { 0 };
    let mut pairs: Vec<Pair> = Vec::new();
    let mut images: Vec<u32> = Vec::new();
    for &value in values {
        images.clear();
        relation.image(value, queues, &mut images)?;
        if let Some(&next) = images.get(chosen) {
            pairs.push(Pair { value, next });
        }
    }
    Ok(pairs)
}
