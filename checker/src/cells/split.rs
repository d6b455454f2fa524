//! Split trees: from properties to the boxes that forbid a state.
//!
//! A tree's root covers every combination of numbered states (for a `settled`, of states at rest).
//! At each node of the tree the certificate says whether to evaluate the property there. If not,
//! the node's region is forbidden. If so, and the evaluation reads a slot or the clock that is not
//! fixed yet, the region is split by every value that the slot has in it. Otherwise the result
//! holds throughout the region, which is forbidden if that is what is looked for. The leaves cover
//! the root, so every state that is looked for is in a box.

use super::*;
use murphy_formats::ids::PartId;

/// For some cells, the values that they may have, ascending.
pub type Region = BTreeMap<Cell, Vec<u32>>;

/// Says whether to evaluate the tree's next node, given its region.
pub type Guide<'a> = &'a mut dyn FnMut(&Region) -> Result<bool>;

/// The boxes of the split trees in a certificate.
pub fn certified(chart: &Chart, system: &System, aim: &Aim, splits: &[bool]) -> Result<Vec<Move>> {
    let mut splits = splits.iter();
    let boxes = boxes(chart, system, aim, &mut |_| {
        let Some(&evaluate) = splits.next() else { reject!("a split tree is cut short") };
        Ok(evaluate)
    })?;
    require!(splits.next().is_none(), "the split trees have nodes left over");
    Ok(boxes)
}

/// The boxes of the trees that `guide` chooses: one tree for each instance of each property. Of a
/// `reachable`, the guide is first asked whether to split it into instances at all.
pub fn boxes(chart: &Chart, system: &System, aim: &Aim, guide: Guide) -> Result<Vec<Move>> {
    let (fixed, leaves, meter) = (BTreeMap::new(), Vec::new(), Meter::new(&chart.model.limits));
    let (mut tree, mut boxes) = (Tree { chart, aim, guide, fixed, leaves, meter }, Vec::new());
    for &property in &aim.properties {
        let settled = chart.model.properties[property].kind == PropertyKind::Settled;
        let mut roots = if settled { at_rest(chart)? } else { vec![Region::new()] };
        spend(chart.model, 1)?;
        let whole: bool = !aim.safety && !(tree.guide)(&Region::new())?;
        for instance in &if whole {
            vec![Instance::whole(property)]
        } else {
            chart.model.instances(property)?
        } {
            roots.iter_mut().try_for_each(|root| tree.walk(instance, root))?;
            for region in merge(std::mem::take(&mut tree.leaves)) {
                boxes.push(forbid(system, &region, settled));
                spend(chart.model, usize::from(settled) * system.cells.items().len())?;
                tree.meter.hold(2 * ITEM * boxes[boxes.len() - 1].len())?;
            }
        }
    }
    Ok(boxes)
}

/// The box of `region` or, if `settled`, of its states with nothing in flight.
pub fn forbid(system: &System, region: &Region, settled: bool) -> Move {
    let cells: &[Cell] = if settled { system.cells.items() } else { &[] };
    let quiet = cells.iter().filter(|&&cell| system.is_quiet_at_zero(cell));
    let values = region.iter().map(|(&cell, values)| (cell, Relation::among(values)));
    system.keep(values.chain(quiet.map(|&cell| (cell, Relation::Shift(0, 0, 0)))))
}

/// The regions in which every node is at rest: one, or one for each clock value if that matters.
pub fn at_rest(chart: &Chart) -> Result<Vec<Region>> {
    let (mut regions, mut meter) = (Vec::<Region>::new(), Meter::new(&chart.model.limits));
    for now in 0..=chart.model.bounds.time {
        let (mut region, mut timed) = (Region::new(), now > 0);
        for node in 0..chart.monitors() {
            let resting = region.entry(Cell::Part(node)).or_default();
            for state in 0..chart.states(node) {
                let (rests, read_clock) = rests(chart, node, state, now)?;
                resting.extend(rests.then_some(state));
                timed |= read_clock;
            }
        }
        if !timed {
            return Ok(vec![region]);
        }
        region.insert(Cell::Clock, vec![now]);
        meter.hold(bytes(&region))?;
        regions.push(region);
    }
    Ok(regions)
}

/// Whether a numbered state of a node is at rest, and whether finding that out read the clock.
pub fn rests(chart: &Chart, node: u32, state: u32, now: u32) -> Result<(bool, bool)> {
    let slots: Vec<Value> = chart.slots(node, state);
    spend(chart.model, 10 + slots.len() + slots[TIMERS].items().len())?;
    let rests = chart.model.at_rest(PartId(node), &slots, now)?;
    Ok((rests.value, rests.read_clock))
}

/// Roughly the memory of a region.
fn bytes(region: &Region) -> usize {
    region.values().map(|values| 4 * ITEM + 4 * values.len()).sum::<usize>() + 8 * ITEM
}

struct Tree<'a> {
    chart: &'a Chart<'a>,
    aim: &'a Aim,
    guide: Guide<'a>,
    fixed: BTreeMap<Read, Value>,
    leaves: Vec<Region>,
    meter: Meter,
}

impl Tree<'_> {
    fn walk(&mut self, instance: &Instance, region: &mut Region) -> Result<()> {
        spend(self.chart.model, 20)?;
        if (self.guide)(region)? {
            match self.chart.model.evaluate(instance, &|read| self.fixed.get(&read).cloned())? {
                Truth::Needs(read) => return self.split(instance, region, read),
                truth if !self.aim.is_met_by(&truth) => return Ok(()),
                _ => {}
            }
        }
        // Merging reads each leaf once for each cell.
        spend(self.chart.model, self.chart.parts.len() + region.len() * bytes(region) / ITEM)?;
        self.leaves.push(region.clone());
        self.meter.hold(bytes(region))
    }

    fn split(&mut self, instance: &Instance, region: &mut Region, read: Read) -> Result<()> {
        let Chart { model, parts, values, .. } = self.chart;
        let (cell, last) = match read {
            Read::Slot { part: PartId(part), .. } => {
                (Cell::Part(part), self.chart.states(part) - 1)
            }
            Read::Clock => (Cell::Clock, model.bounds.time),
        };
        let before: Option<Vec<u32>> = region.remove(&cell);
        let count: usize = before.as_ref().map_or(last as usize + 1, Vec::len);
        within(self.fixed.len(), DEEPEST, "levels in a split tree")?;
        self.meter.borrow(count * (4 * ITEM + 8 * self.fixed.len()))?;
        spend(model, 2 * count)?;
        let mut groups: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        for at in before.clone().unwrap_or_else(|| (0..=last).collect()) {
            let key = match read {
                Read::Slot { part, slot } => parts[part.0 as usize].states[at][slot as usize],
                Read::Clock => at,
            };
            groups.entry(key).or_default().push(at);
        }
        for (key, group) in groups {
            let value = if read == Read::Clock { key.into() } else { values[key].clone() };
            self.fixed.insert(read, value);
            region.insert(cell, group);
            self.walk(instance, region)?;
        }
        self.fixed.remove(&read);
        region.remove(&cell);
        region.extend(before.map(|values| (cell, values)));
        Ok(())
    }
}

/// The same states in fewer regions: those that differ in one cell alone are joined, cell by cell.
fn merge(mut regions: Vec<Region>) -> Vec<Region> {
    let cells: BTreeSet<Cell> = regions.iter().flat_map(Region::keys).copied().collect();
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
