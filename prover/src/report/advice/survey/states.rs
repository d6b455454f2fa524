//! How a survey goes from state to state: along a timeline, at random, and breadth first.

use murphy_checker::Error;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::Network;
use murphy_formats::timeline::{Event, split_start};
use rand::Rng as _;
use rand::seq::{IndexedRandom as _, SliceRandom as _};
use rustc_hash::FxHashSet;

use super::{EVENT_WORK, Survey};
use crate::walk::{self, Key};

/// Most walks have at most this many events; one in 2^n has up to 2^n times as many.
const SHORTEST_WALK: u64 = 24;
/// The greatest such n.
const MOST_DOUBLINGS: u32 = 6;
/// The chance that an event may be a fault though others are enabled, for each walk in turn.
const FAULT_CHANCES: [f64; 3] = [0.0, 0.1, 0.3];

/// Is shown a state, and says whether to go on.
type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Survey<'a>, &Cluster) -> bool;

impl<'a> Survey<'a> {
    /// Walks at random until the work runs out, or `visit` gives false.
    pub(super) fn walk(&mut self, visit: Visit<'_, 'a>) {
        let mut number: u64 = 1;
        while let Ok(true) = self.walk_once(number, visit) {
            number += 1;
        }
    }

    /// Follows a legal timeline.
    pub(super) fn retrace(&mut self, timeline: &[Event]) -> Result<(), Error> {
        let (choices, events) = split_start(timeline);
        let start = self.starts.iter().find(|start| start.choices == choices);
        let Some(mut cluster) = start.map(|start| start.state.clone()) else { return Ok(()) };
        for event in events {
            self.successors(&cluster, event)?;
            cluster.apply(self.model, event)?;
        }
        Ok(())
    }

    /// Takes the walk with this number. Says whether `visit` wants more.
    fn walk_once(&mut self, number: u64, visit: Visit<'_, 'a>) -> Result<bool, Error> {
        let longest: u64 = SHORTEST_WALK << number.trailing_zeros().min(MOST_DOUBLINGS);
        let length: u64 = self.depth.map_or(longest, |depth| depth.min(longest));
        let fault_chance: f64 = FAULT_CHANCES[number as usize % FAULT_CHANCES.len()];
        let count = self.starts.len() as u32;
        let start: u32 = if count == 1 { 0 } else { self.random.random_range(0..count) };
        let mut cluster: Cluster = self.starts[start as usize].state.clone();
        self.ration.charge(EVENT_WORK)?;
        for _ in 0..length {
            let Some(next) = self.random_successor(&cluster, fault_chance)? else { break };
            cluster = next;
            if !visit(self, &cluster) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The state after a random event. Faults come last, but for the given chance.
    fn random_successor(
        &mut self,
        cluster: &Cluster,
        fault_chance: f64,
    ) -> Result<Option<Cluster>, Error> {
        let mut events: Vec<Event> = self.outlines(cluster)?;
        events.shuffle(&mut self.random);
        if !self.random.random_bool(fault_chance) {
            events.sort_by_key(is_fault);
        }
        for event in events {
            let mut successors: Vec<Cluster> = self.successors(cluster, &event)?;
            // A persistent network offers every old message for ever, and most of them do nothing.
            if self.model.network == Network::Persistent {
                successors.retain(|next| next != cluster);
            }
            if let Some(next) = successors.choose(&mut self.random) {
                return Ok(Some(next.clone()));
            }
        }
        Ok(None)
    }

    /// Visits every state, breadth first.
    pub(super) fn exhaust(&mut self) -> Result<(), Error> {
        self.ration.charge(EVENT_WORK * (self.starts.len() as u64 - 1))?;
        let mut seen: FxHashSet<Key> = FxHashSet::default();
        let mut layer: Vec<Cluster> = self.starts.iter().map(|start| start.state.clone()).collect();
        layer.retain(|cluster| seen.insert(walk::key(self.model, cluster)));
        let mut depth: u64 = 0;
        while !layer.is_empty() && Some(depth) != self.depth {
            for cluster in std::mem::take(&mut layer) {
                for next in self.all_successors(&cluster)? {
                    if seen.insert(walk::key(self.model, &next)) {
                        layer.push(next);
                    }
                }
            }
            depth += 1;
        }
        Ok(())
    }

    fn all_successors(&mut self, cluster: &Cluster) -> Result<Vec<Cluster>, Error> {
        let mut events: Vec<Event> = self.outlines(cluster)?;
        let time_left: u32 = self.model.bounds.time - cluster.now;
        self.ration.charge(time_left.into())?;
        events.extend((2..=time_left).map(|ticks| Event::AdvanceTime { ticks }));
        let mut all: Vec<Cluster> = Vec::new();
        for event in events {
            let successors: Vec<Cluster> = self.successors(cluster, &event)?;
            self.ration.charge(EVENT_WORK * successors.len() as u64)?;
            all.extend(successors);
        }
        Ok(all)
    }
}

fn is_fault(event: &Event) -> bool {
    matches!(event, Event::Crash { .. } | Event::Drop { .. } | Event::Duplicate { .. })
}
