//! `--html`, `--itf` and `--mermaid`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::Job;
use super::output;
use crate::Error;
use crate::base::files::shown;
use crate::base::json::pretty;
use crate::report::input::ReportInput;
use crate::report::{html, itf, mermaid};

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

impl Views {
    fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.html, &self.itf, &self.mermaid].into_iter().filter_map(|path| path.as_deref())
    }

    /// Whether any is asked for.
    pub(super) fn any(&self) -> bool {
        self.paths().next().is_some()
    }

    /// Whether a trace or a diagram is asked for, and `input` has no timeline to make it of.
    pub(super) fn lack_a_timeline(&self, input: ReportInput) -> bool {
        (self.itf.is_some() || self.mermaid.is_some())
            && input.models.iter().all(|claim| claim.explanation.is_none())
    }

    /// Writes each that is asked for. A trace or a diagram shows the first timeline, if there is one.
    pub(super) fn write(&self, input: ReportInput, notes: &[String]) -> Result<(), Error> {
        write_all(self.render(input, notes)?)
    }

    /// The text of each, after its path.
    fn render(&self, input: ReportInput, notes: &[String]) -> Result<Vec<(&Path, String)>, Error> {
        let mut views: Vec<(&Path, String)> = Vec::new();
        if let Some(path) = &self.html {
            views.push((path, html::page(input, notes)));
        }
        let mut claims = input.models.iter();
        let first = claims.find_map(|claim| Some((claim, claim.explanation.as_ref()?)));
        let Some((claim, explanation)) = first else { return Ok(views) };
        if let Some(path) = &self.itf {
            let description: String = claim.description(input.places(claim));
            views.push((path, pretty(&itf::trace(explanation, &description)?)));
        }
        if let Some(path) = &self.mermaid {
            let mut diagram: String = mermaid::diagram(explanation, input.places(claim));
            if path.extension().is_some_and(|ending| ending == "md") {
                diagram = format!("```mermaid\n{diagram}```\n");
            }
            views.push((path, diagram));
        }
        Ok(views)
    }

    /// Prints a report, unless a view takes standard output, and writes its JSON and the views.
    pub(super) fn publish(
        &self,
        text: &str,
        json: &serde_json::Value,
        input: ReportInput,
        notes: &[String],
        job: &Job,
    ) -> Result<(), Error> {
        let is_taken: bool = self.paths().any(|path| path == Path::new("-"));
        // The time limit no longer holds once the report is out, so the slow part comes before it.
        let views = self.render(input, notes);
        output::report(if is_taken { "" } else { text }, json, job.json.as_deref())?;
        write_all(views?)?;
        if self.lack_a_timeline(input) {
            output::note("note: there is no timeline, so no trace or diagram was written");
        }
        Ok(())
    }
}

fn write_all(views: Vec<(&Path, String)>) -> Result<(), Error> {
    views.into_iter().try_for_each(|(path, text)| output::write(path, text))
}

/// The error for an option about timelines or views on a theory or a formula.
pub(super) fn only_for_models(file: &Path) -> Error {
    Error::Invalid(format!(
        "{}: the options about timelines, --html, --itf and --mermaid are for models; \
         `murphy report PACKAGE --html PATH` makes a page of any result",
        shown(file)
    ))
}
