//! The assignment rule: a formula is satisfiable if an assignment makes a literal of every clause
//! true. That is the definition, so the rule only has to give each variable one value.
//!
//! The variables that occur are numbered from 0 in order of first appearance. Variable i has bit
//! i mod 8 of byte ⌊i/8⌋, where bit 0 is the lowest. There are no spare bytes and the spare bits
//! are 0, so that an assignment has one encoding.
//!
//! # Example
//!
//! In the clauses (x₇) and (¬x₃ ∨ ¬x₇), x₇ appears first. So the byte `0b01` makes x₇ true and x₃
//! false, which satisfies both.

use murphy_formats::dimacs::{self, Literal, Variable};
use murphy_formats::{Result, require};

use crate::base::intern::Map;

const BYTE_BITS: usize = 8;

/// Checks that `bits` satisfy `clauses`, which are DIMACS literals with a 0 after each clause.
pub fn satisfy(clauses: &[i32], bits: &[u8]) -> Result {
    require!(clauses.last().is_none_or(|&last| last == 0), "the last clause has no closing 0");
    let mut values: Map<Variable, bool> = Map::default();
    for (clause, id) in dimacs::clauses(clauses).zip(1..=u64::MAX) {
        let mut is_satisfied = false;
        for literal in clause.iter().copied().map(Literal) {
            let seen = values.len();
            let value = *values.entry(literal.variable()).or_insert_with(|| bit(bits, seen));
            is_satisfied |= value != literal.is_negative();
        }
        require!(is_satisfied, "the assignment falsifies clause {id}");
    }
    let variables = values.len();
    let bytes = variables.div_ceil(BYTE_BITS);
    let mut spare = variables..bytes.strict_mul(BYTE_BITS);
    let is_exact = bits.len() == bytes && !spare.any(|index| bit(bits, index));
    require!(is_exact, "the assignment does not have exactly one bit for each variable");
    Ok(())
}

/// A bit beyond the end reads as false. The length is checked once all variables are known.
fn bit(bits: &[u8], index: usize) -> bool {
    bits.get(index / BYTE_BITS).is_some_and(|byte| byte >> (index % BYTE_BITS) & 1 == 1)
}
