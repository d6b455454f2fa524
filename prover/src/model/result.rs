//! The library's result: an investigation as plain data, which any thread may hold.

use murphy_checker::claims::scope::Topic;
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::Goal;

use super::investigation::{Decided, Investigation, Status};
use super::stall::Stall;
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
    progress: Vec<ClaimResult>,
    warnings: Vec<Warning>,
}

impl Report {
    pub(super) fn new(model: &Model, investigation: Investigation) -> Result<Self, Error> {
        let status: Status = investigation.status();
        let reason: Option<String> = investigation.stopped().map(String::from);
        let Investigation { safety, reachable, settled, progress, warnings, .. } = investigation;
        let results = |claims: Vec<Decided>| -> Result<Vec<ClaimResult>, Error> {
            claims.into_iter().map(|decided| ClaimResult::new(model, decided)).collect()
        };
        let (reachable, progress) = (results(reachable)?, results(progress)?);
        let settled = settled.map(|decided| ClaimResult::new(model, decided)).transpose()?;
        let safety = ClaimResult::new(model, safety)?;
        Ok(Self { status, reason, safety, reachable, settled, progress, warnings })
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

    /// The timeline that violates safety, if one was found. For a violation of progress, see
    /// [`progress`](Self::progress).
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

    /// A claim for each selected `eventually`, `stabilizes` and `possible`, in declared order. Each is
    /// [`Status::Holds`], [`Status::Violated`] or [`Status::Inconclusive`]. They are decided only once
    /// the model is found safe.
    ///
    /// ```
    /// use murphy::model::{self, Ending, Model, Options, Status};
    ///
    /// let model = Model::new(
    ///     r#"protocol "Dither";
    ///        reliable node Judge {
    ///            stable leaning: bool = false;
    ///            stable decided: bool = false;
    ///            fair action Waver when !decided { leaning = !leaning; }
    ///            fair action Decide when leaning { decided = true; }
    ///        }
    ///        eventually Decided: Judge.decided;
    ///        possible Decidable: Judge.decided;"#,
    /// );
    /// let report = model::check(&model, &Options::default())?;
    /// let [decided, decidable] = report.progress() else { unreachable!() };
    /// assert_eq!((decided.status(), decidable.status()), (Status::Violated, Status::Holds));
    ///
    /// // `Decide` is only weakly fair, and wavering disables it again and again.
    /// let stall = decided.stall().unwrap();
    /// assert_eq!((stall.ending(), stall.repeated().len()), (Ending::Loop, 2));
    /// # Ok::<(), murphy::Error>(())
    /// ```
    pub fn progress(&self) -> &[ClaimResult] {
        &self.progress
    }

    /// Why the result may be worth less than it seems.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The file name and the bytes of each certificate, those of the safety claim first.
    pub fn certificates(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let claims = std::iter::once(&self.safety).chain(&self.reachable).chain(&self.settled);
        claims.chain(&self.progress).flat_map(ClaimResult::certificates)
    }
}

/// The result on one claim.
#[derive(Clone, Debug)]
pub struct ClaimResult {
    claim: String,
    properties: Vec<String>,
    timeline: Option<Timeline>,
    stall: Option<Stall>,
    decided: Decided,
}

impl ClaimResult {
    fn new(model: &Model, decided: Decided) -> Result<Self, Error> {
        let properties: Vec<String> = match &decided.question.goal {
            Goal::Safety(names) => names.clone(),
            Goal::Reach(name) | Goal::Progress(name) => vec![name.clone()],
            Goal::Settled => Vec::new(),
        };
        let timeline = decided.timeline.as_ref().map(|events| Timeline::of(model, events));
        let (timeline, stall) = (timeline.transpose()?, Stall::of(model, &decided)?);
        Ok(Self { claim: decided.claim(), properties, timeline, stall, decided })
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

    /// The counterexample, or the witness. For a progress property it is the way in to the
    /// [`stall`](Self::stall).
    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_ref()
    }

    /// How a progress property is violated, if it is.
    pub fn stall(&self) -> Option<&Stall> {
        self.stall.as_ref()
    }

    /// All that the verdict on a progress property assumes of a timeline, as the checker lists it.
    pub fn fairness(&self) -> &[String] {
        self.decided.accepted.first().map_or(&[], |accepted| accepted.facts.on(Topic::Fairness))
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
