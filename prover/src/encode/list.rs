//! Writing whole states as the evidence of the `list` rule.

use murphy_checker::rules::list::state::Setting;
use murphy_formats::varint;

/// Some times of a state, which last until its next period begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    /// The first of them.
    pub first: u32,
    /// The number of events within which the state is reached at those times.
    pub events: u32,
}

/// Appends a state of a closed argument, which is reached from the time `first` on.
pub fn put_closed_state(bytes: &mut Vec<u8>, cells: &[Setting], first: u32) {
    put_cells(bytes, cells);
    varint::put(bytes, first.into());
}

/// Appends a state of any other argument. Its `periods` ascend, and there is at least one.
pub fn put_state(bytes: &mut Vec<u8>, cells: &[Setting], periods: &[Period]) {
    put_cells(bytes, cells);
    varint::put(bytes, periods.len() as u64 - 1);
    let mut least: u64 = 0;
    for period in periods {
        varint::put(bytes, u64::from(period.first) - least);
        varint::put(bytes, period.events.into());
        least = u64::from(period.first) + 1;
    }
}

fn put_cells(bytes: &mut Vec<u8>, cells: &[Setting]) {
    varint::put(bytes, cells.len() as u64);
    let mut earliest: u32 = 0;
    for setting in cells {
        varint::put(bytes, (setting.level.0 - earliest).into());
        varint::put(bytes, (setting.value - 1).into());
        earliest = setting.level.0 + 1;
    }
}
