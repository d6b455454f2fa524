//! How to treat a formula and its proof, and what may be spent on them.

use std::path::PathBuf;
use std::time::Duration;

use murphy_checker::Limits;

use super::detect::Format;

/// The budgets, and how to read a proof. Start from the default and set fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The time for solving, or for reading and converting a proof. By default it has no limit.
    /// Verifying the certificate is outside it.
    pub timeout: Option<Duration>,
    /// The most bytes that the whole process may hold in that time, the caller's own included. By
    /// default there is no limit.
    pub memory: Option<u64>,
    /// The number of threads that the checker may use, by default one for each core.
    pub jobs: usize,
    /// What a proof holds. `None`, the default, tells that from its first bytes.
    pub format: Option<Format>,
    /// The `murphy` program, which is needed only to import DRAT. It holds drat-trim, which ends the
    /// process that it runs in, and so cannot run in the caller's.
    pub program: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        let jobs: usize = Limits::default().jobs;
        Self { timeout: None, memory: None, jobs, format: None, program: None }
    }
}
