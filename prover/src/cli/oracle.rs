//! `oracle`.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use murphy_formats::text::escape;

use super::options::Job;
use super::overrides::Overrides;
use super::status_line::StatusLine;
use super::{model, output};
use crate::Error;
use crate::base::progress::Progress as _;
use crate::quantum::{Circuit, Encoding, Estimate, qasm};
use crate::report::json::SCHEMA;
use crate::report::outcome::Outcome;

/// The most that the counter of a loop in OpenQASM is likely to hold.
const MOST_ROUNDS: u64 = i64::MAX as u64;

#[derive(Args)]
pub(super) struct Oracle {
    /// The protocol or strands
    file: PathBuf,
    /// The number of events in a timeline
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    length: u64,
    /// Write the oracle as OpenQASM 3 to this file, or with - to standard output alone
    #[arg(long, value_name = "PATH")]
    qasm: Option<PathBuf>,
    /// Write the whole search there: preparation, amplification and measurement
    #[arg(long, requires = "qasm")]
    search: bool,
    /// Give the search this many rounds [default: the best number if one schedule fails]
    #[arg(long, value_name = "N", requires = "search", value_parser = value_parser!(u64).range(..=MOST_ROUNDS))]
    rounds: Option<u64>,
    /// Mark only violations of this property, and failed steps; may be repeated
    #[arg(long, value_name = "NAME")]
    property: Vec<String>,
    #[command(flatten)]
    pub(super) job: Job,
    #[command(flatten)]
    overrides: Overrides,
}

pub(super) fn oracle(arguments: &Oracle) -> Result<Outcome, Error> {
    let Oracle { file, length, qasm: destination, search, rounds, property, job, overrides } =
        arguments;
    let session = model::open(file, overrides, &model::options(job, property), job)?;
    let model = &session.model;
    let goal = session.violation_only("the oracle marks only violations")?;

    let progress = StatusLine::start("compiling");
    let encoding = Encoding::new(model, *length, session.watch)?;
    let circuit = Circuit::new(&encoding, goal.properties())?;
    let estimate = Estimate::of(&circuit)?;
    if let Some(path) = destination {
        progress.set("writing the circuit");
        let rounds: Option<u64> = match rounds {
            None if *search => Some(best_rounds(&estimate)?),
            given => *given,
        };
        output::write(path, qasm(&circuit, &estimate, rounds)?)?;
    }
    drop(progress);

    let mut lines: Vec<(&str, String)> = vec![("Model", escape(&model.title))];
    lines.extend(estimate.lines());
    lines.extend(destination.iter().map(|path| ("OpenQASM", escape(&path.to_string_lossy()))));
    let mut text: String =
        lines.iter().map(|(label, value)| format!("{:24}{value}\n", format!("{label}:"))).collect();
    text.push_str(
        "\nGates and depth are for one call of the oracle, without error correction.\n\
         This is a size, not a verdict, and it promises no speed-up.\n",
    );
    if destination.as_deref() == Some(Path::new("-")) {
        text.clear();
    }
    let mut json = estimate.json();
    json["schema"] = SCHEMA.into();
    json["verified"] = false.into();
    json["model"] = model.title.as_str().into();
    output::report(&text, &json, job.json.as_deref())?;
    Ok(Outcome::Success)
}

fn best_rounds(estimate: &Estimate) -> Result<u64, Error> {
    let rounds = u64::try_from(&estimate.rounds).ok().filter(|&rounds| rounds <= MOST_ROUNDS);
    rounds.ok_or_else(|| {
        Error::Invalid("the search needs more rounds than a loop can count; give --rounds".into())
    })
}
