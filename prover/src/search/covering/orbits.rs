//! Judging the properties on every image of what a search kept. A property need not be symmetric,
//! and the checker forbids the images of whatever the split trees leave unevaluated.

use murphy_checker::cells::chart::Chart;
use murphy_formats::ids::{Id, PartId};
use rustc_hash::FxHashMap;

use super::charter::Charter;
use super::group::Classes;
use super::judge::Judge;
use super::steps::{StateSet, Steps};
use super::store::{ElementId, Store};
use crate::search::explicit::Rows;
use crate::search::portfolio::handle::Halt;

/// An element of which some image is sought, if there is one.
///
/// Tuples whose states agree in every slot that a property reads are judged alike, and there are far
/// fewer of those *views* than of tuples. The search starts again if it reads a new slot.
pub fn find_sought_image(
    charter: &Charter,
    store: &Store,
    judge: &mut Judge,
) -> Result<Option<ElementId>, Halt> {
    let (chart, steps) = (&charter.lazy, &charter.steps);
    if steps.group.order() == 1 {
        return Ok(None);
    }
    loop {
        let mut views = Views::new(chart, steps, judge.slots_read());
        for (id, element) in (0..).zip(&store.elements) {
            let (tuple, clock) = (&store.tuples[element.tuple], element.counters.clock);
            charter.handle.spend(2 * tuple.len() as u64)?;
            if element.replaced_by.is_some() || !views.is_new(tuple, clock) {
                continue;
            }
            for member in steps.group.members() {
                let image: Vec<StateSet> = steps.tuple_image(tuple, member);
                let is_new: bool = views.is_new(&image, clock) || image == tuple;
                if is_new && judge.find(chart, steps.states_of(&image), clock)?.is_some() {
                    return Ok(Some(id));
                }
                charter
                    .handle
                    .spend((4 * tuple.len() + std::mem::take(&mut judge.work) / 4) as u64)?;
            }
        }
        if judge.slots_read() == views.slots {
            return Ok(None);
        }
    }
}

/// What remains of `classes` once the nodes are parted whose swap changes whether an image of an
/// element is sought.
pub fn split_by_property(
    charter: &Charter,
    store: &Store,
    judge: &mut Judge,
    id: ElementId,
    classes: &Classes,
) -> Result<Classes, Halt> {
    let (steps, element) = (&charter.steps, store.element(id));
    let mut is_sought: Vec<bool> = Vec::new();
    for member in steps.group.members() {
        let image: Vec<StateSet> = steps.tuple_image(&store.tuples[element.tuple], member);
        let hit = judge.find(&charter.lazy, steps.states_of(&image), element.counters.clock)?;
        is_sought.push(hit.is_some());
    }
    classes.split(|one, other| {
        let (group, swap) = (&steps.group, steps.group.swap(one, other));
        let agrees =
            |member| is_sought[member as usize] == is_sought[group.then(member, swap) as usize];
        Ok(group.members().all(agrees))
    })
}

struct Views<'a> {
    chart: &'a Chart<'a>,
    steps: &'a Steps,
    /// The slots that matter, unless that is all there is to a state.
    slots: Option<Vec<usize>>,
    of_states: Rows<u32, u32>,
    of_sets: Rows<u32, u32>,
    of_tuples: Rows<u32, u32>,
    known: FxHashMap<(PartId, StateSet), u32>,
}

impl<'a> Views<'a> {
    fn new(chart: &'a Chart, steps: &'a Steps, slots: Option<Vec<usize>>) -> Self {
        let (of_states, of_sets, of_tuples) = (Rows::default(), Rows::default(), Rows::default());
        Self { chart, steps, slots, of_states, of_sets, of_tuples, known: FxHashMap::default() }
    }

    /// Notes the view of a tuple, and says whether it is the first with that view.
    fn is_new(&mut self, tuple: &[StateSet], clock: u32) -> bool {
        let parts = PartId::below(tuple.len()).zip(tuple);
        let view: Vec<u32> =
            parts.map(|(part, &set)| self.of_set(part, set)).chain([clock]).collect();
        self.of_tuples.insert(&view)
    }

    fn of_set(&mut self, part: PartId, set: StateSet) -> u32 {
        let Some(slots) = &self.slots else { return set };
        *self.known.entry((part, set)).or_insert_with(|| {
            let mut views: Vec<u32> = Vec::new();
            for &state in self.steps.states(part, set) {
                let values = &self.chart.parts[part].states[state];
                let read = slots.iter().filter_map(|&slot| values.get(slot)).map(|value| value.0);
                views.push(self.of_states.number(&read.collect::<Vec<u32>>()));
            }
            views.sort_unstable();
            views.dedup();
            self.of_sets.number(&views)
        })
    }
}
