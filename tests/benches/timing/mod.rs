//! Runs programs under caps, and measures what they and their children use.

// Each benchmark uses a part of this.
#![allow(dead_code)]

pub mod murphy;
#[path = "../../tests/support/mod.rs"]
pub mod support;

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// The wall time after which any run is stopped.
pub const TIME_CAP: f64 = 60.0;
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

/// One run of the command that `prepare` gives or, if that is brief, the median of several.
pub fn measure(seconds: f64, mut prepare: impl FnMut() -> Command) -> Run {
    let mut runs: Vec<Run> = vec![run(prepare(), seconds)];
    if runs[0].cpu < BRIEF && !runs[0].capped {
        runs.extend((1..REPEATS).map(|_| run(prepare(), seconds)));
    }
    runs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
    runs.swap_remove(runs.len() / 2)
}

#[expect(clippy::zombie_processes, reason = "wait4 reaps the child, to get its usage")]
fn run(mut command: Command, seconds: f64) -> Run {
    let (stdout, stderr) = (tempfile::tempfile().unwrap(), tempfile::tempfile().unwrap());
    command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    // In a group of its own, so that a cap stops its children too.
    command.stdin(Stdio::null()).process_group(0);
    let start = Instant::now();
    let child = command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let process = child.id() as libc::pid_t;
    let (ended, has_ended) = mpsc::channel::<()>();
    let guard = std::thread::spawn(move || {
        while has_ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
            if start.elapsed().as_secs_f64() > seconds || resident_bytes(process) > MEMORY_CAP {
                // SAFETY: `kill` takes no pointer.
                unsafe { libc::kill(-process, libc::SIGKILL) };
                return true;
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
        stdout: contents(stdout),
        stderr: contents(stderr),
    }
}

/// Gives 0 where there is no `/proc`; the cap is then applied only to the peak, afterwards.
fn resident_bytes(process: libc::pid_t) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok()).unwrap_or(0) * 1024
}

fn contents(mut file: File) -> String {
    let mut bytes: Vec<u8> = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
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

/// The word for a target.
pub fn mark(met: bool) -> String {
    if met { "met" } else { "**missed**" }.into()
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
