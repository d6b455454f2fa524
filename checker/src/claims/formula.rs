//! Claims about formulas.
//!
//! The question is the hash of the `Cnf` section. The formula is satisfiable if the `Assignment`
//! section makes a literal of every clause true, and unsatisfiable if the `Lrat` section refutes it.

use std::io::Read;

use murphy_formats::container::{Kind, Section};
use murphy_formats::manifest::{Answer, Digest};
use murphy_formats::{Result, dimacs, dimacs::Scanner, reject, require};

use crate::Limits;
use crate::base::intern::Numbering;
use crate::claims::scope::{Scope, Topic};
use crate::rules::lrat::{self, Kernel, Visit};

/// Verifies an answer about the formula with this `hash`, given `all` the sections.
pub fn verify(hash: Digest, answer: Answer, all: &[Section], limits: &Limits) -> Result<Scope> {
    let &[(Kind::Cnf, cnf), (kind, evidence)] = all else {
        reject!("a formula's certificate has two sections: the formula and its evidence");
    };
    require!(Digest::of(cnf) == hash, "the formula is not the one that is asked about");
    let ((variables, count), clauses) = dimacs::decode(cnf)?;
    match (answer, kind) {
        (Answer::Satisfiable, Kind::Assignment) => satisfy(&clauses, evidence)?,
        (Answer::Unsatisfiable, Kind::Lrat) => lrat::refute(&clauses, evidence, limits)?,
        _ => reject!("{kind:?} evidence cannot give a formula the answer {answer:?}"),
    }
    let mut scope = Scope::new(false);
    scope.add_one(Topic::Variables, variables);
    scope.add_one(Topic::Clauses, count);
    Ok(scope)
}

/// Checks an assignment: one bit for each variable, in order of first appearance, lowest bit first.
fn satisfy(clauses: &[i32], bits: &[u8]) -> Result {
    let bit = |index: usize| bits.get(index / 8).is_some_and(|byte| byte >> (index % 8) & 1 == 1);
    let mut variables: Numbering<i32> = Numbering::default();
    for (index, clause) in clauses.split_inclusive(|&literal| literal == 0).enumerate() {
        let mut satisfied = false;
        for &literal in &clause[..clause.len() - 1] {
            satisfied |= bit(variables.number(literal.abs()) as usize) == (literal > 0);
        }
        require!(satisfied, "the assignment falsifies clause {}", index + 1);
    }
    let count: usize = variables.items().len();
    let exact: bool = bits.len() == count.div_ceil(8) && !(count..count + 8).any(bit);
    require!(exact, "the assignment does not have exactly one bit for each variable");
    Ok(())
}

/// The hash by which a question names the formula in a DIMACS file.
pub fn hash(cnf: impl Read) -> Result<Digest> {
    Ok(Digest::of(&dimacs::encode(cnf)?))
}

/// Checks that an LRAT proof, in text or binary, refutes a DIMACS formula. Both are streamed, and
/// the proof only as far as its empty clause.
pub fn check_files(cnf: impl Read, proof: impl Read, limits: &Limits) -> Result {
    check_stream(Scanner::new(cnf, false)?, proof, limits, &mut |_| ())
}

/// As [`check_files`], and visits each step once it is checked.
pub fn check_stream(cnf: Scanner, proof: impl Read, limits: &Limits, visit: Visit) -> Result {
    let mut kernel = cnf.formula(|header| Kernel::new(header.0, limits), Kernel::premise)?;
    let mut proof = Scanner::new(proof, false)?;
    // A step in text begins with a digit.
    proof.binary = matches!(proof.peek()?, Some(b'a' | b'd'));
    let refuted: bool = kernel.run(&mut proof, visit)? || kernel.has_empty_premise;
    require!(refuted, "the proof never derives the empty clause");
    Ok(())
}
