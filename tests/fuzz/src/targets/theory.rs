//! The target for theories.

use std::mem;

use murphy_checker::Error;
use murphy_checker::base::intern::Map;
use murphy_checker::rules::frames::{axiom_clauses, frames, require_model};
use murphy_checker::semantics::theory::{Allowance, Circuit, Frame, FramedTheory};
use murphy_checker::semantics::theory::{TruthBits, ValuationCell};
use murphy_formats::theory::{Class, TheoryQuestion, Truth};

use super::Dice;

/// The frames for a theory that declares none.
const CLASS: Class = Class { points: 2, values: 2, stages: 2, quorums: 2 };

/// Reads a theory. In one valuation, the evaluator and the encoder must agree on each formula.
pub fn run(input: &[u8]) -> Result<(), Error> {
    let question = TheoryQuestion { source: super::source(input), ..TheoryQuestion::default() };
    let (mut theory, limits) = (question.theory("input")?, super::limits());
    let allowance = Allowance::new(&limits);
    let class = theory.points.is_empty().then_some(CLASS);
    let frames = frames(&theory, class, &allowance)?.collect::<Result<Vec<Frame>, _>>()?;
    let frame: &Frame = frames.last().expect("there is always a frame");
    let cells: usize = FramedTheory::new(&theory, frame, &allowance)?.cell_count();
    let mut dice = Dice(0);
    let valuation: Vec<Truth> =
        (0..cells).map(|_| [Truth::False, Truth::Both, Truth::True][dice.below(3)]).collect();
    let axioms = mem::take(&mut theory.axioms);
    for formula in axioms.into_iter().chain(mem::take(&mut theory.properties)) {
        theory.axioms = vec![formula];
        let framed = FramedTheory::new(&theory, frame, &allowance)?;
        let circuit: Circuit = axiom_clauses(&framed)?;
        let valid: bool = match require_model(&framed, &valuation) {
            Ok(()) => true,
            Err(Error::Rejected(_)) => false,
            Err(limit) => return Err(limit),
        };
        assert_eq!(
            admits(&circuit, &valuation),
            valid,
            "they differ on {}",
            theory.axioms[0].label
        );
    }
    Ok(())
}

/// Whether the clauses hold in the valuation. Gates are defined in order, so one pass decides.
fn admits(circuit: &Circuit, valuation: &[Truth]) -> bool {
    let mut values: Map<i32, bool> = Map::default();
    for (cell, &truth) in valuation.iter().enumerate() {
        let bits: [bool; 2] = [truth != Truth::False, truth == Truth::True];
        let TruthBits { valid, is_true } = TruthBits::of_cell(ValuationCell(cell as u32));
        values.extend([valid.0, is_true.0].into_iter().zip(bits));
    }
    circuit.clauses().split_inclusive(|&literal| literal == 0).all(|clause| {
        let not_false = |literal: &&i32| values.get(&literal.abs()) != Some(&(**literal < 0));
        let open: Vec<&i32> = clause[..clause.len() - 1].iter().filter(not_false).collect();
        if let [unit] = open[..] {
            values.insert(unit.abs(), *unit > 0);
        }
        !open.is_empty()
    })
}
