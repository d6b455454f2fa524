//! Deciding an implication by unit propagation, or else with CaDiCaL.

use murphy_checker::base::meter::Meter;
use murphy_checker::rules::aig::{Clauses, Implication};
use murphy_checker::semantics::aig::Graph;
use murphy_formats::aiger::Signal;

use crate::Error;
use crate::sat::{self, Effort, Solved};

/// What the solver found, which nothing has checked yet.
pub(super) enum Decision {
    /// A refutation of the implication's clauses, in binary LRAT.
    Holds(Vec<u8>),
    Fails(Valuation),
}

/// A value for each node of a graph.
pub(super) struct Valuation(Vec<bool>);

impl Valuation {
    pub fn is_true(&self, signal: Signal) -> bool {
        self.0[signal.variable()] != signal.is_negated()
    }

    pub fn bits(&self, signals: &[Signal]) -> Vec<bool> {
        signals.iter().map(|&signal| self.is_true(signal)).collect()
    }

    /// The position of the first of these that is false.
    pub fn first_false(&self, signals: &[Signal]) -> Option<usize> {
        signals.iter().position(|&signal| !self.is_true(signal))
    }
}

/// Decides `implication`, for as long as `effort` and `poll` allow.
pub(super) fn decide(
    graph: &Graph,
    implication: &Implication,
    meter: &Meter,
    mut effort: Effort,
    poll: impl Fn() -> Result<(), Error> + 'static,
) -> Result<Decision, Error> {
    let Clauses { literals, variables } = implication.clauses(graph, meter)?;
    // The obligations of a large circuit are often as easy as this.
    if let Some(proof) = sat::refute_by_propagation(&literals) {
        return Ok(Decision::Holds(proof));
    }
    let values: Vec<bool> = match sat::solve(&literals, &mut effort, move |_| poll())? {
        Solved::Unsatisfiable(proof) => return Ok(Decision::Holds(proof)),
        Solved::Satisfiable(values) => values,
        Solved::OutOfDecisions => return Err(Error::Stopped("the solver gave up".into())),
    };
    // A free node that no clause mentions has the variable 0, which is false. The gates are
    // evaluated, so that those outside the clauses have their values too.
    let mut valuation = Valuation(Vec::with_capacity(graph.nodes()));
    for (node, &variable) in variables.iter().enumerate() {
        let value: bool = match graph.gate(node) {
            Some(operands) => operands.into_iter().all(|operand| valuation.is_true(operand)),
            None => values[variable as usize],
        };
        valuation.0.push(value);
    }
    Ok(Decision::Fails(valuation))
}
