//! From visits to drafts of certificates, and from the checker's word on those to a report.

use std::time::Instant;

use murphy_checker::Limits;
use murphy_checker::semantics::theory::{Frame, Meter};
use murphy_formats::container::Kind;
use murphy_formats::manifest::Answer;
use murphy_formats::theory::Truth;
use murphy_formats::varint;

use super::report::{Certificate, Statistics};
use super::scope::{Scope, Valuation};
use super::solve::{Outcome, Visit, valuation_section};
use super::sweep::{End, sweep};
use super::{Countermodel, PropertyResult, Report, Status, Task};
use crate::Error;
use crate::base::progress::Progress;
use crate::certify::{Accepted, Bundle, Draft, Journal};

/// The checker's word on one draft.
pub(crate) struct Stamp {
    word: String,
    minimal: bool,
    certificate: Certificate,
}

impl From<&Accepted> for Stamp {
    fn from(accepted: &Accepted) -> Self {
        let certificate =
            Certificate { name: accepted.path.display().to_string(), bytes: Vec::new() };
        Self { word: accepted.answer.word().into(), minimal: accepted.minimal, certificate }
    }
}

impl Stamp {
    /// Has the kernel verify `drafts` in this process, as one package.
    pub(super) fn from_kernel(drafts: &[Draft], limits: &Limits) -> Result<Vec<Self>, Error> {
        if drafts.is_empty() {
            return Ok(Vec::new());
        }
        let package = Bundle { certificates: drafts.into(), reports: Vec::new() }.into_package();
        let verdicts = murphy_checker::verify(&package, limits).map_err(|error| match error {
            murphy_checker::Error::Limit(reason) => Error::Stopped(reason),
            other => Error::Refuted(format!("the checker rejected a certificate: {other}")),
        })?;
        let stamp = |draft: &Draft| {
            let (id, word) = (draft.question.id().to_string(), draft.answer.parts().0);
            let verdict =
                verdicts.iter().find(|verdict| verdict.claim() == id && verdict.word() == word);
            let verdict = verdict
                .ok_or_else(|| Error::Refuted("the checker passed over a certificate".into()))?;
            let certificate =
                Certificate { name: draft.claim().file_name(), bytes: draft.to_bytes() };
            Ok(Self { word: verdict.word().into(), minimal: verdict.is_minimal(), certificate })
        };
        drafts.iter().map(stamp).collect()
    }
}

/// What the solver says, which is no verdict yet.
pub(crate) struct Findings {
    /// In it, everything is still unknown.
    report: Report,
    drafts: Vec<Draft>,
    /// For each draft, the selected property that it is about, and its countermodel.
    subjects: Vec<(Option<usize>, Option<Countermodel>)>,
}

impl Findings {
    /// Carries out `task`, going on from `journal` and adding to it.
    pub fn of(
        task: &Task,
        journal: Option<&mut Journal>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let started = Instant::now();
        let (visits, end) = sweep(task, journal, progress)?;
        let first_model =
            visits.iter().enumerate().find_map(|(position, visit)| match &visit.axioms.outcome {
                Outcome::Found(valuation) => Some((position, valuation.as_slice())),
                _ => None,
            });
        let tree = &task.theory.tree;
        let scope = |frame: &Frame| Scope::new(tree, frame, task.class.is_some());
        let statistics = Statistics::of(&visits, started.elapsed());
        let report = Report {
            task: task.clone(),
            status: Status::Unknown,
            reason: String::new(),
            complete: end == End::Exhausted && statistics.unknown_frames == 0,
            scope: visits
                .first()
                .map_or_else(|| Scope::unclosed(tree), |visit| scope(&visit.frame)),
            model: first_model
                .map(|(at, cells)| Valuation::new(tree, scope(&visits[at].frame), cells)),
            properties: Vec::new(),
            statistics,
            certificates: Vec::new(),
        };
        let mut findings = Self { report, drafts: Vec::new(), subjects: Vec::new() };
        let cutoff: Option<&str> = if let End::CutOff(reason) = &end { Some(reason) } else { None };
        match (first_model, refutations(&visits, None), cutoff) {
            (Some((at, cells)), ..) if task.selected.is_empty() => {
                let sections = witnessed(visits[..=at].iter().map(|visit| &visit.frame), cells);
                findings.add(None, Answer::Consistent, sections, None);
            }
            (None, Ok(sections), None) => findings.add(None, Answer::Inconsistent, sections, None),
            (None, _, Some(reason)) | (None, Err(reason), _) => {
                findings.report.reason = reason.into()
            }
            (Some(_), ..) => {}
        }
        for index in 0..task.selected.len() {
            let reason: String = findings.about(index, &visits, first_model, cutoff)?;
            let name: String = task.property(index).0.clone();
            let (status, countermodel, minimal) = (Status::Unknown, None, false);
            findings.report.properties.push(PropertyResult {
                name,
                status,
                reason,
                countermodel,
                minimal,
            });
        }
        Ok(findings)
    }

    /// Drafts what can be certified about a selected property. If nothing can, it gives the reason.
    fn about(
        &mut self,
        index: usize,
        visits: &[Visit],
        model: Option<(usize, &[Truth])>,
        cutoff: Option<&str>,
    ) -> Result<String, Error> {
        for (at, visit) in visits.iter().enumerate() {
            let Some(Outcome::Found(cells)) =
                visit.properties[index].as_ref().map(|found| &found.outcome)
            else {
                continue;
            };
            let Task { theory, class, limits, .. } = &self.report.task;
            let scope = Scope::new(&theory.tree, &visit.frame, class.is_some());
            let (valuation, label) =
                (Valuation::new(&theory.tree, scope, cells), &self.report.task.property(index).0);
            let countermodel = match Countermodel::new(
                theory.name(),
                &theory.tree,
                label,
                valuation,
                None,
                &Meter::new(limits),
            ) {
                Ok(countermodel) => countermodel,
                Err(murphy_checker::Error::Limit(reason)) => return Ok(reason),
                Err(error) => {
                    return Err(Error::Refuted(format!(
                        "the solver's countermodel is wrong: {error}"
                    )));
                }
            };
            let sections = witnessed(visits[..=at].iter().map(|visit| &visit.frame), cells);
            self.add(Some(index), Answer::Countermodel(at as u64), sections, Some(countermodel));
            if let (1.., Ok(sections)) = (at, refutations(&visits[..at], Some(index))) {
                self.add(Some(index), Answer::NoEarlierFrame(at as u64), sections, None);
            }
            return Ok(String::new());
        }
        match (cutoff, refutations(visits, Some(index)), model) {
            (Some(reason), ..) | (_, Err(reason), _) => return Ok(reason.into()),
            (None, Ok(mut sections), Some((at, cells))) => {
                sections.insert(1, (Kind::Valuation, valuation_section(at as u64, cells)));
                self.add(Some(index), Answer::Holds, sections, None);
            }
            (None, Ok(_), None) => {}
        }
        Ok(String::new())
    }

    fn add(
        &mut self,
        index: Option<usize>,
        answer: Answer,
        sections: Sections,
        countermodel: Option<Countermodel>,
    ) {
        let task: &Task = &self.report.task;
        let question = task.question(index.map(|index| task.property(index).0.as_str()));
        self.drafts.push(Draft { question, answer, sections });
        self.subjects.push((index, countermodel));
    }

    /// What the checker is to verify.
    pub fn drafts(&self) -> &[Draft] {
        &self.drafts
    }

    /// The report, given the checker's word on each draft. If the checker stopped, nothing is known.
    pub fn conclude(self, stamps: Result<Vec<Stamp>, Error>) -> Result<Report, Error> {
        let mut report: Report = self.report;
        let stamps: Vec<Stamp> = match stamps {
            Err(Error::Stopped(why)) => {
                report.reason = format!("the checker stopped: {why}");
                report
                    .properties
                    .iter_mut()
                    .for_each(|result| result.reason.clone_from(&report.reason));
                report.complete = false;
                Vec::new()
            }
            other => other?,
        };
        for (stamp, (index, countermodel)) in stamps.into_iter().zip(self.subjects) {
            match (stamp.word.as_str(), index.map(|index| &mut report.properties[index])) {
                ("consistent", None) => report.status = Status::Satisfiable,
                ("inconsistent", None) => report.status = Status::Inconsistent,
                ("holds", Some(result)) => result.status = Status::Holds,
                ("countermodel", Some(result)) => {
                    (result.status, result.minimal) = (Status::Counterexample, stamp.minimal);
                    result.countermodel = countermodel;
                }
                _ => {}
            }
            report.certificates.push(stamp.certificate);
        }
        report.sum_up();
        Ok(report)
    }
}

type Sections = Vec<(Kind, Vec<u8>)>;

fn put_frame(section: &mut Vec<u8>, frame: &Frame) {
    let bytes: Vec<u8> = frame.to_bytes();
    varint::put(section, bytes.len() as u64);
    section.extend(bytes);
}

/// The evidence that `valuation` is a model, or a countermodel, in the last of `frames`.
pub(super) fn witnessed<'a>(
    frames: impl ExactSizeIterator<Item = &'a Frame>,
    valuation: &[Truth],
) -> Sections {
    let (position, mut listed): (u64, Vec<u8>) = (frames.len() as u64 - 1, Vec::new());
    frames.for_each(|frame| put_frame(&mut listed, frame));
    vec![(Kind::Frames, listed), (Kind::Valuation, valuation_section(position, valuation))]
}

/// The evidence that none of `visits` has a countermodel to a selected property, or else a model;
/// or why there is no such evidence.
fn refutations(visits: &[Visit], index: Option<usize>) -> Result<Sections, &str> {
    let mut sections: Sections = vec![(Kind::Frames, Vec::new())];
    for visit in visits {
        let asked = index.and_then(|index| visit.properties[index].as_ref());
        match &asked.unwrap_or(&visit.axioms).outcome {
            Outcome::Refuted(proof) => sections.push((Kind::Lrat, proof.clone())),
            Outcome::Unknown(reason) => return Err(reason),
            Outcome::Found(_) => return Err("a frame has a model"),
        }
        put_frame(&mut sections[0].1, &visit.frame);
        sections[0].1.push(asked.is_some().into());
    }
    Ok(sections)
}
