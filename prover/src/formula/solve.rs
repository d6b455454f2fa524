//! Solving a formula with CaDiCaL.

use super::renaming::Renaming;
use super::source::{Formula, Refutation};
use super::{assignment, recorder};
use crate::Error;
use crate::base::watch::Watch;
use crate::certify::Draft;
use crate::sat::{self, Effort, Solved};

/// The solver's answer, which nothing has checked yet.
pub(super) struct Solution {
    pub draft: Draft,
    /// If the formula is satisfiable, a true literal of each variable that occurs, in ascending order.
    pub assignment: Option<Vec<i32>>,
}

pub(super) fn solve(formula: &Formula, watch: Watch) -> Result<Solution, Error> {
    let mut renaming = Renaming::new(&formula.clauses);
    let dense: Vec<i32> = formula.clauses.iter().map(|&literal| renaming.dense(literal)).collect();
    match sat::solve(&dense, &mut Effort::default(), move |_| watch.check())? {
        Solved::Satisfiable(values) => {
            let true_literal = |variable: i32| {
                if values[renaming.dense(variable) as usize] { variable } else { -variable }
            };
            let variables: Vec<i32> = assignment::variables(&formula.clauses);
            let mut literals: Vec<i32> = variables.into_iter().map(true_literal).collect();
            let draft: Draft = formula.satisfied_by(crate::encode::assignment(&literals));
            literals.sort_unstable_by_key(|literal| literal.abs());
            Ok(Solution { draft, assignment: Some(literals) })
        }
        Solved::Unsatisfiable(mut proof) => {
            if dense != formula.clauses {
                proof = recorder::restore(&proof, formula.count, &renaming)
                    .map_err(|error| Error::Refuted(error.to_string()))?;
            }
            Ok(Solution { draft: formula.refuted_by(Refutation::lrat(proof)), assignment: None })
        }
        Solved::OutOfDecisions => Err(Error::Stopped("the solver gave up".into())),
    }
}
