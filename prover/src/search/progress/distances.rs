//! How far the goal of a `possible` is from each state, by a breadth-first search backwards.

use super::instance::Instance;
use super::pace::Pace;
use crate::Error;

/// For each state, the fewest steps without a fault that lead to the goal. It is 0 if the goal is
/// true there, or out of reach. A state that is not expanded counts as one step away.
pub fn to_goal(instance: &Instance, pace: &Pace) -> Result<Vec<u32>, Error> {
    let predecessors = Predecessors::new(instance, pace)?;
    let all = 0..instance.edges.states() as u32;
    let mut distances: Vec<u32> = vec![0; all.len()];
    let (mut queue, others): (Vec<u32>, Vec<u32>) = all.partition(|&state| instance.is_goal(state));
    for state in others.into_iter().filter(|&state| state as usize >= instance.edges.expanded) {
        distances[state as usize] = 1;
        queue.push(state);
    }
    let mut done: usize = 0;
    while let Some(&state) = queue.get(done) {
        let earlier: &[u32] = predecessors.of(state);
        pace.spend(1 + earlier.len())?;
        for &source in earlier {
            if distances[source as usize] == 0 {
                distances[source as usize] = distances[state as usize] + 1;
                queue.push(source);
            }
        }
        done += 1;
    }
    Ok(distances)
}

/// The steps without a fault from the states that lack the goal, by their targets.
struct Predecessors {
    sources: Vec<u32>,
    /// Where those of each state begin, and then where those of the last end.
    firsts: Vec<u32>,
}

impl Predecessors {
    fn new(instance: &Instance, pace: &Pace) -> Result<Self, Error> {
        let lacking =
            || (0..instance.edges.expanded as u32).filter(|&state| !instance.is_goal(state));
        let mut firsts: Vec<u32> = vec![0; instance.edges.states() + 1];
        for state in lacking() {
            pace.spend(1 + instance.edges.of(state).len())?;
            for edge in instance.calm(state) {
                firsts[edge.to as usize] += 1;
            }
        }
        // Each becomes the end of its list, which is then filled from the back.
        let mut total: u32 = 0;
        for first in &mut firsts {
            total += *first;
            *first = total;
        }
        let mut sources: Vec<u32> = vec![0; total as usize];
        for state in lacking() {
            pace.spend(1 + instance.edges.of(state).len())?;
            for edge in instance.calm(state) {
                firsts[edge.to as usize] -= 1;
                sources[firsts[edge.to as usize] as usize] = state;
            }
        }
        Ok(Self { sources, firsts })
    }

    fn of(&self, state: u32) -> &[u32] {
        &self.sources
            [self.firsts[state as usize] as usize..self.firsts[state as usize + 1] as usize]
    }
}
