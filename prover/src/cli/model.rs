//! `check` and `count` on a model.

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_checker::lang::Model;
use serde_json::json;

use super::options::Job;
use super::output;
use super::overrides::Overrides;
use super::progress::Progress;
use crate::model::{self, Inquiry, Selection, report};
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
    let (model, warnings) = authoring::load(file, &overrides.subject(file)?, &job.limits())?;
    warnings.iter().for_each(|warning| output::note(warning));
    Ok(model)
}

pub(super) fn check(arguments: &super::Check) -> Result<u8, Error> {
    let job = &arguments.job;
    let settings = Settings::new(arguments.model.engine, job.limits(), job.watch());
    let model = load(&arguments.file, &arguments.overrides, job)?;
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
    let (text, certificates) = (report::text(&model, &investigation), investigation.certificates());
    if !certificates.is_empty() {
        notary.package(&certificates, &text)?;
    }
    output::report(&text, &report::json(&investigation), job.json.as_deref())?;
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
    let json = json!({ "schema": "murphy-report-v1", what: count.to_string(), "verified": false });
    output::report(&format!("{count} {what} (unverified)\n"), &json, job.json.as_deref())
        .map(|()| 0)
}
