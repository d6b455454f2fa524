//! Claims about formulas. The question is the hash of the `Cnf` section.
//!
//! | Answer | Evidence | Rule |
//! |---|---|---|
//! | `satisfiable` | an `Assignment` section | [`assignment`] |
//! | `unsatisfiable` | an `Lrat` or `Lpr` section | [`lrat`] |

use std::io::Read;

use murphy_formats::container::{Section, SectionKind};
use murphy_formats::dimacs::{self, Cnf, Scanner};
use murphy_formats::foreign::{self, Form};
use murphy_formats::lrat::Dialect;
use murphy_formats::manifest::{Answer, Digest};
use murphy_formats::{Error, Result, reject, require};

use crate::base::limits::Limits;
use crate::claims::obligation::Obligation;
use crate::claims::scope::{Scope, Topic};
use crate::rules::assignment;
use crate::rules::lrat::{self, ProofChecker};

/// Verifies an answer about the formula with this `hash`.
pub fn verify(
    hash: Digest,
    answer: Answer,
    sections: &[Section],
    limits: &Limits,
) -> Result<Scope> {
    let &[(SectionKind::Cnf, cnf), (kind, evidence)] = sections else {
        reject!("a formula's certificate has two sections: the formula and its evidence");
    };
    require!(Digest::of(cnf) == hash, "the formula is not the one that is asked about");
    let Cnf { header, literals } = dimacs::decode(cnf)?;
    match (answer, kind) {
        (Answer::Satisfiable, SectionKind::Assignment) => assignment::satisfy(&literals, evidence)?,
        (Answer::Unsatisfiable, SectionKind::Lrat) => lrat::refute(&literals, evidence, limits)?,
        (Answer::Unsatisfiable, SectionKind::Lpr) => {
            lrat::refute_in(Dialect::Lpr, &literals, evidence, limits)?;
        }
        _ => reject!("{kind:?} evidence cannot give a formula the answer {answer:?}"),
    }
    let mut scope = Scope::new(false);
    scope.add_one(Topic::Variables, header.variables);
    scope.add_one(Topic::Clauses, header.clauses);
    scope.stated = vec![Obligation::Unsatisfiable];
    scope.established = (answer == Answer::Unsatisfiable).then_some(Obligation::Unsatisfiable);
    Ok(scope)
}

/// The hash by which a question names the formula in a DIMACS file.
pub fn hash(cnf: impl Read) -> Result<Digest> {
    Ok(Digest::of(&dimacs::encode(cnf)?))
}

/// Checks that an LRAT or LPR proof, in text or binary, refutes a DIMACS formula. Both are streamed,
/// and the proof only as far as its empty clause. A rejection means that the proof refutes nothing,
/// and never that a file is in another format.
pub fn check_files(mut cnf: impl Read, mut proof: impl Read, limits: &Limits) -> Result {
    let start: Vec<u8> = sample(&mut cnf)?;
    let formula = Scanner::new(start.chain(cnf), false)?;
    let checker = ProofChecker::for_formula(formula, None, limits);
    let mut checker = checker.map_err(|error| match (error, Form::of_wrapping(&start)) {
        (Error::Rejected(_), Some(form)) => Error::Unreadable(format!("the formula {form}")),
        (other, _) => other,
    })?;

    let start: Vec<u8> = sample(&mut proof)?;
    let checked = checker.check_all_lines(&mut murphy_formats::lrat::open(start.chain(proof))?);
    let result = checked.and_then(|()| checker.require_empty_clause());
    if matches!(result, Err(Error::Rejected(_)))
        && let Some(form) = Form::of_proof(&start, checker.premises())
    {
        return Err(Error::Unreadable(format!("the proof {form}")));
    }
    result
}

/// Takes the first bytes of a file, from which its form can be told.
fn sample(file: impl Read) -> Result<Vec<u8>> {
    let mut start: Vec<u8> = Vec::new();
    file.take(foreign::SAMPLE_BYTES as u64).read_to_end(&mut start)?;
    Ok(start)
}
