//! Where the trigger and the goal of an instance are true, as boxes.
//!
//! **Why it is sound.** The states are split by one value after another that the evaluation reads,
//! until it reads only values that they share. Its result then holds for them all. Values that lead to
//! the same boxes are joined, so a goal about each of n nodes has about n boxes.

use std::cell::Cell as Shared;
use std::collections::{BTreeMap, BTreeSet};

use murphy_formats::argument::Cell;
use murphy_formats::{Result, within};

use super::super::costs;
use super::algebra::Algebra;
use super::arena::Arena;
use crate::base::id_vec::IdVec;
use crate::base::intern::Numbering;
use crate::base::meter::total;
use crate::base::threads;
use crate::cells::chart::{SlotValueId, StateId};
use crate::cells::relation::{Constraint, Level, Relation, StateBox};
use crate::semantics::mph::{Read, Truth};

/// The most values that an evaluation may read. Splitting recurses for each, and the stack is fixed.
const MOST_READS: u64 = 10_000;

/// For some cells the values that they may have, with the result there unless the evaluation fails.
type Leaf = (BTreeMap<Level, Vec<u32>>, Option<Truth>);

/// Boxes that hold each state whose cells have these `values`, each with its result.
pub(super) fn boxes(
    arena: &Arena,
    algebra: &Algebra,
    instance: usize,
    values: &IdVec<Level, BTreeSet<u32>>,
) -> Result<Vec<(StateBox, Option<Truth>)>> {
    let region = values.iter().map(|values| values.iter().copied().collect()).collect();
    let leaves = Splitter { arena, algebra, instance, region, fixed: BTreeSet::new() }.leaves()?;
    let among =
        |(level, values): (_, Vec<u32>)| Constraint { level, relation: Relation::among(&values) };
    let as_box = |(cells, truth): Leaf| (cells.into_iter().map(among).collect(), truth);
    Ok(leaves.into_iter().map(as_box).collect())
}

struct Splitter<'a> {
    arena: &'a Arena<'a>,
    algebra: &'a Algebra<'a>,
    instance: usize,
    /// The values that each cell may have. There is at least one, and they ascend.
    region: IdVec<Level, Vec<u32>>,
    /// What is the same throughout the region.
    fixed: BTreeSet<Read>,
}

impl Splitter<'_> {
    fn level(&self, read: Read) -> Level {
        let cell = match read {
            Read::Slot { part, .. } => Cell::Part(part),
            Read::Clock => Cell::Clock,
        };
        self.arena.system.cells.find(&cell).expect("an exact system has the parts and the clock")
    }

    /// The number of a slot's value, or the clock, where its cell has `value`.
    fn number(&self, read: Read, value: u32) -> u32 {
        match read {
            Read::Slot { part, slot } => {
                self.arena.chart.parts[part].states[StateId(value)][slot as usize].0
            }
            Read::Clock => value,
        }
    }

    /// Evaluates the instance in the first state of the region, and splits by what that may not share.
    fn leaves(&mut self) -> Result<Vec<Leaf>> {
        let Arena { chart, property, .. } = self.arena;
        let (unfixed, work_before) = (Shared::new(None), chart.model.meter.work());
        let world = |read: Read| {
            if unfixed.get().is_none() && !self.fixed.contains(&read) {
                unfixed.set(Some(read));
            }
            let number = self.number(read, self.region[self.level(read)][0]);
            Some(match read {
                Read::Slot { .. } => chart.values[SlotValueId(number)].clone(),
                Read::Clock => number.into(),
            })
        };
        let truth = chart.model.truth(property, self.instance, &world)?.ok();
        (self.algebra.pace)(costs::truth_work(chart.model.work_since(work_before)))?;
        match unfixed.get() {
            Some(read) => self.split(read),
            None => Ok(vec![(BTreeMap::new(), truth)]),
        }
    }

    fn split(&mut self, read: Read) -> Result<Vec<Leaf>> {
        within(self.fixed.len(), MOST_READS, "values that a progress property reads")?;
        threads::allow_levels(self.fixed.len())?;
        let level = self.level(read);
        let whole = std::mem::take(&mut self.region[level]);
        (self.algebra.pace)(whole.len())?;
        let mut children: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for &value in &whole {
            children.entry(self.number(read, value)).or_default().push(value);
        }

        let mut distinct: Numbering<u32, Vec<Leaf>> = Numbering::default();
        let mut values_of: IdVec<u32, Vec<u32>> = IdVec::default();
        let mut kept = 0_usize;
        self.fixed.insert(read);
        for values in children.into_values() {
            self.region[level] = values;
            let leaves = self.leaves()?;
            if distinct.find(&leaves).is_none() {
                let numbers = leaves.iter().flat_map(|(cells, _)| cells.values().map(Vec::len));
                kept = kept.saturating_add(total(numbers));
                self.algebra.memory.borrow(costs::leaves_bytes(kept, self.fixed.len()))?;
            }
            values_of.grow_to(distinct.number(leaves)).append(&mut self.region[level]);
        }
        self.fixed.remove(&read);
        self.region[level] = whole;

        let (mut leaves, mut size) = (Vec::new(), 0_usize);
        for (alike, values) in distinct.items().iter().zip(values_of.iter_mut()) {
            values.sort_unstable();
            for (mut cells, truth) in alike.iter().cloned() {
                // A later split of the same cell has narrowed it further.
                cells.entry(level).or_insert_with(|| values.clone());
                let numbers = total(cells.values().map(Vec::len));
                size = size.saturating_add(numbers);
                (self.algebra.pace)(numbers)?;
                self.algebra.memory.borrow(costs::leaves_bytes(size, self.fixed.len()))?;
                leaves.push((cells, truth));
            }
        }
        Ok(leaves)
    }
}
