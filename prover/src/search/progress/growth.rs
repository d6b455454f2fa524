//! Noticing that the network can grow without end, so that no list of its states is complete.
//!
//! That is certain if some steps lead back to the same state but for more messages, and nothing keeps
//! them from happening again. The test is Karp and Miller's, on the way to the fullest state.

use murphy_checker::cells::exact::{Cause, Mechanics};
use murphy_checker::semantics::mph::Network;
use rustc_hash::FxHashMap;

use super::edges::Edge;
use super::graph::Graph;
use super::pace::Pace;
use super::paths;
use crate::Error;

/// Why the search gives up on such a model.
pub const ENDLESS_NETWORK: &str =
    "the network can grow without end, and progress needs a limit on `messages`";

/// Whether the states that have been met show such steps.
pub fn is_endless(graph: &Graph, pace: &Pace) -> Result<bool, Error> {
    let model = graph.chart.model;
    if model.bounds.messages.is_some() || model.network == Network::Persistent {
        return Ok(false);
    }
    let fullest =
        (0..graph.edges.states() as u32).rev().max_by_key(|&state| graph.network(state).len());
    let never_owed: Vec<bool> = vec![false; graph.edges.starts.len()];
    let is_fullest = |state: u32, _| Some(state) == fullest;
    let Some(path) = paths::shortest(&graph.edges, &never_owed, &|_, _| false, &is_fullest, pace)?
    else {
        return Ok(false);
    };

    // The messages in the last state that had each combination of all the rest.
    let mut earlier: FxHashMap<(&[u32], &[u32]), &[u32]> = FxHashMap::default();
    for hop in path.hops {
        // What a queue gives next depends on what was added to it, so only adding is sure to repeat.
        if model.network == Network::Fifo && takes_message(graph, hop) {
            earlier.clear();
        }
        let (rest, flight) = Mechanics::split(graph.network(hop.to));
        pace.spend(flight.len())?;
        let before: Option<&[u32]> = earlier.insert((graph.parts(hop.to), rest), flight);
        if before
            .is_some_and(|before| before.len() < flight.len() && is_subsequence(before, flight))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn takes_message(graph: &Graph, hop: Edge) -> bool {
    match hop.cause() {
        Cause::Step(label) => graph.chart.labels[label].takes.is_some(),
        Cause::Drop(_) => true,
        Cause::Duplicate(_) | Cause::Partition(_) | Cause::Heal | Cause::Tick => false,
    }
}

fn is_subsequence(shorter: &[u32], longer: &[u32]) -> bool {
    let mut rest = longer.iter();
    shorter.iter().all(|message| rest.any(|other| other == message))
}
