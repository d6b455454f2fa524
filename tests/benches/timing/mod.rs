//! Runs programs under caps, and measures what they and their children use.

// Each benchmark uses a part of this.
#![allow(dead_code)]

pub mod murphy;
#[path = "../../tests/support/mod.rs"]
pub mod support;

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use support::Sandbox;

/// The wall time after which any run is stopped, unless `--limit=SECONDS` gives another.
const TIME_CAP: f64 = 60.0;
/// The resident memory above which any run is stopped.
pub const MEMORY_CAP: u64 = 4 << 30;

/// A run with less CPU time than this is repeated, since start-up noise is much of it.
const BRIEF: f64 = 0.2;
const REPEATS: usize = 5;

/// What a run used, and what it printed. Times are in seconds.
#[derive(Clone, Debug)]
pub struct Run {
    /// User and system time, with that of the children that it waited for.
    pub cpu: f64,
    pub wall: f64,
    /// The peak resident bytes of the largest process.
    pub memory: u64,
    /// Whether it passed a cap, so that its figures are only lower bounds.
    pub capped: bool,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The words after `--`, or `None` when `cargo test` rather than `cargo bench` is the caller.
pub fn filters() -> Option<Vec<String>> {
    let (flags, words): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|word| word.starts_with('-'));
    flags.iter().any(|flag| flag == "--bench").then_some(words)
}

/// The wall time after which any run is stopped.
pub fn time_cap() -> f64 {
    let given = std::env::args().find_map(|word| Some(word.strip_prefix("--limit")?.to_owned()));
    let Some(given) = given else { return TIME_CAP };
    let seconds: Option<f64> = given.strip_prefix('=').and_then(|number| number.parse().ok());
    seconds.filter(|&seconds| seconds > 0.0).expect("the option is --limit=SECONDS, above 0")
}

/// A scratch folder whose programs are those in the folder `MURPHY_PROGRAMS`, if that is set.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let Some(folder) = std::env::var_os("MURPHY_PROGRAMS") else { return sandbox };
    for name in ["murphy", "murphy-check"] {
        let program = Path::new(&folder).join(name).canonicalize();
        let program = program.unwrap_or_else(|error| panic!("{name} in {folder:?}: {error}"));
        let link = sandbox.path("bin").join(name);
        std::fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(program, link).unwrap();
    }
    sandbox
}

/// One run of the command that `prepare` gives or, if that is brief, the median of several.
pub fn measure(seconds: f64, mut prepare: impl FnMut() -> Command) -> Run {
    let mut runs: Vec<Run> = vec![run(prepare(), seconds, None)];
    if runs[0].cpu < BRIEF && !runs[0].capped {
        runs.extend((1..REPEATS).map(|_| run(prepare(), seconds, None)));
    }
    runs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
    let median: Run = runs.swap_remove(runs.len() / 2);
    let [cpu, wall, memory] = median.cells();
    eprintln!("    {cpu} CPU s, {wall} s, {memory} MiB");
    median
}

/// One run, which is stopped as soon as `text` is on its standard error. That is not a cap.
pub fn measure_until(text: &'static str, command: Command) -> Run {
    run(command, time_cap(), Some(text))
}

#[expect(clippy::zombie_processes, reason = "wait4 reaps the child, to get its usage")]
fn run(mut command: Command, seconds: f64, until: Option<&'static str>) -> Run {
    let (stdout, stderr) = (tempfile::tempfile().unwrap(), tempfile::tempfile().unwrap());
    command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    // In a group of its own, so that a cap stops its children too.
    command.stdin(Stdio::null()).process_group(0);
    let start = Instant::now();
    let child = command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let process = child.id() as libc::pid_t;
    let (ended, has_ended) = mpsc::channel::<()>();
    let watched: File = stderr.try_clone().unwrap();
    let guard = std::thread::spawn(move || {
        while has_ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
            let capped: bool =
                start.elapsed().as_secs_f64() > seconds || resident_bytes(process) > MEMORY_CAP;
            if capped || until.is_some_and(|text| contents(&watched).contains(text)) {
                // SAFETY: `kill` takes no pointer.
                unsafe { libc::kill(-process, libc::SIGKILL) };
                return capped;
            }
        }
        false
    });
    let mut status: libc::c_int = 0;
    // SAFETY: `rusage` is plain integers, and both pointers are to live locals.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    assert_eq!(unsafe { libc::wait4(process, &mut status, 0, &mut usage) }, process);
    let wall: f64 = start.elapsed().as_secs_f64();
    drop(ended);
    let in_seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let memory: u64 = usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 };
    Run {
        cpu: in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime),
        wall,
        memory,
        capped: guard.join().unwrap() || memory > MEMORY_CAP,
        code: libc::WIFEXITED(status).then(|| libc::WEXITSTATUS(status)),
        stdout: contents(&stdout),
        stderr: contents(&stderr),
    }
}

/// Gives 0 where there is no `/proc`; the cap is then applied only to the peak, afterwards.
fn resident_bytes(process: libc::pid_t) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok()).unwrap_or(0) * 1024
}

/// Leaves the file's position alone, since a running child shares it.
fn contents(file: &File) -> String {
    let mut bytes: Vec<u8> = vec![0; file.metadata().unwrap().len() as usize];
    file.read_exact_at(&mut bytes, 0).unwrap();
    String::from_utf8_lossy(&bytes).into()
}

impl Run {
    /// The cells for CPU time, wall time and peak memory.
    pub fn cells(&self) -> [String; 3] {
        let mark: &str = if self.capped { "> " } else { "" };
        [figure(self.cpu), figure(self.wall), figure(self.memory as f64 / f64::from(1 << 20))]
            .map(|cell| format!("{mark}{cell}"))
    }
}

/// A number to about three significant digits.
pub fn figure(number: f64) -> String {
    let decimals: usize = [100.0, 10.0, 1.0].iter().filter(|&&limit| number < limit).count();
    format!("{number:.decimals$}")
}

/// Prints a Markdown table under a heading, unless it has no rows.
pub fn print_table(heading: &str, columns: &[&str], rows: &[Vec<String>]) {
    if rows.is_empty() {
        return;
    }
    println!("### {heading}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
    rows.iter().for_each(|row| println!("| {} |", row.join(" | ")));
    println!();
}
