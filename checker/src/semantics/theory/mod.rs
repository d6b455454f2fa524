//! What a theory means.
//!
//! A [`Frame`] is a finite world of points, values, stages and quorums. A *valuation* gives a truth
//! value, `f`, `b` or `t`, to each *cell*: a predicate with its arguments, at a stage and a point.
//! A formula then has a truth value at each [`Context`], and a [`TruthTable`] holds them all.
//!
//! There is one interpreter, and it computes with pairs of literals in a [`Circuit`]. Given a
//! valuation, every literal is a constant, so it *evaluates* a formula. Given none, each cell is a
//! pair of variables, so it *encodes* the formula as clauses.
//!
//! | Module | Says |
//! |---|---|
//! | `context`, `frame` | where formulas are evaluated, and what each modality sees |
//! | `framed` | how the cells of a theory are numbered in a frame |
//! | `circuit` | what the connectives mean, and why the clauses say the same |
//! | `table`, `interpreter` | what formulas mean |
//! | `fixed_point`, `usage` | what `μ` and `ν` mean, and three exact ways to compute them |
//! | `costs` | the limits, on which soundness does not rest |

mod circuit;
mod context;
mod costs;
mod fixed_point;
mod frame;
mod framed;
mod interpreter;
mod table;
mod usage;

pub use circuit::{Circuit, TruthBits};
pub use context::{Context, Shape};
pub use costs::Allowance;
pub use frame::Frame;
pub use framed::{FramedTheory, ValuationCell};
pub use interpreter::TheoryInterpreter;
pub use table::TruthTable;
