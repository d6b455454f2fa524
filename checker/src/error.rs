//! Why nothing was established.

use std::fmt;

use murphy_formats::Malformed;

/// Why the checker gives no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The file, its source or its evidence is wrong.
    Rejected(String),
    /// One of the [`Limits`](crate::Limits) was reached. That says nothing about the claim.
    Limit(String),
    /// A file could not be read.
    Unreadable(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Rejected(reason) | Self::Limit(reason) | Self::Unreadable(reason)) = self;
        f.write_str(reason)
    }
}

impl std::error::Error for Error {}

impl From<Malformed> for Error {
    fn from(malformed: Malformed) -> Self {
        Self::Rejected(malformed.0)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// Returns a rejection with a formatted reason.
macro_rules! reject {
    ($($reason:tt)*) => {
        return Err($crate::Error::Rejected(format!($($reason)*)).into())
    };
}

/// Returns a rejection with a formatted reason unless the condition holds.
macro_rules! require {
    ($condition:expr, $($reason:tt)*) => {
        if !$condition {
            $crate::error::reject!($($reason)*);
        }
    };
}

pub(crate) use {reject, require};
