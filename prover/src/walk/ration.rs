//! A fixed amount of counted work, for a look at a model whose result must be the same on every run.

use murphy_checker::Error;
use murphy_checker::base::lookout;
use murphy_checker::semantics::mph::Model;

use crate::base::meter::MILLISECOND;

/// Counts work, the interpreter's included, and fails once there has been too much, or the thread's
/// lookout says stop.
pub struct Ration<'m> {
    model: &'m Model,
    /// The work done, apart from the interpreter's.
    work: u64,
    /// The value of [`spent`](Self::spent) past which a charge fails.
    pub limit: u64,
    /// The value of `spent` at which the lookout is next asked.
    next_look: u64,
}

impl<'m> Ration<'m> {
    /// One that allows nothing yet.
    pub fn new(model: &'m Model) -> Self {
        Self { model, work: 0, limit: 0, next_look: 0 }
    }

    /// The work so far. Only the difference between two readings has a meaning.
    pub fn spent(&self) -> u64 {
        // The interpreter's steps are charged by the size of code, much of which is not run.
        self.work + self.model.meter.work() / 2
    }

    /// Allows this much from now on, in place of whatever was left.
    pub fn grant(&mut self, work: u64) {
        self.limit = self.spent() + work;
    }

    /// Whether this much is left.
    pub fn covers(&self, work: u64) -> bool {
        self.spent().saturating_add(work) <= self.limit
    }

    /// Counts work that is already done.
    pub fn add(&mut self, work: u64) {
        self.work += work;
    }

    /// Counts work, and fails if it is time to stop.
    pub fn charge(&mut self, work: u64) -> Result<(), Error> {
        self.add(work);
        let spent: u64 = self.spent();
        if spent > self.limit {
            return Err(Error::Limit("the ration is spent".into()));
        }
        if spent >= self.next_look {
            lookout::ask()?;
            self.next_look = spent + MILLISECOND;
        }
        Ok(())
    }
}
