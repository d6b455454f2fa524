//! The way back from a state to the start. It is searched for again, which spares the memory of a
//! pointer from every state to its parent.

use murphy_checker::cells::chart::ClockSpan;
use murphy_checker::cells::effects::Fault;
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::system::CellValues;
use murphy_checker::rules::list::state::Held;
use murphy_checker::rules::list::successors::Sequel;

use super::List;
use super::reached::{Arrival, ListedId};
use crate::search::abstraction::{Hop, Path};
use crate::search::portfolio::handle::Halt;

/// A state at one time, with the depth at which that is first reached.
#[derive(Clone, Copy)]
pub struct Moment {
    pub state: ListedId,
    pub now: u32,
    pub depth: u32,
}

impl List<'_> {
    /// A shortest path to `end`.
    pub(super) fn path_to(&mut self, mut end: Moment) -> Result<Path, Halt> {
        let mut path: Vec<Hop> = Vec::new();
        while end.depth > 0 {
            let (parent, origin) = self.parent(end)?;
            let (before, after) = (self.values(parent.state), self.values(end.state));
            let system = &self.successors.system;
            let (cells, queues) = (&system.cells, &system.queues);
            path.push(Hop::between(&self.chart, cells, queues, origin, &before, &after));
            end = parent;
        }
        path.reverse();
        Ok(Path::from_among(&self.starts, &end.state, path))
    }

    /// A moment of the layer before that leads to `child`, with the move.
    fn parent(&mut self, child: Moment) -> Result<(Moment, Origin), Halt> {
        let depth: u32 = child.depth - 1;
        let is_then = |clock: ClockSpan| (clock.first..=clock.last).contains(&child.now);
        self.successors.forget();
        for position in self.reached.layer(depth) {
            let Arrival { state, clock: own } = self.reached.arrivals[position];
            let states = &self.reached.states;
            let held = Held { cells: &states[state], clock: own, events: depth };
            let mut found: Option<(u32, Origin)> = None;
            self.successors.each(&self.chart, held, &mut |sequel| {
                match sequel {
                    Sequel::Moves { origin, cells, clock }
                        if is_then(clock) && *cells == states[child.state] =>
                    {
                        found.get_or_insert((child.now, origin));
                    }
                    Sequel::Waits { clock } if is_then(clock) && state == child.state => {
                        let advance = Origin::Fault(Fault::Advance(child.now - own.first));
                        found.get_or_insert((own.first, advance));
                    }
                    _ => {}
                }
                Ok(())
            })?;
            self.pay(0)?;
            if let Some((now, origin)) = found {
                return Ok((Moment { state, now, depth }, origin));
            }
        }
        unreachable!("each moment of a layer follows one of the layer before")
    }

    /// The value of every cell in `state`.
    fn values(&self, state: ListedId) -> CellValues {
        let mut values: CellValues = vec![0; self.successors.system.cells.len()].into();
        for setting in &self.reached.states[state] {
            values[setting.level] = setting.value;
        }
        values
    }
}
