//! The gate's tests, one function for each.

use std::collections::{BTreeMap, BTreeSet};

use murphy_formats::Error;
use murphy_formats::manifest::AnswerKind;

use super::{Demands, Expectation, Objection, Reason, complete};
use crate::claims::overrides::Overrides;
use crate::claims::scope::Topic;
use crate::verdict::Verdict;

/// Demands, with the verdicts that are to meet them.
pub struct Review<'a> {
    demands: &'a Demands,
    verdicts: &'a [Verdict],
    /// The properties that have a `holds`, a countermodel, a witness or a `progresses`.
    decided: BTreeSet<&'a String>,
    /// Each expectation with each claim id on which a verdict meets it.
    met: BTreeSet<(Expectation, &'a str)>,
    /// How each configuration that has been compared differs from the demanded one.
    differences: BTreeMap<&'a Overrides, Result<Vec<String>, Error>>,
}

impl<'a> Review<'a> {
    pub fn new(demands: &'a Demands, verdicts: &'a [Verdict]) -> Self {
        let mut decided = BTreeSet::new();
        let mut met = BTreeSet::new();
        for verdict in verdicts {
            decided.extend(verdict.scope().items(Topic::Reached));
            if matches!(verdict.answer(), AnswerKind::Holds | AnswerKind::Countermodel) {
                decided.extend(verdict.scope().items(Topic::Property));
            }
            if verdict.answer() == AnswerKind::Progresses {
                decided.extend(verdict.scope().items(Topic::Properties));
            }
            for &expectation in &demands.expectations {
                if expectation.is_met_by(verdict) {
                    met.insert((expectation, verdict.claim()));
                }
            }
        }
        Self { demands, verdicts, decided, met, differences: BTreeMap::new() }
    }

    pub fn objections(mut self) -> Vec<Objection> {
        let mut objections: Vec<Objection> = Vec::new();
        let mut wanted: Vec<&Verdict> = Vec::new();
        for (position, verdict) in self.verdicts.iter().enumerate() {
            match self.require_wanted(verdict) {
                Ok(()) => wanted.push(verdict),
                Err(reason) => objections.push(Objection::to_verdict(position, verdict, reason)),
            }
        }
        if objections.is_empty() {
            objections.extend(self.missing().into_iter().map(Objection::to_all));
        }
        if self.demands.is_complete {
            let about_source: Vec<&Verdict> =
                self.verdicts.iter().filter(|it| self.require_source(it).is_ok()).collect();
            let missing = complete::missing(&about_source, &wanted);
            objections.extend(missing.into_iter().map(Objection::to_all));
        }
        objections
    }

    fn require_wanted(&mut self, verdict: &'a Verdict) -> Result<(), Reason> {
        if !self.demands.source_hashes.is_empty() {
            self.require_source(verdict)?;
            self.require_configuration(verdict)?;
            if self.demands.is_complete {
                complete::require_useful(verdict)?;
            } else {
                self.require_other_properties(verdict)?;
            }
            self.require_fixed_frames(verdict)?;
        }
        self.require_demanded_claim(verdict)?;
        self.require_expected_of_claim(verdict)?;
        self.require_agreement(verdict)
    }

    fn require_source(&self, verdict: &Verdict) -> Result<(), Reason> {
        let found = verdict.source_hash();
        if let Some(demanded) = self.demands.source_hashes.iter().find(|&hash| hash != found) {
            return Err(Reason::OtherSource { demanded: demanded.clone(), found: found.into() });
        }
        Ok(())
    }

    /// The verdict must be known to be about the source.
    fn require_configuration(&mut self, verdict: &'a Verdict) -> Result<(), Reason> {
        let demands: &Demands = self.demands;
        let demanded: &Overrides = &demands.overrides;
        let found: &Overrides = &verdict.scope().overrides;
        if verdict.scope().is_narrowed {
            return Err(Reason::Altered);
        }
        if found == demanded {
            return Ok(());
        }
        let compare = || demands.differences(found);
        match self.differences.entry(found).or_insert_with(compare) {
            Ok(differences) if differences.is_empty() => Ok(()),
            Err(Error::Limit(limit)) => Err(Reason::NotCompared { limit: limit.clone() }),
            _ if demanded.is_empty() => Err(Reason::Altered),
            Ok(differences) => Err(Reason::OtherConfiguration { differences: differences.clone() }),
            Err(error) => Err(Reason::NoSuchConfiguration { error: error.clone() }),
        }
    }

    /// Each property of a theory and each `reachable` has its own certificate, which the prover could
    /// withhold. So a theory's pass needs the others too, and a model's does if witnesses are expected.
    /// The same goes for progress properties.
    fn require_other_properties(&self, verdict: &Verdict) -> Result<(), Reason> {
        let is_theory_pass = verdict.answer() == AnswerKind::Holds;
        let is_model_pass = matches!(verdict.answer(), AnswerKind::Safe | AnswerKind::Reachable);
        let expects_witnesses = self.demands.expectations.contains(&AnswerKind::Reachable.into());
        let expects_progress = self.demands.expectations.contains(&AnswerKind::Progresses.into());
        let mut others: Vec<&String> = Vec::new();
        if is_theory_pass || (is_model_pass && expects_witnesses) {
            others.extend(verdict.scope().items(Topic::OtherProperties));
        }
        if expects_progress && verdict.answer() == AnswerKind::Progresses {
            others.extend(verdict.scope().items(Topic::OtherProgress));
        }
        match others.into_iter().find(|name| !self.decided.contains(name)) {
            Some(property) => Err(Reason::Undecided { property: property.clone() }),
            None => Ok(()),
        }
    }

    /// The prover chooses the sizes of a search, and a source does not fix them. That matters to the
    /// answers that speak of every frame, once something is expected of them.
    fn require_fixed_frames(&self, verdict: &Verdict) -> Result<(), Reason> {
        let is_search = !verdict.scope().items(Topic::Class).is_empty();
        let is_about_all = matches!(verdict.answer(), AnswerKind::Holds | AnswerKind::Inconsistent);
        let is_relied_on = self.demands.is_complete || !self.demands.expectations.is_empty();
        if is_search && is_about_all && is_relied_on && self.demands.claims.is_empty() {
            return Err(Reason::FramesNotFixed);
        }
        Ok(())
    }

    /// A run leaves witnesses, and proofs of progress, beside its proof. They take nothing from it, so they may stay.
    fn require_demanded_claim(&self, verdict: &Verdict) -> Result<(), Reason> {
        let is_witness = matches!(
            verdict.answer(),
            AnswerKind::Reachable
                | AnswerKind::Settles
                | AnswerKind::Consistent
                | AnswerKind::Progresses
        );
        if !is_witness && !self.admits_claim_of(verdict) {
            return Err(Reason::OtherClaim { found: verdict.claim().into() });
        }
        Ok(())
    }

    /// To pin a claim is to say that it matters, so no other claim's verdict may stand in for its own.
    fn require_expected_of_claim(&self, verdict: &Verdict) -> Result<(), Reason> {
        let expectations = &self.demands.expectations;
        let is_met = |&expected: &Expectation| self.met.contains(&(expected, verdict.claim()));
        if let Some(&expected) = expectations.first()
            && self.is_pinned(verdict)
            && !expectations.iter().any(is_met)
        {
            return Err(Reason::Unexpected { expected });
        }
        Ok(())
    }

    /// Two accepted answers to one question are both true, so neither says otherwise. An answer to
    /// another question must be one that the expectation tolerates.
    fn require_agreement(&self, verdict: &Verdict) -> Result<(), Reason> {
        for &expected in &self.demands.expectations {
            let is_met_on_its_claim = self.met.contains(&(expected, verdict.claim()));
            if !is_met_on_its_claim && !expected.tolerates(verdict.answer()) {
                return Err(Reason::Unexpected { expected });
            }
        }
        Ok(())
    }

    /// The demands that no verdict meets.
    fn missing(&self) -> Vec<Reason> {
        let mut missing: Vec<Reason> = Vec::new();
        if self.demands.lacks_source() {
            missing.push(Reason::NoSource);
        }
        for id in &self.demands.claims {
            if !self.verdicts.iter().any(|verdict| has_claim(verdict, id)) {
                missing.push(Reason::MissingClaim { id: id.clone() });
            }
        }
        for &expected in &self.demands.expectations {
            // A witness that is merely tolerated must not stand in for a demanded claim's verdict.
            let mut demanded = self.verdicts.iter().filter(|it| self.admits_claim_of(it));
            if !demanded.any(|verdict| expected.is_met_by(verdict)) {
                missing.push(Reason::MissingAnswer { expected });
            }
        }
        if self.verdicts.is_empty() && missing.is_empty() {
            missing.push(Reason::NoVerdict);
        }
        missing
    }

    fn is_pinned(&self, verdict: &Verdict) -> bool {
        self.demands.claims.iter().any(|id| has_claim(verdict, id))
    }

    /// Whether the verdict's claim id is demanded, or no claim id is.
    fn admits_claim_of(&self, verdict: &Verdict) -> bool {
        self.demands.claims.is_empty() || self.is_pinned(verdict)
    }
}

/// A refutation that was streamed has no claim id, so it does not have the empty one either.
fn has_claim(verdict: &Verdict, id: &str) -> bool {
    !id.is_empty() && verdict.claim() == id
}
