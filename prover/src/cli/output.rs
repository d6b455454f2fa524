//! Writing reports to the terminal or to a file.

use std::io::Write as _;
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use murphy_authoring::Diagnostics;
use rustc_hash::FxHashSet;

use super::{backstop, status_line};
use crate::Error;
use crate::base::{files, json};
use crate::report::model_claim::ModelClaim;

/// Writes `text` to standard output. A reader that has gone away is no error: the exit code still
/// gives the verdict.
pub fn print(text: &str) -> Result<(), Error> {
    print_bytes(text.as_bytes())
}

fn print_bytes(bytes: &[u8]) -> Result<(), Error> {
    let mut out = std::io::stdout();
    match status_line::suspend(|| out.write_all(bytes).and_then(|()| out.flush())) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::io(Path::new("standard output"), &error))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub fn note(line: &str) {
    // There is nowhere left to report that this failed.
    let _ = status_line::suspend(|| writeln!(std::io::stderr(), "{line}"));
}

/// Each of a model's errors or warnings as text, in colour if standard error takes that.
pub fn rendered(diagnostics: &Diagnostics) -> Vec<String> {
    diagnostics.render(AutoStream::choice(&std::io::stderr()) != ColorChoice::Never)
}

/// Prints the static checker's warnings on the sources of some claims, each once.
pub fn warn_of_sources(claims: &[ModelClaim]) {
    let mut seen: FxHashSet<String> = FxHashSet::default();
    for warning in claims.iter().flat_map(|claim| rendered(&claim.diagnostics)) {
        if seen.insert(warning.clone()) {
            note(&warning);
        }
    }
}

/// The error that shows why a model does not load.
pub fn refusal(errors: Diagnostics) -> Error {
    let kind = if errors.is_limit() { Error::Stopped } else { Error::Invalid };
    kind(rendered(&errors).join("\n"))
}

/// Whether `path` is `-`, or a name such as `/dev/stdout`.
pub fn is_standard_output(path: &Path) -> bool {
    files::is_standard_stream(path, 1)
}

/// Writes `content` to the file or stream at `path`.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    let bytes: &[u8] = content.as_ref();
    if is_standard_output(path) { print_bytes(bytes) } else { files::write(path, bytes) }
}

/// Prints a report, and writes its JSON where `--json` says. With `-` only the JSON is printed.
pub fn report(
    text: &str,
    json: &serde_json::Value,
    destination: Option<&Path>,
) -> Result<(), Error> {
    let json = destination.map(|path| (path, json::pretty(json)));
    backstop::finish();
    backstop::withdraw_report();
    if destination != Some(Path::new("-")) {
        print(text)?;
    }
    json.map_or(Ok(()), |(path, json)| write(path, &json))
}
