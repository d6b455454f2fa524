//! What deciding a theory may cost.

use super::*;

/// Counts work against the limits.
pub struct Meter<'a> {
    /// The limits.
    pub limits: &'a Limits,
    /// The most variables in a circuit.
    pub variables: u64,
    /// Called every so often; its error ends the work. The prover keeps its deadlines with it.
    pub poll: &'a dyn Fn() -> Result,
    spent: Cell<u64>,
}

impl<'a> Meter<'a> {
    /// A meter on which nothing is spent.
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, variables: limits.items, poll: &|| Ok(()), spent: Cell::new(0) }
    }

    /// Counts `steps`, each about as costly as a lookup in a table.
    pub(super) fn charge(&self, steps: usize) -> Result {
        let before: u64 = self.spent.get();
        self.spent.set(before.saturating_add(4 * steps as u64));
        if before >> 16 != self.spent.get() >> 16 {
            (self.poll)()?;
        }
        within(self.spent.get(), self.limits.work, "units of work")
    }
}
