//! The certificates that the real engines give, and the checker's opinion of a certificate.

use murphy::base::watch::Watch;
use murphy::certify::Draft;
use murphy::model::timeline_draft;
use murphy::search::{self, Depth, Engine, Findings, Settings, Task};
use murphy::walk;
use murphy_checker::{Error, Limits, Verdict};
use murphy_formats::container::Kind;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Question};

use super::oracle::Loaded;

/// The default limits, with this many threads.
pub fn limits(jobs: usize) -> Limits {
    static DEFAULT: std::sync::LazyLock<Limits> = std::sync::LazyLock::new(Limits::default);
    let mut limits: Limits = DEFAULT.clone();
    limits.jobs = jobs;
    limits
}

/// Settings that stop after `patience` on the race's clock, which counts work and so is repeatable.
pub fn settings(engine: Engine, jobs: usize, patience: u64) -> Settings {
    let settings = Settings::new(engine, limits(jobs), Watch::default());
    Settings { patience: Some(patience), watch: Watch::default(), ..settings }
}

/// The checker's verdict on the bytes of `draft`, whose hashes are computed afresh.
pub fn verify(draft: &Draft, limits: &Limits) -> Result<Verdict, Error> {
    murphy_checker::verify(&draft.to_bytes(), limits).map(|mut verdicts| verdicts.remove(0))
}

/// A claim whose evidence is the `Argument` section `bytes`.
pub fn absence_draft(question: &ModelQuestion, answer: Answer, bytes: Vec<u8>) -> Draft {
    let question = Question::Model(question.clone());
    Draft { question, answer, sections: vec![(Kind::Argument, bytes)] }
}

/// Searches, and gives the timeline's certificate and the argument's, as far as there are any,
/// with the reason if the question is not settled.
pub fn prove(question: &ModelQuestion, settings: &Settings) -> (Vec<Draft>, Option<String>) {
    let Loaded { model, properties, safety } = Loaded::new(question).expect("it is well formed");
    let done = question.after.len() as u64;
    let task = Task {
        subject: question.subject.clone(),
        prefix: question.after.clone(),
        goal: Some(if safety {
            walk::Goal::Violation(properties)
        } else {
            walk::Goal::Witness(properties[0])
        }),
        max_events: model.bounds.events.map(|events| events - done),
    };
    let Findings { timeline, absence, stopped, .. } =
        match search::search(&task, Findings::default(), settings, &mut ()) {
            Ok(findings) => findings,
            Err(error) => return (Vec::new(), Some(format!("a bug: {error}"))),
        };
    let mut drafts = Vec::from_iter(timeline.map(|events| timeline_draft(question, &events)));
    if let Some(absence) = absence {
        let whole: bool = absence.depth >= task.max_events.map_or(Depth::Every, Depth::UpTo);
        let answer = match question.goal {
            Goal::Safety(_) if whole => Answer::Safe,
            Goal::Safety(_) => Answer::NoneShorter(done + absence.depth.next()),
            Goal::Reach(_) if whole => Answer::Unreachable,
            Goal::Reach(_) => return (drafts, stopped),
        };
        drafts.push(absence_draft(question, answer, absence.bytes));
    }
    (drafts, stopped)
}
