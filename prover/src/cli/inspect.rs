//! `inspect`.

use std::path::PathBuf;

use clap::Args;
use murphy_formats::text;

use super::output;
use crate::Error;
use crate::certify::{Bundle, extract};
use crate::report::contents;
use crate::report::outcome::Outcome;

#[derive(Args)]
#[command(after_help = "Examples:\n  murphy inspect release.wpk\n  \
    murphy inspect release.wpk --source > model.mph\n  \
    murphy inspect release.wpk --extract unpacked")]
pub(super) struct Inspect {
    /// A certificate or a package
    file: PathBuf,
    /// Write what it claims as JSON to this file, or to standard output alone
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "-")]
    json: Option<PathBuf>,
    /// Print the model, theory, formula or circuit that it is about, and nothing else
    #[arg(long, conflicts_with_all = ["json", "extract"])]
    source: bool,
    /// Write its sources, certificates and reports in this folder
    #[arg(long, value_name = "DIR")]
    extract: Option<PathBuf>,
}

pub(super) fn inspect(arguments: &Inspect) -> Result<Outcome, Error> {
    let bundle = Bundle::read(&arguments.file)?;
    if arguments.source {
        output::print(&only_source(&bundle)?)?;
        return Ok(Outcome::Success);
    }
    let extracted: Vec<PathBuf> = match &arguments.extract {
        Some(folder) => extract::into_folder(&bundle, folder)?,
        None => Vec::new(),
    };
    let json = contents::json(&bundle, &extracted);
    output::report(&contents::text(&bundle, &extracted), &json, arguments.json.as_deref())?;
    Ok(Outcome::Success)
}

fn only_source(bundle: &Bundle) -> Result<String, Error> {
    let mut sources = extract::sources(bundle)?.into_values();
    let (Some(source), None) = (sources.next(), sources.next()) else {
        return Err(Error::Invalid("the package has several sources; use --extract DIR".into()));
    };
    let source = String::from_utf8(source).expect("a source is text");
    // A terminal would obey a control character.
    text::require_plain(&source).map_err(|error| {
        Error::Invalid(format!("source:{}; use --extract DIR", error.locate(&source)))
    })?;
    Ok(source)
}
