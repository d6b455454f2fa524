//! The gate: whether true claims are also the claims that were wanted.
//!
//! A prover cannot make the checker accept a false claim. But it chooses which true claims to hand
//! in, and which to withhold. The gate takes that choice away. Each way to mislead with the truth
//! meets one test:
//!
//! | The prover could | The gate demands |
//! |---|---|
//! | Prove something of another source | Every verdict has the hash of the source |
//! | Narrow a bound, fix a prefix, drop an axiom or leave a property out | No verdict is altered |
//! | Withhold a property that has a certificate of its own | Some verdict decides each |
//! | Search frames that are too small to mean anything | A claim id fixes the sizes |
//! | Answer another question | Every verdict has a demanded claim id, or is a mere witness |
//! | Put a failure, or a partial proof, beside a pass | Every verdict agrees with the expectation |
//! | Hand in only witnesses, or nothing | Each claim id and expectation has a verdict |
//!
//! # Why a pass means what the user thinks
//!
//! Every [`Verdict`] is true of the source and the overrides in its certificate. Its source hash, its
//! claim id and its scope were worked out by the checker from that same question. Take SHA-256 to have
//! no collisions. Then, for each use of the gate:
//!
//! - **A source, and `safe`.** Some verdict is `safe`. Its source is the user's, and as it is not
//!   altered it has the source's own constants, bounds and network, no prefix, and every safety
//!   property. So the model is safe as it is written.
//! - **A source, and `reachable`.** Some verdict is a witness, and its scope lists every other
//!   `reachable` of the source. Each of those has a witness too, which is unaltered and about the same
//!   source, because every verdict is. So each `reachable` is reached.
//! - **A source, and `holds`.** Some verdict is `holds`, and its scope lists every other property.
//!   Each has a `holds` or a countermodel, and a countermodel does not agree with `holds`. None is
//!   about a search, unless the user gave its claim id. So every property holds, on the declared frame
//!   or on the frames that the user fixed.
//! - **Claim ids, and an expectation.** A claim id is the hash of the whole question. Each has a
//!   verdict, and one of those is what was expected. The others agree with it.
//!
//! The gate reads only accepted verdicts, and can only object to them. So a fault here can let an
//! unwanted claim pass, but never a false one.
//!
//! # What a pass does not mean
//!
//! - Without an expectation, a counterexample passes as well as a proof.
//! - Without a source or a claim id, the verdicts can be about anything.
//! - `safe` says nothing about a model's `reachable` properties, nor that any state is settled.
//! - With several claim ids, only one need have the expected answer itself.

mod expectation;
mod objection;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::str::Utf8Error;

use murphy_formats::manifest::{AnswerKind, Digest};

use crate::claims::{self, scope::Topic};
use crate::verdict::Verdict;

pub use expectation::Expectation;
pub use objection::{Objection, Reason};

/// What a set of verdicts must establish: `--model`, `--claim` and `--expect` of `murphy-check`.
///
/// Verifying a certificate shows that its claim is true. These demands show that it is the claim that
/// you wanted. Give a [source](Self::source) or a [claim id](Self::claim), and an
/// [expectation](Self::expect), and then [check](Self::check) all the verdicts together.
///
/// ```
/// use murphy_checker::{AnswerKind, Demands, Limits, Reason, verify_files};
///
/// # use murphy_formats::{manifest::Question, package};
/// # let proof = std::fs::read("../certificates/queues.bounded-safe-2cac0eb0d6a3638c.wcert")?;
/// # let witness = std::fs::read("../certificates/queues.reachable-654960cd73c289a7.wcert")?;
/// # let claim = package::open(&proof)?.certificates.remove(0).claim;
/// # let Question::Model(question) = claim.question else { unreachable!() };
/// # let model = question.subject.source;
/// let verdicts = verify_files(&[proof, witness], &Limits::default())?;
///
/// // The model is safe as it is written, and each of its `reachable` properties has a witness.
/// let release = Demands::new().source(&model).expect(AnswerKind::Safe).expect(AnswerKind::Reachable);
/// release.check(&verdicts)?;
///
/// // The witness alone is true, but it is not enough.
/// let objection = release.check(&verdicts[1..]).unwrap_err();
/// assert_eq!(objection.to_string(), "no file establishes `safe`");
///
/// // The certificates say nothing about a model that was edited since.
/// let edited = Demands::new().source(&(model + "// An edit.")).expect(AnswerKind::Safe);
/// assert!(matches!(edited.check(&verdicts).unwrap_err().reason(), Reason::OtherSource { .. }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "demands do nothing until verdicts are checked against them"]
pub struct Demands {
    /// Hashes and claim ids are in hexadecimal, as a verdict gives them.
    source_hashes: Vec<String>,
    claims: Vec<String>,
    expectations: Vec<Expectation>,
}

impl Demands {
    /// No demands, but that there is a verdict.
    pub fn new() -> Self {
        Self::default()
    }

    /// Demands that every verdict is about this model, theory or DIMACS formula, as it is written:
    /// with no override, and no property left out. It is `--model`.
    ///
    /// If one property of a theory holds, every other must be decided too. If
    /// [`AnswerKind::Reachable`] is expected, each `reachable` of a model must have a witness.
    /// No verdict is about two sources, so none meets demands for two that differ.
    pub fn source(self, text: &str) -> Self {
        self.source_hash(claims::source_hash(text))
    }

    /// As [`source`](Self::source), for a file's bytes. Only a formula's need not be UTF-8.
    pub(crate) fn source_bytes(self, bytes: &[u8]) -> Result<Self, Utf8Error> {
        match str::from_utf8(bytes) {
            Ok(text) => Ok(self.source(text)),
            Err(error) => Ok(self.source_hash(claims::formula_hash(bytes).ok_or(error)?)),
        }
    }

    fn source_hash(mut self, hash: Digest) -> Self {
        self.source_hashes.push(hash.to_string());
        self
    }

    /// Demands a verdict with this [claim id](Verdict::claim). It is `--claim`.
    ///
    /// Call it once for each claim. A verdict on any other is refused, unless it is a mere witness:
    /// `reachable` or `consistent`.
    pub fn claim(mut self, id: &str) -> Self {
        self.claims.push(id.to_lowercase());
        self
    }

    /// Demands that some verdict shows this, and that none says otherwise. It is `--expect`.
    ///
    /// If it is called more than once, each expectation must be met.
    pub fn expect(mut self, expectation: impl Into<Expectation>) -> Self {
        self.expectations.push(expectation.into());
        self
    }

    /// Passes if the verdicts, taken together, meet every demand.
    ///
    /// # Errors
    ///
    /// The first of the [`objections`](Self::objections).
    pub fn check(&self, verdicts: &[Verdict]) -> Result<(), Objection> {
        match self.objections(verdicts).into_iter().next() {
            Some(objection) => Err(objection),
            None => Ok(()),
        }
    }

    /// An objection to each verdict that is not wanted or, if all are wanted, one for each demand
    /// that no verdict meets. The verdicts pass if there are none.
    #[must_use]
    pub fn objections(&self, verdicts: &[Verdict]) -> Vec<Objection> {
        let review = Review::new(self, verdicts);
        let mut objections: Vec<Objection> = Vec::new();
        for (position, verdict) in verdicts.iter().enumerate() {
            if let Err(reason) = review.require_wanted(verdict) {
                objections.push(Objection::to_verdict(position, verdict, reason));
            }
        }
        if objections.is_empty() {
            objections.extend(review.missing().into_iter().map(Objection::to_all));
        }
        objections
    }

    /// Whether the verdict's claim id is demanded, or no claim id is.
    fn admits_claim_of(&self, verdict: &Verdict) -> bool {
        self.claims.is_empty() || self.claims.iter().any(|id| id == verdict.claim())
    }
}

/// Demands, with the verdicts that are to meet them.
struct Review<'a> {
    demands: &'a Demands,
    verdicts: &'a [Verdict],
    /// The properties that have a `holds`, a countermodel or a witness.
    decided: BTreeSet<&'a String>,
    /// Each expectation with each claim id on which a verdict meets it.
    met: BTreeSet<(Expectation, &'a str)>,
}

impl<'a> Review<'a> {
    fn new(demands: &'a Demands, verdicts: &'a [Verdict]) -> Self {
        let mut decided = BTreeSet::new();
        let mut met = BTreeSet::new();
        for verdict in verdicts {
            decided.extend(verdict.scope().items(Topic::Reached));
            if matches!(verdict.answer(), AnswerKind::Holds | AnswerKind::Countermodel) {
                decided.extend(verdict.scope().items(Topic::Property));
            }
            for &expectation in &demands.expectations {
                if expectation.is_met_by(verdict) {
                    met.insert((expectation, verdict.claim()));
                }
            }
        }
        Self { demands, verdicts, decided, met }
    }

    fn require_wanted(&self, verdict: &Verdict) -> Result<(), Reason> {
        if !self.demands.source_hashes.is_empty() {
            self.require_source_as_written(verdict)?;
            self.require_other_properties(verdict)?;
            self.require_fixed_frames(verdict)?;
        }
        self.require_demanded_claim(verdict)?;
        self.require_agreement(verdict)
    }

    fn require_source_as_written(&self, verdict: &Verdict) -> Result<(), Reason> {
        let found = verdict.source_hash();
        if let Some(demanded) = self.demands.source_hashes.iter().find(|&hash| hash != found) {
            return Err(Reason::OtherSource { demanded: demanded.clone(), found: found.into() });
        }
        if verdict.is_altered() {
            return Err(Reason::Altered);
        }
        Ok(())
    }

    /// Each property of a theory and each `reachable` has its own certificate, which the prover could
    /// withhold. So a theory's pass needs the others too, and a model's does if witnesses are expected.
    fn require_other_properties(&self, verdict: &Verdict) -> Result<(), Reason> {
        let is_theory_pass = verdict.answer() == AnswerKind::Holds;
        let is_model_pass = matches!(verdict.answer(), AnswerKind::Safe | AnswerKind::Reachable);
        let expects_witnesses = self.demands.expectations.contains(&AnswerKind::Reachable.into());
        if is_theory_pass || (is_model_pass && expects_witnesses) {
            let others = verdict.scope().items(Topic::OtherProperties);
            if let Some(property) = others.iter().find(|name| !self.decided.contains(name)) {
                return Err(Reason::Undecided { property: property.clone() });
            }
        }
        Ok(())
    }

    /// The prover chooses the sizes of a search, and a source does not fix them. That matters to the
    /// answers that speak of every frame, once something is expected of them.
    fn require_fixed_frames(&self, verdict: &Verdict) -> Result<(), Reason> {
        let is_search = !verdict.scope().items(Topic::Class).is_empty();
        let is_about_all = matches!(verdict.answer(), AnswerKind::Holds | AnswerKind::Inconsistent);
        let is_relied_on = !self.demands.expectations.is_empty();
        if is_search && is_about_all && is_relied_on && self.demands.claims.is_empty() {
            return Err(Reason::FramesNotFixed);
        }
        Ok(())
    }

    /// A run leaves witnesses beside its proof. They take nothing from it, so they may stay.
    fn require_demanded_claim(&self, verdict: &Verdict) -> Result<(), Reason> {
        let is_witness = matches!(verdict.answer(), AnswerKind::Reachable | AnswerKind::Consistent);
        if !is_witness && !self.demands.admits_claim_of(verdict) {
            return Err(Reason::OtherClaim { found: verdict.claim().into() });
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
        for id in &self.demands.claims {
            if !self.verdicts.iter().any(|verdict| verdict.claim() == id) {
                missing.push(Reason::MissingClaim { id: id.clone() });
            }
        }
        for &expected in &self.demands.expectations {
            // A witness that is merely tolerated must not stand in for a demanded claim's verdict.
            let mut demanded = self.verdicts.iter().filter(|it| self.demands.admits_claim_of(it));
            if !demanded.any(|verdict| expected.is_met_by(verdict)) {
                missing.push(Reason::MissingAnswer { expected });
            }
        }
        if self.verdicts.is_empty() && missing.is_empty() {
            missing.push(Reason::NoVerdict);
        }
        missing
    }
}
