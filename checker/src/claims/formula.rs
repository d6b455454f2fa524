//! Claims about formulas. The question is the hash of the `Cnf` section.
//!
//! | Answer | Evidence | Rule |
//! |---|---|---|
//! | `satisfiable` | an `Assignment` section | [`assignment`] |
//! | `unsatisfiable` | an `Lrat` section | [`lrat`] |

use std::io::Read;

use murphy_formats::container::{Section, SectionKind};
use murphy_formats::dimacs::{self, Cnf, Scanner};
use murphy_formats::manifest::{Answer, Digest};
use murphy_formats::{Result, reject, require};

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

/// Checks that an LRAT proof, in text or binary, refutes a DIMACS formula. Both are streamed, and
/// the proof only as far as its empty clause.
pub fn check_files(cnf: impl Read, proof: impl Read, limits: &Limits) -> Result {
    let mut checker = ProofChecker::for_formula(Scanner::new(cnf, false)?, limits)?;
    checker.check_all_lines(&mut murphy_formats::lrat::open(proof)?)?;
    checker.require_empty_clause()
}
