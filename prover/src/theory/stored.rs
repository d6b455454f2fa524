//! What a certificate about a theory holds, for other commands to show or export. Nothing here
//! verifies it.

use murphy_checker::Limits;
use murphy_checker::claims::theory::asked_property;
use murphy_checker::rules::frames::{FrameEvidence, Refutation};
use murphy_checker::semantics::theory::Allowance;
use murphy_formats::container::Section;
use murphy_formats::manifest::Answer;
use murphy_formats::theory::{Theory as Tree, TheoryQuestion};

use super::Countermodel;
use super::named::{NamedFrame, NamedValuation};
use crate::Error;

/// Each list of clauses that a certificate refutes, with its LRAT proof.
#[expect(clippy::type_complexity, reason = "a pair needs no name")]
pub fn obligations(
    question: &TheoryQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Vec<(Vec<i32>, Vec<u8>)>, Error> {
    if !matches!(answer, Answer::Holds | Answer::Inconsistent | Answer::NoEarlierFrame(_)) {
        // Any other answer has no refutation, so verifying it leaves nothing to another checker.
        murphy_checker::claims::theory::verify(question, answer, sections, limits)?;
        return Ok(Vec::new());
    }
    let tree = question.theory("source")?;
    let property = asked_property(question, &tree)?;
    let allowance = Allowance::new(limits);
    let (mut evidence, _) = FrameEvidence::open(&tree, question.class, sections, &allowance)?;
    let mut found = Vec::new();
    while !evidence.is_used_up() {
        let Some(listed) = evidence.next_frame()? else {
            return Err(Error::Invalid("there are unused frames or sections".into()));
        };
        let Refutation { circuit, proof } = evidence.next_refutation(&listed, property)?;
        found.push((circuit.clauses().to_vec(), proof.to_vec()));
    }
    Ok(found)
}

/// The countermodel in a certificate, evaluated.
pub fn countermodel(
    question: &TheoryQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Countermodel, Error> {
    let tree = question.theory("source")?;
    let allowance = Allowance::new(limits);
    let (mut evidence, valuation) =
        FrameEvidence::open(&tree, question.class, sections, &allowance)?;
    let (Answer::Countermodel(position), Some(property), Some(valuation)) =
        (answer, &question.property, valuation)
    else {
        return Err(Error::Invalid("the certificate holds no countermodel".into()));
    };
    while let Some(listed) = evidence.next_frame()? {
        if listed.position == position {
            let frame = NamedFrame::new(&tree, &listed.frame, question.class.is_some());
            let valuation = NamedValuation::new(&tree, frame, valuation.cells);
            let name = tree.name.as_deref().unwrap_or(Tree::UNTITLED);
            return Ok(Countermodel::new(name, &tree, property, valuation, None, &allowance)?);
        }
    }
    Err(Error::Invalid(format!("there is no frame {position}")))
}
