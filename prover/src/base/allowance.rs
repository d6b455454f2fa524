//! The time and memory of the job that the `murphy` program is running.
//!
//! A job *works* until its deadline. It may then *hand in* what it has, by writing out its proofs,
//! running the checker and reporting, for as long again as its time-out, or for five seconds if
//! that is longer. The memory limit holds throughout.
//!
//! Only the program grants an allowance. Under the libraries there is none, and a call is held only
//! by its own [`Watch`]. All the state is in atomics, since a signal's handler reads it.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::memory;
use super::watch::Watch;

const LEAST_TIME_TO_HAND_IN: Duration = Duration::from_secs(5);

static DEADLINE: Moment = Moment::never();
/// When the time for handing in is over.
static END: Moment = Moment::never();
/// It is 0 where there is no limit.
static MEMORY: AtomicU64 = AtomicU64::new(0);
static IS_HANDING_IN: AtomicBool = AtomicBool::new(false);

/// An instant, or none, that is shared without a lock.
pub struct Moment(AtomicU64);

/// Moments are nanoseconds since this.
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

impl Moment {
    /// No instant.
    pub const fn never() -> Self {
        Self(AtomicU64::new(u64::MAX))
    }

    /// Replaces it. An instant that is centuries away counts as none.
    pub fn set(&self, instant: Option<Instant>) {
        let epoch: Instant = *EPOCH;
        let since = instant.and_then(|instant| (instant - epoch).as_nanos().try_into().ok());
        self.0.store(since.unwrap_or(u64::MAX), Relaxed);
    }

    /// The instant.
    pub fn get(&self) -> Option<Instant> {
        let since = Some(self.0.load(Relaxed)).filter(|&since| since != u64::MAX)?;
        EPOCH.checked_add(Duration::from_nanos(since))
    }
}

/// Begins a job. Without `memory` it has the default limit.
pub fn grant(timeout: Option<Duration>, memory: Option<u64>) {
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let to_hand_in: Duration = timeout.unwrap_or_default().max(LEAST_TIME_TO_HAND_IN);
    DEADLINE.set(deadline);
    END.set(deadline.and_then(|deadline| deadline.checked_add(to_hand_in)));
    MEMORY.store(memory.or_else(memory::default_limit).unwrap_or(0), Relaxed);
    set_handing_in(false);
}

/// Moves half of the time for handing in to the work, for a job that first checks its journal.
pub fn lend_time_to_resume() {
    if let (Some(deadline), Some(end)) = (DEADLINE.get(), END.get()) {
        DEADLINE.set(Some(deadline + (end - deadline) / 2));
    }
}

/// Says whether the job is now handing in what it has, or working on.
pub fn set_handing_in(is_handing_in: bool) {
    IS_HANDING_IN.store(is_handing_in, Relaxed);
}

/// Whether it is.
pub fn is_handing_in() -> bool {
    IS_HANDING_IN.load(Relaxed)
}

/// The limits on the job's work.
pub fn for_work() -> Watch {
    Watch { deadline: DEADLINE.get(), memory: Some(MEMORY.load(Relaxed)).filter(|&most| most > 0) }
}

/// The limits on handing in.
pub fn for_handing_in() -> Watch {
    Watch { deadline: END.get(), ..for_work() }
}

/// The limits on what the job is doing now.
pub fn current() -> Watch {
    if is_handing_in() { for_handing_in() } else { for_work() }
}
