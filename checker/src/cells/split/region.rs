//! Regions: sets of states that are given cell by cell.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash, Hasher};

use murphy_formats::Result;
use murphy_formats::argument::Cell;
use murphy_formats::ids::PartId;

use crate::base::intern::{Fold, Map};
use crate::base::lookout;
use crate::base::meter::Meter;
use crate::cells::chart::{Chart, StateId};
use crate::cells::costs;
use crate::cells::effects::Effect;
use crate::cells::relation::{Relation, StateBox};
use crate::cells::system::System;
use crate::semantics::mph::Timed;

/// For some of the parts and the clock, the values that their cells may have, ascending. All other
/// cells may have any.
pub type Region = BTreeMap<Cell, Vec<u32>>;

/// The box of `region` or, if `settled`, of those of its states in which the network is quiet.
pub fn forbid(system: &System, region: &Region, settled: bool) -> StateBox {
    let within = |(&cell, values): (_, &Vec<_>)| Effect { cell, relation: Relation::among(values) };
    let mut effects: Vec<Effect> = region.iter().map(within).collect();
    if settled {
        let quiet = system.cells.items().iter().filter(|&&cell| system.is_quiet_at_zero(cell));
        effects.extend(quiet.map(|&cell| Effect { cell, relation: Relation::must_be(0) }));
    }
    system.keep(effects)
}

/// The regions in which every node is at rest: one, or one for each clock value if that matters.
pub fn at_rest(chart: &Chart) -> Result<Vec<Region>> {
    let meter = Meter::new(&chart.model.limits);
    let mut regions = Vec::new();
    for now in 0..=chart.model.bounds.time {
        let Timed { value: mut region, read_clock } = at_rest_when(chart, now)?;
        // If nothing reads the clock at time 0, then nothing does at any time.
        if now == 0 && !read_clock {
            return Ok(vec![region]);
        }
        region.insert(Cell::Clock, vec![now]);
        meter.hold(costs::region_bytes(&region))?;
        regions.push(region);
    }
    Ok(regions)
}

/// The states of each node that are at rest at time `now`.
fn at_rest_when(chart: &Chart, now: u32) -> Result<Timed<Region>> {
    let mut found = Timed { value: Region::new(), read_clock: false };
    for node in chart.nodes() {
        let resting = found.value.entry(Cell::Part(node)).or_default();
        for state in chart.states(node) {
            let rests = rests(chart, node, state, now)?;
            found.read_clock |= rests.read_clock;
            if rests.value {
                resting.push(state.0);
            }
        }
    }
    Ok(found)
}

/// Whether a numbered state of a node is at rest at time `now`.
pub fn rests(chart: &Chart, node: PartId, state: StateId, now: u32) -> Result<Timed<bool>> {
    let slots = chart.slots(node, state);
    chart.model.meter.spend(costs::rest_work(&slots))?;
    chart.model.at_rest(node, &slots, now)
}

/// The same states in fewer regions. No two of `regions` may overlap. The order of the result is
/// part of the certificate format.
pub fn merge(regions: Vec<Region>) -> Result<Vec<Region>> {
    let cells: BTreeSet<Cell> = regions.iter().flat_map(Region::keys).copied().collect();
    // The leaves have paid for this already, so no meter asks the lookout here.
    let along = |regions, cell| lookout::ask().map(|()| merge_along(regions, cell));
    let hashed: Vec<Hashed> = regions.into_iter().map(Hashed::new).collect();
    let merged = cells.into_iter().rev().try_fold(hashed, along)?;
    Ok(merged.into_iter().map(|hashed| hashed.region).collect())
}

/// Joins the regions that differ only in their values of `cell`. Those that leave it free come first.
fn merge_along(regions: Vec<Hashed>, cell: Cell) -> Vec<Hashed> {
    let mut merged = Vec::new();
    let mut by_remainder: Map<Hashed, Joined> = Map::default();
    for (position, mut region) in regions.into_iter().enumerate() {
        let Some(values) = region.remove(cell) else {
            merged.push(region);
            continue;
        };
        let first = Joined { position, values: Vec::new() };
        by_remainder.entry(region).or_insert(first).values.extend(values);
    }
    let mut joined: Vec<(Hashed, Joined)> = by_remainder.into_iter().collect();
    joined.sort_unstable_by_key(|(_, joined)| joined.position);
    for (mut region, Joined { mut values, .. }) in joined {
        values.sort_unstable();
        region.insert(cell, values);
        merged.push(region);
    }
    merged
}

/// The values that some regions give to one cell.
struct Joined {
    /// The position of the first of those regions.
    position: usize,
    values: Vec<u32>,
}

/// A region whose hash is a sum over its cells, so that changing one does not hash the others again.
#[derive(PartialEq, Eq)]
struct Hashed {
    hash: u64,
    region: Region,
}

impl Hashed {
    fn new(region: Region) -> Self {
        let hashes = region.iter().map(|(&cell, values)| hash_of(cell, values));
        Self { hash: hashes.fold(0, u64::wrapping_add), region }
    }

    fn remove(&mut self, cell: Cell) -> Option<Vec<u32>> {
        let values = self.region.remove(&cell)?;
        self.hash = self.hash.wrapping_sub(hash_of(cell, &values));
        Some(values)
    }

    /// Restricts a cell that is free.
    fn insert(&mut self, cell: Cell, values: Vec<u32>) {
        self.hash = self.hash.wrapping_add(hash_of(cell, &values));
        self.region.insert(cell, values);
    }
}

fn hash_of(cell: Cell, values: &[u32]) -> u64 {
    Fold::default().hash_one((cell, values))
}

impl Hash for Hashed {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.hash);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use murphy_formats::Error;

    use super::{Cell, Region, lookout, merge};

    #[test]
    fn a_lookout_can_end_a_merge() {
        let at = |times: &[u32]| Region::from([(Cell::Clock, times.to_vec())]);
        let merged = || merge(vec![at(&[1]), at(&[0])]);
        assert_eq!(merged(), Ok(vec![at(&[0, 1])]));
        let stopped = lookout::during(Some(Arc::new(|| Some("late".into()))), merged);
        assert_eq!(stopped, Err(Error::Limit("late".into())));
    }
}
