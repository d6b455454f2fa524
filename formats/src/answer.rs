//! The answers that a certificate can give, and the words for them.

use std::fmt;
use std::str::FromStr;

use bincode::{Decode, Encode};

/// What a certificate answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum Answer {
    /// No timeline within the bounds violates the properties.
    Safe,
    /// A timeline of this length violates one.
    Counterexample(u64),
    /// No timeline shorter than this violates one. It says nothing about the others.
    NoneShorter(u64),
    /// A timeline of this length ends where the `reachable` is true.
    Reachable(u64),
    /// No timeline within the bounds does.
    Unreachable,
    /// The formula has a satisfying assignment.
    Satisfiable,
    /// It has none.
    Unsatisfiable,
    /// The axioms have a model, and the property is valid in all of them, on every frame asked about.
    Holds,
    /// The axioms have no model on any frame asked about.
    Inconsistent,
    /// The axioms have a model. No property was asked about.
    Consistent,
    /// The frame at this position of the class (0 for a declared frame) has a countermodel.
    Countermodel(u64),
    /// No frame before this position has one. It says nothing about the others.
    NoEarlierFrame(u64),
    /// A timeline of this length ends in a settled state.
    Settles(u64),
    /// The progress property holds.
    Progresses,
    /// It is violated, by what follows a timeline of this length.
    Stalls(u64),
}

impl Answer {
    /// The answer without its number.
    pub fn kind(self) -> AnswerKind {
        match self {
            Self::Safe => AnswerKind::Safe,
            Self::Counterexample(_) => AnswerKind::Counterexample,
            Self::NoneShorter(_) => AnswerKind::NoneShorter,
            Self::Reachable(_) => AnswerKind::Reachable,
            Self::Unreachable => AnswerKind::Unreachable,
            Self::Satisfiable => AnswerKind::Satisfiable,
            Self::Unsatisfiable => AnswerKind::Unsatisfiable,
            Self::Holds => AnswerKind::Holds,
            Self::Inconsistent => AnswerKind::Inconsistent,
            Self::Consistent => AnswerKind::Consistent,
            Self::Countermodel(_) => AnswerKind::Countermodel,
            Self::NoEarlierFrame(_) => AnswerKind::NoEarlierFrame,
            Self::Settles(_) => AnswerKind::Settles,
            Self::Progresses => AnswerKind::Progresses,
            Self::Stalls(_) => AnswerKind::Stalls,
        }
    }

    /// The word for its kind.
    pub fn word(self) -> &'static str {
        self.kind().word()
    }

    /// The length of a timeline, if the answer has one.
    pub fn length(self) -> Option<u64> {
        let (Self::Counterexample(length)
        | Self::NoneShorter(length)
        | Self::Reachable(length)
        | Self::Settles(length)
        | Self::Stalls(length)) = self
        else {
            return None;
        };
        Some(length)
    }

    /// The position of a frame, if the answer has one.
    pub fn frame(self) -> Option<u64> {
        let (Self::Countermodel(frame) | Self::NoEarlierFrame(frame)) = self else { return None };
        Some(frame)
    }

    /// Its length or its frame, if it has either.
    pub fn number(self) -> Option<u64> {
        self.length().or(self.frame())
    }

    /// What the answer means, in a few words.
    pub fn meaning(self) -> String {
        match self {
            Self::Safe => "no violation within the stated bounds".into(),
            Self::Counterexample(length) => format!("a violation at length {length}"),
            Self::NoneShorter(length) => format!("only lengths below {length} are clear"),
            Self::Reachable(length) => format!("a witness of length {length}"),
            Self::Unreachable => "no witness within the stated bounds".into(),
            Self::Satisfiable => "an assignment makes every clause true".into(),
            Self::Unsatisfiable => "no assignment makes every clause true".into(),
            Self::Holds => "the property is valid in the stated scope".into(),
            Self::Inconsistent => "the axioms have no model in the stated scope".into(),
            Self::Consistent => "the axioms have a model".into(),
            Self::Countermodel(frame) => format!("the property fails on frame {frame}"),
            Self::NoEarlierFrame(frame) => format!("only frames below {frame} are clear"),
            Self::Settles(length) => format!("a settled state at length {length}"),
            Self::Progresses => "the progress property holds within the stated bounds".into(),
            Self::Stalls(length) => format!("a violation of progress from length {length} on"),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.word(), self.meaning())
    }
}

/// What a certificate answers, without the length or the frame that goes with some answers.
///
/// It is displayed as its [`word`](Self::word), and parsed from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum AnswerKind {
    /// No timeline within the bounds violates the properties.
    Safe,
    /// A timeline violates a property.
    Counterexample,
    /// No timeline below some length violates one. It says nothing about the others.
    NoneShorter,
    /// A timeline ends where the `reachable` is true.
    Reachable,
    /// No timeline within the bounds does.
    Unreachable,
    /// The formula has a satisfying assignment.
    Satisfiable,
    /// It has none.
    Unsatisfiable,
    /// The axioms have a model, and the property is valid in all, on every frame asked about.
    Holds,
    /// The axioms have no model on any frame asked about.
    Inconsistent,
    /// The axioms have a model. No property was asked about.
    Consistent,
    /// The property fails in a model of the axioms.
    Countermodel,
    /// No frame before some position has a countermodel. It says nothing about the others.
    NoEarlierFrame,
    /// A timeline ends in a settled state, so the `settled` properties are tested.
    Settles,
    /// An `eventually`, `stabilizes` or `possible` property holds.
    Progresses,
    /// Such a property is violated.
    Stalls,
}

impl AnswerKind {
    /// Every kind of answer.
    pub const ALL: &[Self] = &[
        Self::Safe,
        Self::Counterexample,
        Self::NoneShorter,
        Self::Reachable,
        Self::Unreachable,
        Self::Satisfiable,
        Self::Unsatisfiable,
        Self::Holds,
        Self::Inconsistent,
        Self::Consistent,
        Self::Countermodel,
        Self::NoEarlierFrame,
        Self::Settles,
        Self::Progresses,
        Self::Stalls,
    ];

    /// The word in reports, in file names and after `--expect`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Counterexample => "counterexample",
            Self::NoneShorter => "no-shorter-timeline",
            Self::Reachable => "reachable",
            Self::Unreachable => "unreachable",
            Self::Satisfiable => "satisfiable",
            Self::Unsatisfiable => "unsatisfiable",
            Self::Holds => "holds",
            Self::Inconsistent => "inconsistent",
            Self::Consistent => "consistent",
            Self::Countermodel => "countermodel",
            Self::NoEarlierFrame => "no-earlier-frame",
            Self::Settles => "settles",
            Self::Progresses => "progresses",
            Self::Stalls => "stalls",
        }
    }
}

impl fmt::Display for AnswerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

impl FromStr for AnswerKind {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        let kind = Self::ALL.iter().find(|kind| kind.word() == word);
        kind.copied().ok_or_else(|| UnknownWord(word.into()))
    }
}

/// A word that names no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownWord(String);

impl fmt::Display for UnknownWord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is not the word of a verdict", self.0)
    }
}

impl std::error::Error for UnknownWord {}
