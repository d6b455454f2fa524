//! Counted work, which stands in for time wherever a result must not depend on the clock.
//!
//! A unit of work takes 10 to 40 ns. Long work counts its units, and every so often *polls*: it asks
//! its caller whether to go on. So polls fall at the same points of the work on every run.

use std::cell::Cell;

use crate::Error;

/// The work that is called a millisecond.
pub const MILLISECOND: u64 = 100_000;
/// The work that is called a second.
pub const SECOND: u64 = 1_000 * MILLISECOND;

/// Is told the work done since its last call. Its error ends the work.
pub type Poll<'a> = &'a mut dyn FnMut(u64) -> Result<(), Error>;

/// Counts work, and says when it is time to poll.
#[derive(Debug)]
pub struct WorkMeter {
    total: Cell<u64>,
    /// The total at the last poll.
    polled_at: Cell<u64>,
    /// The total at which the next poll is due.
    due_at: Cell<u64>,
    interval: u64,
}

impl WorkMeter {
    /// A meter on which a poll is due whenever `interval` work has been done since the last.
    pub fn new(interval: u64) -> Self {
        Self { total: Cell::new(0), polled_at: Cell::new(0), due_at: Cell::new(interval), interval }
    }

    /// All the work so far.
    pub fn total(&self) -> u64 {
        self.total.get()
    }

    /// Counts `work`.
    #[inline]
    pub fn add(&self, work: u64) {
        self.total.set(self.total.get() + work);
    }

    /// Whether it is time to poll.
    #[inline]
    pub fn is_due(&self) -> bool {
        self.total.get() >= self.due_at.get()
    }

    /// Notes a poll, and gives the work since the last one.
    pub fn begin_poll(&self) -> u64 {
        let total = self.total.get();
        self.due_at.set(total + self.interval);
        total - self.polled_at.replace(total)
    }

    /// Makes the next poll due at this total, if that is sooner.
    pub fn poll_by(&self, total: u64) {
        self.due_at.set(self.due_at.get().min(total));
    }

    /// Counts `work` and, if it is time to, calls `poll` with the work since the last poll.
    #[inline]
    pub fn spend<E>(&self, work: u64, poll: impl FnOnce(u64) -> Result<(), E>) -> Result<(), E> {
        self.add(work);
        if self.is_due() { poll(self.begin_poll()) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::WorkMeter;

    #[test]
    fn a_poll_is_told_all_the_work_since_the_last() {
        let meter = WorkMeter::new(10);
        let polls = [4, 5, 3, 9, 1].map(|work| meter.spend(work, Err).err());
        assert_eq!(polls, [None, None, Some(12), None, Some(10)]);
        assert_eq!(meter.total(), 22);
    }

    #[test]
    fn a_poll_can_be_brought_forward_but_not_put_off() {
        let meter = WorkMeter::new(10);
        meter.poll_by(3);
        meter.poll_by(50);
        assert_eq!(meter.spend(3, Err), Err(3));
    }
}
