//! Shortest paths from the starts.

use std::collections::VecDeque;

use murphy_checker::cells::exact::Cause;

use super::edges::{Edge, Edges};
use super::pace::Pace;
use crate::Error;

/// Some steps from a start. A tick among them may lead to any later time, as one advance does.
pub struct Path {
    /// The position of the start.
    pub start: usize,
    pub hops: Vec<Edge>,
}

impl Path {
    /// Its last state.
    pub fn end(&self, edges: &Edges) -> u32 {
        self.hops.last().map_or(edges.starts[self.start], |hop| hop.to)
    }
}

/// A state, with whether the goal is owed on the way there.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Visit(u32);

impl Visit {
    fn new(state: u32, is_owed: bool) -> Self {
        Self(2 * state + u32::from(is_owed))
    }

    fn state(self) -> u32 {
        self.0 / 2
    }

    fn is_owed(self) -> bool {
        self.0 % 2 == 1
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// The parent of a visit that has not been made. That of a start is the start itself.
const NO_VISIT: Visit = Visit(u32::MAX);

/// A path with the fewest events to a state that `is_wanted`, given whether the goal is then owed.
/// It is owed at the starts as `owed` says, and then as `owes` says of each state and the one before.
pub fn shortest(
    edges: &Edges,
    owed: &[bool],
    owes: &dyn Fn(u32, bool) -> bool,
    is_wanted: &dyn Fn(u32, bool) -> bool,
    pace: &Pace,
) -> Result<Option<Path>, Error> {
    let starts: Vec<Visit> = edges
        .starts
        .iter()
        .zip(owed)
        .map(|(&state, &is_owed)| Visit::new(state, is_owed))
        .collect();
    let mut parents: Vec<Visit> = vec![NO_VISIT; 2 * edges.states()];
    // Whether an advance has passed each state, from one where the goal was owed or was not.
    let mut is_passed: Vec<bool> = vec![false; parents.len()];
    for &start in &starts {
        parents[start.index()] = start;
    }
    let mut queue: VecDeque<Visit> = starts.iter().copied().collect();
    while let Some(visit) = queue.pop_front() {
        let (state, is_owed) = (visit.state(), visit.is_owed());
        if is_wanted(state, is_owed) {
            return Ok(Some(path_to(edges, &starts, &parents, visit)));
        }
        pace.spend(1 + edges.of(state).len())?;
        let is_new = |edge: &Edge| {
            !std::mem::replace(&mut is_passed[Visit::new(edge.to, is_owed).index()], true)
        };
        let others = edges.of(state).iter().copied().filter(|edge| edge.cause() != Cause::Tick);
        for edge in others.chain(edges.later(state).take_while(is_new)) {
            let next = Visit::new(edge.to, owes(edge.to, is_owed));
            if parents[next.index()] == NO_VISIT {
                parents[next.index()] = visit;
                queue.push_back(next);
            }
        }
    }
    Ok(None)
}

fn path_to(edges: &Edges, starts: &[Visit], parents: &[Visit], mut visit: Visit) -> Path {
    let mut hops: Vec<Edge> = Vec::new();
    while parents[visit.index()] != visit {
        let (from, to) = (parents[visit.index()].state(), visit.state());
        // Of several steps between two states, one that is no fault says more.
        let direct = edges.of(from).iter().copied().filter(|edge| edge.to == to);
        let hop = direct.min_by_key(|edge| !edge.is_calm(false));
        hops.extend(hop.or_else(|| edges.later(from).find(|edge| edge.to == to)));
        visit = parents[visit.index()];
    }
    hops.reverse();
    let start =
        starts.iter().position(|&start| start == visit).expect("only a start is its own parent");
    Path { start, hops }
}
