//! Deciding the progress properties of a model that is safe.

use murphy_checker::rules::progress::ending_bounds;
use murphy_checker::semantics::mph::{Model, Progress};
use murphy_formats::codec;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Question};

use super::claim::timeline_draft;
use super::investigate::Inquiry;
use super::investigation::{Decided, Investigation, Refusal, Status};
use super::timeline::tidy_way_in;
use super::warning::{Warning, WarningDetail};
use crate::Error;
use crate::certify::Draft;
use crate::search::progress::{self, Finding, Violation};

/// The progress properties with these `names`, or without a list all of them.
///
/// # Errors
///
/// If there is one, and a bound ends timelines.
pub fn select<'m>(model: &'m Model, names: Option<&[String]>) -> Result<Vec<&'m Progress>, Error> {
    let is_selected = |it: &&Progress| names.is_none_or(|names| names.contains(&it.name));
    let selected: Vec<&Progress> = model.progress.iter().filter(is_selected).collect();
    let ending: Vec<&str> = ending_bounds(model);
    if let Some(Progress { name, .. }) = selected.first()
        && !ending.is_empty()
    {
        let options: Vec<String> =
            ending.iter().map(|it| format!("--bound {it}=unlimited")).collect();
        return Err(Error::Invalid(format!(
            "the progress property {name} is about timelines that go on for ever, which a limit on \
             `{}` cuts short; lift that in `bounds` or with `{}`, and limit `messages` if the \
             network then grows; or select only other properties with `--property`",
            ending.join("` and `"),
            options.join(" ")
        )));
    }
    Ok(selected)
}

/// The certificate of a violation.
pub(super) fn stall_draft(question: &ModelQuestion, violation: &Violation) -> Draft {
    let mut draft: Draft = timeline_draft(question, &violation.way_in);
    draft.sections.push((SectionKind::Stall, codec::encode(&violation.stall)));
    draft.sections.extend(violation.trap.clone().map(|listing| (SectionKind::Listing, listing)));
    draft
}

impl Inquiry<'_> {
    /// Adds a claim for each of `properties` to an investigation, and decides them if it is safe.
    pub(super) fn add_progress(
        &self,
        properties: &[&Progress],
        investigation: &mut Investigation,
    ) -> Result<(), Error> {
        let Self { model, prefix, settings, progress: status, .. } = *self;
        for property in properties {
            let goal = Goal::Progress(property.name.clone());
            let question =
                ModelQuestion { subject: model.subject.clone(), after: prefix.to_vec(), goal };
            investigation.progress.push(Decided::open(question));
        }
        if properties.is_empty() || investigation.safety.status() != Status::Safe {
            return Ok(());
        }
        status.set("deciding progress");
        let findings: Vec<Finding> = progress::search(model, properties, prefix, settings, status)?;
        status.set("checking the certificates");
        let claims = properties.iter().zip(&mut investigation.progress);
        for ((property, decided), finding) in claims.zip(findings) {
            self.certify_progress(property, decided, finding)?;
            if let Some(rejection) = decided.refusals.iter().find(|it| it.is_rejection()) {
                let detail =
                    WarningDetail { message: rejection.reason(), place: None, timeline: None };
                investigation.warnings.push(Warning::EngineFailed(detail));
            }
        }
        Ok(())
    }

    /// Has the checker verify a finding in a run of its own, so that a limit costs no other claim its
    /// verdict. A violation is kept only if it is accepted.
    fn certify_progress(
        &self,
        property: &Progress,
        decided: &mut Decided,
        finding: Finding,
    ) -> Result<(), Error> {
        let (draft, violation) = match finding {
            Finding::Open { reason, efforts } => {
                (decided.stopped, decided.efforts) = (Some(reason), efforts);
                return Ok(());
            }
            Finding::Proof(kind, bytes) => {
                let question = Question::Model(decided.question.clone());
                let sections = vec![(kind, bytes)];
                (Draft { question, answer: Answer::Progresses, sections }, None)
            }
            Finding::Violation(mut violation) => {
                let Violation { way_in, stall, .. } = &mut violation;
                tidy_way_in(self.model, property, self.prefix, way_in, &mut stall.sequel);
                let draft: Draft = stall_draft(&decided.question, &violation);
                (draft, Some(([self.prefix, &violation.way_in].concat(), violation.stall)))
            }
        };
        match self.verifier.certify_one(&draft) {
            Ok(accepted) => {
                decided.accepted.push(accepted);
                (decided.timeline, decided.stall) = violation.unzip();
            }
            Err(error @ Error::Invalid(_)) => return Err(error),
            Err(cause) => {
                let refusal = Refusal { engine: Some(progress::ENGINE), ended_race: true, cause };
                decided.stopped = Some(refusal.reason());
                decided.refusals.push(refusal);
            }
        }
        Ok(())
    }
}
