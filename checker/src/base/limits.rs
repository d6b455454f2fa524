//! How much the checker is willing to do.

use std::sync::LazyLock;
use std::time::Duration;

use murphy_formats::{Result, within};

/// Limits on size and work. Past one the checker stops with [`Error::Limit`](crate::Error::Limit),
/// which says nothing about the claim.
///
/// The defaults suit the largest proofs, so a hostile file can take a long time to reach them.
/// For a stranger's file, set a [`timeout`](Self::timeout) and lower them:
///
/// ```
/// use murphy_checker::{Error, Limits, verify};
///
/// # let certificate = std::fs::read("../certificates/queues.bounded-safe-2cac0eb0d6a3638c.wcert")?;
/// let mut limits = Limits::default();
/// limits.timeout = Some(std::time::Duration::from_secs(10));
/// limits.work = 100;
/// assert!(matches!(verify(&certificate, &limits), Err(Error::Limit(_))));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most bytes in a certificate or package.
    pub file_bytes: u64,
    /// The most interpreter steps in one event, property or constant.
    pub steps: u64,
    /// The most items in one value, formula or table that a source expands to.
    pub items: u64,
    /// The most units of work in one certificate.
    pub work: u64,
    /// The units of work that are shared out among the certificates that are checked together.
    /// Each also has 4,096 for each of its bytes, and none has more than `work`.
    pub total_work: u64,
    /// The most contexts in a fixed point whose body is not monotone.
    pub mu_contexts: u64,
    /// How many checks may run side by side.
    pub jobs: usize,
    /// The most time for one call of [`verify`](crate::verify) or
    /// [`verify_files`](crate::verify_files). By default there is no such limit.
    pub timeout: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Self {
        // Asking reads several files, and every model that is loaded begins with these limits.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        Self {
            file_bytes: 8 << 30,
            steps: 10_000_000,
            items: 50_000_000,
            work: 20_000_000_000,
            total_work: 80_000_000_000,
            mu_contexts: 8,
            jobs: *CORES,
            timeout: None,
        }
    }
}

impl Limits {
    /// Stops with a limit if a file of this length is too large.
    pub(crate) fn allow_file(&self, bytes: impl TryInto<u64>) -> Result {
        within(bytes, self.file_bytes, "bytes in a file (--max-file-bytes)")
    }

    /// Each limit but `jobs` and `timeout`, with the flag of `murphy-check` that sets it.
    #[doc(hidden)]
    pub fn flags(&mut self) -> Vec<(&'static str, &mut u64)> {
        vec![
            ("--max-file-bytes", &mut self.file_bytes),
            ("--max-steps", &mut self.steps),
            ("--max-items", &mut self.items),
            ("--max-work", &mut self.work),
            ("--max-total-work", &mut self.total_work),
            ("--max-mu-contexts", &mut self.mu_contexts),
        ]
    }
}
