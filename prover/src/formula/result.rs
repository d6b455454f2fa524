//! The result on a formula.

use std::fmt;

use murphy_checker::AnswerKind;

use super::detect::Format;
use super::proof::ProofKind;
use crate::Error;
use crate::certify::Accepted;

/// The result on a formula. It is displayed as its word in JSON reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// An assignment makes every clause true.
    Satisfiable,
    /// None does.
    Unsatisfiable,
    /// The imported proof or assignment is wrong. That says nothing about the formula.
    Rejected,
    /// A limit ended the work first.
    Inconclusive,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Satisfiable => "satisfiable",
            Self::Unsatisfiable => "unsatisfiable",
            Self::Rejected => "rejected",
            Self::Inconclusive => "inconclusive",
        })
    }
}

/// What [`check`](super::check) or [`import`](super::import) established.
#[derive(Clone, Debug)]
pub struct Report {
    status: Status,
    reason: Option<String>,
    accepted: Option<Accepted>,
    pub(super) assignment: Option<Vec<i32>>,
    pub(super) proof: Option<ProofKind>,
}

impl Report {
    pub(super) fn verified(accepted: Accepted) -> Result<Self, Error> {
        let status: Status = match accepted.answer.kind() {
            AnswerKind::Satisfiable => Status::Satisfiable,
            AnswerKind::Unsatisfiable => Status::Unsatisfiable,
            other => return Err(Error::Refuted(format!("`{other}` is no answer about a formula"))),
        };
        Ok(Self { status, reason: None, accepted: Some(accepted), assignment: None, proof: None })
    }

    pub(super) fn rejected(reason: String) -> Self {
        Self { status: Status::Rejected, ..Self::inconclusive(reason) }
    }

    pub(crate) fn inconclusive(reason: String) -> Self {
        let status = Status::Inconclusive;
        Self { status, reason: Some(reason), accepted: None, assignment: None, proof: None }
    }

    /// The result.
    pub fn status(&self) -> Status {
        self.status
    }

    /// What is wrong with a rejected proof, or which limit left the result inconclusive.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// If [`check`](super::check) found the formula satisfiable, a true literal of each variable that
    /// occurs in it, in ascending order.
    pub fn assignment(&self) -> Option<&[i32]> {
        self.assignment.as_deref()
    }

    /// What an imported proof was read as.
    pub fn format(&self) -> Option<Format> {
        self.proof.map(|kind| kind.format)
    }

    /// The file name and the bytes of each certificate.
    pub fn certificates(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.accepted.iter().filter_map(Accepted::in_memory)
    }

    pub(crate) fn accepted(&self) -> Option<&Accepted> {
        self.accepted.as_ref()
    }

    /// What an imported proof was read as, in words.
    pub(crate) fn read_as(&self) -> Option<String> {
        self.proof.map(|kind| kind.to_string())
    }
}
