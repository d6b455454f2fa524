//! The two ways to get the checker's word: in this process, or in one of its own.

use murphy_checker::claims::scope::Topic;
use murphy_checker::{Limits, Verdict};

use super::{Accepted, Bundle, Certifier, Draft, Facts};
use crate::Error;

/// The facts that the library's results are made from.
const TOPICS: [Topic; 6] = [
    Topic::Violated,
    Topic::AnyValue,
    Topic::Fairness,
    Topic::NeverTriggered,
    Topic::ClockStops,
    Topic::LateTimers,
];

/// Who judges drafts.
#[derive(Clone, Debug)]
pub enum Verifier {
    /// The checker's library, under these limits. No file is written.
    InProcess(Limits),
    /// `murphy-check`, which reads the certificates from the disk.
    Separate(Certifier),
}

impl Verifier {
    /// Has the checker verify the drafts together. Gives one result for each, in order.
    ///
    /// A rejection is [`Error::Refuted`], and one of the checker's limits is [`Error::Stopped`].
    pub fn certify(&self, drafts: &[Draft]) -> Result<Vec<Accepted>, Error> {
        match self {
            Self::InProcess(limits) => in_process(drafts, limits),
            Self::Separate(certifier) => certifier.certify(drafts),
        }
    }

    /// The checker's limits.
    pub fn limits(&self) -> &Limits {
        match self {
            Self::InProcess(limits) | Self::Separate(Certifier { limits, .. }) => limits,
        }
    }

    /// Has the checker verify one draft.
    pub fn certify_one(&self, draft: &Draft) -> Result<Accepted, Error> {
        let accepted: Option<Accepted> = self.certify(std::slice::from_ref(draft))?.pop();
        accepted.ok_or_else(|| Error::Refuted("the checker gave no verdict".into()))
    }
}

/// The drafts go to the checker as one package, since only then does it derive "minimal".
fn in_process(drafts: &[Draft], limits: &Limits) -> Result<Vec<Accepted>, Error> {
    if drafts.is_empty() {
        return Ok(Vec::new());
    }
    let package = Bundle { certificates: drafts.into(), reports: Vec::new() }.into_package();
    let verdicts = murphy_checker::verify(&package, limits).map_err(|error| match error {
        murphy_checker::Error::Limit(reason) => Error::Stopped(reason),
        other => Error::Refuted(format!("the checker rejected a certificate: {other}")),
    })?;
    drafts.iter().map(|draft| accepted(draft, &verdicts)).collect()
}

fn accepted(draft: &Draft, verdicts: &[Verdict]) -> Result<Accepted, Error> {
    let claim: String = draft.question.id().to_string();
    let is_on_draft =
        |verdict: &&Verdict| verdict.claim() == claim && verdict.answer() == draft.answer.kind();
    let Some(verdict) = verdicts.iter().find(is_on_draft) else {
        return Err(Error::Refuted("the checker passed over a certificate".into()));
    };
    let mut facts = Facts::default();
    for label in TOPICS.map(Topic::label) {
        facts.add(label, verdict.fact(label).to_vec());
    }
    Ok(Accepted {
        path: draft.claim().file_name().into(),
        bytes: Some(draft.to_bytes()),
        claim,
        answer: draft.answer,
        minimal: verdict.is_minimal(),
        facts,
    })
}

/// The checker's default limits, with the number of threads that a library's user asked for.
pub fn default_limits(jobs: usize) -> Result<Limits, Error> {
    if jobs == 0 {
        return Err(Error::Invalid("the number of jobs must be positive".into()));
    }
    let mut limits = Limits::default();
    limits.jobs = jobs;
    Ok(limits)
}
