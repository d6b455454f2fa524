//! Running the checker in a process of its own, and reading its word.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};

use murphy_checker::Limits;
use murphy_formats::manifest::Claim;
use murphy_formats::text::escape;
use serde_json::Value;

use super::{Accepted, Certifier, Draft};
use crate::Error;
use crate::cli::AS_CHECKER;

/// The `murphy-check` in the folder of this program, if there is one.
pub fn checker_beside() -> Option<PathBuf> {
    let name = format!("murphy-check{}", std::env::consts::EXE_SUFFIX);
    Some(std::env::current_exe().ok()?.with_file_name(name)).filter(|path| path.is_file())
}

/// Has the checker verify `files`, and confirms that it accepted exactly what `drafts` claim,
/// in order. An exit code alone establishes nothing.
pub(super) fn confirm(
    certifier: &Certifier,
    files: &[&Path],
    drafts: &[Draft],
) -> Result<Vec<Accepted>, Error> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let claims: Vec<Claim> = drafts.iter().map(Draft::claim).collect();
    let output = run(certifier, files)?;
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let results: &[Value] = report["results"].as_array().map_or(&[], Vec::as_slice);
    if !output.status.success() {
        return Err(failure(&output, results, &claims));
    }
    if report["schema"] != "murphy-check-v1"
        || report["ok"] != true
        || results.len() != claims.len()
    {
        let why = "the checker exited with 0 but did not report on each certificate";
        return Err(Error::Refuted(why.into()));
    }
    let mut accepted: Vec<Accepted> = Vec::new();
    for (result, claim) in results.iter().zip(claims) {
        let (id, (word, number, _)) = (claim.question.id().to_string(), claim.answer.parts());
        if result["status"] != "accepted"
            || result["claim"] != id
            || result["verdict"] != word
            || result["number"].as_u64() != number
        {
            let name = claim.file_name();
            return Err(Error::Refuted(format!("the checker did not confirm what {name} claims")));
        }
        let facts = result["facts"].as_object().into_iter().flatten();
        accepted.push(Accepted {
            path: result["file"].as_str().unwrap_or_default().into(),
            claim: id,
            verdict: word.into(),
            minimal: result["minimal"] == true,
            facts: facts.map(|(label, items)| (label.clone(), strings(items))).collect(),
        });
    }
    Ok(accepted)
}

fn run(certifier: &Certifier, files: &[&Path]) -> Result<Output, Error> {
    let program =
        certifier.checker.clone().or_else(checker_beside).unwrap_or("murphy-check".into());
    let mut command = Command::new(&program);
    if std::env::current_exe().is_ok_and(|this| this == program) {
        command.arg(AS_CHECKER);
    }
    // The checker has no unsafe code with which to ask for huge pages, so glibc is asked to.
    let large = files.iter().any(|file| file.metadata().is_ok_and(|about| about.len() > 1 << 18));
    if large && std::env::var_os("GLIBC_TUNABLES").is_none() {
        command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    }
    let (mut limits, mut defaults) = (certifier.limits.clone(), Limits::default());
    command.args(["--json", "-", "--jobs", &limits.jobs.max(1).to_string()]);
    for ((flag, value), (_, default)) in limits.flags().into_iter().zip(defaults.flags()) {
        if value != default {
            command.args([flag, &value.to_string()]);
        }
    }
    command.arg("--").args(files).stdin(Stdio::null()).output().map_err(|error| {
        Error::Invalid(format!("cannot run the checker {}: {error}", program.display()))
    })
}

fn failure(output: &Output, results: &[Value], claims: &[Claim]) -> Error {
    let mut reasons: Vec<String> = Vec::new();
    for (result, claim) in results.iter().zip(claims) {
        // A temporary name means nothing to the user.
        let file = result["file"].as_str().filter(|file| !file.ends_with(".tmp"));
        let file = file.map_or_else(|| claim.file_name(), String::from);
        reasons.extend(result["reason"].as_str().map(|why| format!("{file}: {why}")));
    }
    reasons.extend(String::from_utf8_lossy(&output.stderr).lines().take(5).map(String::from));
    if reasons.is_empty() {
        reasons.push(output.status.to_string());
    }
    let why = escape(&reasons.join("; "));
    match (output.status.code(), stopping_signal(output.status)) {
        (_, Some(cause)) => Error::Stopped(cause.into()),
        (None, _) if why.contains("memory allocation") => {
            Error::Stopped("the checker ran out of memory".into())
        }
        (Some(3), _) => Error::Stopped(format!("the checker reached a limit (see --limit): {why}")),
        (Some(2), _) => Error::Invalid(format!("the checker could not run: {why}")),
        _ => Error::Refuted(format!("the checker rejected the evidence: {why}")),
    }
}

/// Why the checker stopped, if something outside it ended it. Ctrl-C reaches it as well as us, and
/// a script around it reports the signal as a code above 128.
#[cfg(unix)]
fn stopping_signal(status: ExitStatus) -> Option<&'static str> {
    use std::os::unix::process::ExitStatusExt as _;
    match status.signal().or(status.code().map(|code| code - 128))? {
        libc::SIGINT | libc::SIGTERM | libc::SIGHUP | libc::SIGQUIT => {
            Some("interrupted while the checker ran")
        }
        libc::SIGKILL | libc::SIGXCPU => Some("the checker was killed, perhaps for memory or time"),
        _ => None,
    }
}

#[cfg(not(unix))]
fn stopping_signal(status: ExitStatus) -> Option<&'static str> {
    const CONTROL_C_EXIT: u32 = 0xC000_013A;
    (status.code()? as u32 == CONTROL_C_EXIT).then_some("interrupted while the checker ran")
}

fn strings(items: &Value) -> Vec<String> {
    items.as_array().into_iter().flatten().filter_map(Value::as_str).map(String::from).collect()
}
