//! A guess at how many moves a state is from an initial one, for choosing among the states of a set.

use std::collections::VecDeque;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::{Chart, StateId};
use murphy_checker::cells::system::{CellValues, System};
use murphy_formats::argument::Cell;
use murphy_formats::ids::PartId;

/// A step or a fault is a move for certain, so it weighs more than a message, which may come with one.
const MOVE_WEIGHT: u64 = 8;
const UNREACHED: u32 = u32::MAX;

/// For each part and state, the fewest steps of that part that lead to it.
pub struct Distances(IdVec<PartId, IdVec<StateId, u32>>);

impl Distances {
    pub fn new(chart: &Chart) -> Self {
        Self(chart.parts.ids().map(|part| breadth_first(chart, part)).collect())
    }

    /// The guess for a whole state.
    pub fn of_state(&self, system: &System, state: &CellValues) -> u64 {
        state.with_ids().map(|(level, &value)| self.of_cell(system.cells[level], value)).sum()
    }

    /// What one cell adds to the guess. That is 0 for the value 0.
    pub fn of_cell(&self, cell: Cell, value: u32) -> u64 {
        match cell {
            Cell::Part(part) => MOVE_WEIGHT * u64::from(self.0[part][StateId(value)]),
            Cell::Budget(_) => MOVE_WEIGHT * u64::from(value),
            // A queue's number says only whether it is empty.
            Cell::Queue { .. } => value.min(1).into(),
            Cell::Copies(_)
            | Cell::Seen(_)
            | Cell::Clock
            | Cell::Flight
            | Cell::Cut
            | Cell::Events => value.into(),
        }
    }
}

fn breadth_first(chart: &Chart, part: PartId) -> IdVec<StateId, u32> {
    let mut distances: IdVec<StateId, u32> = chart.states(part).map(|_| UNREACHED).collect();
    let mut queue: VecDeque<StateId> = VecDeque::new();
    for start in &chart.starts {
        if std::mem::replace(&mut distances[start.states[part]], 0) != 0 {
            queue.push_back(start.states[part]);
        }
    }
    while let Some(state) = queue.pop_front() {
        let entries = chart.stimuli(part).filter_map(|stimulus| chart.entry(part, state, stimulus));
        for transition in entries.flatten() {
            if distances[transition.next] == UNREACHED {
                distances[transition.next] = distances[state] + 1;
                queue.push_back(transition.next);
            }
        }
    }
    distances
}
