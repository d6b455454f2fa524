//! The values of one formula at every context.

use std::ops::Not;

use super::circuit::TruthBits;
use super::context::{Context, Shape};

/// A truth value for each context of a frame. Each axis has the frame's length, or else length 1
/// because the values cannot depend on it.
#[derive(Clone, PartialEq, Eq)]
pub struct TruthTable {
    pub(super) shape: Shape,
    /// One for each context of `shape`, in their order.
    pub(super) entries: Vec<TruthBits>,
}

impl TruthTable {
    pub(super) fn constant(value: TruthBits) -> Self {
        Self { shape: Shape::CONSTANT, entries: vec![value] }
    }

    /// The value at `context`.
    #[inline]
    pub fn at(&self, context: Context) -> TruthBits {
        self.entries[self.shape.position(context)]
    }

    /// The entries. Each is the value at some context, and each context's value is among them.
    pub fn entries(&self) -> &[TruthBits] {
        &self.entries
    }

    /// Changes the value at one context of a table that has its frame's whole shape.
    pub(super) fn set(&mut self, context: Context, value: TruthBits) {
        self.entries[self.shape.position(context)] = value;
    }

    pub(super) fn map(self, function: impl Fn(TruthBits) -> TruthBits) -> Self {
        Self { shape: self.shape, entries: self.entries.into_iter().map(function).collect() }
    }
}

impl Not for TruthTable {
    type Output = Self;

    fn not(self) -> Self {
        self.map(TruthBits::not)
    }
}
