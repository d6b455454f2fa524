//! Computing with truth values, as pairs of literals. Every connective is defined from three
//! operations: `¬`, `T` and the minimum.
//!
//! | Truth value | `valid` | `is_true` |
//! |---|---|---|
//! | `f` | false | false |
//! | `b` | true | false |
//! | `t` | true | true |
//!
//! # Why the clauses mean what the formulas do
//!
//! Take any valuation. Make variable 1 true, and give each cell's two variables the bits of its
//! value. That satisfies the clauses with which a circuit starts. Every later variable is a *gate*:
//! it is new, and its clauses say only that it is the conjunction of some earlier literals. So give
//! each gate that value, in order. Then all the gates' clauses are satisfied too.
//!
//! In this assignment, each operation below takes the bits of some truth values to the bits of its
//! result. So, by induction, every pair of literals that the interpreter computes has the bits of
//! the formula's value in that valuation.
//!
//! An operation on constants gives a constant, and adds no gate. That is why the same operations
//! also evaluate.

use std::ops::Not;

use murphy_formats::Result;
use murphy_formats::dimacs::{Literal, Variable};
use murphy_formats::ids::Id;
use murphy_formats::theory::{Binary, Truth, TruthTest};

use super::costs::Allowance;
use super::framed::ValuationCell;
use crate::base::intern::Map;

const TRUE: Literal = Literal(1);
const FALSE: Literal = Literal(-1);

/// A truth value as two literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TruthBits {
    /// Whether it is `b` or `t`.
    pub valid: Literal,
    /// Whether it is `t`.
    pub is_true: Literal,
}

impl TruthBits {
    /// `f`
    pub const F: Self = Self { valid: FALSE, is_true: FALSE };
    /// `b`
    pub const B: Self = Self { valid: TRUE, is_true: FALSE };
    /// `t`
    pub const T: Self = Self { valid: TRUE, is_true: TRUE };

    /// The variables of cell c, which are 2c + 2 and 2c + 3.
    #[inline]
    pub fn of_cell(cell: ValuationCell) -> Self {
        let valid = cell.0.strict_mul(2).strict_add(2);
        let is_true = valid.strict_add(1);
        Self { valid: Variable(valid).positive(), is_true: Variable(is_true).positive() }
    }

    /// `t` if the literal is true, and otherwise `f`.
    fn crisp(literal: Literal) -> Self {
        Self { valid: literal, is_true: literal }
    }

    /// `T`
    pub(super) fn truly(self) -> Self {
        Self::crisp(self.is_true)
    }
}

impl From<Truth> for TruthBits {
    #[inline]
    fn from(truth: Truth) -> Self {
        match truth {
            Truth::False => Self::F,
            Truth::Both => Self::B,
            Truth::True => Self::T,
        }
    }
}

impl Not for TruthBits {
    type Output = Self;

    /// `¬` swaps `t` and `f`, and leaves `b`.
    #[inline]
    fn not(self) -> Self {
        Self { valid: !self.is_true, is_true: !self.valid }
    }
}

/// Clauses, among them those that define gates. Their order is part of the certificate format.
#[derive(Clone)]
pub struct Circuit {
    /// DIMACS literals, with a 0 after each clause.
    clauses: Vec<i32>,
    last_variable: Variable,
    /// The gate of each list of inputs so far.
    gates: Map<Vec<Literal>, Literal>,
}

impl Circuit {
    /// A circuit with no gates, and with inputs for so many cells.
    pub fn with_cells(cells: usize) -> Self {
        let mut circuit =
            Self { clauses: Vec::new(), last_variable: TRUE.variable(), gates: Map::default() };
        circuit.add_clause([TRUE]);
        for cell in ValuationCell::below(cells) {
            // A cell that is `t` is valid.
            let TruthBits { valid, is_true } = TruthBits::of_cell(cell);
            circuit.add_clause([valid, !is_true]);
            circuit.last_variable = is_true.variable();
        }
        circuit
    }

    /// The clauses, as DIMACS literals with a 0 after each.
    pub fn clauses(&self) -> &[i32] {
        &self.clauses
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.last_variable.0 as usize
    }

    /// Stops if the circuit has grown too large.
    #[inline]
    pub(crate) fn require_within(&self, allowance: &Allowance) -> Result {
        allowance.hold_circuit(self.variables(), self.clauses.len())
    }

    #[inline]
    pub(crate) fn add_clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        self.clauses.extend(literals.into_iter().map(|literal| literal.0).chain([0]));
    }

    /// A literal for the conjunction of `inputs`.
    fn and(&mut self, inputs: impl Iterator<Item = Literal>) -> Literal {
        let mut inputs: Vec<Literal> = inputs.filter(|&input| input != TRUE).collect();
        inputs.sort_unstable_by_key(|input| (input.variable(), input.0));
        inputs.dedup();
        match inputs[..] {
            [] => TRUE,
            [only] => only,
            [FALSE, ..] => FALSE,
            _ if inputs.windows(2).any(|pair| pair[0] == !pair[1]) => FALSE,
            _ => self.gate(inputs),
        }
    }

    /// The gate for these inputs, which is defined unless it has been before.
    fn gate(&mut self, inputs: Vec<Literal>) -> Literal {
        *self.gates.entry(inputs).or_insert_with_key(|inputs| {
            self.last_variable = Variable(self.last_variable.0.strict_add(1));
            let gate = self.last_variable.positive();
            // The gate implies each input, and together they imply the gate.
            for input in inputs {
                self.clauses.extend([input.0, (!gate).0, 0]);
            }
            self.clauses.extend(inputs.iter().map(|&input| (!input).0));
            self.clauses.extend([gate.0, 0]);
            gate
        })
    }

    /// The minimum, which is valid if all are and `t` if all are. It is `t` for no values.
    pub(super) fn meet(&mut self, values: &[TruthBits]) -> TruthBits {
        self.meet_of(values.iter().copied())
    }

    /// The maximum, by De Morgan's law. It is `f` for no values.
    pub(super) fn join(&mut self, values: &[TruthBits]) -> TruthBits {
        !self.meet_of(values.iter().map(|&value| !value))
    }

    fn meet_of(&mut self, values: impl Iterator<Item = TruthBits> + Clone) -> TruthBits {
        let valid = self.and(values.clone().map(|value| value.valid));
        let is_true = self.and(values.map(|value| value.is_true));
        TruthBits { valid, is_true }
    }

    /// `t` if `p` is among the values that the test names, and otherwise `f`.
    pub(super) fn test(&mut self, test: TruthTest, p: TruthBits) -> TruthBits {
        let is_true = p.truly();
        let is_false = (!p).truly();
        match test {
            TruthTest::True => is_true,
            TruthTest::False => is_false,
            TruthTest::TrueOrBoth => !is_false,
            TruthTest::FalseOrBoth => !is_true,
            TruthTest::TrueOrFalse => self.join(&[is_true, is_false]),
            TruthTest::Both => !self.join(&[is_true, is_false]),
        }
    }

    pub(super) fn binary(&mut self, operator: Binary, p: TruthBits, q: TruthBits) -> TruthBits {
        match operator {
            Binary::And => self.meet(&[p, q]),
            Binary::Or => self.join(&[p, q]),
            Binary::WeakImplies => self.join(&[!p, q]),
            Binary::StrongImplies => self.join(&[!p, q.truly()]),
            Binary::Xor => {
                let only_p = self.meet(&[p, !q]);
                let only_q = self.meet(&[!p, q]);
                self.join(&[only_p, only_q])
            }
            Binary::Below => self.below(p, q),
            Binary::Same => {
                let forwards = self.below(p, q);
                let backwards = self.below(q, p);
                self.meet(&[forwards, backwards])
            }
        }
    }

    /// `t` if `p` is at most `q`, and otherwise `f`: each bit of `p` implies that of `q`.
    pub(super) fn below(&mut self, p: TruthBits, q: TruthBits) -> TruthBits {
        let keeps_valid = self.join(&[TruthBits::crisp(!p.valid), TruthBits::crisp(q.valid)]);
        let keeps_true = self.join(&[TruthBits::crisp(!p.is_true), TruthBits::crisp(q.is_true)]);
        self.meet(&[keeps_valid, keeps_true])
    }
}
