//! One run of CaDiCaL, with callbacks that record its proof and poll the caller.

use std::cell::RefCell;
use std::rc::Rc;

use cadical_sys::{CaDiCal, ProofTracer, Status, Terminator};

use super::{Effort, Solved, split};
use crate::Error;
use crate::base::meter::{MILLISECOND, WorkMeter};
use crate::encode::lrat::{ClauseId, Hint, Trace, Unused};

// The solver's own counters cannot be read while it runs, so work is estimated from what it shows.
const START_WORK: u64 = 5_000;
const LITERAL_WORK: u64 = 10;
const HINT_WORK: u64 = 30;

/// The work between two calls of the terminator. They are about ten decisions apart, and a decision
/// propagates more in a larger formula.
fn callback_work(literals: usize) -> u64 {
    200 + 4 * literals.isqrt() as u64
}

/// Our id for a clause that the solver has not announced.
const UNANNOUNCED: ClauseId = 0;

/// What the callbacks share.
struct Listener<P> {
    trace: Trace,
    /// Our id for each of the solver's, which counts premises and lemmas together. Entries stay
    /// for ever, since a weakened clause can return under its old id.
    ids: Vec<ClauseId>,
    premises: usize,
    meter: WorkMeter,
    callback_work: u64,
    poll: P,
    /// The error of a poll, which cannot be returned through the solver.
    stopped: Option<Error>,
}

impl<P: FnMut(u64) -> Result<(), Error>> Listener<P> {
    fn new(clauses: &[i32], poll: P) -> Self {
        let meter = WorkMeter::new(MILLISECOND);
        meter.add(START_WORK);
        Self {
            trace: Trace::new(split(clauses).count()),
            ids: Vec::new(),
            premises: 0,
            meter,
            callback_work: callback_work(clauses.len()),
            poll,
            stopped: None,
        }
    }

    fn name(&mut self, theirs: i64, ours: ClauseId) {
        let theirs = theirs as usize;
        self.ids.resize(self.ids.len().max(theirs + 1), UNANNOUNCED);
        self.ids[theirs] = ours;
    }

    fn spend(&mut self, work: u64) {
        self.meter.add(work);
        if self.meter.is_due() {
            self.poll();
        }
    }

    fn poll(&mut self) {
        if !self.is_stopped() {
            self.stopped = (self.poll)(self.meter.begin_poll()).err();
        }
    }

    fn is_stopped(&self) -> bool {
        self.stopped.is_some()
    }
}

impl<P: FnMut(u64) -> Result<(), Error>> Terminator for Listener<P> {
    fn terminated(&mut self) -> bool {
        self.spend(self.callback_work);
        self.is_stopped()
    }
}

impl<P: FnMut(u64) -> Result<(), Error>> ProofTracer for Listener<P> {
    fn add_original_clause(&mut self, id: i64, _redundant: bool, _clause: &[i32], restored: bool) {
        if !restored {
            self.premises += 1;
            self.name(id, self.premises);
        }
    }

    fn add_derived_clause(&mut self, id: i64, _: bool, _: i32, clause: &[i32], hints: &[i64]) {
        // A hint that the solver never announced is left out, and the checker rejects the proof.
        let known = hints.iter().filter_map(|&hint| {
            let clause: ClauseId = *self.ids.get(hint.unsigned_abs() as usize)?;
            (clause != UNANNOUNCED).then_some(Hint { clause, is_candidate: hint < 0 })
        });
        let ours: ClauseId = self.trace.add(clause, known);
        self.name(id, ours);
        self.spend(HINT_WORK * hints.len() as u64);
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

/// With one of these set, a solver opens that file as it is made, and a second one aborts.
const TRACE_VARIABLES: [&str; 2] = ["CADICAL_LIDRUP_TRACE", "CADICALLIDRUPTRACE"];

/// A solver with its default options, whatever the `CADICAL_*` variables say. The `murphy` program
/// removes those, but a library must leave its caller's environment alone.
fn new_solver() -> Result<CaDiCal, Error> {
    if let Some(name) = TRACE_VARIABLES.iter().find(|name| std::env::var_os(name).is_some()) {
        return Err(Error::Invalid(format!("the solver cannot run while {name} is set")));
    }
    let mut solver = CaDiCal::new();
    solver.configure("default");
    // That leaves out the options for debugging, of which only this one changes the solver's work.
    solver.set("check", 0);
    Ok(solver)
}

pub(super) fn solve(
    clauses: &[i32],
    effort: &mut Effort,
    poll: impl FnMut(u64) -> Result<(), Error> + 'static,
) -> Result<Solved, Error> {
    let variables: i32 = clauses.iter().map(|literal| literal.abs()).max().unwrap_or(0);
    let listener = Rc::new(RefCell::new(Listener::new(clauses, poll)));
    let is_stopped = || listener.borrow().is_stopped();
    let mut solver: CaDiCal = new_solver()?;
    solver.connect_proof_tracer1(Rc::clone(&listener), true, false);
    solver.connect_terminator(Rc::clone(&listener));
    solver.resize(variables);
    for chunk in clauses.chunks((MILLISECOND / LITERAL_WORK) as usize) {
        for &literal in chunk {
            solver.add(literal);
        }
        listener.borrow_mut().spend(LITERAL_WORK * chunk.len() as u64);
        if is_stopped() {
            break;
        }
    }

    let status: Status = decide(&mut solver, effort, is_stopped);
    let values: Option<Vec<bool>> = (status == Status::SATISFIABLE).then(|| {
        (0..=variables).map(|variable| variable > 0 && solver.val(variable) > 0).collect()
    });
    // Its memory is free before the proof is trimmed.
    drop(solver);

    let mut listener = listener.borrow_mut();
    listener.poll();
    if let Some(error) = listener.stopped.take() {
        return Err(error);
    }
    if let Some(values) = values {
        return Ok(Solved::Satisfiable(values));
    }
    if status == Status::UNKNOWN {
        return Ok(Solved::OutOfDecisions);
    }
    match listener.trace.trimmed(Unused::Keep) {
        Some(proof) => Ok(Solved::Unsatisfiable(proof)),
        None => Err(Error::Refuted("the solver's proof lacks the empty clause".into())),
    }
}

/// Runs the solver until it has an answer, is stopped or has made the most decisions.
fn decide(solver: &mut CaDiCal, effort: &mut Effort, is_stopped: impl Fn() -> bool) -> Status {
    let budget: u64 = effort.max_decisions.unwrap_or(u64::MAX);
    let mut status = Status::UNKNOWN;
    let mut decisions: u64 = 0;
    // The solver's limit has 32 bits, so a greater budget takes several calls.
    while !is_stopped() {
        let allowed = i32::try_from(budget.saturating_sub(decisions));
        solver.limit("decisions", allowed.unwrap_or(i32::MAX));
        status = solver.solve();
        decisions = solver.get_statistic_value("decisions") as u64;
        if status != Status::UNKNOWN || allowed.is_ok() {
            break;
        }
    }
    effort.decisions += decisions;
    status
}
