//! Bounded model checking: a proof to a depth, or a shortest counterexample.
//!
//! The depth doubles up to the bound, so that a shallow bug is found early and a run that is stopped
//! has a proof to some depth. Once there is a counterexample, the search works down from it.

use murphy_checker::Limits;
use murphy_checker::base::meter::Meter;
use murphy_checker::rules::aig::bounded::Unrolling;
use murphy_formats::aiger::{Aig, Signal};

use super::solve::{Decision, decide};
use super::trace::Trace;
use crate::Error;
use crate::base::watch::Watch;
use crate::sat::Effort;

/// The decisions that may go into learning whether a circuit has any run, which is only a warning.
const DECISIONS_FOR_A_WARNING: u64 = 10_000;

/// A search for a violation of the `asked` properties, and what it has found so far.
pub(super) struct Search<'a> {
    aig: &'a Aig,
    asked: &'a [usize],
    limits: &'a Limits,
    watch: Watch,
    /// No run of so many states violates a property.
    pub clear_states: u64,
    /// The refutation that shows it, unless that number is 0.
    pub proof: Option<Vec<u8>>,
    /// The shortest counterexample.
    pub trace: Option<Trace>,
}

impl<'a> Search<'a> {
    pub fn new(aig: &'a Aig, asked: &'a [usize], limits: &'a Limits, watch: Watch) -> Self {
        Self { aig, asked, limits, watch, clear_states: 0, proof: None, trace: None }
    }

    /// Decides the runs of at most so many steps. What was found before an error stays.
    pub fn run(&mut self, events: u64) -> Result<(), Error> {
        let all_states: u64 = events.saturating_add(1);
        for halvings in (0..u64::BITS).rev() {
            let states: u64 = all_states.div_ceil(1 << halvings);
            if self.trace.is_none() && states > self.clear_states {
                self.probe(states)?;
            }
        }
        // A proof costs most just below the shortest counterexample, so few of those are tried.
        let mut stride: u64 = 1;
        while let Some(length) = self.trace.as_ref().map(Trace::length)
            && length > self.clear_states
        {
            let states: u64 = (length + 1).saturating_sub(stride).max(self.clear_states + 1);
            self.probe(states)?;
            stride = if self.clear_states == states { 1 } else { stride * 2 };
        }
        Ok(())
    }

    /// Finds a proof or a counterexample for the runs of at most so many states.
    fn probe(&mut self, states: u64) -> Result<(), Error> {
        let (meter, watch) = (Meter::new(self.limits), self.watch);
        watch.check()?;
        let Unrolling { graph, implication, choices } =
            Unrolling::new(self.aig, self.asked, states, &meter)?;
        match decide(&graph, &implication, &meter, Effort::default(), move || watch.check())? {
            Decision::Holds(proof) => (self.clear_states, self.proof) = (states, Some(proof)),
            Decision::Fails(valuation) => {
                let length = valuation.first_false(&implication.concluded);
                let length: usize = length.expect("a clause says that some conclusion is false");
                let (latches, inputs) = choices.split_at(self.aig.latches.len());
                let inputs: Vec<bool> = valuation.bits(&inputs[..(length + 1) * self.aig.inputs]);
                self.trace = Some(Trace::new(valuation.bits(latches), inputs, length + 1));
            }
        }
        Ok(())
    }
}

/// Whether a brief search shows that the resets and the constraints allow no first state.
pub(super) fn has_no_run(aig: &Aig, limits: &Limits, watch: Watch) -> bool {
    let has_reset_function =
        aig.latches.iter().any(|latch| latch.reset.is_some_and(|reset| reset.variable() > 0));
    if aig.constraints.is_empty() && !has_reset_function {
        return false;
    }
    // Every run violates a property that is always true.
    let doomed = Aig { bad: vec![Signal::TRUE], ..aig.clone() };
    let meter = Meter::new(limits);
    let effort = Effort { max_decisions: Some(DECISIONS_FOR_A_WARNING), decisions: 0 };
    Unrolling::new(&doomed, &[0], 1, &meter).is_ok_and(
        |Unrolling { graph, implication, .. }| {
            let decision = decide(&graph, &implication, &meter, effort, move || watch.check());
            matches!(decision, Ok(Decision::Holds(_)))
        },
    )
}
