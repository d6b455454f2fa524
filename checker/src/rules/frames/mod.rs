//! The frames rule: which of a question's frames have a model of a theory, or a countermodel.
//!
//! A *model* is a valuation in which no axiom is `f` at any context. A *countermodel* is a model in
//! which the property is `f` at some context. The rule establishes one of two things.
//!
//! - [`require_witness`]: a given frame has a model, or a countermodel.
//! - [`require_none`]: no frame has one, among all the frames or among the first so many.
//!
//! # Why it is sound
//!
//! The checker lists the frames itself (see `class`), so the evidence cannot leave one out or put
//! another in its place. A witness is a valuation, and the checker evaluates the formulas in it.
//!
//! That a frame has none is shown by an LRAT refutation of clauses that the checker builds. Every
//! valuation extends to an assignment that satisfies the gates of a [`Circuit`], and in which each
//! entry of a table has the bits of its formula's value. So a model satisfies the
//! [`axiom_clauses`], and a countermodel satisfies the [`failure_clauses`]. A countermodel is a
//! model, so a refutation of either list excludes it.
//!
//! # Example
//!
//! Take one point, `axiom A: TF(P)` and `property G: T(P ∨ ¬P)`. The one cell has the variables 2
//! and 3, and gate 4 is (2 ∧ ¬3), which says that P is `b`. The axiom adds the clause (¬4). The
//! property is `f` only where P is `b`, which adds (4). These two clash, so there is no
//! countermodel.

mod class;
mod costs;
mod evidence;
mod families;
mod renaming;

use std::collections::BTreeSet;

use murphy_formats::dimacs::Literal;
use murphy_formats::theory::{Formula, Truth, Valuation};
use murphy_formats::{Error, Result, reject, require};

pub use class::frames;
pub use evidence::{FrameEvidence, ListedFrame, Refutation};

use crate::base::limits::Limits;
use crate::rules::lrat;
use crate::semantics::theory::{Circuit, FramedTheory, TheoryInterpreter, TruthBits};

/// Establishes that `witness` is a model in its frame, and a countermodel if there is a `property`.
pub fn require_witness(
    evidence: &mut FrameEvidence,
    witness: &Valuation,
    property: Option<&Formula>,
) -> Result {
    while let Some(listed) = evidence.next_frame()? {
        if listed.position == witness.position {
            return require_witness_in(evidence, &listed, witness, property);
        }
    }
    reject_position(evidence)
}

/// Establishes that no frame has a countermodel to `property` or, without one, a model. With `end`
/// that is said only of the frames before that position, which must exist.
///
/// It also establishes that `model`, if given, is a model in one of those frames.
pub fn require_none(
    evidence: &mut FrameEvidence,
    property: Option<&Formula>,
    end: Option<u64>,
    model: Option<&Valuation>,
    limits: &Limits,
) -> Result {
    while Some(evidence.frames_listed()) != end {
        let Some(listed) = evidence.next_frame()? else {
            if end.is_some() {
                return reject_position(evidence);
            }
            break;
        };
        if let Some(model) = model.filter(|model| model.position == listed.position) {
            require_witness_in(evidence, &listed, model, None)?;
        }
        let Refutation { circuit, proof } = evidence.next_refutation(&listed, property)?;
        let share = costs::share_of_limits(limits, proof.len(), evidence.bytes());
        lrat::refute(circuit.clauses(), proof, &share).map_err(|error| locate(error, &listed))?;
    }
    if model.is_some_and(|model| model.position >= evidence.frames_listed()) {
        return reject_position(evidence);
    }
    Ok(())
}

fn require_witness_in(
    evidence: &FrameEvidence,
    listed: &ListedFrame,
    witness: &Valuation,
    property: Option<&Formula>,
) -> Result {
    let framed = evidence.theory_in(listed)?;
    let checked = match property {
        Some(property) => require_countermodel(&framed, &witness.cells, property),
        None => require_model(&framed, &witness.cells),
    };
    checked.map_err(|error| locate(error, listed))
}

/// Requires that no axiom is `f` at any context.
pub fn require_model(framed: &FramedTheory, valuation: &[Truth]) -> Result {
    let mut evaluator = TheoryInterpreter::evaluator(framed, valuation)?;
    for axiom in &framed.theory.axioms {
        let fails = evaluator.table(&axiom.formula)?.entries().contains(&TruthBits::F);
        require!(!fails, "the axiom {} is not valid in the valuation", axiom.label);
    }
    Ok(())
}

/// Requires a model in which `property` is `f` at some context.
pub fn require_countermodel(
    framed: &FramedTheory,
    valuation: &[Truth],
    property: &Formula,
) -> Result {
    require_model(framed, valuation)?;
    let table = TheoryInterpreter::evaluator(framed, valuation)?.table(property)?;
    let fails = table.entries().contains(&TruthBits::F);
    require!(fails, "the property is valid in the valuation, which is no countermodel");
    Ok(())
}

/// Clauses that every model satisfies: each axiom is valid at each context.
pub fn axiom_clauses(framed: &FramedTheory) -> Result<Circuit> {
    let inputs = Circuit::with_cells(framed.cell_count());
    inputs.require_within(framed.allowance)?;
    let mut encoder = TheoryInterpreter::encoder(framed, inputs);
    for axiom in &framed.theory.axioms {
        for entry in encoder.table(&axiom.formula)?.entries() {
            encoder.circuit().add_clause([entry.valid]);
        }
        encoder.circuit().require_within(framed.allowance)?;
    }
    Ok(encoder.into_circuit())
}

/// Clauses that every countermodel satisfies: those of the `axioms`, and that `property` is not
/// valid at some context.
pub fn failure_clauses(
    framed: &FramedTheory,
    axioms: Circuit,
    property: &Formula,
) -> Result<Circuit> {
    let mut encoder = TheoryInterpreter::encoder(framed, axioms);
    let table = encoder.table(property)?;
    let failures: BTreeSet<Literal> = table.entries().iter().map(|entry| !entry.valid).collect();
    encoder.circuit().add_clause(failures);
    Ok(encoder.into_circuit())
}

fn reject_position(evidence: &FrameEvidence) -> Result {
    reject!("the position is beyond the {} frames asked about", evidence.frames_listed())
}

/// Names the frame in a rejection.
fn locate(error: Error, listed: &ListedFrame) -> Error {
    let Error::Rejected(reason) = error else { return error };
    Error::Rejected(format!("frame {}: {reason}", listed.position))
}
