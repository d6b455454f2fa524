//! All that a report tells of an investigation, whatever its form.

use std::cmp::Reverse;
use std::path::PathBuf;

use murphy_formats::text::escape;

use super::model_claim::{ModelClaim, qualify_safety};
use super::places::Places;
use crate::Error;
use crate::model::{Investigation, Session, Status};

/// An investigation, with its counterexample replayed and explained.
pub struct InvestigationReport<'a> {
    pub investigation: &'a Investigation,
    pub safety: ModelClaim<'a>,
    pub reachable: Vec<ModelClaim<'a>>,
    pub settled: Option<ModelClaim<'a>>,
    /// Each progress property, with its violation replayed.
    pub progress: Vec<ModelClaim<'a>>,
    /// The model's source and file.
    pub places: Places<'a>,
    /// The package that was written.
    pub package: Option<PathBuf>,
    /// What the result may be worth, or what to try next. Nothing verifies it.
    pub advice: Vec<String>,
}

impl<'a> InvestigationReport<'a> {
    /// The report on an investigation of the model in `file`.
    pub fn new(
        session: &'a Session,
        investigation: &'a Investigation,
        file: &'a str,
    ) -> Result<Self, Error> {
        let model = &session.model;
        let reachable = investigation.reachable.iter().map(|claim| ModelClaim::brief(model, claim));
        let progress = investigation.progress.iter().map(|claim| ModelClaim::new(model, claim));
        let safety = ModelClaim {
            diagnostics: session.warnings.clone(),
            warnings: investigation.warnings.clone(),
            ..ModelClaim::new(model, &investigation.safety)?
        };
        Ok(Self {
            investigation,
            safety,
            reachable: reachable.collect(),
            settled: investigation.settled.as_ref().map(|claim| ModelClaim::brief(model, claim)),
            progress: progress.collect::<Result<_, _>>()?,
            places: Places { source: &model.subject.source, file: Some(file) },
            package: None,
            advice: Vec::new(),
        })
    }

    /// The headline of the whole. It is the safety claim's, unless another claim spoils a pass.
    pub fn headline(&self) -> &str {
        match self.investigation.status() {
            Status::Unreachable => "UNREACHABLE",
            Status::Inconclusive => "INCONCLUSIVE",
            Status::Violated => "VERIFIED VIOLATION OF PROGRESS",
            Status::Safe | Status::Counterexample | Status::Reachable | Status::Holds => {
                &self.safety.headline
            }
        }
    }

    /// The progress properties that were not selected.
    pub fn unasked_progress(&self) -> Vec<&str> {
        let model = self.safety.model;
        let asked = self.investigation.progress.iter().filter_map(|claim| claim.property(model));
        let asked: Vec<&String> = asked.map(|property| &property.name).collect();
        let names = model.progress.iter().map(|property| &property.name);
        names.filter(|name| !asked.contains(name)).map(String::as_str).collect()
    }

    /// What goes on a page after the warnings.
    pub fn notes(&self) -> Vec<String> {
        let mut notes: Vec<String> = Vec::new();
        if let Some(reason) = self.investigation.stopped() {
            notes.push(format!("the search stopped: {}", escape(reason)));
        }
        notes.extend_from_slice(&self.advice);
        notes
    }

    /// Every claim, with the witnesses replayed too, which only a page or a trace shows. A trace is
    /// of the first that has a timeline, so violations come before witnesses.
    pub fn into_claims(self) -> Result<Vec<ModelClaim<'a>>, Error> {
        let model = self.safety.model;
        let witnesses = self.investigation.reachable.iter().map(|it| ModelClaim::new(model, it));
        let mut claims: Vec<ModelClaim> = [self.safety].into_iter().chain(self.progress).collect();
        // A page opens on its first claim, which must not be a pass if another is not.
        if claims[0].status == Some(Status::Safe) {
            claims.sort_by_key(|claim| Reverse(claim.outcome()));
        }
        qualify_safety(&mut claims);
        claims.into_iter().map(Ok).chain(witnesses).collect()
    }
}
