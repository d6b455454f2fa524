//! Running the checker in a process of its own, and reading its word.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use murphy_checker::cli::process::STOP_WITH_PARENT;
use murphy_checker::{AnswerKind, Limits};
use murphy_formats::manifest::Claim;
use murphy_formats::text::escape;
use serde::Deserialize;

use super::{Accepted, Draft, Facts};
use crate::Error;
use crate::base::allowance;
use crate::base::child::{self, Ending};
use crate::base::watch::Watch;

/// As the first argument, makes the `murphy` program behave as `murphy-check`.
pub const AS_CHECKER: &str = "--as-murphy-check";

const SCHEMA: &str = "murphy-check-v1";
/// From this size of file on, huge pages save the checker more time than they cost.
const LARGE_FILE_BYTES: u64 = 1 << 18;
/// Once one check has used up the time, those that follow share this much more. It is enough for a
/// counterexample without the proof that it is minimal.
const LAST_CHANCE: Duration = Duration::from_secs(1);
/// How much of the checker's standard error a message repeats.
const MOST_ERROR_LINES: usize = 5;
/// The checker's exit code for a limit.
const REACHED_LIMIT: i32 = 3;
/// The checker's exit code for a rejection.
const REJECTED: i32 = 1;
/// The exit code of a Rust program that panics.
const PANICKED: i32 = 101;

/// What `murphy-check --json` writes.
#[derive(Default, Deserialize)]
struct CheckerReport {
    schema: String,
    ok: bool,
    results: Vec<Entry>,
}

/// The checker's word on one certificate.
#[derive(Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Entry {
    Accepted(Acceptance),
    #[serde(alias = "limit", alias = "error")]
    Rejected {
        file: String,
        reason: String,
    },
}

#[derive(Deserialize)]
struct Acceptance {
    file: PathBuf,
    claim: String,
    #[serde(deserialize_with = "answer_kind")]
    verdict: AnswerKind,
    number: Option<u64>,
    minimal: bool,
    #[serde(deserialize_with = "facts")]
    facts: Facts,
}

fn answer_kind<'de, D: serde::Deserializer<'de>>(json: D) -> Result<AnswerKind, D::Error> {
    String::deserialize(json)?.parse().map_err(|_| serde::de::Error::custom("an unknown verdict"))
}

/// Keeps the checker's order, which is the order to show them in.
fn facts<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Facts, D::Error> {
    let mut facts = Facts::default();
    for (label, items) in serde_json::Map::deserialize(json)? {
        facts.add(&label, serde_json::from_value(items).map_err(serde::de::Error::custom)?);
    }
    Ok(facts)
}

impl Acceptance {
    fn is_of(&self, claim: &Claim) -> bool {
        self.claim == claim.question.id().to_string()
            && self.verdict == claim.answer.kind()
            && self.number == claim.answer.number()
    }
}

/// The `murphy-check` in the folder of this program, if there is one.
pub fn checker_beside() -> Option<PathBuf> {
    let name = format!("murphy-check{}", std::env::consts::EXE_SUFFIX);
    Some(std::env::current_exe().ok()?.with_file_name(name)).filter(|path| path.is_file())
}

/// Has `program` verify `files` with the options in `demands`, and confirms that it accepted exactly
/// what `drafts` claim, in order. An exit code alone establishes nothing.
pub(super) fn confirm(
    program: &Path,
    limits: &Limits,
    demands: &[String],
    files: &[&Path],
    drafts: &[Draft],
) -> Result<Vec<Accepted>, Error> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let claims: Vec<Claim> = drafts.iter().map(Draft::claim).collect();
    let output: Output = run(program, limits, demands, files)?;
    // Output that is no report confirms nothing, and nor does an empty report.
    let report: CheckerReport = serde_json::from_slice(&output.stdout).unwrap_or_default();
    if !output.status.success() {
        return Err(failure(&output, &report, &claims));
    }
    if report.schema != SCHEMA || !report.ok || report.results.len() != claims.len() {
        let why = "the checker exited with 0 but did not report on each certificate";
        return Err(Error::Refuted(why.into()));
    }
    report.results.into_iter().zip(&claims).map(|(entry, claim)| accepted(entry, claim)).collect()
}

fn accepted(entry: Entry, claim: &Claim) -> Result<Accepted, Error> {
    match entry {
        Entry::Accepted(said) if said.is_of(claim) => Ok(Accepted {
            path: said.file,
            bytes: None,
            claim: said.claim,
            answer: claim.answer,
            minimal: said.minimal,
            facts: said.facts,
        }),
        Entry::Accepted(_) | Entry::Rejected { .. } => {
            let name: String = claim.file_name();
            Err(Error::Refuted(format!("the checker did not confirm what {name} claims")))
        }
    }
}

fn run(
    program: &Path,
    limits: &Limits,
    demands: &[String],
    files: &[&Path],
) -> Result<Output, Error> {
    let mut command = Command::new(program);
    if std::env::current_exe().is_ok_and(|this| this == program) {
        command.arg(AS_CHECKER);
    }
    // The checker has no unsafe code with which to ask for huge pages, so glibc is asked to.
    let is_large = |file: &&Path| file.metadata().is_ok_and(|about| about.len() > LARGE_FILE_BYTES);
    if files.iter().any(is_large) && std::env::var_os("GLIBC_TUNABLES").is_none() {
        command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    }
    command.args(["--json", "-", "--jobs", &limits.jobs.max(1).to_string()]);
    let mut limits: Limits = limits.clone();
    let mut defaults = Limits::default();
    for ((flag, value), (_, default)) in limits.flags().into_iter().zip(defaults.flags()) {
        if value != default {
            command.args([flag, &value.to_string()]);
        }
    }
    command.args(demands).arg("--").args(files).stdin(Stdio::null());
    output(&mut command).map_err(|error| {
        Error::Invalid(escape(&format!("cannot run the checker {}: {error}", program.display())))
    })?
}

/// The checker's output, or [`Error::Stopped`] if it had to be ended for the job's limits.
fn output(checker: &mut Command) -> std::io::Result<Result<Output, Error>> {
    allowance::set_handing_in(true);
    let mut watch: Watch = allowance::for_handing_in();
    if let Some(end) = watch.deadline.filter(|&end| end <= Instant::now()) {
        watch.deadline = Some(end + LAST_CHANCE);
    }
    Ok(match child::output(checker.env(STOP_WITH_PARENT, "1"), watch)? {
        Ending::Exited(output) => Ok(output),
        Ending::Stopped(reason) => Err(Error::Stopped(format!("{reason} while the checker ran"))),
    })
}

/// The error for a checker that did not exit with 0.
fn failure(output: &Output, report: &CheckerReport, claims: &[Claim]) -> Error {
    if let Some(cause) = stopping_signal(output.status) {
        return Error::Stopped(cause.into());
    }
    let why: String = escape(&reasons(output, report, claims).join("; "));
    match output.status.code() {
        None if why.contains("memory allocation") => {
            Error::Stopped("the checker ran out of memory".into())
        }
        Some(REACHED_LIMIT) => {
            Error::Stopped(format!("the checker reached a limit (see --limit): {why}"))
        }
        None | Some(PANICKED) => Error::Refuted(format!("the checker crashed: {why}")),
        // A loader or a wrapper that fails may have this code too. It complains, with no report.
        Some(REJECTED) if report.schema == SCHEMA || output.stderr.is_empty() => {
            Error::Refuted(format!("the checker rejected the evidence: {why}"))
        }
        Some(_) => Error::Invalid(format!("the checker could not run: {why}")),
    }
}

/// All that the checker said of why it failed. There is at least one reason.
fn reasons(output: &Output, report: &CheckerReport, claims: &[Claim]) -> Vec<String> {
    let mut reasons: Vec<String> = Vec::new();
    for (entry, claim) in report.results.iter().zip(claims) {
        if let Entry::Rejected { file, reason } = entry {
            // A temporary name means nothing to the user.
            let name = if file.ends_with(".tmp") { claim.file_name() } else { file.clone() };
            reasons.push(format!("{name}: {reason}"));
        }
    }
    // What is demanded and missing comes after the certificates.
    for entry in report.results.iter().skip(claims.len()) {
        if let Entry::Rejected { reason, .. } = entry {
            reasons.push(reason.clone());
        }
    }
    let complaints = String::from_utf8_lossy(&output.stderr);
    reasons.extend(complaints.lines().take(MOST_ERROR_LINES).map(String::from));
    if reasons.is_empty() {
        reasons.push(output.status.to_string());
    }
    reasons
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
