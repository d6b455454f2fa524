//! The target for theories.

use std::mem;

use murphy_checker::Error;
use murphy_checker::base::intern::Map;
use murphy_checker::semantics::theory::{self, Circuit, Frame, Interpreter, Meter};
use murphy_formats::theory::{Class, TheoryQuestion, Truth};

use super::Dice;

/// The frames for a theory that declares none.
const CLASS: Class = Class { points: 2, values: 2, stages: 2, quorums: 2 };

/// Reads a theory. In one valuation, the evaluator and the encoder must agree on each formula.
pub fn run(input: &[u8]) -> Result<(), Error> {
    let question = TheoryQuestion { source: super::source(input), ..TheoryQuestion::default() };
    let (mut theory, limits) = (question.theory("input")?, super::limits());
    let (meter, mut last) = (Meter::new(&limits), None::<Frame>);
    theory::each_frame(&theory, theory.points.is_empty().then_some(CLASS), &meter, &mut |frame| {
        last = Some(frame);
        Ok(true)
    })?;
    let frame: Frame = last.expect("there is always a frame");
    let cells: usize = frame.cells(&theory, &meter)?.pop().expect("the total comes last");
    let mut dice = Dice(0);
    let valuation: Vec<Truth> =
        (0..cells).map(|_| [Truth::False, Truth::Both, Truth::True][dice.below(3)]).collect();
    let axioms = mem::take(&mut theory.axioms);
    for formula in axioms.into_iter().chain(mem::take(&mut theory.properties)) {
        theory.axioms = vec![formula];
        let circuit: Circuit = Interpreter::new(&theory, &frame, &meter)?.encode_axioms()?.circuit;
        let valid: bool = match Interpreter::new(&theory, &frame, &meter)?.model(&valuation) {
            Ok(_) => true,
            Err(Error::Rejected(_)) => false,
            Err(limit) => return Err(limit),
        };
        assert_eq!(admits(&circuit, &valuation), valid, "they differ on {}", theory.axioms[0].0);
    }
    Ok(())
}

/// Whether the clauses hold in the valuation. Gates are defined in order, so one pass decides.
fn admits(circuit: &Circuit, valuation: &[Truth]) -> bool {
    let mut values: Map<i32, bool> = Map::default();
    for (cell, &truth) in valuation.iter().enumerate() {
        let bits: [bool; 2] = [truth != Truth::False, truth == Truth::True];
        values.extend(theory::cell(cell).into_iter().zip(bits));
    }
    circuit.clauses.split_inclusive(|&literal| literal == 0).all(|clause| {
        let not_false = |literal: &&i32| values.get(&literal.abs()) != Some(&(**literal < 0));
        let open: Vec<&i32> = clause[..clause.len() - 1].iter().filter(not_false).collect();
        if let [unit] = open[..] {
            values.insert(unit.abs(), *unit > 0);
        }
        !open.is_empty()
    })
}
