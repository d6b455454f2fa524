//! From visits to drafts of certificates, and from the checker's word on those to a report.

use std::time::{Duration, Instant};

use murphy_checker::semantics::theory::Allowance;
use murphy_formats::manifest::Answer;
use murphy_formats::theory::ClauseList;

use super::named::{NamedFrame, NamedValuation};
use super::report::{Certificate, Statistics};
use super::sweep::{Sweep, SweepEnd};
use super::visit::{Decision, Query, Visit};
use super::{Countermodel, PropertyResult, Report, Status, Task};
use crate::Error;
use crate::base::allowance;
use crate::base::progress::Progress;
use crate::certify::{Accepted, Draft, Journal};
use crate::encode::theory::{self as encode, RefutedFrame, Sections, Witness};

/// What the solver says, which is no verdict yet.
pub(crate) struct Findings {
    /// In it, everything is still unknown.
    report: Report,
    drafts: Vec<Draft>,
    /// What each draft is about.
    subjects: Vec<DraftSubject>,
}

struct DraftSubject {
    query: Query,
    /// What the report is to show if the checker accepts the draft.
    countermodel: Option<Countermodel>,
}

impl Findings {
    /// Carries out `task`, going on from `journal` and adding to it.
    pub fn of(
        task: &Task,
        journal: Option<&mut Journal>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let started = Instant::now();
        let sweep = Sweep::of(task, journal, progress)?;
        allowance::set_handing_in(true);
        let report = undecided_report(task, &sweep, started.elapsed());
        let mut findings = Self { report, drafts: Vec::new(), subjects: Vec::new() };
        findings.draft_for_axioms(&sweep);
        for index in 0..task.property_count() {
            match first_witness(&sweep.visits, Query::Property(index)) {
                Some(witness) => findings.draft_countermodel(index, &sweep.visits, witness)?,
                None => findings.draft_holds(index, &sweep),
            }
        }
        Ok(findings)
    }

    /// What the checker is to verify.
    pub fn drafts(&self) -> &[Draft] {
        &self.drafts
    }

    /// The report, given the checker's word on each draft. If the checker stopped, nothing is known.
    pub fn conclude(self, checked: Result<Vec<Accepted>, Error>) -> Result<Report, Error> {
        let mut report = self.report;
        match checked {
            Ok(all) => {
                for (accepted, subject) in all.into_iter().zip(self.subjects) {
                    enter(&mut report, accepted, subject);
                }
            }
            Err(Error::Stopped(why)) => {
                report.reason = format!("the checker stopped: {why}");
                for result in &mut report.properties {
                    result.reason.clone_from(&report.reason);
                }
                report.complete = false;
            }
            Err(error) => return Err(error),
        }
        report.sum_up();
        Ok(report)
    }

    /// That the axioms have no model; or, if nothing else is asked, that they have one.
    fn draft_for_axioms(&mut self, sweep: &Sweep) {
        match first_witness(&sweep.visits, Query::Axioms) {
            Some(model) if self.report.task.property_count() == 0 => {
                let sections = witnessed(&sweep.visits, model);
                self.add(Query::Axioms, Answer::Consistent, sections, None);
            }
            Some(_) => {}
            None => match all_refuted(sweep, Query::Axioms) {
                Ok(frames) => {
                    self.add(
                        Query::Axioms,
                        Answer::Inconsistent,
                        encode::refuted(&frames, None),
                        None,
                    );
                }
                Err(reason) => self.report.reason = reason.into(),
            },
        }
    }

    fn draft_holds(&mut self, index: usize, sweep: &Sweep) {
        let query = Query::Property(index);
        match (all_refuted(sweep, query), first_witness(&sweep.visits, Query::Axioms)) {
            (Ok(frames), Some(model)) => {
                self.add(query, Answer::Holds, encode::refuted(&frames, Some(model)), None);
            }
            // The axioms are inconsistent, which has a draft of its own.
            (Ok(_), None) => {}
            (Err(reason), _) => self.report.properties[index].reason = reason.into(),
        }
    }

    /// The countermodel and, if every earlier frame is refuted, what makes it minimal.
    fn draft_countermodel(
        &mut self,
        index: usize,
        visits: &[Visit],
        witness: Witness,
    ) -> Result<(), Error> {
        let task = &self.report.task;
        let evaluated = Countermodel::new(
            task.theory.name(),
            &task.theory.tree,
            &task.property(index).label,
            named(task, visits, witness),
            None,
            &Allowance::new(&task.limits),
        );
        let countermodel = match evaluated {
            Ok(countermodel) => countermodel,
            Err(murphy_checker::Error::Limit(reason)) => {
                self.report.properties[index].reason = reason;
                return Ok(());
            }
            Err(error) => {
                return Err(Error::Refuted(format!("the solver's countermodel is wrong: {error}")));
            }
        };
        let query = Query::Property(index);
        let position = witness.position as u64;
        let sections = witnessed(visits, witness);
        self.add(query, Answer::Countermodel(position), sections, Some(countermodel));
        if position > 0
            && let Ok(earlier) = refuted_frames(&visits[..witness.position], query)
        {
            self.add(
                query,
                Answer::NoEarlierFrame(position),
                encode::refuted(&earlier, None),
                None,
            );
        }
        Ok(())
    }

    fn add(
        &mut self,
        query: Query,
        answer: Answer,
        sections: Sections,
        countermodel: Option<Countermodel>,
    ) {
        let task = &self.report.task;
        let question = match query {
            Query::Axioms => task.question(None),
            Query::Property(index) => task.question(Some(&task.property(index).label)),
        };
        self.drafts.push(Draft { question, answer, sections });
        self.subjects.push(DraftSubject { query, countermodel });
    }
}

/// Puts the checker's word on one draft into the report. Nothing else gives a status.
fn enter(report: &mut Report, accepted: Accepted, subject: DraftSubject) {
    match (subject.query, accepted.answer) {
        (Query::Axioms, Answer::Consistent) => report.status = Status::Satisfiable,
        (Query::Axioms, Answer::Inconsistent) => report.status = Status::Inconsistent,
        (Query::Property(index), Answer::Holds) => {
            report.properties[index].status = Status::Holds;
        }
        (Query::Property(index), Answer::Countermodel(_)) => {
            let result = &mut report.properties[index];
            result.status = Status::Counterexample;
            result.minimal = accepted.minimal;
            result.countermodel = subject.countermodel;
        }
        // `no-earlier-frame` shows only in its countermodel being minimal.
        _ => {}
    }
    let name = accepted.path.display().to_string();
    report.certificates.push(Certificate { name, bytes: accepted.bytes.unwrap_or_default() });
}

fn undecided_report(task: &Task, sweep: &Sweep, elapsed: Duration) -> Report {
    let tree = &task.theory.tree;
    let statistics = Statistics::of(&sweep.visits, elapsed);
    let first_frame = match sweep.visits.first() {
        Some(visit) => NamedFrame::new(tree, &visit.frame, task.is_search()),
        None => NamedFrame::unclosed(tree),
    };
    let model = first_witness(&sweep.visits, Query::Axioms);
    let undecided = |index: usize| PropertyResult::undecided(&task.property(index).label);
    Report {
        task: task.clone(),
        status: Status::Unknown,
        reason: String::new(),
        complete: sweep.end == SweepEnd::Exhausted && statistics.unknown_frames == 0,
        first_frame,
        model: model.map(|model| named(task, &sweep.visits, model)),
        properties: (0..task.property_count()).map(undecided).collect(),
        statistics,
        certificates: Vec::new(),
    }
}

/// The first model, or the first countermodel to a property.
fn first_witness(visits: &[Visit], query: Query) -> Option<Witness<'_>> {
    visits.iter().enumerate().find_map(|(position, visit)| {
        Some(Witness { position, cells: visit.solution(query)?.found()? })
    })
}

fn named(task: &Task, visits: &[Visit], witness: Witness) -> NamedValuation {
    let tree = &task.theory.tree;
    let frame = NamedFrame::new(tree, &visits[witness.position].frame, task.is_search());
    NamedValuation::new(tree, frame, witness.cells.into())
}

fn witnessed(visits: &[Visit], witness: Witness) -> Sections {
    encode::witnessed(visits.iter().map(|visit| &visit.frame), witness)
}

/// A refutation for each of the task's frames, or why there is none for some frame.
fn all_refuted(sweep: &Sweep, query: Query) -> Result<Vec<RefutedFrame<'_>>, &str> {
    match &sweep.end {
        SweepEnd::CutOff(reason) => Err(reason),
        SweepEnd::Exhausted | SweepEnd::Answered => refuted_frames(&sweep.visits, query),
    }
}

/// A refutation for each of `visits`, or why there is none for some frame.
fn refuted_frames(visits: &[Visit], query: Query) -> Result<Vec<RefutedFrame<'_>>, &str> {
    let mut frames = Vec::new();
    for visit in visits {
        // Where the axioms have no model, no property was asked about.
        let (clauses, solution) = match (query, visit.solution(query)) {
            (Query::Property(_), Some(solution)) => (ClauseList::Failure, solution),
            (Query::Property(_), None) | (Query::Axioms, _) => (ClauseList::Axioms, &visit.axioms),
        };
        match &solution.decision {
            Decision::Refuted(proof) => {
                frames.push(RefutedFrame { frame: &visit.frame, clauses, proof });
            }
            Decision::Unknown(reason) => return Err(reason),
            Decision::Found(_) => return Err("a frame has a model"),
        }
    }
    Ok(frames)
}
