//! Literate theories.

use bincode::{Decode, Encode};

/// A question about a theory.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct TheoryQuestion {
    /// The normalised source.
    pub source: String,
}
