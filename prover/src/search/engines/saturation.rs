//! Saturation: one set that holds every reachable state of a relaxation, and so proves every depth.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use murphy_checker::cells::moves::Origin;
use murphy_checker::semantics::mph::Budget;
use murphy_formats::argument::Cell;
use rustc_hash::FxHashSet;

use super::symbolic::{Ending, Symbolic};
use super::{Context, Engine};
use crate::search::abstraction::lazy_chart::Header;
use crate::search::abstraction::path::Hop;
use crate::search::abstraction::relaxation::Omission;
use crate::search::diagrams::NodeId;
use crate::search::portfolio::handle::Halt;
use crate::search::{Absence, Depth};

/// While a bound is ignored, more copies of a message than this, or a longer queue, is taken as a
/// sign that the relaxation is infinite.
const CEILING: u32 = 6;

/// A state on the way back, with the move that leaves it and the position of its successor.
type Reached = (Vec<u32>, Option<(Origin, usize)>);

pub struct Saturation<'a> {
    pub symbolic: Symbolic<'a>,
    ceiling: u32,
    proved: Option<(Header, NodeId)>,
}

impl<'a> Saturation<'a> {
    pub fn new(symbolic: Symbolic<'a>) -> Self {
        let ceiling = if symbolic.context.problem.goal.is_some() { CEILING } else { u32::MAX };
        Self { symbolic, ceiling, proved: None }
    }

    /// Saturates the current relaxation, and gives a path to what is looked for if it meets that.
    fn attempt(&mut self) -> Result<Option<Vec<Hop>>, Halt> {
        let lane = self.symbolic.context.lane;
        let initial = self.symbolic.restart()?;
        self.symbolic.chart_for(initial)?;
        let (mut set, mut looked_at): (NodeId, u64) = (initial, 0);
        loop {
            set = self.saturate(set)?;
            let growing = self.symbolic.chart_for(set)?;
            if self.symbolic.context.problem.goal.is_none() && !growing {
                return lane.counted(vec![self.symbolic.images.store.count(set)]).map(|()| None);
            }
            if growing && self.symbolic.try_closing()? {
                return self.attempt();
            }
            if growing && lane.work() < looked_at + looked_at / 3 {
                continue;
            }
            looked_at = lane.work();
            let boxes = self.symbolic.boxes(set)?;
            let ending = match self.symbolic.violation(set, &boxes)? {
                None => self.symbolic.failure(set)?,
                found => found,
            };
            if let Some(ending) = ending {
                return self.path_to(ending, set).map(Some);
            }
            if !growing {
                self.proved = Some((self.symbolic.header(Depth::Every, boxes.splits), set));
                return lane.proved(Depth::Every, || None).map(|()| None);
            }
        }
    }

    fn saturate(&mut self, set: NodeId) -> Result<NodeId, Halt> {
        let ceiling = |cell: &Cell| match cell {
            Cell::Copies(_) => (self.ceiling, false),
            Cell::Queue { .. } => (self.ceiling, true),
            _ => (u32::MAX, false),
        };
        self.symbolic.images.ceilings =
            self.symbolic.system.cells.items().iter().map(ceiling).collect();
        let mut forward = self.symbolic.forward(false)?;
        let closed = self.symbolic.images.saturate(set, &mut forward)?;
        self.symbolic.images.kept = vec![closed];
        Ok(closed)
    }

    /// A path within `set` from the initial state to `ending`. A saturated set does not record
    /// depths, so this searches backwards, always from the state that looks nearest the start.
    fn path_to(&mut self, (end, last): Ending, set: NodeId) -> Result<Vec<Hop>, Halt> {
        let symbolic = &mut self.symbolic;
        let (initial, distances) = (symbolic.initial(), symbolic.distances());
        let mut seen: FxHashSet<Vec<u32>> = FxHashSet::from_iter([end.clone()]);
        let mut states: Vec<Reached> = vec![(end, None)];
        let mut open: BinaryHeap<(Reverse<u64>, usize)> = BinaryHeap::from([(Reverse(0), 0)]);
        while let Some((_, mut position)) = open.pop() {
            if states[position].0 == initial {
                let mut path: Vec<Hop> = Vec::new();
                while let Some((origin, next)) = states[position].1 {
                    path.push(symbolic.hop(origin, &states[position].0, &states[next].0));
                    position = next;
                }
                path.extend(last);
                return Ok(path);
            }
            for (origin, earlier) in symbolic.predecessors(&states[position].0, set)? {
                if seen.insert(earlier.clone()) {
                    open.push((Reverse(symbolic.weigh(&earlier, &distances)), states.len()));
                    states.push((earlier, Some((origin, position))));
                }
            }
            symbolic
                .context
                .lane
                .holds(symbolic.images.store.bytes() + 8 * states.len() * initial.len());
        }
        Err(Halt::GaveUp("saturation found no path to a state that it had reached".into()))
    }

    /// Refines until a relaxation is safe, or has a path that is real or beyond the `events` bound.
    fn refine(&mut self) -> Result<(), Halt> {
        let Context { problem, lane, .. } = self.symbolic.context;
        loop {
            match self.attempt() {
                Ok(None) => return Ok(()),
                Ok(Some(path)) => {
                    let Symbolic { table, relaxation, .. } = &mut self.symbolic;
                    let too_long = problem.max_events.is_some_and(|most| path.len() as u64 > most);
                    if problem.report(&table.chart, &path, lane)?.is_some() || too_long {
                        return Ok(());
                    }
                    problem.refine(&table.chart, &path, relaxation)?;
                    if relaxation.counts() {
                        relaxation.track(problem.model, Budget::Duplicates);
                    }
                }
                Err(Halt::GaveUp(_)) if self.symbolic.images.overflowed => self.rein_in(),
                Err(halt) => return Err(halt),
            }
        }
    }

    /// Restores what may have let a count grow without end.
    fn rein_in(&mut self) {
        let (model, relaxation) =
            (self.symbolic.context.problem.model, &mut self.symbolic.relaxation);
        let capped = model.bounds.messages.is_some_and(|cap| cap <= 2 * self.ceiling);
        if !(relaxation.track_budgets(model)
            || (capped && relaxation.restore(model, Omission::Crowded)))
        {
            self.ceiling = self.ceiling.saturating_mul(2);
        }
    }
}

impl Engine for Saturation<'_> {
    /// Ends without a halt when depth matters, which saturation does not know.
    fn search(&mut self) -> Result<(), Halt> {
        let Context { problem, lane, .. } = self.symbolic.context;
        if problem.goal.is_none() && problem.max_events.is_some() {
            return Ok(());
        }
        lane.heed_timelines(true);
        let result = self.refine();
        lane.heed_timelines(false);
        if matches!(result, Err(Halt::Bounded)) { Ok(()) } else { result }
    }

    fn proof(&mut self) -> Option<Absence> {
        let (header, set) = self.proved.take()?;
        Some(self.symbolic.absence(&header, &[set]))
    }
}
