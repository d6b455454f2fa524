//! What to ask about a circuit, and what may be spent on it.

use std::time::Duration;

use murphy_checker::Limits;

/// The properties and the budgets. Start from the default and set fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The properties that [`check`](super::check) decides, each by its position, as in `b0`, or by
    /// its symbol. By default the list is empty, which means all of them.
    pub properties: Vec<String>,
    /// The time for finding the evidence, by default unlimited. Verifying it is outside that.
    pub timeout: Option<Duration>,
    /// The most bytes that the whole process may hold in that time, the caller's own included.
    pub memory: Option<u64>,
    /// The number of threads, by default one for each core.
    pub jobs: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { properties: Vec::new(), timeout: None, memory: None, jobs: Limits::default().jobs }
    }
}
