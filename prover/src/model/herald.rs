//! Showing a counterexample while the search for a shorter one goes on.

use murphy_checker::claims::scope::Topic;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::ModelQuestion;
use murphy_formats::text::escape;
use murphy_formats::timeline::{Event, length};

use super::claim::timeline_draft;
use super::timeline::{Timeline, readable};
use crate::Error;
use crate::base::progress::Progress;
use crate::base::words::counted;
use crate::certify::{Accepted, Verifier};
use crate::walk::{Goal, event_word};

/// Of a longer timeline, only the last so many events are shown.
const MOST_SHOWN: usize = 100;

/// Has each better counterexample certified, and announces it.
pub(super) struct Herald<'a> {
    verifier: &'a Verifier,
    progress: &'a dyn Progress,
    /// The length of the last one.
    shortest: Option<usize>,
}

impl<'a> Herald<'a> {
    /// A herald for a search for `goal`, if that is a violation and anyone listens.
    pub fn new(goal: &Goal, verifier: &'a Verifier, progress: &'a dyn Progress) -> Option<Self> {
        let herald = Self { verifier, progress, shortest: None };
        (goal.is_violation() && progress.wants_news()).then_some(herald)
    }

    /// Announces `events`, which follow the prefix, unless they are no better than the last.
    pub fn offer(&mut self, question: &ModelQuestion, events: &[Event]) {
        if self.shortest.is_some_and(|shortest| shortest <= events.len()) {
            return;
        }
        self.shortest = Some(events.len());
        // Whatever goes wrong here does so again when the search has ended, and is handled then.
        if let Ok(news) = self.certify(question, events) {
            self.progress.announce(&news);
        }
    }

    fn certify(&self, question: &ModelQuestion, events: &[Event]) -> Result<String, Error> {
        // Whether this runs depends on the clock, so it must not use up the work of a shared model.
        let model = Model::load(&question.subject, self.verifier.limits())?;
        let goal = Goal::from_stored(&model, &question.goal)?;
        let events: Vec<Event> = readable(&model, &goal, &question.after, events);
        let accepted: Accepted = self.verifier.certify_one(&timeline_draft(question, &events))?;
        let whole: Vec<Event> = [&question.after[..], &events].concat();

        let length: String = counted(length(&whole), event_word(&model));
        let violated: String = accepted.facts.on(Topic::Violated).join(", ");
        let mut lines: Vec<String> = vec![format!(
            "Found a verified counterexample of {length}, which violates {violated}:"
        )];
        let skipped: usize = whole.len().saturating_sub(MOST_SHOWN);
        if skipped > 0 {
            lines.push("  ...".into());
        }
        let timeline: String = Timeline::of(&model, &whole)?.to_string();
        lines.extend(timeline.lines().skip(skipped).map(|line| format!("  {line}")));
        lines.push(format!("Its certificate is {}", accepted.path.display()));
        lines.push("Going on, to find a shorter one or prove that there is none.".into());
        Ok(Vec::from_iter(lines.iter().map(|line| escape(line))).join("\n"))
    }
}
