//! Why nothing was established: the one error of the trusted base.

use std::fmt;

/// Why the checker gives no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The file, its source or its evidence is wrong.
    Rejected(String),
    /// One of the checker's `Limits` was reached. That says nothing about the claim.
    Limit(String),
    /// A file could not be read.
    Unreadable(String),
    /// The claim is in a logic that this build leaves out. That says nothing about the claim.
    Unsupported(String),
}

/// A value, or by default an [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejected(reason)
            | Self::Limit(reason)
            | Self::Unreadable(reason)
            | Self::Unsupported(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// Returns a rejection with a formatted reason.
#[macro_export]
macro_rules! reject {
    ($($reason:tt)*) => {
        return Err($crate::Error::Rejected(format!($($reason)*)).into())
    };
}

/// Returns a rejection with a formatted reason unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($reason:tt)*) => {
        if !$condition {
            $crate::reject!($($reason)*);
        }
    };
}

/// Stops with a limit if `count` of `what`, a `usize` or a `u64`, is more than `limit`.
#[inline]
pub fn within(count: impl TryInto<u64>, limit: u64, what: &str) -> Result {
    match count.try_into() {
        Ok(count) if count <= limit => Ok(()),
        _ => Err(exceeded(limit, what)),
    }
}

#[cold]
fn exceeded(limit: u64, what: &str) -> Error {
    Error::Limit(format!("the limit of {limit} {what} was exceeded"))
}
