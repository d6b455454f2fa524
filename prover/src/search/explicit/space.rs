//! The successors of one state, read straight from the chart.

use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, LabelId};
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::relation::Level;
use murphy_checker::cells::system::System;
use murphy_formats::argument::Cell;

use super::network::NetworkState;
use super::nodes::{FAILS, NOTHING, NodeStates};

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
    pub(super) surroundings: NetworkState,
    pub(super) tuples: NodeStates,
    /// Whether a failing step is an obstacle, rather than no move.
    safety: bool,
    /// How many states have been expanded.
    expanded: u64,
}

impl Space {
    /// The space that has only the initial state.
    pub fn new(chart: &Chart, system: System, safety: bool) -> Self {
        let (surroundings, tuples) = (NetworkState::new(chart, system), NodeStates::new(chart));
        Self { surroundings, tuples, safety, expanded: 0 }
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
        let counted =
            |position: u32| matches!(self.system().cells[Level(position)], Cell::Copies(_));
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
        let pairs = self.tuples.rows[one.tuple()].iter().zip(&self.tuples.rows[other.tuple()]);
        pairs.rev().skip(1).filter(|(a, b)| a != b).count() <= 1
    }

    /// The value of every cell in `state`.
    pub fn values(&self, state: State) -> Vec<u32> {
        let tuple: &[u32] = &self.tuples.rows[state.tuple()];
        let value =
            |cell: &Cell| if let Cell::Part(part) = cell { tuple[part.0 as usize] } else { 0 };
        let mut values: Vec<u32> = self.system().cells.items().iter().map(value).collect();
        for &(position, value) in &self.surroundings.rows[state.surroundings()] {
            values[position as usize] = value;
        }
        values
    }

    /// Starts to fetch what expanding the `coming` states will read. It is called before each.
    #[inline]
    pub fn expect(&self, coming: &[State]) {
        if let (Some(soon), Some(later)) = (coming.get(AHEAD), coming.get(2 * AHEAD)) {
            self.tuples.expect(soon.tuple(), later.tuple());
            self.surroundings.expect(soon.surroundings(), later.surroundings());
        }
    }

    /// Visits the successors of `state`, by each cause and then by each fault, until it meets an
    /// obstacle. It is quickest on one state after another with the same surroundings.
    #[inline]
    pub fn expand(
        &mut self,
        chart: &Chart,
        state: State,
        mut visit: impl FnMut(Origin, State),
    ) -> Result<Option<Obstacle>, Error> {
        let (Self { surroundings, tuples, safety, expanded }, tuple) = (self, state.tuple());
        surroundings.enter(chart, state.surroundings())?;
        for position in 0..surroundings.prospects.causes.len() {
            let cause: u32 = surroundings.prospects.causes[position];
            let first: usize = match cause {
                0 => 0,
                _ => tuples.steps(tuple).partition_point(|step| step.cause < cause),
            };
            if tuples.steps(tuple).get(first).is_none_or(|step| step.cause != cause)
                && let Err(obstacle) = tuples.look_up(chart, &surroundings.system, tuple, cause)
            {
                return Ok(Some(obstacle));
            }
            for step in tuples.steps(tuple)[first..].iter().take_while(|step| step.cause == cause) {
                if step.next == FAILS {
                    if *safety && surroundings.allows(chart, step.label)? {
                        return Ok(Some(Obstacle::Failure(step.label)));
                    }
                } else if step.label != NOTHING
                    && let Some(around) = surroundings.after(chart, step.label)?
                {
                    visit(Origin::Step(LabelId(step.label)), State::new(around, step.next));
                }
            }
        }
        for &(fault, around) in &surroundings.prospects.faults {
            visit(Origin::Fault(fault), State::new(around, tuple));
        }
        // Where nearly every state has a tuple of its own, its steps are not worth keeping.
        *expanded += 1;
        if *expanded > TRIAL && *expanded < 2 * u64::from(tuples.rows.count()) {
            tuples.forget(tuple);
        }
        Ok(None)
    }
}

/// Expanding this many states takes about as long as a fetch from memory.
const AHEAD: usize = 4;
/// After this many states it shows whether they share their tuples.
const TRIAL: u64 = 200_000;
