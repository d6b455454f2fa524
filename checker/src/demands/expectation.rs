//! What the verdicts are expected to show, and what may stand beside it.

use std::fmt;
use std::str::FromStr;

use murphy_formats::manifest::{AnswerKind, UnknownWord};

use crate::verdict::Verdict;

const MINIMAL: &str = "minimal";

/// What the verdicts are expected to show. It is displayed as, and parsed from, the word that
/// `murphy-check --expect` takes.
///
/// ```
/// use murphy_checker::{AnswerKind, Expectation};
///
/// assert_eq!("safe".parse(), Ok(Expectation::Answer(AnswerKind::Safe)));
/// assert_eq!("minimal".parse(), Ok(Expectation::Minimal));
/// assert!("sound".parse::<Expectation>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Expectation {
    /// A verdict with this answer.
    Answer(AnswerKind),
    /// A counterexample or countermodel that [is minimal](Verdict::is_minimal).
    Minimal,
}

impl Expectation {
    pub(super) fn is_met_by(self, verdict: &Verdict) -> bool {
        match self {
            Self::Answer(answer) => verdict.answer() == answer,
            Self::Minimal => verdict.is_minimal(),
        }
    }

    /// Whether this answer, to some other question, may stand beside what is expected.
    pub(super) fn tolerates(self, other: AnswerKind) -> bool {
        use AnswerKind::{
            Consistent, Counterexample, Countermodel, Holds, NoEarlierFrame, NoneShorter,
            Progresses, Reachable, Safe, Settles, Stalls, Unreachable,
        };
        match self {
            // Beside a pass there may be other passes and witnesses. There may be no failure, and no
            // partial proof, which is what an inconclusive run leaves behind.
            Self::Answer(Safe | NoneShorter | Reachable | Settles | Unreachable | Progresses) => {
                matches!(other, Safe | Reachable | Settles | Progresses)
            }
            // Progress is decided only for a model that is safe.
            Self::Answer(Stalls) => {
                matches!(other, Safe | Reachable | Settles | Unreachable | Progresses)
            }
            Self::Answer(Holds | Consistent | NoEarlierFrame) => {
                matches!(other, Holds | Consistent)
            }
            // That one property fails says nothing about those with certificates of their own.
            Self::Answer(Counterexample | Countermodel) | Self::Minimal => {
                matches!(other, Reachable | Settles | Unreachable | Progresses | Holds | Consistent)
            }
            // The answers about formulas stand alone, and so does `inconsistent`. So does any new
            // answer, until it is given a line here.
            Self::Answer(_) => false,
        }
    }
}

impl From<AnswerKind> for Expectation {
    fn from(answer: AnswerKind) -> Self {
        Self::Answer(answer)
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answer(answer) => answer.fmt(f),
            Self::Minimal => f.pad(MINIMAL),
        }
    }
}

impl FromStr for Expectation {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        if word == MINIMAL { Ok(Self::Minimal) } else { word.parse().map(Self::Answer) }
    }
}
