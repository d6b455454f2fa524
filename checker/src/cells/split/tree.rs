//! Walking the split trees of one instance of a property.

use std::collections::BTreeMap;

use murphy_formats::argument::Cell;
use murphy_formats::ids::PartId;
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

/// The children of a node: each a value that is read, with the values of its cell that give it.
type Children = Box<dyn Iterator<Item = (Value, Vec<u32>)>>;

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
        let cell = match read {
            Read::Slot { part, .. } => Cell::Part(part),
            Read::Clock => Cell::Clock,
        };
        let restriction = region.remove(&cell);
        for (value, group) in self.children(read, restriction.clone())? {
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

    /// Each value that `read` has within the `restriction` of its cell, with the values of the cell
    /// that give it. The clock's are made one at a time, since they may be very many.
    fn children(&self, read: Read, restriction: Option<Vec<u32>>) -> Result<Children> {
        let at = |now: u32| (now.into(), vec![now]);
        Ok(match (read, restriction) {
            (Read::Clock, None) => Box::new((0..=self.chart.model.bounds.time).map(at)),
            (Read::Clock, Some(times)) => Box::new(times.into_iter().map(at)),
            (Read::Slot { part, slot }, restriction) => {
                let all = || self.chart.states(part).map(|state| state.0).collect();
                Box::new(self.group_by(part, slot, restriction.unwrap_or_else(all))?.into_iter())
            }
        })
    }

    /// Each value that a slot has among some `states` of a part, with those that give it, in the
    /// order of the values' numbers.
    fn group_by(
        &self,
        part: PartId,
        slot: u32,
        states: Vec<u32>,
    ) -> Result<Vec<(Value, Vec<u32>)>> {
        self.meter.borrow(costs::split_bytes(states.len(), self.fixed.len()))?;
        self.chart.model.meter.spend(costs::split_work(states.len()))?;
        let numbered = &self.chart.parts[part].states;
        let mut groups: BTreeMap<SlotValueId, Vec<u32>> = BTreeMap::new();
        for state in states {
            groups.entry(numbered[StateId(state)][slot as usize]).or_default().push(state);
        }
        Ok(groups.into_iter().map(|(id, group)| (self.chart.values[id].clone(), group)).collect())
    }
}
