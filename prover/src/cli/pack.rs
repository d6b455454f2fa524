//! `pack`.

use std::collections::BTreeSet;
use std::io::IsTerminal as _;
use std::path::{Path, PathBuf};

use clap::Args;
use murphy_checker::cli::files::find;
use murphy_formats::manifest::Digest;
use murphy_formats::package;
use murphy_formats::text::escape;
use serde_json::{Value, json};

use super::status_line::StatusLine;
use super::{options, output};
use crate::Error;
use crate::base::files;
use crate::certify::{self, Accepted, Answers, Bundle, Certifier, Origin};
use crate::report::outcome::Outcome;

#[derive(Args)]
#[command(after_help = "Example:\n  murphy pack murphy-out proofs/older.wpk --output release.wpk")]
pub(super) struct Pack {
    /// Certificates, packages, and folders to search for both
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the package to this file, or with - to standard output
    #[arg(short, long, alias = "out", value_name = "FILE", default_value = "release.wpk")]
    output: PathBuf,
    /// Write the index as JSON to this file, or with - to standard output alone
    #[arg(long, value_name = "PATH")]
    json: Option<PathBuf>,
    #[command(flatten)]
    checking: options::Checking,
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
    if output::is_standard_output(&arguments.output) {
        output::note(text.trim_end());
        text.clear();
    }
    output::report(&text, &json, arguments.json.as_deref())?;
    Ok(Outcome::Success)
}

/// Has the checker verify every certificate, and only then writes the package.
fn write_package(arguments: &Pack) -> Result<Packed, Error> {
    if output::is_standard_output(&arguments.output) && std::io::stdout().is_terminal() {
        return Err(Error::Invalid("a package is binary, so it cannot go to a terminal".into()));
    }
    let _status = StatusLine::start("verifying the certificates");
    let Gathered { paths, has_passed_over_output } = gather(arguments)?;
    let mut origins: Vec<Origin> = Vec::new();
    let mut bundle = Bundle::default();
    for path in &paths {
        let own = Bundle::read(path)?;
        origins.push(Origin { path, certificates: own.certificates.len() });
        bundle.absorb(own);
    }
    let answers = Answers::of(&bundle.certificates);
    let earlier = package_to_keep(&arguments.output, &answers, has_passed_over_output)?;
    let certifier: Certifier = arguments.checking.certifier(".".into());
    let accepted: Vec<Accepted> = certifier.verify(&origins, &bundle.certificates)?;
    let warnings = Vec::from_iter(mixed_sources(&bundle));
    match earlier {
        Some(hash) => write_and_keep(&arguments.output, &bundle.into_package(), hash)?,
        None => output::write(&arguments.output, bundle.into_package())?,
    }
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

/// The hash of the package at `output`, if the new `answers` do not say all that it does. One that
/// says more than they do is not replaced at all, unless its own folder is being packed again.
fn package_to_keep(
    output: &Path,
    answers: &Answers,
    is_packed_again: bool,
) -> Result<Option<Digest>, Error> {
    if files::is_stream(output) || !Bundle::is_at(output) {
        return Ok(None);
    }
    let refuse =
        |why: &str| Err(Error::Invalid(format!("--output {}: {why}", files::shown(output))));
    let bytes: Vec<u8> = certify::read_bytes(output)?;
    // What cannot be opened may be of a later release.
    let Ok(contents) = package::open(&bytes) else { return Ok(Some(Digest::of(&bytes))) };
    let earlier = Answers::in_contents(&contents);
    if contents.reports.is_none() {
        refuse("this would overwrite a certificate")
    } else if answers.cover(&earlier) {
        Ok(None)
    } else if earlier.cover(answers) && !is_packed_again {
        refuse("the package that is there proves more; pack it too, or remove it first")
    } else {
        Ok(Some(Digest::of(&bytes)))
    }
}

/// Writes a package, and saves the `earlier` one beside it where no search of a folder finds it.
fn write_and_keep(output: &Path, package: &[u8], earlier: Digest) -> Result<(), Error> {
    let kept: PathBuf = output.with_added_extension(format!("{:.16}.old", earlier.to_string()));
    files::write_and_keep(output, package, &kept)?;
    output::note(&format!(
        "note: the earlier {} has claims that the new one lacks, so it is kept as {}",
        files::shown(output),
        files::shown(&kept)
    ));
    Ok(())
}

/// The files to pack.
#[derive(Default)]
struct Gathered {
    paths: Vec<PathBuf>,
    /// An earlier output that lies in one of the folders is left out, or a certificate that was
    /// since removed would be packed for ever.
    has_passed_over_output: bool,
}

fn gather(arguments: &Pack) -> Result<Gathered, Error> {
    let earlier = arguments.output.canonicalize().ok();
    let mut gathered = Gathered::default();
    for path in &arguments.paths {
        for (file, usable) in find(path) {
            usable.map_err(|why| Error::Invalid(escape(&format!("{}: {why}", file.display()))))?;
            if file == *path || earlier.is_none() || file.canonicalize().ok() != earlier {
                gathered.paths.push(file);
            } else {
                gathered.has_passed_over_output = true;
            }
        }
    }
    if gathered.paths.is_empty() {
        return Err(Error::Invalid("there is no certificate to pack".into()));
    }
    Ok(gathered)
}
