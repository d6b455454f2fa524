//! For each logic, which rule establishes which answer.
//!
//! This is the one place where logics are registered. Each is a module here and a Cargo feature.
//! The layers above are the same in every build, and reach a logic only through these functions.

#[cfg(feature = "circuits")]
pub mod circuit;
#[cfg(feature = "formulas")]
pub mod formula;
#[cfg(feature = "models")]
pub mod model;
pub mod obligation;
pub mod overrides;
pub mod scope;
#[cfg(feature = "theories")]
pub mod theory;

use std::io::Read;

use murphy_formats::container::Section;
use murphy_formats::manifest::{Claim, Digest, Question, SEMANTICS};
use murphy_formats::{Result, require, text};

use crate::base::limits::Limits;
use overrides::Overrides;
use scope::Scope;

/// The features of the logics that are built in.
pub(crate) const BUILT_IN: &[&str] = &[
    #[cfg(feature = "models")]
    "models",
    #[cfg(feature = "theories")]
    "theories",
    #[cfg(feature = "formulas")]
    "formulas",
    #[cfg(feature = "circuits")]
    "circuits",
];

/// Verifies one claim against its evidence.
pub fn verify(claim: &Claim, sections: &[Section], limits: &Limits) -> Result<Scope> {
    require!(claim.semantics == SEMANTICS, "semantics version {} is unknown", claim.semantics);
    match &claim.question {
        #[cfg(feature = "models")]
        Question::Model(question) => model::verify(question, claim.answer, sections, limits),
        #[cfg(not(feature = "models"))]
        Question::Model(_) => Err(left_out("models")),

        #[cfg(feature = "theories")]
        Question::Theory(question) => theory::verify(question, claim.answer, sections, limits),
        #[cfg(not(feature = "theories"))]
        Question::Theory(_) => Err(left_out("theories")),

        #[cfg(feature = "formulas")]
        Question::Formula(hash) => formula::verify(*hash, claim.answer, sections, limits),
        #[cfg(not(feature = "formulas"))]
        Question::Formula(_) => Err(left_out("formulas")),

        #[cfg(feature = "circuits")]
        Question::Circuit(question) => circuit::verify(question, claim.answer, sections, limits),
        #[cfg(not(feature = "circuits"))]
        Question::Circuit(_) => Err(left_out("circuits")),
    }
}

/// Verifies that an LRAT proof refutes a DIMACS formula, with no certificate around them.
#[cfg(feature = "formulas")]
pub(crate) fn verify_refutation(cnf: impl Read, proof: impl Read, limits: &Limits) -> Result {
    formula::check_files(cnf, proof, limits)
}

#[cfg(not(feature = "formulas"))]
pub(crate) fn verify_refutation(_: impl Read, _: impl Read, _: &Limits) -> Result {
    Err(left_out("formulas"))
}

/// How the model in `source` differs with the `found` overrides from what it is with the `demanded`
/// ones. It is an error if either does not load.
#[cfg(feature = "models")]
pub fn differences(
    source: &str,
    found: &Overrides,
    demanded: &Overrides,
    limits: &Limits,
) -> Result<Vec<String>> {
    let load = |overrides: &Overrides| {
        crate::semantics::mph::Model::load(&overrides.applied_to(source), limits)
    };
    crate::base::threads::run(|| {
        Ok(model::configuration::differences(&load(found)?, &load(demanded)?))
    })
}

#[cfg(not(feature = "models"))]
pub(crate) fn differences(
    _: &str,
    _: &Overrides,
    _: &Overrides,
    _: &Limits,
) -> Result<Vec<String>> {
    Err(left_out("models"))
}

/// The source that a question holds for this normalised text. A model's has the files that it uses,
/// which `read` gives.
#[cfg(feature = "models")]
pub(crate) fn gather(
    text: &str,
    read: impl Fn(&str) -> std::io::Result<String> + Sync,
) -> Result<String> {
    use murphy_formats::mph;
    crate::base::threads::run(|| {
        mph::gather(text, &read).map_err(|it| mph::placed(&it.error, &it.source))
    })
}

#[cfg(not(feature = "models"))]
pub(crate) fn gather(text: &str, _: impl Fn(&str) -> std::io::Result<String>) -> Result<String> {
    Ok(text.into())
}

/// The hash by which a question names the formula, model or theory that has this text.
pub(crate) fn source_hash(source: &str) -> Digest {
    match formula_hash(source.as_bytes()) {
        Some(hash) => hash,
        None => Digest::of(text::normalise(source).as_bytes()),
    }
}

/// The hash by which a question names the formula in these bytes, if they are DIMACS.
#[cfg(feature = "formulas")]
pub(crate) fn formula_hash(bytes: &[u8]) -> Option<Digest> {
    formula::hash(bytes).ok()
}

#[cfg(not(feature = "formulas"))]
pub(crate) fn formula_hash(_: &[u8]) -> Option<Digest> {
    None
}

#[cfg(feature = "circuits")]
pub(crate) use {
    circuit::{differences as circuit_differences, hash as circuit_hash},
    murphy_formats::aiger::has_header as is_circuit,
};

#[cfg(not(feature = "circuits"))]
pub(crate) fn is_circuit(_: &[u8]) -> bool {
    false
}

#[cfg(not(feature = "circuits"))]
pub(crate) fn circuit_hash(_: &[u8]) -> Result<Digest> {
    Err(left_out("circuits"))
}

#[cfg(not(feature = "circuits"))]
pub(crate) fn circuit_differences(_: &Overrides, _: &Overrides) -> Result<Vec<String>> {
    Err(left_out("circuits"))
}

#[cfg(not(all(
    feature = "models",
    feature = "theories",
    feature = "formulas",
    feature = "circuits"
)))]
fn left_out(feature: &str) -> murphy_formats::Error {
    murphy_formats::Error::Unsupported(format!(
        "this checker was built without the feature `{feature}`, so it cannot judge the claim"
    ))
}
