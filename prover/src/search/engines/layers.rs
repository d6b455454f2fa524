//! Layers: for each depth, the set of states that a relaxation reaches within it.

use num_bigint::BigUint;

use super::symbolic::{Ending, Symbolic};
use super::{Context, Engine};
use crate::search::abstraction::lazy_chart::Header;
use crate::search::abstraction::path::Hop;
use crate::search::abstraction::relaxation::Relaxation;
use crate::search::diagrams::{NodeId, Relations};
use crate::search::portfolio::handle::Halt;
use crate::search::{Absence, Depth};

/// A relaxation that is still growing at this depth is probably infinite.
const SUSPICIOUS_DEPTH: usize = 100;

pub struct Layers<'a> {
    /// Its kept sets are the layers.
    symbolic: Symbolic<'a>,
    proved: Option<Header>,
}

impl<'a> Layers<'a> {
    pub fn new(symbolic: Symbolic<'a>) -> Self {
        Self { symbolic, proved: None }
    }

    fn layers(&self) -> &[NodeId] {
        &self.symbolic.images.kept
    }

    /// Adds layers until one has what is looked for, and gives a shortest path to that.
    fn extend(&mut self) -> Result<Option<Vec<Hop>>, Halt> {
        let mut relations: Option<Relations> = None;
        loop {
            let last = self.layers()[self.layers().len() - 1];
            let boxes = self.symbolic.boxes(last)?;
            if let Some(ending) = self.symbolic.violation(last, &boxes)? {
                return self.path_to(ending).map(Some);
            }
            if !self.prove(boxes.splits)? {
                return Ok(None);
            }
            let exact = Relaxation::exact(self.symbolic.context.problem.model);
            let relaxation = &self.symbolic.relaxation;
            if self.layers().len() > SUSPICIOUS_DEPTH && relaxation.counts() && *relaxation != exact
            {
                self.symbolic.context.lane.bank(self.proof());
                (self.proved, self.symbolic.relaxation, relations) = (None, exact, None);
                self.symbolic.restart()?;
                continue;
            }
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
            self.symbolic.images.kept.push(next);
        }
    }

    /// A path to `ending`, whose state is in the last layer and no earlier one.
    fn path_to(&mut self, (mut state, last): Ending) -> Result<Vec<Hop>, Halt> {
        let (symbolic, mut path) = (&mut self.symbolic, Vec::from_iter(last));
        let distances = symbolic.distances();
        for layer in symbolic.images.kept.clone().into_iter().rev().skip(1) {
            let earlier = symbolic.predecessors(&state, layer)?.into_iter();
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
        let Context { problem, lane, .. } = self.symbolic.context;
        let still = matches!(self.layers(), [.., before, last] if before == last);
        let reached = self.layers().len() as u64 - 1;
        if problem.goal.is_none() {
            return if still || problem.max_events == Some(reached) {
                self.count().map(|()| false)
            } else {
                Ok(true)
            };
        }
        let depth = if still { Depth::Every } else { Depth::UpTo(reached) };
        self.proved = Some(self.symbolic.header(depth, splits));
        lane.proved(depth, || self.proof()).map(|()| !still)
    }

    fn count(&mut self) -> Result<(), Halt> {
        let images = &mut self.symbolic.images;
        let totals: Vec<BigUint> =
            images.kept.iter().map(|&layer| images.store.count(layer)).collect();
        let later = totals.windows(2).map(|pair| &pair[1] - &pair[0]);
        self.symbolic.context.lane.counted([totals[0].clone()].into_iter().chain(later).collect())
    }
}

impl Engine for Layers<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let Context { problem, lane, settings } = self.symbolic.context;
        let mut resume = settings.resume.as_deref();
        loop {
            let resumed =
                resume.take().map_or(Ok(false), |absence| self.symbolic.resume(absence))?;
            if !resumed {
                self.symbolic.restart()?;
            }
            let Some(path) = self.extend()? else { return Ok(()) };
            problem.report(&self.symbolic.table.chart, &path, lane)?;
            lane.bank(self.proof());
            self.proved = None;
            // Recorded layers may hold states that no path reaches, so they are no guide to refining.
            if !resumed {
                problem.refine(&self.symbolic.table.chart, &path, &mut self.symbolic.relaxation)?;
            }
        }
    }

    fn proof(&mut self) -> Option<Absence> {
        let header = self.proved.as_ref()?;
        let layers = match header.depth {
            Depth::UpTo(depth) => &self.layers()[..=depth as usize],
            Depth::Every => &self.layers()[self.layers().len() - 1..],
        };
        Some(self.symbolic.absence(header, layers))
    }
}
