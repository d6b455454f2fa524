//! Layers: for each depth, the set of states that a relaxation reaches within it.
//!
//! Where every cell has a known range, layers can also grow backwards: B(j) holds the states from
//! which a box can be met within j moves. If the forward layer F(i) misses B(j), then F(0) … F(i),
//! followed by the complements of B(j − 1) … B(0), prove depth i + j, at about half the depth a side.

use murphy_checker::proof::sets::largest_values;
use murphy_formats::argument::Cell;
use num_bigint::BigUint;

use super::symbolic::{Ending, Symbolic};
use super::{Context, Engine};
use crate::search::diagram::{Direction, EMPTY, Mode, NodeId, Relations};
use crate::search::lane::Halt;
use crate::search::order::Order;
use crate::search::path::Hop;
use crate::search::table::Header;
use crate::search::{Absence, Depth};

/// The layers that grow from the boxes.
struct Backward {
    relations: Relations,
    /// Every state, and those in which a step fails.
    universe: NodeId,
    failing: NodeId,
    layers: Vec<NodeId>,
    /// The work that the last layer took.
    cost: u64,
}

/// A proof whose bytes are not written yet.
struct Proved {
    header: Header,
    /// The forward layers that it has, and the backward ones whose complements follow them.
    forward: Vec<NodeId>,
    backward: Vec<NodeId>,
}

pub struct Layers<'a> {
    symbolic: Symbolic<'a>,
    both_ways: bool,
    forward: Vec<NodeId>,
    backward: Option<Backward>,
    proved: Option<Proved>,
}

impl<'a> Layers<'a> {
    pub fn new(context: Context<'a>, order: Order, both_ways: bool) -> Result<Self, Halt> {
        let symbolic = Symbolic::new(context, order)?;
        Ok(Self { symbolic, both_ways, forward: Vec::new(), backward: None, proved: None })
    }

    /// Adds layers to the current relaxation until one has what is looked for, and gives a shortest
    /// path to that.
    fn attempt(&mut self) -> Result<Option<Vec<Hop>>, Halt> {
        let lane = self.symbolic.context.lane;
        let initial = self.symbolic.restart()?;
        (self.forward, self.backward) = (vec![self.keep(initial)], None);
        let (mut relations, mut cost): (Option<Relations>, u64) = (None, 0);
        loop {
            let last = self.last();
            let boxes = self.symbolic.boxes(last)?;
            if let Some(path) = self.meeting(&boxes)? {
                return Ok(Some(path));
            }
            if !self.prove(boxes.splits)? {
                return Ok(None);
            }
            if self.backward.is_none() && self.forward.len() > 2 {
                self.backward = self.start_backward()?;
            }
            if self.backward.as_ref().is_some_and(|backward| backward.cost < cost) {
                self.grow_backward()?;
                continue;
            }
            let before = lane.work();
            if self.symbolic.chart_for(last)? {
                relations = None;
            }
            if let Some(ending) = self.symbolic.failure(last)? {
                return self.path_to(ending).map(Some);
            }
            let relations = match &mut relations {
                Some(relations) => relations,
                None => relations.insert(self.symbolic.forward(true)?),
            };
            let next = self.symbolic.images.image(last, relations)?;
            self.forward.push(next);
            self.keep(next);
            cost = lane.work() - before;
            self.symbolic.log(&format!("forward {}", self.forward.len() - 1), next);
        }
    }

    fn keep(&mut self, set: NodeId) -> NodeId {
        self.symbolic.images.kept.push(set);
        set
    }

    fn last(&self) -> NodeId {
        self.forward[self.forward.len() - 1]
    }

    /// A shortest path to a box, if the layers reach one.
    fn meeting(&mut self, boxes: &crate::search::quarry::Boxes) -> Result<Option<Vec<Hop>>, Halt> {
        let last = self.last();
        let Some(layers) = self.backward.as_ref().map(|backward| backward.layers.clone()) else {
            return self
                .symbolic
                .violation(last, boxes)?
                .map(|ending| self.path_to(ending))
                .transpose();
        };
        let met = self.symbolic.images.store.intersection(last, layers[layers.len() - 1]);
        if met == EMPTY {
            return Ok(None);
        }
        let distances = self.symbolic.distances();
        let mut state = self.symbolic.nearest(met, &distances);
        let mut path = self.path_to((state.clone(), None))?;
        for &layer in layers.iter().rev().skip(1) {
            let later = self.symbolic.neighbours(&state, layer, Direction::Forward)?.into_iter();
            let Some((origin, next)) =
                later.min_by_key(|pair| self.symbolic.weigh(&pair.1, &distances))
            else {
                path.extend(self.symbolic.failing_step(&state));
                break;
            };
            path.push(self.symbolic.hop(origin, &state, &next));
            state = next;
        }
        Ok(Some(path))
    }

    /// A path to `ending`, whose state is in the last forward layer and no earlier one.
    fn path_to(&mut self, (mut state, last): Ending) -> Result<Vec<Hop>, Halt> {
        let (symbolic, mut path) = (&mut self.symbolic, Vec::from_iter(last));
        let distances = symbolic.distances();
        for &layer in self.forward.iter().rev().skip(1) {
            let earlier = symbolic.neighbours(&state, layer, Direction::Backward)?.into_iter();
            if let Some((origin, before)) =
                earlier.min_by_key(|pair| symbolic.weigh(&pair.1, &distances))
            {
                path.push(symbolic.hop(origin, &before, &state));
                state = before;
            }
        }
        path.reverse();
        Ok(path)
    }

    /// Reports the depth that the layers prove, or the states that they count. Says whether there
    /// is more to do.
    fn prove(&mut self, splits: Vec<bool>) -> Result<bool, Halt> {
        let Context { quarry, lane, .. } = self.symbolic.context;
        let behind: &[NodeId] = self.backward.as_ref().map_or(&[], |backward| &backward.layers);
        let still = |layers: &[NodeId]| matches!(layers, [.., before, last] if before == last);
        let depth = (self.forward.len() - 1 + behind.len().saturating_sub(1)) as u64;
        if quarry.target.is_none() {
            let done = still(&self.forward) || quarry.max_events == Some(depth);
            return if done { self.count().map(|()| false) } else { Ok(true) };
        }
        let (depth, forward, backward) = match behind {
            _ if still(&self.forward) => (Depth::Every, vec![self.last()], Vec::new()),
            [.., last] if still(behind) => (Depth::Every, Vec::new(), vec![*last]),
            _ => (
                Depth::UpTo(depth),
                self.forward.clone(),
                behind.iter().rev().skip(1).copied().collect(),
            ),
        };
        self.proved =
            Some(Proved { header: self.symbolic.header(depth, splits), forward, backward });
        lane.proved(depth, || self.proof()).map(|()| depth != Depth::Every)
    }

    fn count(&mut self) -> Result<(), Halt> {
        let totals: Vec<BigUint> =
            self.forward.iter().map(|&layer| self.symbolic.images.store.count(layer)).collect();
        let later = totals.windows(2).map(|pair| &pair[1] - &pair[0]);
        self.symbolic.context.lane.counted([totals[0].clone()].into_iter().chain(later).collect())
    }

    /// The first backward layer, if the relaxation allows any.
    fn start_backward(&mut self) -> Result<Option<Backward>, Halt> {
        let symbolic = &mut self.symbolic;
        let quarry = symbolic.context.quarry;
        let possible = self.both_ways
            && symbolic.closed
            && quarry.target.is_some()
            && !symbolic.relaxation.counts();
        let Some(boxes) = symbolic.exact_boxes.clone().filter(|_| possible) else {
            return Ok(None);
        };
        let bounds = &quarry.model.bounds;
        let mut largest: Vec<u32> = largest_values(&symbolic.table.chart, &symbolic.system);
        for (largest, cell) in largest.iter_mut().zip(symbolic.system.cells.items()) {
            match cell {
                Cell::Budget(budget) => {
                    *largest = bounds.budgets[usize::from(*budget)].unwrap_or(0)
                }
                Cell::Clock => *largest = bounds.time,
                _ => {}
            }
        }
        let universe = symbolic.images.store.product(&largest);
        symbolic.images.kept.push(universe);
        let met = symbolic.within(universe, &boxes.boxes)?;
        symbolic.images.kept.push(met);
        let failing = symbolic.within(universe, &symbolic.failure_boxes())?;
        symbolic.images.kept.push(failing);
        let moves = [std::mem::take(&mut symbolic.true_moves), vec![Vec::new()]].concat();
        let relations = symbolic.relations(&moves, Mode::Backward(&largest))?;
        Ok(Some(Backward { relations, universe, failing, layers: vec![met], cost: 0 }))
    }

    fn grow_backward(&mut self) -> Result<(), Halt> {
        let Some(backward) = &mut self.backward else { return Ok(()) };
        let (images, lane) = (&mut self.symbolic.images, self.symbolic.context.lane);
        let before = lane.work();
        let earlier =
            images.image(backward.layers[backward.layers.len() - 1], &mut backward.relations)?;
        let next = images.store.union(earlier, backward.failing);
        images.kept.push(next);
        backward.layers.push(next);
        backward.cost = lane.work() - before;
        let what = format!("backward {}", backward.layers.len() - 1);
        self.symbolic.log(&what, next);
        Ok(())
    }
}

impl Engine for Layers<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let Context { quarry, lane, .. } = self.symbolic.context;
        while let Some(path) = self.attempt()? {
            quarry.report(&self.symbolic.table.chart, &path, lane)?;
            lane.bank(self.proof());
            self.proved = None;
            quarry.refine(&self.symbolic.table.chart, &path, &mut self.symbolic.relaxation)?;
        }
        Ok(())
    }

    fn proof(&mut self) -> Option<Absence> {
        let Proved { header, forward, backward } = self.proved.as_ref()?;
        let universe = self.backward.as_ref().map_or(EMPTY, |backward| backward.universe);
        Some(self.symbolic.absence(header, forward, backward, universe))
    }
}
