//! The part of a chart that holds only numbers, which threads can share.

use murphy_formats::ids::{Id, PartId};

use super::{Chart, EntryId, Label, LabelId, Part, StateId, StimulusId, Transition};
use crate::base::id_vec::IdVec;
use crate::base::intern::Numbering;

/// The entries and labels of a chart without fans.
#[derive(Clone, Copy)]
pub struct View<'c> {
    /// The labels.
    pub labels: &'c Numbering<LabelId, Label>,
    parts: &'c IdVec<PartId, Part>,
    transitions: &'c [Transition],
    ends: &'c IdVec<EntryId, u32>,
}

impl Chart<'_> {
    /// Its view. It must not allow fans.
    pub fn view(&self) -> View<'_> {
        assert!(!self.has_fans, "a view would miss the transitions in fans");
        let Self { labels, parts, transitions, ends, .. } = self;
        View { labels, parts, transitions, ends }
    }
}

impl<'c> View<'c> {
    /// An entry's transitions, if it has been run.
    #[inline]
    pub fn entry(
        &self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
    ) -> Option<&'c [Transition]> {
        let entry = self.parts[part].entry(state, stimulus)?;
        Some(&self.transitions[self.ends[entry.previous()].index()..self.ends[entry].index()])
    }
}
