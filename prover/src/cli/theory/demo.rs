//! `murphy demo`: the tour, with all its certificates verified by one run of the checker.

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_formats::text::escape;
use serde_json::{Value, json};

use super::tour::{Scenario, scenarios};
use super::{file_name, limited, options, save};
use crate::Error;
use crate::base::progress::{Progress as _, Silent};
use crate::base::threads::in_parallel;
use crate::certify::{Accepted, Certifier, Draft};
use crate::cli::options::Job;
use crate::cli::output;
use crate::cli::status_line::StatusLine;
use crate::report::outcome::Outcome;
use crate::theory::{self, Findings, Options, PropertyResult, Report, Status};

#[derive(Args)]
pub(in crate::cli) struct Demo {
    /// Give one line for each scenario
    #[arg(long)]
    brief: bool,
    /// Run only the searches
    #[arg(long)]
    search_only: bool,
    /// Write each report and countermodel to this folder
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub(in crate::cli) job: Job,
}

pub(in crate::cli) fn demo(arguments: &Demo) -> Result<Outcome, Error> {
    let job: &Job = &arguments.job;
    let mut scenarios: Vec<Scenario> = scenarios();
    scenarios.retain(|scenario| !arguments.search_only || scenario.search.is_some());
    let certifier: Certifier = job.certifier();
    let (reports, accepted) = run(&scenarios, job, &certifier)?;

    let (mut text, mut surprises): (String, usize) = (String::new(), 0);
    let mut entries: Vec<Value> = Vec::new();
    for (number, (scenario, report)) in (1..).zip(scenarios.iter().zip(&reports)) {
        let surprise: Option<String> = scenario.surprise(report);
        text += &format!("{number:2}. {}: {}\n", scenario.key, outcome(report));
        if !arguments.brief {
            let command: String =
                scenario.command().map_or_else(String::new, |line| format!("$ {line}\n"));
            text += &format!("{}\n{command}{}\n", scenario.about, report.summary());
        }
        if let Some(surprise) = &surprise {
            text += &format!("UNEXPECTED: {surprise}\n");
            surprises += 1;
        }
        if let Some(folder) = &arguments.output {
            save_scenario(folder, scenario.key, report, job)?;
        }
        if job.json.is_some() {
            entries.push(
                json!({"key": scenario.key, "unexpected": surprise, "report": report.json()}),
            );
        }
    }
    let results: Vec<&PropertyResult> = reports.iter().flat_map(Report::properties).collect();
    let countermodels: usize = results.iter().filter_map(|result| result.countermodel()).count();
    text += &format!(
        "{} scenarios, {} property results, {countermodels} countermodels: {}.\n",
        reports.len(),
        results.len(),
        if surprises == 0 { "all as expected".into() } else { format!("{surprises} UNEXPECTED") }
    );
    if !accepted.is_empty() {
        let package: String = escape(&certifier.package(&accepted, &text)?.display().to_string());
        text +=
            &format!("The checker accepted {} certificates.\nPackage: {package}\n", accepted.len());
    }
    let json = json!({"schema": "murphy-demo-v1", "ok": surprises == 0, "scenarios": entries});
    output::report(&text, &json, job.json.as_deref())?;
    let undecided: bool = reports.iter().any(|report| report.status() == Status::Unknown);
    Ok(match surprises {
        _ if undecided => Outcome::Inconclusive,
        0 => Outcome::Success,
        _ => Outcome::Violated,
    })
}

fn run(
    scenarios: &[Scenario],
    job: &Job,
    certifier: &Certifier,
) -> Result<(Vec<Report>, Vec<Accepted>), Error> {
    let progress = StatusLine::start("solving");
    // The scenarios share the threads, so each has one.
    let options = Options { jobs: 1, ..options(job) };
    let findings = in_parallel(scenarios.len(), job.limits().jobs, |index| {
        progress.set(scenarios[index].key);
        let task = limited(scenarios[index].task(&options)?, job);
        Findings::of(&task, None, &Silent)
    });
    let findings: Vec<Findings> = findings.into_iter().collect::<Result<_, _>>()?;
    progress.set("verifying the certificates");
    let drafts: Vec<Draft> = findings.iter().flat_map(Findings::drafts).cloned().collect();
    let accepted: Vec<Accepted> = certifier.certify(&drafts)?;
    let mut rest: &[Accepted] = &accepted;
    let mut reports: Vec<Report> = Vec::new();
    for each in findings {
        let own: &[Accepted];
        (own, rest) = rest.split_at(each.drafts().len());
        reports.push(each.conclude(Ok(own.to_vec()))?);
    }
    Ok((reports, accepted))
}

/// A report in a few words.
fn outcome(report: &Report) -> String {
    let count = |status: Status| {
        report.properties().iter().filter(|result| result.status() == status).count()
    };
    let mut parts: Vec<String> = Vec::new();
    for (status, word) in
        [(Status::Holds, "hold"), (Status::Counterexample, "refuted"), (Status::Unknown, "unknown")]
    {
        parts.extend((count(status) > 0).then(|| format!("{} {word}", count(status))));
    }
    parts.extend((report.status() == Status::Inconsistent).then(|| "inconsistent".into()));
    parts.extend(report.task.class.map(|_| format!("frames: {}", report.frames())));
    parts.join(", ")
}

fn save_scenario(folder: &Path, key: &str, report: &Report, job: &Job) -> Result<(), Error> {
    let write =
        |name: String, content: String| save(&folder.join(name), &content, &[job.json.as_deref()]);
    write(format!("{key}.json"), report.to_json())?;
    for countermodel in report.properties().iter().filter_map(PropertyResult::countermodel) {
        let stem: String = format!("{key}--{}", file_name(countermodel.property()));
        write(format!("{stem}.countermodel.json"), countermodel.to_json())?;
        if report.task.class.is_some() {
            write(format!("{stem}.md"), theory::standalone(&report.task.theory, countermodel)?)?;
        }
    }
    Ok(())
}
