//! The slots of the part that takes a step, and which of them the step depends on.
//!
//! The values are private to this file, so code cannot see or change one without that being noted.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use crate::semantics::mph::model::Model;
use crate::semantics::mph::value::Value;

/// What some runs, which all began with the same slots, have done with them.
///
/// The same runs do the same from any slots that agree in the [`reads`](Self::into_reads) and in
/// whether the node is up.
pub struct Accesses {
    marks: Vec<Marks>,
    reads: RefCell<Vec<usize>>,
}

#[derive(Clone, Default)]
struct Marks {
    /// Whether any run has seen the value that the slot began with.
    is_read: Cell<bool>,
    /// Whether the latest run has written it.
    is_written: Cell<bool>,
}

impl Accesses {
    /// No access yet to any of so many slots.
    pub fn new(slots: usize) -> Self {
        Self { marks: vec![Marks::default(); slots], reads: RefCell::default() }
    }

    /// Whether the latest run wrote this slot, if only with the value that it had.
    pub fn is_written(&self, slot: usize) -> bool {
        self.marks[slot].is_written.get()
    }

    /// The slots whose first values were seen, in the order in which that first happened.
    pub fn into_reads(self) -> Vec<usize> {
        self.reads.into_inner()
    }

    #[inline]
    fn note_read(&self, slot: usize, is_unwritten: bool) {
        let marks = &self.marks[slot];
        if (is_unwritten || !marks.is_written.get()) && !marks.is_read.replace(true) {
            self.reads.borrow_mut().push(slot);
        }
    }
}

/// The slots as one run has them. They are copied at its first write.
pub(crate) struct Slots<'a> {
    values: Cow<'a, [Value]>,
    /// Those that the run began with.
    before: &'a [Value],
    accesses: Option<&'a Accesses>,
}

impl<'a> Slots<'a> {
    /// Begins a run.
    pub fn new(values: &'a [Value], accesses: Option<&'a Accesses>) -> Self {
        for marks in accesses.map_or(&[][..], |accesses| &accesses.marks) {
            marks.is_written.set(false);
        }
        Self { values: Cow::Borrowed(values), before: values, accesses }
    }

    /// The slots as the run began with them. Reading one is noted, whatever has been written since.
    pub fn as_before(&self) -> Self {
        Self { values: Cow::Borrowed(self.before), ..*self }
    }

    /// Takes `after` for what the run has made of the slots, without noting any write.
    pub fn show(&mut self, after: &'a [Value]) {
        self.values = Cow::Borrowed(after);
    }

    /// Whether the node is up. Every step asks, so this is not noted.
    pub fn is_up(&self) -> bool {
        Model::is_up(&self.values)
    }

    #[inline]
    pub fn get(&self, slot: usize) -> &Value {
        if let Some(accesses) = self.accesses {
            accesses.note_read(slot, matches!(self.values, Cow::Borrowed(_)));
        }
        &self.values[slot]
    }

    /// Takes a value out to be edited, so that it is copied only if it is shared. It must be
    /// [`set`](Self::set) again.
    #[inline]
    pub fn take(&mut self, slot: usize) -> Value {
        self.get(slot);
        std::mem::take(self.written(slot))
    }

    #[inline]
    pub fn set(&mut self, slot: usize, value: Value) {
        *self.written(slot) = value;
    }

    /// All the slots, unless none was written.
    pub fn into_written(self) -> Option<Vec<Value>> {
        if let Cow::Owned(written) = self.values { Some(written) } else { None }
    }

    #[inline]
    fn written(&mut self, slot: usize) -> &mut Value {
        if let Some(accesses) = self.accesses {
            accesses.marks[slot].is_written.set(true);
        }
        &mut self.values.to_mut()[slot]
    }
}
