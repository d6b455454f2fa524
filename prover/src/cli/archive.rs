//! `pack` and `inspect`.

use std::path::{Path, PathBuf};

use clap::Args;
use murphy_checker::cli::files::find;
use murphy_formats::manifest::{Goal, Question};
use murphy_formats::text::{self, escape};
use murphy_formats::theory::Class;
use serde_json::{Value, json};

use super::status_line::StatusLine;
use super::{options, output};
use crate::Error;
use crate::base::files;
use crate::certify::{Bundle, Certifier, Draft, extract};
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
    /// Print the model, theory or formula that it is about, and nothing else
    #[arg(long, conflicts_with_all = ["json", "extract"])]
    source: bool,
    /// Write its sources, certificates and reports in this folder
    #[arg(long, value_name = "DIR")]
    extract: Option<PathBuf>,
}

pub(super) fn pack(arguments: &Pack) -> Result<Outcome, Error> {
    let progress = StatusLine::start("verifying the certificates");
    let origins = origins(arguments)?;
    let mut bundle = Bundle::default();
    for origin in &origins {
        bundle.absorb(Bundle::read(origin)?);
    }
    let origins: Vec<&Path> = origins.iter().map(PathBuf::as_path).collect();
    let checker = options::choose_checker(arguments.checker.as_deref());
    let certifier =
        Certifier { out: ".".into(), checker, limits: options::limits(None, &arguments.limit) };
    let accepted = certifier.verify(&origins, &bundle.certificates)?;
    let mut index: Vec<(String, String, String, bool)> = Vec::new();
    for (draft, accepted) in bundle.certificates.iter().zip(accepted) {
        index.push((
            accepted.claim,
            accepted.answer.word().into(),
            draft.answer.to_string(),
            accepted.minimal,
        ));
    }
    index.sort();
    index.dedup();
    files::write(&arguments.output, &bundle.into_package())?;
    drop(progress);

    let mut text = String::new();
    let mut entries: Vec<Value> = Vec::new();
    for (claim, verdict, answer, minimal) in &index {
        text += &format!("{claim}  {answer}{}\n", if *minimal { ", minimal" } else { "" });
        entries.push(json!({ "claim": claim, "verdict": verdict, "minimal": minimal }));
    }
    let package = arguments.output.display().to_string();
    text += &format!("Wrote {}. Certificates, all accepted: {}\n", escape(&package), index.len());
    let json = json!({ "schema": "murphy-pack-v1", "package": package, "certificates": entries });
    output::report(&text, &json, arguments.json.as_deref())?;
    Ok(Outcome::Success)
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

pub(super) fn inspect(arguments: &Inspect) -> Result<Outcome, Error> {
    let bundle = Bundle::read(&arguments.file)?;
    if arguments.source {
        return output::print(&only_source(&bundle)?).map(|()| Outcome::Success);
    }
    let extracted = arguments.extract.as_deref().map(|to| extract::into_folder(&bundle, to));
    let extracted: Vec<String> =
        extracted.transpose()?.iter().flatten().map(|path| path.display().to_string()).collect();

    let mut text = String::new();
    let mut certificates: Vec<Value> = Vec::new();
    for draft in &bundle.certificates {
        let (word, number, _) = draft.answer.parts();
        let (name, id) = (draft.claim().file_name(), draft.question.id().to_string());
        let source = draft.question.source_hash().to_string();
        text += &format!("UNVERIFIED claim of {} [{name}]\n", draft.answer);
        text += &format!("  claim: {id}\n  source sha256: {source}\n");
        let mut entry = json!({ "name": name, "claims": word, "number": number, "claim": id, "source": source });
        for (label, items) in details(draft) {
            if !items.is_empty() {
                text += &format!("  {label}: {}\n", escape(&items.join(", ")));
            }
            entry[label] = items.into();
        }
        certificates.push(entry);
    }
    for report in &bundle.reports {
        text += "UNVERIFIED report\n";
        text.extend(report.lines().map(|line| format!("  | {line}\n")));
    }
    text.extend(extracted.iter().map(|path| format!("Wrote {}\n", escape(path))));
    text += "Nothing above is verified: murphy-check does that.\n";
    let json = json!({
        "schema": "murphy-inspect-v1",
        "verified": false,
        "certificates": certificates,
        "reports": bundle.reports,
        "extracted": extracted,
    });
    output::report(&text, &json, arguments.json.as_deref())?;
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

/// What the certificate asks, beyond its source, and what evidence it holds.
fn details(draft: &Draft) -> Vec<(&'static str, Vec<String>)> {
    let assignments = |pairs: &[(String, String)]| -> Vec<String> {
        pairs.iter().map(|(name, value)| format!("{name}={value}")).collect()
    };
    let mut details: Vec<(&str, Vec<String>)> = Vec::new();
    match &draft.question {
        Question::Model(question) => {
            let subject = &question.subject;
            let network = subject.network.map(|network| format!("{network:?}").to_lowercase());
            let properties = match &question.goal {
                Goal::Safety(names) => names.iter().cloned().chain(["NoFailure".into()]).collect(),
                Goal::Reach(name) => vec![name.clone()],
            };
            details.extend([
                ("properties", properties),
                ("set", assignments(&subject.constants)),
                ("bound", assignments(&subject.bounds)),
                ("network", network.into_iter().collect()),
                ("after", question.after.iter().map(|event| format!("{event:?}")).collect()),
            ]);
        }
        Question::Theory(question) => {
            let class = question.class.map(|Class { points, values, stages, quorums }| {
                let sizes = [
                    ("points", points),
                    ("values", values),
                    ("stages", stages),
                    ("quorums", quorums),
                ];
                sizes.map(|(name, most)| format!("{name} <= {most}"))
            });
            details.extend([
                ("properties", question.property.iter().cloned().collect()),
                ("dropped", question.dropped.clone()),
                ("replaced", assignments(&question.replaced)),
                ("class", class.into_iter().flatten().collect()),
            ]);
        }
        Question::Formula(_) => {}
    }
    let sizes =
        draft.sections.iter().map(|(kind, bytes)| format!("{kind:?} {} bytes", bytes.len()));
    details.push(("evidence", sizes.collect()));
    details
}
