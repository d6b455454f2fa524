//! Ending a check from outside it, as at a time-out.
//!
//! A thread may have a *lookout*, which every meter on it asks now and then whether to go on. A
//! lookout can only end work with a limit, so soundness does not rest on it. This is the one place
//! outside `cli` that reads the clock.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use murphy_formats::{Error, Result};

/// Gives the reason to stop, once there is one.
pub type Lookout = Arc<dyn Fn() -> Option<String> + Send + Sync>;

thread_local! {
    static CURRENT: RefCell<Option<Lookout>> = const { RefCell::new(None) };
}

/// A lookout that says stop once `timeout` has passed, counted from now.
pub fn after(timeout: Duration) -> Lookout {
    let started = Instant::now();
    Arc::new(move || (started.elapsed() >= timeout).then(|| "the time is up (--timeout)".into()))
}

/// This thread's lookout.
pub fn current() -> Option<Lookout> {
    CURRENT.with_borrow(Clone::clone)
}

/// Gives this thread another lookout, and returns the one that it had.
pub fn replace(lookout: Option<Lookout>) -> Option<Lookout> {
    CURRENT.replace(lookout)
}

/// The result of `work`, during which `lookout` takes the place of this thread's own.
pub fn during<R>(lookout: Option<Lookout>, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Lookout>);
    impl Drop for Restore {
        fn drop(&mut self) {
            replace(self.0.take());
        }
    }
    let _restore = Restore(replace(lookout));
    work()
}

/// Stops with a limit if this thread's lookout says so.
pub fn ask() -> Result {
    match current().and_then(|lookout| lookout()) {
        Some(reason) => Err(Error::Limit(reason)),
        None => Ok(()),
    }
}
