//! The result of a check or a search.

use std::time::Duration;

use super::named::{NamedFrame, NamedValuation};
use super::visit::{Decision, Visit};
use super::{Countermodel, Task};

/// What is established, about one property or about all that were selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The axioms have a model, and no frame that was asked about has a countermodel. That says
    /// nothing about larger frames or unbounded time.
    Holds,
    /// There is a countermodel.
    Counterexample,
    /// No property was selected, and the axioms have a model.
    Satisfiable,
    /// The axioms have no model in any frame that was asked about. That proves no property.
    Inconsistent,
    /// A budget ran out.
    Unknown,
}

/// What is established about one property.
#[derive(Clone, Debug)]
pub struct PropertyResult {
    pub(crate) name: String,
    pub(crate) status: Status,
    pub(crate) reason: String,
    pub(crate) countermodel: Option<Countermodel>,
    pub(super) minimal: bool,
}

impl PropertyResult {
    pub(super) fn undecided(name: &str) -> Self {
        Self {
            name: name.into(),
            status: Status::Unknown,
            reason: String::new(),
            countermodel: None,
            minimal: false,
        }
    }

    /// The property's label.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What is established.
    pub fn status(&self) -> Status {
        self.status
    }

    /// An explanation for a person, such as which budget ran out.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The countermodel, if the status is [`Status::Counterexample`].
    pub fn countermodel(&self) -> Option<&Countermodel> {
        self.countermodel.as_ref()
    }

    /// Whether there is a countermodel, and it is certified that no earlier frame has one.
    pub fn is_minimal(&self) -> bool {
        self.minimal
    }
}

#[derive(Clone, Debug)]
pub(super) struct Certificate {
    /// Its path, if it is on disk.
    pub name: String,
    /// Its content, if it is not.
    pub bytes: Vec<u8>,
}

/// Counts that nothing verifies.
#[derive(Clone, Debug, Default)]
pub(crate) struct Statistics {
    pub seconds: f64,
    pub decisions: u64,
    /// Of the largest circuit.
    pub variables: usize,
    pub clauses: usize,
    pub frames: usize,
    pub consistent_frames: usize,
    pub inconsistent_frames: usize,
    /// Those with any query left open.
    pub unknown_frames: usize,
    pub resumed_frames: usize,
}

impl Statistics {
    pub(super) fn of(visits: &[Visit], elapsed: Duration) -> Self {
        let mut total =
            Self { seconds: elapsed.as_secs_f64(), frames: visits.len(), ..Self::default() };
        for visit in visits {
            let mut is_open = false;
            for (_, solution) in visit.solutions() {
                total.decisions = total.decisions.saturating_add(solution.decisions);
                total.variables = total.variables.max(solution.variables);
                total.clauses = total.clauses.max(solution.clauses);
                is_open |= matches!(solution.decision, Decision::Unknown(_));
            }
            match visit.axioms.decision {
                Decision::Found(_) => total.consistent_frames += 1,
                Decision::Refuted(_) => total.inconsistent_frames += 1,
                Decision::Unknown(_) => {}
            }
            total.unknown_frames += usize::from(is_open);
            total.resumed_frames += usize::from(visit.axioms.resumed);
        }
        total
    }
}

/// The result of a check or a search. It is displayed as the text that the program prints.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) task: Task,
    pub(crate) status: Status,
    pub(crate) reason: String,
    /// Whether every frame was decided.
    pub(crate) complete: bool,
    /// The first frame, which for a check is the only one.
    pub(crate) first_frame: NamedFrame,
    /// The first model of the axioms.
    pub(crate) model: Option<NamedValuation>,
    pub(crate) properties: Vec<PropertyResult>,
    pub(crate) statistics: Statistics,
    pub(super) certificates: Vec<Certificate>,
}

impl Report {
    /// The first of these that applies: `Inconsistent`; `Unknown` if any property is;
    /// `Counterexample` if any has one; `Holds`; or `Satisfiable` if no property was selected.
    pub fn status(&self) -> Status {
        self.status
    }

    /// An explanation for a person.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// A result for each selected property. A check of inconsistent axioms has none.
    pub fn properties(&self) -> &[PropertyResult] {
        &self.properties
    }

    /// The number of frames that were visited.
    pub fn frames(&self) -> u64 {
        self.statistics.frames as u64
    }

    /// The file name and the bytes of each certificate that the kernel accepted.
    pub fn certificates(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.certificates.iter().map(|each| (each.name.as_str(), each.bytes.as_slice()))
    }

    /// Derives the overall status from the properties', and gives each status its reason.
    pub(super) fn sum_up(&mut self) {
        let is_search = self.task.is_search();
        if self.status == Status::Inconsistent {
            if !is_search {
                self.properties.clear();
            }
            for result in &mut self.properties {
                result.status = Status::Inconsistent;
            }
        }
        for result in &mut self.properties {
            if let Some(reason) = explain(result.status, result.minimal, is_search) {
                result.reason = reason;
            }
        }

        // So far, only a certificate about the axioms alone has given the report a status.
        let first = |status: Status| self.properties.iter().find(|result| result.status == status);
        if let Some(reason) = explain(self.status, false, is_search) {
            self.reason = reason;
        } else if let Some(unknown) = first(Status::Unknown) {
            self.reason = unknown.reason.clone();
        } else if !self.properties.is_empty() {
            let any_fails = first(Status::Counterexample).is_some();
            self.status = if any_fails { Status::Counterexample } else { Status::Holds };
            self.reason = "every selected property is decided".into();
        }
    }
}

/// What a status means. What is unknown has a reason of its own.
fn explain(status: Status, is_minimal: bool, is_search: bool) -> Option<String> {
    let extent = if is_search { "any frame within the bounds" } else { "this scope" };
    Some(match status {
        Status::Holds => {
            format!("the axioms have a model, and there is no countermodel in {extent}")
        }
        Status::Counterexample if !is_search => "a model of the axioms makes it f".into(),
        Status::Counterexample if is_minimal => {
            "minimal: no earlier frame has a countermodel".into()
        }
        Status::Counterexample => "the first known: an earlier frame was left undecided".into(),
        Status::Satisfiable => "the axioms have a model".into(),
        Status::Inconsistent => {
            format!("the axioms have no model in {extent}, so nothing is proved")
        }
        Status::Unknown => return None,
    })
}
