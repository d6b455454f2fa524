//! Walking the split trees of one instance of a property.

use std::collections::BTreeMap;

use murphy_formats::argument::Cell;
use murphy_formats::{Result, within};

use super::{Guide, Region};
use crate::base::meter::Meter;
use crate::base::threads;
use crate::cells::chart::{Chart, SlotValueId, StateId};
use crate::cells::costs;
use crate::cells::sought::Sought;
use crate::semantics::mph::{Instance, PropertyValue, Read, Value};

/// The most levels in a tree. It is fixed, since the stack is.
const DEEPEST_TREE: u64 = 100_000;

pub(super) struct Trees<'a> {
    chart: &'a Chart<'a>,
    sought: &'a Sought,
    instance: &'a Instance,
    guide: Guide<'a>,
    meter: &'a Meter,
    /// What the nodes above have split by, with the one value that it has in the current region.
    fixed: BTreeMap<Read, Value>,
    forbidden: Vec<Region>,
}

impl<'a> Trees<'a> {
    pub fn new(
        chart: &'a Chart<'a>,
        sought: &'a Sought,
        instance: &'a Instance,
        guide: Guide<'a>,
        meter: &'a Meter,
    ) -> Self {
        Self {
            chart,
            sought,
            instance,
            guide,
            meter,
            fixed: BTreeMap::new(),
            forbidden: Vec::new(),
        }
    }

    /// The forbidden leaves of the trees with these roots, which are left as they were.
    pub fn leaves(mut self, roots: &mut [Region]) -> Result<Vec<Region>> {
        for root in roots {
            self.visit(root)?;
        }
        Ok(self.forbidden)
    }

    fn visit(&mut self, region: &mut Region) -> Result {
        let model = self.chart.model;
        model.meter.spend(costs::TREE_NODE_WORK)?;
        if !(self.guide)(region)? {
            return self.forbid(region);
        }
        match model.evaluate(self.instance, &|read| self.fixed.get(&read).cloned())? {
            PropertyValue::Needs(read) => self.split(region, read),
            truth if self.sought.is_met_by(&truth) => self.forbid(region),
            PropertyValue::True | PropertyValue::False | PropertyValue::Failed(_) => Ok(()),
        }
    }

    fn forbid(&mut self, region: &Region) -> Result {
        self.chart.model.meter.spend(costs::leaf_work(region, self.chart.parts.len()))?;
        self.forbidden.push(region.clone());
        self.meter.hold(costs::region_bytes(region))
    }

    /// Visits a child for each value that `read` has in `region`, and then restores the region.
    fn split(&mut self, region: &mut Region, read: Read) -> Result {
        within(self.fixed.len(), DEEPEST_TREE, "levels in a split tree")?;
        threads::allow_levels(self.fixed.len())?;
        let (cell, largest) = match read {
            Read::Slot { part, .. } => {
                (Cell::Part(part), self.chart.state_count(part).strict_sub(1))
            }
            Read::Clock => (Cell::Clock, self.chart.model.bounds.time),
        };
        let restriction = region.remove(&cell);
        let count = restriction.as_ref().map_or((largest as usize).strict_add(1), Vec::len);
        self.meter.borrow(costs::split_bytes(count, self.fixed.len()))?;
        self.chart.model.meter.spend(costs::split_work(count))?;

        let cell_values = restriction.clone().unwrap_or_else(|| (0..=largest).collect());
        for (value, group) in self.group_by(read, cell_values) {
            self.fixed.insert(read, value);
            region.insert(cell, group);
            self.visit(region)?;
        }

        self.fixed.remove(&read);
        match restriction {
            Some(values) => region.insert(cell, values),
            None => region.remove(&cell),
        };
        Ok(())
    }

    /// Each value that `read` has, with those of `cell_values` that give it. A slot's values come
    /// in the order of their numbers.
    fn group_by(&self, read: Read, cell_values: Vec<u32>) -> Vec<(Value, Vec<u32>)> {
        let Read::Slot { part, slot } = read else {
            return cell_values.into_iter().map(|now| (now.into(), vec![now])).collect();
        };
        let states = &self.chart.parts[part].states;
        let mut groups: BTreeMap<SlotValueId, Vec<u32>> = BTreeMap::new();
        for state in cell_values {
            groups.entry(states[StateId(state)][slot as usize]).or_default().push(state);
        }
        groups.into_iter().map(|(id, group)| (self.chart.values[id].clone(), group)).collect()
    }
}
