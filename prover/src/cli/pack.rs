//! `pack`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;
use murphy_checker::cli::files::find;
use murphy_formats::text::escape;
use serde_json::{Value, json};

use super::status_line::StatusLine;
use super::{options, output};
use crate::Error;
use crate::base::files;
use crate::certify::{Accepted, Bundle, Certifier};
use crate::report::outcome::Outcome;

#[derive(Args)]
#[command(after_help = "Example:\n  murphy pack murphy-out proofs/older.wpk --output release.wpk")]
pub(super) struct Pack {
    /// Certificates, packages, and folders to search for both
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the package to this file
    #[arg(short, long, alias = "out", value_name = "FILE", default_value = "release.wpk")]
    output: PathBuf,
    /// Write the index as JSON to this file, or with - to standard output alone
    #[arg(long, value_name = "PATH")]
    json: Option<PathBuf>,
    /// Run this checker instead of the murphy-check beside murphy
    #[arg(long, value_name = "PATH")]
    checker: Option<PathBuf>,
    /// Raise or lower a limit that murphy-check has as --max-NAME
    #[arg(long, value_name = "NAME=N", value_parser = options::limit)]
    limit: Vec<(String, u64)>,
}

/// A line of the index that `pack` prints, which is in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct IndexEntry {
    claim: String,
    verdict: &'static str,
    sentence: String,
    minimal: bool,
}

impl From<Accepted> for IndexEntry {
    fn from(Accepted { claim, answer, minimal, .. }: Accepted) -> Self {
        Self { claim, verdict: answer.word(), sentence: answer.to_string(), minimal }
    }
}

/// What a package that was written holds.
struct Packed {
    index: BTreeSet<IndexEntry>,
    warnings: Vec<String>,
}

pub(super) fn pack(arguments: &Pack) -> Result<Outcome, Error> {
    let Packed { index, warnings } = write_package(arguments)?;
    for warning in &warnings {
        output::note(&format!("warning: {warning}"));
    }
    let mut text = String::new();
    let mut entries: Vec<Value> = Vec::new();
    for IndexEntry { claim, verdict, sentence, minimal } in &index {
        text += &format!("{claim}  {sentence}{}\n", if *minimal { ", minimal" } else { "" });
        entries.push(json!({ "claim": claim, "verdict": verdict, "minimal": minimal }));
    }
    let package = arguments.output.display().to_string();
    text += &format!("Wrote {}. Certificates, all accepted: {}\n", escape(&package), index.len());
    let json = json!({ "schema": "murphy-pack-v1", "package": package, "certificates": entries, "warnings": warnings });
    output::report(&text, &json, arguments.json.as_deref())?;
    Ok(Outcome::Success)
}

/// Has the checker verify every certificate, and only then writes the package.
fn write_package(arguments: &Pack) -> Result<Packed, Error> {
    let _status = StatusLine::start("verifying the certificates");
    let origins: Vec<PathBuf> = origins(arguments)?;
    let mut bundle = Bundle::default();
    for origin in &origins {
        bundle.absorb(Bundle::read(origin)?);
    }
    let certifier = Certifier {
        out: ".".into(),
        checker: options::choose_checker(arguments.checker.as_deref()),
        limits: options::limits(None, &arguments.limit),
    };
    let origins: Vec<&Path> = origins.iter().map(PathBuf::as_path).collect();
    let accepted: Vec<Accepted> = certifier.verify(&origins, &bundle.certificates)?;
    let warnings = Vec::from_iter(mixed_sources(&bundle));
    files::write(&arguments.output, &bundle.into_package())?;
    Ok(Packed { index: accepted.into_iter().map(IndexEntry::from).collect(), warnings })
}

/// The warning for certificates about several sources, as when a folder keeps those from before an edit.
fn mixed_sources(bundle: &Bundle) -> Option<String> {
    /// The warning names only this many of the sources.
    const MOST_NAMED: usize = 8;
    let hashes = bundle.certificates.iter().map(|draft| draft.question.source_hash().to_string());
    let hashes: Vec<String> = hashes.collect::<BTreeSet<String>>().into_iter().collect();
    (hashes.len() > 1).then(|| {
        format!(
            "the package mixes {} sources, so `murphy-check --model` will reject it; their sha256 \
             hashes include {}; `murphy inspect` gives that of each certificate",
            hashes.len(),
            hashes[..hashes.len().min(MOST_NAMED)].join(", ")
        )
    })
}

/// The files to gather. An earlier output that lies in one of the folders is not among them, or a
/// certificate that was since removed would be packed for ever.
fn origins(arguments: &Pack) -> Result<Vec<PathBuf>, Error> {
    let earlier = arguments.output.canonicalize().ok();
    let mut origins: Vec<PathBuf> = Vec::new();
    for path in &arguments.paths {
        for (file, usable) in find(path) {
            usable.map_err(|why| Error::Invalid(escape(&format!("{}: {why}", file.display()))))?;
            if file == *path || earlier.is_none() || file.canonicalize().ok() != earlier {
                origins.push(file);
            }
        }
    }
    if origins.is_empty() {
        return Err(Error::Invalid("there is no certificate to pack".into()));
    }
    Ok(origins)
}
