//! The `murphy-check` program.

pub mod files;
mod gate;
mod options;
mod render;
#[cfg(test)]
mod tests;

use std::io::{self, Read as _, Write as _};
use std::{collections::BTreeSet, ffi::OsString, fs, fs::File, path::Path, path::PathBuf};

use murphy_formats::manifest::{Answer, Digest};
use murphy_formats::{Error, Result, package, text, within};

use crate::base::threads;
use crate::claims::formula;
use crate::claims::scope::Scope;
use crate::verdict::{FILE_BYTES, derive_minimal, verify_all};
use crate::{Limits, Verdict};
use options::Options;

/// Files are read until this many bytes are held, and are then checked together.
const BATCH_BYTES: usize = 1 << 30;

/// One result: on a certificate, on a file that cannot be opened, or on a demand that is not met.
struct Line {
    file: String,
    /// The number of reports in the certificate's package.
    reports: Option<usize>,
    result: Result<Verdict>,
}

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
    let file: Option<&Path> = options.json.as_deref().filter(|&path| path != "-");
    let is_json: bool = options.json.is_some() && file.is_none();
    print(&if is_json { render::json(&lines) } else { render::text(&lines, options.brief) })?;
    if let Some(path) = file {
        files::write(path, &render::json(&lines)).map_err(|error| at(path, error))?;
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
    let Options { paths, cnf, lrat, model, limits, .. } = options;
    let mut lines: Vec<Line> = match (&paths[..], cnf, lrat) {
        ([], Some(cnf), Some(proof)) if model.is_none() => vec![check_proof(cnf, proof, limits)?],
        ([_, ..], None, None) => check_files(paths, limits),
        _ => return Err("give certificates, or only --cnf and --lrat; see --help".into()),
    };
    derive_minimal(lines.iter_mut().filter_map(|line| line.result.as_mut().ok()).collect());
    gate::apply(&mut lines, options);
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
fn check_proof(cnf: &Path, proof: &Path, limits: &Limits) -> Result<Line, String> {
    let open = |path: &Path| File::open(path).map_err(|error| at(path, error));
    let check = |(cnf, proof): &(File, File)| formula::check_files(cnf, proof, limits);
    let result: Result = threads::map(&[(open(cnf)?, open(proof)?)], 1, check).remove(0);
    let (claim, source, scope): (String, String, Scope) = Default::default();
    let verdict = Verdict { claim, source, answer: Answer::Unsatisfiable, scope, minimal: false };
    Ok(Line { file: cnf.display().to_string(), reports: None, result: result.map(|()| verdict) })
}

fn check_files(paths: &[PathBuf], limits: &Limits) -> Vec<Line> {
    let (mut lines, mut batch, mut held) = (Vec::new(), Vec::new(), 0);
    let mut found = paths.iter().flat_map(|path| files::find(path)).peekable();
    while let Some((path, usable)) = found.next() {
        let bytes: Result<Vec<u8>> = usable.and_then(|()| files::read(&path, limits.file_bytes));
        held += bytes.as_ref().map_or(0, Vec::len);
        batch.push((path.display().to_string(), bytes));
        if held >= BATCH_BYTES || found.peek().is_none() {
            check_batch(&batch, limits, &mut lines);
            (batch, held) = (Vec::new(), 0);
        }
    }
    lines
}

/// Adds the lines on these files, each of which is given as its name and what was read.
fn check_batch(files: &[(String, Result<Vec<u8>>)], limits: &Limits, lines: &mut Vec<Line>) {
    let opened = threads::map(files, limits.jobs, |(_, bytes)| {
        package::open(bytes.as_ref().map_err(Error::clone)?)
    });
    let results =
        verify_all(opened.iter().flatten().flat_map(|file| &file.certificates).collect(), limits);
    for ((name, _), opened) in files.iter().zip(&opened) {
        let mut add = |file: String, reports, result| lines.push(Line { file, reports, result });
        match opened {
            Err(error) => add(name.clone(), None, Err(error.clone())),
            Ok(package::Contents { certificates: alone, reports: None }) => {
                add(name.clone(), None, results[alone[0].bytes].clone())
            }
            Ok(package::Contents { certificates: members, reports: Some(reports) }) => {
                members.iter().for_each(|member| {
                    let file: String = format!("{name}/{}", member.claim.file_name());
                    add(file, Some(reports.len()), results[member.bytes].clone());
                })
            }
        }
    }
}
