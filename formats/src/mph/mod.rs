//! The syntax of `.mph` files.
//!
//! `token` splits the text with nom. The other modules descend through the tokens and choose each
//! rule by looking ahead, never by backtracking, so the time is linear in the text.

mod expression;
mod item;
mod rule;
#[cfg(test)]
mod tests;
mod token;
mod tree;

pub use crate::cursor::Token;
pub use token::tokens;
pub use tree::*;

use crate::cursor::{Cursor, Parsed, Rule, is_among, scan};
use crate::text::{SourceError, require_plain};

/// How deeply expressions, types and patterns may nest, so that no pass over a tree overflows the
/// stack. Each link of a chain such as `a + b + c`, `a.b.c`, `else if` or a generator's `for` counts.
pub const NESTING_LIMIT: usize = 256;

/// The most bytes in a name, number or string. Converting a number takes quadratic time, and a
/// step may copy a name or a string.
pub const LITERAL_LIMIT: usize = 1024;

/// Parses a normalised source.
pub fn parse(source: &str) -> Result<File, SourceError> {
    Cursor::new(source, &tokens(source)?).file()
}

/// Parses one expression, such as an override's.
pub fn parse_expression(source: &str) -> Result<Expr, SourceError> {
    let tokens: Vec<Token> = tokens(source)?;
    let mut cursor = Cursor::new(source, &tokens);
    let expression: Expr = cursor.expression()?;
    if cursor.peek(0).is_empty() { Ok(expression) } else { cursor.expected("an operator") }
}
