//! Plain breadth-first search of the cell system, one state at a time.
//!
//! Where nothing depends on an empty network or on order, it leaves out drops and deliveries that
//! change nothing, and starts again with them if the `messages` cap turns out to matter.

use std::ops::Range;

use murphy_checker::lang::Network;
use murphy_checker::proof::inspector::{Inspector, may_be_settled};
use murphy_checker::proof::moves::Origin;
use murphy_checker::proof::states::List;
use murphy_checker::proof::successors::{Obstacle, Successors};
use murphy_formats::argument::{Cell, Rule};
use murphy_formats::varint;
use num_bigint::BigUint;

use super::{Context, Engine};
use crate::sample::Target;
use crate::search::lane::Halt;
use crate::search::path::Hop;
use crate::search::relaxation::Relaxation;
use crate::search::table::{Header, Table};
use crate::search::{Absence, Depth};

pub struct Breadth<'a> {
    context: Context<'a>,
    table: Table<'a>,
    relaxation: Relaxation,
    successors: Successors,
    inspector: Inspector,
    list: List,
    /// Each listed state's parent.
    parents: Vec<u32>,
    /// The bulk of the `states` rule.
    children: Vec<u8>,
    /// The deepest proof, with the length of its bulk.
    proved: Option<(Header, usize)>,
    /// The surroundings and the interpreter's steps that have been paid for.
    paid: (usize, u64),
}

impl<'a> Breadth<'a> {
    pub fn new(context: Context<'a>) -> Result<Self, Halt> {
        let quarry = context.quarry;
        let mut relaxation = Relaxation::exact(quarry.model);
        if quarry.model.network != Network::Fifo && quarry.target.is_some() && !quarry.needs_quiet()
        {
            relaxation = Relaxation::counting(quarry.model);
            relaxation.track_budgets(quarry.model);
        }
        Self::with(context, relaxation)
    }

    fn with(context: Context<'a>, relaxation: Relaxation) -> Result<Self, Halt> {
        let table = context.table();
        let successors = Successors::new(&table.chart, relaxation.system(&table.chart))?;
        let (list, (inspector, children, proved, paid)) =
            (List::new(&table.chart), Default::default());
        Ok(Self {
            context,
            table,
            relaxation,
            successors,
            inspector,
            list,
            parents: vec![0],
            children,
            proved,
            paid,
        })
    }

    /// Searches until it has to start again without a relaxation.
    fn explore(&mut self) -> Result<(), Halt> {
        let Context { quarry, lane, settings } = self.context;
        let (mut layer, mut counts): (Range<usize>, Vec<BigUint>) = (0..1, Vec::new());
        for depth in 0.. {
            let known = self.successors.surroundings.items().len();
            for position in layer.clone() {
                if self.is_looked_for(position)? {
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
            for position in layer.clone() {
                if let Some(label) = self.expand(position)? {
                    return self
                        .conclude(position, Some(Hop { origin: Origin::Step(label), next: None }));
                }
                self.add_children(position)?;
            }
            layer = layer.end..self.list.count;
            if self.is_crowded(known) {
                break;
            }
            if layer.end as u64 > settings.limits.items {
                return Err(Halt::GaveUp(format!(
                    "there are more than {} states to list",
                    settings.limits.items
                )));
            }
        }
        Ok(())
    }

    fn is_looked_for(&mut self, position: usize) -> Result<bool, Halt> {
        let (quarry, chart, state) =
            (self.context.quarry, &self.table.chart, self.list.get(position));
        let prospects = self.successors.prospects(chart, state)?;
        let met = match quarry.target {
            None => false,
            Some(Target::Settled) => may_be_settled(chart, state, &prospects)?,
            Some(_) => self.inspector.is_looked_for(chart, &quarry.aim, state, &prospects)?,
        };
        self.pay(state.len() as u64).map(|()| met)
    }

    /// Counts `work`, and that of the new surroundings and the interpreter.
    #[inline]
    fn pay(&mut self, work: u64) -> Result<(), Halt> {
        let now =
            (self.successors.surroundings.items().len(), self.context.quarry.model.work.get());
        let before = std::mem::replace(&mut self.paid, now);
        self.context.lane.spend(work + 400 * (now.0 - before.0) as u64 + (now.1 - before.1))
    }

    /// Whether some surroundings from number `first` on have more in flight than the cap, which a
    /// lossless search ignores.
    fn is_crowded(&self, first: usize) -> bool {
        let Successors { system, surroundings, .. } = &self.successors;
        let copies = |&(position, value): &(u32, u32)| {
            if matches!(system.cells[position], Cell::Copies(_)) { value } else { 0 }
        };
        let most = surroundings.items()[first..]
            .iter()
            .map(|cells| cells.iter().map(copies).sum::<u32>())
            .max();
        system.lossless && most > self.context.quarry.model.bounds.messages.or(most)
    }

    /// The value of every cell in a state.
    fn values(&self, position: usize) -> Vec<u32> {
        let (state, cells) = (self.list.get(position), self.successors.system.cells.items());
        let mut values: Vec<u32> = cells
            .iter()
            .map(|cell| if let Cell::Part(part) = cell { state[*part as usize] } else { 0 })
            .collect();
        for &(cell, value) in self.successors.surroundings[state[state.len() - 1]].iter() {
            values[cell as usize] = value;
        }
        values
    }

    /// Finds a state's successors, charting what it lacks; or gives the label of a step that fails.
    #[inline]
    fn expand(&mut self, position: usize) -> Result<Option<u32>, Halt> {
        let Context { quarry, lane, .. } = self.context;
        loop {
            match self.successors.expand(&self.table.chart, &quarry.aim, self.list.get(position))? {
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
                }
            }
        }
    }

    #[inline]
    fn add_children(&mut self, position: usize) -> Result<(), Halt> {
        let (states, origins) = &self.successors.found;
        for &child in self.list.add(states) {
            varint::put(&mut self.children, child);
            self.parents.push(position as u32);
        }
        self.children.push(0);
        if position.is_multiple_of(256) {
            let states = self.list.count * (32 + 4 * self.table.chart.parts.len());
            self.context.lane.holds(states + 500 * self.paid.0 + self.table.bytes());
        }
        self.pay(8 + 8 * origins.len() as u64)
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
            let parent = self.parents[position] as usize;
            self.expand(parent)?;
            let (Successors { system, found, .. }, state) =
                (&self.successors, self.list.get(position));
            let origin = found
                .0
                .chunks(state.len())
                .position(|other| other == state)
                .map(|index| found.1[index]);
            let values: [&[u32]; 2] = [&self.values(parent), &self.values(position)];
            path.extend(origin.map(|origin| {
                Hop::between(&self.table.chart, &system.cells, &system.queues, origin, values)
            }));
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
