//! The set of literals that are supposed to be false while one line is checked.

use std::ops::Not;

use murphy_formats::dimacs::{Literal, Variable};

use super::store::Block;
use crate::base::intern::Map;

/// The most variables that keep their own numbers. Greater ones are numbered as they appear, so
/// that memory follows the variables that are used and not the greatest of them.
const MOST_UNRENAMED: u32 = 1 << 24;

/// A literal as an index into a table: twice its variable's number, plus one if it is negative.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct DenseLiteral(pub(super) u32);

impl DenseLiteral {
    /// No variable has the number 0. This literal is always false, so it changes no clause.
    pub(super) const PADDING: Self = Self(0);

    /// `number` is below 2^31, so no bit is shifted out.
    #[inline]
    fn new(number: u32, negative: bool) -> Self {
        Self(number << 1 | u32::from(negative))
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for DenseLiteral {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// What the false literals leave of a clause.
pub(super) enum ClauseState {
    /// All its literals are false.
    Conflict,
    /// All are false but this one.
    Unit(DenseLiteral),
    /// Several are not false.
    Open,
}

/// A set of literals, which remembers the order in which they came.
#[derive(Clone)]
pub(super) struct Falsified {
    is_false: Vec<bool>,
    in_order: Vec<DenseLiteral>,
    /// The variables up to this one keep their own numbers.
    last_unrenamed: Variable,
    /// The others have the numbers after it. No two share one, so renaming changes no model.
    renamed: Map<Variable, u32>,
}

impl Falsified {
    /// An empty set. It takes any variable, and is fastest on the first `variables`.
    pub(super) fn new(variables: u32) -> Self {
        let last = variables.min(MOST_UNRENAMED);
        let mut is_false = vec![false; table_length(last)];
        is_false[DenseLiteral::PADDING.index()] = true;
        Self {
            is_false,
            in_order: Vec::new(),
            last_unrenamed: Variable(last),
            renamed: Map::default(),
        }
    }

    /// The literals, each once, from the oldest.
    #[inline]
    pub(super) fn in_order(&self) -> &[DenseLiteral] {
        &self.in_order
    }

    /// Makes a literal false, and says whether its negation is false as well.
    #[inline]
    pub(super) fn insert(&mut self, literal: DenseLiteral) -> bool {
        let clashes = self.is_false[(!literal).index()];
        if !self.is_false[literal.index()] {
            self.in_order.push(literal);
            self.is_false[literal.index()] = true;
        }
        clashes
    }

    /// Makes each DIMACS literal false, and says whether the negation of one is false as well.
    #[inline(always)]
    pub(super) fn insert_clause(&mut self, clause: &[i32]) -> bool {
        let mut clashes = false;
        for &number in clause {
            let literal = self.dense(number);
            clashes |= self.insert(literal);
        }
        clashes
    }

    /// Keeps only the oldest `length` literals.
    #[inline]
    pub(super) fn truncate(&mut self, length: usize) {
        let is_false = self.is_false.as_mut_slice();
        for literal in &self.in_order[length..] {
            is_false[literal.index()] = false;
        }
        self.in_order.truncate(length);
    }

    /// What is left of a clause whose literals are distinct, but for its padding.
    #[inline(always)]
    pub(super) fn state_of(&self, clause: &[Block]) -> ClauseState {
        let mut open: u64 = 0;
        let mut last_open = DenseLiteral::PADDING;
        // This loop is what makes checking fast, because it has no branch on a literal's value.
        for block in clause {
            for literal in block.map(DenseLiteral) {
                let is_open = !self.is_false[literal.index()];
                open = open.wrapping_add(u64::from(is_open));
                last_open = std::hint::select_unpredictable(is_open, literal, last_open);
            }
        }
        match open {
            0 => ClauseState::Conflict,
            1 => ClauseState::Unit(last_open),
            _ => ClauseState::Open,
        }
    }

    /// The index of a DIMACS literal.
    #[inline]
    pub(super) fn dense(&mut self, literal: i32) -> DenseLiteral {
        let literal = Literal(literal);
        let variable = literal.variable();
        let number =
            if variable <= self.last_unrenamed { variable.0 } else { self.rename(variable) };
        DenseLiteral::new(number, literal.is_negative())
    }

    /// The number of a variable above `last_unrenamed`. Those that were renamed before it are
    /// distinct and above `last_unrenamed` too, so no number exceeds the greatest variable.
    #[inline(never)]
    fn rename(&mut self, variable: Variable) -> u32 {
        let last_used = self.last_unrenamed.0.strict_add(self.renamed.len() as u32);
        *self.renamed.entry(variable).or_insert_with(|| {
            let number = last_used.strict_add(1);
            self.is_false.resize(table_length(number), false);
            number
        })
    }
}

/// The length of a table that has both literals of each variable up to this number.
fn table_length(last: u32) -> usize {
    DenseLiteral::new(last, true).index().strict_add(1)
}
