//! One run of CaDiCaL, with callbacks that record its proof and poll the caller.

use std::cell::RefCell;
use std::rc::Rc;

use cadical_sys::{CaDiCal, ProofTracer, Status, Terminator};

use super::trace::{ClauseId, Trace, Unused};
use super::{Effort, Solved, split};
use crate::Error;

/// The caller is polled once this much work has gathered, which is about a millisecond's.
const POLL_INTERVAL: u64 = 100_000;
// The solver's own counters cannot be read while it runs, so work is estimated from what it shows.
const START_WORK: u64 = 5_000;
const LITERAL_WORK: u64 = 10;
const HINT_WORK: u64 = 30;

/// What the callbacks share.
struct Run<P> {
    trace: Trace,
    /// Our id for each of the solver's, which counts premises and lemmas together. Entries stay
    /// for ever, since a weakened clause can return under its old id.
    ids: Vec<ClauseId>,
    premises: usize,
    poll: P,
    /// The work between two calls of the terminator, which are about ten decisions apart.
    callback_work: u64,
    unreported_work: u64,
    stopped: Option<Error>,
}

impl<P: FnMut(u64) -> Result<(), Error>> Run<P> {
    fn name(&mut self, theirs: i64, ours: ClauseId) {
        let theirs = theirs as usize;
        self.ids.resize(self.ids.len().max(theirs + 1), 0);
        self.ids[theirs] = ours;
    }

    /// Counts work, polls the caller if enough has gathered, and says whether to stop.
    fn charge(&mut self, work: u64) -> bool {
        self.unreported_work += work;
        if self.unreported_work >= POLL_INTERVAL {
            self.report();
        }
        self.stopped.is_some()
    }

    fn report(&mut self) {
        if self.stopped.is_none() {
            self.stopped = (self.poll)(std::mem::take(&mut self.unreported_work)).err();
        }
    }
}

impl<P: FnMut(u64) -> Result<(), Error>> Terminator for Run<P> {
    fn terminated(&mut self) -> bool {
        self.charge(self.callback_work)
    }
}

impl<P: FnMut(u64) -> Result<(), Error>> ProofTracer for Run<P> {
    fn add_original_clause(&mut self, id: i64, _redundant: bool, _clause: &[i32], restored: bool) {
        if !restored {
            self.premises += 1;
            self.name(id, self.premises);
        }
    }

    fn add_derived_clause(&mut self, id: i64, _: bool, _: i32, clause: &[i32], hints: &[i64]) {
        // A hint that the solver never announced is left out, and the checker rejects the proof.
        let known = hints.iter().filter_map(|&hint| {
            let ours = self.ids.get(hint.unsigned_abs() as usize).filter(|&&ours| ours != 0);
            ours.map(|&ours| (ours, hint < 0))
        });
        let ours: ClauseId = self.trace.add(clause, known);
        self.name(id, ours);
        self.charge(HINT_WORK * hints.len() as u64);
    }

    // Trimming finds better deletions than the solver's, and nothing here is incremental.
    fn delete_clause(&mut self, _: i64, _: bool, _: &[i32]) {}
    fn weaken_minus(&mut self, _: i64, _: &[i32]) {}
    fn strengthen(&mut self, _: i64) {}
    fn finalize_clause(&mut self, _: i64, _: &[i32]) {}
    fn add_assumption(&mut self, _: i32) {}
    fn add_constraint(&mut self, _: &[i32]) {}
    fn reset_assumptions(&mut self) {}
    fn add_assumption_clause(&mut self, _: i64, _: &[i32], _: &[i64]) {}
    fn conclude_sat(&mut self, _: i32, _: &[i32]) {}
    fn conclude_unsat(&mut self, _: i32, _: &[i64]) {}
    fn conclude_unknown(&mut self, _: &[i32]) {}
}

pub(super) fn solve(
    clauses: &[i32],
    effort: &mut Effort,
    poll: impl FnMut(u64) -> Result<(), Error> + 'static,
) -> Result<Solved, Error> {
    let variables: i32 = clauses.iter().map(|literal| literal.abs()).max().unwrap_or(0);
    let run = Rc::new(RefCell::new(Run {
        trace: Trace::new(split(clauses).count()),
        ids: Vec::new(),
        premises: 0,
        poll,
        callback_work: 200 + 4 * clauses.len().isqrt() as u64,
        unreported_work: START_WORK,
        stopped: None,
    }));
    let mut solver = CaDiCal::new();
    solver.connect_proof_tracer1(Rc::clone(&run), true, false);
    solver.connect_terminator(Rc::clone(&run));
    solver.resize(variables);
    for chunk in clauses.chunks((POLL_INTERVAL / LITERAL_WORK) as usize) {
        chunk.iter().for_each(|&literal| solver.add(literal));
        if run.borrow_mut().charge(LITERAL_WORK * chunk.len() as u64) {
            break;
        }
    }
    let (mut status, mut decisions): (Status, u64) = (Status::UNKNOWN, 0);
    let budget: u64 = effort.max_decisions.unwrap_or(u64::MAX);
    // The solver's limit has 32 bits, so a greater budget takes several calls.
    while run.borrow().stopped.is_none() {
        let allowed = i32::try_from(budget.saturating_sub(decisions));
        solver.limit("decisions", allowed.unwrap_or(i32::MAX));
        status = solver.solve();
        decisions = solver.get_statistic_value("decisions") as u64;
        if status != Status::UNKNOWN || allowed.is_ok() {
            break;
        }
    }
    effort.decisions += decisions;
    let values: Option<Vec<bool>> = (status == Status::SATISFIABLE).then(|| {
        (0..=variables).map(|variable| variable > 0 && solver.val(variable) > 0).collect()
    });
    drop(solver);
    let mut run = run.borrow_mut();
    run.report();
    match (run.stopped.take(), values) {
        (Some(error), _) => Err(error),
        (None, Some(values)) => Ok(Solved::Satisfiable(values)),
        (None, None) if status == Status::UNKNOWN => Ok(Solved::OutOfDecisions),
        (None, None) => (run.trace.trimmed(Unused::Keep).map(Solved::Unsatisfiable))
            .ok_or_else(|| Error::Refuted("the solver's proof lacks the empty clause".into())),
    }
}
