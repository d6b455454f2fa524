//! The prices of the `cover` rule. No verdict depends on them.

use murphy_formats::Result;
use murphy_formats::ids::Id;

use super::elements::Elements;
use super::moves::SetMove;
use crate::base::meter::{ITEM_BYTES, Meter, total};
use crate::cells::chart::{Chart, StateId, StimulusId, Transition};
use crate::cells::costs::value_work;

/// Up to this size, comparing a set is quicker than remembering the answer.
pub const SMALL_SET: usize = 4;

/// One answer in a hash table, which is at least half full.
pub const INCLUSION_BYTES: usize = ITEM_BYTES;

/// The states and messages of a chart, for each of which a symmetry has an image.
fn numbered(chart: &Chart) -> usize {
    total(chart.parts.iter().map(|part| part.states.len())).saturating_add(chart.messages.len())
}

/// Filling and keeping the tables of one symmetry. It has a list for each part, and three more.
pub fn charge_symmetry(chart: &Chart, meter: &Meter) -> Result {
    meter.spend(numbered(chart))?;
    let lists = chart.parts.len().saturating_add(3).saturating_mul(const { 2 * ITEM_BYTES });
    meter.hold(total([words(numbered(chart)), lists]))
}

/// Renaming and looking up each value, state, message, emission and label, and passing each place
/// in the chart's rows.
pub fn renaming_work(chart: &Chart) -> usize {
    let emissions = chart.emissions.items().iter().flat_map(|emitted| &emitted.list);
    let payloads = chart.messages.items().iter().map(|message| &message.payload);
    let values = chart.values.items().iter().chain(payloads).chain(emissions.map(|it| &it.payload));
    let states = chart.parts.iter().flat_map(|part| part.states.iter());
    let lookups = total([
        total(values.map(value_work)),
        total(states.map(|slots| slots.len())),
        total(chart.labels.items().iter().map(|label| label.sends.len().saturating_add(2))),
    ]);
    lookups_work(lookups).saturating_add(chart.row_places())
}

/// Finding an entry, and sorting its transitions.
pub fn comparison_work(transitions: &[Transition]) -> usize {
    lookups_work(transitions.len())
}

/// So many searches in sorted lists or hash tables, and one for getting there.
pub fn lookups_work(count: usize) -> usize {
    count.saturating_add(1).saturating_mul(2)
}

/// Passing once over an element, with an access to a table for each of its numbers.
pub fn element_work(parts: usize, messages: usize) -> usize {
    lookups_work(parts).saturating_add(messages)
}

/// Masks for each state and each set, of which a box may admit all, and a pass over the elements.
pub fn batch_work(chart: &Chart, elements: &Elements) -> usize {
    let in_sets = total(elements.sets.iter().flatten().map(Vec::len));
    let in_elements = elements.len().saturating_mul(chart.parts.len().saturating_add(4));
    total([numbered(chart).saturating_mul(16), in_sets, in_elements])
}

fn words(count: usize) -> usize {
    count.saturating_mul(size_of::<u32>())
}

pub fn element_bytes(parts: usize, messages: usize) -> usize {
    total([words(parts), words(messages), ITEM_BYTES])
}

/// A list of its own, and its row among the moves of sets.
pub fn set_bytes(states: &[StateId]) -> usize {
    size_of_val(states).saturating_add(const { 2 * ITEM_BYTES })
}

/// A list in a `Numbering`, which holds it twice.
pub fn list_bytes(states: &[StateId]) -> usize {
    set_bytes(states).saturating_mul(2)
}

/// A box in a `Numbering`, with two words for each part.
pub fn box_bytes(parts: usize) -> usize {
    words(parts).saturating_mul(4).saturating_add(const { 4 * ITEM_BYTES })
}

/// The moves' lists, and the places by which a row of `known` answers grows to reach `stimulus`.
pub fn set_moves_bytes(moves: &[SetMove], stimulus: StimulusId, known: usize) -> usize {
    let lists = moves.iter().flat_map(|one| [set_bytes(&one.next), size_of_val(&*one.leaving)]);
    let growth = stimulus.next().index().saturating_sub(known);
    total(lists).saturating_add(growth.saturating_mul(size_of::<&[SetMove]>()))
}
