//! What an investigation established. Every status is derived from what the checker accepted.

use std::fmt;

use murphy_formats::manifest::{Answer, ModelQuestion, Question};
use murphy_formats::timeline::{Event, Stall};

use super::warning::Warning;
use crate::Error;
use crate::certify::Accepted;
use crate::search::{Author, Efforts};

/// The result on a model, or on one claim about it. It is displayed as its word in JSON reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// No timeline within the bounds violates a selected property. For a whole model, each selected
    /// `reachable` is reached as well, and each selected progress property holds.
    Safe,
    /// A timeline violates one.
    Counterexample,
    /// A timeline makes the `reachable` true, or ends in a settled state if that is what is asked.
    /// Only a single claim has this status.
    Reachable,
    /// No timeline within the bounds makes the `reachable` true. For a whole model, it is safe and
    /// that is so of some `reachable`.
    Unreachable,
    /// A limit ended the search or the checking first.
    Inconclusive,
    /// The progress property holds. Only a single claim has this status.
    Holds,
    /// The progress property is violated. For a whole model, it is safe and that is so of some
    /// progress property.
    Violated,
}

impl Status {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Counterexample => "counterexample",
            Self::Reachable => "reachable",
            Self::Unreachable => "unreachable",
            Self::Inconclusive => "inconclusive",
            Self::Holds => "holds",
            Self::Violated => "violated",
        }
    }

    /// What an accepted answer settles about a model, if anything.
    fn settled_by(answer: Answer) -> Option<Self> {
        match answer {
            Answer::Safe => Some(Self::Safe),
            Answer::Counterexample(_) => Some(Self::Counterexample),
            Answer::Reachable(_) | Answer::Settles(_) => Some(Self::Reachable),
            Answer::Unreachable => Some(Self::Unreachable),
            Answer::Progresses => Some(Self::Holds),
            Answer::Stalls(_) => Some(Self::Violated),
            Answer::NoneShorter(_) => None,
            Answer::Satisfiable | Answer::Unsatisfiable => None,
            Answer::Holds | Answer::Inconsistent | Answer::Consistent => None,
            Answer::Countermodel(_) | Answer::NoEarlierFrame(_) => None,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

/// Evidence that the checker did not accept.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// Who made it.
    pub engine: Author,
    /// Whether the search had ended because of it.
    pub ended_race: bool,
    /// A rejection, or a limit.
    pub cause: Error,
}

impl Refusal {
    /// Whether the evidence is wrong, and not only too costly to check.
    pub fn is_rejection(&self) -> bool {
        matches!(self.cause, Error::Refuted(_))
    }

    /// What happened, in one line.
    pub fn reason(&self) -> String {
        let cause: String = self.cause.to_string();
        let cause: &str = cause.lines().next().unwrap_or_default();
        match self.engine.filter(|_| self.is_rejection()) {
            Some(engine) => {
                format!("the engine `{engine}` failed, which is a bug in Murphy: {cause}")
            }
            None => cause.into(),
        }
    }
}

/// What became of one claim.
#[derive(Clone, Debug)]
pub struct Decided {
    /// The question.
    pub question: ModelQuestion,
    /// A whole timeline, prefix included, that ends in what was looked for.
    pub timeline: Option<Vec<Event>>,
    /// For a progress property, how that timeline goes on to violate it.
    pub stall: Option<Stall>,
    /// Why the search ended early, if it did.
    pub stopped: Option<String>,
    /// What the checker accepted, the timeline's certificate first.
    pub accepted: Vec<Accepted>,
    /// What it did not accept.
    pub refusals: Vec<Refusal>,
    /// How far each engine got.
    pub efforts: Efforts,
}

impl Decided {
    /// A question of which nothing is known.
    pub fn open(question: ModelQuestion) -> Self {
        Self {
            question,
            timeline: None,
            stall: None,
            stopped: None,
            accepted: Vec::new(),
            refusals: Vec::new(),
            efforts: Efforts::default(),
        }
    }

    /// The claim id, in hexadecimal.
    pub fn claim(&self) -> String {
        Question::Model(self.question.clone()).id().to_string()
    }

    /// The result.
    pub fn status(&self) -> Status {
        let mut answers = self.accepted.iter().map(|accepted| accepted.answer);
        answers.find_map(Status::settled_by).unwrap_or(Status::Inconclusive)
    }

    /// Whether the checker derived that no counterexample is shorter than this one.
    pub fn is_minimal(&self) -> bool {
        self.accepted.first().is_some_and(|accepted| accepted.minimal)
    }

    /// The length up to which no timeline is a counterexample, if that was proved and is not all
    /// of them.
    pub fn proved_depth(&self) -> Option<u64> {
        let depth = |accepted: &Accepted| match accepted.answer {
            Answer::NoneShorter(length) => length.checked_sub(1),
            _ => None,
        };
        self.accepted.iter().filter_map(depth).max()
    }
}

/// An unfinished job that a search went on from.
#[derive(Clone, Debug)]
pub struct Resumed {
    /// The job's identity.
    pub job: String,
    /// The length up to which it had ruled timelines out.
    pub proved_depth: Option<u64>,
}

/// All that an investigation established.
#[derive(Clone, Debug)]
pub struct Investigation {
    /// The safety claim.
    pub safety: Decided,
    /// Each `reachable`, if safety holds.
    pub reachable: Vec<Decided>,
    /// The claim that some state is settled, if safety holds for a `settled` property.
    pub settled: Option<Decided>,
    /// Each selected progress property. They stay open unless safety holds.
    pub progress: Vec<Decided>,
    /// Why the result may be worth less than it seems.
    pub warnings: Vec<Warning>,
    /// The job that was resumed, if one was.
    pub resumed: Option<Resumed>,
    /// The counted work of the search for a violation.
    pub clock: u64,
    /// The argument that there is none, if the search ended so.
    pub argument: Option<Vec<u8>>,
}

impl Investigation {
    /// An investigation of the safety claim alone, by other means than a search.
    pub fn of(safety: Decided) -> Self {
        Self {
            safety,
            reachable: Vec::new(),
            settled: None,
            progress: Vec::new(),
            warnings: Vec::new(),
            resumed: None,
            clock: 0,
            argument: None,
        }
    }

    /// Every claim on which the result depends, the safety claim first.
    pub fn claims(&self) -> impl Iterator<Item = &Decided> {
        std::iter::once(&self.safety).chain(&self.reachable).chain(&self.progress)
    }

    /// The result on the whole model. Anything that fails outranks anything that is undecided.
    pub fn status(&self) -> Status {
        let gravest_first =
            [Status::Counterexample, Status::Violated, Status::Unreachable, Status::Inconclusive];
        let occurs = |status: &Status| self.claims().any(|claim| claim.status() == *status);
        gravest_first.into_iter().find(occurs).unwrap_or(Status::Safe)
    }

    /// Why some search ended early, if one did.
    pub fn stopped(&self) -> Option<&str> {
        self.claims().find_map(|claim| claim.stopped.as_deref())
    }

    /// Every certificate, those of the safety claim first.
    pub fn certificates(&self) -> Vec<Accepted> {
        self.claims().chain(&self.settled).flat_map(|claim| claim.accepted.clone()).collect()
    }
}
