//! The meter, which keeps a check within its [`Limits`].
//!
//! A few bytes of evidence can ask for any amount of computing, so each loop and table that they
//! drive is charged. A unit of work is about one step of the interpreter, and an item is 32 bytes.
//! Each stage of a check has a meter of its own, so the whole takes a small multiple of a limit.
//!
//! Soundness does not rest on this. A meter can only end a check with a limit, which establishes
//! nothing, so an auditor may skip every charge and every `costs` module.

use std::cell::Cell;

use murphy_formats::{Result, within};

use super::lookout;
use crate::Limits;

/// The bytes in an item.
pub const ITEM_BYTES: usize = 32;

/// However high the limit on items, this one keeps the numbers of things within 31 bits.
const MOST_ITEMS: u64 = 1 << 28;

/// The work between two questions to the lookout. It takes well under a millisecond.
const WORK_BETWEEN_LOOKS: u64 = 1 << 14;

/// The growth of a table between two such questions.
const BYTES_BETWEEN_LOOKS: usize = 1 << 20;

/// The sum of some costs. One that is too large to count is past every limit.
pub fn total(costs: impl IntoIterator<Item = usize>) -> usize {
    costs.into_iter().fold(0, usize::saturating_add)
}

/// The work and the memory that one stage of a check has used.
#[derive(Clone, Debug, Default)]
pub struct Meter {
    work: Cell<u64>,
    bytes: Cell<usize>,
    max_work: u64,
    max_items: u64,
    /// Work below this is within the limit, and it is not yet time to ask the lookout.
    unchecked_work: Cell<u64>,
    /// The same for memory.
    unchecked_bytes: Cell<usize>,
}

impl Meter {
    /// A meter on which nothing is used.
    pub fn new(limits: &Limits) -> Self {
        Self { max_work: limits.work, max_items: limits.items.min(MOST_ITEMS), ..Self::default() }
    }

    /// The units of work so far.
    #[inline]
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// Counts work, and leaves it to the next [`spend`](Self::spend) to check the total.
    #[inline]
    pub fn count(&self, work: usize) {
        self.work.set(self.work.get().saturating_add(work as u64));
    }

    /// Counts work, and checks the total.
    #[inline]
    pub fn spend(&self, work: usize) -> Result {
        self.count(work);
        if self.work.get() < self.unchecked_work.get() { Ok(()) } else { self.check_work() }
    }

    #[cold]
    #[inline]
    fn check_work(&self) -> Result {
        self.look()?;
        within(self.work.get(), self.max_work, "units of work (--max-work)")
    }

    /// Counts work that has a limit of its own. Only the lookout can make this fail.
    #[inline]
    pub fn count_and_look(&self, work: usize) -> Result {
        self.count(work);
        if self.work.get() < self.unchecked_work.get() { Ok(()) } else { self.look() }
    }

    #[cold]
    fn look(&self) -> Result {
        lookout::ask()?;
        let next_look = self.work.get().saturating_add(WORK_BETWEEN_LOOKS);
        self.unchecked_work.set(next_look.min(self.max_work));
        Ok(())
    }

    /// The memory that is kept so far.
    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// Counts memory that is kept, and leaves it to the next [`hold`](Self::hold) to check the total.
    #[inline]
    pub fn count_bytes(&self, bytes: usize) {
        self.bytes.set(self.bytes.get().saturating_add(bytes));
    }

    /// Counts memory that is kept, and checks the total.
    #[inline]
    pub fn hold(&self, bytes: usize) -> Result {
        self.count_bytes(bytes);
        self.borrow(0)
    }

    /// Checks that there is room for memory that will be given back.
    #[inline]
    pub fn borrow(&self, bytes: usize) -> Result {
        let bytes = self.bytes.get().saturating_add(bytes);
        if bytes < self.unchecked_bytes.get() { Ok(()) } else { self.check_bytes(bytes) }
    }

    #[cold]
    fn check_bytes(&self, bytes: usize) -> Result {
        within(bytes / ITEM_BYTES, self.max_items, "items (--max-items)")?;
        lookout::ask()?;
        let most = (self.max_items as usize).saturating_mul(ITEM_BYTES);
        self.unchecked_bytes.set(bytes.saturating_add(BYTES_BETWEEN_LOOKS).min(most));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use murphy_formats::{Error, Result};

    use super::{Limits, Meter, lookout};

    #[test]
    fn a_meter_that_is_under_way_asks_the_lookout_as_work_or_memory_grows() {
        let charges: [fn(&Meter, usize) -> Result; 3] =
            [Meter::spend, Meter::count_and_look, Meter::hold];
        for charge in charges {
            let meter = Meter::new(&Limits::default());
            assert_eq!(charge(&meter, 1), Ok(()));
            let grow = || (0..2_000).try_for_each(|_| charge(&meter, 1_000));
            let stopped = lookout::during(Some(Arc::new(|| Some("enough".into()))), grow);
            assert_eq!(stopped, Err(Error::Limit("enough".into())));
            assert_eq!(grow(), Ok(()));
        }
    }
}
