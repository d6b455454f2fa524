//! What became of one log. Its verdict is derived from what the checker accepted.

use std::fmt;

use murphy_checker::semantics::mph::Failure;

use super::account::Account;
use super::find::Alternative;
use super::log::{Line, Log, Spot};
use crate::certify::Accepted;

/// From the best to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Conforms,
    Inconclusive,
    Diverges,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Conforms => "conforms",
            Self::Inconclusive => "inconclusive",
            Self::Diverges => "diverges",
        })
    }
}

/// A property that a timeline violates while it follows the log.
pub struct Violation {
    pub property: String,
    /// The number of events in the counterexample.
    pub length: u64,
    /// The last line that is explained by then.
    pub after: Option<Spot>,
    /// For `NoFailure`, how the step fails.
    pub failure: Option<Failure>,
    /// The counterexample, which is about the model alone, unless the checker reached a limit on it.
    pub certificate: Option<Accepted>,
}

pub struct Checked<'a> {
    pub log: &'a Log,
    /// The furthest timeline, unless the search never began.
    pub account: Option<Account>,
    /// Its [score](Log::score).
    pub score: u64,
    /// The certificate that a timeline has that score.
    pub witness: Option<Accepted>,
    /// The certificate that none has a higher one.
    pub proof: Option<Accepted>,
    pub violations: Vec<Violation>,
    /// Some of what the model could have emitted where that timeline ends. Nothing verifies them.
    pub alternatives: Vec<Alternative>,
    /// Bounds without which a timeline gets further. Nothing verifies that either.
    pub too_tight: Vec<&'static str>,
    /// Why there is no verdict.
    pub stopped: Option<String>,
}

impl<'a> Checked<'a> {
    /// A log of which nothing is known.
    pub fn open(log: &'a Log) -> Self {
        Self {
            log,
            account: None,
            score: 0,
            witness: None,
            proof: None,
            violations: Vec::new(),
            alternatives: Vec::new(),
            too_tight: Vec::new(),
            stopped: None,
        }
    }

    pub fn verdict(&self) -> Verdict {
        match (&self.witness, &self.proof) {
            (Some(_), _) if self.score == self.log.full_score() => Verdict::Conforms,
            (Some(_), Some(_)) => Verdict::Diverges,
            _ => Verdict::Inconclusive,
        }
    }

    /// How many lines the timeline explains.
    pub fn explained(&self) -> u64 {
        self.score.min(self.log.length)
    }

    /// The next line of each stream that has one left. That which the model comes nearest to emitting
    /// is first, since the others may only be waiting for its node.
    pub fn unexplained(&self) -> Vec<&'a Line> {
        let log: &Log = self.log;
        let cursor = self.account.as_ref().map_or_else(|| log.beginning(), |it| it.cursor.clone());
        let streams = 0..log.streams.len();
        let mut lines: Vec<&Line> = streams.filter_map(|it| log.next_line(&cursor, it)).collect();
        lines.sort_by_key(|line| {
            let nearest = self.alternatives.iter().position(|it| it.node == line.node);
            nearest.unwrap_or(usize::MAX)
        });
        lines
    }

    /// The first impossible line of a log that diverges. Where a stream ends too soon, that is the
    /// one after its last. With one stream it follows from the certificates. With several it is a
    /// [guess](Self::is_line_a_guess), and there is none if a node that has no line is to blame.
    pub fn impossible(&self) -> Option<Spot> {
        if self.verdict() != Verdict::Diverges {
            return None;
        }
        let Some((lines, read)) = self.failing_stream() else {
            return self.unexplained().first().map(|line| line.spot);
        };
        let after_last = |last: &Line| Spot { number: last.spot.number + 1, ..last.spot };
        lines.get(read).map(|line| line.spot).or(lines.last().map(after_last))
    }

    pub fn is_line_a_guess(&self) -> bool {
        self.verdict() == Verdict::Diverges && self.log.streams.len() > 1
    }

    /// Whether it diverges because a stream ends within a step.
    pub fn ends_within_a_step(&self) -> bool {
        self.verdict() == Verdict::Diverges
            && self.failing_stream().is_some_and(|(lines, read)| read == lines.len())
    }

    /// The only stream, or else the one that the timeline strays from, with its explained lines.
    fn failing_stream(&self) -> Option<(&'a [Line], usize)> {
        let log: &Log = self.log;
        if let [only] = &log.streams[..] {
            return Some((only, self.explained() as usize));
        }
        let account: &Account = self.account.as_ref()?;
        let stream: usize = log.stream_of[account.strayer?]?;
        Some((&log.streams[stream], account.cursor.read[stream] as usize))
    }

    /// Every certificate, that of the verdict first.
    pub fn certificates(&self) -> Vec<Accepted> {
        let counterexamples = self.violations.iter().flat_map(|it| &it.certificate);
        self.proof.iter().chain(&self.witness).chain(counterexamples).cloned().collect()
    }
}
