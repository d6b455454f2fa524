//! The rule that shows a progress property to hold: a closed listing, in which some states have a
//! rank for each instance.
//!
//! **Statement.** Let the [`listing`](super::listing) hold each start and be closed under all steps,
//! faults included. Let no evaluation fail in it or in the prefix. An instance then holds if:
//!
//! - For `eventually`: the goal is false in each ranked state. Each state in which it is false and the
//!   trigger true is ranked, and so is a start at which it is owed. Each step, and each longer advance
//!   of the clock, leads from a ranked state to a ranked one or to the goal. The ranks form a [`Tree`].
//! - For `stabilizes`: every state is ranked, and the ranks form a [`Tree`].
//! - For `possible`: each state in which the trigger is true and the goal false is ranked. Each ranked
//!   state has a step, which is no fault, to the goal or to a lower rank. These ranks are plain numbers.
//!
//! **Why it is sound.** The listing holds every state of every timeline. A timeline on which the goal
//! of an `eventually` is owed and never comes stays among the ranked states, none of which has attained
//! it. So it is not fair, by the argument for trees. That argument ignores longer advances, of which a
//! timeline has finitely many. By the same argument a fair timeline ends up where the goal of a
//! `stabilizes` is true. For a `possible`, going down the ranks must end at the goal.
//!
//! **Example.** A client retries until it is answered, and the server answers each request. The state
//! with a reply in flight has the lowest rank, which starves that delivery. The one with a request
//! starves the request's, and the one with an empty network is passing, since the timer is enabled.

use murphy_formats::ids::Id;
use murphy_formats::timeline::Event;
use murphy_formats::varint::Reader;
use murphy_formats::{Result, reject, require};

use super::costs;
use super::listing::{Listing, Step, run_chart};
use super::tree::{Kind, RankId, Tree};
use super::walk::Walk;
use crate::base::meter::Meter;
use crate::cells::exact::{Cause, Truths};
use crate::semantics::mph::{Model, Progress, ProgressKind, Truth};

/// What is known of one instance in one state. There are millions, so two cases are reserved numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Mark(u32);

impl Mark {
    /// The state has no rank, and the goal is false.
    const UNRANKED: Self = Self(u32::MAX);
    /// The state has no rank, and the goal is true.
    const GOAL: Self = Self(u32::MAX - 1);

    #[inline]
    fn rank(self) -> Option<RankId> {
        (self.0 < Self::GOAL.0).then_some(RankId(self.0))
    }
}

/// The evidence, once it has been read.
struct Ranks<'a> {
    listing: Listing<'a>,
    /// A tree for each instance. A `possible` has none.
    trees: Vec<Tree>,
    /// The marks of all states, state after state.
    marks: Vec<Mark>,
    instances: usize,
    timely: bool,
}

/// Checks that `property` holds of the timelines that begin with `prefix`. It lists the instances
/// whose trigger is true in no listed state. Unreachable states may be listed, so there can be more
/// whose trigger is true on no timeline.
pub fn check(
    model: &Model,
    property: &Progress,
    prefix: &[Event],
    bytes: &[u8],
) -> Result<Vec<usize>> {
    let starts = Walk::starts(model, property, prefix)?;
    let (kind, instances) = (property.kind, property.instances.len());
    let (mut reader, meter) = (Reader(bytes), Meter::new(&model.limits));
    let chart = run_chart(model, &starts, &mut reader)?;
    let tree_count = if kind == ProgressKind::Possible { 0 } else { instances };
    let trees = (0..tree_count).map(|_| Tree::read(&chart, &mut reader, &meter));
    let trees: Vec<Tree> = trees.collect::<Result<_>>()?;

    let mut truths = Truths::new(&chart, property);
    let (mut marks, mut is_triggered) = (Vec::new(), vec![false; instances]);
    let listing = Listing::read(&chart, true, reader, &mut |reader, state, parts, now| {
        meter.hold(costs::state_bytes(instances))?;
        for (instance, is_triggered) in is_triggered.iter_mut().enumerate() {
            let Some(truth) = truths.get(instance, parts, now)? else {
                reject!("the evaluation of instance {instance} fails in state {state}");
            };
            *is_triggered |= truth.trigger;
            let rank = reader.u32()?.checked_sub(1).map(RankId);
            match mark(kind, trees.get(instance), truth, rank) {
                Ok(mark) => marks.push(mark),
                Err(flaw) => reject!("state {state} {flaw}, for instance {instance}"),
            }
        }
        Ok(())
    })?;

    let ranks = Ranks { listing, trees, marks, instances, timely: property.timely };
    for start in &starts {
        let state = ranks.listing.position_of(&chart, &start.cluster)?;
        for (instance, standing) in start.standings.iter().enumerate() {
            require!(
                !standing.has_failed,
                "the evaluation of instance {instance} fails in the prefix"
            );
            let is_ranked = ranks.mark(state, instance).rank().is_some();
            require!(
                is_ranked || !standing.is_owed,
                "instance {instance} is owed at a start with no rank"
            );
            is_triggered[instance] |= standing.was_triggered;
        }
    }
    ranks.listing.require_closed(&|state, steps, meter| {
        meter.spend(instances.saturating_mul(steps.len().saturating_add(1)))?;
        match kind {
            ProgressKind::Eventually | ProgressKind::Stabilizes => {
                ranks.require_unfair(state, steps, meter)
            }
            ProgressKind::Possible => ranks.require_way_down(state, steps),
        }
    })?;
    Ok((0..instances).filter(|&instance| !is_triggered[instance]).collect())
}

/// The mark of a state with this `truth` and `rank`, if those fit. The error follows the state's name.
#[inline]
fn mark(
    kind: ProgressKind,
    tree: Option<&Tree>,
    truth: Truth,
    rank: Option<RankId>,
) -> Result<Mark, &'static str> {
    let ranks_all = kind == ProgressKind::Stabilizes;
    let Some(rank) = rank else {
        if ranks_all || truth.owes(kind, false) {
            return Err("needs a rank");
        }
        return Ok(if truth.goal { Mark::GOAL } else { Mark::UNRANKED });
    };
    if truth.goal && !ranks_all {
        return Err("has a rank though the goal is true");
    }
    match tree.map(|tree| tree.kind(rank)) {
        Some(None) => Err("has a rank that does not exist"),
        Some(Some(Kind::Attained)) if !truth.goal => Err("has not attained the goal"),
        _ if Mark(rank.0).rank().is_none() => Err("has too great a rank"),
        _ => Ok(Mark(rank.0)),
    }
}

impl Ranks<'_> {
    #[inline]
    fn mark(&self, state: u32, instance: usize) -> Mark {
        self.marks[state.index().strict_mul(self.instances).strict_add(instance)]
    }

    /// The conditions of `eventually` and `stabilizes` on one state.
    fn require_unfair(&self, state: u32, steps: &[Step], meter: &Meter) -> Result {
        let labels = self.listing.chart.labels;
        let timers_wait =
            self.timely && steps.iter().any(|step| step.cause.holds_timers_up(labels));
        let is_calm =
            |cause: Cause| !(cause.is_fault(labels) || (timers_wait && cause.is_timer(labels)));
        let enabled = || {
            let calm = steps.iter().filter(|step| is_calm(step.cause));
            calm.filter_map(|step| step.cause.serves(labels))
        };
        for (instance, tree) in self.trees.iter().enumerate() {
            let Some(rank) = self.mark(state, instance).rank() else { continue };
            let is_obliged = match tree.kind(rank) {
                Some(Kind::Passing) => enabled().next().is_some(),
                Some(Kind::Starves(starved)) => enabled().any(|it| it == starved),
                Some(Kind::Attained) => true,
                None => unreachable!("each rank was found as it was read"),
            };
            require!(
                is_obliged,
                "the obligation of its rank is not enabled in state {state}, for instance {instance}"
            );
            for &Step { cause, to } in steps {
                let allowed = match self.mark(to, instance).rank() {
                    _ if self.is_let_off(cause, to, instance, meter)? => Err("leaves the ranks"),
                    Some(next) if is_calm(cause) => tree.allows(labels, cause, rank, next, meter),
                    Some(_) | None => Ok(()),
                };
                if let Err(flaw) = allowed {
                    reject!("{cause} from state {state} {flaw}, for instance {instance}");
                }
                // The tree has only counted its ancestors, of which there may be millions.
                meter.spend(0)?;
            }
        }
        Ok(())
    }

    /// Whether a step to the state `to` ends the debt without paying it. A longer advance may skip the
    /// times at which the goal is true, so a tick is followed past those.
    #[inline]
    fn is_let_off(
        &self,
        cause: Cause,
        mut to: u32,
        instance: usize,
        meter: &Meter,
    ) -> Result<bool> {
        while cause == Cause::Tick
            && self.mark(to, instance) == Mark::GOAL
            && let Some(later) = self.listing.after_tick(to, meter)?
        {
            to = later;
        }
        Ok(self.mark(to, instance) == Mark::UNRANKED)
    }

    /// The condition of `possible` on one state.
    fn require_way_down(&self, state: u32, steps: &[Step]) -> Result {
        for instance in 0..self.instances {
            let Some(rank) = self.mark(state, instance).rank() else { continue };
            let leads_down = |step: &Step| {
                let next = self.mark(step.to, instance);
                let is_lower = next == Mark::GOAL || next.rank().is_some_and(|next| next < rank);
                is_lower && !step.cause.is_fault(self.listing.chart.labels)
            };
            require!(
                steps.iter().any(leads_down),
                "no step leads down from state {state}, for instance {instance}"
            );
        }
        Ok(())
    }
}
