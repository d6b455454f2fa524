//! Ending a run that overruns its limits, wherever it is.
//!
//! Searches look at their limits and stop by themselves, which keeps what they have proved. But a
//! parser, a solver or one huge allocation may not look for a long time. So a timer's signal looks
//! too, and ends the process as inconclusive once the job is well past its [`allowance`].
//!
//! That can happen in the middle of any code, even the allocator's. So the last words are prepared
//! beforehand, and the handler neither allocates nor waits for a lock.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt as _;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::exit::exit_code;
use super::output;
use crate::base::{allowance, memory, watch};
use crate::report::json::SCHEMA;
use crate::report::outcome::Outcome;

/// How long a job may overrun its time before it is ended.
const MOST_LATENESS: Duration = Duration::from_millis(1500);
/// However long the process was suspended, it has this many ticks in which to stop by itself.
const LEAST_LATE_TICKS: u32 = 15;

static LAST_WORDS: Mutex<Option<LastWords>> = Mutex::new(None);
static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
/// Whether the clock can end the run. Once a result is being written, a slow reader must not.
static KEEPS_TIME: AtomicBool = AtomicBool::new(false);
static LATE_TICKS: AtomicU32 = AtomicU32::new(0);
static IS_ENDING: AtomicBool = AtomicBool::new(false);

/// Why a run is ended.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    Time,
    Memory,
    Allocation,
    Interrupt,
}

impl Cause {
    const ALL: [Self; 4] = [Self::Time, Self::Memory, Self::Allocation, Self::Interrupt];

    fn reason(self) -> &'static str {
        match self {
            Self::Time => watch::OUT_OF_TIME,
            Self::Memory => watch::OUT_OF_MEMORY,
            Self::Allocation => "the system has no more memory to give",
            Self::Interrupt => watch::INTERRUPTED,
        }
    }
}

/// The JSON report of a run that is ended.
struct LastWords {
    /// It is `None` for standard output.
    file: Option<CString>,
    /// For each [`Cause`].
    texts: [String; 4],
}

/// The JSON report of a run that stopped with nothing to show.
pub(super) fn inconclusive(reason: &str) -> Value {
    json!({
        "schema": SCHEMA, "verdict": "inconclusive", "claim": null, "certificates": [],
        "package": null, "reachable": [], "proved_depth": null, "reason": reason,
        "resumed": null, "warnings": [], "advice": [],
    })
}

/// Starts the timer, which runs until the process ends.
pub(super) fn install() {
    IS_INSTALLED.store(true, Relaxed);
    unsafe extern "C" {
        /// `std::set_new_handler`, which has this name in every C++ library for Unix.
        #[link_name = "_ZSt15set_new_handlerPFvvE"]
        fn set_new_handler(handler: extern "C" fn()) -> Option<extern "C" fn()>;
    }
    extern "C" fn solver_has_no_memory() {
        end(Cause::Allocation);
    }
    // SAFETY: the solver's handler never returns, which C++ allows. `tick` is fit for a signal.
    let registered = unsafe {
        set_new_handler(solver_has_no_memory);
        signal_hook_registry::register(libc::SIGALRM, tick)
    };
    if registered.is_ok() {
        set_timer(memory::time_to_fill(0));
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if memory::address_space().is_some() {
        // SAFETY: this only sets an option. Each further arena would reserve 64 MiB.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 2) };
    }
}

/// Begins a job with these limits. If it is ended, `report` of the reason is written to `json`.
pub(super) fn begin(
    timeout: Option<Duration>,
    memory: Option<u64>,
    json: Option<&Path>,
    report: impl Fn(&str) -> Value,
) {
    let words = json.map(|path| LastWords {
        file: Some(path)
            .filter(|path| !output::is_standard_output(path))
            .map(|path| CString::new(path.as_os_str().as_bytes()).unwrap_or_default()),
        texts: Cause::ALL.map(|cause| format!("{:#}\n", report(cause.reason()))),
    });
    set_last_words(words);
    allowance::grant(timeout, memory);
    LATE_TICKS.store(0, Relaxed);
    KEEPS_TIME.store(true, Relaxed);
}

/// Notes that the job has its result, which only has to be written.
pub(super) fn finish() {
    KEEPS_TIME.store(false, Relaxed);
}

/// Notes that the JSON report is being written, so that no other follows it. Says whether one was
/// still owed.
pub(super) fn withdraw_report() -> bool {
    set_last_words(None).is_some()
}

fn set_last_words(words: Option<LastWords>) -> Option<LastWords> {
    LAST_WORDS.lock().map_or(None, |mut kept| std::mem::replace(&mut *kept, words))
}

/// Ends the run because an allocation has failed. It returns if this process is running no job.
pub fn allocation_failed() {
    if IS_INSTALLED.load(Relaxed) {
        end(Cause::Allocation);
    }
}

fn tick() {
    let limits = allowance::current();
    let ceiling: u64 = limits.memory.map_or(u64::MAX, memory::ceiling);
    let Some(room) = ceiling.checked_sub(memory::resident_bytes()) else { end(Cause::Memory) };

    let lateness = limits.deadline.and_then(|end| Instant::now().checked_duration_since(end));
    match lateness.filter(|_| KEEPS_TIME.load(Relaxed)) {
        None => LATE_TICKS.store(0, Relaxed),
        Some(lateness) => {
            if LATE_TICKS.fetch_add(1, Relaxed) >= LEAST_LATE_TICKS && lateness > MOST_LATENESS {
                end(Cause::Time);
            }
        }
    }
    set_timer(memory::time_to_fill(room));
}

/// Has the signal come once, after less than a second.
fn set_timer(pause: Duration) {
    let timer = libc::itimerval {
        it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 },
        it_value: libc::timeval { tv_sec: 0, tv_usec: pause.subsec_micros() as _ },
    };
    // SAFETY: the first pointer is to a whole timer, and the second may be null.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut()) };
}

/// Ends the process as inconclusive. A signal's handler may call this.
pub(super) fn end(cause: Cause) -> ! {
    // SAFETY: the set is filled before it is used. With every signal blocked, no handler can wait
    // below for the very call that it has interrupted.
    unsafe {
        let mut signals: libc::sigset_t = std::mem::zeroed();
        libc::sigfillset(&mut signals);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
    }
    while IS_ENDING.swap(true, Relaxed) {
        // Another thread is ending the process.
        std::thread::sleep(Duration::from_secs(1));
    }
    // SAFETY: this only asks about a descriptor.
    if unsafe { libc::isatty(libc::STDERR_FILENO) } == 1 {
        // The status line may be on the screen.
        write_all(libc::STDERR_FILENO, "\n");
    }
    for part in ["inconclusive: ", cause.reason(), "\n"] {
        write_all(libc::STDERR_FILENO, part);
    }
    if let Ok(words) = LAST_WORDS.try_lock()
        && let Some(LastWords { file, texts }) = &*words
    {
        // An earlier report was emptied at the start, and a stream must be added to.
        // Without `O_NONBLOCK`, a pipe that nobody reads would keep the process for ever.
        let flags = libc::O_WRONLY | libc::O_CREAT | libc::O_APPEND | libc::O_NONBLOCK;
        // SAFETY: the name ends in a zero byte.
        let open = |file: &CString| unsafe { libc::open(file.as_ptr(), flags, 0o666) };
        write_all(file.as_ref().map_or(libc::STDOUT_FILENO, open), &texts[cause as usize]);
    }
    // SAFETY: this runs no destructor and flushes nothing, so it is safe at any point.
    unsafe { libc::_exit(exit_code(Outcome::Inconclusive).into()) }
}

/// There is nowhere left to report that this failed.
fn write_all(descriptor: libc::c_int, text: &str) {
    let mut rest: &[u8] = text.as_bytes();
    while !rest.is_empty() {
        // SAFETY: the pointer and the length are those of a slice.
        match unsafe { libc::write(descriptor, rest.as_ptr().cast(), rest.len()) } {
            written @ 1.. => rest = &rest[written as usize..],
            _ => return,
        }
    }
}
