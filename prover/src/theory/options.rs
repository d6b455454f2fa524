//! What to decide, and what may be spent on it.

use std::time::Duration;

use murphy_checker::Limits;

/// The properties to decide and the budgets. Start from the default and set fields.
///
/// ```
/// let mut options = murphy::theory::Options::default();
/// options.properties = Some(vec!["Agreement".into()]);
/// options.timeout = std::time::Duration::from_secs(120);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The properties, in the order to report them. `None`, the default, selects all. An empty list
    /// asks only whether the axioms have a model.
    pub properties: Option<Vec<String>>,
    /// The time for a whole search, or for each phase of a check: building the frame, each encoding
    /// and each call of the solver. Verifying the certificates is outside it.
    pub timeout: Duration,
    /// The most decisions in one call of the solver.
    pub max_decisions: u64,
    /// The most variables in one circuit.
    pub max_nodes: u64,
    /// The most contexts on which a fixed point with a nonmonotone body may depend.
    pub max_mu_contexts: u64,
    /// The number of threads, by default one for each core. The certificates do not depend on it.
    pub jobs: usize,
}

impl Default for Options {
    fn default() -> Self {
        let limits = Limits::default();
        Self {
            properties: None,
            timeout: Duration::from_secs(30),
            max_decisions: 10_000_000,
            max_nodes: 5_000_000,
            max_mu_contexts: limits.mu_contexts,
            jobs: limits.jobs,
        }
    }
}

/// The class of frames to search. Sizes are inclusive. Start from the default and set fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// The most points; 3 by default.
    pub max_points: u32,
    /// The most values. `None`, the default, means the number declared, or 2 if that is more.
    pub max_values: Option<u32>,
    /// The most stages; 3 by default.
    pub max_stages: u32,
    /// The most quorums, the whole set of points among them; 8 by default.
    pub max_quorums: u32,
    /// A budget, not a part of the class: the most frames to visit.
    pub max_frames: u64,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { max_points: 3, max_values: None, max_stages: 3, max_quorums: 8, max_frames: 100_000 }
    }
}
