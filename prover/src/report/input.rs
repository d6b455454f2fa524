//! The claims that one report shows.

use rustc_hash::FxHashSet;

use super::logic_claim::LogicClaim;
use super::model_claim::ModelClaim;
use super::outcome::Outcome;
use super::places::Places;
use super::warnings::Notice;

/// Claims to be shown together, those about models first.
#[derive(Clone, Copy)]
pub struct ReportInput<'a> {
    pub models: &'a [ModelClaim<'a>],
    pub logic: &'a [LogicClaim],
    /// The model's file, unless the source came from a certificate.
    pub file: Option<&'a str>,
}

impl<'a> ReportInput<'a> {
    /// Names places in the source of a claim's model.
    pub fn places(&self, claim: &'a ModelClaim) -> Places<'a> {
        Places { source: &claim.model.subject.source, file: self.file }
    }

    /// The warnings on all the claims, each once.
    pub fn notices(&self) -> Vec<Notice> {
        let mut seen: FxHashSet<Notice> = FxHashSet::default();
        let all = self.models.iter().flat_map(|claim| claim.notices(self.places(claim)));
        all.filter(|notice| seen.insert(notice.clone())).collect()
    }

    /// The outcome of each claim, in order.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.models
            .iter()
            .map(ModelClaim::outcome)
            .chain(self.logic.iter().map(LogicClaim::outcome))
    }

    /// The outcome of the gravest claim.
    pub fn outcome(&self) -> Outcome {
        self.outcomes().max().unwrap_or(Outcome::Inconclusive)
    }
}
