//! Literate theories: Markdown whose `muql` blocks declare a frame, predicates, axioms and
//! properties. Reading one resolves every name and expands every macro.

mod declaration;
mod formula;
mod rule;
pub mod spelling;
mod token;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use bincode::{Decode, Encode};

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

/// A question about a theory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct TheoryQuestion {
    /// The normalised source.
    pub source: String,
    /// The axioms that are left out, strictly ascending.
    pub dropped: Vec<String>,
    /// Axioms with the formulas that replace theirs, strictly ascending by label.
    pub replaced: Vec<(String, String)>,
    /// The property asked about. Without one, the question is whether the axioms have a model.
    pub property: Option<String>,
    /// The frames asked about. Without a class, the question is about the declared frame.
    pub class: Option<Class>,
}

/// Every frame up to these sizes, which are inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Class {
    /// The most points.
    pub points: u32,
    /// The most values. The least is the number declared, or 1.
    pub values: u32,
    /// The most stages.
    pub stages: u32,
    /// The most quorums, the whole set of points among them.
    pub quorums: u32,
}
