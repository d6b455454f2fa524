//! The library's result: an investigation as plain data, which any thread may hold.

use murphy_checker::claims::scope::Topic;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::Goal;

use super::investigation::{Decided, Investigation, Status};
use super::timeline::Timeline;
use super::warning::Warning;
use crate::Error;
use crate::certify::Accepted;

/// What [`check`](super::check) established.
#[derive(Clone, Debug)]
pub struct Report {
    status: Status,
    reason: Option<String>,
    safety: ClaimResult,
    reachable: Vec<ClaimResult>,
    settled: Option<ClaimResult>,
    warnings: Vec<Warning>,
}

impl Report {
    pub(super) fn new(model: &Model, investigation: Investigation) -> Result<Self, Error> {
        let status: Status = investigation.status();
        let reason: Option<String> = investigation.stopped().map(String::from);
        let Investigation { safety, reachable, settled, warnings, .. } = investigation;
        let reachable = reachable.into_iter().map(|decided| ClaimResult::new(model, decided));
        let reachable: Vec<ClaimResult> = reachable.collect::<Result<_, _>>()?;
        let settled = settled.map(|decided| ClaimResult::new(model, decided)).transpose()?;
        let safety = ClaimResult::new(model, safety)?;
        Ok(Self { status, reason, safety, reachable, settled, warnings })
    }

    /// The result on the whole model.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Why the search or the checking ended early, if it did. A counterexample can come with a
    /// reason too, if there was no time to prove it minimal.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The timeline that violates a property, if one was found.
    pub fn counterexample(&self) -> Option<&Timeline> {
        self.safety.timeline()
    }

    /// The claim that no step fails, and no selected invariant or `settled` property is violated.
    pub fn safety(&self) -> &ClaimResult {
        &self.safety
    }

    /// A claim for each selected `reachable`, in declared order. They are asked only once the
    /// search has found the model safe.
    pub fn reachable(&self) -> &[ClaimResult] {
        &self.reachable
    }

    /// The claim that some state is settled, if the model is safe and a `settled` property is
    /// selected. It is [`Status::Reachable`] with a witness, and otherwise [`Status::Inconclusive`].
    /// The [`status`](Self::status) of the whole does not depend on it.
    pub fn settled(&self) -> Option<&ClaimResult> {
        self.settled.as_ref()
    }

    /// Why the result may be worth less than it seems.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The file name and the bytes of each certificate, those of the safety claim first.
    pub fn certificates(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let claims = std::iter::once(&self.safety).chain(&self.reachable).chain(&self.settled);
        claims.flat_map(ClaimResult::certificates)
    }
}

/// The result on one claim.
#[derive(Clone, Debug)]
pub struct ClaimResult {
    claim: String,
    properties: Vec<String>,
    timeline: Option<Timeline>,
    decided: Decided,
}

impl ClaimResult {
    fn new(model: &Model, decided: Decided) -> Result<Self, Error> {
        let properties: Vec<String> = match &decided.question.goal {
            Goal::Safety(names) => names.clone(),
            Goal::Reach(name) => vec![name.clone()],
            Goal::Settled => Vec::new(),
        };
        let timeline = decided.timeline.as_ref().map(|events| Timeline::of(model, events));
        Ok(Self { claim: decided.claim(), properties, timeline: timeline.transpose()?, decided })
    }

    /// The result.
    pub fn status(&self) -> Status {
        self.decided.status()
    }

    /// The claim id, in hexadecimal. It fixes the source, the overrides and the properties.
    pub fn claim(&self) -> &str {
        &self.claim
    }

    /// The model's properties that the claim is about, in declared order.
    pub fn properties(&self) -> &[String] {
        &self.properties
    }

    /// The counterexample, or the witness.
    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_ref()
    }

    /// The properties that the counterexample violates. A step that fails violates `NoFailure`.
    pub fn violated(&self) -> &[String] {
        self.decided.accepted.first().map_or(&[], |accepted| accepted.facts.on(Topic::Violated))
    }

    /// Whether there is a counterexample, and the checker has verified that none is shorter.
    pub fn is_minimal(&self) -> bool {
        self.decided.is_minimal()
    }

    /// The number of events within which the checker has verified that nothing is violated. There is
    /// none for a claim that is safe at any length.
    pub fn proved_depth(&self) -> Option<u64> {
        self.decided.proved_depth()
    }

    /// The file name and the bytes of each certificate on this claim.
    pub fn certificates(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.decided.accepted.iter().filter_map(Accepted::in_memory)
    }
}
