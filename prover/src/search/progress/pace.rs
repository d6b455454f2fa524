//! Looking at the limits on time and memory every so often.

use crate::Error;
use crate::base::meter::{MILLISECOND, WorkMeter};
use crate::base::watch::Watch;

/// One thread's count of the states and steps that it has gone through.
pub struct Pace {
    meter: WorkMeter,
    watch: Watch,
}

impl Pace {
    pub fn new(watch: Watch) -> Self {
        Self { meter: WorkMeter::new(MILLISECOND), watch }
    }

    /// Counts so many, and fails if it is time to stop.
    #[inline]
    pub fn spend(&self, count: usize) -> Result<(), Error> {
        self.meter.spend(count as u64, |_| self.watch.check())
    }
}
