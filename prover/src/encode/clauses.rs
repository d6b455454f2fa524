//! Formulas and their assignments. A formula is DIMACS literals, with a 0 after each clause.

use std::io::Write as _;

/// Each clause without its closing 0.
pub fn split(clauses: &[i32]) -> impl Iterator<Item = &[i32]> {
    clauses.split_inclusive(|&literal| literal == 0).map(|clause| &clause[..clause.len() - 1])
}

/// A formula as DIMACS text.
pub fn dimacs(variables: usize, clauses: &[i32]) -> Vec<u8> {
    let mut text: Vec<u8> = format!("p cnf {variables} {}\n", split(clauses).count()).into();
    for clause in split(clauses) {
        for literal in clause {
            write!(text, "{literal} ").expect("writing to a vector cannot fail");
        }
        text.extend(b"0\n");
    }
    text
}

/// The section that makes these literals true, given one for each variable of a formula in the order
/// of first appearance. Each is one bit, and the first is the lowest.
pub fn assignment(literals: &[i32]) -> Vec<u8> {
    let byte = |chunk: &[i32]| chunk.iter().rfold(0, |byte, &next| byte << 1 | u8::from(next > 0));
    literals.chunks(8).map(byte).collect()
}
