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
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Rejected(reason) | Self::Limit(reason)) = self;
        f.write_str(reason)
    }
}

impl std::error::Error for Error {}

impl From<Malformed> for Error {
    fn from(malformed: Malformed) -> Self {
        Self::Rejected(malformed.0)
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
