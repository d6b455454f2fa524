//! `sample`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::options::Job;
use super::overrides::Overrides;
use super::quantum::Quantum;
use super::status_line::StatusLine;
use super::{model, output};
use crate::Error;
use crate::base::progress::Progress as _;
use crate::model::{Investigation, Session};
use crate::quantum::{Evidence, Experiment};
use crate::report::investigation::InvestigationReport;
use crate::report::outcome::Outcome;
use crate::report::{json, text};
use crate::walk::Goal;
use crate::walk::sample::{Plan, Survey};

const DEFAULT_CEILING: u64 = 100_000;

#[derive(Args)]
pub(super) struct Sample {
    /// The protocol or strands
    file: PathBuf,
    /// Try at most this many random timelines or schedules
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = value_parser!(u64).range(1..))]
    samples: u64,
    /// Draw from this seed's stream; a longer run extends a shorter one
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// For strands: walk every schedule instead, if there are at most this many [default: 100000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    ceiling: Option<u64>,
    /// Look only for violations of this property, and for failed steps; may be repeated
    #[arg(long, value_name = "NAME")]
    property: Vec<String>,
    #[command(flatten)]
    pub(super) job: Job,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    quantum: Quantum,
}

pub(super) fn sample(arguments: &Sample) -> Result<Outcome, Error> {
    let Sample { file, samples, seed, ceiling, property, job, overrides, quantum } = arguments;
    let session: Session = model::open(file, overrides, &model::options(job, property), job)?;
    let model = &session.model;
    if ceiling.is_some() && !model.strands {
        return Err(Error::Invalid("--ceiling is for strands, and this is a protocol".into()));
    }
    let goal: Goal =
        session.violation_only("sampling looks only for violations; use `murphy check`")?;

    let status = StatusLine::start("sampling");
    let plan = Plan { samples: *samples, seed: *seed, ceiling: ceiling.unwrap_or(DEFAULT_CEILING) };
    let experiment = Experiment { model, properties: goal.properties(), watch: session.watch };
    let measured: Option<Evidence> = quantum.run(experiment, *seed)?;
    let (survey, tried, sampling): (Survey, Vec<String>, serde_json::Value) = match measured {
        Some(evidence) => (evidence.survey(), evidence.sentences(), evidence.json()),
        None => {
            let survey: Survey = session.sample(plan)?;
            let (tried, sampling) = (vec![survey.sentence(model)], survey.json());
            (survey, tried, sampling)
        }
    };
    status.set("checking the certificate");
    let investigation: Investigation = session.conclude_sampling(&survey, &job.verifier())?;
    drop(status);

    let name: String = file.display().to_string();
    let mut report = InvestigationReport::new(&session, &investigation, &name)?;
    model::package(&mut report, job)?;
    if survey.found.is_none() {
        report.safety.meaning =
            vec!["No violation was found. That proves nothing; `murphy check` can.".into()];
    }
    report.safety.meaning.extend(tried);
    let mut json = json::investigation(&report);
    json["sampling"] = sampling;
    output::report(&text::investigation(&report), &json, job.json.as_deref())?;
    Ok(investigation.status().into())
}
