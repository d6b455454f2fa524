//! Circuits: their files, their commands, and their verdicts beside a plain search.

mod commands;
mod definition;
mod files;
mod random;
mod seeded;

use murphy::circuit::{self, Circuit, Options, Report};

fn options() -> Options {
    let mut options = Options::default();
    options.jobs = 1;
    options
}

fn import(model: &str, witness: &str) -> Result<Report, murphy::Error> {
    circuit::import(&Circuit::parse(model)?, witness, &options())
}
