//! The states in which a violation may end up, and the steps that narrow them down.
//!
//! Take a fair timeline that violates an `eventually` or a `stabilizes`. Its *core* is the states that
//! it visits again and again, with the steps that it takes again and again. Then:
//!
//! 1. The steps are calm, and lead from each state of the core to each.
//! 2. They meet each strong obligation that is enabled in one of its states, and each weak one that is
//!    enabled in all.
//! 3. The goal of a `stabilizes` is false in one of its states. Any other goal is false in all, and is
//!    owed there.
//!
//! If a `possible` is violated, calm steps lead on to states that all lead to each other and nowhere
//! else. Those are a core too, if each calm move is taken for a strong obligation of its own.
//!
//! The *suspects* hold the states of every core, and the *live* moves its steps. By 1, a set that has
//! one state of a core has them all, if no live move leads out of it to a suspect.
//!
//! **Example.** A lock is taken and released by others for ever, while a node waits whose `Take` is
//! strong. No suspect has that node holding the lock, so `Prune` removes its `Take`. `Starve` removes the
//! states where the lock is free, `Prune` the releases, and `Starve` the states where it is held.

use murphy_formats::{Result, reject, require};

use super::super::costs;
use super::algebra::{Algebra, Pace, Reading};
use super::arena::{Arena, Calm};
use super::{live, truths};
use crate::base::meter::total;
use crate::cells::costs::queue_work;
use crate::cells::relation::{Level, Move};
use crate::rules::sets::diagram::{EMPTY, Vertex};
use crate::semantics::mph::{ProgressKind, Truth};

/// One step of the evidence.
pub enum Step {
    /// The goal is owed only in this set, so only its states stay suspects.
    Owed(Vertex),
    /// Removes the moves that need or give a value which no suspect has.
    Prune,
    /// Removes the changes of a part's state that lower its height. No live move may raise it.
    Heights {
        /// The part's cell.
        level: Level,
        /// The height of each of its states.
        heights: Vec<u32>,
    },
    /// Removes the moves that change a count in a way that no live move undoes.
    Balance,
    /// Removes the states in which an obligation is enabled that the live moves must starve.
    Starve,
    /// This set holds all that follows a suspect which lacks the goal, and so every core.
    AfterLack(Vertex),
    /// This set holds all that follows where an obligation is met, or is weak and not enabled.
    AfterMeeting {
        /// The position of a calm move that serves the obligation.
        calm: u32,
        /// The set.
        set: Vertex,
    },
}

/// A core that has one of the `threatened` states has one of the `relieved` too.
pub struct Threat {
    /// Some suspects.
    pub threatened: Vertex,
    /// Some more.
    pub relieved: Vertex,
}

/// What may still violate one instance.
pub struct Suspects<'a> {
    /// The store of all the sets.
    pub algebra: Algebra<'a>,
    /// The suspects.
    pub states: Vertex,
    /// The live moves.
    pub live: Vec<Calm>,
    /// The states of the closed set in which the goal is false.
    pub lacking: Vertex,
    /// Those in which the trigger is true too, and the starts at which the goal is owed.
    pub owing: Vertex,
    pub(super) is_triggered: bool,
    arena: &'a Arena<'a>,
}

impl<'a> Suspects<'a> {
    /// The suspects before any step, unless the instance's evaluation can fail.
    pub fn new(arena: &'a Arena<'a>, instance: usize, pace: Pace<'a>) -> Result<Self> {
        let limits = &arena.chart.model.limits;
        let queues = arena.system.queues.items().iter().map(|contents| queue_work(contents));
        pace(total(queues).saturating_add(arena.work()))?;
        let mut algebra = Algebra::new(arena.system.queues.clone(), limits, pace);
        let Some(&all) = algebra.import(&arena.diagram)?.first() else {
            reject!("the closed set is missing");
        };
        let values = algebra.values(all, arena.largest.len())?;
        let boxes = truths::boxes(arena, &algebra, instance, &values)?;
        let mut select = |is_wanted: fn(Option<Truth>) -> bool| {
            let wanted = boxes.iter().filter(|(_, truth)| is_wanted(*truth));
            algebra.image(all, &wanted.map(|it| &it.0).collect::<Vec<_>>(), Reading::Enabled)
        };
        let failing = select(|truth| truth.is_none())?;
        require!(failing == EMPTY, "the evaluation of instance {instance} fails in the set");
        let lacking = select(|truth| truth.is_some_and(|it| !it.goal))?;
        let mut owing = select(|truth| truth.is_some_and(|it| it.trigger && !it.goal))?;
        let mut is_triggered =
            owing != EMPTY || select(|truth| truth.is_some_and(|it| it.trigger))? != EMPTY;
        for (walk, state) in &arena.starts {
            let standing = walk.standings[instance];
            require!(
                !standing.has_failed,
                "the evaluation of instance {instance} fails in the prefix"
            );
            is_triggered |= standing.was_triggered;
            if standing.is_owed {
                let start = algebra.singleton(state)?;
                owing = algebra.union(owing, start)?;
            }
        }
        let states = if arena.property.kind == ProgressKind::Stabilizes { all } else { lacking };
        let live = live::initial(&arena.calm);
        Ok(Self { algebra, states, live, lacking, owing, is_triggered, arena })
    }

    /// Whether the goal is true in them all, so that there is no core.
    pub fn are_cleared(&mut self) -> Result<bool> {
        Ok(self.algebra.intersection(self.states, self.lacking)? == EMPTY)
    }

    /// Checks a step and takes it. A rejection completes a sentence about the step.
    pub fn take(&mut self, step: &Step) -> Result {
        (self.algebra.pace)(self.arena.work())?;
        match *step {
            Step::Owed(set) => self.keep_owed(set)?,
            Step::Prune => {
                let values = self.algebra.values(self.states, self.arena.largest.len())?;
                live::prune(&mut self.live, &values, &mut self.algebra)?;
            }
            Step::Heights { level, ref heights } => {
                live::level_out(&mut self.live, level, heights)?
            }
            Step::Balance => live::balance(&mut self.live),
            Step::Starve => {
                self.algebra.memory.borrow(costs::survey_bytes(self.arena.work()))?;
                let starved = live::starved(&self.arena.calm, &self.live);
                let unfair = self.image(self.states, &starved, Reading::Enabled)?;
                self.states = self.algebra.difference(self.states, unfair)?;
            }
            Step::AfterLack(set) => {
                let threat = self.threat_of_lack()?;
                self.carry_out(&threat, set)?;
            }
            Step::AfterMeeting { calm, set } => {
                let threat = self.threat_of_obligation(calm)?;
                self.carry_out(&threat, set)?;
            }
        }
        Ok(())
    }

    /// The moves along which a debt is passed on. That of a `possible` is not passed on by a fault.
    pub fn carriers(&self) -> Vec<&'a Move> {
        if self.arena.property.kind == ProgressKind::Possible {
            return self.arena.calm.iter().map(|calm| &calm.relations).collect();
        }
        self.arena.moves.iter().collect()
    }

    fn keep_owed(&mut self, set: Vertex) -> Result {
        require!(self.arena.property.kind != ProgressKind::Stabilizes, "needs a trigger");
        let missing = self.algebra.difference(self.owing, set)?;
        require!(missing == EMPTY, "lacks a state in which the goal is owed");
        let after = self.algebra.image(set, &self.carriers(), Reading::After)?;
        self.require_within(after, self.lacking, set)?;
        self.states = self.algebra.intersection(self.states, set)?;
        Ok(())
    }

    /// Every core has a state that lacks the goal.
    pub fn threat_of_lack(&mut self) -> Result<Threat> {
        let relieved = self.algebra.intersection(self.states, self.lacking)?;
        Ok(Threat { threatened: self.states, relieved })
    }

    /// A core meets the obligation of a calm move, if that is strong and enabled in one of its states.
    /// If it is weak, every core meets it or has a state in which it is not enabled.
    pub fn threat_of_obligation(&mut self, calm: u32) -> Result<Threat> {
        let all = &self.arena.calm;
        let Some(&Calm { serves: Some(obligation), is_weak, .. }) = all.get(calm as usize) else {
            reject!("names no move that serves an obligation");
        };
        let serving = all.iter().filter(|it| it.serves == Some(obligation));
        let enabled = self.image(self.states, serving, Reading::Enabled)?;
        let meeting = self.live.iter().filter(|it| it.meets.contains(&obligation));
        let met = image(&mut self.algebra, all, self.states, meeting, Reading::After)?;
        let met = self.algebra.intersection(met, self.states)?;
        if !is_weak {
            return Ok(Threat { threatened: enabled, relieved: met });
        }
        let disabled = self.algebra.difference(self.states, enabled)?;
        Ok(Threat { threatened: self.states, relieved: self.algebra.union(met, disabled)? })
    }

    /// Removes the threatened states outside `set`, which must hold all that follows a relieved one.
    fn carry_out(&mut self, threat: &Threat, set: Vertex) -> Result {
        let missing = self.algebra.difference(threat.relieved, set)?;
        require!(missing == EMPTY, "lacks a state that its set must begin with");
        let after = image(&mut self.algebra, &self.arena.calm, set, &self.live, Reading::After)?;
        self.require_within(after, self.states, set)?;
        let unfair = self.algebra.difference(threat.threatened, set)?;
        self.states = self.algebra.difference(self.states, unfair)?;
        Ok(())
    }

    /// Requires that `set` has those of the states `after` it that are `wanted`.
    fn require_within(&mut self, after: Vertex, wanted: Vertex, set: Vertex) -> Result {
        let outside = self.algebra.difference(after, set)?;
        let escaped = self.algebra.intersection(outside, wanted)?;
        require!(escaped == EMPTY, "has a set that a move leads out of");
        Ok(())
    }

    /// The image of `set` under some calm moves. One that waits counts only where no delivery is enabled.
    pub fn image<'c>(
        &mut self,
        set: Vertex,
        moves: impl IntoIterator<Item = &'c Calm>,
        reading: Reading,
    ) -> Result<Vertex> {
        image(&mut self.algebra, &self.arena.calm, set, moves, reading)
    }
}

fn image<'c>(
    algebra: &mut Algebra,
    all: &[Calm],
    set: Vertex,
    moves: impl IntoIterator<Item = &'c Calm>,
    reading: Reading,
) -> Result<Vertex> {
    let (mut timers, mut others) = (Vec::new(), Vec::new());
    for calm in moves {
        if calm.waits { &mut timers } else { &mut others }.push(&calm.relations);
    }
    let image = algebra.image(set, &others, reading)?;
    if timers.is_empty() {
        return Ok(image);
    }
    let deliveries = all.iter().filter(|it| it.holds_timers_up).map(|it| &it.relations);
    let busy = algebra.image(set, &deliveries.collect::<Vec<_>>(), Reading::Enabled)?;
    let quiet = algebra.difference(set, busy)?;
    let fired = algebra.image(quiet, &timers, reading)?;
    algebra.union(image, fired)
}

impl Arena<'_> {
    /// The work of going through all the calm moves.
    fn work(&self) -> usize {
        let work =
            |it: &Calm| costs::move_work(&it.relations).saturating_mul(it.meets.len().max(1));
        total(self.calm.iter().map(work))
    }
}
