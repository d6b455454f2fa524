//! Finding the hints that a FRAT or DPR proof leaves out. None of this is trusted.
//!
//! A first pass adds and deletes the clauses until unit propagation finds a conflict. A second
//! undoes the steps from the last, and justifies only the lemmas that something later rests on.
//!
//! A literal that propagation finds with nothing supposed is a *fact*. Each fact becomes a lemma of
//! its own, so that it is derived once however many lemmas use it, and outlives the deletion of its
//! reason. Solvers rely on that. A few proofs rely on the opposite, and set a variable afresh once
//! its unit clause is deleted. Those get a second, slower attempt that keeps no facts.

mod justify;
mod outline;
mod propagator;

use murphy_formats::lrat::Dialect;

use super::diagnose::show;
use super::failure::Failure;
use super::renaming::Renaming;
use super::source::{Formula, Refutation};
use crate::base::watch::Watch;
use crate::encode::lrat::{ClauseId, Hint, Trace, Unused};
use justify::{Core, Use};
pub use outline::{ClauseIndex, Outline};
use outline::{Origin, Step};
use propagator::{Conflict, Literal, Propagated, Propagator};

/// A proof to elaborate.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub formula: &'a Formula,
    pub outline: &'a Outline,
    /// What the outline's literals stand for.
    pub renaming: &'a Renaming,
    /// Whether a lemma's repeated first literal begins a witness.
    pub dialect: Dialect,
    pub watch: Watch,
}

impl Task<'_> {
    /// The trimmed proof with all its hints, which the kernel has not seen yet.
    pub fn elaborate(self) -> Result<Refutation, Failure> {
        let mut first = Elaboration::new(self, true);
        match first.run() {
            Err(Failure::BadProof(_)) if first.was_stopped_by_fact => {
                drop(first);
                Elaboration::new(self, false).run()
            }
            result => result,
        }
    }

    /// The clause and the witness of an entry of the outline.
    fn parts(&self, clause: ClauseIndex) -> (&[i32], &[i32]) {
        let literals: &[i32] = self.outline.literals(clause);
        match self.outline.origin(clause) {
            Origin::Premise(_) => (literals, &[]),
            Origin::Lemma(_) => self.dialect.split(literals),
        }
    }
}

/// What the first pass did, for the second to undo.
#[derive(Clone, Copy)]
enum Event {
    Step(Step),
    /// The last literal on the trail became the clause `unit`. It had followed from `reason`.
    Fact {
        unit: ClauseIndex,
        reason: ClauseIndex,
    },
}

/// A line of the elaborated proof.
struct Line {
    clause: ClauseIndex,
    /// It is empty for a lemma that follows by unit propagation. Otherwise the pivot comes first.
    witness: Box<[Literal]>,
    hints: Box<[Use]>,
}

struct Elaboration<'a> {
    task: Task<'a>,
    keeps_facts: bool,
    propagator: Propagator,
    /// If no facts are kept, the unit clauses, with which each propagation must then begin.
    units: Vec<ClauseIndex>,
    events: Vec<Event>,
    /// Whether a lemma failed that would set a fact afresh, after something was deleted.
    was_stopped_by_fact: bool,
}

impl<'a> Elaboration<'a> {
    fn new(task: Task<'a>, keeps_facts: bool) -> Self {
        Self {
            task,
            keeps_facts,
            propagator: Propagator::new(task.renaming.variables()),
            units: Vec::new(),
            events: Vec::new(),
            was_stopped_by_fact: false,
        }
    }

    fn run(&mut self) -> Result<Refutation, Failure> {
        self.store_clauses()?;
        let Some(conflict) = self.go_forward()? else {
            return Err(Failure::no_conflict(self.task.outline.empty_step));
        };
        let chain: Vec<ClauseIndex> = self.propagator.explain(conflict, &[]);
        let facts = self.events.iter().filter(|event| matches!(event, Event::Fact { .. })).count();
        self.propagator.take_back(facts);
        self.propagator.sweep();

        let empty: ClauseIndex = self.propagator.store(&[]);
        let mut core = Core::new(self.propagator.stored());
        let hints: Vec<Use> = core.rest_on(chain, &self.propagator);
        let mut lines = vec![Line { clause: empty, witness: Box::default(), hints: hints.into() }];
        while let Some(event) = self.events.pop() {
            self.task.watch.check()?;
            lines.extend(self.undo(event, &mut core)?);
        }
        self.write(lines)
    }

    /// Gives the propagator every clause, under the index that it has in the outline.
    fn store_clauses(&mut self) -> Result<(), Failure> {
        for clause in self.task.outline.clauses() {
            self.task.watch.check()?;
            let literals: Vec<Literal> = distinct(self.task.parts(clause).0);
            self.propagator.store(&literals);
            if literals.len() == 1 && !self.keeps_facts {
                self.units.push(clause);
            }
        }
        Ok(())
    }

    /// Takes the steps as far as the first conflict, if there is one.
    fn go_forward(&mut self) -> Result<Option<Conflict>, Failure> {
        let outline: &Outline = self.task.outline;
        let is_premise =
            |&clause: &ClauseIndex| matches!(outline.origin(clause), Origin::Premise(_));
        for premise in outline.clauses().filter(is_premise) {
            if let Err(conflict) = self.add(premise) {
                return Ok(Some(conflict));
            }
        }
        for &step in &outline.steps {
            self.task.watch.check()?;
            self.events.push(Event::Step(step));
            match step {
                Step::Delete(clause) => self.propagator.detach(clause),
                Step::Add(lemma) => {
                    if let Err(conflict) = self.add(lemma) {
                        return Ok(Some(conflict));
                    }
                }
            }
        }
        Ok(self.propagate().err())
    }

    fn add(&mut self, clause: ClauseIndex) -> Propagated {
        self.propagator.attach(clause);
        if !self.keeps_facts {
            return Ok(());
        }
        let known: usize = self.propagator.trail().len();
        self.propagator.examine(clause)?;
        self.propagator.propagate()?;
        for place in known..self.propagator.trail().len() {
            let literal: Literal = self.propagator.trail()[place];
            let reason = self.propagator.reason(literal).expect("nothing is supposed");
            let unit: ClauseIndex = self.propagator.restate(literal);
            self.events.push(Event::Fact { unit, reason });
        }
        Ok(())
    }

    fn propagate(&mut self) -> Propagated {
        self.propagator.follow(&self.units)?;
        self.propagator.propagate()
    }

    /// Undoes an event, and gives its line if it added a clause that is needed.
    fn undo(&mut self, event: Event, core: &mut Core) -> Result<Option<Line>, Failure> {
        match event {
            Event::Step(Step::Delete(clause)) => {
                self.propagator.attach(clause);
                Ok(None)
            }
            Event::Step(Step::Add(lemma)) => {
                self.propagator.detach(lemma);
                core.needs(lemma).then(|| self.justify(lemma, core)).transpose()
            }
            Event::Fact { unit, reason } => {
                self.propagator.detach(unit);
                self.propagator.take_back(self.propagator.trail().len() - 1);
                Ok(core.needs(unit).then(|| self.justify_fact(unit, reason, core)))
            }
        }
    }

    /// The other literals of the reason are false by earlier facts.
    fn justify_fact(&self, unit: ClauseIndex, reason: ClauseIndex, core: &mut Core) -> Line {
        let propagator: &Propagator = &self.propagator;
        let others = propagator.literals(reason).iter().filter(|&&it| propagator.is_false(it));
        let earlier = others.filter_map(|&literal| propagator.reason(literal));
        let hints: Vec<Use> = core.rest_on(earlier.chain([reason]).collect(), propagator);
        Line { clause: unit, witness: Box::default(), hints: hints.into() }
    }

    fn justify(&mut self, lemma: ClauseIndex, core: &mut Core) -> Result<Line, Failure> {
        let facts: usize = self.propagator.trail().len();
        let line: Option<Line> = self.find_line(lemma, core)?;
        self.propagator.take_back(facts);
        line.ok_or_else(|| self.bad_lemma(lemma))
    }

    fn find_line(&mut self, lemma: ClauseIndex, core: &mut Core) -> Result<Option<Line>, Failure> {
        let task: Task = self.task;
        let literals: Vec<Literal> = self.propagator.literals(lemma).to_vec();
        let propagated = (self.propagator.suppose_false(&literals))
            .and_then(|()| self.propagator.follow(task.outline.hints(lemma)))
            .and_then(|()| self.propagate());
        if let Err(conflict) = propagated {
            let chain: Vec<ClauseIndex> = self.propagator.explain(conflict, &literals);
            let hints: Vec<Use> = core.rest_on(chain, &self.propagator);
            return Ok(Some(Line { clause: lemma, witness: Box::default(), hints: hints.into() }));
        }
        // Like the formats' own checkers, this tries RAT on each literal if no witness is given.
        let witnesses: Vec<&[i32]> = match task.parts(lemma) {
            (clause, []) => clause.chunks(1).collect(),
            (_, given) => vec![given],
        };
        for given in witnesses {
            let mut witness: Vec<Literal> = distinct(given);
            let found = core.rest_on_witness(&literals, &witness, &mut self.propagator, task.watch);
            if let Some(hints) = found? {
                witness.sort_by_key(|&literal| literal != Literal::new(given[0]));
                let (witness, hints) = (witness.into(), hints.into());
                return Ok(Some(Line { clause: lemma, witness, hints }));
            }
        }
        Ok(None)
    }

    fn bad_lemma(&mut self, lemma: ClauseIndex) -> Failure {
        let Task { outline, renaming, .. } = self.task;
        let written: &[i32] = outline.literals(lemma);
        let is_deletion = |event: &Event| matches!(event, Event::Step(Step::Delete(_)));
        self.was_stopped_by_fact = self.events.iter().any(is_deletion)
            && written.iter().any(|&literal| self.propagator.is_false(Literal::new(literal)));

        let Origin::Lemma(step) = outline.origin(lemma) else { unreachable!("a step added it") };
        let rule: &str = if self.task.parts(lemma).1.is_empty() { "RAT" } else { "its witness" };
        let written: Vec<i32> = written.iter().map(|&dense| renaming.original(dense)).collect();
        Failure::BadProof(format!(
            "step {step} of the proof: the lemma {} follows neither by unit propagation nor by {rule}",
            show(&written)
        ))
    }

    /// Writes lines that were found from the last to the first.
    fn write(&self, lines: Vec<Line>) -> Result<Refutation, Failure> {
        let Task { formula, outline, renaming, watch, .. } = self.task;
        let mut ids: Vec<ClauseId> = vec![0; self.propagator.stored()];
        for clause in outline.clauses() {
            if let Origin::Premise(id) = outline.origin(clause) {
                ids[clause.position()] = id;
            }
        }
        let mut trace = Trace::new(formula.count as usize);
        let mut dialect = Dialect::Lrat;
        for Line { clause, witness, hints } in lines.into_iter().rev() {
            watch.check()?;
            let mut literals: Vec<Literal> = self.propagator.literals(clause).to_vec();
            // Most facts only restate a unit clause, which can stand for them.
            if let [only] = *hints
                && witness.is_empty()
                && self.propagator.literals(only.clause) == literals
            {
                ids[clause.position()] = ids[only.clause.position()];
                continue;
            }
            if let Some(&pivot) = witness.first() {
                literals.sort_by_key(|&literal| literal != pivot);
            }
            if witness.len() > 1 {
                dialect = Dialect::Lpr;
                literals.extend(witness);
            }
            let literals: Vec<i32> =
                literals.iter().map(|literal| renaming.original(literal.dimacs())).collect();
            let id: ClauseId = trace.add(&literals, in_order(&hints, &ids));
            ids[clause.position()] = id;
        }
        let proof: Vec<u8> =
            trace.trimmed(Unused::Delete).expect("the last line is the empty clause");
        Ok(Refutation { dialect, proof })
    }
}

/// Hints by their ids. The candidates ascend, each with its group, as some other checkers require.
fn in_order(hints: &[Use], ids: &[ClauseId]) -> Vec<Hint> {
    let mut groups: Vec<&[Use]> = hints.chunk_by(|_, next| !next.is_candidate).collect();
    groups.sort_by_key(|group| ids[group[0].clause.position()]);
    let by_id =
        |&Use { clause, is_candidate }| Hint { clause: ids[clause.position()], is_candidate };
    groups.into_iter().flatten().map(by_id).collect()
}

/// The distinct literals of a list, in order.
fn distinct(literals: &[i32]) -> Vec<Literal> {
    let mut literals: Vec<Literal> = literals.iter().copied().map(Literal::new).collect();
    literals.sort_unstable();
    literals.dedup();
    literals
}
