//! The results of a run, and the exit code that they come to.

use murphy_formats::manifest::AnswerKind;
use murphy_formats::{Error, Result};

use crate::demands::{Demands, Expectation, Objection, Reason};
use crate::verdict::{Verdict, mark_minimal};

/// Every result of a run, after the gate.
pub struct Report {
    pub lines: Vec<Line>,
}

/// One result: on a certificate, on a file that cannot be opened, or on a demand that is not met.
pub struct Line {
    /// The name of the file. It is empty on a demand.
    pub file: String,
    /// The number of reports in the certificate's package, if it is in one.
    pub reports: Option<usize>,
    pub result: Result<Verdict>,
}

/// How a line or a whole run ends, from the least grave to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Accepted,
    Limit,
    /// The check could not be made: a file is unreadable, or its logic is not built in. Neither says
    /// anything against the proof, and raising a limit helps with neither.
    Error,
    Rejected,
}

impl Report {
    /// Takes the lines together: marks what is minimal, rejects each verdict that is true but not
    /// wanted, and adds a line for each demand that none meets.
    pub fn new(mut lines: Vec<Line>, demands: &Demands) -> Self {
        mark_minimal(lines.iter_mut().flat_map(|line| &mut line.result));

        let has_limit = lines.iter().any(|line| line.status() == Status::Limit);
        let mut is_complete = lines.iter().all(|line| line.result.is_ok());
        let verdicts: Vec<Verdict> = lines.iter().flat_map(|line| &line.result).cloned().collect();
        let mut accepted: Vec<&mut Line> =
            lines.iter_mut().filter(|line| line.result.is_ok()).collect();
        let mut unmet: Vec<Line> = Vec::new();
        for objection in demands.objections(&verdicts) {
            let result = if may_be_due_to_a_limit(&objection, &verdicts, has_limit) {
                is_complete = false;
                Err(Error::Limit(objection.to_string()))
            } else {
                Err(Error::Rejected(objection.to_string()))
            };
            match objection.position() {
                Some(position) => accepted[position].result = result,
                None => unmet.push(Line { file: String::new(), reports: None, result }),
            }
        }
        // A file that gave no verdict may hold what is missing, and it already fails the run.
        if is_complete {
            lines.extend(unmet);
        }
        Self { lines }
    }

    /// The gravest status of any line.
    pub fn status(&self) -> Status {
        self.lines.iter().map(Line::status).max().unwrap_or(Status::Error)
    }
}

/// Whether higher limits might remove `objection`. If some file `has_limit`, it may hold the verdict
/// that another one lacks.
fn may_be_due_to_a_limit(objection: &Objection, verdicts: &[Verdict], has_limit: bool) -> bool {
    match (objection.reason(), objection.position()) {
        (Reason::NotCompared { .. }, _) => true,
        (Reason::Undecided { .. }, _) => has_limit,
        (Reason::Unexpected { expected: Expectation::Minimal }, Some(position)) => {
            let answer = verdicts[position].answer();
            has_limit && matches!(answer, AnswerKind::Counterexample | AnswerKind::Countermodel)
        }
        _ => false,
    }
}

impl Line {
    pub fn status(&self) -> Status {
        match self.result {
            Ok(_) => Status::Accepted,
            Err(Error::Limit(_)) => Status::Limit,
            Err(Error::Unreadable(_) | Error::Unsupported(_)) => Status::Error,
            Err(_) => Status::Rejected,
        }
    }
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Limit => "limit",
            Self::Error => "error",
            Self::Rejected => "rejected",
        }
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Self::Accepted => 0,
            Self::Rejected => 1,
            Self::Error => 2,
            Self::Limit => 3,
        }
    }
}
