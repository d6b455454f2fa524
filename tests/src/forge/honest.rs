//! The certificates that the real engines give, and the checker's opinion of a certificate.

use murphy::base::watch::Watch;
use murphy::certify::Draft;
use murphy::model::ClaimSearch;
use murphy::search::{self, Engine, Findings, Settings};
use murphy::walk::Goal;
use murphy_checker::{Error, Limits, Verdict};
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{Answer, ModelQuestion, Question};

use super::questions::load;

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
    Draft { question, answer, sections: vec![(SectionKind::Argument, bytes)] }
}

/// Searches, and gives the timeline's certificate and the argument's, as far as there are any,
/// with the reason if the question is not settled.
pub fn prove(question: &ModelQuestion, settings: &Settings) -> (Vec<Draft>, Option<String>) {
    let model = load(&question.subject);
    let goal = Goal::from_stored(&model, &question.goal).expect("it is well formed");
    let mut claim = ClaimSearch::new(&model, &goal, &question.after);
    match search::search(&claim.task, Findings::default(), settings, &mut ()) {
        Ok(findings) => claim.findings = findings,
        Err(error) => return (Vec::new(), Some(format!("a bug: {error}"))),
    }
    (claim.drafts(), claim.findings.stopped)
}
