//! Symbolic breadth-first search: for each depth, a *layer* of all that a relaxation reaches within it.

use num_bigint::BigUint;

use super::symbolic::{Distances, Ending, Symbolic};
use super::{Context, Prover};
use crate::search::abstraction::{self, Header, Hop, Path, Relaxation};
use crate::search::diagrams::{Images, Order, Relations, Vertex};
use crate::search::portfolio::handle::Halt;
use crate::search::{Absence, Depth};

/// A relaxation that is still growing at this depth is probably infinite.
const SUSPICIOUS_DEPTH: usize = 100;

pub fn run(context: Context, order: Order) -> Result<(), Halt> {
    Layers::new(Symbolic::new(context, order)?).run(context.handle)
}

pub(super) struct Layers<'a> {
    /// Its kept sets are the layers.
    symbolic: Symbolic<'a>,
    proved: Option<Header>,
}

impl<'a> Layers<'a> {
    pub(super) fn new(symbolic: Symbolic<'a>) -> Self {
        Self { symbolic, proved: None }
    }

    fn layers(&self) -> &[Vertex] {
        &self.symbolic.images.kept
    }

    /// Adds layers until one reaches the goal, and gives a shortest path to that. There is none if
    /// the layers stop growing, or have counted all that was asked for.
    fn extend(&mut self) -> Result<Option<Path>, Halt> {
        // It is built again whenever the moves have changed.
        let mut forward: Option<Relations> = None;
        loop {
            let last: Vertex = *self.layers().last().expect("there is a layer for depth 0");
            let boxes = self.symbolic.boxes(last)?;
            if let Some(ending) = self.symbolic.state_in_boxes(last, &boxes)? {
                return self.path_to(ending).map(Some);
            }
            if !self.report_depth(boxes.splits)? {
                return Ok(None);
            }
            if self.restart_if_endless()? {
                forward = None;
                continue;
            }
            if self.symbolic.chart_for(last)? {
                forward = None;
            }
            if let Some(ending) = self.symbolic.failing_state(last)? {
                return self.path_to(ending).map(Some);
            }
            let relations: &mut Relations = match &mut forward {
                Some(relations) => relations,
                None => forward.insert(self.symbolic.forward_or_stay()?),
            };
            let next: Vertex = self.symbolic.images.image(last, relations)?;
            self.symbolic.images.kept.push(next);
        }
    }

    /// Starts again without any relaxation, if this one seems to be infinite. Says whether it did.
    fn restart_if_endless(&mut self) -> Result<bool, Halt> {
        if self.layers().len() <= SUSPICIOUS_DEPTH || !self.symbolic.relaxation.may_be_infinite() {
            return Ok(false);
        }
        let exact = Relaxation::exact(self.symbolic.context.task.model);
        if self.symbolic.relaxation == exact {
            return Ok(false);
        }
        self.hand_over_proof();
        self.symbolic.relaxation = exact;
        self.symbolic.restart()?;
        Ok(true)
    }

    fn hand_over_proof(&mut self) {
        self.symbolic.context.handle.hand_over(self.proof());
        self.proved = None;
    }

    /// A path to `ending`, whose state is in the last layer and no earlier one.
    fn path_to(&mut self, Ending { mut state, failure }: Ending) -> Result<Path, Halt> {
        let symbolic: &mut Symbolic = &mut self.symbolic;
        let distances = Distances::new(&symbolic.chart);
        let mut path: Vec<Hop> = Vec::from_iter(failure);
        for layer in symbolic.images.kept.clone().into_iter().rev().skip(1) {
            let candidates = symbolic.predecessors(&state, layer)?.into_iter();
            let nearest = candidates
                .min_by_key(|earlier| distances.of_state(&symbolic.system, &earlier.state));
            if let Some(earlier) = nearest {
                path.push(symbolic.hop(earlier.origin, &earlier.state, &state));
                state = earlier.state;
            }
        }
        path.reverse();
        Ok(Path::from_among(&symbolic.initials()?, &state, path))
    }

    /// Reports the depth that the layers prove, or the states that they count. Says whether there
    /// is more to do.
    fn report_depth(&mut self, splits: Vec<bool>) -> Result<bool, Halt> {
        let Context { task, handle, .. } = self.symbolic.context;
        let is_fixed_point: bool = matches!(self.layers(), [.., before, last] if before == last);
        let reached: u64 = self.layers().len() as u64 - 1;
        if task.is_count() {
            let is_done: bool = is_fixed_point || task.max_events == Some(reached);
            if is_done {
                handle.counted(self.new_states_by_depth())?;
            }
            return Ok(!is_done);
        }
        let depth: Depth = if is_fixed_point { Depth::Every } else { Depth::UpTo(reached) };
        self.proved = Some(self.symbolic.header(depth, splits));
        handle.proved(depth, || self.proof())?;
        Ok(!is_fixed_point)
    }

    fn new_states_by_depth(&mut self) -> Vec<BigUint> {
        let Images { store, kept, .. } = &mut self.symbolic.images;
        let totals: Vec<BigUint> = kept.iter().map(|&layer| store.count(layer)).collect();
        let later = totals.windows(2).map(|pair| &pair[1] - &pair[0]);
        [totals[0].clone()].into_iter().chain(later).collect()
    }
}

impl Prover for Layers<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let Context { task, handle, settings } = self.symbolic.context;
        let mut recorded: Option<&Absence> = settings.resume.as_deref();
        loop {
            let is_resumed: bool = match recorded.take() {
                Some(absence) => self.symbolic.resume(absence)?,
                None => false,
            };
            if !is_resumed {
                self.symbolic.restart()?;
            }
            let Some(path) = self.extend()? else { return Ok(()) };
            abstraction::report(task, &self.symbolic.chart, &path, handle)?;
            self.hand_over_proof();
            // Recorded layers may hold states that no path reaches, so they are no guide to refining.
            if !is_resumed {
                abstraction::refine(
                    task,
                    &self.symbolic.chart,
                    &path,
                    &mut self.symbolic.relaxation,
                )?;
            }
        }
    }

    fn proof(&mut self) -> Option<Absence> {
        let header: &Header = self.proved.as_ref()?;
        let layers: &[Vertex] = match header.depth {
            Depth::UpTo(depth) => &self.layers()[..=depth as usize],
            Depth::Every => &self.layers()[self.layers().len() - 1..],
        };
        Some(self.symbolic.absence(header, layers))
    }
}
