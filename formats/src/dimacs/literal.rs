//! Variables and literals, numbered as in DIMACS.

use std::ops::Not;

/// A propositional variable. They are numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u32);

impl Variable {
    /// The greatest number that a variable may have.
    pub const MAX: u64 = i32::MAX as u64;

    /// The literal that says that the variable is true.
    ///
    /// # Panics
    ///
    /// If the variable's number is above [`Variable::MAX`].
    #[inline]
    pub fn positive(self) -> Literal {
        Literal(i32::try_from(self.0).expect("the limits keep variables within 31 bits"))
    }
}

/// A variable by its number, or its negation by minus that number. They are ordered as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(pub i32);

impl Literal {
    /// The variable that it speaks of.
    #[inline]
    pub fn variable(self) -> Variable {
        Variable(self.0.unsigned_abs())
    }

    /// Whether it says that its variable is false.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.0 < 0
    }
}

impl Not for Literal {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.strict_neg())
    }
}
