//! `check` and `count` on a model.

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_checker::semantics::mph::Model;
use murphy_formats::timeline::Event;
use serde_json::json;

use super::options::Job;
use super::output;
use super::overrides::Overrides;
use super::progress::Progress;
use super::timeline::Views;
use crate::base::words::counted;
use crate::model::{self, Inquiry, Selection};
use crate::report::Places;
use crate::report::advice;
use crate::report::investigation::{Report, SCHEMA};
use crate::report::notation::{Reader, Reading};
use crate::report::verified::ReportInput;
use crate::search::{Engine, Settings};
use crate::{Error, authoring};

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub(super) struct CheckModel {
    /// Search with this engine alone
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Search on from the end of this timeline, which becomes a part of the claim
    #[arg(long, value_name = "TIMELINE")]
    after: Option<PathBuf>,
    #[command(flatten)]
    views: Views,
}

impl CheckModel {
    /// Whether any option is given whose effect would be missed on a theory or a formula.
    pub(super) fn any(&self) -> bool {
        self.after.is_some() || self.views.any()
    }
}

#[derive(Args)]
pub(super) struct Count {
    /// The protocol or strands
    file: PathBuf,
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    overrides: Overrides,
    /// Count with this engine alone
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
}

/// Loads the model in `file`, and prints its warnings.
pub(super) fn load(file: &Path, overrides: &Overrides, job: &Job) -> Result<Model, Error> {
    load_warning(file, overrides, job).map(|(model, _)| model)
}

/// The same, and gives the warnings too.
pub(super) fn load_warning(
    file: &Path,
    overrides: &Overrides,
    job: &Job,
) -> Result<(Model, Vec<String>), Error> {
    let (model, warnings) =
        authoring::load(file, &overrides.subject(file)?, &job.limits()).map_err(output::refusal)?;
    output::rendered(&warnings).iter().for_each(|warning| output::note(warning));
    Ok((model, warnings.render(false)))
}

pub(super) fn check(arguments: &super::Check) -> Result<u8, Error> {
    let (job, CheckModel { engine, after, views }) = (&arguments.job, &arguments.model);
    views.require_apart(job.json.as_deref())?;
    let settings = Settings::new(*engine, job.limits(), job.watch());
    let (model, warnings) = load_warning(&arguments.file, &arguments.overrides, job)?;
    let (mut selection, certifier) =
        (Selection::new(&model, &arguments.property)?, job.certifier());
    let file: String = arguments.file.display().to_string();
    let places = Places { source: &model.subject.source, file: Some(&file) };
    let mut prefix: Vec<Event> = Vec::new();
    if let Some(path) = after {
        prefix =
            read_prefix(&Reader { model: &model, properties: &selection.safety, places }, path)?;
        // A prefix may well rule out what the model as a whole can reach.
        selection.reachable.retain(|_| !arguments.property.is_empty());
    }
    let investigation = model::investigate(&Inquiry {
        model: &model,
        prefix: &prefix,
        selection: &selection,
        settings,
        certifier: &certifier,
        journal: Some(&|claim| job.journal(claim)),
        progress: Progress::start("searching"),
    })?;
    let (mut report, certificates) =
        (Report::new(&model, &investigation)?, investigation.certificates());
    if !certificates.is_empty() {
        report.package = Some(certifier.package(&certificates, &report.archived())?);
    }
    (report.file, report.warnings) = (Some(file.clone()), warnings);
    report.advice = advice::advise(&model, &investigation, places);
    let (text, json) = (report.text(), report.json());
    if views.any() {
        report.explain_witnesses()?;
    }
    let (cases, notes) = report.into_parts();
    let input = ReportInput { cases: &cases, statements: &[], file: Some(&file) };
    views.publish((&text, &json), input, &notes, job)?;
    Ok(investigation.verdict().exit_code())
}

/// The events of a timeline from whose end a search can go on.
fn read_prefix(reader: &Reader, path: &Path) -> Result<Vec<Event>, Error> {
    let Reading { replay, violated, unread } = reader.file(path)?;
    if unread > 0 || replay.failure.is_some() && !replay.events.is_empty() {
        return Err(Error::Invalid(format!(
            "{}: the timeline violates {} after {}, and nothing can follow that; `murphy replay` shows it",
            path.display(),
            violated.join(", "),
            counted(replay.events.len() as u64, "event")
        )));
    }
    Ok(replay.timeline())
}

pub(super) fn count(arguments: &Count) -> Result<u8, Error> {
    let job = &arguments.job;
    let settings = Settings::new(arguments.engine, job.limits(), job.watch());
    let model = load(&arguments.file, &arguments.overrides, job)?;
    let progress = Progress::start("counting");
    let (what, count) = match model::count(&model, &settings)? {
        model::Count::States(count) => ("states", count),
        model::Count::Schedules(count) => ("schedules", count),
    };
    drop(progress);
    let json = json!({ "schema": SCHEMA, what: count.to_string(), "verified": false });
    output::report(&format!("{count} {what} (unverified)\n"), &json, job.json.as_deref())
        .map(|()| 0)
}
