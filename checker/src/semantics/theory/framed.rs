//! A theory in one frame, and the numbering of its cells.

use murphy_formats::ids::Id;
use murphy_formats::theory::{PredicateId, Theory, ValueId};
use murphy_formats::{Result, define_id};

use super::context::Context;
use super::costs::Allowance;
use super::frame::Frame;
use crate::base::id_vec::IdVec;

define_id! {
    /// A predicate with its arguments, at a stage and a point. Cells go by predicate in declared
    /// order, then by stage, then by point, then by arguments with the first most significant.
    pub struct ValuationCell;
}

/// A theory in a frame that is small enough to work in.
pub struct FramedTheory<'a> {
    /// The theory.
    pub theory: &'a Theory,
    /// The frame.
    pub frame: &'a Frame,
    pub(crate) allowance: &'a Allowance,
    /// The number of cells before each predicate's.
    cells_before: IdVec<PredicateId, usize>,
    cell_count: usize,
}

impl<'a> FramedTheory<'a> {
    /// Numbers the cells.
    pub fn new(theory: &'a Theory, frame: &'a Frame, allowance: &'a Allowance) -> Result<Self> {
        allowance.hold_contexts(frame.shape().size())?;
        let mut cells_before = IdVec::default();
        // A count that saturates is over the limit, so the numbers that are used are exact.
        let mut cell_count: usize = 0;
        for predicate in &theory.predicates {
            cells_before.add(cell_count);
            let arity = u32::try_from(predicate.arity).unwrap_or(u32::MAX);
            let tuples = frame.values.saturating_pow(arity);
            let cells = frame.stages.saturating_mul(frame.points).saturating_mul(tuples);
            cell_count = cell_count.saturating_add(cells);
        }
        allowance.number_cells(cell_count)?;
        Ok(Self { theory, frame, allowance, cells_before, cell_count })
    }

    /// How many cells a valuation has.
    pub fn cell_count(&self) -> usize {
        self.cell_count
    }

    /// The cell of an atom at a context's stage and point.
    #[inline]
    pub(super) fn cell(
        &self,
        predicate: PredicateId,
        arguments: &[ValueId],
        context: Context,
    ) -> ValuationCell {
        let mut offset = context.stage.strict_mul(self.frame.points).strict_add(context.point);
        for argument in arguments {
            offset = offset.strict_mul(self.frame.values).strict_add(argument.index());
        }
        ValuationCell::at(self.cells_before[predicate].strict_add(offset))
    }
}
