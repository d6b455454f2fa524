//! For each logic, which rule establishes which answer.

pub mod formula;
