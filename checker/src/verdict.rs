//! From a certificate to its verdict.

use murphy_formats::container::Section;
use murphy_formats::manifest::{Claim, Question, SEMANTICS};

use crate::error::require;
use crate::{Error, Limits, formula, proof, theory};

/// What an auditor must know beside the answer. Only the rules that verify a claim fill it in.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Whether the claim overrides the source, follows a prefix or leaves a property out.
    pub altered: bool,
    /// Labelled lists in the order to print them, such as `bounds` or `violated`. A label is its
    /// own JSON key. The items may hold text from the certificate.
    pub facts: Vec<(&'static str, Vec<String>)>,
}

/// Verifies one claim against its evidence.
pub fn verify_claim(claim: &Claim, sections: &[Section], limits: &Limits) -> Result<Scope, Error> {
    require!(claim.semantics == SEMANTICS, "semantics version {} is unknown", claim.semantics);
    match &claim.question {
        Question::Model(question) => proof::verify(question, claim.answer, sections, limits),
        Question::Theory(question) => theory::verify(question, claim.answer, sections, limits),
        Question::Formula(hash) => formula::verify(hash, claim.answer, sections, limits),
    }
}
