//! From a finished search to the evidence of the `cover` rule.

use murphy_checker::cells::effects::budget_cell;
use murphy_checker::semantics::mph::{Budget, Model};
use murphy_formats::argument::Cell;
use murphy_formats::ids::{Id, PartId};

use super::steps::Steps;
use super::store::{ElementId, Store};
use crate::encode::cover::{CoverWriter, Pointer};

/// The parts, and the counters that can hold a step back.
pub fn tracked_cells(model: &Model) -> Vec<Cell> {
    let parts = PartId::below(model.nodes.len() + 1).map(Cell::Part);
    let budgets = [Budget::Crashes, Budget::Restarts, Budget::Timers].into_iter();
    let binding =
        budgets.filter(|&budget| model.bounds.budgets[budget].is_some_and(|most| most > 0));
    let clock = Some(Cell::Clock).filter(|_| model.bounds.time > 0);
    parts.chain(binding.map(budget_cell)).chain(clock).collect()
}

/// The elements that the pointers lead to from the starts, numbered as they are first met.
pub fn bulk(steps: &Steps, store: &Store, cells: &[Cell]) -> Vec<u8> {
    let group = &steps.group;
    let mut exporter = Exporter {
        store,
        writer: CoverWriter::new(steps.parts.len(), group.generators, &group.products),
        numbers: vec![None; store.elements.len()],
        met: Vec::new(),
    };
    for &pointer in &store.starts {
        exporter.add_pointer(pointer);
    }
    let mut set_numbers: Vec<Vec<Option<u32>>> = vec![Vec::new(); steps.parts.len()];
    let (mut sets, mut counters): (Vec<u32>, Vec<u32>) = (Vec::new(), Vec::new());
    let mut written: usize = 0;
    while let Some(&id) = exporter.met.get(written) {
        let element = store.element(id);
        sets.clear();
        for (part, &set) in steps.parts.ids().zip(&store.tuples[element.tuple]) {
            let numbers: &mut Vec<Option<u32>> = &mut set_numbers[part.index()];
            numbers.resize(numbers.len().max(set as usize + 1), None);
            sets.push(*numbers[set as usize].get_or_insert_with(|| {
                let states = steps.states(part, set).iter().map(|state| state.0);
                exporter.writer.add_set(part.index(), states)
            }));
        }
        let mut values = element.counters;
        counters.clear();
        counters.extend(cells.iter().filter_map(|&cell| values.of_cell(cell).copied()));
        let messages = element.messages.iter().map(|held| held.message().0);
        exporter.writer.add_element(&sets, &counters, messages);
        for &pointer in store.pointers_of(id) {
            exporter.add_pointer(pointer);
        }
        written += 1;
    }
    exporter.writer.finish()
}

struct Exporter<'a> {
    store: &'a Store,
    writer: CoverWriter,
    /// By element, its number in the evidence.
    numbers: Vec<Option<u32>>,
    met: Vec<ElementId>,
}

impl Exporter<'_> {
    /// An heir has the tuple of the element that it replaced, so the symmetry stays.
    fn add_pointer(&mut self, pointer: Pointer) {
        let heir: ElementId = self.store.heir(pointer.element);
        let element: u32 = *self.numbers[heir as usize].get_or_insert_with(|| {
            self.met.push(heir);
            self.met.len() as u32 - 1
        });
        self.writer.add_pointer(Pointer { element, ..pointer });
    }
}
