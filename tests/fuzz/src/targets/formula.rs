//! The targets for DIMACS, and for LRAT and LPR.

use std::collections::BTreeSet;

use murphy_checker::Error;
use murphy_checker::claims::formula;
use murphy_formats::dimacs::{Cnf, decode, encode};

/// A formula that is read, in binary or in text, is the same once it is printed and read again.
pub fn dimacs(input: &[u8]) -> Result<(), Error> {
    let section: Vec<u8> = if decode(input).is_ok() { input.to_vec() } else { encode(input)? };
    let Cnf { header, literals } = decode(&section).expect("what was encoded can be decoded");
    let body: String = literals.iter().map(|literal| format!("{literal} ")).collect();
    let text: String = format!("p cnf {} {}\n{body}", header.variables, header.clauses);
    assert_eq!(encode(text.as_bytes()), Ok(section));
    Ok(())
}

/// The input is a formula, an `@` and a proof. No satisfiable formula may be refuted.
pub fn lrat(input: &[u8]) -> Result<(), Error> {
    let mut halves = input.splitn(2, |&byte| byte == b'@');
    let [cnf, proof] = [(); 2].map(|()| halves.next().unwrap_or_default());
    formula::check_files(cnf, proof, &super::limits())?;
    let literals = decode(&encode(cnf)?)?.literals;
    assert_ne!(is_satisfiable(&literals), Some(true), "a satisfiable formula was refuted");
    Ok(())
}

/// Tries every assignment, unless there are too many. Each clause ends in a 0.
pub fn is_satisfiable(literals: &[i32]) -> Option<bool> {
    let used: BTreeSet<i32> = literals.iter().map(|literal| literal.abs()).collect();
    let variables: Vec<i32> = used.into_iter().filter(|&variable| variable != 0).collect();
    let satisfies = |bits: u32| {
        let is_true = |literal: &i32| {
            let position = variables.binary_search(&literal.abs());
            position.is_ok_and(|position| (bits >> position & 1 == 1) == (*literal > 0))
        };
        literals.split_inclusive(|&literal| literal == 0).all(|clause| clause.iter().any(is_true))
    };
    (variables.len() <= 8).then(|| (0..1 << variables.len()).any(satisfies))
}
