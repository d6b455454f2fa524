//! Plain breadth-first search of the cell system, one state at a time.
//!
//! Where nothing depends on an empty network or on order, it leaves out drops and deliveries that
//! change nothing, and starts again with them if the `messages` cap turns out to matter.

use std::hash::BuildHasher as _;

use hashbrown::HashTable;
use murphy_checker::lang::Network;
use murphy_checker::proof::moves::Origin;
use murphy_checker::proof::successors::{Obstacle, Successors};
use murphy_formats::argument::{Cell, Rule};
use murphy_formats::varint::{self, Reader};
use num_bigint::BigUint;
use rustc_hash::FxBuildHasher;

use super::{Context, Engine};
use crate::search::lane::Halt;
use crate::search::path::Hop;
use crate::search::relaxation::Relaxation;
use crate::search::table::{Header, Table};
use crate::search::{Absence, Depth};

/// The states that have been reached, in order.
#[derive(Default)]
struct Reached {
    bytes: Vec<u8>,
    /// Where each state ends, and its parent.
    states: Vec<(usize, u32)>,
    /// Each state's position, with half of its hash, so that growing reads no state.
    positions: HashTable<(u32, u32)>,
}

impl Reached {
    fn get(&self, position: usize) -> &[u8] {
        state_at(&self.bytes, &self.states, position)
    }

    /// Adds `state` unless it is there. Says whether it was new.
    fn insert(&mut self, state: &[u8], parent: usize) -> bool {
        let Self { bytes, states, positions } = self;
        let half = FxBuildHasher.hash_one(state) as u32;
        let spread = |half: u32| u64::from(half) << 32 | u64::from(half);
        let same = |entry: &(u32, u32)| {
            entry.1 == half && state_at(bytes, states, entry.0 as usize) == state
        };
        if positions.find(spread(half), same).is_some() {
            return false;
        }
        positions.insert_unique(spread(half), (states.len() as u32, half), |entry| spread(entry.1));
        bytes.extend_from_slice(state);
        states.push((bytes.len(), parent as u32));
        true
    }
}

fn state_at<'a>(bytes: &'a [u8], states: &[(usize, u32)], position: usize) -> &'a [u8] {
    &bytes[position.checked_sub(1).map_or(0, |before| states[before].0)..states[position].0]
}

pub struct Breadth<'a> {
    context: Context<'a>,
    table: Table<'a>,
    relaxation: Relaxation,
    successors: Successors,
    reached: Reached,
    /// The bulk of the `states` rule.
    children: Vec<u8>,
    /// The deepest proof, with the length of its bulk.
    proved: Option<(Header, usize)>,
}

impl<'a> Breadth<'a> {
    pub fn new(context: Context<'a>) -> Result<Self, Halt> {
        let quarry = context.quarry;
        let mut relaxation = Relaxation::exact(quarry.model);
        if quarry.model.network == Network::Unordered
            && quarry.target.is_some()
            && !quarry.needs_quiet()
        {
            relaxation = Relaxation::counting(quarry.model);
            relaxation.track_budgets(quarry.model);
        }
        Self::with(context, relaxation)
    }

    fn with(context: Context<'a>, relaxation: Relaxation) -> Result<Self, Halt> {
        let table =
            Table::new(context.quarry.model, &context.quarry.start, &context.settings.limits);
        let mut successors = Successors::new(&table.chart, relaxation.system(&table.chart))?;
        let mut reached = Reached::default();
        reached.insert(&successors.initial(&table.chart), 0);
        Ok(Self {
            context,
            table,
            relaxation,
            successors,
            reached,
            children: Vec::new(),
            proved: None,
        })
    }

    /// Searches until it has to start again without a relaxation.
    fn explore(&mut self) -> Result<(), Halt> {
        let Context { quarry, lane, settings } = self.context;
        let (mut layer, mut counts) = (0..1, Vec::<BigUint>::new());
        for depth in 0.. {
            for position in layer.clone() {
                self.successors.load(self.reached.get(position))?;
                lane.spend(12)?;
                if quarry.is_loaded(&self.table.chart, &mut self.successors)? {
                    return self.conclude(position, None);
                }
            }
            counts.push(layer.len().into());
            match quarry.target {
                Some(_) => {
                    self.prove(if layer.is_empty() { Depth::Every } else { Depth::UpTo(depth) })?
                }
                None if layer.is_empty() || quarry.max_events == Some(depth) => {
                    return lane.counted(counts);
                }
                None => {}
            }
            if !layer.is_empty() && self.is_crowded(layer.end - 1) {
                break;
            }
            for position in layer.clone() {
                if let Some(label) = self.expand(position)? {
                    return self
                        .conclude(position, Some(Hop { origin: Origin::Step(label), next: None }));
                }
                self.add_children(position)?;
            }
            layer = layer.end..self.reached.states.len();
            if layer.end as u64 > settings.limits.items {
                return Err(Halt::GaveUp(format!(
                    "there are more than {} states to list",
                    settings.limits.items
                )));
            }
        }
        Ok(())
    }

    /// Whether a state has more in flight than the cap, which a lossless search ignores.
    fn is_crowded(&self, position: usize) -> bool {
        let cells = self.successors.system.cells.items().iter().zip(self.values(position));
        let flight: u32 =
            cells.filter(|pair| matches!(pair.0, Cell::Copies(_))).map(|pair| pair.1).sum();
        self.context.quarry.model.bounds.messages.is_some_and(|cap| flight > cap)
    }

    /// The value of every cell in a state.
    fn values(&self, position: usize) -> Vec<u32> {
        let mut reader = Reader(self.reached.get(position));
        let mut values: Vec<u32> =
            self.table.chart.parts.iter().filter_map(|_| reader.u32().ok()).collect();
        values.resize(self.successors.system.cells.items().len(), 0);
        while let (Ok(cell), Ok(value)) = (reader.u32(), reader.u32()) {
            values[cell as usize] = value;
        }
        values
    }

    /// Finds a state's successors, charting what it lacks; or gives the label of a step that fails.
    fn expand(&mut self, position: usize) -> Result<Option<u32>, Halt> {
        let Context { quarry, lane, .. } = self.context;
        self.successors.load(self.reached.get(position))?;
        loop {
            match self.successors.expand(&self.table.chart, &quarry.aim)? {
                None => return Ok(None),
                Some(Obstacle::Failure(label)) => return Ok(Some(label)),
                Some(Obstacle::Uncharted(part, state, stimulus)) => {
                    let known = self.table.chart.messages.items().len() as u32;
                    self.table.ensure(part, state, stimulus..stimulus + 1, lane)?;
                    let new = known..self.table.chart.messages.items().len() as u32;
                    for cell in new
                        .filter_map(|message| self.relaxation.cell_of(&self.table.chart, message))
                    {
                        self.successors.system.cells.number(cell);
                    }
                    lane.spend(80)?;
                }
            }
        }
    }

    fn add_children(&mut self, position: usize) -> Result<(), Halt> {
        let (mut since_child, mut work): (u64, u64) = (0, 15);
        for (_, next) in self.successors.found() {
            since_child += 1;
            work += 14 + next.len() as u64 / 4;
            if self.reached.insert(next, position) {
                varint::put(&mut self.children, std::mem::take(&mut since_child));
            }
        }
        self.children.push(0);
        if position % 1024 == 0 {
            self.context.lane.holds(
                self.reached.bytes.len() + 64 * self.reached.states.len() + self.table.bytes(),
            );
        }
        self.context.lane.spend(work)
    }

    fn prove(&mut self, depth: Depth) -> Result<(), Halt> {
        let header = self.table.header(depth, Rule::States, &self.successors.system, Vec::new());
        self.proved = Some((header, self.children.len()));
        self.context.lane.proved(depth, || self.proof())
    }

    /// Reports the path to the state at `position`, followed by `last`.
    fn conclude(&mut self, mut position: usize, last: Option<Hop>) -> Result<(), Halt> {
        let mut path: Vec<Hop> = Vec::from_iter(last);
        while position > 0 {
            let parent = self.reached.states[position].1 as usize;
            self.expand(parent)?;
            let (system, values) =
                (&self.successors.system, [self.values(parent), self.values(position)]);
            let found = self.successors.found().find(|found| found.1 == self.reached.get(position));
            let hop = |(origin, _)| {
                Hop::between(
                    &self.table.chart,
                    &system.cells,
                    &system.queues,
                    origin,
                    [&values[0], &values[1]],
                )
            };
            path.extend(found.map(hop));
            position = parent;
        }
        path.reverse();
        self.context.quarry.report(&self.table.chart, &path, self.context.lane).map(drop)
    }
}

impl Engine for Breadth<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let exact = Relaxation::exact(self.context.quarry.model);
        self.explore()?;
        if self.relaxation != exact {
            self.context.lane.bank(self.proof());
            *self = Self::with(self.context, exact)?;
            self.explore()?;
        }
        Ok(())
    }

    fn proof(&mut self) -> Option<Absence> {
        let (header, length) = self.proved.as_ref()?;
        Some(self.table.absence(header, &self.children[..*length]))
    }
}
