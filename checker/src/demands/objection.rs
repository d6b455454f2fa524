//! Why true verdicts do not meet the demands.

use std::fmt;

use murphy_formats::Error;

use super::Expectation;
use crate::claims::scope::Topic;
use crate::verdict::Verdict;

/// Why verdicts, though true, do not meet the [`Demands`](super::Demands).
///
/// It is displayed as the sentence that `murphy-check` prints, which names that program's flags and
/// may hold text from a certificate.
#[derive(Clone, Debug)]
pub struct Objection {
    reason: Reason,
    unwanted: Option<Box<Unwanted>>,
}

/// The verdict that is objected to.
#[derive(Clone, Debug)]
struct Unwanted {
    position: usize,
    verdict: Verdict,
}

impl Objection {
    pub(super) fn to_verdict(position: usize, verdict: &Verdict, reason: Reason) -> Self {
        Self { reason, unwanted: Some(Box::new(Unwanted { position, verdict: verdict.clone() })) }
    }

    pub(super) fn to_all(reason: Reason) -> Self {
        Self { reason, unwanted: None }
    }

    /// What is wrong.
    pub fn reason(&self) -> &Reason {
        &self.reason
    }

    /// The position, from 0, of the verdict that is not wanted. There is none if the objection is
    /// that a verdict is missing.
    pub fn position(&self) -> Option<usize> {
        self.unwanted.as_ref().map(|unwanted| unwanted.position)
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.reason)?;
        let Some(unwanted) = &self.unwanted else { return Ok(()) };
        let uses_files = !unwanted.verdict.scope().items(Topic::Uses).is_empty();
        if uses_files && matches!(self.reason, Reason::OtherSource { .. }) {
            f.write_str(", and for the used files `murphy inspect FILE --extract DIR`")?;
        }
        write!(f, "; it shows {}", unwanted.verdict)
    }
}

impl std::error::Error for Objection {}

/// The reason for an [`Objection`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The verdict is about another source.
    #[non_exhaustive]
    OtherSource {
        /// The hash of the source that is demanded.
        demanded: String,
        /// The verdict's [source hash](Verdict::source_hash).
        found: String,
    },
    /// The verdict is about the source, but [is altered](Verdict::is_altered) in a way that is not
    /// demanded.
    Altered,
    /// The verdict is a pass, but no verdict decides another property of its source.
    #[non_exhaustive]
    Undecided {
        /// The name of the first such property.
        property: String,
    },
    /// The verdict is about the frames of a search, whose sizes only a claim id can fix.
    FramesNotFixed,
    /// The verdict answers a claim that is not demanded.
    #[non_exhaustive]
    OtherClaim {
        /// The verdict's claim id.
        found: String,
    },
    /// The verdict says otherwise than was expected.
    #[non_exhaustive]
    Unexpected {
        /// What was expected.
        expected: Expectation,
    },
    /// No verdict has a claim id that is demanded.
    #[non_exhaustive]
    MissingClaim {
        /// That claim id.
        id: String,
    },
    /// No verdict shows what was expected.
    #[non_exhaustive]
    MissingAnswer {
        /// What was expected.
        expected: Expectation,
    },
    /// There is no verdict at all.
    NoVerdict,
    /// The verdict is about the source, with other constants, bounds or network than are demanded.
    #[non_exhaustive]
    OtherConfiguration {
        /// What it has instead, in words.
        differences: Vec<String>,
    },
    /// The source with the demanded overrides is no model.
    #[non_exhaustive]
    NoSuchConfiguration {
        /// Why it does not load.
        error: Error,
    },
    /// A limit ended the comparison of the verdict's configuration with the demanded one.
    #[non_exhaustive]
    NotCompared {
        /// The limit, in words.
        limit: String,
    },
    /// Overrides or completeness are demanded, but no source is.
    NoSource,
    /// Completeness is demanded, and the verdict is a failure or is about other frames than the
    /// source declares.
    EstablishesNothing,
    /// Completeness is demanded, and no verdict establishes something that the source states.
    #[non_exhaustive]
    NotEstablished {
        /// What the source states, in words.
        statement: String,
    },
    /// Completeness is demanded, and the theory looks different in Markdown from what was read.
    #[non_exhaustive]
    DoubtfulMarkdown {
        /// The line, and how it differs.
        doubt: String,
    },
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherSource { demanded, found } => write!(
                f,
                "it is about another source than --model: its source has the sha256 {found}, and \
                 --model has {demanded}; to see the difference, run \
                 `murphy inspect FILE --source | diff - MODEL`"
            ),
            Self::Altered => f.write_str("it overrides --model or leaves a property out"),
            Self::Undecided { property } => {
                write!(f, "no certificate decides the property {property} of --model")
            }
            Self::FramesNotFixed => f.write_str(
                "it is about a search's frames, which --model does not fix; add --claim",
            ),
            Self::OtherClaim { found } if found.is_empty() => {
                f.write_str("it has no claim id, so --claim cannot demand it")
            }
            Self::OtherClaim { found } => {
                write!(f, "its claim id is {found}, which is not --claim")
            }
            Self::Unexpected { expected } => write!(f, "{expected} was expected"),
            Self::MissingClaim { id } => write!(f, "no file establishes `{id}`"),
            Self::MissingAnswer { expected } => write!(f, "no file establishes `{expected}`"),
            Self::NoVerdict => f.write_str("there is no verdict"),
            Self::OtherConfiguration { differences } => {
                write!(f, "it is about another configuration, with {}", differences.join(", "))
            }
            Self::NoSuchConfiguration { error } => {
                write!(f, "--model with these overrides does not load as a model: {error}")
            }
            Self::NotCompared { limit } => {
                write!(f, "its configuration could not be compared with --model: {limit}")
            }
            Self::NoSource => f.write_str("--complete, --set, --bound and --network need --model"),
            Self::EstablishesNothing => {
                f.write_str("it is a failure, or is about other frames than --model declares")
            }
            Self::NotEstablished { statement } => {
                write!(f, "--model is not complete: no certificate shows that {statement}")
            }
            Self::DoubtfulMarkdown { doubt } => write!(f, "--model is not complete: {doubt}"),
        }
    }
}
