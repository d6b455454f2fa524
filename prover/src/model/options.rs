//! What to decide about a model, and what may be spent on it.

use std::time::Duration;

use murphy_checker::Limits;

use crate::search::Engine;

/// The properties to decide and the budgets. Start from the default and set fields.
///
/// ```
/// let mut options = murphy::model::Options::default();
/// options.properties = Some(vec!["Agreement".into()]);
/// options.timeout = Some(std::time::Duration::from_secs(120));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The properties. `None`, the default, selects all. That no step fails is always asked, and an
    /// empty list asks nothing else.
    pub properties: Option<Vec<String>>,
    /// The engine. The default races them all.
    pub engine: Engine,
    /// The time for the whole search, which by default has no limit. Verifying the certificates is
    /// outside it.
    pub timeout: Option<Duration>,
    /// The most bytes that the whole process may hold during the search, the caller's own included.
    /// The default is three quarters of the machine's memory.
    pub memory: Option<u64>,
    /// The number of threads, by default one for each core. The certificates do not depend on it.
    pub jobs: usize,
    /// Whether to look for a settled state for as long as it takes. By default that search has a
    /// limit on its work, since it need never end for a model that does not settle.
    pub until_settled: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            properties: None,
            engine: Engine::default(),
            timeout: None,
            memory: None,
            jobs: Limits::default().jobs,
            until_settled: false,
        }
    }
}
