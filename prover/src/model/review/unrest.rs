//! The search for timelines after which the `settled` properties are not tested.
//!
//! It asks for the [fate](super::outlook) of the states within the bounds: of each in turn, breadth
//! first, and if there are too many, of those in which random walks end.

use std::mem::discriminant;

use murphy_checker::Error;
use rustc_hash::FxHashSet;

use super::cause::{self, Cause, Stillness};
use super::explore::{Tree, VisitId, Walker};
use super::outlook::{Fate, Outlook};
use super::sketch::{Sketch, Sketcher};
use super::space::{Hop, Space, State};
use crate::base::meter::MILLISECOND;

/// The work of a first look at one state's fate, which nearly always decides it.
const FIRST_LOOK: u64 = MILLISECOND / 4;
/// The work of a second look, and of explaining a finding. It comes on top of the search's own, since
/// a model without the fault seldom needs it.
const SECOND_LOOK: u64 = 5 * MILLISECOND;
/// How many second looks may fail to find a way to rest. The last is kept for a state that is stalled.
const SECOND_LOOKS: u32 = 3;
/// Most walks have at most this many events; one in 2^n has up to 2^n times as many.
const SHORTEST_WALK: u64 = 32;
/// The greatest such n.
const MOST_DOUBLINGS: u32 = 6;
/// The chance of a fault at each event, for each walk in turn.
const FAULT_CHANCES: [f64; 3] = [0.03, 0.1, 0.3];

/// A timeline after which the `settled` properties are not tested.
pub struct Finding {
    pub path: Vec<Hop>,
    pub cause: Cause,
    /// Whether it is only certain that the cluster does not come to rest within the bounds.
    pub is_partial: bool,
}

/// What the search found.
pub struct Unrest {
    /// At most one for each kind of cause.
    pub findings: Vec<Finding>,
    /// Whether every state was visited, and none is settled.
    pub nothing_settles: bool,
}

/// Searches the timelines of at most `depth` events.
pub fn search(space: &mut Space, reads_now: bool, depth: Option<u64>, work: u64) -> Unrest {
    let mut search = Search {
        space,
        reads_now,
        depth: depth.unwrap_or(u64::MAX),
        outlook: Outlook::default(),
        findings: Vec::new(),
        second_looks: SECOND_LOOKS,
        has_reserve: true,
        may_settle: false,
        doubted: FxHashSet::default(),
    };
    search.space.table.ration.grant(work / 2);
    let is_exhaustive: bool = search.visit_all().is_ok();
    if !is_exhaustive || !search.doubted.is_empty() {
        search.space.table.ration.grant(work / 2);
        let mut walker = Walker::new();
        let mut number: u64 = 1;
        while search.walk(&mut walker, number).is_ok() {
            number += 1;
        }
    }
    Unrest { nothing_settles: is_exhaustive && !search.may_settle, findings: search.findings }
}

struct Search<'s, 'm> {
    space: &'s mut Space<'m>,
    reads_now: bool,
    depth: u64,
    outlook: Outlook,
    findings: Vec<Finding>,
    /// How many more second looks may fail.
    second_looks: u32,
    /// Whether the work for explaining the first finding is still to be granted.
    has_reserve: bool,
    /// Whether a settled state was seen, or states were passed over among which one may be.
    may_settle: bool,
    /// The visits whose fate is unknown.
    doubted: FxHashSet<VisitId>,
}

/// Choosing the states.
impl Search<'_, '_> {
    fn visit_all(&mut self) -> Result<(), Error> {
        let mut tree = Tree::new(&self.space.starts);
        while let Some((id, visit)) = tree.pop() {
            let hops: Vec<Hop> = self.space.hops(&visit.state, u32::MAX)?;
            let is_stalled: bool = hops.iter().all(|&hop| self.space.is_fault(hop));
            // A state next to one that was too hard would only use the work up as well.
            let is_hard: bool =
                visit.from.is_some_and(|(parent, _)| self.doubted.contains(&parent));
            let fate: Fate = if is_hard && !is_stalled {
                Fate::Unknown
            } else {
                self.fate(&visit.state, is_stalled, &|| tree.path(id))?
            };
            self.note_stillness(&visit.state, &|| tree.path(id))?;
            match fate {
                Fate::MayRest => {}
                Fate::Unknown => {
                    self.doubted.insert(id);
                }
                Fate::Doomed => {
                    self.explain(tree.path(id), &visit.state)?;
                    self.may_settle = true;
                    continue;
                }
            }
            if visit.depth < self.depth {
                tree.expand(self.space, id, &hops)?;
            }
        }
        Ok(())
    }

    /// Takes the walk with this number. A doomed state leads only to others, so its end is judged.
    fn walk(&mut self, walker: &mut Walker, number: u64) -> Result<(), Error> {
        let length: u64 = SHORTEST_WALK << number.trailing_zeros().min(MOST_DOUBLINGS);
        let fault_chance: f64 = FAULT_CHANCES[number as usize % FAULT_CHANCES.len()];
        let mut path: Vec<Hop> = vec![walker.start(self.space)];
        let mut state: State = self.space.end_of(&path);
        for taken in 0..self.depth.min(2 * length) {
            // The second half empties the network, which makes the end easier to judge.
            let hop: Option<Hop> = if taken < length {
                walker.wander(self.space, &mut state, fault_chance)?
            } else {
                walker.step(self.space, &mut state, is_delivery)?
            };
            let Some(hop) = hop else { break };
            path.push(hop);
            self.note_stillness(&state, &|| path.clone())?;
        }
        let hops: Vec<Hop> = self.space.hops(&state, 1)?;
        let is_stalled: bool = hops.iter().all(|&hop| self.space.is_fault(hop));
        if self.fate(&state, is_stalled, &|| path.clone())? == Fate::Doomed {
            self.trim(&mut path)?;
            let state: State = self.space.end_of(&path);
            self.explain(path, &state)?;
        }
        Ok(())
    }

    /// Shortens a path that ends in a doomed state to one that still does, by halving.
    fn trim(&mut self, path: &mut Vec<Hop>) -> Result<(), Error> {
        self.reserve_for_first_finding();
        // The hop to the start stays.
        let mut least: usize = 1;
        while least < path.len() {
            let middle: usize = least.midpoint(path.len());
            let state: State = self.space.end_of(&path[..middle]);
            self.space.table.ration.charge(4 * middle as u64)?;
            if self.look(&state, FIRST_LOOK)? == Fate::Doomed {
                path.truncate(middle);
            } else {
                least = middle + 1;
            }
        }
        Ok(())
    }
}

/// Judging one state. `path` gives the way to it.
impl Search<'_, '_> {
    fn note_stillness(&mut self, state: &State, path: &dyn Fn() -> Vec<Hop>) -> Result<(), Error> {
        match cause::stillness(&mut self.space.table, state)? {
            Stillness::Settled => self.may_settle = true,
            Stillness::Waiting(cause) if self.is_new(cause) => {
                self.findings.push(Finding { path: path(), cause, is_partial: false });
            }
            Stillness::Waiting(_) | Stillness::Busy => {}
        }
        Ok(())
    }

    /// A state `is_stalled` if only faults are enabled in it. Unless it is settled, it then never
    /// settles within the bounds, which is a partial finding if no way is found beyond them either.
    fn fate(
        &mut self,
        state: &State,
        is_stalled: bool,
        path: &dyn Fn() -> Vec<Hop>,
    ) -> Result<Fate, Error> {
        let fate: Fate = self.look(state, FIRST_LOOK)?;
        let kept_back: u32 = if is_stalled { 0 } else { 1 };
        if fate != Fate::Unknown || self.second_looks <= kept_back {
            return Ok(fate);
        }
        let limit: u64 = self.space.table.ration.limit;
        self.space.table.ration.limit += SECOND_LOOK;
        let fate: Fate = self.look(state, SECOND_LOOK)?;
        if fate == Fate::MayRest {
            self.space.table.ration.limit = limit;
            return Ok(fate);
        }
        self.second_looks -= 1;
        if fate == Fate::Unknown
            && is_stalled
            && let Some(cause @ Cause::Runs(_)) = self.cause(state)?
            && self.is_new(cause)
        {
            self.findings.push(Finding { path: path(), cause, is_partial: true });
        }
        Ok(fate)
    }

    fn look(&mut self, state: &State, work: u64) -> Result<Fate, Error> {
        let mut sketcher = Sketcher { table: &mut self.space.table, reads_now: self.reads_now };
        self.outlook.fate(&mut sketcher, Sketch::of(state), work)
    }

    /// Keeps a doomed state as a finding, if its kind of cause is new.
    fn explain(&mut self, path: Vec<Hop>, state: &State) -> Result<(), Error> {
        self.space.table.ration.add(path.len() as u64);
        if let Some(cause) = self.cause(state)?
            && self.is_new(cause)
        {
            self.findings.push(Finding { path, cause, is_partial: false });
        }
        Ok(())
    }

    fn cause(&mut self, state: &State) -> Result<Option<Cause>, Error> {
        self.reserve_for_first_finding();
        let mut sketcher = Sketcher { table: &mut self.space.table, reads_now: self.reads_now };
        cause::of_doom(&mut sketcher, Sketch::of(state), 4 * FIRST_LOOK)
    }

    fn is_new(&self, cause: Cause) -> bool {
        self.findings.iter().all(|known| discriminant(&known.cause) != discriminant(&cause))
    }

    /// Makes sure that the work does not run out between meeting the fault and reporting it.
    fn reserve_for_first_finding(&mut self) {
        if self.has_reserve {
            self.has_reserve = false;
            self.space.table.ration.limit += SECOND_LOOK;
        }
    }
}

fn is_delivery(space: &Space, hop: Hop) -> bool {
    let Hop::Step { step, .. } = hop else { return false };
    space.table.steps[step].takes().is_some() && !space.is_fault(hop)
}
