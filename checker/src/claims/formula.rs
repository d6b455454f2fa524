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
    let start: Vec<u8> = sample(&mut cnf, "formula")?;
    let formula = Scanner::new(start.chain(cnf), false)?;
    let mut checker = match ProofChecker::for_formula(formula, None, limits) {
        Ok(checker) => checker,
        Err(Error::Rejected(reason)) => return Err(bad_formula(reason, &start, proof)),
        Err(other) => return Err(other),
    };

    let start: Vec<u8> = sample(&mut proof, "proof")?;
    let checked = checker.check_all_lines(&mut murphy_formats::lrat::open(start.chain(proof))?);
    let result = checked.and_then(|()| checker.require_empty_clause());
    let as_lsr: Option<Form> = checker.failed_at_substitution().then_some(Form::Lsr);
    if matches!(result, Err(Error::Rejected(_)))
        && let Some(form) = Form::of_proof(&start, checker.premises()).or(as_lsr)
    {
        return Err(Error::Unreadable(format!("the proof {form}")));
    }
    result
}

/// Why the file that begins with `start` is no formula, if there is a better cause than `reason`.
fn bad_formula(reason: String, start: &[u8], proof: impl Read) -> Error {
    if let Some(form) = Form::of_wrapping(start) {
        return Error::Unreadable(format!("the formula {form}"));
    }
    if sample(proof, "proof").is_ok_and(|it| Form::of_proof(&it, 0) == Some(Form::Formula)) {
        return Error::Unreadable("the formula is given as the proof; swap the two files".into());
    }
    Error::Rejected(reason)
}

/// Takes the first bytes of a file, from which its form can be told.
fn sample(file: impl Read, role: &str) -> Result<Vec<u8>> {
    let mut start: Vec<u8> = Vec::new();
    let read = file.take(foreign::SAMPLE_BYTES as u64).read_to_end(&mut start);
    read.map_err(|why| Error::Unreadable(format!("the {role} cannot be read: {why}")))?;
    Ok(start)
}
