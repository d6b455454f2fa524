//! `sample`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use murphy_checker::cells::Aim;
use murphy_formats::manifest::ModelQuestion;

use super::options::Job;
use super::output;
use super::overrides::Overrides;
use super::progress::Progress;
use super::quantum::Quantum;
use crate::Error;
use crate::model::timeline::readable;
use crate::model::{Decided, Investigation, Selection, timeline_draft};
use crate::quantum::{Evidence, Experiment};
use crate::report::investigation::Report;
use crate::walk::sample::{Plan, Survey};

const DEFAULT_CEILING: u64 = 100_000;
/// About 2 ms of work. Looking at the memory in use is too slow to do more often.
const WATCH_WORK: u64 = 200_000;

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
    job: Job,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    quantum: Quantum,
}

pub(super) fn sample(arguments: &Sample) -> Result<u8, Error> {
    let Sample { file, samples, seed, ceiling, property, job, overrides, quantum } = arguments;
    let watch = job.watch();
    let (model, warnings) = super::model::load_warning(file, overrides, job)?;
    if ceiling.is_some() && !model.strands {
        return Err(Error::Invalid("--ceiling is for strands, and this is a protocol".into()));
    }
    let selection = Selection::new(&model, property)?;
    if let Some(&named) = selection.reachable.first().filter(|_| !property.is_empty()) {
        return Err(Error::Invalid(format!(
            "{} is a `reachable`, and sampling looks only for violations; use `murphy check`",
            model.properties[named].name
        )));
    }

    let plan = Plan { samples: *samples, seed: *seed, ceiling: ceiling.unwrap_or(DEFAULT_CEILING) };
    let (progress, mut unwatched) = (Progress::start("sampling"), 0_u64);
    let mut poll = |work: u64| {
        unwatched += work;
        if unwatched < WATCH_WORK {
            return Ok(());
        }
        unwatched = 0;
        watch.check()
    };
    let experiment = Experiment { model: &model, properties: &selection.safety, watch };
    let measured: Option<Evidence> = quantum.run(experiment, *seed)?;
    let survey: Survey = match &measured {
        Some(evidence) => evidence.survey(),
        None => Survey::take(&model, &selection.safety, plan, &mut poll)?,
    };

    progress.set("checking the certificate");
    let (subject, goal) = (model.subject.clone(), selection.goal(&model));
    let (question, certifier) =
        (ModelQuestion { subject, after: Vec::new(), goal }, job.certifier());
    let aim = Aim::new(&model, &question.goal)?;
    let timeline = survey.found.as_ref().map(|events| readable(&model, &aim, &[], events));
    let accepted = match &timeline {
        Some(events) => certifier.certify(&[timeline_draft(&question, events)])?,
        None => Vec::new(),
    };
    drop(progress);
    let stopped = survey.stopped.clone();
    let safety = Decided { question, timeline, proved_depth: None, stopped, accepted };
    let investigation = Investigation::of(safety);

    let mut report = Report::new(&model, &investigation)?;
    if survey.found.is_some() {
        report.package =
            Some(certifier.package(&investigation.certificates(), &report.archived())?);
    } else {
        report.safety.meaning =
            vec!["No violation was found. That proves nothing; `murphy check` can.".into()];
    }
    let tried =
        measured.as_ref().map_or_else(|| vec![survey.sentence(&model)], Evidence::sentences);
    report.safety.meaning.extend(tried);
    (report.file, report.warnings) = (Some(file.display().to_string()), warnings);
    let mut json = report.json();
    json["sampling"] = measured.as_ref().map_or_else(|| survey.json(), Evidence::json);
    output::report(&report.text(), &json, job.json.as_deref())?;
    Ok(investigation.verdict().exit_code())
}
