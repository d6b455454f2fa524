//! From a model to certificates that the checker has accepted.

use murphy_checker::cells::Aim;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, PropertyKind};
use murphy_formats::codec;
use murphy_formats::container::Kind;
use murphy_formats::manifest::{Answer, Digest, Goal, ModelQuestion, Question};
use murphy_formats::timeline::Event;

use super::journal::Recorder;
use super::{Selection, timeline};
use crate::Error;
use crate::certify::{Accepted, Certifier, Draft, Journal};
use crate::cli::progress::Progress;
use crate::search::{self, Absence, Depth, Engine, Findings, Settings, Task};
use crate::walk;

/// What to ask of a model, and with what means.
pub struct Inquiry<'a> {
    /// The model.
    pub model: &'a Model,
    /// The events that every timeline begins with.
    pub prefix: &'a [Event],
    /// The properties.
    pub selection: &'a Selection,
    /// How to search.
    pub settings: Settings,
    /// Where certificates go.
    pub certifier: &'a Certifier,
    /// Opens the journal of a claim, unless none is kept.
    pub journal: Option<&'a dyn Fn(Digest) -> Journal>,
    /// The status line.
    pub progress: Progress,
}

/// The result of a whole investigation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing within the bounds violates a property, and every `reachable` is reached.
    Safe,
    /// A timeline violates one.
    Counterexample,
    /// It is safe, but some `reachable` is never true.
    Unreachable,
    /// Something is undecided.
    Inconclusive,
}

impl Verdict {
    /// Its word in reports.
    pub fn word(self) -> &'static str {
        ["safe", "counterexample", "unreachable", "inconclusive"][self as usize]
    }

    /// The program's exit code.
    pub fn exit_code(self) -> u8 {
        [0, 1, 1, 3][self as usize]
    }
}

/// What became of one claim.
#[derive(Clone, Debug)]
pub struct Decided {
    /// The question.
    pub question: ModelQuestion,
    /// A whole timeline, prefix included, that ends in what was looked for.
    pub timeline: Option<Vec<Event>>,
    /// The length up to which no timeline does, if that was proved and is not all of them.
    pub proved_depth: Option<u64>,
    /// Why the search ended early, if it did.
    pub stopped: Option<String>,
    /// What the checker accepted, the timeline's certificate first.
    pub accepted: Vec<Accepted>,
}

impl Decided {
    /// The claim id, in hexadecimal.
    pub fn claim(&self) -> String {
        Question::Model(self.question.clone()).id().to_string()
    }

    /// Whether the checker gave this verdict.
    pub fn is(&self, verdict: &str) -> bool {
        self.accepted.iter().any(|accepted| accepted.verdict == verdict)
    }
}

/// All that an investigation established.
#[derive(Clone, Debug)]
pub struct Investigation {
    /// The safety claim.
    pub safety: Decided,
    /// Each `reachable`, if safety holds.
    pub reachable: Vec<Decided>,
    /// Whether a settled state was found, if a `settled` property holds. Nothing verifies this.
    pub settles: Option<bool>,
    /// The job that was resumed, with the length up to which it had proved absence.
    pub resumed: Option<(String, Option<u64>)>,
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
            settles: None,
            resumed: None,
            clock: 0,
            argument: None,
        }
    }

    /// The result, from the checker's words alone.
    pub fn verdict(&self) -> Verdict {
        if self.safety.is("counterexample") {
            Verdict::Counterexample
        } else if self.reachable.iter().any(|decided| decided.is("unreachable")) {
            Verdict::Unreachable
        } else if self.safety.is("safe")
            && self.reachable.iter().all(|decided| decided.is("reachable"))
        {
            Verdict::Safe
        } else {
            Verdict::Inconclusive
        }
    }

    /// Every certificate, those of the safety claim first.
    pub fn certificates(&self) -> Vec<Accepted> {
        [&self.safety]
            .into_iter()
            .chain(&self.reachable)
            .flat_map(|decided| decided.accepted.clone())
            .collect()
    }
}

/// One claim, searched and not yet checked.
struct Searched {
    question: ModelQuestion,
    task: Task,
    findings: Findings,
}

/// Decides the safety claim and, if it holds, each `reachable`.
pub fn investigate(inquiry: &Inquiry) -> Result<Investigation, Error> {
    let Inquiry { model, selection, .. } = inquiry;
    let mut recorders: Vec<Recorder> = Vec::new();
    let safety = inquiry.search(
        selection.goal(model),
        walk::Goal::Violation(selection.safety.clone()),
        None,
        &mut recorders,
    )?;
    let safe = safety.findings.timeline.is_none() && safety.findings.stopped.is_none();
    let absence = safety.findings.absence.as_ref().filter(|_| safe);
    let (clock, argument) = (safety.findings.clock, absence.map(|absence| absence.bytes.clone()));
    let mut claims: Vec<Searched> = vec![safety];
    for &property in selection.reachable.iter().filter(|_| safe) {
        let goal = Goal::Reach(model.properties[property].name.clone());
        let passed = claims[0].findings.witnesses.iter().find(|witness| witness.0 == property);
        let timeline: Option<Vec<Event>> = passed.map(|witness| witness.1.clone());
        claims.push(inquiry.search(
            goal,
            walk::Goal::Witness(property),
            timeline,
            &mut recorders,
        )?);
    }
    let mut settles: Option<bool> = None;
    if safe
        && selection
            .safety
            .iter()
            .any(|&property| model.properties[property].kind == PropertyKind::Settled)
    {
        // This is only advice, so it comes last and may not take much longer than the proof did.
        let patience = Some(2 * clock + search::SECOND);
        let settings = Settings { engine: Engine::Portfolio, patience, ..inquiry.settings.clone() };
        let task = Task { goal: Some(walk::Goal::Settled), ..claims[0].task.clone() };
        settles = Some(
            search::search(&task, Findings::default(), &settings, &mut ())?.timeline.is_some(),
        );
    }
    inquiry.progress.set("checking the certificates");
    let mut decided = certify(claims, inquiry.certifier)?.into_iter();
    let (Some(safety), reachable) = (decided.next(), decided.collect::<Vec<Decided>>()) else {
        unreachable!("the safety claim is always searched");
    };
    let resumed = recorders.iter().find_map(Recorder::resumed);
    if [&safety].into_iter().chain(&reachable).all(|decided| decided.stopped.is_none()) {
        recorders.into_iter().for_each(Recorder::finish);
    }
    Ok(Investigation { safety, reachable, settles, resumed, clock, argument })
}

impl Inquiry<'_> {
    fn search(
        &self,
        goal: Goal,
        target: walk::Goal,
        timeline: Option<Vec<Event>>,
        recorders: &mut Vec<Recorder>,
    ) -> Result<Searched, Error> {
        let (model, prefix) = (self.model, self.prefix.to_vec());
        let max_events =
            model.bounds.events.map(|events| events.saturating_sub(prefix.len() as u64));
        let task = Task {
            subject: model.subject.clone(),
            prefix: prefix.clone(),
            goal: Some(target),
            max_events,
        };
        let question = ModelQuestion { subject: model.subject.clone(), after: prefix, goal };
        if self.prefix.is_empty() && Cluster::initial(model)?.is_err() {
            let findings = Findings { timeline: Some(Vec::new()), ..Findings::default() };
            return Ok(Searched { question, task, findings });
        }
        let aim = Aim::new(model, &question.goal)?;
        timeline_rule::start(model, &aim, self.prefix)?;
        let journal = self.journal.map(|open| open(Question::Model(question.clone()).id()));
        let mut recorder = Recorder::new(&question, &task, journal, &self.progress);
        let mut known = recorder.recover(&self.settings.limits);
        known.add(timeline, None);
        let witnesses: Vec<usize> =
            self.selection.reachable.iter().copied().filter(|_| aim.safety).collect();
        let resume = known.absence.clone().map(Into::into);
        let settings = Settings {
            journal: self.journal.is_some(),
            resume,
            witnesses,
            ..self.settings.clone()
        };
        let mut findings = search::search(&task, known, &settings, &mut recorder)?;
        recorder.keep(&findings)?;
        if let Some(events) = &mut findings.timeline {
            *events = timeline::readable(model, &aim, self.prefix, events);
        }
        recorders.push(recorder);
        Ok(Searched { question, task, findings })
    }
}

/// The certificate that `events`, after the prefix, end in what `question` looks for.
pub fn timeline_draft(question: &ModelQuestion, events: &[Event]) -> Draft {
    let length = (question.after.len() + events.len()) as u64;
    let answer = match question.goal {
        Goal::Safety(_) => Answer::Counterexample(length),
        Goal::Reach(_) => Answer::Reachable(length),
    };
    Draft {
        question: Question::Model(question.clone()),
        answer,
        sections: vec![(Kind::Timeline, codec::encode(&events))],
    }
}

/// The certificate of `absence`, unless it is a part of a proof of unreachability, which says nothing.
pub(super) fn absence_draft(
    question: &ModelQuestion,
    max_events: Option<u64>,
    absence: &Absence,
) -> Option<Draft> {
    let whole = absence.depth >= max_events.map_or(Depth::Every, Depth::UpTo);
    let answer = match question.goal {
        Goal::Safety(_) if whole => Answer::Safe,
        Goal::Safety(_) => Answer::NoneShorter(question.after.len() as u64 + absence.depth.next()),
        Goal::Reach(_) if whole => Answer::Unreachable,
        Goal::Reach(_) => return None,
    };
    Some(Draft {
        question: Question::Model(question.clone()),
        answer,
        sections: vec![(Kind::Argument, absence.bytes.clone())],
    })
}

impl Searched {
    fn drafts(&self) -> Vec<Draft> {
        let Self { question, task, findings } = self;
        let mut drafts: Vec<Draft> = Vec::from_iter(
            findings.timeline.as_ref().map(|events| timeline_draft(question, events)),
        );
        let safety = matches!(question.goal, Goal::Safety(_));
        if safety
            && !question.after.is_empty()
            && findings.timeline.as_ref().is_some_and(Vec::is_empty)
        {
            let answer = Answer::NoneShorter(question.after.len() as u64);
            drafts.push(Draft {
                question: Question::Model(question.clone()),
                answer,
                sections: Vec::new(),
            });
        }
        drafts.extend(
            findings
                .absence
                .as_ref()
                .and_then(|absence| absence_draft(question, task.max_events, absence)),
        );
        drafts
    }
}

/// Has one checker process verify all that was found.
fn certify(claims: Vec<Searched>, certifier: &Certifier) -> Result<Vec<Decided>, Error> {
    let drafts: Vec<Vec<Draft>> = claims.iter().map(Searched::drafts).collect();
    let answers: Vec<Vec<Answer>> =
        drafts.iter().map(|drafts| drafts.iter().map(|draft| draft.answer).collect()).collect();
    let all: Vec<Draft> = drafts.into_iter().flatten().collect();
    let (mut accepted, halted) = match certifier.certify(&all) {
        Ok(accepted) => (accepted.into_iter(), None),
        Err(Error::Stopped(reason)) => {
            // A counterexample stands without the proof that the checker could not finish.
            let quick =
                &all[..usize::from(matches!(answers[0][..], [Answer::Counterexample(_), _]))];
            let accepted = if quick.is_empty() { Vec::new() } else { certifier.certify(quick)? };
            (accepted.into_iter(), Some(reason))
        }
        Err(error) => return Err(error),
    };
    let decide = |(Searched { question, findings, .. }, answers): (Searched, Vec<Answer>)| {
        let accepted: Vec<Accepted> = accepted.by_ref().take(answers.len()).collect();
        let proved_depth = answers[..accepted.len()].iter().find_map(|answer| match answer {
            Answer::NoneShorter(length) => Some(length - 1),
            _ => None,
        });
        let timeline = findings
            .timeline
            .filter(|_| !accepted.is_empty())
            .map(|events| [&question.after[..], &events].concat());
        Decided {
            question,
            timeline,
            proved_depth,
            stopped: halted.clone().or(findings.stopped),
            accepted,
        }
    };
    Ok(claims.into_iter().zip(answers).map(decide).collect())
}
