//! Telling a wrong proof from any other error.

use crate::Error;

/// Why a proof was not imported.
#[derive(Debug)]
pub enum Failure {
    /// The proof is wrong, for this reason.
    BadProof(String),
    /// The file is nothing that Murphy reads. This ends a sentence about it, and says what to do.
    Unread(String),
    /// Something else went wrong, which says nothing about the proof.
    Other(Error),
}

impl Failure {
    /// Unit propagation finds no conflict after the last lemma, though this step may claim one.
    pub fn no_conflict(empty_step: Option<u64>) -> Self {
        Self::BadProof(match empty_step {
            Some(step) => format!(
                "step {step} of the proof: the empty clause does not follow by unit propagation"
            ),
            None => "the proof never derives the empty clause".into(),
        })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<murphy_checker::Error> for Failure {
    fn from(error: murphy_checker::Error) -> Self {
        match error {
            murphy_checker::Error::Rejected(reason) => Self::BadProof(reason),
            other => Self::Other(other.into()),
        }
    }
}
