//! One frame: first whether the axioms have a model, then whether each property has a countermodel.
//!
//! An answer depends only on the frame and the property, never on threads, the clock or what else
//! is asked. That is why certificates are the same at any number of jobs, and after resuming.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use murphy_checker::rules::lrat;
use murphy_checker::semantics::theory::{self as kernel, Circuit, Frame, Interpreter, Meter};
use murphy_formats::theory::{Formula, Truth};
use murphy_formats::varint::{self, Reader};

use super::Task;
use super::threads::in_parallel;
use crate::Error;
use crate::base::watch::Watch;
use crate::sat::{self, Effort, Solved};

/// The answer to one query.
#[derive(Clone, Debug)]
pub(super) enum Outcome {
    /// A model, or for a property a countermodel.
    Found(Vec<Truth>),
    /// The LRAT proof that there is none.
    Refuted(Vec<u8>),
    /// Why it is not known.
    Unknown(String),
}

/// An outcome with its cost.
#[derive(Clone, Debug)]
pub(super) struct Solution {
    pub outcome: Outcome,
    pub decisions: u64,
    pub variables: usize,
    pub clauses: usize,
    /// Whether it came from a journal.
    pub resumed: bool,
}

impl Solution {
    fn new(outcome: Outcome) -> Self {
        Self { outcome, decisions: 0, variables: 0, clauses: 0, resumed: false }
    }
}

/// What is known about one frame.
#[derive(Debug)]
pub(super) struct Visit {
    pub frame: Frame,
    pub axioms: Solution,
    /// For each selected property; `None` if it did not have to be asked.
    pub properties: Vec<Option<Solution>>,
}

impl Visit {
    /// The axioms' solution, as query 0, and each property's.
    pub fn solutions(&self) -> impl Iterator<Item = (usize, &Solution)> {
        let properties = (1..).zip(&self.properties);
        let asked = properties.filter_map(|(query, solution)| Some((query, solution.as_ref()?)));
        std::iter::once((0, &self.axioms)).chain(asked)
    }

    /// A journal record with whatever was newly decided, if anything was.
    pub fn record(&self, position: u64) -> Option<Vec<u8>> {
        let mut record: Vec<u8> = Vec::new();
        for (query, solution) in self.solutions().filter(|(_, solution)| !solution.resumed) {
            let (kind, bytes): (u64, Vec<u8>) = match &solution.outcome {
                Outcome::Found(valuation) => (0, valuation_section(position, valuation)),
                Outcome::Refuted(proof) => (1, proof.clone()),
                Outcome::Unknown(_) => continue,
            };
            for number in [position, query as u64, solution.decisions, kind, bytes.len() as u64] {
                varint::put(&mut record, number);
            }
            record.extend(bytes);
        }
        Some(record).filter(|record| !record.is_empty())
    }
}

/// The content of a `Valuation` section.
pub(super) fn valuation_section(position: u64, valuation: &[Truth]) -> Vec<u8> {
    let mut section: Vec<u8> = Vec::new();
    varint::put(&mut section, position);
    section.extend(valuation.iter().map(|&truth| truth as u8));
    section
}

/// A frame's position, and 0 for its axioms or one more than the index of a selected property.
type Query = (u64, usize);

/// What all the threads of one task share.
pub(super) struct Solver<'a> {
    task: &'a Task,
    /// Unverified.
    recorded: HashMap<Query, Solution>,
    /// Set for each query that no further frame needs, so that work on it can be abandoned.
    settled: Arc<[AtomicBool]>,
    /// A search's one deadline. It starts with the first work that no journal has recorded, so
    /// that every resumed run gets further.
    shared: OnceLock<Watch>,
}

impl<'a> Solver<'a> {
    pub fn new(task: &'a Task, records: &[Vec<u8>]) -> Self {
        let mut recorded: HashMap<Query, Solution> = HashMap::new();
        for record in records {
            let mut reader = Reader(record);
            recorded.extend(std::iter::from_fn(|| read_entry(&mut reader).ok()));
        }
        let settled = (0..=task.selected.len()).map(|_| AtomicBool::new(false)).collect();
        Self { task, recorded, settled, shared: OnceLock::new() }
    }

    pub fn settle(&self, query: usize) {
        self.settled[query].store(true, Ordering::Relaxed);
    }

    pub fn is_settled(&self, query: usize) -> bool {
        self.settled[query].load(Ordering::Relaxed)
    }

    /// The watch for the next phase of `query`, or else of new work.
    pub fn watch(&self, query: Option<Query>) -> Watch {
        if query.is_some_and(|query| self.recorded.contains_key(&query)) {
            Watch::new(None, self.task.memory)
        } else if self.task.class.is_some() {
            *self.shared.get_or_init(|| self.task.watch())
        } else {
            self.task.watch()
        }
    }

    /// Fails once `watch` says stop or `query` is no longer needed.
    fn poll(&self, watch: Watch, query: usize) -> impl Fn() -> Result<(), Error> + 'static {
        let settled: Arc<[AtomicBool]> = Arc::clone(&self.settled);
        move || {
            if settled[0].load(Ordering::Relaxed) || settled[query].load(Ordering::Relaxed) {
                return Err(Error::Stopped("an earlier frame gave the answer".into()));
            }
            watch.check()
        }
    }

    fn metered<R>(
        &self,
        query: Query,
        work: impl FnOnce(&Meter) -> Result<R, murphy_checker::Error>,
    ) -> Result<R, Error> {
        self.task.metered(self.poll(self.watch(Some(query)), query.1), work)
    }

    /// Decides `frame`, with its properties on `jobs` threads.
    pub fn visit(&self, position: u64, frame: Frame, jobs: usize) -> Result<Visit, Error> {
        let (tree, query) = (&self.task.theory.tree, (position, 0));
        let circuit = self.metered(query, |meter| {
            Ok(Interpreter::new(tree, &frame, meter)?.encode_axioms()?.circuit)
        });
        let solved = circuit
            .as_ref()
            .map_err(Error::clone)
            .and_then(|circuit| self.solve(query, &frame, circuit, None));
        let axioms: Solution = or_unknown(solved)?;
        let properties = in_parallel(self.task.selected.len(), jobs, |index| {
            match (&axioms.outcome, &circuit) {
                (Outcome::Found(model), Ok(circuit)) if !self.is_settled(index + 1) => {
                    let solved = self.refute((position, index + 1), &frame, circuit, model);
                    or_unknown(solved).map(Some)
                }
                _ => Ok(None),
            }
        });
        Ok(Visit { frame, axioms, properties: properties.into_iter().collect::<Result<_, _>>()? })
    }

    /// Looks for a countermodel, and tries the axioms' `model` first.
    fn refute(
        &self,
        query: Query,
        frame: &Frame,
        axioms: &Circuit,
        model: &[Truth],
    ) -> Result<Solution, Error> {
        let (tree, property) = (&self.task.theory.tree, &self.task.property(query.1 - 1).1);
        let fails: bool = self.metered(query, |meter| {
            let mut evaluator = Interpreter::new(tree, frame, meter)?;
            evaluator.valuation = Some(model);
            Ok(evaluator.table(property)?.values.contains(&kernel::F))
        })?;
        if fails {
            return Ok(Solution::new(Outcome::Found(model.into())));
        }
        let circuit: Circuit = self.metered(query, |meter| {
            let mut encoder = Interpreter::new(tree, frame, meter)?;
            encoder.circuit = axioms.clone();
            encoder.encode_failure(property)
        })?;
        self.solve(query, frame, &circuit, Some(property))
    }

    fn solve(
        &self,
        query: Query,
        frame: &Frame,
        circuit: &Circuit,
        property: Option<&Formula>,
    ) -> Result<Solution, Error> {
        let (variables, clauses) =
            (circuit.variables as usize, sat::split(&circuit.clauses).count());
        if let Some(recorded) = self.recorded.get(&query)
            && self.confirms(query, frame, circuit, property, &recorded.outcome)
        {
            return Ok(Solution { variables, clauses, ..recorded.clone() });
        }
        let budget: u64 = self.task.options.max_decisions;
        let mut effort = Effort { max_decisions: Some(budget), decisions: 0 };
        let poll = self.poll(self.watch(None), query.1);
        let outcome: Outcome = match sat::solve(&circuit.clauses, &mut effort, move |_| poll()) {
            Ok(Solved::Unsatisfiable(proof)) => Outcome::Refuted(proof),
            Ok(Solved::Satisfiable(assignment)) => {
                let starts = frame.cells(&self.task.theory.tree, &Meter::new(&self.task.limits))?;
                Outcome::Found(decode(circuit, starts[starts.len() - 1], &assignment))
            }
            Ok(Solved::OutOfDecisions) => {
                Outcome::Unknown(format!("the limit of {budget} decisions was reached"))
            }
            Err(Error::Stopped(reason)) => Outcome::Unknown(reason),
            Err(error) => return Err(error),
        };
        Ok(Solution { outcome, decisions: effort.decisions, variables, clauses, resumed: false })
    }

    /// Whether the kernel accepts what a journal recorded.
    fn confirms(
        &self,
        query: Query,
        frame: &Frame,
        circuit: &Circuit,
        property: Option<&Formula>,
        outcome: &Outcome,
    ) -> bool {
        match outcome {
            Outcome::Refuted(proof) => {
                lrat::refute(&circuit.clauses, proof, &self.task.limits).is_ok()
            }
            Outcome::Found(valuation) => {
                let confirmed = self.metered(query, |meter| {
                    let mut evaluator =
                        Interpreter::new(&self.task.theory.tree, frame, meter)?.model(valuation)?;
                    let table = property.map(|property| evaluator.table(property)).transpose()?;
                    Ok(table.is_none_or(|table| table.values.contains(&kernel::F)))
                });
                confirmed == Ok(true)
            }
            Outcome::Unknown(_) => false,
        }
    }
}

/// A budget that ran out is an outcome, not an error.
fn or_unknown(solved: Result<Solution, Error>) -> Result<Solution, Error> {
    match solved {
        Err(Error::Stopped(reason)) => Ok(Solution::new(Outcome::Unknown(reason))),
        other => other,
    }
}

fn read_entry(reader: &mut Reader) -> murphy_formats::Result<(Query, Solution)> {
    let query: Query = (reader.u64()?, reader.u32()? as usize);
    let (decisions, kind, bytes) = (reader.u64()?, reader.u64()?, reader.block()?);
    let outcome: Outcome = match kind {
        0 => Outcome::Found(kernel::read_valuation(bytes)?.1),
        _ => Outcome::Refuted(bytes.into()),
    };
    Ok((query, Solution { decisions, resumed: true, ..Solution::new(outcome) }))
}

/// The valuation in a solver's assignment. A cell that no formula constrains is `f`.
fn decode(circuit: &Circuit, cells: usize, assignment: &[bool]) -> Vec<Truth> {
    let mut used: Vec<bool> = vec![false; circuit.variables as usize + 1];
    // The first clauses only fix the constant and tie each cell's two variables together.
    for literal in sat::split(&circuit.clauses).skip(1 + cells).flatten() {
        used[literal.unsigned_abs() as usize] = true;
    }
    let truth = |cell: usize| {
        let [valid, truth] = kernel::cell(cell).map(|variable| variable as usize);
        match (assignment[valid] && (used[valid] || used[truth]), assignment[truth]) {
            (false, _) => Truth::False,
            (true, false) => Truth::Both,
            (true, true) => Truth::True,
        }
    };
    (0..cells).map(truth).collect()
}
