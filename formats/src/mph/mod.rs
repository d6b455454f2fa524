//! The syntax of `.mph` files. Read this beside `docs/specification/grammar.md`.
//!
//! `token` splits the text. `item`, `types`, `statement`, `expression` and `pattern` descend
//! through the tokens, with the steps in `parser`, and build the `tree`. They choose each
//! production by looking ahead and never backtrack, so the time is linear in the text.
//!
//! A model may have several files. `source` holds them in one text, and `link` and `settings` make
//! one tree of them.

mod expression;
mod item;
mod link;
mod parser;
mod pattern;
mod settings;
mod source;
mod statement;
#[cfg(test)]
mod tests;
mod token;
mod tree;
mod types;

pub use self::link::{Ungathered, Unread, gather, parse};
use self::parser::Parser;
pub use self::source::{Place, SourceFile, files, heading, placed};
pub use self::token::tokens;
pub use self::tree::{
    Arm, Bound, Expr, Fairness, File, Form, Function, Group, GroupKind, Item, Loop, Member, Name,
    NamedExpr, Operator, Param, Pattern, Progress, ProgressKind, PropertyKind, Storage, Type,
    Variant, Visibility,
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

/// The most files that a model may use, directly or not.
pub const FILE_LIMIT: usize = 256;

/// The most `use`s in all of a model's files. It lets each file use every other.
pub const USE_LIMIT: usize = 65_536;

/// The most bytes in the path of a `use`, with the using file's folder before it.
pub const PATH_LIMIT: usize = 1024;

/// Parses the normalised text of one file, and follows no `use`.
pub fn parse_file(text: &str) -> Result<File, SourceError> {
    parse_file_at(text, 0)
}

/// The same for a file that starts at this offset of a source.
pub fn parse_file_at(text: &str, start: usize) -> Result<File, SourceError> {
    Parser::new(text, &token::tokens_at(text, start)?).file()
}

/// Parses one expression, such as an override's.
pub fn parse_expression(source: &str) -> Result<Expr, SourceError> {
    parse_expression_at(source, 0)
}

/// The same, with offsets that are counted from `start`.
pub fn parse_expression_at(source: &str, start: usize) -> Result<Expr, SourceError> {
    let tokens = token::tokens_at(source, start)?;
    let mut parser = Parser::new(source, &tokens);
    let expression = parser.expression()?;
    if !parser.at_end() {
        return parser.expected("an operator");
    }
    Ok(expression)
}
