//! Keeping a check within its [`Limits`].
//!
//! A few bytes of evidence can ask for any amount of computing, so each loop and table that they
//! drive is charged. A unit of work is about one step of the interpreter, and an item is 32 bytes.
//! Each stage of a check has a [`Meter`] of its own, so the whole takes a small multiple of a limit.

use super::*;

/// The most that any recursion goes deep. It is fixed, since the stack is.
pub const DEEPEST: u64 = 100_000;
/// The bytes in an item.
pub const ITEM: usize = 32;

/// What one stage has used.
#[derive(Clone, Default)]
pub struct Meter {
    work: usize,
    bytes: usize,
    max_work: u64,
    max_items: u64,
}

impl Meter {
    /// A meter at 0. However high the limit, it keeps the numbers of things within 31 bits.
    pub fn new(limits: &Limits) -> Self {
        Self { max_work: limits.work, max_items: limits.items.min(1 << 28), ..Self::default() }
    }

    /// Charges for work.
    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        within(self.work, self.max_work, "units of work (--max-work)")
    }

    /// Charges for memory that is kept.
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.borrow(0)
    }

    /// Checks that there is room for memory that will be given back.
    pub fn borrow(&self, bytes: usize) -> Result<()> {
        within(self.bytes.saturating_add(bytes) / ITEM, self.max_items, "items (--max-items)")
    }

    /// [`Numbering::number`], charged for the `items` in what is new. The next charge checks it.
    pub fn number<T>(&mut self, table: &mut Numbering<T>, thing: T, items: fn(&T) -> usize) -> u32
    where
        T: Clone + Eq + std::hash::Hash,
    {
        let (known, number) = (table.items().len(), table.number(thing));
        self.bytes += table.items().get(known).map_or(0, |new| ITEM * (5 + items(new)));
        number
    }

    /// [`Relation::image`], charged for the contents of queues that it reads and numbers.
    pub fn image(
        &mut self,
        of: &Relation,
        value: u32,
        queues: &mut Queues,
        next: &mut Vec<u32>,
    ) -> Result<()> {
        let (known, before) = (queues.items().len(), next.len());
        of.image(value, queues, next)?;
        let (Relation::Pass(..) | Relation::Replace(..)) = of else { return self.spend(1) };
        self.hold(queues.items()[known..].iter().map(|new| 5 * ITEM + 8 * new.len()).sum())?;
        self.spend(next[before..].iter().chain([&value]).map(|&at| 4 + queues[at].len()).sum())
    }
}

/// Adds `work` to the steps that the interpreter has taken, and checks the total.
pub fn spend(model: &Model, work: usize) -> Result<()> {
    model.meter.spend(work)
}
