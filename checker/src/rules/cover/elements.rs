//! Reading the elements, and storing them end to end.

use murphy_formats::argument::{Cell, MessageId};
use murphy_formats::ids::{Id, PartId};
use murphy_formats::varint::Reader;
use murphy_formats::{Result, define_id, reject, require};

use super::costs;
use super::counters::Counters;
use crate::base::id_vec::IdVec;
use crate::base::meter::Meter;
use crate::cells::chart::{Chart, StateId};

define_id! {
    /// The number of an element.
    pub struct ElementId;
}

define_id! {
    /// The number of a set of one part's states.
    pub struct SetId;
}

/// One element.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    sets: &'a [SetId],
    /// Every message that may be in flight, ascending.
    pub messages: &'a [MessageId],
    pub counters: Counters,
}

impl Element<'_> {
    /// The set of states that it gives `part`.
    #[inline]
    pub fn set(&self, part: PartId) -> SetId {
        self.sets[part.index()]
    }
}

/// All the elements, with the sets of states that they name.
pub struct Elements {
    /// Each part's sets. None is empty, and each is ascending.
    pub sets: IdVec<PartId, IdVec<SetId, Vec<StateId>>>,
    /// A set for each part, element after element.
    tuples: Vec<SetId>,
    messages: Vec<MessageId>,
    records: IdVec<ElementId, Record>,
}

struct Record {
    messages: std::ops::Range<usize>,
    counters: Counters,
}

impl Elements {
    /// Reads each part's sets, and then the elements, which have a number for each of `cells`.
    pub fn read(
        evidence: &mut Reader,
        chart: &Chart,
        cells: &[Cell],
        meter: &Meter,
    ) -> Result<Self> {
        let sets = chart.parts.ids().map(|part| read_sets(evidence, chart, part, meter));
        let mut elements = Self {
            sets: sets.collect::<Result<_>>()?,
            tuples: Vec::new(),
            messages: Vec::new(),
            records: IdVec::default(),
        };
        for _ in 0..evidence.u32()? {
            elements.read_one(evidence, chart, cells, meter)?;
        }
        Ok(elements)
    }

    fn read_one(
        &mut self,
        evidence: &mut Reader,
        chart: &Chart,
        cells: &[Cell],
        meter: &Meter,
    ) -> Result {
        let id = self.records.len();
        for (part, sets) in self.sets.with_ids() {
            let set = SetId(evidence.u32()?);
            require!(sets.get(set).is_some(), "element {id} names an unknown set of part {part}");
            self.tuples.push(set);
        }
        let mut counters = Counters::default();
        for &cell in cells {
            if let Some(counter) = counters.of_cell(cell) {
                *counter = evidence.u32()?;
            }
        }
        let first = self.messages.len();
        if !read_ascending(evidence, chart.messages.len(), &mut self.messages)? {
            reject!("element {id} names a message that is not numbered");
        }
        let messages = first..self.messages.len();
        meter.hold(costs::element_bytes(self.sets.len(), messages.len()))?;
        self.records.push(Record { messages, counters });
        Ok(())
    }

    pub fn ids(&self) -> impl Iterator<Item = ElementId> + use<> {
        self.records.ids()
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// An element that exists.
    #[inline]
    pub fn get(&self, id: ElementId) -> Element<'_> {
        let (record, parts) = (&self.records[id], self.sets.len());
        Element {
            sets: &self.tuples[id.index().strict_mul(parts)..][..parts],
            messages: &self.messages[record.messages.clone()],
            counters: record.counters,
        }
    }

    /// The states that `element` gives `part`.
    #[inline]
    pub fn states(&self, element: Element, part: PartId) -> &[StateId] {
        &self.sets[part][element.set(part)]
    }
}

fn read_sets(
    evidence: &mut Reader,
    chart: &Chart,
    part: PartId,
    meter: &Meter,
) -> Result<IdVec<SetId, Vec<StateId>>> {
    let mut sets: IdVec<SetId, Vec<StateId>> = IdVec::default();
    for id in 0..evidence.u32()? {
        let mut states = Vec::new();
        if !read_ascending(evidence, chart.parts[part].states.len(), &mut states)? {
            reject!("set {id} of part {part} names a state that is not numbered");
        }
        require!(!states.is_empty(), "set {id} of part {part} is empty");
        meter.hold(costs::set_bytes(&states))?;
        sets.push(states);
    }
    Ok(sets)
}

/// Reads a count, and then for each id how many it skips. Says whether all are below `end`.
fn read_ascending<I: Id>(evidence: &mut Reader, end: usize, ids: &mut Vec<I>) -> Result<bool> {
    let mut unread = 0..end;
    for _ in 0..evidence.u32()? {
        match unread.nth(evidence.u32()? as usize) {
            Some(position) => ids.push(I::at(position)),
            None => return Ok(false),
        }
    }
    Ok(true)
}
