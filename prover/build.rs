//! Builds drat-trim.

fn main() {}
