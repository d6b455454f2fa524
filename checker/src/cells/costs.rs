//! The prices of charting, of moves and of split trees. No verdict depends on them.
//!
//! A function that ends in `_work` gives units of work, and one that ends in `_bytes` memory.

use murphy_formats::argument::MessageId;

use super::chart::{Chart, Emitted, Label};
use super::split::Region;
use crate::Limits;
use crate::base::meter::{ITEM_BYTES, total};
use crate::semantics::fairness::Obligation;
use crate::semantics::mph::{Message, TIMERS, Value};

fn items(count: usize) -> usize {
    count.saturating_mul(ITEM_BYTES)
}

/// A thing of so many items in a `Numbering`, which takes five more for its list and hash table.
fn numbered(count: usize) -> usize {
    items(count.saturating_add(5))
}

/// Hashing a value visits each of its items.
pub fn value_work(value: &Value) -> usize {
    value.weight()
}

/// A step beyond its code: setting it up, and copying the slots.
pub fn step_work(slots: &[Value]) -> usize {
    slots.len().saturating_add(20)
}

/// Listing a node's triggers, which reads its slots and its armed timers.
pub fn triggers_work(slots: &[Value]) -> usize {
    slots.len().saturating_add(slots[TIMERS].items().len())
}

/// Asking whether a state is at rest, which builds the state and lists its triggers.
pub fn rest_work(slots: &[Value]) -> usize {
    triggers_work(slots).saturating_add(10)
}

/// A word for where an entry ends, and one for each place by which its row has grown.
pub fn entry_bytes(row_growth: usize) -> usize {
    row_growth.saturating_add(1).saturating_mul(size_of::<u32>())
}

/// An entry that is kept in an ordered map, and not in its row.
pub const FAR_ENTRY_BYTES: usize = ITEM_BYTES;

pub fn value_bytes(value: &Value) -> usize {
    numbered(value_work(value))
}

/// Eight numbers of values fill an item.
pub fn state_bytes(slots: usize) -> usize {
    numbered(slots / 8)
}

/// Looking an occasion up in a memo, which may take a fork for each slot.
#[inline]
pub fn occasion_work(slots: usize) -> usize {
    slots.saturating_add(2)
}

/// Adding a transition, and looking up its next state if that has so many slots.
#[inline]
pub fn transition_work(slots: usize) -> usize {
    slots.saturating_add(2)
}

/// New nodes in a memo, each with its share of a small hash table.
pub fn memo_bytes(nodes: usize) -> usize {
    items(nodes.saturating_mul(2))
}

/// A memo is not charged, since no certificate should reach a limit by it. It has this room instead.
pub fn most_memo_bytes(limits: &Limits) -> usize {
    items(usize::try_from(limits.items / 4).unwrap_or(usize::MAX)).min(96 << 20)
}

pub fn wide_script_bytes(line_bytes: usize, slots: usize) -> usize {
    numbered(slots / 4).saturating_add(line_bytes)
}

/// A fan beyond its transitions, with the values of so many slots by which it is found.
pub fn fan_bytes(slots: usize) -> usize {
    numbered(slots / 8)
}

/// An entry's note of one fan.
pub const FAN_USE_BYTES: usize = 2 * ITEM_BYTES;

pub fn message_bytes(message: &Message) -> usize {
    value_bytes(&message.payload)
}

pub fn emitted_bytes(emitted: &Emitted) -> usize {
    numbered(total(emitted.list.iter().map(|emission| value_work(&emission.payload))))
}

/// Hashing an obligation.
pub fn obligation_work(obligation: &Obligation) -> usize {
    match obligation {
        Obligation::Delivery(message) => value_work(&message.payload),
        Obligation::Timer { timer, .. } => value_work(timer),
        Obligation::Action { arguments, .. } => total(arguments.iter().map(value_work)),
        Obligation::Heal | Obligation::Advance | Obligation::Restart(_) | Obligation::Strand(_) => {
            1
        }
    }
}

pub fn obligation_bytes(obligation: &Obligation) -> usize {
    numbered(obligation_work(obligation))
}

/// A label pays for its move too, which has up to three relations for each message that is sent.
pub fn label_bytes(label: &Label) -> usize {
    numbered(total([label.sends.len().saturating_mul(4), label.resets.len(), 8]))
}

/// The contents of a queue, which a `Numbering` holds twice.
pub fn queue_bytes(contents: &[MessageId]) -> usize {
    numbered(0).saturating_add(size_of_val(contents).saturating_mul(2))
}

/// Copying or hashing the contents of a queue.
pub fn queue_work(contents: &[MessageId]) -> usize {
    contents.len().saturating_add(4)
}

/// What the moves take beyond the chart: a pair for each entry, since any may be missing; the
/// monitors' pairs again for each label that emits; and a move for each of the clock's `ticks`.
pub fn moves_bytes(chart: &Chart, ticks: u32) -> usize {
    let pairs = |states: u32, each: usize| each.saturating_mul(8).saturating_mul(states as usize);
    let of_part = |part| pairs(chart.state_count(part), chart.stimulus_count(part) as usize);
    let emitting = chart.labels.items().iter().filter(|label| label.emits.is_some()).count();
    total([
        total(chart.parts.ids().map(of_part)),
        pairs(chart.state_count(chart.monitors()), emitting),
        items(8).saturating_mul(ticks as usize),
    ])
}

/// A value for each cell at each start.
pub fn initial_bytes(starts: usize, cells: usize) -> usize {
    starts.saturating_mul(cells).saturating_mul(size_of::<u32>())
}

/// Beginning a property, so that a model with very many pays for them.
pub const PROPERTY_WORK: usize = 1;

/// Visiting a node of a split tree, beyond evaluating the property there.
pub const TREE_NODE_WORK: usize = 20;

/// A map, with a list of values for each of its cells.
pub fn region_bytes(region: &Region) -> usize {
    let of_cell = |values: &Vec<u32>| items(4).saturating_add(size_of_val(values.as_slice()));
    total(region.values().map(of_cell)).saturating_add(items(8))
}

/// Merging passes a leaf once for each part, and files it once for each of its own cells.
pub fn leaf_work(region: &Region, parts: usize) -> usize {
    (region_bytes(region) / 4).saturating_add(parts)
}

/// Listing the values of a cell, and grouping them.
pub fn split_work(values: usize) -> usize {
    values.saturating_mul(2)
}

/// A group for each value, and two lists of the values at each level of the tree above.
pub fn split_bytes(values: usize, depth: usize) -> usize {
    values.saturating_mul(depth.saturating_mul(8).saturating_add(items(4)))
}

/// A box of so many relations, whose values are paid for as those of a region.
pub fn box_bytes(relations: usize) -> usize {
    items(relations.saturating_mul(2))
}
