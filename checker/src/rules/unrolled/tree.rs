//! The evidence of an unrolling: a tree of cases, with a refutation at each leaf.
//!
//! The tree is in preorder. An inner node is a varint that names a variable, followed by the trees
//! for its being true and for its being false. A leaf is 0 and a block of binary LRAT, which must
//! refute the formula with a unit clause for each choice above it. Every assignment agrees with the
//! choices above one leaf, so if all leaves are refuted, the formula is.

use murphy_formats::varint::Reader;
use murphy_formats::{Result, require};

use super::formula::Unrolling;

/// The most choices above a leaf.
const DEEPEST_LEAF: usize = 64;

/// One case, with what the certificate offers to refute it.
pub struct Leaf<'a> {
    /// Its position among the leaves, from 1.
    pub number: u64,
    /// The formula, and then the unit clauses of the choices from the root down.
    pub clauses: &'a [i32],
    /// The refutation, which is not checked yet.
    pub proof: &'a [u8],
}

/// Reads the leaves of a tree, one after another.
pub struct Leaves<'a> {
    reader: Reader<'a>,
    formula: Unrolling,
    /// Where the formula's own clauses end, and those of the choices begin.
    formula_end: usize,
    /// The literals that are chosen above the current node.
    choices: Vec<i32>,
    leaves_read: u64,
}

impl<'a> Leaves<'a> {
    /// The leaves of the tree in `bulk`, which is about `formula`.
    pub fn new(formula: Unrolling, bulk: &'a [u8]) -> Self {
        let formula_end = formula.clauses.len();
        Self { reader: Reader(bulk), formula, formula_end, choices: Vec::new(), leaves_read: 0 }
    }

    /// The next leaf. There is none only once the tree is whole, and has used up its bytes.
    pub fn next_leaf(&mut self) -> Result<Option<Leaf<'_>>> {
        if self.leaves_read > 0 && !self.turn_to_next_case() {
            self.reader.finish()?;
            return Ok(None);
        }
        self.descend_to_leaf()?;
        self.leaves_read = self.leaves_read.strict_add(1);
        let clauses = &mut self.formula.clauses;
        clauses.truncate(self.formula_end);
        clauses.extend(self.choices.iter().flat_map(|&literal| [literal, 0]));
        Ok(Some(Leaf { number: self.leaves_read, clauses, proof: self.reader.block()? }))
    }

    /// Makes the last variable that was chosen to be true false, and drops the choices below it.
    /// Says whether there was one.
    fn turn_to_next_case(&mut self) -> bool {
        while let Some(literal) = self.choices.pop() {
            if literal > 0 {
                self.choices.push(literal.strict_neg());
                return true;
            }
        }
        false
    }

    /// Reads inner nodes, choosing each variable to be true, up to the 0 that begins a leaf.
    fn descend_to_leaf(&mut self) -> Result {
        loop {
            let variable = self.reader.u32()?;
            if variable == 0 {
                return Ok(());
            }
            let exists = i64::from(variable) <= self.formula.variables.into();
            require!(exists, "the tree names the unknown variable {variable}");
            require!(
                self.choices.len() < DEEPEST_LEAF,
                "the tree is more than {DEEPEST_LEAF} deep"
            );
            self.choices.push(variable as i32);
        }
    }
}
