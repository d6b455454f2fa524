//! The result on a circuit.

use std::fmt;

use murphy_checker::claims::scope::Topic;
use murphy_formats::manifest::{Answer, CircuitQuestion, Question};

use super::failure::Failure;
use super::trace::Trace;
use crate::certify::Accepted;

/// The result on a circuit. It is displayed as its word in JSON reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// No run violates a property that was asked about. [`Report::events`] says how long a run that
    /// covers.
    Safe,
    /// A run violates one.
    Counterexample,
    /// The imported witness is invalid. That says nothing about the circuit.
    Rejected,
    /// A limit ended the work first.
    Inconclusive,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Safe => "safe",
            Self::Counterexample => "counterexample",
            Self::Rejected => "rejected",
            Self::Inconclusive => "inconclusive",
        })
    }
}

/// What [`check`](super::check) or [`import`](super::import) established.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) question: CircuitQuestion,
    /// The certificate of the result comes first.
    pub(crate) accepted: Vec<Accepted>,
    /// What an imported witness was read as.
    pub(crate) read_as: Option<&'static str>,
    pub(super) trace: Option<Trace>,
    pub(super) failure: Option<Failure>,
    pub(super) stopped: Option<String>,
    pub(super) warnings: Vec<String>,
}

impl Report {
    pub(super) fn new(question: CircuitQuestion) -> Self {
        Self {
            question,
            accepted: Vec::new(),
            read_as: None,
            trace: None,
            failure: None,
            stopped: None,
            warnings: Vec::new(),
        }
    }

    /// The result.
    pub fn status(&self) -> Status {
        match self.accepted.first().map(|accepted| accepted.answer) {
            Some(Answer::Safe) => Status::Safe,
            Some(Answer::Counterexample(_)) => Status::Counterexample,
            _ if self.failure.is_some() => Status::Rejected,
            _ => Status::Inconclusive,
        }
    }

    /// The claim id, in hexadecimal. It fixes the circuit, the bound and the properties.
    pub fn claim(&self) -> String {
        Question::Circuit(self.question.clone()).id().to_string()
    }

    /// The most steps in a run that the result is about. There is no such bound after an import.
    pub fn events(&self) -> Option<u64> {
        self.question.events
    }

    /// The counterexample, if that is the result.
    pub fn counterexample(&self) -> Option<&Trace> {
        self.trace.as_ref().filter(|_| self.status() == Status::Counterexample)
    }

    /// Whether the checker confirmed that no counterexample is shorter.
    pub fn is_minimal(&self) -> bool {
        self.accepted.first().is_some_and(|accepted| accepted.minimal)
    }

    /// The properties that are true in the last state of the counterexample, such as `b0`.
    pub fn violated(&self) -> &[String] {
        self.accepted.first().map_or(&[], |accepted| accepted.facts.on(Topic::Violated))
    }

    /// If [`check`](super::check) did not find the circuit safe, the most steps that it proved safe.
    pub fn proved_depth(&self) -> Option<u64> {
        self.accepted.iter().find_map(|accepted| match accepted.answer {
            Answer::NoneShorter(length) => length.checked_sub(1),
            _ => None,
        })
    }

    /// Why the witness is rejected.
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    /// The limit that ended the work, if one did.
    pub fn stopped(&self) -> Option<&str> {
        self.stopped.as_deref()
    }

    /// Sentences on why a pass may mean less than it seems to. Nothing verifies them.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The file name and the bytes of each certificate.
    pub fn certificates(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.accepted.iter().filter_map(Accepted::in_memory)
    }
}
