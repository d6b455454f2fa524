//! A short fair loop within a fair component.
//!
//! The loop need only be fair to what is enabled in its own states. So it begins empty, and is led to
//! the nearest step that pays one of its debts until it has none. Detours that prove needless are then
//! cut out.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use murphy_checker::cells::chart::ObligationId;
use murphy_formats::ids::Id as _;
use rustc_hash::FxHashMap;

use super::edges::Edge;
use super::instance::Instance;
use super::pace::Pace;
use super::ranking::FairComponents;
use crate::Error;

/// Looking for detours takes cubic time, so a longer loop stays as it is.
const LONGEST_TO_TRIM: usize = 400;

/// The steps of a fair loop from `home`, which is in one of the fair `components`.
pub fn fair_loop(
    instance: &Instance,
    components: &FairComponents,
    home: u32,
    pace: &Pace,
) -> Result<Vec<Edge>, Error> {
    let tour = Tour { instance, components, home, pace };
    let mut outward: Vec<Edge> = Vec::new();
    loop {
        let end: u32 = outward.last().map_or(home, |hop| hop.to);
        let mut hops: Vec<Edge> = outward.clone();
        if end != home {
            hops.extend(tour.nearest(end, &|edge| edge.to == home)?);
        }
        let starved: BTreeSet<ObligationId> = tour.starved(&hops)?;
        if starved.is_empty() {
            return tour.trim(hops);
        }
        let weak: Vec<ObligationId> =
            starved.iter().copied().filter(|it| instance.is_weak[it.index()]).collect();
        let pays = |edge: Edge| {
            instance.met_by(edge).any(|met| starved.contains(&met))
                || weak.iter().any(|&weak| instance.enabled(edge.to).all(|it| it != weak))
        };
        outward.extend(tour.nearest(end, &pays)?);
    }
}

struct Tour<'a> {
    instance: &'a Instance<'a>,
    components: &'a FairComponents,
    home: u32,
    pace: &'a Pace,
}

impl Tour<'_> {
    /// The fewest calm steps within the component from `from`, of which the last `is_wanted`.
    fn nearest(&self, from: u32, is_wanted: &dyn Fn(Edge) -> bool) -> Result<Vec<Edge>, Error> {
        let mut parents: FxHashMap<u32, (u32, Edge)> = FxHashMap::default();
        let mut queue: VecDeque<u32> = VecDeque::from([from]);
        while let Some(mut state) = queue.pop_front() {
            self.pace.spend(1 + self.instance.edges.of(state).len())?;
            let stays = |edge: &Edge| self.components.are_together(edge.to, self.home);
            for edge in self.instance.calm(state).filter(stays) {
                if is_wanted(edge) {
                    let mut hops: Vec<Edge> = vec![edge];
                    while state != from {
                        let (parent, hop) = parents[&state];
                        hops.push(hop);
                        state = parent;
                    }
                    hops.reverse();
                    return Ok(hops);
                }
                if let Entry::Vacant(place) = parents.entry(edge.to) {
                    place.insert((state, edge));
                    queue.push_back(edge.to);
                }
            }
        }
        unreachable!("a fair component is connected, and can pay all that is owed in it")
    }

    /// The obligations to which the loop with these `hops` is unfair.
    fn starved(&self, hops: &[Edge]) -> Result<BTreeSet<ObligationId>, Error> {
        let instance: &Instance = self.instance;
        let states: BTreeSet<u32> = hops.iter().map(|hop| hop.to).chain([self.home]).collect();
        let mut counts: BTreeMap<ObligationId, usize> = BTreeMap::new();
        for &state in &states {
            self.pace.spend(1 + instance.edges.of(state).len())?;
            for obligation in instance.enabled(state).collect::<BTreeSet<ObligationId>>() {
                *counts.entry(obligation).or_default() += 1;
            }
        }
        for obligation in hops.iter().flat_map(|&hop| instance.met_by(hop)) {
            counts.remove(&obligation);
        }
        counts.retain(|obligation, count| {
            !instance.is_weak[obligation.index()] || *count == states.len()
        });
        Ok(counts.into_keys().collect())
    }

    /// Cuts out the longest detour without which the loop is still fair, for as long as there is one.
    fn trim(&self, mut hops: Vec<Edge>) -> Result<Vec<Edge>, Error> {
        'shorter: while hops.len() <= LONGEST_TO_TRIM {
            let states: Vec<u32> =
                [self.home].into_iter().chain(hops.iter().map(|hop| hop.to)).collect();
            for length in (1..hops.len()).rev() {
                for first in
                    (0..states.len() - length).filter(|&at| states[at] == states[at + length])
                {
                    let rest: Vec<Edge> = [&hops[..first], &hops[first + length..]].concat();
                    if self.starved(&rest)?.is_empty() {
                        hops = rest;
                        continue 'shorter;
                    }
                }
            }
            break;
        }
        Ok(hops)
    }
}
