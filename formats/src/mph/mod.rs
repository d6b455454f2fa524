//! The syntax of `.mph` files. Read this beside `docs/specification/grammar.md`.
//!
//! `token` splits the text. `item`, `types`, `statement`, `expression` and `pattern` descend
//! through the tokens, with the steps in `parser`, and build the `tree`. They choose each
//! production by looking ahead and never backtrack, so the time is linear in the text.

mod expression;
mod item;
mod parser;
mod pattern;
mod statement;
#[cfg(test)]
mod tests;
mod token;
mod tree;
mod types;

use self::parser::Parser;
pub use self::token::tokens;
pub use self::tree::{
    Arm, Bound, Expr, File, Form, Function, Group, GroupKind, Item, Loop, Member, Name, NamedExpr,
    Operator, Param, Pattern, PropertyKind, Storage, Type, Variant,
};
pub use crate::cursor::Token;
pub use crate::manifest::Network;
use crate::text::SourceError;

/// How deeply expressions, types and patterns may nest, so that no pass over a tree overflows the
/// stack. Each link of a chain such as `a + b + c`, `a.b.c`, `else if` or a generator's `for` counts.
pub const NESTING_LIMIT: usize = 256;

/// The most bytes in a name, number or string. Converting a number takes quadratic time, and a
/// step may copy a name or a string.
pub const LITERAL_LIMIT: usize = 1024;

/// Parses a normalised source.
pub fn parse(source: &str) -> Result<File, SourceError> {
    Parser::new(source, &tokens(source)?).file()
}

/// Parses one expression, such as an override's.
pub fn parse_expression(source: &str) -> Result<Expr, SourceError> {
    let tokens = tokens(source)?;
    let mut parser = Parser::new(source, &tokens);
    let expression = parser.expression()?;
    if !parser.at_end() {
        return parser.expected("an operator");
    }
    Ok(expression)
}
