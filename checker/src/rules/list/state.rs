//! One whole state, and whether it is sought.

use murphy_formats::Result;
use murphy_formats::ids::PartId;

use super::costs;
use super::successors::Successors;
use crate::cells::chart::{Chart, ClockSpan, StateId};
use crate::cells::relation::Level;
use crate::cells::sought::Sought;
use crate::cells::split;
use crate::cells::system::CellValues;
use crate::semantics::mph::{Instance, PropertyKind, Read};

/// A cell that is not 0. A state is a list of these, by ascending level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    /// The cell.
    pub level: Level,
    /// Its value.
    pub value: u32,
}

/// A state at some times, with the number of events within which it is held.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    /// The state.
    pub cells: &'a [Setting],
    /// The times.
    pub clock: ClockSpan,
    /// The number of events.
    pub events: u32,
}

/// The state with these `values`.
pub fn settings_of(values: &CellValues) -> Vec<Setting> {
    let settings = values.with_ids().map(|(level, &value)| Setting { level, value });
    settings.filter(|setting| setting.value != 0).collect()
}

/// A guess at where a state stands in a list. Where one node is all that changes, a breadth-first
/// search lists its states in the order of their numbers.
#[inline]
pub fn likely_position(cells: &[Setting]) -> usize {
    if let [only] = cells { only.value as usize } else { 0 }
}

/// The value of the cell at `level`.
#[inline]
pub(super) fn value_at(cells: &[Setting], level: Level) -> u32 {
    let found = cells.binary_search_by_key(&level, |setting| setting.level);
    found.map_or(0, |position| cells[position].value)
}

/// Gives the cell at `level` a `value`.
#[inline]
pub(super) fn set(cells: &mut Vec<Setting>, level: Level, value: u32) {
    match (cells.binary_search_by_key(&level, |setting| setting.level), value) {
        (Ok(position), 0) => drop(cells.remove(position)),
        (Ok(position), _) => cells[position].value = value,
        (Err(_), 0) => {}
        (Err(position), _) => cells.insert(position, Setting { level, value }),
    }
}

/// A property for which a state is sought.
pub struct Met {
    /// The position of the property.
    pub property: usize,
    /// The first time at which it is.
    pub now: u32,
}

/// A state, as a property sees it.
pub struct Snapshot<'a> {
    chart: &'a Chart<'a>,
    successors: &'a Successors,
    cells: &'a [Setting],
    /// How often the questions that were asked of it have read the clock.
    clock_reads: std::cell::Cell<u64>,
}

impl<'a> Snapshot<'a> {
    /// The state with these `cells` in the system of `successors`.
    pub fn new(chart: &'a Chart<'a>, successors: &'a Successors, cells: &'a [Setting]) -> Self {
        Self { chart, successors, cells, clock_reads: 0.into() }
    }

    /// The first property for which the state is sought at some time of `clock`, if there is one.
    pub fn first_sought(&self, sought: &Sought, clock: ClockSpan) -> Result<Option<Met>> {
        for &property in &sought.properties {
            for now in clock.first..=clock.last {
                self.chart.model.meter.spend(costs::EVALUATION_WORK)?;
                let earlier_reads = self.clock_reads.get();
                if self.is_sought(sought, property, now)? {
                    return Ok(Some(Met { property, now }));
                }
                // An answer that does not read the clock is the same at all times.
                if self.clock_reads.get() == earlier_reads {
                    break;
                }
            }
        }
        Ok(None)
    }

    /// Whether any answer so far may depend on the time.
    pub fn has_read_clock(&self) -> bool {
        self.clock_reads.get() > 0
    }

    fn note_clock_read(&self) {
        self.clock_reads.set(self.clock_reads.get().strict_add(1));
    }

    fn is_sought(&self, sought: &Sought, property: usize, now: u32) -> Result<bool> {
        let Self { chart, .. } = self;
        let needs_rest = chart.model.properties[property].kind == PropertyKind::Settled;
        if needs_rest && !self.is_settled(now)? {
            return Ok(false);
        }
        let world = |read: Read| match read {
            Read::Slot { part, slot } => {
                let values = &chart.parts[part].states[self.state_of(part)];
                Some(chart.values[values[slot as usize]].clone())
            }
            Read::Clock => {
                self.note_clock_read();
                Some(now.into())
            }
        };
        Ok(sought.is_met_by(&chart.model.evaluate(&Instance::whole(property), &world)?))
    }

    /// Whether the state is settled at the time `now`, as far as its cells show.
    pub fn is_settled(&self, now: u32) -> Result<bool> {
        let system = &self.successors.system;
        self.chart.model.meter.spend(self.cells.len())?;
        if self.cells.iter().any(|setting| system.is_quiet_at_zero(system.cells[setting.level])) {
            return Ok(false);
        }
        for node in self.chart.nodes() {
            let rests = split::rests(self.chart, node, self.state_of(node), now)?;
            if rests.read_clock {
                self.note_clock_read();
            }
            if !rests.value {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn state_of(&self, part: PartId) -> StateId {
        self.successors.state_of(self.cells, part)
    }
}
