//! From the bytes of certificates to their verdicts.
//!
//! A [`Verdict`] has private fields, and only this module makes one, after a rule has accepted the
//! evidence. So whoever holds one knows that it was verified.

pub(crate) mod files;
mod sharing;

use std::collections::BTreeSet;
use std::fmt;

use murphy_formats::Result;
use murphy_formats::manifest::{Answer, AnswerKind};
use murphy_formats::package::Certificate;

use crate::base::limits::Limits;
use crate::base::threads;
use crate::claims;
use crate::claims::scope::Scope;

pub use files::{FileError, verify, verify_files};

/// What an accepted certificate establishes. Only verifying one makes a `Verdict`.
///
/// A verdict is true of the source that its certificate embeds, which need not be yours.
/// [`Demands`](crate::Demands) ties it to your own.
///
/// It is displayed as the sentence that `murphy-check` prints.
#[derive(Clone, Debug)]
pub struct Verdict {
    claim: String,
    source_hash: String,
    answer: Answer,
    scope: Scope,
    is_minimal: bool,
}

impl Verdict {
    /// Verifies one certificate. It must be called on a worker.
    fn of(certificate: &Certificate, limits: &Limits) -> Result<Self> {
        let Certificate { claim, sections, .. } = certificate;
        let scope = claims::verify(claim, sections, limits)?;
        Ok(Self {
            claim: claim.question.id().to_string(),
            source_hash: claim.question.source_hash().to_string(),
            answer: claim.answer,
            scope,
            is_minimal: false,
        })
    }

    /// Verifies that an LRAT proof refutes a DIMACS formula. Both are streamed and not kept, so
    /// the verdict's claim id and source hash are empty.
    pub(crate) fn of_refutation(
        cnf: impl std::io::Read,
        proof: impl std::io::Read,
        limits: &Limits,
    ) -> Result<Self> {
        // Checking a refutation does not recurse, so it needs no worker.
        threads::catch_panic(|| claims::verify_refutation(cnf, proof, limits))?;
        Ok(Self {
            claim: String::new(),
            source_hash: String::new(),
            answer: Answer::Unsatisfiable,
            scope: Scope::default(),
            is_minimal: false,
        })
    }

    /// The answer.
    pub fn answer(&self) -> AnswerKind {
        self.answer.kind()
    }

    /// The word that `murphy-check --expect` takes, such as `safe` or `counterexample`.
    pub fn word(&self) -> &'static str {
        self.answer.word()
    }

    /// The number of events in a counterexample or a witness, a fixed prefix included. For
    /// [`AnswerKind::NoneShorter`] it is the length below which there is no counterexample.
    pub fn length(&self) -> Option<u64> {
        self.answer.length()
    }

    /// The position of a countermodel's frame in its search, which is 0 for a declared frame. For
    /// [`AnswerKind::NoEarlierFrame`] it is the position before which there is no countermodel.
    pub fn frame(&self) -> Option<u64> {
        self.answer.frame()
    }

    /// The claim id, in hexadecimal. It fixes the source, the overrides and the properties.
    pub fn claim(&self) -> &str {
        &self.claim
    }

    /// The SHA-256 of the source that the verdict is about, in hexadecimal.
    ///
    /// A model or theory is hashed without a byte-order mark and with CRLF as LF, so this is usually
    /// what `sha256sum` prints for its file. A formula or a circuit is hashed as its certificate
    /// encodes it.
    pub fn source_hash(&self) -> &str {
        &self.source_hash
    }

    /// Whether the claim is about something other than the source as it is written: it overrides a
    /// constant, a bound or the network, follows a fixed prefix, leaves a safety property out, or
    /// drops or replaces an axiom.
    pub fn is_altered(&self) -> bool {
        self.scope.is_altered()
    }

    /// Whether this is a counterexample or countermodel, and the certificates that were verified
    /// with it show that none is shorter or earlier.
    pub fn is_minimal(&self) -> bool {
        self.is_minimal
    }

    /// The items of one labelled list of the scope, such as `bounds`, `violated` or `property`, as
    /// `murphy-check --json` gives them. They may hold any text from the certificate. A label
    /// that this kind of claim does not have gives none.
    pub fn fact(&self, label: &str) -> &[String] {
        let fact = self.scope.facts().iter().find(|fact| fact.topic.label() == label);
        fact.map_or(&[], |fact| &fact.items)
    }

    pub(crate) fn scope(&self) -> &Scope {
        &self.scope
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.answer)?;
        if self.is_minimal {
            f.write_str(", minimal")?;
        } else if matches!(self.answer, Answer::Counterexample(_) | Answer::Countermodel(_)) {
            f.write_str(", the least known")?;
        }
        if self.is_altered() {
            f.write_str(", with overrides or omissions")?;
        }
        Ok(())
    }
}

/// Marks each counterexample or countermodel that is minimal.
///
/// No certificate says so. One at 0 is minimal because nothing can come before it. One at `n` is
/// minimal if another verdict says that there is none before `n`, and has the same claim id, so that
/// both answer the very same question.
pub(crate) fn mark_minimal<'a>(verdicts: impl IntoIterator<Item = &'a mut Verdict>) {
    let verdicts: Vec<&mut Verdict> = verdicts.into_iter().collect();
    let known: BTreeSet<(String, Answer)> =
        verdicts.iter().map(|verdict| (verdict.claim.clone(), verdict.answer)).collect();
    for verdict in verdicts {
        let is_known = |answer: Answer| known.contains(&(verdict.claim.clone(), answer));
        if let Answer::Counterexample(length) = verdict.answer {
            verdict.is_minimal = length == 0 || is_known(Answer::NoneShorter(length));
        } else if let Answer::Countermodel(frame) = verdict.answer {
            verdict.is_minimal = frame == 0 || is_known(Answer::NoEarlierFrame(frame));
        }
    }
}

#[cfg(test)]
impl Verdict {
    /// A verdict that nothing has verified, to test what is made of verdicts.
    pub(crate) fn assumed(claim: &str, source: &str, answer: Answer, scope: Scope) -> Self {
        let source_hash = murphy_formats::manifest::Digest::of(source.as_bytes()).to_string();
        Self { claim: claim.into(), source_hash, answer, scope, is_minimal: false }
    }
}
