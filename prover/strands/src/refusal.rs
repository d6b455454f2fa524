//! Why a declaration or a choice string is refused.

use std::collections::HashSet;
use std::fmt;

use super::Space;

/// Why a declaration or a choice string is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The strand of this name has no command. A [`Space`] names its strands by number.
    EmptyStrand(String),
    /// Two strands of a set, or two claims of a contract, have this name.
    RepeatedName(String),
    /// There are only this many strands, and interleaving needs two.
    TooFewStrands(usize),
    /// There are this many strands, and a byte of material can pick among only 256.
    TooManyStrands(usize),
    /// The strands hold more than `u32::MAX` commands in all.
    TooManySteps,
    /// A contract without a claim would hold whatever happened.
    NoClaim,
    /// The ceiling is zero.
    ZeroCeiling,
    /// The sample count is zero.
    ZeroSamples,
    /// The choice string does not have one choice for each command.
    WrongLength {
        /// The number of commands.
        expected: usize,
        /// The number of choices.
        found: usize,
    },
    /// A choice names a strand that does not exist.
    UnknownStrand {
        /// The choice's place in the string, from 0.
        position: usize,
        /// The strand that it names.
        strand: u8,
    },
    /// A choice names a strand that has no command left.
    FinishedStrand {
        /// The choice's place in the string, from 0.
        position: usize,
        /// The strand that it names.
        strand: u8,
    },
}

pub(super) fn require_distinct<'a>(
    mut names: impl Iterator<Item = &'a str>,
) -> Result<(), Refusal> {
    let mut seen: HashSet<&str> = HashSet::new();
    match names.find(|name| !seen.insert(name)) {
        Some(name) => Err(Refusal::RepeatedName(name.into())),
        None => Ok(()),
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptyStrand(name) => write!(f, "strand `{name}` has no command"),
            Self::RepeatedName(name) => write!(f, "the name `{name}` is declared twice"),
            Self::TooFewStrands(count) => write!(f, "at least 2 strands are needed, not {count}"),
            Self::TooManyStrands(count) => {
                write!(f, "at most {} strands are allowed, not {count}", Space::MOST_STRANDS)
            }
            Self::TooManySteps => write!(f, "the strands hold more than {} commands", u32::MAX),
            Self::NoClaim => f.write_str("a contract needs at least one claim"),
            Self::ZeroCeiling => f.write_str("the ceiling must be at least 1"),
            Self::ZeroSamples => f.write_str("the sample count must be at least 1"),
            Self::WrongLength { expected, found } => {
                write!(f, "a schedule of these strands has {expected} choices, not {found}")
            }
            Self::UnknownStrand { position, strand } => {
                write!(f, "choice {position} names strand {strand}, which does not exist")
            }
            Self::FinishedStrand { position, strand } => {
                write!(f, "choice {position} names strand {strand}, which has finished")
            }
        }
    }
}

impl std::error::Error for Refusal {}
