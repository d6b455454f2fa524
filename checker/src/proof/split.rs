//! Split trees: from properties to the boxes that forbid a state.
//!
//! A tree's root covers every combination of numbered states (for a `settled`, of states at rest).
//! At each node of the tree the certificate says whether to evaluate the property there. If not,
//! the node's region is forbidden. If so, and the evaluation reads a slot or the clock that is not
//! fixed yet, the region is split by every value that the slot has in it. Otherwise the result
//! holds throughout the region, which is forbidden if that is what is looked for. The leaves cover
//! the root, so every state that is looked for is in a box.

use std::collections::BTreeMap;

use murphy_formats::argument::Cell;
use murphy_formats::mph::PropertyKind;

use super::Aim;
use super::chart::Chart;
use super::system::{Move, Relation, System};
use crate::Error;
use crate::error::{reject, require};
use crate::intern::Numbering;
use crate::lang::{Instance, Read, Truth, Value};

/// For some cells, the values that they may have, ascending.
pub type Region = BTreeMap<Cell, Vec<u32>>;

/// Says whether to evaluate the tree's next node, given its region.
pub type Guide<'a> = &'a mut dyn FnMut(&Region) -> Result<bool, Error>;

/// The boxes of the split trees in a certificate.
pub fn certified(
    chart: &Chart,
    system: &System,
    aim: &Aim,
    splits: &[bool],
) -> Result<Vec<Move>, Error> {
    let mut splits = splits.iter();
    let boxes = boxes(chart, system, aim, &mut |_| {
        let Some(&evaluate) = splits.next() else { reject!("a split tree is cut short") };
        Ok(evaluate)
    })?;
    require!(splits.next().is_none(), "the split trees have nodes left over");
    Ok(boxes)
}

/// The boxes of the trees that `guide` chooses: one tree for each instance of each property.
pub fn boxes(chart: &Chart, system: &System, aim: &Aim, guide: Guide) -> Result<Vec<Move>, Error> {
    let mut boxes: Vec<Move> = Vec::new();
    for &property in &aim.properties {
        let settled = chart.model.properties[property].kind == PropertyKind::Settled;
        let mut roots = if settled { at_rest(chart)? } else { vec![Region::new()] };
        for instance in &chart.model.instances(property)? {
            let mut tree =
                Tree { chart, aim, instance, guide, fixed: Vec::new(), leaves: Vec::new() };
            roots.iter_mut().try_for_each(|root| tree.walk(root))?;
            boxes.extend(merge(tree.leaves).iter().map(|region| forbid(system, region, settled)));
        }
    }
    Ok(boxes)
}

/// The box of `region` or, if `settled`, of its states with nothing in flight.
pub fn forbid(system: &System, region: &Region, settled: bool) -> Move {
    let quiet =
        system.cells.items().iter().filter(|&&cell| settled && system.is_quiet_at_zero(cell));
    let values = region.iter().map(|(&cell, values)| (cell, Relation::among(values)));
    system.keep(values.chain(quiet.map(|&cell| (cell, Relation::Shift(0, 0, 0)))))
}

/// The regions in which every node is at rest: one, or one for each clock value if that matters.
pub fn at_rest(chart: &Chart) -> Result<Vec<Region>, Error> {
    let mut regions: Vec<Region> = Vec::new();
    for now in 0..=chart.model.bounds.time {
        let (mut region, mut timed) = (Region::new(), now > 0);
        for node in 0..chart.monitors() {
            let resting = region.entry(Cell::Part(node)).or_default();
            for state in 0..chart.states(node) {
                let (rests, read_clock) =
                    chart.model.at_rest(node, &chart.slots(node, state), now)?;
                resting.extend(rests.then_some(state));
                timed |= read_clock;
            }
        }
        if !timed {
            return Ok(vec![region]);
        }
        region.insert(Cell::Clock, vec![now]);
        regions.push(region);
    }
    Ok(regions)
}

struct Tree<'a> {
    chart: &'a Chart<'a>,
    aim: &'a Aim,
    instance: &'a Instance,
    guide: Guide<'a>,
    fixed: Vec<(Read, Value)>,
    leaves: Vec<Region>,
}

impl Tree<'_> {
    fn walk(&mut self, region: &mut Region) -> Result<(), Error> {
        if (self.guide)(region)? {
            let world = |read: Read| {
                self.fixed.iter().find(|pair| pair.0 == read).map(|pair| pair.1.clone())
            };
            match self.chart.model.evaluate(self.instance, &world)? {
                Truth::Needs(read) => return self.split(region, read),
                truth if !self.aim.is_met_by(&truth) => return Ok(()),
                _ => {}
            }
        }
        self.leaves.push(region.clone());
        Ok(())
    }

    fn split(&mut self, region: &mut Region, read: Read) -> Result<(), Error> {
        let chart = self.chart;
        let (cell, last) = match read {
            Read::Slot { part, .. } => (Cell::Part(part), chart.states(part) - 1),
            Read::Clock => (Cell::Clock, chart.model.bounds.time),
        };
        let before: Option<Vec<u32>> = region.remove(&cell);
        let mut groups: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for value in before.clone().unwrap_or_else(|| (0..=last).collect()) {
            let key = match read {
                Read::Slot { part, slot } => {
                    chart.parts[part as usize].states[value][slot as usize]
                }
                Read::Clock => value,
            };
            groups.entry(key).or_default().push(value);
        }
        for (key, values) in groups {
            let value = if read == Read::Clock { key.into() } else { chart.values[key].clone() };
            self.fixed.push((read, value));
            region.insert(cell, values);
            self.walk(region)?;
            self.fixed.pop();
        }
        region.remove(&cell);
        region.extend(before.map(|values| (cell, values)));
        Ok(())
    }
}

/// The same states in fewer regions: those that differ in one cell alone are joined, cell by cell.
fn merge(mut regions: Vec<Region>) -> Vec<Region> {
    let cells: std::collections::BTreeSet<Cell> =
        regions.iter().flat_map(Region::keys).copied().collect();
    for cell in cells.into_iter().rev() {
        let mut rests: Numbering<Region> = Numbering::default();
        let mut joined: Vec<Vec<u32>> = Vec::new();
        regions.retain_mut(|region| {
            let Some(values) = region.remove(&cell) else { return true };
            let rest = rests.number(std::mem::take(region)) as usize;
            joined.resize(rests.items().len(), Vec::new());
            joined[rest].extend(values);
            false
        });
        for (mut region, mut values) in rests.items().iter().cloned().zip(joined) {
            values.sort_unstable();
            region.insert(cell, values);
            regions.push(region);
        }
    }
    regions
}
