//! `test`.

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_authoring::expectation::{self, Expectation};
use serde_json::{Value, json};

use super::expectation::{Judgement, judge};
use super::options::Job;
use super::status_line::StatusLine;
use super::{authoring, backstop, model, output};
use crate::Error;
use crate::base::files;
use crate::base::watch::Watch;
use crate::base::words::counted;
use crate::model::{Model, Session};
use crate::report::json::add_warnings;
use crate::report::outcome::Outcome;
use crate::report::places::Places;
use crate::report::warnings::Notice;

const SCHEMA: &str = "murphy-test-v1";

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
    pub(super) job: Job,
}

/// One run of `murphy test`, and what it has come to so far.
struct TestRun<'a> {
    job: &'a Job,
    outcomes: Vec<Outcome>,
    /// The same, as JSON.
    results: Vec<Value>,
    /// The models that have no expectation.
    bare: Vec<PathBuf>,
    /// The static warnings already shown, which most of a model's expectations would repeat.
    shown: Vec<String>,
}

pub(super) fn test(Test { paths, job }: &Test) -> Result<Outcome, Error> {
    let mut run = TestRun {
        job,
        outcomes: Vec::new(),
        results: Vec::new(),
        bare: Vec::new(),
        shown: Vec::new(),
    };
    // Everything is read first, so that a mistake shows before the long part begins.
    let mut expectations: Vec<(PathBuf, Expectation)> = Vec::new();
    for path in paths {
        expectations.extend(run.read(path)?);
    }
    if expectations.is_empty() && run.outcomes.is_empty() {
        run.refuse(&paths[0], "there are only libraries here, and so nothing to test");
    }
    for (file, expectation) in &expectations {
        run.attempt(file, expectation)?;
    }
    let bare: Value = run.bare.iter().map(|file| file.to_string_lossy()).collect();
    let json = json!({ "schema": SCHEMA, "results": run.results, "no_expectation": bare });
    output::report(&format!("\n{}\n", run.summary()), &json, job.json.as_deref())?;
    Ok(run.outcomes.into_iter().max().unwrap_or(Outcome::Success))
}

/// What became of an expectation, as JSON.
fn result(file: &Path, expectation: &Expectation, outcome: Outcome, found: &str) -> Value {
    json!({
        "file": file.to_string_lossy(),
        "line": expectation.line,
        "expectation": expectation.text,
        "status": word(outcome),
        "found": found,
    })
}

/// What became of an expectation, in a word.
fn word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Success => "met",
        Outcome::Inconclusive => "inconclusive",
        Outcome::Violated => "failed",
        Outcome::Invalid | Outcome::Refuted => "error",
    }
}

/// Such as `7 met, 1 failed`.
fn tally(outcomes: &[Outcome]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for kind in [Outcome::Success, Outcome::Violated, Outcome::Inconclusive, Outcome::Invalid] {
        match outcomes.iter().filter(|&&outcome| word(outcome) == word(kind)).count() {
            0 => {}
            count @ 2.. if kind == Outcome::Invalid => parts.push(format!("{count} errors")),
            count => parts.push(format!("{count} {}", word(kind))),
        }
    }
    parts.join(", ")
}

/// The expectations of a model. A library has nothing to test, and gives no list.
fn expectations_in(file: &Path) -> Result<Option<Vec<Expectation>>, Error> {
    let source: String = files::read_model(file)?;
    let expectations: Vec<Expectation> = expectation::read(file, &source)?;
    Ok(murphy_authoring::library_header(&source).is_none().then_some(expectations))
}

impl TestRun<'_> {
    /// The expectations of the model or the folder at `path`, each with its file.
    fn read(&mut self, path: &PathBuf) -> Result<Vec<(PathBuf, Expectation)>, Error> {
        let mut found: Vec<(PathBuf, Expectation)> = Vec::new();
        let mut bare: Vec<PathBuf> = Vec::new();
        let models: Vec<PathBuf> = authoring::models(std::slice::from_ref(path))?;
        let mut libraries: usize = 0;
        for file in &models {
            match expectations_in(file) {
                Ok(None) => libraries += 1,
                Ok(Some(own)) if own.is_empty() => bare.push(file.clone()),
                Ok(Some(own)) => found.extend(own.into_iter().map(|one| (file.clone(), one))),
                Err(error) => self.refuse(file, &error.to_string()),
            }
        }
        if libraries == models.len() {
            // As in `murphy test *.mph`, the other paths may have the models.
            output::note(&format!(
                "{}: a library is tested by the models that use it",
                files::shown(path)
            ));
        } else if bare.len() + libraries == models.len() {
            let advice: &str = "no expectation is here; add a comment such as `// expect: safe`";
            self.refuse(path, &format!("{}: {advice}", files::shown(path)));
        } else {
            for file in &bare {
                output::note(&format!("{}: no expectation", files::shown(file)));
            }
        }
        self.bare.extend(bare);
        Ok(found)
    }

    fn refuse(&mut self, file: &Path, reason: &str) {
        output::note(reason);
        let status: &str = word(Outcome::Invalid);
        self.outcomes.push(Outcome::Invalid);
        self.results
            .push(json!({ "file": file.to_string_lossy(), "status": status, "found": reason }));
    }

    fn attempt(&mut self, file: &Path, expectation: &Expectation) -> Result<(), Error> {
        let Expectation { line, text, subject, .. } = expectation;
        let mut notices: Vec<Notice> = Vec::new();
        self.begin(file, expectation);
        let judged = self.open(file, expectation).and_then(|session| {
            notices = Notice::of_diagnostics(&session.warnings);
            let status = StatusLine::start(&format!("{}:{line}", file.display()));
            judge(&expectation.outcome, &session, self.job, &status)
        });
        backstop::finish();
        let Judgement { outcome, found, warnings } =
            judged.unwrap_or_else(|error| Judgement::new(Outcome::from(&error), error.to_string()));
        let name: String = files::shown(file);
        let places = Places { source: &subject.source, file: Some(&name) };
        let warnings: Vec<Notice> = warnings.iter().map(|it| Notice::of(it, places)).collect();
        if self.job.json.as_deref() != Some(Path::new("-")) {
            let details: String = details(outcome, &found, &warnings);
            output::print(&format!("{name}:{line}: {}: {text}\n{details}", word(outcome)))?;
        }

        notices.extend(warnings);
        let mut result: Value = result(file, expectation, outcome, &found);
        add_warnings(&mut result, &notices);
        self.results.push(result);
        self.outcomes.push(outcome);
        Ok(())
    }

    /// Gives an expectation the whole of the job's limits.
    fn begin(&self, file: &Path, expectation: &Expectation) {
        let Job { timeout, memory, json, .. } = self.job;
        backstop::begin(*timeout, *memory, json.as_deref(), |reason| {
            let last: Value = result(file, expectation, Outcome::Inconclusive, reason);
            let results: Vec<&Value> = self.results.iter().chain([&last]).collect();
            json!({ "schema": SCHEMA, "results": results })
        });
        Watch::new(None, *memory).tidy();
    }

    /// Loads the model as an expectation sets it up, and prints the static warnings that are new.
    fn open(&mut self, file: &Path, expectation: &Expectation) -> Result<Session, Error> {
        // After an interrupt, all that is left is inconclusive.
        Watch::default().check()?;
        let model = Model::from_subject(file, &expectation.subject);
        let options = model::options(self.job, &expectation.properties);
        let session = Session::open(&model, &options, self.job.limits())?;
        for warning in output::rendered(&session.warnings) {
            if !self.shown.contains(&warning) {
                output::note(&warning);
                self.shown.push(warning);
            }
        }
        Ok(session)
    }

    /// Such as `7 met, 1 failed; 1 model with no expectation`.
    fn summary(&self) -> String {
        let tally: String = tally(&self.outcomes);
        match self.bare.len() as u64 {
            0 => tally,
            bare => format!("{tally}; {} with no expectation", counted(bare, "model")),
        }
    }
}

/// The indented lines under a result.
fn details(outcome: Outcome, found: &str, warnings: &[Notice]) -> String {
    let mut lines: Vec<String> = match outcome {
        Outcome::Success => Vec::new(),
        Outcome::Violated => vec![format!("found {found}")],
        Outcome::Inconclusive | Outcome::Invalid | Outcome::Refuted => {
            found.lines().map(String::from).collect()
        }
    };
    lines.extend(warnings.iter().flat_map(Notice::lines));
    lines.iter().map(|line| format!("    {line}\n")).collect()
}
