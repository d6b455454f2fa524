//! A search's notes for the journal, from which a later run goes on.
//!
//! The notes are a run of pages. The first has the guesses, and each has what the search has done
//! since the page before: the entries that it charted, the sets that it numbered, and the elements
//! that it made, replaced and expanded. Reading them back runs the entries again, which gives
//! everything its old number. They need no trust, since the checker verifies the finished cover.

use murphy_checker::cells::chart::{LabelId, StateId, StimulusId};
use murphy_checker::rules::cover::counters::Counters;
use murphy_checker::semantics::mph::{MessageKind, Model};
use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};
use murphy_formats::varint::{self, Reader};

use super::charter::{Charter, Source};
use super::group::Classes;
use super::steps::StateSet;
use super::store::{ElementId, Held, Move, Next, Origin, Store};
use super::{Form, Guesses, Joins, Stall};
use crate::encode::cover::Pointer;
use crate::search::abstraction::EntryKey;

/// What every page begins with. Change it with the layout, and older pages are passed over.
const MAGIC: &[u8] = b"cover notes 1\0";

/// The number that marks an origin as a move. The other numbers are the starts, in order.
const MOVED: usize = 1;

/// Whether a journal's record is a page of notes.
pub fn is_note(record: &[u8]) -> bool {
    record.starts_with(MAGIC)
}

/// How much of a search the pages so far have.
#[derive(Default)]
pub struct Written {
    pages: usize,
    entries: usize,
    sets: usize,
    elements: usize,
    replaced: usize,
    expanded: usize,
}

impl Written {
    /// The next page.
    pub fn page(&mut self, guesses: &Guesses, charter: &Charter, store: &Store) -> Vec<u8> {
        let mut page = PageWriter(MAGIC.to_vec());
        page.put(charter.steps.form as u32);
        page.count(self.pages);
        if self.pages == 0 {
            page.guesses(guesses);
        }
        page.list(&charter.asked[self.entries..], |page, entry| {
            page.put_all([entry.part.0, entry.state.0, entry.stimulus.0]);
        });
        page.count(charter.steps.labels.len());
        page.list(&charter.numbered[self.sets..], |page, &(node, set)| {
            page.put(node.0);
            page.list(charter.steps.states(node, set), |page, state| page.put(state.0));
        });
        page.list(&store.elements[self.elements..], |page, element| {
            let Counters { crashes, restarts, timers, clock } = element.counters;
            page.put_all(store.tuples[element.tuple].iter().copied());
            page.put_all([crashes, restarts, timers, clock]);
            page.origin(element.origin);
            page.list(&element.messages, |page, held| {
                page.put(2 * held.message().0 + u32::from(held.is_active()));
            });
        });
        page.list(&store.replaced[self.replaced..], |page, &id| page.put_all([id, store.heir(id)]));
        page.list(&store.expanded[self.expanded..], |page, &id| {
            page.put(id);
            page.list(store.pointers_of(id), |page, one| page.put_all([one.element, one.symmetry]));
        });
        *self = Self::all_of(self.pages + 1, charter, store);
        page.0
    }

    fn all_of(pages: usize, charter: &Charter, store: &Store) -> Self {
        Self {
            pages,
            entries: charter.asked.len(),
            sets: charter.numbered.len(),
            elements: store.elements.len(),
            replaced: store.replaced.len(),
            expanded: store.expanded.len(),
        }
    }
}

struct PageWriter(Vec<u8>);

impl PageWriter {
    fn put(&mut self, number: u32) {
        varint::put(&mut self.0, number.into());
    }

    fn put_all(&mut self, numbers: impl IntoIterator<Item = u32>) {
        numbers.into_iter().for_each(|number| self.put(number));
    }

    fn count(&mut self, count: usize) {
        varint::put(&mut self.0, count as u64);
    }

    fn list<T>(&mut self, items: &[T], put: impl Fn(&mut Self, &T)) {
        self.count(items.len());
        items.iter().for_each(|item| put(self, item));
    }

    fn guesses(&mut self, Guesses { classes, joins }: &Guesses) {
        self.list(&classes.0, |page, class| page.list(class, |page, node| page.put(node.0)));
        self.list(&Vec::from_iter(&joins.barred), |page, kind| page.put(kind.0));
        self.put(joins.bars_all.into());
    }

    fn origin(&mut self, Origin { by, start, symmetry }: Origin) {
        self.put(symmetry);
        let Some(Move { from, label, next }) = by else {
            return self.count(if start == 0 { 0 } else { start + MOVED });
        };
        self.count(MOVED);
        self.put_all([from, label.0]);
        match next {
            Next::All => self.put(0),
            Next::Leaving => self.put(1),
            Next::State(state) => self.put(2 + state.0),
        }
    }
}

/// The pages of the last search of one form.
pub struct Notes<'a> {
    pub guesses: Guesses,
    /// What follows the head of each page.
    pages: Vec<PageReader<'a>>,
}

impl<'a> Notes<'a> {
    /// Those among a journal's `records`, if it has any.
    pub fn find(records: &'a [Vec<u8>], form: Form, model: &Model) -> Option<Self> {
        let mut notes: Option<Self> = None;
        for bytes in records.iter().filter_map(|record| record.strip_prefix(MAGIC)) {
            let mut page = PageReader(Reader(bytes));
            if page.number().ok()? != form as u32 {
                continue;
            }
            let number = page.number().ok()? as usize;
            if number == 0 {
                notes = Some(Self { guesses: page.guesses(model).ok()?, pages: Vec::new() });
            }
            if let Some(notes) = notes.as_mut().filter(|notes| notes.pages.len() == number) {
                notes.pages.push(page);
            }
        }
        notes
    }

    /// Brings a new search with these guesses to where the notes end.
    pub fn restore(self, charter: &mut Charter, store: &mut Store) -> Result<Written, Stall> {
        let pages: usize = self.pages.len();
        for mut page in self.pages {
            page.chart(charter)?;
            page.elements(charter, store)?;
            charter.handle.holds(store.bytes() + 2 * charter.lazy.bytes());
        }
        require(!store.elements.is_empty())?;
        Ok(Written::all_of(pages, charter, store))
    }
}

fn require(holds: bool) -> Result<(), Stall> {
    if holds { Ok(()) } else { Err(Stall::Misread) }
}

struct PageReader<'a>(Reader<'a>);

impl PageReader<'_> {
    fn number(&mut self) -> Result<u32, Stall> {
        self.0.u32().map_err(|_| Stall::Misread)
    }

    fn below(&mut self, end: usize) -> Result<u32, Stall> {
        let number: u32 = self.number()?;
        require((number as usize) < end).map(|()| number)
    }

    fn list<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<T, Stall>,
    ) -> Result<Vec<T>, Stall> {
        (0..self.number()?).map(|_| read(self)).collect()
    }

    fn guesses(&mut self, model: &Model) -> Result<Guesses, Stall> {
        let classes = self.list(|page| page.list(|page| page.number().map(PartId)))?;
        let barred = self.list(|page| page.number().map(MessageKind))?.into_iter().collect();
        let joins = Joins { barred, bars_all: self.below(2)? == 1 };
        // Splitting the first guess keeps out any class that no search could have come to.
        let are_together = |one: PartId, other: PartId| -> Result<bool, Stall> {
            Ok(classes.iter().any(|class| class.contains(&one) && class.contains(&other)))
        };
        Ok(Guesses { classes: Classes::of_roles(model).split(are_together)?, joins })
    }

    fn chart(&mut self, charter: &mut Charter) -> Result<(), Stall> {
        for _ in 0..self.number()? {
            let EntryKey { part, state, stimulus } = self.entry(charter)?;
            charter.entry(part, state, stimulus)?;
        }
        require(self.number()? as usize == charter.steps.labels.len())?;
        for _ in 0..self.number()? {
            let node = PartId(self.below(charter.steps.monitors().index())?);
            let end: usize = charter.steps.parts[node].is_up.len();
            let states: Vec<StateId> = self.list(|page| page.below(end).map(StateId))?;
            require(!states.is_empty() && states.is_sorted_by(|one, next| one < next))?;
            charter.number_set(node, &states)?;
        }
        Ok(())
    }

    fn entry(&mut self, charter: &Charter) -> Result<EntryKey, Stall> {
        let part = PartId(self.below(charter.steps.parts.len())?);
        let state = StateId(self.below(charter.lazy.state_count(part) as usize)?);
        let stimulus = StimulusId(self.below(charter.lazy.stimulus_count(part) as usize)?);
        Ok(EntryKey { part, state, stimulus })
    }

    fn elements(&mut self, charter: &Charter, store: &mut Store) -> Result<(), Stall> {
        for _ in 0..self.number()? {
            self.element(charter, store)?;
        }
        for _ in 0..self.number()? {
            let (id, heir) = (self.element_id(store)?, self.element_id(store)?);
            require(id < heir)?;
            store.restore_heir(id, heir);
        }
        for _ in 0..self.number()? {
            let id: ElementId = self.element_id(store)?;
            let pointers: Vec<Pointer> = self.list(|page| {
                let element: ElementId = page.element_id(store)?;
                Ok(Pointer { element, symmetry: page.below(charter.steps.group.order())? })
            })?;
            let first: usize = store.pointers.len();
            store.pointers.extend(pointers);
            store.note_expanded(id, first);
        }
        Ok(())
    }

    fn element_id(&mut self, store: &Store) -> Result<ElementId, Stall> {
        self.below(store.elements.len())
    }

    fn element(&mut self, charter: &Charter, store: &mut Store) -> Result<(), Stall> {
        let steps = &charter.steps;
        let tuple = steps.parts.ids().map(|part| self.below(steps.set_count(part)));
        let tuple: Vec<StateSet> = tuple.collect::<Result<_, _>>()?;
        let counters = Counters {
            crashes: self.number()?,
            restarts: self.number()?,
            timers: self.number()?,
            clock: self.number()?,
        };
        let origin: Origin = self.origin(charter, store)?;
        let messages: Vec<Held> = self.list(|page| {
            let number: u32 = page.below(2 * steps.envelopes.len())?;
            Ok(Held::new(MessageId(number / 2), number % 2 == 1))
        })?;
        charter.handle.spend(2 + messages.len() as u64 / 8)?;
        store.restore(&tuple, counters, messages, origin);
        Ok(())
    }

    fn origin(&mut self, charter: &Charter, store: &Store) -> Result<Origin, Stall> {
        let steps = &charter.steps;
        let symmetry: u32 = self.below(steps.group.order())?;
        let kind = self.below(charter.lazy.starts.len() + MOVED)? as usize;
        if kind != MOVED {
            return Ok(Origin { by: None, start: kind.saturating_sub(MOVED), symmetry });
        }
        let from: ElementId = self.element_id(store)?;
        let label = LabelId(self.below(steps.labels.len())?);
        let next: Next = match self.below(2 + steps.parts[steps.labels[label].part].is_up.len())? {
            0 => Next::All,
            1 => Next::Leaving,
            number => Next::State(StateId(number - 2)),
        };
        Ok(Origin { by: Some(Move { from, label, next }), start: 0, symmetry })
    }
}
