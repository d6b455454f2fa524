//! Having the checker verify what the searches found, and keeping all of it that the checker accepts.

use super::claim::ClaimSearch;
use super::investigate::Inquiry;
use super::investigation::{Decided, Refusal};
use crate::Error;
use crate::certify::{Accepted, Draft};

/// An argument of this size is checked in a moment.
const QUICK_BYTES: usize = 16 << 10;

impl Inquiry<'_> {
    /// Has the checker verify all that was found, in one run unless it refuses something.
    pub(super) fn certify(
        &self,
        safety: ClaimSearch,
        others: Vec<ClaimSearch>,
    ) -> Result<(Decided, Vec<Decided>), Error> {
        let claims: Vec<ClaimSearch> = std::iter::once(safety).chain(others).collect();
        let drafts: Vec<Draft> = claims.iter().flat_map(ClaimSearch::drafts).collect();
        let mut all: Vec<Decided> = Vec::new();
        match self.submit(&drafts)? {
            Ok(accepted) => all.extend(claims.into_iter().map(|claim| decided(claim, &accepted))),
            Err(cause) => {
                // If there is only one claim, checking it by itself would only repeat the refusal.
                let mut known: Option<Error> = Some(cause).filter(|_| claims.len() == 1);
                for claim in claims {
                    all.push(self.certify_what_stands(claim, known.take())?);
                }
            }
        }
        Ok((all.remove(0), all))
    }

    /// The checker's word. The outer error is for a checker that could not be asked.
    fn submit(&self, drafts: &[Draft]) -> Result<Result<Vec<Accepted>, Error>, Error> {
        match self.verifier.certify(drafts) {
            Err(error @ Error::Invalid(_)) => Err(error),
            word => Ok(word),
        }
    }

    /// Takes from `claim` whatever the checker refuses, and tries the spare arguments in its place.
    /// `known` is why the checker refuses the claim as it stands, if it is known to.
    pub(super) fn certify_what_stands(
        &self,
        mut claim: ClaimSearch,
        mut known: Option<Error>,
    ) -> Result<Decided, Error> {
        let mut refusals: Vec<Refusal> = Vec::new();
        let mut timeline_alone: Option<Vec<Accepted>> = None;
        let accepted: Vec<Accepted> = loop {
            let drafts: Vec<Draft> = claim.drafts();
            let word = match known.take() {
                Some(cause) => Err(cause),
                None => self.submit(&drafts)?,
            };
            let mut cause: Error = match word {
                Ok(accepted) => break accepted,
                Err(cause) => cause,
            };
            let ended_race: bool = claim.findings.settle(&claim.task);
            let findings = &mut claim.findings;
            if findings.timeline.is_some() && timeline_alone.is_none() {
                match self.submit(&drafts[..1])? {
                    Ok(accepted) => timeline_alone = Some(accepted),
                    Err(of_timeline) => cause = of_timeline,
                }
            }
            if findings.timeline.is_some() && timeline_alone.is_none() {
                let engine = findings.timeline_by;
                // Another engine's timeline would cost the checker as much.
                let ended_race: bool = ended_race && matches!(cause, Error::Refuted(_));
                refusals.push(Refusal { engine, ended_race, cause });
                findings.timeline = None;
                continue;
            }
            refusals.push(Refusal { engine: findings.absence_by, ended_race, cause });
            if !self.has_time() {
                // There may be time for only one more try, which must be quick.
                let refused: usize = findings.absence.as_ref().map_or(0, |it| it.bytes.len());
                let most: usize = (refused / 8).max(QUICK_BYTES);
                findings.spares.retain(|(spare, _)| spare.bytes.len() <= most);
            }
            findings.fall_back();
            if findings.absence.is_none() {
                break timeline_alone.unwrap_or_default();
            }
        };
        let is_settled: bool = !accepted.is_empty() && claim.findings.settle(&claim.task);
        let mut decided: Decided = decided(claim, &accepted);
        if !is_settled {
            let first: Option<String> = refusals.first().map(Refusal::reason);
            let reasons: Vec<String> = decided.stopped.take().into_iter().chain(first).collect();
            decided.stopped = Some(reasons.join("; ")).filter(|reason| !reason.is_empty());
        }
        Ok(Decided { refusals, ..decided })
    }
}

/// What became of `claim`, given all that the checker accepted.
fn decided(claim: ClaimSearch, accepted: &[Accepted]) -> Decided {
    let ClaimSearch { question, findings, .. } = claim;
    let mut decided = Decided::open(question);
    let id: String = decided.claim();
    decided.accepted = accepted.iter().filter(|each| each.claim == id).cloned().collect();
    decided.stopped = findings.stopped;
    decided.efforts = findings.efforts;
    // A timeline that the checker has not accepted is not shown.
    if let (Some(events), false) = (findings.timeline, decided.accepted.is_empty()) {
        decided.timeline = Some([&decided.question.after[..], &events].concat());
    }
    decided
}
