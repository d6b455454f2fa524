//! The `murphy-check` program.

pub mod files;
mod gate;
mod options;
mod render;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use murphy_formats::manifest::{Answer::Unsatisfiable, Digest};
use murphy_formats::{package, text};

use crate::verdict::{Scope, derive_minimal};
use crate::{Error, Limits, Verdict, formula, parallel};
use options::Options;

/// One result: on a certificate, on a file that cannot be opened, or on a demand that is not met.
struct Line {
    file: String,
    /// The number of reports in the certificate's package.
    reports: Option<usize>,
    result: Result<Verdict, Error>,
}

/// Results by the checksum of their certificate, since a folder often holds one both loose and packed.
type Cache = Mutex<BTreeMap<Vec<u8>, Arc<OnceLock<Result<Verdict, Error>>>>>;

/// Runs the program on its arguments, without its own name, and gives the exit code.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let complain = |why: &str| drop(writeln!(io::stderr(), "murphy-check: {}", text::escape(why)));
    std::panic::set_hook(Box::new(move |panic| complain(&panic.to_string())));
    let code = options::parse(arguments).and_then(|options| report(&options));
    code.inspect_err(|why| complain(why)).unwrap_or(2)
}

fn report(options: &Options) -> Result<u8, String> {
    if let Some(about) = options.about {
        return print(about).map(|()| 0);
    }
    let lines = check(options)?;
    if options.json.as_deref() == Some(Path::new("-")) {
        print(&render::json(&lines))?;
    } else {
        print(&render::text(&lines, options.brief))?;
        if let Some(path) = &options.json {
            fs::write(path, render::json(&lines)).map_err(|error| at(path, error))?;
        }
    }
    let failures = lines.iter().filter_map(|line| line.result.as_ref().err());
    Ok(failures.map(|error| render::status(error).0).min().unwrap_or(0))
}

/// A reader that has gone away is no error: the exit code still gives the result.
fn print(text: &str) -> Result<(), String> {
    let error = io::stdout().write_all(text.as_bytes()).err();
    let error = error.filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
    error.map_or(Ok(()), |error| Err(format!("standard output: {error}")))
}

fn at(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{}: {error}", path.display())
}

fn check(options: &Options) -> Result<Vec<Line>, String> {
    let model = options.model.as_deref().map(source_hash).transpose()?;
    let mut lines: Vec<Line> = match (&options.paths[..], &options.cnf, &options.lrat) {
        ([], Some(cnf), Some(proof)) if model.is_none() => vec![check_proof(cnf, proof, options)?],
        ([_, ..], None, None) => check_files(options),
        _ => return Err("give certificates, or only --cnf and --lrat; see --help".into()),
    };
    derive_minimal(lines.iter_mut().filter_map(|line| line.result.as_mut().ok()).collect());
    gate::apply(&mut lines, options, model.as_deref());
    Ok(lines)
}

/// The hash by which a certificate names the formula, model or theory at `path`.
fn source_hash(path: &Path) -> Result<String, String> {
    let bytes = fs::read(path).map_err(|error| at(path, error))?;
    let as_text = |_| str::from_utf8(&bytes).map(|s| Digest::of(text::normalise(s).as_bytes()));
    let hash = formula::hash(bytes.as_slice()).or_else(as_text);
    hash.map(|hash| hash.to_string()).map_err(|error| at(path, error))
}

/// Both files are streamed and may be pipes, so the verdict has no hash and no claim id.
fn check_proof(cnf: &Path, proof: &Path, options: &Options) -> Result<Line, String> {
    let open = |path: &Path| File::open(path).map_err(|error| at(path, error));
    let (file, cnf, proof) = (cnf.display().to_string(), open(cnf)?, open(proof)?);
    let result = parallel::isolate(|| formula::check_files(cnf, proof, &options.limits));
    let verdict = Verdict::new(String::new(), String::new(), Unsatisfiable, Scope::default());
    Ok(Line { file, reports: None, result: result.map(|()| verdict) })
}

fn check_files(options: &Options) -> Vec<Line> {
    let (limits, cache) = (&options.limits, Cache::default());
    let found: Vec<_> = options.paths.iter().flat_map(|path| files::find(path)).collect();
    let lines = parallel::map(&found, limits.jobs, |(path, usable)| {
        let lines = usable.clone().and_then(|()| check_file(path, limits, &cache));
        let file = path.display().to_string();
        lines.unwrap_or_else(|error| vec![Line { file, reports: None, result: Err(error) }])
    });
    lines.into_iter().flatten().collect()
}

fn check_file(path: &Path, limits: &Limits, cache: &Cache) -> Result<Vec<Line>, Error> {
    let bytes = files::read(path, limits)?;
    let (certificates, reports) = parallel::isolate(|| package::open(&bytes))?;
    let reports = reports.map(|reports| reports.len());
    Ok(parallel::map(&certificates, limits.jobs, |certificate| {
        let checksum = certificate.bytes[certificate.bytes.len() - 32..].to_vec();
        let slot = cache.lock().expect("no holder panics").entry(checksum).or_default().clone();
        let result = slot.get_or_init(|| Verdict::of(certificate, limits)).clone();
        let member = reports.map(|_| format!("/{}", certificate.claim.file_name()));
        let file = format!("{}{}", path.display(), member.unwrap_or_default());
        Line { file, reports, result }
    }))
}
