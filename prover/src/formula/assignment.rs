//! A solver's `v` lines, and the `Assignment` section.

use std::io::Read;

use murphy_checker::base::intern::Set;
use murphy_formats::Error::Rejected;
use murphy_formats::dimacs::{Number, Scanner};

use super::failure::Failure;
use super::source::Formula;
use crate::{encode, sat};

/// The variables that occur, in order of first appearance.
pub fn variables(clauses: &[i32]) -> Vec<i32> {
    let mut seen: Set<i32> = Set::from_iter([0]);
    clauses.iter().map(|literal| literal.abs()).filter(|&variable| seen.insert(variable)).collect()
}

/// Reads a solver's output, and gives the section if it satisfies the formula. Variables may be
/// left out as long as their values do not matter.
pub fn import(formula: &Formula, input: impl Read) -> Result<Vec<u8>, Failure> {
    let mut scanner = Scanner::new(input, false)?;
    if !read_status(&mut scanner)? {
        let advice = "an unsatisfiable formula needs its DRAT or LRAT file";
        return Err(Failure::Unread(format!("is a solver's output with no assignment; {advice}")));
    }
    let holding: Set<i32> = read(&mut scanner, formula.variables)
        .map_err(|error| Failure::BadProof(format!("line {}: {error}", scanner.line)))?;
    for (clause, number) in sat::split(&formula.clauses).zip(1_u64..) {
        let is_tautology = || {
            let literals: Set<i32> = clause.iter().copied().collect();
            clause.iter().any(|literal| literals.contains(&-literal))
        };
        if !clause.iter().any(|literal| holding.contains(literal)) && !is_tautology() {
            let clause: String = super::diagnose::show(clause);
            return Err(Failure::BadProof(format!(
                "no literal of clause {number}, {clause}, is true"
            )));
        }
    }
    let signed = |variable: i32| if holding.contains(&variable) { variable } else { -variable };
    Ok(encode::assignment(
        &variables(&formula.clauses).into_iter().map(signed).collect::<Vec<i32>>(),
    ))
}

/// The literals of `v` lines up to their 0. MiniSat's `SAT`, followed by bare literals, is read too.
fn read(scanner: &mut Scanner, variables: u32) -> murphy_formats::Result<Set<i32>> {
    let mut holding: Set<i32> = Set::default();
    loop {
        while scanner.eat(b"v")? {}
        let Number { negative, magnitude: variable } = scanner.number()?;
        if variable == 0 {
            break;
        }
        if variable > variables.into() {
            return Err(Rejected(format!("variable {variable} exceeds the header's {variables}")));
        }
        let literal: i32 = if negative { -(variable as i32) } else { variable as i32 };
        if holding.contains(&-literal) {
            return Err(Rejected(format!("variable {variable} is both true and false")));
        }
        holding.insert(literal);
    }
    if !read_status(scanner)? || scanner.peek()?.is_some() {
        return Err(Rejected("the assignment goes on after its closing 0".into()));
    }
    Ok(holding)
}

/// Skips the line that says "satisfiable", if it is next. It is false at any other status.
fn read_status(scanner: &mut Scanner) -> murphy_formats::Result<bool> {
    let announced: bool = scanner.eat(b"s")? || scanner.peek()? == Some(b'U');
    Ok(scanner.eat(b"SATISFIABLE")? || scanner.eat(b"SAT")? || !announced)
}
