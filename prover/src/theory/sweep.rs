//! Visiting a task's frames in parallel. Visits are taken up strictly in the order of their frames,
//! and work that ran ahead and proves needless is discarded, so threads never change the result.

use std::collections::BTreeMap;
use std::sync::Mutex;

use murphy_checker::rules::frames::frames;
use murphy_checker::semantics::theory::Frame;

use super::solve::{Settled, Solver};
use super::stoppable::stoppable;
use super::visit::{FrameQuery, Query, Visit};
use super::{Task, records};
use crate::Error;
use crate::base::progress::Progress;
use crate::base::threads::pipeline;
use crate::certify::Journal;

/// Every worker starts before it is known how many frames there are.
const MAX_WORKERS: usize = 256;
const POISONED: &str = "another thread has panicked";

/// The visits to a task's first frames, in order.
pub(super) struct Sweep {
    pub visits: Vec<Visit>,
    pub end: SweepEnd,
}

/// Why no more frames were visited.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum SweepEnd {
    /// There are no more.
    Exhausted,
    /// Every property has a countermodel; or none is selected and the axioms have a model.
    Answered,
    /// A budget ran out.
    CutOff(String),
}

impl Sweep {
    /// Visits the frames of `task` until there is no need or no means to go on.
    pub fn of(
        task: &Task,
        journal: Option<&mut Journal>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let recorded = journal.as_ref().map_or(&[][..], |journal| journal.records());
        let solver = Solver::new(task, recorded);
        let ledger = Mutex::new(Ledger {
            settled: &solver.settled,
            visits: Vec::new(),
            early: BTreeMap::new(),
            failure: None,
            journal,
        });
        // A single frame spreads its properties over the threads instead.
        let workers = if task.is_search() { task.limits.jobs.min(MAX_WORKERS) } else { 1 };
        let jobs_each = if task.is_search() { 1 } else { task.limits.jobs };
        let visit = |(position, frame): (usize, Frame)| {
            if solver.settled.has_everything() {
                return;
            }
            let Frame { points, values, stages, .. } = frame;
            progress.update(|| {
                format!("frame {position}: {points} points, {values} values, {stages} stages")
            });
            let visit = solver.visit(position, frame, jobs_each);
            ledger.lock().expect(POISONED).take_up(position, visit);
        };
        let listed = pipeline(workers, |send| send_frames(task, &solver, send), visit);

        let Ledger { visits, failure, .. } = ledger.into_inner().expect(POISONED);
        if let Some(error) = failure {
            return Err(error);
        }
        let end = match listed {
            _ if solver.settled.has_everything() => SweepEnd::Answered,
            Ok(()) => SweepEnd::Exhausted,
            Err(Error::Stopped(reason)) => SweepEnd::CutOff(reason),
            Err(error) => return Err(error),
        };
        Ok(Self { visits, end })
    }
}

/// Sends each frame with its position. It fails unless it sent them all.
fn send_frames(
    task: &Task,
    solver: &Solver,
    send: &dyn Fn((usize, Frame)) -> bool,
) -> Result<(), Error> {
    let allowance = task.allowance();
    let mut frames = frames(&task.theory.tree, task.class, &allowance)?;
    for position in 0.. {
        let check = solver.stop_check(FrameQuery { position, query: Query::Axioms });
        // A deadline that passes after the last frame was sent is for that frame to notice.
        let Some(frame) = stoppable(check.clone(), || frames.next().transpose())? else {
            break;
        };
        if position as u64 == task.max_frames {
            return Err(Error::Stopped(format!("the limit of {position} frames was reached")));
        }
        check()?;
        if !send((position, frame)) {
            return Err(Error::Stopped("no thread could be started".into()));
        }
    }
    Ok(())
}

/// The visits so far.
struct Ledger<'a> {
    settled: &'a Settled,
    visits: Vec<Visit>,
    /// Those that wait for an earlier one, by position.
    early: BTreeMap<usize, Result<Visit, Error>>,
    failure: Option<Error>,
    journal: Option<&'a mut Journal>,
}

impl Ledger<'_> {
    fn take_up(&mut self, position: usize, visit: Result<Visit, Error>) {
        self.early.insert(position, visit);
        while !self.settled.has_everything()
            && let Some(visit) = self.early.remove(&self.visits.len())
        {
            if let Err(error) = visit.and_then(|visit| self.add(visit)) {
                self.failure = Some(error);
                self.settled.settle_everything();
            }
        }
    }

    fn add(&mut self, mut visit: Visit) -> Result<(), Error> {
        for (index, solution) in visit.properties.iter_mut().enumerate() {
            if self.settled.has_property(index) {
                // This was asked only because the worker ran ahead of the earlier countermodel.
                *solution = None;
            } else if solution.as_ref().is_some_and(|solution| solution.found().is_some()) {
                self.settled.settle_property(index);
            }
        }
        let all_fail = (0..visit.properties.len()).all(|index| self.settled.has_property(index));
        if all_fail && visit.axioms.found().is_some() {
            self.settled.settle_everything();
        }
        if let Some(journal) = &mut self.journal
            && let Some(record) = records::write(self.visits.len(), &visit)
        {
            journal.append(&record)?;
        }
        self.visits.push(visit);
        Ok(())
    }
}
