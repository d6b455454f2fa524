//! `replay` and `report`.

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_checker::semantics::mph::{Model, Truth};
use murphy_formats::manifest::ModelQuestion;
use murphy_formats::text::escape;

use super::options::{self, Job};
use super::output;
use super::progress::Progress;
use crate::Error;
use crate::base::words::counted;
use crate::certify::{Bundle, Certifier};
use crate::model::{Decided, Selection, timeline_draft};
use crate::report::Places;
use crate::report::case::Case;
use crate::report::investigation::paths;
use crate::report::notation::{Reader, Reading};
use crate::report::verified::{ReportInput, Verified};
use crate::report::{html, itf, mermaid, notation};

/// The other forms in which a result can be written.
#[derive(Args)]
pub(super) struct Views {
    /// Write a self-contained page, with a diagram to step through
    #[arg(long, value_name = "PATH")]
    html: Option<PathBuf>,
    /// Write the timeline in the Informal Trace Format of Quint and Apalache
    #[arg(long, value_name = "PATH")]
    itf: Option<PathBuf>,
    /// Write the timeline as a Mermaid diagram; in a .md file it is fenced [default: -]
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "-")]
    mermaid: Option<PathBuf>,
}

#[derive(Args)]
#[command(
    next_help_heading = "Models",
    after_help = "Examples:\n  murphy replay counterexample.wpk\n  \
        murphy replay ledger.mph timeline.txt\n  murphy replay counter.mph --material 0x0001"
)]
pub(super) struct ReplayTimeline {
    /// Stop only at a violation of this property; repeat it for several [default: all]
    #[arg(long, value_name = "NAME")]
    property: Vec<String>,
    /// Run the strands' schedule that these bytes stand for, such as [255,0,91] or 0xff005b
    #[arg(long, value_name = "BYTES", conflicts_with = "witness")]
    material: Option<String>,
    /// Run the strands with these numbers in turn, such as [1,0]
    #[arg(long, value_name = "STRANDS", conflicts_with_all = ["witness", "material"])]
    choices: Option<String>,
    #[command(flatten)]
    views: Views,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  murphy report release.wpk --html release.html\n  \
    murphy report counterexample.wcert --itf trace.json --mermaid")]
pub(super) struct Report {
    /// The certificate or package
    file: PathBuf,
    #[command(flatten)]
    views: Views,
    /// Show only the claim whose id begins with this
    #[arg(long, value_name = "ID")]
    claim: Option<String>,
    /// Run this checker instead of the murphy-check beside murphy
    #[arg(long, value_name = "PATH")]
    checker: Option<PathBuf>,
    /// Raise or lower a limit that murphy-check has as --max-NAME, such as work=50000000000
    #[arg(long, value_name = "NAME=N", value_parser = options::limit)]
    limit: Vec<(String, u64)>,
}

impl Views {
    fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.html, &self.itf, &self.mermaid].into_iter().filter_map(|path| path.as_deref())
    }

    /// Whether any is asked for.
    pub(super) fn any(&self) -> bool {
        self.paths().next().is_some()
    }

    /// Refuses two outputs to one place.
    pub(super) fn require_apart(&self, json: Option<&Path>) -> Result<(), Error> {
        let paths: Vec<&Path> = self.paths().chain(json).collect();
        match (1..paths.len()).find(|&position| paths[..position].contains(&paths[position])) {
            Some(twice) => Err(Error::Invalid(format!(
                "two outputs would both go to `{}`",
                paths[twice].display()
            ))),
            None => Ok(()),
        }
    }

    /// Writes each that is asked for, and says whether the timeline was missing for any.
    fn write(&self, input: ReportInput, notes: &[String]) -> Result<bool, Error> {
        if let Some(path) = &self.html {
            output::write(path, &html::html(input, notes))?;
        }
        let told = input.cases.iter().find_map(|case| Some((case, case.explanation.as_ref()?)));
        let Some((case, explanation)) = told else {
            return Ok(self.itf.is_some() || self.mermaid.is_some());
        };
        if let Some(path) = &self.itf {
            let description = format!("{}. {}", case.result, case.meaning.join(" "));
            output::write(path, &format!("{:#}\n", itf::itf(&explanation.replay, &description)?))?;
        }
        if let Some(path) = &self.mermaid {
            let diagram: String = mermaid::mermaid(explanation);
            let is_markdown: bool = path.extension().is_some_and(|ending| ending == "md");
            output::write(
                path,
                &if is_markdown { format!("```mermaid\n{diagram}```\n") } else { diagram },
            )?;
        }
        Ok(false)
    }

    /// Prints a report, unless a view takes standard output, and writes the views.
    pub(super) fn publish(
        &self,
        (text, json): (&str, &serde_json::Value),
        input: ReportInput,
        notes: &[String],
        job: &Job,
    ) -> Result<(), Error> {
        let is_taken: bool = self.paths().any(|path| path == Path::new("-"));
        output::report(if is_taken { "" } else { text }, json, job.json.as_deref())?;
        if self.write(input, notes)? {
            output::note("note: there is no timeline, so no trace or diagram was written");
        }
        Ok(())
    }
}

impl ReplayTimeline {
    /// Whether any option is given that only a model or a certificate takes.
    pub(super) fn any(&self) -> bool {
        self.is_for_model() || self.views.any()
    }

    fn is_for_model(&self) -> bool {
        !self.property.is_empty() || self.material.is_some() || self.choices.is_some()
    }
}

/// The error for an option about timelines or views on a theory or a formula.
pub(super) fn only_for_models(file: &Path) -> Error {
    Error::Invalid(format!(
        "{}: the options about timelines, --html, --itf and --mermaid are for models; \
         `murphy report PACKAGE --html PATH` makes a page of any result",
        file.display()
    ))
}

fn verify(file: &Path, claim: &str, certifier: &Certifier) -> Result<Verified, Error> {
    let _progress = Progress::start("checking the certificates");
    Verified::open(file, claim, certifier)
}

pub(super) fn report(arguments: &Report) -> Result<u8, Error> {
    let Report { file, views, claim, checker, limit } = arguments;
    views.require_apart(None)?;
    let (checker, limits) =
        (options::choose_checker(checker.as_deref()), options::limits(None, limit));
    let certifier = Certifier { out: PathBuf::new(), checker, limits };
    let verified: Verified = verify(file, claim.as_deref().unwrap_or_default(), &certifier)?;
    let input =
        ReportInput { cases: &verified.cases()?, statements: &verified.statements, file: None };
    if !views.any() {
        output::print(&input.text())?;
    } else if views.write(input, &[])? {
        let why =
            format!("{}: it holds no timeline to make a trace or a diagram of", file.display());
        return Err(Error::Invalid(escape(&why)));
    }
    Ok(0)
}

pub(super) fn replay(arguments: &super::Replay) -> Result<u8, Error> {
    let super::Replay { file, witness, job, overrides, timeline, .. } = arguments;
    timeline.views.require_apart(job.json.as_deref())?;
    let is_named_so: bool =
        file.extension().is_some_and(|ending| ending == "wcert" || ending == "wpk");
    if !is_named_so && !Bundle::is_at(file) {
        return replay_written(arguments);
    }
    if witness.is_some() || timeline.is_for_model() || overrides.any() {
        let why = "a certificate replays as it is; to run its timeline on another model or with \
                   other options, use `murphy replay MODEL CERTIFICATE`";
        return Err(Error::Invalid(why.into()));
    }
    let verified: Verified = verify(file, "", &job.certifier())?;
    let input =
        ReportInput { cases: &verified.cases()?, statements: &verified.statements, file: None };
    let json = input.json(&[file.display().to_string()]);
    timeline.views.publish((&input.text(), &json), input, &[], job)?;
    Ok(input.exit_code())
}

fn replay_written(arguments: &super::Replay) -> Result<u8, Error> {
    let super::Replay { file, job, overrides, timeline, .. } = arguments;
    let (model, name) = (super::model::load(file, overrides, job)?, file.display().to_string());
    let selection = Selection::new(&model, &timeline.property)?;
    let places = Places { source: &model.subject.source, file: Some(&name) };
    let reader = Reader { model: &model, properties: &selection.safety, places };
    let Reading { replay, violated, unread } = read(&reader, arguments)?;
    let question = ModelQuestion {
        subject: model.subject.clone(),
        after: Vec::new(),
        goal: selection.goal(&model),
    };
    let mut certificates: Vec<String> = Vec::new();
    let mut case: Case = if violated.is_empty() {
        let mut reached: Vec<String> = Vec::new();
        for &property in &selection.reachable {
            let is_true: bool = replay.end().holds(&model, property)? == Truth::True;
            reached.extend(is_true.then(|| model.properties[property].name.clone()));
        }
        Case::clean(replay, &question, &reached)?
    } else {
        let events = replay.timeline();
        let accepted = job.certifier().certify(&[timeline_draft(&question, &events)])?;
        certificates = paths(&accepted);
        Case::replayed(
            &model,
            &Decided {
                question,
                timeline: Some(events),
                proved_depth: None,
                stopped: None,
                accepted,
            },
        )?
    };
    if unread > 0 {
        let unit: &str = if model.strands { "later step" } else { "later event" };
        case.meaning.push(format!(
            "A timeline ends at its first violation, which left {} not run.",
            counted(unread as u64, unit)
        ));
    }
    let input = ReportInput { cases: &[case], statements: &[], file: Some(&name) };
    let written: String =
        certificates.iter().map(|path| format!("\nCertificate:\n  {}\n", escape(path))).collect();
    timeline.views.publish(
        (&(input.text() + &written), &input.json(&certificates)),
        input,
        &[],
        job,
    )?;
    Ok(input.exit_code())
}

/// Runs the timeline that the arguments give.
fn read<'a>(reader: &Reader<'a>, arguments: &super::Replay) -> Result<Reading<'a>, Error> {
    let ReplayTimeline { material, choices, .. } = &arguments.timeline;
    let (model, invalid): (&Model, _) = (reader.model, |why: String| Error::Invalid(escape(&why)));
    match (&arguments.witness, material, choices) {
        (Some(path), ..) => reader.file(path),
        (None, None, None) => {
            let or: &str = if model.strands { ", --material or --choices" } else { "" };
            Err(invalid(format!(
                "replaying a model needs a timeline: murphy replay MODEL TIMELINE{or}"
            )))
        }
        _ if !model.strands => {
            Err(invalid("--material and --choices are for strands, and this is a protocol".into()))
        }
        (_, Some(material), _) => reader.material(&notation::material(material).map_err(invalid)?),
        (_, _, Some(choices)) => reader.choices(&notation::numbers(choices).map_err(invalid)?),
    }
}
