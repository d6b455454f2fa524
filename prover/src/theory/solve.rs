//! One frame: first whether the axioms have a model, then whether each property has a countermodel.
//!
//! An answer depends only on the frame and the property, never on threads, the clock or what else
//! is asked. That is why certificates are the same at any number of jobs, and after resuming.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use murphy_checker::rules::{frames, lrat};
use murphy_checker::semantics::theory::{Allowance, Circuit, Frame, FramedTheory};
use murphy_checker::semantics::theory::{TheoryInterpreter, TruthBits, ValuationCell};
use murphy_formats::dimacs::{self, Literal};
use murphy_formats::ids::Id;
use murphy_formats::theory::Truth;

use super::stoppable::stoppable;
use super::visit::{Decision, FrameQuery, Query, Solution, Visit};
use super::{Task, records};
use crate::Error;
use crate::base::threads::in_parallel;
use crate::base::watch::Watch;
use crate::sat::{self, Effort, Solved};

/// The queries that no further frame needs, so that work on them can be abandoned.
pub(super) struct Settled {
    everything: AtomicBool,
    properties: Vec<AtomicBool>,
}

impl Settled {
    pub fn settle_everything(&self) {
        self.everything.store(true, Ordering::Relaxed);
    }

    pub fn settle_property(&self, index: usize) {
        self.properties[index].store(true, Ordering::Relaxed);
    }

    pub fn has_everything(&self) -> bool {
        self.everything.load(Ordering::Relaxed)
    }

    pub fn has_property(&self, index: usize) -> bool {
        self.properties[index].load(Ordering::Relaxed)
    }

    fn has(&self, query: Query) -> bool {
        match query {
            Query::Axioms => self.has_everything(),
            Query::Property(index) => self.has_everything() || self.has_property(index),
        }
    }
}

/// What all the threads of one task share.
pub(super) struct Solver<'a> {
    task: &'a Task,
    /// What a journal says. It is not verified yet.
    recorded: HashMap<FrameQuery, Solution>,
    pub settled: Arc<Settled>,
    /// A search's one deadline. It starts with the first work that no journal has recorded, so
    /// that every resumed run gets further.
    search_watch: OnceLock<Watch>,
}

impl<'a> Solver<'a> {
    pub fn new(task: &'a Task, journal: &[Vec<u8>]) -> Self {
        let properties = (0..task.property_count()).map(|_| AtomicBool::new(false)).collect();
        let settled = Arc::new(Settled { everything: AtomicBool::new(false), properties });
        let recorded = records::read(journal);
        Self { task, recorded, settled, search_watch: OnceLock::new() }
    }

    /// Decides `frame`, with its properties on `jobs` threads.
    pub fn visit(&self, position: usize, frame: Frame, jobs: usize) -> Result<Visit, Error> {
        let asked = FrameQuery { position, query: Query::Axioms };
        let circuit = self.in_frame(asked, &frame, frames::axiom_clauses);
        let axioms = unknown_if_stopped(match &circuit {
            Ok(circuit) => self.solve(asked, &frame, circuit),
            Err(error) => Err(error.clone()),
        })?;
        let decide = |index: usize| {
            let (Some(model), Ok(circuit)) = (axioms.found(), &circuit) else { return Ok(None) };
            if self.settled.has_property(index) {
                return Ok(None);
            }
            let solved = self.find_countermodel(position, index, &frame, circuit, model);
            unknown_if_stopped(solved).map(Some)
        };
        let properties = in_parallel(self.task.property_count(), jobs, decide);
        Ok(Visit { frame, axioms, properties: properties.into_iter().collect::<Result<_, _>>()? })
    }

    /// A check for the next phase of the work on a query, which fails once that should stop.
    pub fn stop_check(
        &self,
        asked: FrameQuery,
    ) -> impl Fn() -> Result<(), Error> + Clone + Send + Sync + use<> {
        let watch = if self.recorded.contains_key(&asked) {
            Watch::new(None, self.task.memory)
        } else {
            self.watch_for_new_work()
        };
        stop_check(watch, Arc::clone(&self.settled), asked.query)
    }

    fn watch_for_new_work(&self) -> Watch {
        if self.task.is_search() {
            *self.search_watch.get_or_init(|| self.task.watch())
        } else {
            self.task.watch()
        }
    }

    /// One phase of a query, in the checker's code. It fails if it ends late, however short it is.
    fn in_frame<R>(
        &self,
        asked: FrameQuery,
        frame: &Frame,
        work: impl FnOnce(&FramedTheory) -> Result<R, murphy_checker::Error>,
    ) -> Result<R, Error> {
        let check = self.stop_check(asked);
        let allowance = self.task.allowance();
        let result = stoppable(check.clone(), || {
            work(&FramedTheory::new(&self.task.theory.tree, frame, &allowance)?)
        })?;
        check()?;
        Ok(result)
    }

    /// Tries the axioms' `model` first, and then the solver.
    fn find_countermodel(
        &self,
        position: usize,
        index: usize,
        frame: &Frame,
        axioms: &Circuit,
        model: &[Truth],
    ) -> Result<Solution, Error> {
        let asked = FrameQuery { position, query: Query::Property(index) };
        let property = &self.task.property(index).formula;
        let in_model = self.in_frame(asked, frame, |framed| {
            TheoryInterpreter::evaluator(framed, model)?.table(property)
        })?;
        if in_model.entries().contains(&TruthBits::F) {
            return Ok(Solution::free(Decision::Found(model.into())));
        }
        let circuit = self.in_frame(asked, frame, |framed| {
            frames::failure_clauses(framed, axioms.clone(), property)
        })?;
        self.solve(asked, frame, &circuit)
    }

    /// Takes the journal's answer if the checker confirms it, and otherwise asks the solver.
    fn solve(
        &self,
        asked: FrameQuery,
        frame: &Frame,
        circuit: &Circuit,
    ) -> Result<Solution, Error> {
        let variables = circuit.variables();
        let clauses = dimacs::clauses(circuit.clauses()).count();
        if let Some(recorded) = self.recorded.get(&asked)
            && self.confirms(asked, frame, circuit, &recorded.decision)
        {
            return Ok(Solution { variables, clauses, ..recorded.clone() });
        }
        let budget = self.task.options.max_decisions;
        let mut effort = Effort { max_decisions: Some(budget), decisions: 0 };
        let check = stop_check(self.watch_for_new_work(), Arc::clone(&self.settled), asked.query);
        let decision = match sat::solve(circuit.clauses(), &mut effort, move |_| check()) {
            Ok(Solved::Unsatisfiable(proof)) => Decision::Refuted(proof),
            Ok(Solved::Satisfiable(assignment)) => {
                let allowance = Allowance::new(&self.task.limits);
                let framed = FramedTheory::new(&self.task.theory.tree, frame, &allowance)?;
                Decision::Found(valuation(circuit, framed.cell_count(), &assignment))
            }
            Ok(Solved::OutOfDecisions) => {
                Decision::Unknown(format!("the limit of {budget} decisions was reached"))
            }
            Err(Error::Stopped(reason)) => Decision::Unknown(reason),
            Err(error) => return Err(error),
        };
        Ok(Solution { decision, decisions: effort.decisions, variables, clauses, resumed: false })
    }

    /// Whether the checker's rules accept what a journal recorded.
    fn confirms(
        &self,
        asked: FrameQuery,
        frame: &Frame,
        circuit: &Circuit,
        recorded: &Decision,
    ) -> bool {
        match recorded {
            Decision::Refuted(proof) => {
                lrat::refute(circuit.clauses(), proof, &self.task.limits).is_ok()
            }
            Decision::Found(cells) => {
                let checked = self.in_frame(asked, frame, |framed| match asked.query {
                    Query::Axioms => frames::require_model(framed, cells),
                    Query::Property(index) => frames::require_countermodel(
                        framed,
                        cells,
                        &self.task.property(index).formula,
                    ),
                });
                checked.is_ok()
            }
            Decision::Unknown(_) => false,
        }
    }
}

/// Fails once `watch` says stop or `query` is no longer needed.
fn stop_check(
    watch: Watch,
    settled: Arc<Settled>,
    query: Query,
) -> impl Fn() -> Result<(), Error> + Clone + Send + Sync {
    move || {
        if settled.has(query) {
            return Err(Error::Stopped("an earlier frame gave the answer".into()));
        }
        watch.check()
    }
}

/// A budget that ran out leaves one query unknown, and is no error.
fn unknown_if_stopped(solved: Result<Solution, Error>) -> Result<Solution, Error> {
    match solved {
        Err(Error::Stopped(reason)) => Ok(Solution::free(Decision::Unknown(reason))),
        other => other,
    }
}

/// The valuation in a solver's assignment. A cell that no formula constrains is `f`.
fn valuation(circuit: &Circuit, cells: usize, assignment: &[bool]) -> Vec<Truth> {
    let index = |literal: Literal| literal.variable().0 as usize;
    let mut is_used = vec![false; circuit.variables() + 1];
    // The first clauses only fix the constant and tie each cell's two variables together.
    for &literal in dimacs::clauses(circuit.clauses()).skip(1 + cells).flatten() {
        is_used[index(Literal(literal))] = true;
    }
    let truth = |cell: ValuationCell| {
        let TruthBits { valid, is_true } = TruthBits::of_cell(cell);
        let is_constrained = is_used[index(valid)] || is_used[index(is_true)];
        if !is_constrained || !assignment[index(valid)] {
            Truth::False
        } else if assignment[index(is_true)] {
            Truth::True
        } else {
            Truth::Both
        }
    };
    ValuationCell::below(cells).map(truth).collect()
}
