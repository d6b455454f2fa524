//! Two ways to go through a [`Space`]: breadth first, and at random.

use std::rc::Rc;

use murphy_checker::Error;
use murphy_checker::base::id_vec::IdVec;
use murphy_formats::define_id;
use murphy_formats::ids::Id as _;
use rand::{Rng as _, SeedableRng as _};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;

use super::space::{Hop, Space, State};

/// The work of keeping a new state, and of freeing it.
const KEEP_WORK: u64 = 20;

define_id! {
    /// The number of a [`Visit`].
    pub struct VisitId;
}

/// A state, with the shortest way to it.
#[derive(Clone)]
pub struct Visit {
    pub state: Rc<State>,
    pub depth: u64,
    /// The visit and the hop that it came from, unless it is a start.
    pub from: Option<(VisitId, Hop)>,
}

/// A breadth-first search, which expands only the states that its user asks it to.
pub struct Tree {
    visits: IdVec<VisitId, Visit>,
    seen: FxHashSet<Rc<State>>,
    /// The first visit that has not been given out.
    next: VisitId,
    scratch: State,
}

impl Tree {
    /// The first visits are the `starts`, in order.
    pub fn new(starts: &[State]) -> Self {
        let visit = |start: &State| Visit { state: Rc::new(start.clone()), depth: 0, from: None };
        let visits: IdVec<VisitId, Visit> = starts.iter().map(visit).collect();
        Self {
            seen: visits.iter().map(|visit| Rc::clone(&visit.state)).collect(),
            visits,
            next: VisitId(0),
            scratch: State::default(),
        }
    }

    /// The nearest state that has not been given out.
    pub fn pop(&mut self) -> Option<(VisitId, Visit)> {
        let id: VisitId = self.next;
        let visit: Visit = self.visits.get(id)?.clone();
        self.next = id.next();
        Some((id, visit))
    }

    /// Adds the states to which `hops` lead from a visit. Says whether any was new.
    pub fn expand(&mut self, space: &mut Space, id: VisitId, hops: &[Hop]) -> Result<bool, Error> {
        let known: usize = self.visits.len();
        for &hop in hops {
            self.scratch.copy(&self.visits[id].state);
            space.follow(&mut self.scratch, hop);
            space.table.ration.charge(self.scratch.work())?;
            if !self.seen.contains(&self.scratch) {
                space.table.ration.add(KEEP_WORK);
                let state: Rc<State> = Rc::new(self.scratch.clone());
                self.seen.insert(Rc::clone(&state));
                let depth: u64 = self.visits[id].depth + 1;
                self.visits.add(Visit { state, depth, from: Some((id, hop)) });
            }
        }
        Ok(self.visits.len() > known)
    }

    /// The hops to a visit, from its start on.
    pub fn path(&self, mut id: VisitId) -> Vec<Hop> {
        let mut path: Vec<Hop> = Vec::new();
        while let Some((parent, hop)) = self.visits[id].from {
            path.push(hop);
            id = parent;
        }
        path.push(Hop::Start(id.index()));
        path.reverse();
        path
    }
}

/// Takes random hops, the same ones on every run. A hop that changes nothing is never taken.
pub struct Walker {
    random: ChaCha8Rng,
    scratch: State,
}

impl Walker {
    pub fn new() -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(0), scratch: State::default() }
    }

    /// The first hop of a walk.
    pub fn start(&mut self, space: &Space) -> Hop {
        let count = space.starts.len() as u32;
        Hop::Start(if count == 1 { 0 } else { self.random.random_range(0..count) as usize })
    }

    /// Takes a fault with the given chance, if there is one, and otherwise a hop that is none.
    pub fn wander(
        &mut self,
        space: &mut Space,
        state: &mut State,
        fault_chance: f64,
    ) -> Result<Option<Hop>, Error> {
        if self.random.random_bool(fault_chance)
            && let Some(fault) = self.step(space, state, |space, hop| space.is_fault(hop))?
        {
            return Ok(Some(fault));
        }
        self.step(space, state, |space, hop| !space.is_fault(hop))
    }

    /// Takes one of the hops that are `wanted`, if there is one.
    pub fn step(
        &mut self,
        space: &mut Space,
        state: &mut State,
        wanted: fn(&Space, Hop) -> bool,
    ) -> Result<Option<Hop>, Error> {
        let mut hops: Vec<Hop> = space.hops(state, 1)?;
        hops.retain(|&hop| wanted(space, hop));
        while !hops.is_empty() {
            let hop: Hop = hops.swap_remove(self.random.random_range(0..hops.len()));
            space.table.ration.charge(state.work())?;
            self.scratch.copy(state);
            space.follow(state, hop);
            if *state != self.scratch {
                return Ok(Some(hop));
            }
        }
        Ok(None)
    }
}
