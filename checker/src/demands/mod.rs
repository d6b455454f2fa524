//! The gate: whether true claims are also the claims that were wanted.
//!
//! A prover cannot make the checker accept a false claim. But it chooses which true claims to hand
//! in, and which to withhold. The gate takes that choice away. Each way to mislead with the truth
//! meets one test:
//!
//! | The prover could | The gate demands |
//! |---|---|
//! | Prove something of another source | Every verdict has the hash of the source |
//! | Narrow a bound or change a constant | Every verdict has the demanded configuration |
//! | Fix a prefix, drop an axiom or leave a property out | No verdict is narrowed |
//! | Withhold a property that has a certificate of its own | Some verdict decides each |
//! | Pass a `settled` that is never tested | With `complete`, some state is shown to be settled |
//! | Pass a progress property that has no instance | With `complete`, each has one |
//! | Rely on Markdown that is read otherwise than it is shown | With `complete`, there is none |
//! | Search frames that are too small to mean anything | A claim id fixes the sizes |
//! | Answer another question | Every verdict has a demanded claim id, or is a mere witness |
//! | Let one claim answer for another | Every demanded claim id has an expected verdict |
//! | Put a failure, or a partial proof, beside a pass | Every verdict agrees with the expectation |
//! | Hand in only witnesses, or nothing | Each claim id and expectation has a verdict |
//!
//! # Why a pass means what the user thinks
//!
//! Every [`Verdict`] is true of the source and the overrides in its certificate. Its source hash, its
//! claim id and its scope were worked out by the checker from that same question. Take SHA-256 to have
//! no collisions. Then, for each use of the gate:
//!
//! - **A source, and `complete`.** There is a verdict, and every verdict is about the user's source
//!   in the demanded configuration, and is not narrowed. Its scope lists all that the source states,
//!   and some verdict establishes each. A search counts only if the source declares no frame.
//! - **A source, and `safe`.** Some verdict is `safe`. Its source is the user's, and it has the
//!   demanded constants, bounds and network, no prefix, and every safety property. So the model is
//!   safe in that configuration, which without overrides is the one that is written.
//! - **A source, and `reachable`.** Some verdict is a witness, and its scope lists every other
//!   `reachable` of the source. Each of those has a witness too, which is about the same source and
//!   configuration, because every verdict is. So each `reachable` is reached.
//! - **A source, and `progresses`.** In the same way, each progress property holds.
//! - **A source, and `holds`.** Some verdict is `holds`, and its scope lists every other property.
//!   Each has a `holds` or a countermodel, and a countermodel does not agree with `holds`. None is
//!   about a search, unless the user gave its claim id. So every property holds, on the declared frame
//!   or on the frames that the user fixed.
//! - **Claim ids, and an expectation.** A claim id is the hash of the whole question. Each has
//!   the verdict that was expected.
//!
//! The gate reads only accepted verdicts, and can only object to them. So a fault here can let an
//! unwanted claim pass, but never a false one.
//!
//! # What a pass does not mean
//!
//! - Without `complete` or an expectation, a counterexample passes as well as a proof.
//! - Without a source or a claim id, the verdicts can be about anything.
//! - `safe` says nothing about a model's `reachable` or progress properties, nor that any state is settled.
//! - A progress property whose trigger is never true holds, even to `complete`.
//! - A circuit whose resets and constraints allow no run is `safe`, even to `complete`.

mod complete;
mod expectation;
mod objection;
mod review;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::io;

use murphy_formats::manifest::{Digest, Network};
use murphy_formats::{Error, text};

use crate::base::limits::Limits;
use crate::claims::{self, overrides::Overrides};
use crate::verdict::Verdict;
use review::Review;

pub use expectation::Expectation;
pub use objection::{Objection, Reason};

/// What a set of verdicts must establish: `--model`, `--complete` and the like of `murphy-check`.
///
/// Verifying a certificate shows that its claim is true. These demands show that it is the claim that
/// you wanted. For a release, give a [source](Self::source) and demand that it is
/// [complete](Self::complete). For less, give a source or a [claim id](Self::claim), and an
/// [expectation](Self::expect). Then [check](Self::check) all the verdicts together.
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
/// // Nor are both complete: the model has a `settled`, and nothing shows that it is ever tested.
/// let objection = Demands::new().source(&model).complete().check(&verdicts).unwrap_err();
/// assert!(matches!(objection.reason(), Reason::NotEstablished { .. }));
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
    /// The normalised text that has one of those hashes, to compare configurations of.
    source: String,
    /// Whether the source is a circuit instead, whose only configuration is a bound.
    is_circuit: bool,
    overrides: Overrides,
    is_complete: bool,
    limits: Limits,
}

impl Demands {
    /// No demands, but that there is a verdict.
    pub fn new() -> Self {
        Self::default()
    }

    /// Demands that every verdict is about this model, theory or DIMACS formula, with no
    /// property left out. It is `--model`.
    ///
    /// A model must have the constants, bounds and network that it states, but for those that
    /// [`set`](Self::set), [`bound`](Self::bound) and [`network`](Self::network) replace. Values are
    /// compared, so an override that changes nothing makes no difference.
    ///
    /// If one property of a theory holds, every other must be decided too. If
    /// [`Reachable`](crate::AnswerKind::Reachable) is expected, each `reachable` of a model must have a witness.
    /// If [`Progresses`](crate::AnswerKind::Progresses) is, each progress property must hold.
    /// No verdict is about two sources, so none meets demands for two that differ.
    pub fn source(mut self, text: &str) -> Self {
        self.source = text::normalise(text);
        self.source_hash(claims::source_hash(text))
    }

    /// As [`source`](Self::source), for a model that may `use` other files. `read` gives the text at
    /// a path from the model's folder.
    ///
    /// # Errors
    ///
    /// [`Error::Rejected`], with a place, if a used file cannot be read, parsed or used.
    pub fn source_with_files(
        self,
        text: &str,
        read: impl Fn(&str) -> io::Result<String> + Sync,
    ) -> Result<Self, Error> {
        let own: String = text::normalise(text);
        let source: String = claims::gather(&own, read)?;
        // A text must be normalised only once, and one that uses a file is plain already.
        Ok(self.source(if source == own { text } else { &source }))
    }

    /// As [`source`](Self::source), for the circuit in an AIGER file, in text or binary. Its symbols
    /// and comments do not count. A verdict must be about runs of every length, unless
    /// [`bound`](Self::bound) gives `events`.
    ///
    /// # Errors
    ///
    /// [`Error::Rejected`] if the bytes are no such file.
    pub fn circuit(mut self, aiger: &[u8]) -> Result<Self, Error> {
        self.is_circuit = true;
        Ok(self.source_hash(claims::circuit_hash(aiger)?))
    }

    /// As [`source`](Self::source), for a file's bytes. A formula or a circuit need not be UTF-8.
    pub(crate) fn source_bytes(
        self,
        bytes: &[u8],
        read: impl Fn(&str) -> io::Result<String> + Sync,
    ) -> Result<Self, Error> {
        if claims::is_circuit(bytes) {
            return self.circuit(bytes);
        }
        match str::from_utf8(bytes) {
            Ok(text) => self.source_with_files(text, read),
            Err(error) => match claims::formula_hash(bytes) {
                Some(hash) => Ok(self.source_hash(hash)),
                None => Err(Error::Unreadable(error.to_string())),
            },
        }
    }

    fn source_hash(mut self, hash: Digest) -> Self {
        self.source_hashes.push(hash.to_string());
        self
    }

    /// Demands that all that the [source](Self::source) states is established. It is `--complete`.
    ///
    /// For a model that is safety, each progress property, a witness of each `reachable` and, if it
    /// has a `settled`, a witness that some state is settled. For a theory it is each property, or with none that the axioms
    /// have a model, and Markdown must show just the blocks that were read. A formula must be
    /// unsatisfiable, and a circuit safe. A kind of property that a later release adds is demanded too.
    pub fn complete(mut self) -> Self {
        self.is_complete = true;
        self
    }

    /// Demands the [source](Self::source) with this expression for a constant. It is `--set`. Of two
    /// for one name, the last counts.
    pub fn set(mut self, constant: &str, expression: impl Display) -> Self {
        let expression: String = expression.to_string().trim().into();
        self.overrides.constants.insert(constant.trim().into(), expression);
        self
    }

    /// Demands the [source](Self::source) with a number or `"unlimited"` for a bound. It is `--bound`.
    /// Of two for one name, the last counts.
    pub fn bound(mut self, bound: &str, value: impl Display) -> Self {
        self.overrides.bounds.insert(bound.trim().into(), value.to_string().trim().into());
        self
    }

    /// Demands the [source](Self::source) with this network. It is `--network`.
    pub fn network(mut self, network: Network) -> Self {
        self.overrides.network = Some(network);
        self
    }

    /// Sets the limits within which the source is loaded, which happens only to compare
    /// configurations that are spelled differently.
    pub fn limits(mut self, limits: &Limits) -> Self {
        self.limits = limits.clone();
        self
    }

    /// Demands a verdict with this [claim id](Verdict::claim). It is `--claim`.
    ///
    /// Call it once for each claim. A verdict on any other is refused, unless it is a mere witness:
    /// `reachable`, `settles` or `consistent`, or is `progresses`. If anything is [expected](Self::expect), each claim
    /// must have a verdict that is.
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
    /// that no verdict meets. What is not [complete](Self::complete) is listed in either case. The
    /// verdicts pass if there are no objections.
    #[must_use]
    pub fn objections(&self, verdicts: &[Verdict]) -> Vec<Objection> {
        Review::new(self, verdicts).objections()
    }

    /// Refuses demands that no verdict could meet, so that a mistake shows before any is verified.
    pub(crate) fn require_possible(&self) -> Result<(), Reason> {
        if self.lacks_source() {
            return Err(Reason::NoSource);
        }
        if !self.overrides.is_empty() {
            self.differences(&self.overrides)
                .map_err(|error| Reason::NoSuchConfiguration { error })?;
        }
        Ok(())
    }

    /// How the source differs with the `found` overrides from what it is with the demanded ones.
    fn differences(&self, found: &Overrides) -> Result<Vec<String>, Error> {
        if self.is_circuit {
            return claims::circuit_differences(found, &self.overrides);
        }
        claims::differences(&self.source, found, &self.overrides, &self.limits)
    }

    fn lacks_source(&self) -> bool {
        self.source_hashes.is_empty() && (self.is_complete || !self.overrides.is_empty())
    }
}
