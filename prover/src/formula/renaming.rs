//! Dense variables, for programs whose memory follows the greatest one.

use murphy_checker::base::intern::Numbering;

/// Keeps the variables of an ordinary formula, and numbers any others after them.
pub struct Renaming {
    kept: i32,
    others: Numbering<u32, i32>,
}

impl Renaming {
    /// A renaming that keeps no more variables than `clauses` has literals.
    pub fn new(clauses: &[i32]) -> Self {
        let greatest: i32 = clauses.iter().map(|literal| literal.abs()).max().unwrap_or(0);
        let kept: i32 = greatest.min(clauses.len().try_into().unwrap_or(i32::MAX));
        Self { kept, others: Numbering::default() }
    }

    /// The greatest dense variable so far.
    pub fn variables(&self) -> usize {
        self.kept as usize + self.others.items().len()
    }

    /// A literal's dense name. 0 stays 0.
    pub fn dense(&mut self, literal: i32) -> i32 {
        if literal.abs() <= self.kept {
            return literal;
        }
        literal.signum() * (self.kept + 1 + self.others.number(literal.abs()) as i32)
    }

    /// The literal that has this dense name. One that was never given out stands for itself.
    pub fn original(&self, literal: i32) -> i32 {
        let index = usize::try_from(literal.abs() - self.kept - 1).ok();
        let variable = index.and_then(|index| self.others.items().get(index));
        variable.map_or(literal, |variable| literal.signum() * variable)
    }
}
