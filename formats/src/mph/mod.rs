//! The syntax of `.mph` files.

mod tree;

pub use tree::*;

use crate::text::SourceError;

/// Parses a normalised source.
pub fn parse(_source: &str) -> Result<File, SourceError> {
    todo!()
}

/// Parses one expression, such as an override's.
pub fn parse_expression(_source: &str) -> Result<Expr, SourceError> {
    todo!()
}
