//! Telling a wrong proof from any other error.

use crate::Error;

/// Why a proof was not imported.
#[derive(Debug)]
pub enum Failure {
    /// The proof is wrong, for this reason.
    BadProof(String),
    /// Something else went wrong, which says nothing about the proof.
    Other(Error),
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
