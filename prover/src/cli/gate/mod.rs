//! `gate`: whether given certificates establish every expectation of a model. Nothing here searches.
//!
//! The checker knows nothing of expectations. So this module reads them, picks the certificates of
//! each, and runs the checker on those. Whoever relies on `gate` trusts it for that much.

mod evidence;
mod shortfall;

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_authoring::expectation::{self, Expectation, Outcome as Expected};
use murphy_checker::semantics::mph::Model;
use murphy_formats::manifest::{Goal, Subject};
use murphy_formats::text::escape;
use serde_json::{Value, json};

use self::evidence::Evidence;
use super::status_line::StatusLine;
use super::{options, output};
use crate::base::files;
use crate::base::watch::Watch;
use crate::certify::{Accepted, Certifier, Draft, extract};
use crate::model::select_progress;
use crate::report::outcome::Outcome;
use crate::{Error, walk};

#[derive(Args)]
#[command(after_help = "Example:\n  murphy test ledger.mph --out proofs\n  \
    murphy gate ledger.mph proofs")]
pub(super) struct Gate {
    /// The model, with its `// expect` comments
    model: PathBuf,
    /// Certificates, packages, and folders to search for both
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the results as JSON to this file, or with - to standard output alone
    #[arg(long, value_name = "PATH")]
    json: Option<PathBuf>,
    #[command(flatten)]
    checking: options::Checking,
}

/// What became of one expectation.
enum Finding {
    Established,
    /// It is a count, which no certificate can back.
    Skipped,
    /// These things are missing or wrong.
    Failed(Vec<String>),
    Unchecked(Error),
}

impl Finding {
    fn word(&self) -> &'static str {
        match self {
            Self::Established => "established",
            Self::Skipped => "skipped",
            Self::Failed(_) => "failed",
            Self::Unchecked(Error::Stopped(_)) => "inconclusive",
            Self::Unchecked(_) => "error",
        }
    }

    fn reasons(&self) -> Vec<String> {
        match self {
            Self::Established => Vec::new(),
            Self::Skipped => vec!["no certificate backs a count".into()],
            Self::Failed(reasons) => reasons.clone(),
            Self::Unchecked(error) => vec![error.to_string()],
        }
    }

    fn outcome(&self) -> Outcome {
        match self {
            Self::Established | Self::Skipped => Outcome::Success,
            Self::Failed(_) => Outcome::Violated,
            Self::Unchecked(error) => error.into(),
        }
    }
}

pub(super) fn gate(arguments: &Gate) -> Result<Outcome, Error> {
    let file: &Path = &arguments.model;
    let name: String = escape(&file.display().to_string());
    let expectations: Vec<Expectation> = expectation::read(file, &files::read_model(file)?)?;
    if expectations.iter().all(is_count) {
        let advice: &str = "add a comment such as `// expect: safe`";
        return Err(Error::Invalid(format!("{name}: it expects no verdict; {advice}")));
    }
    let evidence = Evidence::read(&arguments.paths)?;
    let scratch = tempfile::tempdir().map_err(|error| Error::io(&std::env::temp_dir(), &error))?;
    let certifier: Certifier = arguments.checking.certifier(scratch.path().into());

    let mut findings: Vec<Finding> = Vec::new();
    let mut text = String::new();
    let mut results: Vec<Value> = Vec::new();
    for expectation in &expectations {
        let Expectation { line, text: written, .. } = expectation;
        let _status = StatusLine::start(&format!("{name}:{line}"));
        let finding: Finding =
            examine(file, expectation, &evidence, &certifier).unwrap_or_else(Finding::Unchecked);
        text += &format!("{name}:{line}: {}: {}\n", finding.word(), escape(written));
        for reason in finding.reasons() {
            text.extend(reason.lines().map(|line| format!("    {}\n", escape(line))));
        }
        results.push(json!({
            "line": line,
            "expectation": written,
            "status": finding.word(),
            "reasons": finding.reasons(),
        }));
        findings.push(finding);
    }
    let outcome: Outcome = findings.iter().map(Finding::outcome).max().unwrap_or(Outcome::Invalid);
    let json = json!({ "schema": "murphy-gate-v1", "ok": outcome == Outcome::Success, "results": results });
    output::report(&(text + &summary(&findings, outcome)), &json, arguments.json.as_deref())?;
    Ok(outcome)
}

fn summary(findings: &[Finding], outcome: Outcome) -> String {
    let established = findings.iter().filter(|it| matches!(it, Finding::Established)).count();
    let skipped = findings.iter().filter(|it| matches!(it, Finding::Skipped)).count();
    let others = findings.len() - established - skipped;
    let ending: &str = if outcome == Outcome::Success { "OK" } else { "FAILED" };
    format!("\n{ending}: {established} established, {others} not, {skipped} skipped\n")
}

fn is_count(expectation: &Expectation) -> bool {
    matches!(expectation.outcome, Expected::States(_) | Expected::Schedules(_))
}

fn examine(
    file: &Path,
    expectation: &Expectation,
    evidence: &Evidence,
    certifier: &Certifier,
) -> Result<Finding, Error> {
    if is_count(expectation) {
        return Ok(Finding::Skipped);
    }
    // After an interrupt, all that is left is inconclusive.
    Watch::default().check()?;
    let (model, _) = murphy_authoring::load(file, &expectation.subject, &certifier.limits)?;
    let goals: Vec<Goal> = goals(&model, &expectation.properties)?;
    let (answered, drafts): (Vec<&Goal>, Vec<Draft>) =
        evidence.about(&model, &goals).into_iter().unzip();
    if drafts.is_empty() {
        return Ok(Finding::Failed(evidence.why_none_is_about(&model)));
    }
    let demands: Vec<String> = demands(expectation, &certifier.out)?;
    let accepted: Vec<Accepted> = match certifier.demand(&demands, &drafts) {
        Ok(accepted) => accepted,
        Err(Error::Refuted(why)) => return Ok(Finding::Failed(vec![why])),
        Err(error) => return Err(error),
    };
    let verdicts: Vec<(&Goal, Accepted)> = answered.into_iter().zip(accepted).collect();
    let reasons: Vec<String> = shortfall::of(&expectation.outcome, &goals, &verdicts);
    Ok(if reasons.is_empty() { Finding::Established } else { Finding::Failed(reasons) })
}

/// What `murphy check` asks about these properties, or with none about all.
fn goals(model: &Model, properties: &[String]) -> Result<Vec<Goal>, Error> {
    let mut goals: Vec<walk::Goal> = walk::Goal::select(model, properties)?;
    if goals.iter().any(|goal| goal.has_settled_property(model)) {
        goals.push(walk::Goal::Settled);
    }
    let progress = select_progress(model, Some(properties).filter(|names| !names.is_empty()))?;
    let progress = progress.into_iter().map(|property| Goal::Progress(property.name.clone()));
    Ok(goals.iter().map(|goal| goal.stored(model)).chain(progress).collect())
}

/// The options that have the checker confirm the source and the configuration, and that a `safe` is
/// complete. It has none for a selection of properties.
fn demands(expectation: &Expectation, scratch: &Path) -> Result<Vec<String>, Error> {
    if !expectation.properties.is_empty() {
        return Ok(Vec::new());
    }
    let Subject { source, constants, bounds, network } = &expectation.subject;
    // The checker must see the very text whose expectations were read, even if that came from a pipe.
    let copy: PathBuf = extract::make_room(scratch, source)?;
    std::fs::write(&copy, source).map_err(|error| Error::io(&copy, &error))?;
    let mut demands: Vec<String> = vec![format!("--model={}", copy.display())];
    demands.extend(constants.iter().map(|(name, value)| format!("--set={name}={value}")));
    demands.extend(bounds.iter().map(|(name, value)| format!("--bound={name}={value}")));
    demands.extend(network.map(|network| format!("--network={}", network.name())));
    if expectation.outcome == Expected::Safe {
        demands.push("--complete".into());
    }
    Ok(demands)
}
