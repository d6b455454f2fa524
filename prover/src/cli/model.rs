//! `check` and `count` on a model.

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_checker::lang::Model;
use serde_json::json;

use super::options::Job;
use super::output;
use super::overrides::Overrides;
use super::progress::Progress;
use crate::model::report::{Report, SCHEMA};
use crate::model::{self, Inquiry, Selection};
use crate::search::{Engine, Settings};
use crate::{Error, authoring};

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub(super) struct CheckModel {
    /// Search with this engine alone
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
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
    let (model, warnings) = authoring::load(file, &overrides.subject(file)?, &job.limits())?;
    warnings.iter().for_each(|warning| output::note(warning));
    Ok((model, warnings))
}

pub(super) fn check(arguments: &super::Check) -> Result<u8, Error> {
    let job = &arguments.job;
    let settings = Settings::new(arguments.model.engine, job.limits(), job.watch());
    let (model, warnings) = load_warning(&arguments.file, &arguments.overrides, job)?;
    let (selection, notary) = (Selection::new(&model, &arguments.property)?, job.notary());
    let investigation = model::investigate(&Inquiry {
        model: &model,
        prefix: &[],
        selection: &selection,
        settings,
        notary: &notary,
        journal: Some(&|claim| job.journal(claim)),
        progress: Progress::start("searching"),
    })?;
    let (mut report, certificates) =
        (Report::new(&model, &investigation)?, investigation.certificates());
    if !certificates.is_empty() {
        report.package = Some(notary.package(&certificates, &report.archived())?);
    }
    (report.file, report.warnings) = (Some(arguments.file.display().to_string()), warnings);
    output::report(&report.text(), &report.json(), job.json.as_deref())?;
    Ok(investigation.verdict().exit_code())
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
