//! Proving the obligations of a witness circuit, or finding the first that fails.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use murphy_checker::Limits;
use murphy_checker::base::meter::Meter;
use murphy_checker::rules::aig::Implication;
use murphy_checker::rules::aig::witness::{Both, Induction, Links, States, reset_order};
use murphy_checker::semantics::aig::Snapshot;
use murphy_formats::aiger::{Aig, Pair};
use murphy_formats::container::SectionKind;
use rustc_hash::FxHashSet;

use super::failure::{Failure, State};
use super::mapping::inputs_under_gates;
use super::solve::{Decision, Valuation, decide};
use crate::Error;
use crate::base::threads::in_parallel;
use crate::base::watch::Watch;
use crate::encode;
use crate::sat::Effort;

/// The obligations that are about the witness alone, so that no other mapping would help them.
const OF_THE_WITNESS_ALONE: [&str; 2] = ["base", "inductive"];

/// The evidence for a witness circuit, which nothing has checked yet.
pub(super) struct Proved {
    /// The sections after the model.
    pub evidence: Vec<(SectionKind, Vec<u8>)>,
    /// Why the mapping's equations were left out, if they were.
    pub needless: Option<Failure>,
}

/// A witness circuit with its model.
pub(super) struct Candidate<'a> {
    pub model: &'a Aig,
    pub witness: &'a Aig,
    pub limits: &'a Limits,
    pub watch: Watch,
}

impl Candidate<'_> {
    /// The evidence that it is a witness under `mapping`, or the reason that it is not.
    pub fn prove(&self, mapping: &[Pair]) -> Result<Result<Proved, Failure>, Error> {
        if let Err(cycle) = reset_order(self.witness) {
            let detail: String = cycle.to_string();
            return Ok(Err(Failure { obligation: "stratification", detail, assignment: vec![] }));
        }
        let whole: Vec<Pair> = [mapping, &inputs_under_gates(self.witness, mapping)].concat();
        let failure: Failure = match self.prove_under(&whole)? {
            Ok(proved) => return Ok(Ok(proved)),
            Err(failure) => failure,
        };
        // An equation that does not hold may be one that the proof can do without.
        let equations = FxHashSet::from_iter(Links::new(self.witness, mapping).equations);
        if equations.is_empty() || OF_THE_WITNESS_ALONE.contains(&failure.obligation) {
            return Ok(Err(failure));
        }
        let definitions = mapping.iter().copied().filter(|pair| !equations.contains(pair));
        Ok(match self.prove_under(&definitions.collect::<Vec<Pair>>())? {
            Ok(proved) => Ok(Proved { needless: Some(failure), ..proved }),
            Err(other) if OF_THE_WITNESS_ALONE.contains(&other.obligation) => Err(other),
            Err(_) => Err(failure),
        })
    }

    fn prove_under(&self, mapping: &[Pair]) -> Result<Result<Proved, Failure>, Error> {
        let Self { model, witness, limits, watch } = *self;
        let induction = Induction::new(model, witness, mapping, &Meter::new(limits))?;
        let Induction { graph, implications, .. } = &induction;

        // Only the first failure is told, so the obligations after one are given up.
        let first_failure = Arc::new(AtomicUsize::new(usize::MAX));
        let decisions = in_parallel(implications.len(), limits.jobs, |position| {
            let known = Arc::clone(&first_failure);
            let poll = move || match known.load(Relaxed) {
                failed if failed < position => Err(Error::Stopped("no longer needed".into())),
                _ => watch.check(),
            };
            poll()?;
            let meter = Meter::new(limits);
            let decision = decide(graph, &implications[position], &meter, Effort::default(), poll)?;
            if matches!(decision, Decision::Fails(_)) {
                first_failure.fetch_min(position, Relaxed);
            }
            Ok::<Decision, Error>(decision)
        });

        let mut evidence = vec![
            (SectionKind::Circuit, witness.encode()),
            (SectionKind::Mapping, encode::circuit::mapping(mapping)),
        ];
        // A failure decides the matter even if a limit left an earlier obligation open.
        let mut stopped: Option<Error> = None;
        for (implication, decision) in implications.iter().zip(decisions) {
            match decision {
                Ok(Decision::Holds(proof)) => evidence.push((SectionKind::Lrat, proof)),
                Ok(Decision::Fails(valuation)) => {
                    let links = Links::new(witness, mapping);
                    return Ok(Err(explain(&induction.states, &links, implication, &valuation)));
                }
                Err(error) => stopped = stopped.or(Some(error)),
            }
        }
        stopped.map_or(Ok(Ok(Proved { evidence, needless: None })), Err)
    }
}

/// Says which conclusion of `failed` is false, and in which states.
fn explain(states: &States, links: &Links, failed: &Implication, valuation: &Valuation) -> Failure {
    let States { now, then, stepped } = states;
    let state = |circuit, step, snapshot: &Snapshot| {
        State::new(circuit, step, snapshot, |signal| valuation.is_true(signal))
    };
    let both = |step, Both { model, witness }: &Both| {
        vec![state("model", step, model), state("witness", step, witness)]
    };
    let position = valuation.first_false(&failed.concluded);
    let position: usize = position.expect("a clause says that some conclusion is false");
    let (model, witness) = (now.model.aig, now.witness.aig);
    let (detail, assignment) = match failed.name {
        "reset" => {
            let what: String = unmet(witness, links, position, "does not have its reset value");
            (format!("the model is in a first state, but {what}"), both(0, now))
        }
        "transition" => {
            let what: String = unmet(witness, links, position, "does not have its next value");
            (format!("after a step of the model, {what}"), [both(0, now), both(1, then)].concat())
        }
        "safety" => {
            let name: String = model.property_name(position);
            (format!("the model's {name} is true, but no property of the witness is"), both(0, now))
        }
        "base" => {
            let name: String = witness.property_name(position);
            let first: State = state("witness", 0, &now.witness);
            (format!("the witness's {name} is true in a first state"), vec![first])
        }
        _ => {
            let name: String = witness.property_name(position);
            let steps = vec![state("witness", 0, &now.witness), state("witness", 1, stepped)];
            (format!("the witness's {name} is true one step after a good state"), steps)
        }
    };
    Failure { obligation: failed.name, detail, assignment }
}

/// The conclusion at a position of `reset` or `transition`. Those on latches come first, then those
/// on constraints, and then the equations.
fn unmet(witness: &Aig, links: &Links, position: usize, of_a_latch: &str) -> String {
    let defined = |latch: &usize| links.defines(witness.first_latch() + latch);
    let latches: Vec<usize> = (0..witness.latches.len()).filter(defined).collect();
    if let Some(latch) = latches.get(position) {
        return format!("the witness's latch {latch} {of_a_latch}");
    }
    let constraint: usize = position - latches.len();
    let Some(equation) = constraint.checked_sub(witness.constraints.len()) else {
        return format!("the witness's constraint {constraint} is false");
    };
    let Pair { witness, model } = links.equations[equation];
    format!(
        "the witness's literal {} differs from the model's {}, to which it is mapped",
        witness.0, model.0
    )
}
