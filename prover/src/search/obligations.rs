//! The clausal obligations of a certificate about a model.

use murphy_checker::Limits;
use murphy_checker::cells;
use murphy_checker::cells::{Aim, Case};
use murphy_checker::rules::unrolled;
use murphy_checker::semantics::mph::Model;
use murphy_formats::argument::{Argument, Rule};
use murphy_formats::container::{Kind, Section};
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
    let [(Kind::Argument, bytes)] = sections else { return Ok(found) };
    let argument = Argument::parse(bytes)?;
    if !matches!(argument.head.rule, Rule::Unrolled(_)) {
        return Ok(found);
    }
    let model = Model::load(&question.subject, limits)?;
    let aim = Aim::new(&model, &question.goal)?;
    let last = if let Answer::NoneShorter(length) = answer {
        length.checked_sub(1)
    } else {
        model.bounds.events
    };
    let depth = last.and_then(|last| last.checked_sub(question.after.len() as u64));
    let (chart, system) = cells::prepare(&model, &aim, &question.after, &argument, depth)?;
    let case = Case { chart: &chart, system: &system, aim: &aim, argument: &argument };
    unrolled::each_leaf(case, &mut |clauses, proof| {
        found.push((clauses.to_vec(), proof.to_vec()));
        Ok(())
    })?;
    Ok(found)
}
