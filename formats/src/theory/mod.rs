//! Literate theories: Markdown whose `muql` blocks declare a frame, predicates, axioms and
//! properties. Reading one resolves every name and expands every macro.

mod declaration;
mod formula;
mod rule;
pub mod spelling;
mod token;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

pub use crate::manifest::{Class, TheoryQuestion};
pub use tree::*;

use crate::cursor::{Cursor, Lexer, Parsed, Rule, Token, is_among, scan};
use crate::text::{SourceError, require_plain};
use spelling::*;

/// The most operands and terms that reading a theory may visit, with its macros expanded.
pub const MAX_NODES: usize = 100_000;
/// The deepest nesting of operators, parentheses and macro calls.
pub const MAX_NESTING: usize = 256;
/// The most tokens in a source or a replacement.
pub const MAX_TOKENS: usize = 1_000_000;
/// The most bytes in a name, number or string.
pub const MAX_NAME: usize = 1_000;
