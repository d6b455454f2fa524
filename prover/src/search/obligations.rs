//! The clausal obligations of a certificate about a model.

use murphy_checker::Limits;
use murphy_checker::cells::sought::Sought;
use murphy_checker::claims::model::Timelines;
use murphy_checker::rules::unrolled::{self, Leaves};
use murphy_checker::semantics::mph::Model;
use murphy_formats::argument::{Argument, Rule};
use murphy_formats::container::{Section, SectionKind};
use murphy_formats::manifest::{Answer, ModelQuestion};

use crate::Error;

/// A formula, and its refutation in binary LRAT.
type Obligation = (Vec<i32>, Vec<u8>);

/// Each formula that the certificate refutes. Only an unrolled argument has any.
pub fn obligations(
    question: &ModelQuestion,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Vec<Obligation>, Error> {
    let mut found: Vec<Obligation> = Vec::new();
    let [(SectionKind::Argument, bytes)] = sections else { return Ok(found) };
    let argument = Argument::parse(bytes)?;
    let Rule::Unrolled { sizes } = &argument.head.rule else { return Ok(found) };
    let model = Model::load(&question.subject, limits)?;
    let sought = Sought::new(&model, &question.goal)?;
    let longest = if let Answer::NoneShorter(length) = answer {
        length.checked_sub(1)
    } else {
        model.bounds.events
    };
    let timelines = Timelines { model: &model, sought: &sought, prefix: &question.after };
    let formula = unrolled::formula_of(&timelines.problem(&argument, longest)?, sizes)?;
    let mut leaves = Leaves::new(formula, argument.bulk);
    while let Some(leaf) = leaves.next_leaf()? {
        found.push((leaf.clauses.to_vec(), leaf.proof.to_vec()));
    }
    Ok(found)
}
