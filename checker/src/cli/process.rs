//! Fitting a run to its process: the stack, the address space, the time and the parent.

use std::io::{self, Read};
use std::sync::Arc;

use crate::base::limits::Limits;
use crate::base::lookout::{self, Lookout};
use crate::base::threads::{self, Stack};

/// The address space to leave for each job: its stack, its allocator's arena and its tables.
const ADDRESS_SPACE_PER_JOB: u64 = 256 << 20;

/// `murphy` sets this variable, so that its checker stops with it even from behind a script.
pub const STOP_WITH_PARENT: &str = "MURPHY_CHECK_STOPS_WITH_PARENT";

/// Lowers the number of jobs to what `ulimit -v` has room for.
pub(super) fn fit_jobs(limits: &mut Limits) {
    if let Some(bytes) = soft_limit("Max address space") {
        let most = usize::try_from(bytes / ADDRESS_SPACE_PER_JOB).unwrap_or(usize::MAX);
        limits.jobs = limits.jobs.min(most).max(1);
    }
}

/// The result of `work`, which is a whole run and so has one time-out. This must be the main thread.
/// It does the checking itself, unless its stack is smaller than usual or unknown.
pub(super) fn run<R>(timeout: Option<Lookout>, work: impl FnOnce() -> R) -> R {
    let parent = parent().filter(|_| std::env::var_os(STOP_WITH_PARENT).is_some());
    let lookout: Lookout = Arc::new(move || {
        if parent.is_some() && parent != self::parent() {
            return Some("the program that started the checker has ended".into());
        }
        timeout.as_ref().and_then(|timeout| timeout())
    });
    let work = || lookout::during(Some(lookout), work);
    let holds = |stack: &Stack| soft_limit("Max stack size") >= Some(stack.bytes() as u64);
    match [Stack::Deep, Stack::Ordinary].into_iter().find(holds) {
        Some(stack) => threads::adopt(stack, work),
        None => work(),
    }
}

fn parent() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}

/// One of the limits that `ulimit` sets, where the system says. Unlimited is the largest number.
fn soft_limit(name: &str) -> Option<u64> {
    let table = std::fs::read_to_string("/proc/self/limits").ok()?;
    match table.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()? {
        "unlimited" => Some(u64::MAX),
        number => number.parse().ok(),
    }
}

/// A file that seems to fail once the lookout says stop. Ask the lookout before blaming the file.
pub(super) struct Timed<R>(pub R);

impl<R: Read> Read for Timed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const MOST_BYTES: usize = 1 << 20;
        lookout::ask().map_err(io::Error::other)?;
        let length = buffer.len().min(MOST_BYTES);
        self.0.read(&mut buffer[..length])
    }
}
