//! The successors of one state, read straight from the chart.

use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, LabelId, StateId};
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::system::{CellValues, System};
use murphy_formats::argument::Cell;
use murphy_formats::ids::Id as _;

use super::network::{NetworkId, NetworkState};
use super::nodes::{Cause, NodeStates, TupleId};
use crate::search::abstraction::EntryKey;

/// Expanding this many states takes about as long as a fetch from memory.
const AHEAD: usize = 4;
/// After this many states it shows whether they share their tuples.
const TRIAL: u64 = 200_000;

/// The id of a network state above that of a tuple. So sorting brings like network states together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State(u64);

impl State {
    pub(super) fn new(network: NetworkId, tuple: TupleId) -> Self {
        Self(u64::from(network.0) << 32 | u64::from(tuple.0))
    }

    pub(super) fn network(self) -> NetworkId {
        NetworkId((self.0 >> 32) as u32)
    }

    pub(super) fn tuple(self) -> TupleId {
        TupleId(self.0 as u32)
    }

    pub(super) fn bits(self) -> u64 {
        self.0
    }
}

/// Why a state's successors do not cover its events.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// A step with this label is enabled, and it or the monitors fail.
    Failure(LabelId),
    /// This entry is missing from the chart.
    Uncharted(EntryKey),
}

/// The two halves of every state that has been met.
pub struct Space {
    /// The state at each of the chart's starts.
    pub starts: Vec<State>,
    pub(super) network: NetworkState,
    pub(super) nodes: NodeStates,
    /// Whether a failing step is an obstacle, rather than no move.
    seeks_failures: bool,
    /// How many states have been expanded.
    expanded: u64,
}

impl Space {
    /// The space that has only the initial states.
    pub fn new(chart: &Chart, system: System, seeks_failures: bool) -> Self {
        let (mut network, mut nodes) = (NetworkState::new(system), NodeStates::default());
        let number = |start| State::new(network.at_start(chart, start), nodes.at_start(start));
        let starts: Vec<State> = chart.starts.iter().map(number).collect();
        Self { starts, network, nodes, seeks_failures, expanded: 0 }
    }

    /// The system.
    pub fn system(&self) -> &System {
        &self.network.system
    }

    /// Tracks the cell of a message that has just been charted.
    pub fn track(&mut self, cell: Cell) {
        self.network.system.cells.number(cell);
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        self.network.bytes() + self.nodes.bytes()
    }

    /// How many moves have been worked out on network states.
    pub fn network_moves(&self) -> u64 {
        self.network.applied
    }

    /// Whether a state of `layer`, which is sorted, has more counted copies in flight than `cap`.
    pub fn is_crowded(&self, layer: &[State], cap: u32) -> bool {
        let mut groups = layer.chunk_by(|a, b| a.network() == b.network());
        groups.any(|group| self.network.copies(group[0].network()) > cap)
    }

    /// Whether two states differ in at most one node, as those do that one move joins.
    pub fn are_close(&self, one: State, other: State) -> bool {
        let parts = self.nodes.tuples[one.tuple()].iter().zip(&self.nodes.tuples[other.tuple()]);
        // The monitors come last.
        parts.rev().skip(1).filter(|(a, b)| a != b).count() <= 1
    }

    /// The value of every cell in `state`.
    pub fn values(&self, state: State) -> CellValues {
        let tuple: &[StateId] = &self.nodes.tuples[state.tuple()];
        let value =
            |cell: &Cell| if let Cell::Part(part) = cell { tuple[part.index()].0 } else { 0 };
        let mut values: CellValues = self.system().cells.items().iter().map(value).collect();
        for setting in &self.network.rows[state.network()] {
            values[setting.level] = setting.value;
        }
        values
    }

    /// Starts to fetch what expanding the `coming` states will read. It is called before each.
    #[inline]
    pub fn prefetch(&self, coming: &[State]) {
        if let (Some(soon), Some(later)) = (coming.get(AHEAD), coming.get(2 * AHEAD)) {
            self.nodes.prefetch(soon.tuple(), later.tuple());
            self.network.prefetch(soon.network(), later.network());
        }
    }

    /// Visits the successors of `state`, by each cause and then by each fault, until it meets an
    /// obstacle. It is quickest on one state after another with the same network state.
    #[inline]
    pub fn expand(
        &mut self,
        chart: &Chart,
        state: State,
        mut visit: impl FnMut(Origin, State),
    ) -> Result<Option<Obstacle>, Error> {
        let Self { network, nodes, seeks_failures, expanded, .. } = self;
        let tuple: TupleId = state.tuple();
        network.enter(chart, state.network())?;
        for position in 0..network.prospects.causes.len() {
            let cause: Cause = network.prospects.causes[position];
            let steps = match nodes.steps(chart, &network.system, tuple, cause) {
                Ok(steps) => steps,
                Err(entry) => return Ok(Some(Obstacle::Uncharted(entry))),
            };
            for step in steps {
                if step.fails() {
                    if *seeks_failures && network.allows(chart, step.label)? {
                        return Ok(Some(Obstacle::Failure(step.label)));
                    }
                } else if !step.is_placeholder()
                    && let Some(after) = network.after(chart, step.label)?
                {
                    visit(Origin::Step(step.label), State::new(after, step.next));
                }
            }
        }
        for &(fault, after) in &network.prospects.faults {
            visit(Origin::Fault(fault), State::new(after, tuple));
        }
        // Where nearly every state has a tuple of its own, its steps are not worth keeping.
        *expanded += 1;
        if *expanded > TRIAL && *expanded < 2 * nodes.tuples.count() as u64 {
            nodes.forget(tuple);
        }
        Ok(None)
    }
}
