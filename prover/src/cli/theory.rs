//! The commands on theories.

mod demo;
mod tour;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, value_parser};
use murphy_formats::text::escape;
use serde_json::json;

use super::options::Job;
use super::output;
use super::overrides::Overrides;
use super::paths::Place;
use super::status_line::StatusLine;
use super::{Command, FileKind};
use crate::Error;
use crate::base::allowance;
use crate::base::files::{self, Content};
use crate::base::progress::Progress as _;
use crate::certify::{Accepted, Certifier, Journal};
use crate::report::outcome::Outcome;
use crate::theory::{self, Bounds, Findings, Notation, Options, Report, Status, Task, Theory};

pub(super) use demo::{Demo, demo};

const HEADING: &str = "Theories";

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = HEADING)]
pub(super) struct ReplayTheory {
    /// Leave an axiom out; the certificates say so
    #[arg(long, value_name = "AXIOM")]
    drop: Vec<String>,
    /// Give an axiom another formula, after any drops; the certificates say so
    #[arg(long, value_name = "AXIOM=FORMULA", value_parser = replacement)]
    replace: Vec<(String, String)>,
    /// The most contexts on which a nonmonotone fixed point may depend [default: 8]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_mu_contexts: Option<u64>,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = HEADING)]
pub(super) struct CheckTheory {
    #[command(flatten)]
    changes: ReplayTheory,
    /// The most decisions in one call of the solver [default: 10000000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_decisions: Option<u64>,
    /// The most variables in one circuit [default: 5000000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_nodes: Option<u64>,
    /// Accepted for muql's sake; every value means CaDiCaL
    #[arg(long, value_name = "NAME", value_parser = ["auto", "builtin", "pysat", "cadical"])]
    solver: Option<String>,
    /// Write each countermodel to this folder as JSON and tables, and a search's as a theory too
    #[arg(long, value_name = "DIR")]
    countermodels: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub(super) struct ListTheory {
    /// How to spell operators [default: unicode]
    #[arg(long)]
    notation: Option<NotationName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum NotationName {
    Unicode,
    Ascii,
}

#[derive(Args)]
pub(super) struct Search {
    /// The theory; its points, stages and quorums are ignored
    file: PathBuf,
    /// Search only for this property; repeat it for several [default: all]
    #[arg(long, value_name = "NAME")]
    property: Vec<String>,
    /// The most points
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Bounds::default().max_points)]
    max_points: u32,
    /// The most values [default: the number declared, or 2 if that is more]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_values: Option<u32>,
    /// The most stages
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Bounds::default().max_stages)]
    max_stages: u32,
    /// The most quorums in a frame, the whole set of points among them
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Bounds::default().max_quorums)]
    max_quorums: u32,
    /// Stop, without a verdict, rather than visit more frames than this
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    #[arg(default_value_t = Bounds::default().max_frames)]
    max_frames: u64,
    #[command(flatten)]
    pub(super) job: Job,
    #[command(flatten)]
    theory: CheckTheory,
}

fn replacement(text: &str) -> Result<(String, String), String> {
    let (label, formula) = text.split_once('=').ok_or("expected AXIOM=FORMULA")?;
    Ok((label.trim().into(), formula.into()))
}

impl ReplayTheory {
    fn load(&self, file: &Path) -> Result<Theory, Error> {
        let mut theory: Theory = load(file)?;
        self.drop.iter().try_for_each(|label| theory.drop_axiom(label))?;
        self.replace
            .iter()
            .try_for_each(|(label, formula)| theory.replace_axiom(label, formula))?;
        Ok(theory)
    }

    fn options(&self, job: &Job) -> Options {
        let mut options: Options = options(job);
        options.max_mu_contexts = self.max_mu_contexts.unwrap_or(options.max_mu_contexts);
        options
    }
}

/// Loads the theory in `file`, and prints its warnings.
fn load(file: &Path) -> Result<Theory, Error> {
    let theory = Theory::load(file)?;
    for warning in theory.warnings() {
        output::note(&warning);
    }
    Ok(theory)
}

fn options(job: &Job) -> Options {
    let (defaults, limits) = (Options::default(), job.limits());
    let timeout = job.timeout.unwrap_or(defaults.timeout);
    Options { timeout, max_mu_contexts: limits.mu_contexts, jobs: limits.jobs, ..defaults }
}

/// `task` under the job's limits.
fn limited(mut task: Task, job: &Job) -> Task {
    (task.limits, task.memory) = (job.limits(), job.memory);
    (task.limits.mu_contexts, task.limits.jobs) = (task.options.max_mu_contexts, task.options.jobs);
    task
}

/// A certifier whose checker has the limits that the task had.
fn certifier(task: &Task, job: &Job) -> Certifier {
    Certifier { limits: task.limits.clone(), ..job.certifier() }
}

/// Refuses a theory's flags on another kind of file, where they would silently do nothing.
pub(super) fn refuse_stray_flags(command: &Command) -> Result<(), Error> {
    let file: &Path = match command {
        Command::Check(check) if check.theory != CheckTheory::default() => &check.file,
        Command::Replay(replay) if replay.theory != ReplayTheory::default() => &replay.file,
        Command::List(list) if list.theory.notation.is_some() => &list.file,
        _ => return Ok(()),
    };
    if FileKind::of(file) == FileKind::Theory {
        return Ok(());
    }
    let file: String = files::shown(file);
    Err(Error::Invalid(format!(
        "{file}: this is no theory, so the options that --help lists under {HEADING} do not apply"
    )))
}

fn refuse_overrides(overrides: &Overrides, file: &Path) -> Result<(), Error> {
    if !overrides.any() {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{}: --set, --bound and --network are for models, not theories",
        files::shown(file)
    )))
}

pub(super) fn check(arguments: &super::Check) -> Result<Outcome, Error> {
    refuse_overrides(&arguments.overrides, &arguments.file)?;
    decide(&arguments.file, &arguments.property, None, &arguments.job, &arguments.theory)
}

pub(super) fn search(arguments: &Search) -> Result<Outcome, Error> {
    let Search { max_points, max_values, max_stages, max_quorums, max_frames, .. } = *arguments;
    let bounds = Bounds { max_points, max_values, max_stages, max_quorums, max_frames };
    decide(&arguments.file, &arguments.property, Some(&bounds), &arguments.job, &arguments.theory)
}

fn decide(
    file: &Path,
    properties: &[String],
    bounds: Option<&Bounds>,
    job: &Job,
    flags: &CheckTheory,
) -> Result<Outcome, Error> {
    let theory: Theory = flags.changes.load(file)?;
    let mut options: Options = flags.changes.options(job);
    options.properties = (!properties.is_empty()).then(|| properties.into());
    options.max_decisions = flags.max_decisions.unwrap_or(options.max_decisions);
    options.max_nodes = flags.max_nodes.unwrap_or(options.max_nodes);
    let task: Task = limited(Task::new(&theory, bounds, &options)?, job);

    let mut journal: Option<Journal> = bounds.map(|_| job.journals().open(task.claim()));
    if journal.as_ref().is_some_and(|journal| !journal.records().is_empty()) {
        allowance::lend_time_to_resume();
    }
    let progress = StatusLine::start("solving");
    let findings = Findings::of(&task, journal.as_mut(), &progress)?;
    progress.set("verifying the certificates");
    let certifier: Certifier = certifier(&task, job);
    let accepted: Result<Vec<Accepted>, Error> = certifier.certify(findings.drafts());
    drop(progress);
    let report: Report = findings.conclude(accepted.clone())?;

    let mut text: String = report.to_string();
    if let Ok(accepted @ [_, ..]) = accepted.as_deref() {
        // A package's bytes must not depend on where it is written.
        let package: PathBuf = certifier.package(accepted, &report.summary())?;
        text += &format!("Package: {}\n", files::shown(&package));
    }
    if let Some(journal) = journal {
        text += &close(journal, &report);
    }
    if let Some(folder) = &flags.countermodels {
        text += &write_countermodels(folder, &report, &[Some(file), job.json.as_deref()])?;
    }
    // The JSON names every cell, so it is built only if it is wanted.
    let json = job.json.as_ref().map(|_| report.json()).unwrap_or_default();
    output::report(&text, &json, job.json.as_deref())?;
    Ok(report.status().into())
}

/// Keeps the journal only if the search is unfinished, and says what became of it.
fn close(journal: Journal, report: &Report) -> String {
    let (mut text, counts) = (String::new(), &report.statistics);
    if counts.resumed_frames > 0 {
        text += &format!(
            "Resumed job {}: {} frames re-verified from its journal\n",
            journal.job(),
            counts.resumed_frames
        );
    }
    if report.status() != Status::Unknown {
        journal.finish();
    } else if counts.frames > counts.unknown_frames {
        text += "The finished frames are in a journal: the same command goes on from them.\n";
    }
    text
}

/// A label as a part of a file name.
fn file_name(label: &str) -> String {
    label.replace(
        |character: char| !character.is_ascii_alphanumeric() && !"_.-".contains(character),
        "_",
    )
}

/// Writes a file whose name Murphy made up. It gets another name if that one is `spared`, or holds
/// a source or a certificate that Murphy did not put there. Gives the name.
fn save(usual: &Path, content: &str, spared: &[Option<&Path>]) -> Result<PathBuf, Error> {
    let path: PathBuf = files::free_name(usual, |path| {
        let place = Place::of(path);
        let is_ours = || {
            let start = files::peek(path, theory::STANDALONE_TITLE.len() as u64);
            start.is_ok_and(|start| start == theory::STANDALONE_TITLE.as_bytes())
        };
        !spared.iter().flatten().any(|other| Place::of(other).is(&place))
            && (!path.is_file() || is_ours() || Content::of_file(path).is_none())
    });
    files::write(&path, content.as_bytes())?;
    Ok(path)
}

fn write_countermodels(
    folder: &Path,
    report: &Report,
    spared: &[Option<&Path>],
) -> Result<String, Error> {
    std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, &error))?;
    let mut text = String::new();
    for (number, result) in (1..).zip(report.properties()) {
        let Some(countermodel) = result.countermodel() else { continue };
        let mut contents: Vec<(&str, String)> =
            vec![("json", countermodel.to_json()), ("txt", countermodel.to_string())];
        if report.task.class.is_some() {
            contents.push(("md", theory::standalone(&report.task.theory, countermodel)?));
        }
        for (extension, content) in contents {
            let path: PathBuf =
                folder.join(format!("{number:02}-{}.{extension}", file_name(result.name())));
            text += &format!("Saved: {}\n", files::shown(&save(&path, &content, spared)?));
        }
    }
    Ok(text)
}

pub(super) fn replay(arguments: &super::Replay) -> Result<Outcome, Error> {
    let (file, job) = (&arguments.file, &arguments.job);
    refuse_overrides(&arguments.overrides, file)?;
    let witness: &Path = arguments.witness.as_deref().ok_or_else(|| {
        Error::Invalid(
            "replaying a theory needs a countermodel: murphy replay THEORY WITNESS.json".into(),
        )
    })?;
    let theory: Theory = arguments.theory.load(file)?;
    let task: Task = limited(Task::new(&theory, None, &arguments.theory.options(job))?, job);
    let (countermodel, draft) =
        match theory::read_witness(&task, &files::read_source_or_json(witness)?) {
            Err(Error::Invalid(why)) => {
                return Err(Error::Invalid(format!("{}: {why}", files::shown(witness))));
            }
            other => other?,
        };
    let accepted: Vec<Accepted> = certifier(&task, job).certify(&[draft])?;
    let path: String = accepted[0].path.display().to_string();
    let text: String = format!(
        "VALIDATED: every axiom is valid, and {} is f at {}\n\n{countermodel}\nCertificate: {}\n",
        countermodel.property(),
        countermodel.place(),
        escape(&path)
    );
    let mut json = countermodel.json();
    json["certificates"] = json!([path]);
    output::report(&text, &json, job.json.as_deref())?;
    Ok(Outcome::Success)
}

pub(super) fn list(arguments: &super::List) -> Result<Outcome, Error> {
    refuse_overrides(&arguments.overrides, &arguments.file)?;
    let notation: Notation = match arguments.theory.notation {
        Some(NotationName::Unicode) | None => Notation::Unicode,
        Some(NotationName::Ascii) => Notation::Ascii,
    };
    output::print(&theory::listing(&load(&arguments.file)?, notation))?;
    Ok(Outcome::Success)
}
