//! Literate theories: Markdown whose `muql` blocks declare a frame, predicates, axioms and
//! properties. Reading one resolves every name and expands every macro.
//!
//! | Module | Goes from | To |
//! |---|---|---|
//! | `markdown` | the source | its lines of code |
//! | `doubt`, `commonmark` | the source | the places where a rendered page shows other code |
//! | `token` | those lines | statements, each a list of tokens |
//! | `declaration` | statements | a [`Theory`] |
//! | `formula` | the tokens of one statement | a [`Formula`] |
//! | `question` | a [`TheoryQuestion`] | the theory, after its drops and replacements |
//! | `evidence` | the bytes of a section | a [`Valuation`], or a [`ClauseList`] |

mod commonmark;
mod declaration;
mod doubt;
mod evidence;
mod formula;
mod markdown;
mod name;
mod question;
mod quoted;
pub mod spelling;
mod token;
mod tree;

pub use doubt::{Doubt, DoubtKind, doubts};
pub use evidence::{ClauseList, Valuation};
pub use tree::{Binary, Binder, BinderLevel, Formula, LabelledFormula, Modality, Predicate};
pub use tree::{PredicateId, Term, Theory, Truth, TruthTest, Unary, ValueId};

pub use crate::manifest::{Class, TheoryQuestion};

/// The most operands and terms in one axiom, property or macro, with its macros expanded.
pub const MAX_NODES: usize = 100_000;
/// The most in all of them together.
const MAX_NODES_IN_ALL: usize = 2_000_000;
/// The deepest nesting of operators, parentheses and macro calls.
pub const MAX_NESTING: usize = 256;
/// The most tokens in a source or a replacement.
pub const MAX_TOKENS: usize = 1_000_000;
/// The most bytes in a name, number or string.
pub const MAX_NAME: usize = 1_000;
