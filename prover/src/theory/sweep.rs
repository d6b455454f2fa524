//! Visiting a task's frames in parallel. Visits are taken up strictly in the order of their frames,
//! and work that ran ahead and proves needless is discarded, so threads never change the result.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex};

use murphy_checker::semantics::theory::{Frame, each_frame};

use super::solve::{Outcome, Solver, Visit};
use super::{Task, threads};
use crate::Error;
use crate::base::progress::Progress;
use crate::certify::Journal;

/// Every worker starts before it is known how many frames there are.
const MAX_WORKERS: usize = 256;
const POISONED: &str = "another thread has panicked";

/// Why no more frames were visited.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum End {
    /// There are no more.
    Exhausted,
    /// Every property has a countermodel; or none is selected and the axioms have a model.
    Answered,
    /// A budget ran out.
    CutOff(String),
}

/// The visits so far.
struct Ledger<'a> {
    visits: Vec<Visit>,
    /// Those that wait for an earlier one.
    early: BTreeMap<u64, Result<Visit, Error>>,
    failure: Option<Error>,
    journal: Option<&'a mut Journal>,
}

impl Ledger<'_> {
    fn take_up(&mut self, solver: &Solver, position: u64, visit: Result<Visit, Error>) {
        self.early.insert(position, visit);
        while !solver.is_settled(0)
            && let Some(visit) = self.early.remove(&(self.visits.len() as u64))
        {
            if let Err(error) = visit.and_then(|visit| self.add(solver, visit)) {
                self.failure = Some(error);
                solver.settle(0);
            }
        }
    }

    fn add(&mut self, solver: &Solver, mut visit: Visit) -> Result<(), Error> {
        for (query, solution) in (1..).zip(&mut visit.properties) {
            solution.take_if(|_| solver.is_settled(query));
            if solution
                .as_ref()
                .is_some_and(|solution| matches!(solution.outcome, Outcome::Found(_)))
            {
                solver.settle(query);
            }
        }
        let consistent: bool = matches!(visit.axioms.outcome, Outcome::Found(_));
        if consistent && (1..=visit.properties.len()).all(|query| solver.is_settled(query)) {
            solver.settle(0);
        }
        if let Some(journal) = &mut self.journal
            && let Some(record) = visit.record(self.visits.len() as u64)
        {
            journal.append(&record)?;
        }
        self.visits.push(visit);
        Ok(())
    }
}

/// Visits the frames of `task` until there is no need or no means to go on.
pub(super) fn sweep(
    task: &Task,
    journal: Option<&mut Journal>,
    progress: &dyn Progress,
) -> Result<(Vec<Visit>, End), Error> {
    let solver = Solver::new(task, journal.as_ref().map_or(&[], |journal| journal.records()));
    let ledger =
        Mutex::new(Ledger { visits: Vec::new(), early: BTreeMap::new(), failure: None, journal });
    // A single frame spreads its properties over the threads instead.
    let (workers, jobs_each): (usize, usize) = if task.class.is_some() {
        (task.limits.jobs.min(MAX_WORKERS), 1)
    } else {
        (1, task.limits.jobs)
    };
    let work = |queue: Arc<Mutex<Receiver<(u64, Frame)>>>| {
        let next = || queue.lock().expect(POISONED).recv().ok();
        for (position, frame) in std::iter::from_fn(next).filter(|_| !solver.is_settled(0)) {
            let (points, values, stages) = (frame.points, frame.values, frame.stages);
            progress.update(|| {
                format!("frame {position}: {points} points, {values} values, {stages} stages")
            });
            let visit = solver.visit(position, frame, jobs_each);
            ledger.lock().expect(POISONED).take_up(&solver, position, visit);
        }
    };
    let listed: Result<(), Error> = std::thread::scope(|scope| {
        let (sender, queue) = sync_channel(1);
        // Only the workers hold the queue, so sending fails rather than waits if none is left.
        for queue in std::iter::repeat_n(Arc::new(Mutex::new(queue)), workers) {
            threads::start(scope, move || work(queue));
        }
        list(task, &solver, |position, frame| sender.send((position, frame)).is_ok())
    });
    let Ledger { visits, failure, .. } = ledger.into_inner().expect(POISONED);
    match (failure, listed) {
        (Some(error), _) => Err(error),
        _ if solver.is_settled(0) => Ok((visits, End::Answered)),
        (None, Ok(())) => Ok((visits, End::Exhausted)),
        (None, Err(Error::Stopped(reason))) => Ok((visits, End::CutOff(reason))),
        (None, Err(error)) => Err(error),
    }
}

/// Sends each frame with its position. It fails unless it sent them all.
fn list(task: &Task, solver: &Solver, send: impl Fn(u64, Frame) -> bool) -> Result<(), Error> {
    let position = std::cell::Cell::<u64>::new(0);
    let first = solver.watch(Some((0, 0)));
    let poll = || match position.get() {
        _ if solver.is_settled(0) => Err(Error::Stopped("the search has its answer".into())),
        0 => first.check(),
        next => solver.watch(Some((next, 0))).check(),
    };
    let stop = |reason: String| Err(murphy_checker::Error::Limit(reason));
    let mut exhausted: bool = false;
    let listed = task.metered(poll, |meter| {
        each_frame(&task.theory.tree, task.class, meter, &mut |frame| {
            if position.get() == task.max_frames {
                return stop(format!("the limit of {} frames was reached", task.max_frames));
            }
            (meter.poll)()?;
            let sent: bool = send(position.replace(position.get() + 1), frame);
            if sent { Ok(true) } else { stop("no thread could be started".into()) }
        })
        .inspect(|()| exhausted = true)
    });
    // A deadline that passes after the last frame was sent is for that frame to notice.
    if exhausted { Ok(()) } else { listed }
}
