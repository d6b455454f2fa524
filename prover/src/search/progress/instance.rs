//! One instance of a property on a graph, and what comes of analysing it.

use murphy_checker::cells::chart::ObligationId;
use murphy_checker::cells::exact::{Cause, Labels};
use murphy_checker::rules::progress::walk::Standing;
use murphy_checker::semantics::mph::{ProgressKind, Truth};

use super::edges::{Edge, Edges};
use super::pace::Pace;
use super::paths::{self, Path};
use super::ranking::{self, Decomposition};
use super::{distances, lasso};
use crate::Error;
use crate::encode::listing::Rank;

/// All that the analysis needs. It holds no value of the model's, so any thread may have it.
pub struct Instance<'a> {
    pub edges: &'a Edges,
    pub labels: &'a Labels,
    /// Whether each obligation is weak.
    pub is_weak: &'a [bool],
    pub kind: ProgressKind,
    pub timely: bool,
    /// Its truth in each state, unless its evaluation fails there.
    pub truths: Vec<Option<Truth>>,
    /// How it stands at each start.
    pub standings: Vec<Standing>,
}

pub enum Analysis {
    /// The expanded states have no violation. If they are all the states, this is the proof.
    Ranked(Ranking),
    Violated(Lasso),
}

pub struct Ranking {
    /// It is empty for a `possible`.
    pub tree: Vec<Rank>,
    /// For each state, 0 or one more than its rank.
    pub marks: Vec<u32>,
}

/// A violation, as steps of the graph.
pub struct Lasso {
    pub way_in: Path,
    pub ending: Ending,
}

pub enum Ending {
    Failure,
    Loop(Vec<Edge>),
    Trap,
}

impl Lasso {
    /// Of two violations, the lesser by this is the easier to read.
    pub fn size(&self) -> (usize, usize) {
        let repeated: usize = if let Ending::Loop(hops) = &self.ending { hops.len() } else { 0 };
        (self.way_in.hops.len(), repeated)
    }
}

impl Instance<'_> {
    pub fn analyse(&self, pace: &Pace) -> Result<Analysis, Error> {
        let violated =
            |way_in: Path, ending: Ending| Ok(Analysis::Violated(Lasso { way_in, ending }));
        if let Some(start) = self.standings.iter().position(|standing| standing.has_failed) {
            return violated(Path { start, hops: Vec::new() }, Ending::Failure);
        }
        if self.truths.contains(&None) {
            let fails = |state: u32, _| self.truths[state as usize].is_none();
            return violated(self.way_in(&fails, pace)?, Ending::Failure);
        }
        if self.kind == ProgressKind::Possible {
            let marks: Vec<u32> = distances::to_goal(self, pace)?;
            let is_trapped = |state: u32, is_owed: bool| is_owed && marks[state as usize] == 0;
            if self.expanded().any(|state| is_trapped(state, self.owes(state, false))) {
                return violated(self.way_in(&is_trapped, pace)?, Ending::Trap);
            }
            return Ok(Analysis::Ranked(Ranking { tree: Vec::new(), marks }));
        }
        match ranking::decompose(self, self.states_to_rank(pace)?, pace)? {
            Decomposition::Ranked(ranking) => Ok(Analysis::Ranked(ranking)),
            Decomposition::Fair(components) => {
                let is_stuck = |state: u32, is_owed: bool| is_owed && components.has(state);
                let way_in: Path = self.way_in(&is_stuck, pace)?;
                let hops = lasso::fair_loop(self, &components, way_in.end(self.edges), pace)?;
                violated(way_in, Ending::Loop(hops))
            }
        }
    }

    fn expanded(&self) -> impl Iterator<Item = u32> + use<> {
        0..self.edges.expanded as u32
    }

    #[inline]
    pub fn is_goal(&self, state: u32) -> bool {
        self.truths[state as usize].is_some_and(|truth| truth.goal)
    }

    #[inline]
    fn owes(&self, state: u32, was_owed: bool) -> bool {
        self.truths[state as usize].is_some_and(|truth| truth.owes(self.kind, was_owed))
    }

    /// The steps from `state` that a fair timeline may take again and again.
    #[inline]
    pub fn calm(&self, state: u32) -> impl Iterator<Item = Edge> {
        self.edges.of(state).iter().copied().filter(|edge| edge.is_calm(self.timely))
    }

    /// The obligations that are enabled in `state`, some perhaps several times.
    #[inline]
    pub fn enabled(&self, state: u32) -> impl Iterator<Item = ObligationId> {
        self.calm(state).filter_map(|edge| edge.cause().serves(self.labels))
    }

    /// The obligations that a step meets.
    #[inline]
    pub fn met_by(&self, edge: Edge) -> impl Iterator<Item = ObligationId> {
        let cause: Cause = edge.cause();
        cause.serves(self.labels).into_iter().chain(cause.resets(self.labels).iter().copied())
    }

    /// A shortest path to a state that `is_wanted`, given whether the goal is then owed. There is one.
    fn way_in(&self, is_wanted: &dyn Fn(u32, bool) -> bool, pace: &Pace) -> Result<Path, Error> {
        let owed: Vec<bool> = self.standings.iter().map(|standing| standing.is_owed).collect();
        let owes = |state: u32, was_owed: bool| self.owes(state, was_owed);
        let path = paths::shortest(self.edges, &owed, &owes, is_wanted, pace)?;
        Ok(path.expect("the state was reached in that way"))
    }

    /// The expanded states that need a rank: for an `eventually`, those where the goal can be owed.
    fn states_to_rank(&self, pace: &Pace) -> Result<Vec<u32>, Error> {
        if self.kind == ProgressKind::Stabilizes {
            return Ok(self.expanded().collect());
        }
        let all = 0..self.edges.states() as u32;
        let mut is_owed: Vec<bool> = all.clone().map(|state| self.owes(state, false)).collect();
        for (&start, standing) in self.edges.starts.iter().zip(&self.standings) {
            is_owed[start as usize] |= standing.is_owed;
        }
        // Where the trigger is true whenever the goal is false, there is nothing to follow.
        if all.clone().any(|state| !is_owed[state as usize] && !self.is_goal(state)) {
            let mut waiting: Vec<u32> = all.filter(|&state| is_owed[state as usize]).collect();
            while let Some(state) = waiting.pop() {
                let steps: &[Edge] = self.edges.of(state);
                pace.spend(1 + steps.len())?;
                // A longer advance can skip the times at which the goal is true.
                let skip = self.edges.later(state).find(|edge| !self.is_goal(edge.to));
                for edge in steps.iter().chain(&skip) {
                    if !is_owed[edge.to as usize] && !self.is_goal(edge.to) {
                        is_owed[edge.to as usize] = true;
                        waiting.push(edge.to);
                    }
                }
            }
        }
        Ok(self.expanded().filter(|&state| is_owed[state as usize]).collect())
    }
}
