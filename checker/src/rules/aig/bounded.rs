//! The bounded rule: no run of at most n states violates a property, if one implication holds.
//!
//! The circuit is unrolled into n states. Each latch of a later state is its next-state signal in
//! the one before. The implication assumes the resets in the first state. For each state it
//! concludes that, if the constraints were true so far, no property that is asked about is true.
//!
//! # Why it is sound
//!
//! Take a run of k ≤ n states that violates a property. Give the free variables of the first k
//! states the run's values, and the others any. The resets hold. The constraints hold in the first
//! k states, and the property is true in the last of them, so conclusion k is false. Nothing is
//! assumed of the later states, so it does not matter whether the constraints let the run go on.
//!
//! # Example
//!
//! A latch is reset to 0, is its own next value, and is the bad state. It is the constant false in
//! every state, so every conclusion is the constant true.

use murphy_formats::Result;
use murphy_formats::aiger::{Aig, Signal};

use super::Implication;
use crate::base::meter::{ITEM_BYTES, Meter};
use crate::semantics::aig::Graph;

/// The first states of every run.
pub struct Unrolling {
    /// The functions that the other fields name.
    pub graph: Graph,
    /// It has a conclusion for each state, in order.
    pub implication: Implication,
    /// The latches of the first state, and then the inputs of each: the order of a trace's bits.
    pub choices: Vec<Signal>,
}

impl Unrolling {
    /// Unrolls `aig` into so many `states`, at least one, for the `asked` properties.
    pub fn new(aig: &Aig, asked: &[usize], states: u64, meter: &Meter) -> Result<Self> {
        let mut graph = Graph::default();
        let constant_reset =
            |variable: usize| aig.latch(variable)?.reset.filter(|reset| reset.variable() == 0);
        let mut state = graph.snapshot(aig, constant_reset, meter)?;
        let assumed: Vec<Signal> = graph.resets(&state, |_| true);
        let mut choices: Vec<Signal> = state.latches().into();

        let mut concluded: Vec<Signal> = Vec::new();
        let mut is_run = Signal::TRUE;
        for step in 0..states {
            if step > 0 {
                state = graph.snapshot(aig, |variable| state.next(variable), meter)?;
            }
            meter.hold(ITEM_BYTES)?;
            choices.extend(state.inputs());
            let is_allowed = graph.all(state.constraints());
            is_run = graph.and(is_run, is_allowed);
            let safety = state.safety();
            let is_clear = graph.all(asked.iter().map(|&property| safety[property]));
            concluded.push(!graph.and(is_run, !is_clear));
        }
        let implication = Implication { name: "unrolling", assumed, concluded };
        Ok(Self { graph, implication, choices })
    }
}
