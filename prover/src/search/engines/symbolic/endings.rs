//! Finding in a set a state that meets the goal, and the states that lead to it.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::relation::{Level, Named};
use murphy_checker::cells::system::CellValues;
use murphy_formats::argument::Cell;

use super::{Distances, Symbolic};
use crate::search::abstraction::{Hop, is_enabled};
use crate::search::diagrams::{EMPTY, Images, Mode, Relations, Vertex};
use crate::search::engines::Context;
use crate::search::portfolio::handle::Halt;
use crate::search::task::Boxes;

/// Split trees with at most this many nodes evaluate every leaf.
const SMALL_TREES: u64 = 30_000;

/// The end of a path to the goal.
pub struct Ending {
    /// Its last state.
    pub state: CellValues,
    /// The step that fails there, unless the state itself meets the goal.
    pub failure: Option<Hop>,
}

/// A state with a move that leaves it.
pub struct Predecessor {
    pub state: CellValues,
    pub origin: Origin,
}

impl Symbolic<'_> {
    /// The goal's boxes. Those states of `set` that are in one meet the goal.
    pub fn boxes(&mut self, set: Vertex) -> Result<Boxes, Halt> {
        let Context { task, handle, .. } = self.context;
        if self.exact_boxes.is_none() && !self.has_large_trees {
            self.exact_boxes = task.exact_boxes(&self.chart, &self.system, SMALL_TREES, handle)?;
            self.has_large_trees = self.exact_boxes.is_none();
        }
        match &self.exact_boxes {
            Some(boxes) => Ok(boxes.clone()),
            None => self.boxes_around(set),
        }
    }

    /// The boxes of split trees that evaluate only the regions that `set` meets.
    fn boxes_around(&mut self, set: Vertex) -> Result<Boxes, Halt> {
        let Context { task, handle, .. } = self.context;
        let (cells, store) = (&self.system.cells, &mut self.images.store);
        let is_unread = |cell: &Cell| !matches!(cell, Cell::Part(_) | Cell::Clock);
        let unread: IdVec<Level, bool> = cells.items().iter().map(is_unread).collect();
        let visible: Vertex = store.project_to_zero(set, &unread);
        let mut work = task.node_work();
        task.boxes(&self.chart, &self.system, |region| {
            let tracked =
                region.iter().filter_map(|(cell, values)| Some((cells.find(cell)?, &values[..])));
            let mut wanted: Vec<(Level, &[u32])> = tracked.collect();
            wanted.sort_unstable();
            let meets: bool = store.meets(visible, &wanted);
            handle.spend(work() + store.take_work())?;
            Ok(meets)
        })
    }

    /// A state of `set`, which is kept, that is in one of `boxes`.
    pub fn state_in_boxes(&mut self, set: Vertex, boxes: &Boxes) -> Result<Option<Ending>, Halt> {
        let guards = Relations::new(&boxes.boxes, Mode::Guard, &mut self.fork_names);
        Ok(self.nearest_within(set, guards)?.map(|state| Ending { state, failure: None }))
    }

    /// A state of `set`, which is kept, in which a step fails.
    pub fn failing_state(&mut self, set: Vertex) -> Result<Option<Ending>, Halt> {
        let boxes = self.moves.failures.iter().map(|named| &named.relations);
        let guards = Relations::new(boxes, Mode::Guard, &mut self.fork_names);
        let Some(state) = self.nearest_within(set, guards)? else { return Ok(None) };
        let mut failures = self.moves.failures.iter();
        let failing =
            failures.find(|named| is_enabled(&named.relations, &state, &mut self.images.queues));
        Ok(Some(Ending { failure: failing.map(|named| Hop::failing(named.name)), state }))
    }

    /// A state of `set` that `guards` admit, and that is likely to be few moves from the initial one.
    fn nearest_within(
        &mut self,
        set: Vertex,
        mut guards: Relations,
    ) -> Result<Option<CellValues>, Halt> {
        self.context.handle.spend(guards.building_work())?;
        let admitted: Vertex = self.images.image(set, &mut guards)?;
        if admitted == EMPTY {
            return Ok(None);
        }
        let (distances, cells) = (Distances::new(&self.chart), &self.system.cells);
        let weight = |level: Level, value: u32| distances.of_cell(cells[level], value);
        Ok(Some(self.images.store.lightest(admitted, cells.len(), weight)))
    }

    /// States of `set` from which one move leads to `state`.
    pub fn predecessors(
        &mut self,
        state: &CellValues,
        set: Vertex,
    ) -> Result<Vec<Predecessor>, Halt> {
        let mut found: Vec<Predecessor> = Vec::new();
        let Images { store, queues, .. } = &mut self.images;
        for Named { name, relations } in &self.moves.moves {
            for earlier in store.predecessors(set, state, relations, queues) {
                if earlier != *state {
                    found.push(Predecessor { state: earlier, origin: *name });
                }
            }
        }
        self.context.handle.spend(store.take_work())?;
        Ok(found)
    }

    /// The move `origin`, from one state to another.
    pub fn hop(&self, origin: Origin, before: &CellValues, after: &CellValues) -> Hop {
        Hop::between(&self.chart, &self.system.cells, &self.images.queues, origin, before, after)
    }
}
