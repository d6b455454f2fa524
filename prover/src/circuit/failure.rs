//! Why a witness is invalid.

use std::fmt;

use murphy_checker::semantics::aig::Snapshot;
use murphy_formats::aiger::Signal;

/// The obligation that a witness fails, and an assignment that shows it. It is displayed as a
/// sentence. It says nothing about whether the circuit is safe, and no certificate backs it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub(super) obligation: &'static str,
    pub(super) detail: String,
    pub(super) assignment: Vec<State>,
}

impl Failure {
    /// For a witness circuit, `stratification`, `reset`, `transition`, `safety`, `base` or
    /// `inductive`. For a trace, `reset`, `constraint` or `bad`.
    pub fn obligation(&self) -> &str {
        self.obligation
    }

    /// The states in which it fails. There are none for `stratification`.
    pub fn assignment(&self) -> &[State] {
        &self.assignment
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the obligation `{}` fails: {}", self.obligation, self.detail)
    }
}

/// The values of one circuit's inputs and latches, each in the order of its file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// `model` or `witness`.
    pub circuit: &'static str,
    /// The step of a trace. In an obligation of a witness circuit it is 0, or 1 for the next state.
    pub step: u64,
    /// The inputs.
    pub inputs: Vec<bool>,
    /// The latches.
    pub latches: Vec<bool>,
}

impl State {
    pub(super) fn new(
        circuit: &'static str,
        step: u64,
        snapshot: &Snapshot,
        is_true: impl Fn(Signal) -> bool,
    ) -> Self {
        let bits = |signals: &[Signal]| signals.iter().copied().map(&is_true).collect();
        Self { circuit, step, inputs: bits(snapshot.inputs()), latches: bits(snapshot.latches()) }
    }
}
