//! For each logic, which rule establishes which answer.

pub mod formula;
pub mod scope;

use murphy_formats::container::Section;
use murphy_formats::manifest::{Claim, Question, SEMANTICS};
use murphy_formats::{Result, require};

use crate::rules::lrat::refute;
use crate::semantics::theory;
use crate::{Limits, cells};
use scope::Scope;

/// Verifies one claim against its evidence.
pub fn verify(claim: &Claim, sections: &[Section], limits: &Limits) -> Result<Scope> {
    require!(claim.semantics == SEMANTICS, "semantics version {} is unknown", claim.semantics);
    match &claim.question {
        Question::Model(question) => cells::verify(question, claim.answer, sections, limits),
        Question::Theory(asked) => theory::verify(asked, claim.answer, sections, limits, refute),
        Question::Formula(hash) => formula::verify(*hash, claim.answer, sections, limits),
    }
}
