//! `import`, `export`, and `check` on a formula.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};

use super::options::{self, Job};
use super::output;
use crate::Error;
use crate::base::watch::Watch;
use crate::certify::{Accepted, Draft};
use crate::formula::{Failure, Format, Formula, Proof};

/// The most variables whose values are printed. The JSON report has them all.
const SHOWN_VARIABLES: usize = 200;

#[derive(Args)]
pub(super) struct Import {
    /// The formula in DIMACS, plain or compressed with gzip, xz, bzip2 or zstd
    cnf: PathBuf,
    /// DRAT, LRAT or a solver's `v` lines, plain or compressed; - is standard input
    proof: PathBuf,
    /// Read the proof as this [default: told from its content]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    job: Job,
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

/// A report in the making, in both of its forms.
struct Report {
    text: String,
    json: Value,
}

impl Report {
    fn new(verdict: &str, certificates: &[&Path]) -> Self {
        let paths: Vec<String> = certificates.iter().map(|p| p.display().to_string()).collect();
        let json = json!({
            "schema": "murphy-report-v1", "verdict": verdict, "claim": null, "certificates": paths
        });
        Self { text: format!("{verdict}\n"), json }
    }

    /// The checker's verdict on a formula.
    fn accepted(accepted: &Accepted, formula: &Formula) -> Self {
        Self::new(&accepted.verdict, &[&accepted.path]).about(Some(formula))
    }

    fn about(mut self, formula: Option<&Formula>) -> Self {
        if let Some(formula) = formula {
            self.add("claim", formula.question.id().to_string());
            self.add("variables", formula.variables);
            self.add("clauses", formula.count);
        }
        self
    }

    fn add(&mut self, key: &str, value: impl Into<Value> + std::fmt::Display) {
        self.line(key, &value);
        self.json[key] = value.into();
    }

    fn line(&mut self, label: &str, value: &dyn std::fmt::Display) {
        self.text += &format!("  {label}: {value}\n");
    }

    fn finish(self, job: &Job, code: u8) -> Result<u8, Error> {
        output::report(&self.text, &self.json, job.json.as_deref()).map(|()| code)
    }
}

/// Runs `decide` on the formula in a file. A limit or an interrupt is reported as inconclusive.
fn with_formula(
    path: &Path,
    job: &Job,
    decide: impl FnOnce(&Formula, Watch) -> Result<u8, Error>,
) -> Result<u8, Error> {
    let watch = job.watch();
    let formula = Formula::read(path, watch);
    match formula.as_ref().map_err(Error::clone).and_then(|formula| decide(formula, watch)) {
        Err(Error::Stopped(reason)) => {
            let mut report = Report::new("inconclusive", &[]).about(formula.as_ref().ok());
            report.add("reason", reason);
            report.finish(job, 3)
        }
        ended => ended,
    }
}

fn certify(job: &Job, draft: &Draft) -> Result<Accepted, Error> {
    let accepted: Option<Accepted> = job.certifier().certify(std::slice::from_ref(draft))?.pop();
    accepted.ok_or_else(|| Error::Refuted("the checker gave no verdict".into()))
}

pub(super) fn import(arguments: &Import) -> Result<u8, Error> {
    let job: &Job = &arguments.job;
    if arguments.cnf == Path::new("-") && arguments.proof == arguments.cnf {
        return Err(Error::Invalid("only one of the two files can be standard input".into()));
    }
    with_formula(&arguments.cnf, job, |formula, watch| {
        let proof = Proof::open(&arguments.proof, formula, arguments.format, watch)?;
        let (read_as, format): (String, Format) = (proof.description(), proof.format);
        let accepted = proof.import(formula, &job.limits(), watch).and_then(|draft| {
            certify(job, &draft).map_err(|error| {
                let suspect: bool = format == Format::Drat && matches!(error, Error::Refuted(_));
                match suspect.then(|| formula.fault(&draft, &job.limits())).flatten() {
                    Some(fault) => Failure::BadProof(format!("in drat-trim's LRAT, {fault}")),
                    None => Failure::Other(error),
                }
            })
        });
        match accepted {
            Ok(accepted) => {
                let mut report = Report::accepted(&accepted, formula);
                report.add("format", read_as);
                report.line("certificate", &accepted.path.display());
                report.finish(job, 0)
            }
            Err(Failure::BadProof(reason)) => {
                let path = arguments.proof.display();
                output::note(&format!("{path}: rejected as {read_as}: {reason}"));
                let mut report = Report::new("rejected", &[]).about(Some(formula));
                report.add("format", read_as);
                report.json["reason"] = reason.into();
                Report { text: String::new(), ..report }.finish(job, 1)
            }
            Err(Failure::Other(error)) => Err(error),
        }
    })
}

pub(super) fn export(arguments: &Export) -> Result<u8, Error> {
    let limits = options::limits(None, &arguments.limit);
    let formulas = crate::report::export::export(&arguments.file, &arguments.folder, &limits)?;
    if formulas.is_empty() {
        let file = arguments.file.display();
        output::note(&format!(
            "{file} has no clausal obligation: its evidence holds no refutation"
        ));
    }
    let line = |cnf: &PathBuf| {
        let paths =
            ["cnf", "drat", "lrat"].map(|end| cnf.with_extension(end).display().to_string());
        paths.join(" ") + "\n"
    };
    output::print(&formulas.iter().map(line).collect::<String>()).map(|()| 0)
}

pub(super) fn check(arguments: &super::Check) -> Result<u8, Error> {
    let job: &Job = &arguments.job;
    let overrides = &arguments.overrides;
    if !(arguments.property.is_empty() && overrides.set.is_empty() && overrides.bound.is_empty()) {
        return Err(Error::Invalid("a formula has no properties, constants or bounds".into()));
    }
    with_formula(&arguments.file, job, |formula, watch| {
        let (draft, assignment) = formula.solve(watch)?;
        let accepted: Accepted = certify(job, &draft)?;
        let mut report = Report::accepted(&accepted, formula);
        if let Some(literals) = assignment {
            if literals.len() <= SHOWN_VARIABLES {
                let words: String = literals.iter().map(|literal| format!("{literal} ")).collect();
                report.line("assignment", &format!("{words}0"));
            }
            report.json["assignment"] = literals.into();
        }
        // The packaged report holds no path.
        let package = job.certifier().package(std::slice::from_ref(&accepted), &report.text)?;
        report.line("certificate", &accepted.path.display());
        report.add("package", package.display().to_string());
        report.finish(job, u8::from(accepted.verdict == "satisfiable"))
    })
}
