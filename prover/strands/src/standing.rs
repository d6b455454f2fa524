//! What an exploration did, and what may be concluded from it.

use std::fmt;

use super::{Finding, Schedule};

/// The result of [`explore`](super::explore()), which alone can make one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a violated claim shows only in the result"]
pub struct Exploration {
    pub(super) census: Census,
    pub(super) standing: Standing,
}

/// How the schedules were chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// The space is within the ceiling, and was walked in lexicographic order.
    Exhaustive,
    /// The space is above the ceiling, and schedules were drawn from it.
    Sampled,
}

/// Why an exploration ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Halt {
    /// No schedule was left.
    SpaceExhausted,
    /// Every sample of the plan was drawn.
    SamplesSpent,
    /// A schedule violated a claim.
    Counterexample,
}

/// What became of the explored schedules. A schedule drawn twice counts twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The schedules in which every claim held.
    pub held: u64,
    /// The schedules that violated a claim. The first ends the exploration.
    pub violated: u64,
    /// The calls of the step function.
    pub steps: u64,
}

/// What may be concluded. Each mode has a type of its own, and only a walk's can say "exhausted":
///
/// ```
/// use murphy_strands::{Standing, WalkStanding};
/// let standing = Standing::Exhaustive(WalkStanding::UncertifiedExhausted);
/// ```
///
/// ```compile_fail,E0308
/// use murphy_strands::{Standing, WalkStanding};
/// let standing = Standing::Sampled(WalkStanding::UncertifiedExhausted);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// The standing of a walk.
    Exhaustive(WalkStanding),
    /// The standing of a sample.
    Sampled(SampleStanding),
}

/// What a walk shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WalkStanding {
    /// Every claim held in every schedule of the space.
    UncertifiedExhausted,
    /// This is the first schedule, in lexicographic order, that violates a claim.
    UncertifiedCounterexample(Counterexample),
}

/// What a sample shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SampleStanding {
    /// Every claim held in the schedules drawn. That says nothing of the others.
    UncertifiedNoneFound,
    /// This is the first schedule drawn that violates a claim.
    UncertifiedCounterexample(Counterexample),
}

/// Where exploration met a schedule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Site {
    /// In [`Space::schedules`](super::Space::schedules).
    Walked {
        /// The place in lexicographic order, from 0.
        index: u64,
    },
    /// In [`Space::samples`](super::Space::samples).
    Drawn {
        /// The stream's population name.
        population: String,
        /// The stream's seed.
        seed: u64,
        /// The place in the stream, from 0.
        index: u64,
    },
}

/// A schedule that violates a claim. It borrows nothing from the strands or the contract.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    pub(super) site: Site,
    pub(super) schedule: Schedule,
    pub(super) finding: Finding,
}

impl Counterexample {
    /// Where it was found.
    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The whole schedule, with any steps after the violation.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// The violated claim, and when.
    pub fn finding(&self) -> &Finding {
        &self.finding
    }

    /// The bytes from which [`Contract::replay`](super::Contract::replay) gives the finding again.
    pub fn material(&self) -> &[u8] {
        self.schedule.material()
    }
}

impl Standing {
    pub(super) fn counterexample(&self) -> Option<&Counterexample> {
        match self {
            Self::Exhaustive(WalkStanding::UncertifiedCounterexample(found))
            | Self::Sampled(SampleStanding::UncertifiedCounterexample(found)) => Some(found),
            Self::Exhaustive(WalkStanding::UncertifiedExhausted)
            | Self::Sampled(SampleStanding::UncertifiedNoneFound) => None,
        }
    }
}

impl Exploration {
    /// How the schedules were chosen.
    pub fn mode(&self) -> Mode {
        match self.standing {
            Standing::Exhaustive(_) => Mode::Exhaustive,
            Standing::Sampled(_) => Mode::Sampled,
        }
    }

    /// The number of schedules judged, a counterexample included.
    pub fn explored(&self) -> u64 {
        self.census.held + self.census.violated
    }

    /// What became of those schedules.
    pub fn census(&self) -> Census {
        self.census
    }

    /// Why the exploration ended.
    pub fn halt(&self) -> Halt {
        match (self.counterexample(), self.mode()) {
            (Some(_), _) => Halt::Counterexample,
            (None, Mode::Exhaustive) => Halt::SpaceExhausted,
            (None, Mode::Sampled) => Halt::SamplesSpent,
        }
    }

    /// What may be concluded.
    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// The counterexample, in either mode. `None` from a sample does not mean that there is none.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.standing.counterexample()
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (choices, material) = (self.schedule.choices(), self.material());
        write!(f, "{}; choices {choices:?}, material {material:?}", self.finding)
    }
}

impl fmt::Display for Exploration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let explored: u64 = self.explored();
        f.write_str("uncertified: ")?;
        match (self.counterexample(), self.mode()) {
            (Some(found), Mode::Exhaustive) => write!(f, "in schedule {explored}, {found}"),
            (Some(found), Mode::Sampled) => write!(f, "in sample {explored}, {found}"),
            (None, Mode::Exhaustive) => write!(f, "every claim held in all {explored} schedules"),
            (None, Mode::Sampled) => {
                write!(f, "inconclusive, with no violation in a sample of {explored}")
            }
        }
    }
}
