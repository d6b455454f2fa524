//! Small certificates about formulas, made without a search.

// Each test program uses only some of these.
#![allow(dead_code)]

use murphy::certify::{Bundle, Draft};
use murphy_formats::container::SectionKind;
use murphy_formats::dimacs;
use murphy_formats::manifest::{Answer, Digest, Question};

/// The formula of one unit clause, on the variable `variable`.
pub fn unit_clause(variable: u32) -> String {
    format!("p cnf {variable} 1\n{variable} 0\n")
}

/// A certificate that `unit_clause(variable)` is satisfiable. It is right if `value` is true.
pub fn assigning(variable: u32, value: bool) -> Draft {
    let cnf = dimacs::encode(unit_clause(variable).as_bytes()).unwrap();
    Draft {
        question: Question::Formula(Digest::of(&cnf)),
        answer: Answer::Satisfiable,
        sections: vec![(SectionKind::Cnf, cnf), (SectionKind::Assignment, vec![u8::from(value)])],
    }
}

pub fn package(certificates: &[Draft], report: &str) -> Vec<u8> {
    Bundle { certificates: certificates.into(), reports: vec![report.into()] }.into_package()
}
