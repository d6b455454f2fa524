//! The report of `murphy conform`.

mod json;
mod text;

use std::path::PathBuf;

use murphy_checker::semantics::mph::{MessageKind, Model, Value};
use murphy_formats::ids::PartId;

use super::outcome::Outcome;
use super::places::Places;
use crate::model::conform::{Alternative, Checked, Line, Routine, Verdict};
use crate::model::timeline::phrase::lane_name;
use crate::walk::show;

/// One log, and what became of it.
pub struct Run<'a> {
    pub checked: Checked<'a>,
    /// The package that was written.
    pub package: Option<PathBuf>,
}

/// All that a report tells.
pub struct ConformReport<'a> {
    pub model: &'a Model,
    pub places: Places<'a>,
    /// The model and its scope, as labelled lines.
    pub heading: Vec<(&'static str, String)>,
    /// There is at least one.
    pub runs: Vec<Run<'a>>,
    pub coverage: Vec<Routine>,
}

impl ConformReport<'_> {
    /// The first of the runs whose verdict is gravest.
    fn gravest(&self) -> &Run<'_> {
        let gravity = |run: &&Run| (run.checked.verdict(), !run.checked.violations.is_empty());
        self.runs.iter().rev().max_by_key(gravity).expect("there is a run")
    }

    /// How the command ends. If it `is_strict`, a violation on the way is as bad as a divergence.
    pub fn outcome(&self, is_strict: bool) -> Outcome {
        let is_violated: bool = self.runs.iter().any(|run| !run.checked.violations.is_empty());
        match self.gravest().checked.verdict() {
            _ if is_strict && is_violated => Outcome::Violated,
            Verdict::Conforms => Outcome::Success,
            Verdict::Inconclusive => Outcome::Inconclusive,
            Verdict::Diverges => Outcome::Violated,
        }
    }

    fn node(&self, node: PartId) -> String {
        lane_name(self.model, node.0)
    }

    /// Such as `Elected(term: 2)`. An argument that is left out is `_`.
    fn call<'v>(
        &self,
        kind: MessageKind,
        arguments: impl Iterator<Item = Option<&'v Value>>,
    ) -> String {
        let signature = &self.model.messages[kind];
        let named = signature.params.iter().zip(arguments).map(|(name, value)| match value {
            Some(value) => format!("{name}: {}", show::value(self.model, value)),
            None => format!("{name}: _"),
        });
        let named: Vec<String> = named.collect();
        let name: &str = &signature.name;
        if named.is_empty() { name.into() } else { format!("{name}({})", named.join(", ")) }
    }

    fn logged(&self, line: &Line) -> String {
        self.call(line.kind, line.arguments.iter().map(Option::as_ref))
    }

    fn emitted(&self, Alternative { emission, .. }: &Alternative) -> String {
        self.call(emission.kind, emission.payload.items().iter().map(Some))
    }

    fn observed(&self, checked: &Checked) -> Vec<&str> {
        checked.log.observed.iter().map(|&kind| show::message_name(self.model, kind)).collect()
    }
}
