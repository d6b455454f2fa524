//! For each logic, which rule establishes which answer.

pub mod formula;
pub mod model;
pub mod scope;
pub mod theory;

use std::io::Read;

use murphy_formats::container::Section;
use murphy_formats::manifest::{Claim, Digest, Question, SEMANTICS};
use murphy_formats::{Result, require, text};

use crate::Limits;
use scope::Scope;

/// The Cargo features of the logics that are built in.
pub const LOGICS_BUILT_IN: &[&str] = &["models", "theories", "formulas"];

/// Verifies one claim against its evidence.
pub fn verify(claim: &Claim, sections: &[Section], limits: &Limits) -> Result<Scope> {
    require!(claim.semantics == SEMANTICS, "semantics version {} is unknown", claim.semantics);
    match &claim.question {
        Question::Model(question) => model::verify(question, claim.answer, sections, limits),
        Question::Theory(asked) => theory::verify(asked, claim.answer, sections, limits),
        Question::Formula(hash) => formula::verify(*hash, claim.answer, sections, limits),
    }
}

/// Verifies that an LRAT proof refutes a DIMACS formula, with no certificate around them.
pub(crate) fn verify_refutation(cnf: impl Read, proof: impl Read, limits: &Limits) -> Result {
    formula::check_files(cnf, proof, limits)
}

/// The hash by which a question names the formula, model or theory that has this text.
pub(crate) fn source_hash(source: &str) -> Digest {
    formula_hash(source.as_bytes())
        .unwrap_or_else(|| Digest::of(text::normalise(source).as_bytes()))
}

/// The hash by which a question names the formula in these bytes, if they are DIMACS.
pub(crate) fn formula_hash(bytes: &[u8]) -> Option<Digest> {
    formula::hash(bytes).ok()
}
