//! The search for a crash that is prevented by what its `on crash` sends or emits.
//!
//! Like any event, a crash is not enabled if it would pass the cap on messages, or if a monitor's
//! `assume` refuses what it emits. Nobody who writes `on crash` means to keep a node from crashing.

use murphy_checker::Error;
use murphy_checker::semantics::mph::Budget;
use murphy_formats::ids::PartId;
use murphy_formats::text::Span;

use super::explore::{Tree, Walker};
use super::space::{Hop, Space, State};
use super::table::{Ending, Kind, Stimulus};

/// The most events in a walk.
const LONGEST_WALK: u64 = 128;
/// The chance of a fault at each event of a walk. It is low, since a crash must be left.
const FAULT_CHANCE: f64 = 0.03;

/// A path to a state in which a node cannot crash, though the budget allows it.
pub struct Prevented {
    pub path: Vec<Hop>,
    pub node: PartId,
    /// The monitor's `assume` that is to blame, unless the cap is.
    pub assume: Option<Span>,
}

/// The search among the timelines of at most `depth` events.
pub struct Search<'s, 'm> {
    pub space: &'s mut Space<'m>,
    pub depth: u64,
    /// Whether the result depends on the cap.
    pub is_capped: bool,
}

impl Search<'_, '_> {
    /// Goes breadth first and then, if there are too many states, at random.
    pub fn run(mut self, work: u64) -> Option<Prevented> {
        self.space.table.ration.grant(work / 2);
        if let Ok(found) = self.visit_all() {
            return found;
        }
        self.space.table.ration.grant(work / 2);
        let mut walker = Walker::new();
        loop {
            if let Some(found) = self.walk(&mut walker).ok()? {
                return Some(found);
            }
        }
    }

    fn visit_all(&mut self) -> Result<Option<Prevented>, Error> {
        let mut tree = Tree::new(&self.space.starts);
        while let Some((id, visit)) = tree.pop().filter(|(_, visit)| visit.depth < self.depth) {
            if let Some(found) = self.judge(&visit.state, &|| tree.path(id))? {
                return Ok(Some(found));
            }
            let hops: Vec<Hop> = self.space.hops(&visit.state, u32::MAX)?;
            tree.expand(self.space, id, &hops)?;
        }
        Ok(None)
    }

    fn walk(&mut self, walker: &mut Walker) -> Result<Option<Prevented>, Error> {
        let mut path: Vec<Hop> = vec![walker.start(self.space)];
        let mut state: State = self.space.end_of(&path);
        for _ in 0..self.depth.min(LONGEST_WALK) {
            if let Some(found) = self.judge(&state, &|| path.clone())? {
                return Ok(Some(found));
            }
            let Some(hop) = walker.wander(self.space, &mut state, FAULT_CHANCE)? else { break };
            path.push(hop);
        }
        Ok(None)
    }

    /// `path` gives the way to `state`.
    fn judge(
        &mut self,
        state: &State,
        path: &dyn Fn() -> Vec<Hop>,
    ) -> Result<Option<Prevented>, Error> {
        let space = &mut *self.space;
        if !space.has_left(state, Budget::Crashes) {
            return Ok(None);
        }
        for (node, &local) in state.nodes.with_ids() {
            let entry = space.table.entry(Stimulus { local, message: None, now: state.now })?;
            let Some(crash) = entry.steps().find(|&id| space.table.steps[id].kind == Kind::Crash)
            else {
                continue;
            };
            let in_flight: usize = state.flight.len() + space.table.steps[crash].sends.len();
            let assume: Option<Span> =
                match space.table.monitored(crash, state.monitors, state.now)? {
                    Ending::Blocked(at) => at,
                    Ending::In(_) if self.is_capped && !space.allows_in_flight(in_flight) => None,
                    Ending::In(_) | Ending::Fails => continue,
                };
            return Ok(Some(Prevented { path: path(), node, assume }));
        }
        Ok(None)
    }
}
