//! The trace rule: a property is violated if the checker simulates a run that ends where it is true.
//! That is the definition, so the rule only has to test each condition on a run.
//!
//! The evidence is bits, the lowest of each byte first: one for each latch in the first state, and
//! then one for each input in each state. There are no spare bytes, and the spare bits are 0.
//!
//! # Example
//!
//! A latch is reset to 0, takes the value of the only input, and is the bad state. The byte `0b010`
//! gives the latch 0, and the input 1 and then 0. That is a violation at length 1.

use murphy_formats::aiger::{Aig, Signal};
use murphy_formats::{Result, reject, require};

use crate::base::meter::Meter;
use crate::semantics::aig::Graph;

/// Checks that `bits` are a run of this `length`, and gives those of the `asked` properties that it
/// violates. There is at least one.
pub fn violated(
    aig: &Aig,
    asked: &[usize],
    length: u64,
    bits: &[u8],
    meter: &Meter,
) -> Result<Vec<usize>> {
    let input_bits = length.saturating_add(1).saturating_mul(aig.inputs as u64);
    let bytes = input_bits.saturating_add(aig.latches.len() as u64).div_ceil(u8::BITS.into());
    require!(bits.len() as u64 == bytes, "the trace does not have the bits of its length");
    let each_bit = |&byte: &u8| (0..u8::BITS).map(move |place| byte.wrapping_shr(place) & 1 == 1);
    let mut values = bits.iter().flat_map(each_bit).map(Signal::constant);

    // Every value is a constant, so the graph never grows.
    let mut graph = Graph::default();
    let first: Vec<Signal> = values.by_ref().take(aig.latches.len()).collect();
    let at_first = |variable: usize| match variable.checked_sub(aig.first_latch()) {
        Some(latch) => Some(first[latch]),
        None => values.next(),
    };
    let mut state = graph.snapshot(aig, at_first, meter)?;
    if let Some(latch) = first_untrue(&graph.resets(&state, |_| true)) {
        reject!("latch {latch} of the trace does not begin with its reset value");
    }
    for step in 0..=length {
        if step > 0 {
            let given = |variable: usize| state.next(variable).or_else(|| values.next());
            state = graph.snapshot(aig, given, meter)?;
        }
        if let Some(constraint) = first_untrue(&state.constraints()) {
            reject!("constraint {constraint} is false at step {step} of the trace");
        }
    }
    require!(values.all(|spare| spare == Signal::FALSE), "a spare bit of the trace is set");

    let safety = state.safety();
    let violated: Vec<usize> =
        asked.iter().copied().filter(|&property| safety[property] == Signal::FALSE).collect();
    require!(!violated.is_empty(), "the trace does not end in a bad state");
    Ok(violated)
}

fn first_untrue(values: &[Signal]) -> Option<usize> {
    values.iter().position(|&value| value != Signal::TRUE)
}
