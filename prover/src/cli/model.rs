//! `check` and `count` on a model, and what the other commands on models share with them.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use murphy_formats::timeline::Event;
use serde_json::json;

use super::bulletin::Bulletin;
use super::options::Job;
use super::output;
use super::overrides::Overrides;
use super::status_line::StatusLine;
use super::views::Views;
use crate::Error;
use crate::base::allowance;
use crate::model::{self, Engine, Investigation, Options, Session};
use crate::report::input::ReportInput;
use crate::report::investigation::InvestigationReport;
use crate::report::notation::Reader;
use crate::report::outcome::Outcome;
use crate::report::places::Places;
use crate::report::{advice, json, text};

#[derive(Args)]
#[command(next_help_heading = "Models")]
pub(super) struct CheckModel {
    /// Search with this engine alone
    #[arg(long, value_parser = super::engine::parser(), default_value_t)]
    engine: Engine,
    /// Search on from the end of this timeline, which becomes a part of the claim
    #[arg(long, value_name = "TIMELINE")]
    after: Option<PathBuf>,
    /// Look for a settled state for as long as it takes, as murphy-check --complete needs one
    #[arg(long)]
    until_settled: bool,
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
    pub(super) job: Job,
    #[command(flatten)]
    overrides: Overrides,
    /// Count with this engine alone
    #[arg(long, value_parser = super::engine::parser(), default_value_t)]
    engine: Engine,
}

/// The library's options for a job on the named `properties`, or with none on all of them.
pub(super) fn options(job: &Job, properties: &[String]) -> Options {
    Options {
        properties: (!properties.is_empty()).then(|| properties.to_vec()),
        engine: Engine::default(),
        timeout: job.timeout,
        memory: job.memory,
        jobs: job.limits().jobs,
        until_settled: false,
    }
}

/// Loads the model in `file`, and prints its warnings.
pub(super) fn open(
    file: &Path,
    overrides: &Overrides,
    options: &Options,
    job: &Job,
) -> Result<Session, Error> {
    let session = Session::open(&overrides.model(file)?, options, job.limits());
    let session: Session = session.map_err(output::refusal)?;
    for warning in output::rendered(&session.warnings) {
        output::note(&warning);
    }
    Ok(session)
}

/// Gathers the report's certificates in a package, if there are any.
pub(super) fn package(report: &mut InvestigationReport, job: &Job) -> Result<(), Error> {
    let certificates = report.investigation.certificates();
    if !certificates.is_empty() {
        report.package = Some(job.certifier().package(&certificates, &text::archived(report))?);
    }
    Ok(())
}

pub(super) fn check(arguments: &super::Check) -> Result<Outcome, Error> {
    let super::Check { file, property, job, overrides, .. } = arguments;
    let CheckModel { engine, after, until_settled, views } = &arguments.model;
    let options =
        Options { engine: *engine, until_settled: *until_settled, ..options(job, property) };
    let session: Session = open(file, overrides, &options, job)?;
    let name: String = file.display().to_string();
    let prefix = after.as_deref().map(|path| read_prefix(&session, &name, path)).transpose()?;

    let status = Bulletin(StatusLine::start("searching"));
    let investigation: Investigation =
        session.check(prefix.as_deref(), &job.verifier(), Some(&job.journals()), &status)?;
    drop(status);

    let publish = || {
        let mut report = InvestigationReport::new(&session, &investigation, &name)?;
        package(&mut report, job)?;
        report.advice = session
            .watch
            .during_extras(|| advice::advise(&session.model, &investigation, report.places));
        let text: String = text::investigation(&report);
        let json = json::investigation(&report);
        let notes: Vec<String> = report.notes();
        let claims = if views.any() { report.into_claims()? } else { Vec::new() };
        let input = ReportInput { models: &claims, logic: &[], file: Some(&name) };
        views.publish(&text, &json, input, &notes, job)
    };
    // The checker may have used up the time on a proof, which must not cost the counterexample.
    let is_late: bool =
        allowance::for_handing_in().deadline.is_some_and(|end| end <= Instant::now());
    if is_late {
        session.watch.during_extras(publish)?
    } else {
        publish()?
    }
    Ok(investigation.status().into())
}

/// The timeline in `path`, from whose end a search of the model in `file` is to go on.
fn read_prefix(session: &Session, file: &str, path: &Path) -> Result<Vec<Event>, Error> {
    let model = &session.model;
    let (violation, _) = session.goals()?;
    let places = Places { source: &model.subject.source, file: Some(file) };
    Reader { model, properties: violation.properties(), places }.prefix(path)
}

pub(super) fn count(arguments: &Count) -> Result<Outcome, Error> {
    let Count { file, job, overrides, engine } = arguments;
    let options = Options { engine: *engine, ..options(job, &[]) };
    let session: Session = open(file, overrides, &options, job)?;
    let status = StatusLine::start("counting");
    let (what, count) = match session.count()? {
        model::Count::States(count) => ("states", count),
        model::Count::Schedules(count) => ("schedules", count),
    };
    drop(status);
    let json = json!({ "schema": json::SCHEMA, what: count.to_string(), "verified": false });
    output::report(&format!("{count} {what} (unverified)\n"), &json, job.json.as_deref())?;
    Ok(Outcome::Success)
}
