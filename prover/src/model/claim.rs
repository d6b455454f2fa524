//! One claim about a model: the search for it, and the certificates for what that finds.

use murphy_checker::semantics::mph::Model;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{self, Answer, ModelQuestion, Question};
use murphy_formats::timeline::{Event, length};

use crate::certify::Draft;
use crate::encode;
use crate::search::{Absence, Depth, Findings, Task};
use crate::walk::Goal;

/// A claim, and what the search for it has come by. None of that is checked yet.
pub struct ClaimSearch {
    /// The question, as its certificates state it.
    pub question: ModelQuestion,
    /// The same, as the engines take it.
    pub task: Task,
    /// What they found.
    pub findings: Findings,
}

impl ClaimSearch {
    /// The search for `goal` among the timelines that begin with `prefix`, before it has begun.
    pub fn new(model: &Model, goal: &Goal, prefix: &[Event]) -> Self {
        let task = Task {
            subject: model.subject.clone(),
            prefix: prefix.to_vec(),
            goal: Some(goal.clone()),
            max_events: model.bounds.events.map(|most| most.saturating_sub(length(prefix))),
        };
        Self { question: question_of(model, goal, prefix), task, findings: Findings::default() }
    }

    /// The certificates for the findings, the timeline's first.
    pub fn drafts(&self) -> Vec<Draft> {
        let Self { question, task, findings } = self;
        let mut drafts: Vec<Draft> = Vec::new();
        if let Some(events) = &findings.timeline {
            drafts.push(timeline_draft(question, events));
            // No timeline that begins with the prefix is shorter than it, which takes no evidence.
            let is_safety: bool = matches!(question.goal, manifest::Goal::Safety(_));
            if is_safety && events.is_empty() && length(&question.after) > 0 {
                let answer = Answer::NoneShorter(length(&question.after));
                drafts.push(draft(question, answer, Vec::new()));
            }
        }
        if let Some(absence) = &findings.absence {
            drafts.extend(absence_draft(question, task.max_events, absence));
        }
        drafts
    }
}

/// The question whether a timeline that begins with `prefix` meets `goal`.
pub(super) fn question_of(model: &Model, goal: &Goal, prefix: &[Event]) -> ModelQuestion {
    ModelQuestion {
        subject: model.subject.clone(),
        after: prefix.to_vec(),
        goal: goal.stored(model),
    }
}

fn draft(question: &ModelQuestion, answer: Answer, sections: Vec<(SectionKind, Vec<u8>)>) -> Draft {
    Draft { question: Question::Model(question.clone()), answer, sections }
}

/// The certificate that `events`, after the prefix, end in what `question` looks for.
pub fn timeline_draft(question: &ModelQuestion, events: &[Event]) -> Draft {
    let length = length(&question.after) + length(events);
    let answer = match question.goal {
        manifest::Goal::Safety(_) => Answer::Counterexample(length),
        manifest::Goal::Reach(_) => Answer::Reachable(length),
        manifest::Goal::Settled => Answer::Settles(length),
        manifest::Goal::Progress(_) => Answer::Stalls(length),
    };
    draft(question, answer, vec![(SectionKind::Timeline, encode::timeline(events))])
}

/// The certificate of `absence`. There is none for a `reachable` that is only out of reach up to
/// some depth, since that says nothing, and no certificate can state that nothing settles.
pub(super) fn absence_draft(
    question: &ModelQuestion,
    max_events: Option<u64>,
    absence: &Absence,
) -> Option<Draft> {
    let is_whole: bool = absence.depth >= whole_depth(max_events);
    let answer = match question.goal {
        manifest::Goal::Safety(_) if is_whole => Answer::Safe,
        manifest::Goal::Safety(_) => {
            Answer::NoneShorter(length(&question.after) + absence.depth.next())
        }
        manifest::Goal::Reach(_) if is_whole => Answer::Unreachable,
        manifest::Goal::Reach(_) | manifest::Goal::Settled | manifest::Goal::Progress(_) => {
            return None;
        }
    };
    Some(draft(question, answer, vec![(SectionKind::Argument, absence.bytes.clone())]))
}

/// The depth that covers every timeline of at most `max_events` after the prefix.
pub(super) fn whole_depth(max_events: Option<u64>) -> Depth {
    max_events.map_or(Depth::Every, Depth::UpTo)
}
