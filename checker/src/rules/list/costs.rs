//! The prices of the `list` rule. No verdict depends on them.

/// A listed state with so many cells that are not 0, and its place in a hash table.
pub fn state_bytes(settings: usize) -> usize {
    settings.saturating_mul(8).saturating_add(76)
}

/// One period of a listed state.
pub const PERIOD_BYTES: usize = 8;

/// Looking a state up, and passing so many of its periods.
#[inline]
pub(super) fn lookup_work(settings: usize, periods: usize) -> usize {
    settings.saturating_add(periods).saturating_add(4)
}

/// Finding an entry of the chart, or dismissing a transition.
pub(super) const ENTRY_WORK: usize = 1;

/// Copying a state, and changing so many of its cells.
#[inline]
pub(super) fn move_work(settings: usize, changes: usize) -> usize {
    (settings / 8).saturating_add(1).saturating_mul(changes.saturating_add(2))
}

/// Building the move of a fault or the guards of a step, each time that they are needed.
pub(super) const BUILDING_WORK: usize = 40;

/// Beginning an evaluation of a property.
pub(super) const EVALUATION_WORK: usize = 8;
