//! How a command ends.

use murphy_formats::manifest::Answer;

use crate::{Error, model, theory};

/// How a command ends, from the best way to the gravest. Of several, the gravest counts.
///
/// Every conversion matches without a wildcard, so that a new kind of result cannot pass unnoticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// What was asked holds, or the job is done.
    Success,
    /// A limit or an interrupt came first.
    Inconclusive,
    /// What was asked does not hold.
    Violated,
    /// The input is wrong. Axioms that contradict each other count as that.
    Invalid,
    /// The checker rejected the prover's own work, which is a bug.
    Refuted,
}

impl From<&Error> for Outcome {
    fn from(error: &Error) -> Self {
        match error {
            Error::Invalid(_) => Self::Invalid,
            Error::Stopped(_) => Self::Inconclusive,
            Error::Refuted(_) => Self::Refuted,
        }
    }
}

impl From<Answer> for Outcome {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Safe | Answer::Reachable(_) | Answer::Unsatisfiable => Self::Success,
            Answer::Settles(_) | Answer::Holds | Answer::Consistent => Self::Success,
            Answer::NoneShorter(_) | Answer::NoEarlierFrame(_) => Self::Inconclusive,
            Answer::Counterexample(_) | Answer::Unreachable => Self::Violated,
            Answer::Satisfiable | Answer::Countermodel(_) => Self::Violated,
            Answer::Inconsistent => Self::Invalid,
            Answer::Progresses => Self::Success,
            Answer::Stalls(_) => Self::Violated,
        }
    }
}

impl From<model::Status> for Outcome {
    fn from(status: model::Status) -> Self {
        match status {
            model::Status::Safe | model::Status::Reachable => Self::Success,
            model::Status::Counterexample | model::Status::Unreachable => Self::Violated,
            model::Status::Inconclusive => Self::Inconclusive,
            model::Status::Holds => Self::Success,
            model::Status::Violated => Self::Violated,
        }
    }
}

impl From<theory::Status> for Outcome {
    fn from(status: theory::Status) -> Self {
        match status {
            theory::Status::Holds | theory::Status::Satisfiable => Self::Success,
            theory::Status::Counterexample => Self::Violated,
            theory::Status::Inconsistent => Self::Invalid,
            theory::Status::Unknown => Self::Inconclusive,
        }
    }
}
