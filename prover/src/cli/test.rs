//! `test`.

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_formats::manifest::Goal;
use serde_json::{Value, json};

use super::options::Job;
use super::output;
use super::progress::Progress;
use crate::authoring::expectation::{self, Expectation, Outcome};
use crate::base::files;
use crate::base::watch::Watch;
use crate::model::{self, Count, Inquiry, Investigation, Selection, Verdict};
use crate::search::{Engine, Settings};
use crate::{Error, authoring};

#[derive(Args)]
#[command(
    mut_arg("retry", |retry| retry.hide(true)),
    mut_arg("timeout", |timeout| timeout.help("Give up on any one expectation after this long")),
    after_help = "Expectations:\n  // expect: safe\n  // expect with SERVERS=1: unreachable\n  \
        // expect with FIXED=false, property Agreement: a counterexample of 10 events\n  \
        // expect with network fifo, bound drops=0: 1217 states\n\n\
        Examples:\n  murphy test ledger.mph\n  murphy test models --timeout 60"
)]
pub(super) struct Test {
    /// Models, or folders of them
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    job: Job,
}

/// What became of an expectation. The greatest of a run gives the exit code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Met,
    Inconclusive,
    Failed,
    Invalid,
    Refuted,
}

impl Status {
    fn word(self) -> &'static str {
        ["met", "inconclusive", "failed", "error", "error"][self as usize]
    }

    fn exit_code(self) -> u8 {
        [0, 3, 1, 2, 4][self as usize]
    }

    fn of(error: &Error) -> Self {
        match error {
            Error::Stopped(_) => Self::Inconclusive,
            Error::Invalid(_) => Self::Invalid,
            Error::Refuted(_) => Self::Refuted,
        }
    }
}

struct Run<'a> {
    job: &'a Job,
    results: Vec<(Status, Value)>,
    /// The warnings already shown, which most of a model's expectations would repeat.
    warnings: Vec<String>,
}

pub(super) fn test(arguments: &Test) -> Result<u8, Error> {
    let mut run = Run { job: &arguments.job, results: Vec::new(), warnings: Vec::new() };
    // Everything is read first, so that a mistake shows before the long part begins.
    let mut all: Vec<(PathBuf, Expectation)> = Vec::new();
    for path in &arguments.paths {
        let before: usize = all.len() + run.results.len();
        let mut bare: Vec<PathBuf> = Vec::new();
        for file in super::authoring::models(std::slice::from_ref(path))? {
            match files::read_source(&file)
                .and_then(|source| Ok(expectation::read(&file, &source)?))
            {
                Ok(found) if found.is_empty() => bare.push(file),
                Ok(found) => all.extend(found.into_iter().map(|one| (file.clone(), one))),
                Err(error) => run.refuse(&file, &error.to_string()),
            }
        }
        if all.len() + run.results.len() == before {
            let advice: &str = "no expectation is here; add a comment such as `// expect: safe`";
            run.refuse(path, &format!("{}: {advice}", path.display()));
        } else {
            bare.iter().for_each(|it| output::note(&format!("{}: no expectation", it.display())));
        }
    }
    for (file, expectation) in &all {
        run.attempt(file, expectation)?;
    }
    let mut tally: Vec<String> = Vec::new();
    for word in ["met", "failed", "inconclusive", "error"] {
        match run.results.iter().filter(|(status, _)| status.word() == word).count() {
            0 => {}
            count @ 2.. if word == "error" => tally.push(format!("{count} errors")),
            count => tally.push(format!("{count} {word}")),
        }
    }
    let (statuses, results): (Vec<Status>, Vec<Value>) = run.results.into_iter().unzip();
    let report: Value = json!({ "schema": "murphy-test-v1", "results": results });
    output::report(&format!("\n{}\n", tally.join(", ")), &report, arguments.job.json.as_deref())?;
    Ok(statuses.into_iter().max().map_or(0, Status::exit_code))
}

impl Run<'_> {
    fn refuse(&mut self, file: &Path, reason: &str) {
        output::note(reason);
        let result = json!({ "file": file.to_string_lossy(), "status": "error", "found": reason });
        self.results.push((Status::Invalid, result));
    }

    fn attempt(&mut self, file: &Path, expectation: &Expectation) -> Result<(), Error> {
        let Expectation { line, text, .. } = expectation;
        // After an interrupt, all that is left is inconclusive.
        let ended = Watch::new(None, None).check().and_then(|()| self.decide(file, expectation));
        let (status, found) = ended.unwrap_or_else(|error| (Status::of(&error), error.to_string()));
        if self.job.json.as_deref() != Some(Path::new("-")) {
            let detail: String = match status {
                Status::Met => String::new(),
                Status::Failed => format!("    found {found}\n"),
                _ => found.lines().flat_map(|line| ["    ", line, "\n"]).collect(),
            };
            let word: &str = status.word();
            output::print(&format!("{}:{line}: {word}: {text}\n{detail}", file.display()))?;
        }
        let result: Value = json!({
            "file": file.to_string_lossy(),
            "line": line,
            "expectation": text,
            "status": status.word(),
            "found": found,
        });
        self.results.push((status, result));
        Ok(())
    }

    /// How the expectation fares, and what was found.
    fn decide(&mut self, file: &Path, expected: &Expectation) -> Result<(Status, String), Error> {
        let settings = Settings::new(Engine::default(), self.job.limits(), self.job.watch());
        let (model, warnings) = authoring::load(file, &expected.subject, &self.job.limits())?;
        for warning in output::rendered(&warnings) {
            if !self.warnings.contains(&warning) {
                output::note(&warning);
                self.warnings.push(warning);
            }
        }
        let progress = Progress::start(&format!("{}:{}", file.display(), expected.line));
        if let Outcome::States(wanted) | Outcome::Schedules(wanted) = &expected.outcome {
            let (Count::States(count) | Count::Schedules(count)) = model::count(&model, &settings)?;
            let unit: &str = if model.strands { "schedules" } else { "states" };
            return Ok((met_if(count == *wanted), format!("{count} {unit}")));
        }
        let investigation: Investigation = model::investigate(&Inquiry {
            model: &model,
            prefix: &[],
            selection: &Selection::new(&model, &expected.properties)?,
            settings,
            certifier: &self.job.certifier(),
            journal: None,
            progress,
        })?;
        Ok(judge(&expected.outcome, &investigation))
    }
}

fn met_if(holds: bool) -> Status {
    if holds { Status::Met } else { Status::Failed }
}

fn judge(expected: &Outcome, investigation: &Investigation) -> (Status, String) {
    let Investigation { safety, reachable, .. } = investigation;
    let stopped = [safety].into_iter().chain(reachable).find_map(|claim| claim.stopped.clone());
    let stopped: String = stopped.unwrap_or_else(|| "nothing was proved".into());
    let named = |verdict: &str| -> Vec<String> {
        let claims = reachable.iter().filter(|claim| claim.is(verdict));
        let name =
            |goal: &Goal| if let Goal::Reach(name) = goal { Some(name.clone()) } else { None };
        claims.filter_map(|claim| name(&claim.question.goal)).collect()
    };
    match (investigation.verdict(), &safety.timeline, safety.accepted.first()) {
        (Verdict::Counterexample, Some(timeline), Some(accepted)) => {
            let facts = accepted.facts.iter().filter(|(fact, _)| fact == "violated");
            let violated: Vec<String> = facts.flat_map(|(_, names)| names.clone()).collect();
            let length = timeline.len() as u64;
            let events: &str = if length == 1 { "event" } else { "events" };
            let found =
                format!("a counterexample of {length} {events} violating {}", violated.join(", "));
            let Outcome::Counterexample(wanted, names) = expected else {
                return (Status::Failed, found);
            };
            let violates: bool = names.iter().all(|name| violated.contains(name));
            // Until it is proved the shortest, another may be shorter and violate something else.
            if !accepted.minimal && wanted.map_or(!violates, |wanted| wanted <= length) {
                return (
                    Status::Inconclusive,
                    format!("{found}, perhaps not the shortest: {stopped}"),
                );
            }
            (met_if(violates && wanted.is_none_or(|wanted| wanted == length)), found)
        }
        (Verdict::Safe, ..) => (met_if(*expected == Outcome::Safe), "safe".into()),
        (Verdict::Unreachable, ..) => {
            let (unreached, reached) = (named("unreachable"), named("reachable"));
            let status: Status = match expected {
                Outcome::Unreachable(names) if names.iter().all(|it| unreached.contains(it)) => {
                    Status::Met
                }
                Outcome::Unreachable(names) if !names.iter().any(|it| reached.contains(it)) => {
                    return (Status::Inconclusive, stopped);
                }
                _ => Status::Failed,
            };
            (status, format!("unreachable {}", unreached.join(", ")))
        }
        _ if safety.is("safe") && matches!(expected, Outcome::Counterexample(..)) => {
            (Status::Failed, "no counterexample".into())
        }
        _ => (Status::Inconclusive, stopped),
    }
}
