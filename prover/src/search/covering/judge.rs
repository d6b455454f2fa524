//! Judging the properties over a set of states for each part.
//!
//! Each instance of a property has a decision tree, which grows as it is used: a node reads one slot
//! or the clock, and has a child for each value that was met there. These are the evaluated nodes
//! of the checker's split trees.

use std::ops::RangeInclusive;

use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, SlotValueId, StateId};
use murphy_checker::cells::sought::Sought;
use murphy_checker::cells::split::{self, Region};
use murphy_checker::semantics::mph::{Instance, PropertyKind, PropertyValue, Read, Timed, Value};
use murphy_formats::argument::Cell;
use murphy_formats::ids::{Id, PartId};
use rustc_hash::FxHashMap;

/// The work of one evaluation beyond the interpreter's own count.
const EVALUATION_WORK: usize = 100;

/// States of the parts and a time, at which a property is as sought.
pub struct Hit {
    pub states: Vec<StateId>,
    pub clock: u32,
}

#[derive(Clone, Copy)]
enum Node {
    Reads(Read),
    Sought,
    NotSought,
}

struct Tree {
    instance: Instance,
    is_settled: bool,
    root: Option<usize>,
}

/// What is still possible on the way down a tree.
#[derive(Clone)]
struct Possible<'a> {
    states: Vec<&'a [StateId]>,
    clock: RangeInclusive<u32>,
}

pub struct Judge {
    sought: Sought,
    trees: Vec<Tree>,
    nodes: Vec<Node>,
    /// By node and by the number of the value that it reads, or the time.
    children: FxHashMap<(usize, u32), usize>,
    /// What the nodes above have read.
    path: Vec<(Read, u32)>,
    /// Whether each state rests, by the time too if that matters.
    rests: FxHashMap<(PartId, StateId, u32), Timed<bool>>,
    /// The work since it was last taken.
    pub work: usize,
}

impl Judge {
    pub fn new(chart: &Chart, sought: Sought) -> Result<Self, Error> {
        let mut trees: Vec<Tree> = Vec::new();
        for &property in &sought.properties {
            let is_settled = chart.model.properties[property].kind == PropertyKind::Settled;
            let instances: Vec<Instance> = if sought.is_violation() {
                chart.model.instances(property)?
            } else {
                vec![Instance::whole(property)]
            };
            trees.extend(instances.into_iter().map(|instance| Tree {
                instance,
                is_settled,
                root: None,
            }));
        }
        let (children, rests) = (FxHashMap::default(), FxHashMap::default());
        Ok(Self { sought, trees, nodes: Vec::new(), children, path: Vec::new(), rests, work: 0 })
    }

    /// A combination of `states`, at a time from `clock` on, that is sought.
    pub fn find(
        &mut self,
        chart: &Chart,
        states: Vec<&[StateId]>,
        clock: u32,
    ) -> Result<Option<Hit>, Error> {
        let possible = Possible { states, clock: clock..=chart.model.bounds.time };
        for tree in 0..self.trees.len() {
            let hit = if self.trees[tree].is_settled {
                self.find_at_rest(chart, tree, &possible)?
            } else {
                self.find_in(chart, tree, &possible)?
            };
            if hit.is_some() {
                return Ok(hit);
            }
        }
        Ok(None)
    }

    fn find_at_rest(
        &mut self,
        chart: &Chart,
        tree: usize,
        all: &Possible,
    ) -> Result<Option<Hit>, Error> {
        for now in all.clock.clone() {
            let mut is_timed: bool = false;
            let mut resting: Vec<Vec<StateId>> = Vec::new();
            for node in chart.nodes() {
                let mut states: Vec<StateId> = Vec::new();
                for &state in all.states[node.index()] {
                    let rests: Timed<bool> = self.rests(chart, node, state, now)?;
                    is_timed |= rests.read_clock;
                    states.extend(Some(state).filter(|_| rests.value));
                }
                resting.push(states);
            }
            if resting.iter().all(|states| !states.is_empty()) {
                let of_monitors: &[StateId] = all.states[chart.monitors().index()];
                let states = resting.iter().map(Vec::as_slice).chain([of_monitors]).collect();
                let clock = if is_timed { now..=now } else { now..=*all.clock.end() };
                if let Some(hit) = self.find_in(chart, tree, &Possible { states, clock })? {
                    return Ok(Some(hit));
                }
            }
            if !is_timed {
                break;
            }
        }
        Ok(None)
    }

    fn rests(
        &mut self,
        chart: &Chart,
        node: PartId,
        state: StateId,
        now: u32,
    ) -> Result<Timed<bool>, Error> {
        self.work += 4;
        if let Some(known) = self.rests.get(&(node, state, now)) {
            return Ok(Timed { value: known.value, read_clock: known.read_clock });
        }
        self.work += EVALUATION_WORK;
        let Timed { value, read_clock } = split::rests(chart, node, state, now)?;
        self.rests.insert((node, state, now), Timed { value, read_clock });
        Ok(Timed { value, read_clock })
    }

    fn find_in(
        &mut self,
        chart: &Chart,
        tree: usize,
        possible: &Possible,
    ) -> Result<Option<Hit>, Error> {
        self.path.clear();
        let root: usize = match self.trees[tree].root {
            Some(root) => root,
            None => self.evaluate(chart, tree)?,
        };
        self.trees[tree].root = Some(root);
        self.descend(chart, tree, root, possible)
    }

    fn descend(
        &mut self,
        chart: &Chart,
        tree: usize,
        mut node: usize,
        possible: &Possible,
    ) -> Result<Option<Hit>, Error> {
        loop {
            let read: Read = match self.nodes[node] {
                Node::NotSought => return Ok(None),
                Node::Sought => {
                    let states = possible.states.iter().map(|states| states[0]).collect();
                    return Ok(Some(Hit { states, clock: *possible.clock.start() }));
                }
                Node::Reads(read) => read,
            };
            let only_value: Option<u32> = match read {
                Read::Slot { part, .. } => match possible.states[part.index()] {
                    &[state] => Some(value_of(chart, read, state.0)),
                    _ => None,
                },
                Read::Clock => None,
            };
            match only_value {
                Some(value) => node = self.child(chart, tree, node, read, value)?,
                None => return self.branch(chart, tree, node, read, possible),
            }
        }
    }

    /// Descends once for each value that `read` may have.
    fn branch(
        &mut self,
        chart: &Chart,
        tree: usize,
        node: usize,
        read: Read,
        possible: &Possible,
    ) -> Result<Option<Hit>, Error> {
        let depth: usize = self.path.len();
        let try_value = |judge: &mut Self, value: u32, narrowed: &Possible| {
            judge.path.truncate(depth);
            let child: usize = judge.child(chart, tree, node, read, value)?;
            judge.descend(chart, tree, child, narrowed)
        };
        let Read::Slot { part, .. } = read else {
            for now in possible.clock.clone() {
                let narrowed = Possible { clock: now..=now, ..possible.clone() };
                if let Some(hit) = try_value(self, now, &narrowed)? {
                    return Ok(Some(hit));
                }
            }
            return Ok(None);
        };
        let value = |state: &StateId| value_of(chart, read, state.0);
        let mut states: Vec<StateId> = possible.states[part.index()].to_vec();
        self.work += 20 + 4 * states.len();
        states.sort_by_key(value);
        let mut narrowed: Possible = possible.clone();
        for group in states.chunk_by(|one, other| value(one) == value(other)) {
            narrowed.states[part.index()] = group;
            if let Some(hit) = try_value(self, value(&group[0]), &narrowed)? {
                return Ok(Some(hit));
            }
        }
        Ok(None)
    }

    #[inline]
    fn child(
        &mut self,
        chart: &Chart,
        tree: usize,
        node: usize,
        read: Read,
        value: u32,
    ) -> Result<usize, Error> {
        self.work += 4;
        self.path.push((read, value));
        if let Some(&child) = self.children.get(&(node, value)) {
            return Ok(child);
        }
        let child: usize = self.evaluate(chart, tree)?;
        self.children.insert((node, value), child);
        Ok(child)
    }

    /// Adds the node at the end of the path.
    fn evaluate(&mut self, chart: &Chart, tree: usize) -> Result<usize, Error> {
        let world = |wanted: Read| -> Option<Value> {
            let &(read, value) = self.path.iter().find(|(read, _)| *read == wanted)?;
            Some(if read == Read::Clock {
                value.into()
            } else {
                chart.values[SlotValueId(value)].clone()
            })
        };
        let before: u64 = chart.model.meter.work();
        let truth: PropertyValue = chart.model.evaluate(&self.trees[tree].instance, &world)?;
        self.work += EVALUATION_WORK + 4 * (chart.model.meter.work() - before) as usize;
        self.nodes.push(match truth {
            PropertyValue::Needs(read) => Node::Reads(read),
            truth if self.sought.is_met_by(&truth) => Node::Sought,
            PropertyValue::True | PropertyValue::False | PropertyValue::Failed(_) => {
                Node::NotSought
            }
        });
        Ok(self.nodes.len() - 1)
    }

    /// The slots that have been read in any part, ascending. Without a list, more than slots matter.
    pub fn slots_read(&self) -> Option<Vec<usize>> {
        if self.trees.iter().any(|tree| tree.is_settled) {
            return None;
        }
        let slot_of = |node: &Node| match node {
            Node::Reads(Read::Slot { slot, .. }) => Some(*slot as usize),
            Node::Reads(Read::Clock) | Node::Sought | Node::NotSought => None,
        };
        let slots: std::collections::BTreeSet<usize> =
            self.nodes.iter().filter_map(slot_of).collect();
        Some(slots.into_iter().collect())
    }

    /// The checker's split trees in which exactly the nodes of these trees are evaluated.
    pub fn splits(&mut self, chart: &Chart) -> Result<Vec<bool>, Error> {
        let has_settled: bool = self.trees.iter().any(|tree| tree.is_settled);
        let at_rest: Vec<Region> = if has_settled { split::at_rest(chart)? } else { Vec::new() };
        let mut splits: Vec<bool> = Vec::new();
        for tree in 0..self.trees.len() {
            if !self.sought.is_violation() {
                // A `reachable` is taken whole.
                splits.push(false);
            }
            let roots =
                if self.trees[tree].is_settled { at_rest.clone() } else { vec![Region::new()] };
            for mut region in roots {
                self.write_splits(chart, self.trees[tree].root, &mut region, &mut splits);
            }
        }
        Ok(splits)
    }

    fn write_splits(
        &mut self,
        chart: &Chart,
        node: Option<usize>,
        region: &mut Region,
        splits: &mut Vec<bool>,
    ) {
        splits.push(node.is_some());
        let Some(node) = node else { return };
        let Node::Reads(read) = self.nodes[node] else { return };
        let (cell, largest) = match read {
            Read::Slot { part, .. } => (Cell::Part(part), chart.state_count(part) - 1),
            Read::Clock => (Cell::Clock, chart.model.bounds.time),
        };
        let restriction: Option<Vec<u32>> = region.remove(&cell);
        let mut cell_values: Vec<u32> =
            restriction.clone().unwrap_or_else(|| (0..=largest).collect());
        self.work += 4 * cell_values.len();
        let value = |&cell_value: &u32| value_of(chart, read, cell_value);
        cell_values.sort_by_cached_key(value);
        for group in cell_values.chunk_by(|one, other| value(one) == value(other)) {
            region.insert(cell, group.to_vec());
            let child: Option<usize> = self.children.get(&(node, value(&group[0]))).copied();
            self.write_splits(chart, child, region, splits);
        }
        match restriction {
            Some(values) => region.insert(cell, values),
            None => region.remove(&cell),
        };
    }
}

/// What `read` gives where its cell has `cell_value`: the number of a slot's value, or the time.
#[inline]
fn value_of(chart: &Chart, read: Read, cell_value: u32) -> u32 {
    match read {
        Read::Slot { part, slot } => chart.parts[part].states[StateId(cell_value)][slot as usize].0,
        Read::Clock => cell_value,
    }
}
