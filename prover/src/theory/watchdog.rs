//! Keeping deadlines inside the checker's code.
//!
//! The checker knows of no clock, memory limit or interrupt. It can only be stopped through a flag
//! on its meter. So one thread looks at every reason to stop, and raises the flags.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;

use murphy_checker::base::meter::StopFlag;

use crate::Error;
use crate::base::threads::pipeline;

/// How long work may go on after there is a reason to stop it.
const PERIOD: Duration = Duration::from_millis(5);

/// One piece of work that is under way.
struct Watched {
    /// Fails with the reason to stop, once there is one.
    check: Box<dyn Fn() -> Result<(), Error> + Send + Sync>,
    flag: StopFlag,
    /// Why the flag was raised.
    reason: OnceLock<Error>,
}

/// The work that is being watched. An entry lapses when its work ends.
#[derive(Default)]
pub(super) struct Watchdog(Mutex<Vec<Weak<Watched>>>);

impl Watchdog {
    /// The result of `work`, which has a watchdog for as long as it runs.
    pub fn during<R>(work: impl FnOnce(&Self) -> R) -> R {
        let watchdog = Self::default();
        let patrol = |end: Receiver<()>| {
            while end.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                watchdog.look();
            }
        };
        let patrolled = |start: &dyn Fn(Receiver<()>) -> bool| {
            // Dropping the sender ends the patrol, even if the work panics.
            let (_sender, end) = channel();
            start(end);
            work(&watchdog)
        };
        pipeline(1, patrolled, patrol)
    }

    /// The result of `work`, whose meter must have `flag`. If `check` fails meanwhile, that may end
    /// the work early, and is then the error.
    pub fn run<R>(
        &self,
        flag: &StopFlag,
        check: impl Fn() -> Result<(), Error> + Send + Sync + 'static,
        work: impl FnOnce() -> Result<R, murphy_checker::Error>,
    ) -> Result<R, Error> {
        let watched = Arc::new(Watched {
            check: Box::new(check),
            flag: flag.clone(),
            reason: OnceLock::new(),
        });
        self.entries().push(Arc::downgrade(&watched));
        work().map_err(|error| watched.reason.get().cloned().unwrap_or_else(|| error.into()))
    }

    fn look(&self) {
        let mut entries = self.entries();
        entries.retain(|entry| entry.strong_count() > 0);
        let under_way: Vec<Arc<Watched>> = entries.iter().filter_map(Weak::upgrade).collect();
        drop(entries);
        for watched in under_way {
            if let Err(reason) = (watched.check)() {
                watched.reason.get_or_init(|| reason);
                watched.flag.raise();
            }
        }
    }

    fn entries(&self) -> MutexGuard<'_, Vec<Weak<Watched>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use murphy_checker::Limits;
    use murphy_checker::base::meter::{Meter, StopFlag};

    use super::{Error, Watchdog};

    #[test]
    fn endless_work_stops_with_the_reason_of_its_check() {
        let flag = StopFlag::default();
        let meter = Meter::stoppable(&Limits::default(), &flag);
        let endless = || -> Result<(), murphy_checker::Error> {
            loop {
                meter.spend(0)?;
            }
        };
        let late = || Err(Error::Stopped("too late".into()));
        assert_eq!(Watchdog::during(|watchdog| watchdog.run(&flag, late, endless)), late());
    }
}
