//! Claims about theories.

use murphy_formats::container::Section;
use murphy_formats::manifest::Answer;

use crate::verdict::Scope;
use crate::{Error, Limits};

pub(crate) fn verify(
    _question: &murphy_formats::theory::TheoryQuestion,
    _answer: Answer,
    _sections: &[Section],
    _limits: &Limits,
) -> Result<Scope, Error> {
    todo!()
}
