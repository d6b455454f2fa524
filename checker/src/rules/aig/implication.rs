//! An implication between signals, as clauses that have a model if it can fail.
//!
//! # Why a refutation proves it
//!
//! Suppose that some values of the graph's free variables make every assumption true and some
//! conclusion false. Give the variable of each node that node's value. Then the first clause holds,
//! as the constant is false, and so do the three of each gate. Each assumption's clause holds, and
//! the false conclusion satisfies the last. So the clauses have a model, and no refutation.

use murphy_formats::Result;
use murphy_formats::aiger::Signal;

use crate::base::meter::{ITEM_BYTES, Meter};
use crate::semantics::aig::Graph;

/// The number of a node that the clauses do not mention.
const UNUSED: i32 = 0;
/// A node that they will mention, before it has its number.
const USED: i32 = -1;
/// The numbers in the three clauses of a gate, with their closing zeros.
const NUMBERS_PER_GATE: usize = 10;
/// The memory of those clauses, here and in the store of the LRAT rule.
const BYTES_PER_GATE: usize = 5 * ITEM_BYTES;

/// Whenever all the assumptions are true, so are all the conclusions.
pub struct Implication {
    /// What a rejection calls it.
    pub name: &'static str,
    /// The assumptions.
    pub assumed: Vec<Signal>,
    /// The conclusions.
    pub concluded: Vec<Signal>,
}

/// The formula that says that an implication fails.
pub struct Clauses {
    /// Its literals, with a 0 after each clause.
    pub literals: Vec<i32>,
    /// The variable of each node of the graph, or 0 if it has none.
    pub variables: Vec<i32>,
}

impl Implication {
    /// The clauses, which mention only the nodes that the implication depends on.
    pub fn clauses(&self, graph: &Graph, meter: &Meter) -> Result<Clauses> {
        meter.spend(graph.nodes())?;
        let open = |signals: &[Signal]| -> Vec<Signal> {
            signals.iter().copied().filter(|&signal| signal != Signal::TRUE).collect()
        };
        let concluded = open(&self.concluded);
        let assumed = if concluded.is_empty() { Vec::new() } else { open(&self.assumed) };

        let mut variables: Vec<i32> = vec![UNUSED; graph.nodes()];
        for signal in assumed.iter().chain(&concluded).chain([&Signal::FALSE]) {
            variables[signal.variable()] = USED;
        }
        let mut gates: usize = 0;
        for node in (0..graph.nodes()).rev() {
            if variables[node] == USED
                && let Some([greater, lesser]) = graph.gate(node)
            {
                variables[greater.variable()] = USED;
                variables[lesser.variable()] = USED;
                gates = gates.strict_add(1);
            }
        }
        meter.borrow(gates.saturating_mul(BYTES_PER_GATE))?;
        for (variable, number) in variables.iter_mut().filter(|it| **it == USED).zip(1..i32::MAX) {
            *variable = number;
        }

        let literal = |signal: Signal| {
            let variable = variables[signal.variable()];
            if signal.is_negated() { variable.strict_neg() } else { variable }
        };
        let mut literals: Vec<i32> = Vec::with_capacity(gates.strict_mul(NUMBERS_PER_GATE));
        literals.extend([literal(Signal::TRUE), 0]);
        for node in (0..graph.nodes()).filter(|&node| variables[node] != UNUSED) {
            let Some([greater, lesser]) = graph.gate(node) else { continue };
            let gate = Signal::of(node);
            literals.extend([literal(!gate), literal(greater), 0]);
            literals.extend([literal(!gate), literal(lesser), 0]);
            literals.extend([literal(gate), literal(!greater), literal(!lesser), 0]);
        }
        for &assumption in &assumed {
            literals.extend([literal(assumption), 0]);
        }
        literals.extend(concluded.iter().map(|&conclusion| literal(!conclusion)));
        literals.push(0);
        Ok(Clauses { literals, variables })
    }
}
