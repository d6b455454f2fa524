//! Running drat-trim. It is linked into this program, so that an installed `murphy` works alone. It
//! calls `exit` and can crash, so it runs in a child process of this program.

use std::ffi::{CString, OsString, c_char, c_int};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::Error;
use crate::base::child::Tethered;
use crate::base::memory;
use crate::base::watch::{OUT_OF_MEMORY, Watch};

/// As the first argument, makes this program behave as drat-trim.
pub const AS_DRAT_TRIM: &str = "--as-drat-trim";

unsafe extern "C" {
    /// drat-trim's `main`, which the build script renames.
    fn murphy_drat_trim(count: c_int, arguments: *const *const c_char) -> c_int;
}

/// Runs drat-trim in this process and gives its exit code, unless it ends the process itself.
pub fn run(arguments: impl Iterator<Item = OsString>) -> u8 {
    let arguments: Vec<CString> =
        arguments.map(|word| CString::new(word.into_encoded_bytes()).unwrap_or_default()).collect();
    let mut pointers: Vec<*const c_char> = arguments.iter().map(|word| word.as_ptr()).collect();
    pointers.push(std::ptr::null());
    // SAFETY: the arguments are as C's `main` expects them, and outlive the call.
    u8::from(unsafe { murphy_drat_trim(arguments.len() as c_int, pointers.as_ptr()) } != 0)
}

/// drat-trim's files, in a temporary folder that is removed with this.
pub(super) struct Workspace {
    pub cnf: PathBuf,
    pub drat: PathBuf,
    pub lrat: PathBuf,
    log: PathBuf,
    _folder: TempDir,
}

impl Workspace {
    pub fn new() -> Result<Self, Error> {
        let folder = TempDir::with_prefix("murphy-import-")
            .map_err(|error| Error::io(&std::env::temp_dir(), &error))?;
        let [cnf, drat, lrat, log] =
            ["cnf", "drat", "lrat", "log"].map(|name| folder.path().join(name));
        Ok(Self { cnf, drat, lrat, log, _folder: folder })
    }
}

/// What drat-trim says of a proof.
pub(super) enum Conversion {
    /// It wrote LRAT.
    Converted,
    /// Unit propagation finds no conflict after the last step.
    NoConflict,
    /// A lemma is not redundant. It is at this position, not counting deletions that were ignored,
    /// or else it is the first that unit propagation falsifies.
    BadLemma(Option<u64>),
}

/// Has the drat-trim in `program`, which is a `murphy`, convert the workspace's proof.
pub(super) fn convert(
    program: &Path,
    workspace: &Workspace,
    watch: Watch,
) -> Result<Conversion, Error> {
    let failed = |error: std::io::Error| Error::Invalid(format!("cannot run drat-trim: {error}"));
    let log = File::create(&workspace.log).map_err(failed)?;
    let mut command = Command::new(program);
    command
        .arg(AS_DRAT_TRIM)
        .args([&workspace.cnf, &workspace.drat])
        // No warnings, and binary output.
        .args(["-w", "-C", "-L"])
        .arg(&workspace.lrat)
        // Its accesses are scattered, so huge pages make it faster where glibc has them.
        .env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
        .stdin(Stdio::null())
        .stderr(log.try_clone().map_err(failed)?)
        .stdout(log);
    let status = wait(Tethered::spawn(&mut command).map_err(failed)?, watch)?;
    // Ctrl-C reaches the child too, and must not be reported as its crash.
    watch.check()?;
    let log: Vec<u8> = std::fs::read(&workspace.log).map_err(failed)?;
    let log = String::from_utf8_lossy(&log);
    let position = log.split_once("c failed at proof line ").map(|(_, rest)| rest);
    if status.success() && log.contains("s VERIFIED") {
        Ok(Conversion::Converted)
    } else if log.contains("c ERROR: no conflict") {
        Ok(Conversion::NoConflict)
    } else if position.is_some() || log.contains("c conflict claimed, but not detected") {
        Ok(Conversion::BadLemma(position.and_then(|rest| rest.split(' ').next()?.parse().ok())))
    } else {
        let last: &str = log.lines().last().unwrap_or("it printed nothing");
        Err(Error::Stopped(format!("drat-trim stopped without an answer ({status}): {last}")))
    }
}

fn wait(mut child: Tethered, watch: Watch) -> Result<ExitStatus, Error> {
    let mut pause = Duration::from_micros(500);
    loop {
        let ended = child.try_wait().map_err(|error| Error::Stopped(error.to_string()))?;
        if let Some(status) = ended {
            return Ok(status);
        }
        watch.check()?;
        let room = watch.memory.unwrap_or(u64::MAX).checked_sub(child.joint_bytes());
        let room: u64 = room.ok_or_else(|| Error::Stopped(OUT_OF_MEMORY.into()))?;
        std::thread::sleep(pause.min(memory::time_to_fill(room)));
        pause = (pause * 9 / 8).min(Duration::from_millis(20));
    }
}
