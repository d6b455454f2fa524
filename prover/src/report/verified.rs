//! What a certificate or package establishes, once the checker has verified it. Nothing here
//! searches for evidence.

use std::cmp::Reverse;
use std::path::Path;

use murphy_checker::Limits;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::{Answer, ModelQuestion, Question};
use murphy_formats::text::escape;

use super::logic_claim::LogicClaim;
use super::model_claim::{ModelClaim, qualify_safety};
use crate::Error;
use crate::base::watch::Watch;
use crate::certify::{self, Accepted, Certifier, Draft, Origin};
use crate::model::{Decided, Review};

/// The claims of a file that the checker has accepted.
#[derive(Default)]
pub struct Verified {
    models: Vec<AboutModel>,
    /// The claims about theories, formulas and circuits.
    pub logic: Vec<LogicClaim>,
}

/// A claim about a model.
struct AboutModel {
    model: Model,
    decided: Decided,
    /// The size of the evidence for its result.
    evidence_bytes: usize,
}

impl AboutModel {
    /// Gives the claim its warnings. A certificate holds none, so they are looked for again.
    fn add_warnings(&self, claim: &mut ModelClaim) {
        let Self { model, decided, evidence_bytes } = self;
        // The checker's typing is looser, so a certificate from elsewhere may have errors instead.
        claim.diagnostics =
            murphy_authoring::check(Path::new("source"), &model.subject).unwrap_or_default();
        let prefix = &decided.question.after;
        let review = Review { model, prefix, proof_bytes: *evidence_bytes };
        review.of_claims([decided], &mut claim.warnings);
    }
}

/// The order of certificates in a report: what went wrong comes first, and of one kind of answer
/// the one that says most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Counterexample { length: u64 },
    Stall { length: u64 },
    OtherFailure,
    Proof,
    ProofOfProgress,
    PartialProof { depth: Reverse<u64> },
    Witness { length: u64 },
    SettledState { length: u64 },
}

impl Rank {
    fn of(answer: Answer) -> Self {
        match answer {
            Answer::Counterexample(length) | Answer::Countermodel(length) => {
                Self::Counterexample { length }
            }
            Answer::Unreachable | Answer::Inconsistent | Answer::Satisfiable => Self::OtherFailure,
            Answer::Safe | Answer::Holds | Answer::Unsatisfiable => Self::Proof,
            Answer::NoneShorter(depth) | Answer::NoEarlierFrame(depth) => {
                Self::PartialProof { depth: Reverse(depth) }
            }
            Answer::Reachable(length) => Self::Witness { length },
            Answer::Settles(length) => Self::SettledState { length },
            Answer::Consistent => Self::Witness { length: 0 },
            Answer::Progresses => Self::ProofOfProgress,
            Answer::Stalls(length) => Self::Stall { length },
        }
    }
}

impl Verified {
    /// Has the checker verify the file. Keeps the claims whose ids begin with `claim`.
    pub fn open(path: &Path, claim: &str, certifier: &Certifier) -> Result<Self, Error> {
        let drafts: Vec<Draft> = certify::read(path)?;
        let origin = Origin { path, certificates: drafts.len() };
        let accepted: Vec<Accepted> = certifier.verify(&[origin], &drafts)?;
        let mut certificates: Vec<(Draft, Accepted)> = drafts.into_iter().zip(accepted).collect();
        certificates.retain(|(_, accepted)| accepted.claim.starts_with(claim));
        if certificates.is_empty() {
            let why = format!("{}: no claim's id begins with {claim}", path.display());
            return Err(Error::Invalid(escape(&why)));
        }
        certificates.sort_by_key(|(draft, _)| Rank::of(draft.answer));
        let mut verified = Self::default();
        for (draft, accepted) in certificates {
            match &draft.question {
                Question::Model(question) => {
                    verified.add_model(question, &draft, accepted, &certifier.limits)?;
                }
                Question::Theory(_) | Question::Formula(_) | Question::Circuit(_) => {
                    verified.add_logic(&draft, accepted, &certifier.limits)?;
                }
            }
        }
        Ok(verified)
    }

    /// The claims about models, with their timelines replayed, and with the warnings that are found
    /// before `watch` says stop.
    pub fn model_claims(&self, watch: Watch) -> Result<Vec<ModelClaim<'_>>, Error> {
        let claims = self.models.iter().map(|it| ModelClaim::given(&it.model, &it.decided));
        let mut claims: Vec<ModelClaim> = claims.collect::<Result<_, _>>()?;
        qualify_safety(&mut claims);
        watch.during_extras(|| {
            for (about, claim) in self.models.iter().zip(&mut claims) {
                about.add_warnings(claim);
            }
        });
        Ok(claims)
    }

    /// The first certificate on a claim gives its result, and the others add to it.
    fn add_model(
        &mut self,
        question: &ModelQuestion,
        draft: &Draft,
        accepted: Accepted,
        limits: &Limits,
    ) -> Result<(), Error> {
        let mut known = self.models.iter_mut().map(|about| &mut about.decided);
        if let Some(decided) = known.find(|decided| decided.question == *question) {
            decided.accepted.push(accepted);
            return Ok(());
        }
        let decided = Decided {
            timeline: draft.timeline()?,
            stall: draft.stall()?,
            accepted: vec![accepted],
            ..Decided::open(question.clone())
        };
        let model = Model::load(&question.subject, limits)?;
        let evidence_bytes: usize = draft.sections.iter().map(|(_, bytes)| bytes.len()).sum();
        self.models.push(AboutModel { model, decided, evidence_bytes });
        Ok(())
    }

    /// A partial proof is shown only if nothing else is known of its claim.
    fn add_logic(
        &mut self,
        draft: &Draft,
        accepted: Accepted,
        limits: &Limits,
    ) -> Result<(), Error> {
        let is_partial: bool =
            matches!(draft.answer, Answer::NoEarlierFrame(_) | Answer::NoneShorter(_));
        let is_known = || self.logic.iter().any(|known| known.accepted.claim == accepted.claim);
        if !(is_partial && is_known()) {
            self.logic.push(LogicClaim::new(draft, accepted, limits)?);
        }
        Ok(())
    }
}
