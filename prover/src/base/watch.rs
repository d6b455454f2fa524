//! The reasons to stop a search early: a deadline, a memory limit or an interrupt.
//!
//! A search [checks](Watch::check) its watch wherever it can stop and keep what it has. In between
//! it may be long in the checker's code, which knows only of a [lookout]. Stopping there loses the
//! piece of work that is under way, so a lookout says stop only once the search is *overdue*.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use murphy_checker::base::lookout::{self, Lookout};

use super::allowance::{self, Moment};
use super::{memory, progress};
use crate::Error;

/// Why work stopped.
pub const INTERRUPTED: &str = "interrupted";
/// Why work stopped.
pub const OUT_OF_TIME: &str = "the time limit was reached";
/// Why work stopped.
pub const OUT_OF_MEMORY: &str = "the memory limit was reached";

/// Work is overdue this long after its deadline or an interrupt.
const GRACE: Duration = Duration::from_millis(400);
/// Reading the memory in use opens a file, so a thread does it at most this often.
const BETWEEN_READINGS: Duration = Duration::from_micros(500);

static FIRST_INTERRUPT: Moment = Moment::never();

thread_local! {
    static LAST_READING: Cell<Option<(Instant, u64)>> = const { Cell::new(None) };
}

/// Makes every watch in the process say stop. Gives the time since it was first called.
pub fn interrupt() -> Duration {
    let first: Instant = FIRST_INTERRUPT.get().unwrap_or_else(Instant::now);
    FIRST_INTERRUPT.set(Some(first));
    first.elapsed()
}

/// The outer limits of one job. The default has none but an interrupt.
#[derive(Clone, Copy, Debug, Default)]
pub struct Watch {
    /// When the job must end.
    pub deadline: Option<Instant>,
    /// The most resident bytes that the process may hold.
    pub memory: Option<u64>,
}

impl Watch {
    /// A watch whose time starts now, and ends with the program's [`allowance`] at the latest.
    /// Without `memory` it has the default limit.
    pub fn new(timeout: Option<Duration>, memory: Option<u64>) -> Self {
        let own = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let deadline = own.into_iter().chain(allowance::for_work().deadline).min();
        Self { deadline, memory: memory.or_else(memory::default_limit) }
    }

    /// Fails with the reason to stop, if there is one.
    pub fn check(&self) -> Result<(), Error> {
        let reason = FIRST_INTERRUPT.get().map(|_| INTERRUPTED).or_else(|| self.limit_reached());
        reason.map_or(Ok(()), |reason| Err(Error::Stopped(reason.into())))
    }

    /// Why the work is overdue, if it is. An interrupt does not end the handing in of results.
    pub fn overdue(&self, is_handing_in: bool) -> Option<&'static str> {
        if is_handing_in {
            let memory = self.memory.map(|limit| limit.midpoint(memory::ceiling(limit)));
            return Self { memory, ..allowance::for_handing_in() }.limit_reached();
        }
        if FIRST_INTERRUPT.get().is_some_and(|first| first.elapsed() > GRACE) {
            return Some(INTERRUPTED);
        }
        let deadline = self.deadline.and_then(|deadline| deadline.checked_add(GRACE));
        Self { deadline, memory: self.memory }.limit_reached()
    }

    /// The result of `work`, in which the checker's code gives a limit once it is overdue.
    pub fn during<R>(self, work: impl FnOnce() -> R) -> R {
        lookout::during(Some(lookout_for(move || self.overdue(false))), work)
    }

    /// The same for work that only adds to a result, and so may begin after the deadline. It then
    /// has a moment, and no more.
    pub fn during_extras<R>(self, work: impl FnOnce() -> R) -> R {
        let now = Instant::now();
        let end = FIRST_INTERRUPT.get().or(self.deadline);
        let watch = Self { deadline: end.and_then(|end| end.max(now).checked_add(GRACE)), ..self };
        lookout::during(Some(lookout_for(move || watch.limit_reached())), work)
    }

    /// Gives freed memory back to the system, if enough is held for that to matter.
    pub fn tidy(&self) {
        if self.is_memory_scarce() {
            memory::release_freed();
        }
    }

    /// Whether over a quarter of the memory is in use.
    pub fn is_memory_scarce(&self) -> bool {
        self.memory.is_some_and(|limit| memory::resident_bytes() > limit / 4)
    }

    fn limit_reached(&self) -> Option<&'static str> {
        progress::pulse();
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            return Some(OUT_OF_TIME);
        }
        self.memory.filter(|&limit| holds_more_than(limit, now)).map(|_| OUT_OF_MEMORY)
    }
}

/// A lookout that gives whatever `reason` does.
pub fn lookout_for(reason: impl Fn() -> Option<&'static str> + Send + Sync + 'static) -> Lookout {
    Arc::new(move || reason().map(String::from))
}

fn holds_more_than(limit: u64, now: Instant) -> bool {
    let is_known_below =
        |(then, bytes): (Instant, u64)| now - then < BETWEEN_READINGS && bytes <= limit;
    if LAST_READING.get().is_some_and(is_known_below) {
        return false;
    }
    let bytes: u64 = memory::resident_bytes();
    LAST_READING.set(Some((now, bytes)));
    bytes > limit
}
