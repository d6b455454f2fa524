//! A small search for the goal among the states that follow with no fault.
//!
//! It tells a stall that more fairness or some luck would end from one that nothing can. Its work is
//! counted, so that a certificate always gets the same account.

use std::collections::VecDeque;

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Model;
use murphy_formats::mph::File;
use murphy_formats::timeline::Event;
use rustc_hash::FxHashSet;

use super::Instance;
use super::duties::{Survey, Tally};
use super::prospects::{Prospects, Successor};
use crate::Error;
use crate::model::timeline::phrase::Phrase;
use crate::walk::{self, Key};

/// The search ends once it has tried so many events,
const MOST_EVENTS: usize = 10_000;
/// or once the model's code has done so much work.
const MOST_WORK: u64 = 5_000_000;

/// Whether events with no fault lead to the goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// These do, and no fewer.
    InReach(Vec<String>),
    /// None do.
    OutOfReach,
    /// The search did not tell.
    Unknown,
}

/// A state that was found, and how.
struct Visit {
    state: Cluster,
    /// The position of the state before it, and the event from there.
    parent: Option<(usize, Event)>,
}

/// The outlook from `start`, and a survey of the states that were seen on the way.
pub fn search(
    model: &Model,
    file: &File,
    start: &Cluster,
    instance: Instance,
) -> (Outlook, Survey) {
    let mut tally = Tally::new(model, file);
    // A limit only ends the search early.
    let outlook = explore(model, start, instance, &mut tally).unwrap_or(Outlook::Unknown);
    (outlook, tally.into_trap(start))
}

fn explore(
    model: &Model,
    start: &Cluster,
    instance: Instance,
    tally: &mut Tally,
) -> Result<Outlook, Error> {
    let began: u64 = model.meter.work();
    let mut visits: Vec<Visit> = vec![Visit { state: start.clone(), parent: None }];
    let mut seen: FxHashSet<Key> = FxHashSet::from_iter([walk::key(model, start)]);
    let mut waiting: VecDeque<usize> = VecDeque::from([0]);
    let mut tried: usize = 0;
    while let Some(position) = waiting.pop_front() {
        if tried > MOST_EVENTS || model.meter.work().saturating_sub(began) > MOST_WORK {
            return Ok(Outlook::Unknown);
        }
        let state: &Cluster = &visits[position].state;
        if instance.truth(model, state)?.is_ok_and(|truth| truth.goal) {
            return Ok(Outlook::InReach(way_to(model, &visits, position)?));
        }
        let prospects = Prospects::of(model, state)?;
        tally.add(state, &prospects, |_| false);
        // A message that cannot be delivered takes time to look at too.
        tried += state.flight.len();
        for Successor { event, state } in prospects.open.into_values().flatten() {
            tried += 1;
            if seen.insert(walk::key(model, &state)) {
                waiting.push_back(visits.len());
                visits.push(Visit { state, parent: Some((position, event)) });
            }
        }
    }
    Ok(Outlook::OutOfReach)
}

fn way_to(model: &Model, visits: &[Visit], mut position: usize) -> Result<Vec<String>, Error> {
    let mut events: Vec<String> = Vec::new();
    while let Some((parent, event)) = &visits[position].parent {
        events.push(Phrase::of(model, &visits[*parent].state, event)?.display(model).to_string());
        position = *parent;
    }
    events.reverse();
    Ok(events)
}
