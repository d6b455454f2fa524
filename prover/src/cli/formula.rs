//! `import`, `export`, and `check` on a formula.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::options::{self, Job};
use super::output;
use crate::Error;
use crate::base::files::shown;
use crate::formula::{Format, Formula, Options, Report, Session, Status};
use crate::report::export;
use crate::report::formula::FormulaReport;
use crate::report::outcome::Outcome;

#[derive(Args)]
pub(super) struct Import {
    /// The formula in DIMACS or the circuit in AIGER, plain or compressed with gzip, xz, bzip2 or zstd
    #[arg(value_name = "FILE")]
    pub(super) cnf: PathBuf,
    /// DRAT, LRAT, FRAT, DPR, LPR or a solver's `v` lines, plain or compressed; - is standard input.
    /// For a circuit: a witness circuit, a counterexample trace or an invariant from ABC
    pub(super) proof: PathBuf,
    /// Read the proof as this [default: told from its content]
    #[arg(long, value_enum)]
    pub(super) format: Option<FormatName>,
    #[command(flatten)]
    pub(super) job: Job,
}

#[derive(Args)]
pub(super) struct Export {
    /// A certificate or a package
    #[arg(value_name = "CERT")]
    file: PathBuf,
    /// The folder to write to
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Raise or lower a limit that murphy-check has as --max-NAME
    #[arg(long, value_name = "NAME=N", value_parser = options::limit)]
    limit: Vec<(String, u64)>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum FormatName {
    /// DRAT or DRUP, in text or binary
    Drat,
    /// LRAT, in text or binary
    Lrat,
    /// FRAT, in text or binary
    Frat,
    /// DRAT with witnesses, in text or binary
    Dpr,
    /// LRAT with witnesses, in text or binary
    Lpr,
    /// A solver's `v` lines
    Assignment,
}

impl From<FormatName> for Format {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Drat => Self::Drat,
            FormatName::Lrat => Self::Lrat,
            FormatName::Frat => Self::Frat,
            FormatName::Dpr => Self::Dpr,
            FormatName::Lpr => Self::Lpr,
            FormatName::Assignment => Self::Assignment,
        }
    }
}

pub(super) fn check(arguments: &super::Check) -> Result<Outcome, Error> {
    let super::Check { file, property, job, overrides, .. } = arguments;
    if !(property.is_empty() && overrides.set.is_empty() && overrides.bound.is_empty()) {
        return Err(Error::Invalid("a formula has no properties, constants or bounds".into()));
    }
    let (result, mut report) = decide(file, None, job, Session::check)?;
    if let Some(accepted) = result.accepted() {
        let package = job.certifier().package(std::slice::from_ref(accepted), &report.text)?;
        report.add_certificate(&accepted.path);
        report.add_package(&package);
    }
    output::report(&report.text, &report.json, job.json.as_deref())?;
    // The claim under test is that no assignment exists, so one that does is its counterexample.
    Ok(match result.status() {
        Status::Unsatisfiable => Outcome::Success,
        Status::Satisfiable | Status::Rejected => Outcome::Violated,
        Status::Inconclusive => Outcome::Inconclusive,
    })
}

pub(super) fn import(arguments: &Import) -> Result<Outcome, Error> {
    let Import { cnf, proof, format, job } = arguments;
    let import = |session: &Session, formula: &Formula| session.import(formula, proof);
    let (result, mut report) = decide(cnf, format.map(Format::from), job, import)?;
    if let Some(accepted) = result.accepted() {
        report.add_certificate(&accepted.path);
    }
    if let (Status::Rejected, Some(read_as), Some(reason)) =
        (result.status(), result.read_as(), result.reason())
    {
        output::note(&format!("{}: rejected as {read_as}: {reason}", shown(proof)));
    }
    output::report(&report.text, &report.json, job.json.as_deref())?;
    // Here the claim under test is the solver's, whichever it is.
    Ok(match result.status() {
        Status::Satisfiable | Status::Unsatisfiable => Outcome::Success,
        Status::Rejected => Outcome::Violated,
        Status::Inconclusive => Outcome::Inconclusive,
    })
}

/// Reads the formula in `cnf`, and runs `work` on it. A limit is inconclusive, even while reading.
fn decide(
    cnf: &Path,
    format: Option<Format>,
    job: &Job,
    work: impl FnOnce(&Session, &Formula) -> Result<Report, Error>,
) -> Result<(Report, FormulaReport), Error> {
    let options = Options {
        timeout: job.timeout,
        memory: job.memory,
        jobs: job.limits().jobs,
        format,
        program: std::env::current_exe().ok(),
    };
    let session = Session::new(&options, job.verifier());
    let (result, formula) = match session.load(cnf) {
        Ok(formula) => (work(&session, &formula)?, Some(formula)),
        Err(Error::Stopped(reason)) => (Report::inconclusive(reason), None),
        Err(error) => return Err(error),
    };
    let report = FormulaReport::new(&result, formula.as_ref());
    Ok((result, report))
}

pub(super) fn export(Export { file, folder, limit }: &Export) -> Result<Outcome, Error> {
    let formulas = export::export(file, folder, &options::limits(None, limit))?;
    if formulas.is_empty() {
        let why = "its evidence holds no refutation";
        output::note(&format!("{} has no clausal obligation: {why}", shown(file)));
    }
    for paths in formulas {
        let paths = paths.map(|path| shown(&path));
        output::print(&format!("{}\n", paths.join(" ")))?;
    }
    Ok(Outcome::Success)
}
