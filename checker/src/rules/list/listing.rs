//! The evidence: the listed states, one after another, in varints.
//!
//! | Part of a state | Varints |
//! |---|---|
//! | Its cells that are not 0 | How many; then for each, the levels that it skips, and its value less one |
//! | Its times, in a closed argument | The first |
//! | Its times, in any other | How many periods, less one; then for each, the times that its beginning skips, and its events |

use murphy_formats::ids::Id;
use murphy_formats::varint::Reader;
use murphy_formats::{Result, reject, require};

use super::costs;
use super::state::{Held, Setting, likely_position};
use crate::base::meter::Meter;
use crate::base::slices::SliceNumbering;
use crate::cells::chart::ClockSpan;
use crate::cells::problem::Problem;
use crate::cells::relation::Level;
use crate::cells::system::CellValues;

/// Some times of a state. They last until its next period begins, or to the end of the clock.
#[derive(Clone, Copy)]
struct Period {
    first: u32,
    events: u32,
}

/// The listed states, each by its position in the list.
pub struct Listing {
    states: SliceNumbering<u32, Setting>,
    /// The periods of all states, state by state and by ascending time.
    periods: Vec<Period>,
    /// Where those of each state begin, and then where those of the last end.
    starts: Vec<u32>,
    /// The end of the clock.
    time: u32,
    meter: Meter,
}

impl Listing {
    pub fn read(problem: &Problem, bulk: &[u8]) -> Result<Self> {
        let model = problem.chart.model;
        let mut listing = Self {
            states: SliceNumbering::default(),
            periods: Vec::new(),
            starts: vec![0],
            time: model.bounds.time,
            meter: Meter::new(&model.limits),
        };
        let largest = problem.system.largest_values(&problem.chart);
        let (mut reader, mut cells) = (Reader(bulk), Vec::new());
        while !reader.is_empty() {
            let position = listing.states.len();
            read_cells(&mut reader, &largest, position, &mut cells)?;
            listing.meter.hold(costs::state_bytes(cells.len()))?;
            let is_new = listing.states.number(&cells).index() == position;
            require!(is_new, "state {position} of the list repeats an earlier one");
            listing.read_periods(&mut reader, problem.depth.is_some(), position)?;
        }
        Ok(listing)
    }

    fn read_periods(
        &mut self,
        reader: &mut Reader,
        counts_events: bool,
        position: usize,
    ) -> Result {
        let further = if counts_events { reader.u32()? } else { 0 };
        let (mut least, mut last_events): (u64, Option<u32>) = (0, None);
        for _ in 0..=further {
            let first = least.strict_add(reader.u32()?.into());
            require!(
                first <= self.time.into(),
                "state {position} of the list has the time {first}"
            );
            let events = if counts_events { reader.u32()? } else { 0 };
            let differs = last_events.replace(events) != Some(events);
            require!(differs, "state {position} of the list has two like periods in a row");
            self.meter.hold(costs::PERIOD_BYTES)?;
            self.periods.push(Period { first: first as u32, events });
            least = first.strict_add(1);
        }
        self.starts.push(u32::at(self.periods.len()));
        Ok(())
    }

    /// Each period of each state, after the state's position.
    pub fn periods(&self) -> impl Iterator<Item = (u32, Held<'_>)> {
        u32::below(self.states.len()).flat_map(move |position| {
            let (cells, periods) = (&self.states[position], self.periods_of(position));
            periods.iter().enumerate().map(move |(index, &Period { first, events })| {
                let next = periods.get(index.strict_add(1));
                let last = next.map_or(self.time, |next| next.first.strict_sub(1));
                (position, Held { cells, clock: ClockSpan { first, last }, events })
            })
        })
    }

    /// Whether the list holds these `cells` at every time of `clock`, within so many `events`.
    #[inline]
    pub fn holds(&self, cells: &[Setting], clock: ClockSpan, events: u64) -> Result<bool> {
        let Some(position) = self.states.find_guessed(cells, likely_position(cells)) else {
            return Ok(false);
        };
        let periods = self.periods_of(position);
        let begun_by = |now: u32| periods.partition_point(|period| period.first <= now);
        let Some(first) = begun_by(clock.first).checked_sub(1) else { return Ok(false) };
        let overlapping = &periods[first..begun_by(clock.last)];
        self.meter.spend(costs::lookup_work(cells.len(), overlapping.len()))?;
        Ok(overlapping.iter().all(|period| u64::from(period.events) <= events))
    }

    #[inline]
    fn periods_of(&self, position: u32) -> &[Period] {
        let (start, end) = (self.starts[position.index()], self.starts[position.next().index()]);
        &self.periods[start.index()..end.index()]
    }
}

/// Reads into `cells` those of the state at `position`, whose values are at most those in `largest`.
fn read_cells(
    reader: &mut Reader,
    largest: &CellValues,
    position: usize,
    cells: &mut Vec<Setting>,
) -> Result {
    cells.clear();
    let mut earliest = Level(0);
    for _ in 0..reader.u32()? {
        let level = Level(earliest.0.saturating_add(reader.u32()?));
        let Some(&largest) = largest.get(level) else {
            reject!("state {position} of the list names level {level}, which has no cell");
        };
        let value = u64::from(reader.u32()?).strict_add(1);
        require!(
            value <= largest.into(),
            "state {position} of the list gives the cell at level {level} the unknown value {value}"
        );
        cells.push(Setting { level, value: value as u32 });
        earliest = level.next();
    }
    Ok(())
}
