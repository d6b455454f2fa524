//! Saturation: one set that holds every reachable state of a relaxation, and so proves every depth.
//!
//! A saturated set does not record depths. So once depth matters, because a timeline is known or the
//! only paths to the goal pass the `events` bound, the search goes on as [`Layers`].

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::system::CellValues;
use murphy_checker::semantics::mph::{Budget, Model};
use murphy_formats::argument::Cell;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layers::Layers;
use super::symbolic::{Distances, Ending, Symbolic};
use super::{Context, Prover};
use crate::search::abstraction::{self, Header, Hop, Omission, Path, Relaxation};
use crate::search::diagrams::{Ceiling, Order, Vertex};
use crate::search::portfolio::handle::Halt;
use crate::search::{Absence, Depth};

/// While a bound is ignored, more copies of a message than this, or a longer queue, is taken as a
/// sign that the relaxation is infinite.
const FIRST_CEILING: u32 = 6;

pub fn run(context: Context, order: Order) -> Result<(), Halt> {
    let ceiling: u32 = if context.task.is_count() { u32::MAX } else { FIRST_CEILING };
    let mut saturation =
        Saturation { symbolic: Symbolic::new(context, order)?, ceiling, proved: None };
    saturation.run(context.handle)?;
    Layers::new(saturation.symbolic).run(context.handle)
}

struct Saturation<'a> {
    symbolic: Symbolic<'a>,
    ceiling: u32,
    proved: Option<(Header, Vertex)>,
}

/// A state on the way back from the goal.
struct Traced {
    state: CellValues,
    /// The move that leaves it, and the position among the traced states of where that leads.
    onward: Option<(Origin, usize)>,
}

impl Saturation<'_> {
    /// Refines until a relaxation is safe, or has a path that is real or beyond the `events` bound.
    fn refine(&mut self) -> Result<(), Halt> {
        let Context { task, handle, .. } = self.symbolic.context;
        loop {
            let path: Path = match self.attempt() {
                Ok(Some(path)) => path,
                Ok(None) => return Ok(()),
                Err(Halt::Overflow) => {
                    self.restrain();
                    continue;
                }
                Err(halt) => return Err(halt),
            };
            let Symbolic { chart, relaxation, .. } = &mut self.symbolic;
            let is_real: bool = abstraction::report(task, chart, &path, handle)?.is_some();
            if is_real || task.max_events.is_some_and(|most| path.hops.len() as u64 > most) {
                return Ok(());
            }
            abstraction::refine(task, chart, &path, relaxation)?;
            // Duplicates without limit would take any count to its ceiling.
            if relaxation.may_be_infinite() {
                relaxation.track(task.model, Budget::Duplicates);
            }
        }
    }

    /// Restores what may have let a count grow without end or, failing that, raises the ceiling.
    fn restrain(&mut self) {
        let model: &Model = self.symbolic.context.task.model;
        let relaxation: &mut Relaxation = &mut self.symbolic.relaxation;
        if relaxation.track_budgets(model) {
            return;
        }
        let is_cap_near: bool = model.bounds.messages.is_some_and(|cap| cap <= 2 * self.ceiling);
        if is_cap_near && relaxation.restore(model, Omission::Crowded) {
            return;
        }
        self.ceiling = self.ceiling.saturating_mul(2);
    }

    /// Saturates the current relaxation. Gives a path to the goal, or reports that there is none.
    fn attempt(&mut self) -> Result<Option<Path>, Halt> {
        let Context { task, handle, .. } = self.symbolic.context;
        let mut set: Vertex = self.symbolic.restart()?;
        self.symbolic.chart_for(set)?;
        let mut tested_at: u64 = 0;
        loop {
            set = self.saturate(set)?;
            let is_growing: bool = self.symbolic.chart_for(set)?;
            if !is_growing && task.is_count() {
                handle.counted(vec![self.symbolic.images.store.count(set)])?;
                return Ok(None);
            }
            if is_growing && self.symbolic.try_closing()? {
                return self.attempt();
            }
            // A set that is still growing is tested only each time that the work has grown by a third.
            if is_growing && handle.work() < tested_at + tested_at / 3 {
                continue;
            }
            tested_at = handle.work();
            let boxes = self.symbolic.boxes(set)?;
            let ending: Option<Ending> = match self.symbolic.state_in_boxes(set, &boxes)? {
                Some(ending) => Some(ending),
                None => self.symbolic.failing_state(set)?,
            };
            if let Some(ending) = ending {
                return self.path_to(ending, set).map(Some);
            }
            if !is_growing {
                self.proved = Some((self.symbolic.header(Depth::Every, boxes.splits), set));
                handle.proved(Depth::Every, || None)?;
                return Ok(None);
            }
        }
    }

    fn saturate(&mut self, set: Vertex) -> Result<Vertex, Halt> {
        let ceiling = |cell: &Cell| match cell {
            Cell::Copies(_) => Ceiling::Value(self.ceiling),
            Cell::Queue { .. } => Ceiling::QueueLength(self.ceiling),
            _ => Ceiling::Value(u32::MAX),
        };
        let ceilings = self.symbolic.system.cells.items().iter().map(ceiling).collect();
        let mut forward = self.symbolic.forward()?;
        let closed: Vertex = self.symbolic.images.saturate(set, &mut forward, ceilings)?;
        self.symbolic.images.kept = vec![closed];
        Ok(closed)
    }

    /// A path within `set` from an initial state to `ending`. This is a best-first search backwards,
    /// always from the state that looks nearest the start.
    fn path_to(&mut self, ending: Ending, set: Vertex) -> Result<Path, Halt> {
        let symbolic: &mut Symbolic = &mut self.symbolic;
        let starts: FxHashMap<CellValues, usize> =
            symbolic.initials()?.into_iter().zip(0..).collect();
        let distances = Distances::new(&symbolic.chart);
        let mut seen: FxHashSet<CellValues> = FxHashSet::from_iter([ending.state.clone()]);
        let mut traced: Vec<Traced> = vec![Traced { state: ending.state, onward: None }];
        let mut open: BinaryHeap<(Reverse<u64>, usize)> = BinaryHeap::from([(Reverse(0), 0)]);
        while let Some((_, position)) = open.pop() {
            if let Some(&start) = starts.get(&traced[position].state) {
                let mut hops: Vec<Hop> = hops_from(symbolic, &traced, position);
                hops.extend(ending.failure);
                return Ok(Path { start, hops });
            }
            for earlier in symbolic.predecessors(&traced[position].state, set)? {
                if seen.insert(earlier.state.clone()) {
                    let distance: u64 = distances.of_state(&symbolic.system, &earlier.state);
                    open.push((Reverse(distance), traced.len()));
                    traced.push(Traced {
                        state: earlier.state,
                        onward: Some((earlier.origin, position)),
                    });
                }
            }
            // Each state is held twice.
            let traced_bytes: usize = 2 * traced.len() * size_of_val(traced[0].state.as_slice());
            symbolic.context.handle.holds(symbolic.images.store.bytes() + traced_bytes);
        }
        Err(Halt::GaveUp("saturation found no path to a state that it had reached".into()))
    }
}

/// The moves from the traced state at `position` to the goal.
fn hops_from(symbolic: &Symbolic, traced: &[Traced], mut position: usize) -> Vec<Hop> {
    let mut path: Vec<Hop> = Vec::new();
    while let Some((origin, next)) = traced[position].onward {
        path.push(symbolic.hop(origin, &traced[position].state, &traced[next].state));
        position = next;
    }
    path
}

impl Prover for Saturation<'_> {
    /// Ends without a halt when depth matters.
    fn search(&mut self) -> Result<(), Halt> {
        let Context { task, handle, .. } = self.symbolic.context;
        if task.is_count() && task.max_events.is_some() {
            return Ok(());
        }
        handle.heed_timelines(true);
        let result = self.refine();
        handle.heed_timelines(false);
        if matches!(result, Err(Halt::TimelineKnown)) { Ok(()) } else { result }
    }

    fn proof(&mut self) -> Option<Absence> {
        let (header, set) = self.proved.take()?;
        Some(self.symbolic.absence(&header, &[set]))
    }
}
