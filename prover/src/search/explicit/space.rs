//! The successors of one state, read straight from the chart.

use murphy_checker::Error;
use murphy_checker::proof::chart::Chart;
use murphy_checker::proof::moves::Origin;
use murphy_checker::proof::system::System;
use murphy_formats::argument::Cell;

use super::rows::Rows;
use super::surroundings::Surroundings;

/// The number of some surroundings above that of a tuple. So sorting brings like surroundings together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State(pub(super) u64);

impl State {
    /// The state at the start.
    pub const INITIAL: Self = Self(0);

    fn new(surroundings: u32, tuple: u32) -> Self {
        Self(u64::from(surroundings) << 32 | u64::from(tuple))
    }

    pub(super) fn surroundings(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub(super) fn tuple(self) -> u32 {
        self.0 as u32
    }
}

/// Why a state's successors do not cover its events.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// A step with this label is enabled, and it or the monitors fail.
    Failure(u32),
    /// This part's entry for this state and stimulus is missing.
    Uncharted(u32, u32, u32),
}

/// The two halves of every state that has been met.
pub struct Space {
    pub(super) surroundings: Surroundings,
    pub(super) tuples: Rows<u32>,
    /// Whether a failing step is an obstacle, rather than no move.
    safety: bool,
    parts: Vec<u32>,
}

impl Space {
    /// The space that has only the initial state.
    pub fn new(chart: &Chart, system: System, safety: bool) -> Self {
        let (mut tuples, parts): (Rows<u32>, Vec<u32>) =
            (Rows::default(), vec![0; chart.parts.len()]);
        tuples.number(&parts);
        Self { surroundings: Surroundings::new(chart, system), tuples, safety, parts }
    }

    /// The system.
    pub fn system(&self) -> &System {
        &self.surroundings.system
    }

    /// Tracks the cell of a message that has just been charted.
    pub fn track(&mut self, cell: Cell) {
        self.surroundings.system.cells.number(cell);
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        self.surroundings.bytes() + self.tuples.bytes()
    }

    /// How many moves have been worked out on surroundings.
    pub fn applied(&self) -> u64 {
        self.surroundings.applied
    }

    /// How many copies of messages are in flight in `state`, where they are counted.
    fn copies(&self, state: State) -> u32 {
        let counted = |position: u32| matches!(self.system().cells[position], Cell::Copies(_));
        let settings = self.surroundings.rows[state.surroundings()].iter();
        settings.filter(|setting| counted(setting.0)).map(|setting| setting.1).sum()
    }

    /// Whether a state of `layer`, which is sorted, has more in flight than `cap`.
    pub fn is_crowded(&self, layer: &[State], cap: u32) -> bool {
        let mut groups = layer.chunk_by(|a, b| a.surroundings() == b.surroundings());
        groups.any(|group| self.copies(group[0]) > cap)
    }

    /// Whether two states differ in at most one node, as those do that one move joins.
    pub fn are_close(&self, one: State, other: State) -> bool {
        let pairs = self.tuples[one.tuple()].iter().zip(&self.tuples[other.tuple()]);
        pairs.rev().skip(1).filter(|(a, b)| a != b).count() <= 1
    }

    /// The value of every cell in `state`.
    pub fn values(&self, state: State) -> Vec<u32> {
        let tuple: &[u32] = &self.tuples[state.tuple()];
        let value =
            |cell: &Cell| if let Cell::Part(part) = cell { tuple[*part as usize] } else { 0 };
        let mut values: Vec<u32> = self.system().cells.items().iter().map(value).collect();
        for &(position, value) in &self.surroundings.rows[state.surroundings()] {
            values[position as usize] = value;
        }
        values
    }

    /// Visits the successors of `state`, by each stimulus and then by each fault, until it meets an
    /// obstacle. It is quickest on one state after another with the same surroundings.
    #[inline]
    pub fn expand(
        &mut self,
        chart: &Chart,
        state: State,
        mut visit: impl FnMut(Origin, State),
    ) -> Result<Option<Obstacle>, Error> {
        let Self { surroundings, tuples, parts, safety } = self;
        surroundings.enter(chart, state.surroundings())?;
        parts.iter_mut().zip(&tuples[state.tuple()]).for_each(|(part, value)| *part = *value);
        let monitors: u32 = chart.monitors();
        let watching: u32 = parts[monitors as usize];
        for position in 0..surroundings.prospects.stimuli.len() {
            let (node, stimulus) = surroundings.prospects.stimuli[position];
            let room: usize = surroundings.prospects.room + usize::from(stimulus > 0);
            let own: u32 = parts[node as usize];
            let Some(outcomes) = chart.entry(node, own, stimulus) else {
                return Ok(Some(Obstacle::Uncharted(node, own, stimulus)));
            };
            for &outcome in outcomes {
                let label = &chart.labels[outcome.label];
                let (mut fails, mut watched) = (label.fails, watching);
                if let Some(emission) = label.emits {
                    (fails, watched) = match chart.entry(monitors, watching, emission) {
                        None => return Ok(Some(Obstacle::Uncharted(monitors, watching, emission))),
                        Some([]) => continue,
                        Some([seen, ..]) => (chart.labels[seen.label].fails, seen.next),
                    };
                }
                if fails && *safety && surroundings.allows(chart, outcome.label)? {
                    return Ok(Some(Obstacle::Failure(outcome.label)));
                }
                if fails
                    || label.sends.len() > room
                    || surroundings.system.omits(chart, own, outcome)
                {
                    continue;
                }
                let Some(around) = surroundings.after(chart, outcome.label)? else { continue };
                let mut tuple: u32 = state.tuple();
                if (outcome.next, watched) != (own, watching) {
                    (parts[node as usize], parts[monitors as usize]) = (outcome.next, watched);
                    tuple = tuples.number(parts);
                    (parts[node as usize], parts[monitors as usize]) = (own, watching);
                }
                visit(Origin::Step(outcome.label), State::new(around, tuple));
            }
        }
        for &(fault, around) in &surroundings.prospects.faults {
            visit(Origin::Fault(fault), State::new(around, state.tuple()));
        }
        Ok(None)
    }
}
