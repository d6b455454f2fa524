//! The options of `sample` that take candidates from amplitude amplification.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum, value_parser};

use crate::Error;
use crate::quantum::{Amplification, Evidence, Experiment, MOST_BITS};

const DEFAULT_SHOTS: u32 = 128;

#[derive(Clone, Copy, ValueEnum)]
enum Simulation {
    Amplitude,
}

#[derive(Args)]
#[command(
    next_help_heading = "Amplitude amplification",
    group = ArgGroup::new("measured").args(["target", "candidates"]).conflicts_with_all(["samples", "ceiling"])
)]
pub(super) struct Quantum {
    #[arg(long, value_enum, help = format!(
        "Draw from a simulated quantum search instead, length by length, up to {MOST_BITS} schedule bits"
    ))]
    target: Option<Simulation>,
    /// Measure at most this many schedules of each length [default: 128]
    #[arg(long, value_name = "N", requires = "target", conflicts_with = "candidates", value_parser = value_parser!(u32).range(1..=100_000))]
    shots: Option<u32>,
    /// Try the schedules that a device measured instead, from a file of Qiskit's counts JSON
    #[arg(long, value_name = "FILE", requires = "length", conflicts_with = "seed")]
    candidates: Option<PathBuf>,
    /// The number of events in those schedules or, with --target, the most to try
    #[arg(long, value_name = "N", requires = "measured", value_parser = value_parser!(u64).range(1..))]
    length: Option<u64>,
}

impl Quantum {
    /// Tries the source that the options name, if they name one.
    pub(super) fn run(&self, experiment: Experiment, seed: u64) -> Result<Option<Evidence>, Error> {
        let Self { target, shots, candidates, length } = self;
        if let (Some(path), Some(length)) = (candidates, length) {
            return experiment.examine(*length, path).map(Some);
        }
        let plan = Amplification { length: *length, shots: shots.unwrap_or(DEFAULT_SHOTS), seed };
        target.map(|Simulation::Amplitude| experiment.amplify(plan)).transpose()
    }
}
