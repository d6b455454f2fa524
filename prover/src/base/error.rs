//! Why a job gave no result.

use std::fmt;
use std::path::Path;

/// Why a job gave no result. Each variant holds a message for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The input or an argument is wrong, or a file cannot be read or written.
    Invalid(String),
    /// A limit or an interrupt ended the job.
    Stopped(String),
    /// The checker rejected the prover's own work, which is a bug in Murphy.
    Refuted(String),
}

impl Error {
    pub(crate) fn io(path: &Path, error: &std::io::Error) -> Self {
        Self::Invalid(format!("{}: {error}", super::files::shown(path)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Invalid(message) | Self::Stopped(message) | Self::Refuted(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

/// For the kernel's errors on a user's input, not on the prover's own certificates.
impl From<murphy_checker::Error> for Error {
    fn from(error: murphy_checker::Error) -> Self {
        match error {
            murphy_checker::Error::Limit(reason) => Self::Stopped(reason),
            other => Self::Invalid(other.to_string()),
        }
    }
}

impl From<murphy_strands::Refusal> for Error {
    fn from(refusal: murphy_strands::Refusal) -> Self {
        Self::Invalid(refusal.to_string())
    }
}

impl From<murphy_authoring::Diagnostics> for Error {
    fn from(errors: murphy_authoring::Diagnostics) -> Self {
        let kind = if errors.is_limit() { Self::Stopped } else { Self::Invalid };
        kind(errors.to_string())
    }
}
