//! Following an imported trace, to find where it ends or why it is invalid.

use std::collections::BTreeSet;

use murphy_checker::base::meter::Meter;
use murphy_checker::rules::aig::witness::reset_order;
use murphy_checker::semantics::aig::{Graph, Snapshot};
use murphy_formats::aiger::{Aig, Signal};

use super::failure::{Failure, State};
use super::trace::{Trace, Written};
use crate::Error;

/// The run up to the state in which the last of the claimed properties has been true, or the reason
/// that there is none. As in AIGER's own simulator, what comes after that state does not matter.
pub(super) fn follow(
    aig: &Aig,
    written: Written,
    meter: &Meter,
) -> Result<Result<Trace, Failure>, Error> {
    let latches: Vec<bool> = first_latches(aig, &written);
    let mut trace = Trace::new(latches, written.inputs, written.states);
    let mut awaited = BTreeSet::from_iter(written.claimed);
    let mut graph = Graph::default();
    let mut last: Option<Snapshot> = None;
    let mut end: Option<usize> = None;
    for (step, inputs) in trace.inputs().enumerate() {
        let given = |variable: usize| match (variable.checked_sub(aig.first_latch()), &last) {
            (None, _) => Some(Signal::constant(inputs[variable - 1])),
            (Some(latch), None) => Some(Signal::constant(trace.latches()[latch])),
            (Some(_), Some(before)) => before.next(variable),
        };
        let state: Snapshot = graph.snapshot(aig, given, meter)?;
        let first_false = |values: Vec<Signal>| values.iter().position(|&it| it == Signal::FALSE);
        if let Some(latch) = first_false(graph.resets(&state, |_| step == 0)) {
            let detail = format!("latch {latch} does not begin with its reset value");
            return Ok(Err(failure("reset", detail, step as u64, &state)));
        }
        if let Some(constraint) = first_false(state.constraints()) {
            let detail = format!("constraint {constraint} is false at step {step}");
            return Ok(Err(failure("constraint", detail, step as u64, &state)));
        }
        let safety: Vec<Signal> = state.safety();
        awaited.retain(|&property| safety[property] == Signal::TRUE);
        if awaited.is_empty() && safety.contains(&Signal::FALSE) {
            end = Some(step);
            break;
        }
        last = Some(state);
    }
    let Some(end) = end else {
        let detail: String = match awaited.first() {
            Some(&property) => format!("{} is true at no step", aig.property_name(property)),
            None => "no property is true at any step".into(),
        };
        let last: Snapshot = last.expect("a trace has a state");
        return Ok(Err(failure("bad", detail, trace.length(), &last)));
    };
    trace.truncate(end + 1);
    Ok(Ok(trace))
}

fn failure(obligation: &'static str, detail: String, step: u64, state: &Snapshot) -> Failure {
    let assignment = vec![State::new("model", step, state, |value| value == Signal::TRUE)];
    Failure { obligation, detail, assignment }
}

/// The latches of the first state. An `x` is the latch's reset value, or 0 if it has none.
fn first_latches(aig: &Aig, written: &Written) -> Vec<bool> {
    let mut values: Vec<bool> = vec![false; aig.variables()];
    values[1..aig.first_latch()].copy_from_slice(&written.inputs[..aig.inputs]);
    // Where resets form a cycle there is no right order, and the result is tested in any case.
    for variable in reset_order(aig).unwrap_or_else(|_| (0..aig.variables()).collect()) {
        let is_true = |signal: Signal| values[signal.variable()] != signal.is_negated();
        if let Some(operands) = aig.gate(variable) {
            values[variable] = operands.into_iter().all(is_true);
        } else if let Some(latch) = aig.latch(variable) {
            let given: Option<bool> = written.latches[variable - aig.first_latch()];
            values[variable] = given.unwrap_or_else(|| latch.reset.is_some_and(is_true));
        }
    }
    values[aig.first_latch()..aig.first_gate()].into()
}
