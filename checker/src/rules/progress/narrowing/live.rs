//! The *live* moves, which have every step of every [core](super::suspects), and how they are narrowed.
//!
//! The steps of a core lead from each of its states back to that state. So whatever one of them does
//! to a cell, others undo.

use std::collections::BTreeSet;

use murphy_formats::argument::MessageId;
use murphy_formats::{Result, reject, require};

use super::algebra::Algebra;
use super::arena::Calm;
use crate::base::id_vec::IdVec;
use crate::base::intern::Set;
use crate::cells::chart::ObligationId;
use crate::cells::relation::{Constraint, Level, Pair, Relation, UNBOUNDED};

/// The moves that are live at first. No move clears a mark, so no step of a core sets a new one.
pub(super) fn initial(calm: &[Calm]) -> Vec<Calm> {
    let mut live = calm.to_vec();
    let has_no_pair = |it: &Constraint| it.relation == Relation::Pairs(Vec::new());
    live.retain(|calm| !calm.relations.iter().any(has_no_pair));
    for Constraint { relation, .. } in live.iter_mut().flat_map(|it| &mut it.relations) {
        if matches!(relation, Relation::Mark { .. }) {
            *relation = Relation::must_be(1);
        }
    }
    live
}

/// Keeps the moves of whose every relation `keeps` is true. It may remove pairs from them.
fn retain(
    live: &mut Vec<Calm>,
    mut keeps: impl FnMut(Level, &mut Relation) -> Result<bool>,
) -> Result {
    for mut calm in std::mem::take(live) {
        let mut is_kept = true;
        for Constraint { level, relation } in &mut calm.relations {
            is_kept = is_kept && keeps(*level, relation)?;
        }
        live.extend(is_kept.then_some(calm));
    }
    Ok(())
}

/// Removes what does not lead from one of a cell's `values` to another. A core has only those.
pub(super) fn prune(
    live: &mut Vec<Calm>,
    values: &IdVec<Level, BTreeSet<u32>>,
    algebra: &mut Algebra,
) -> Result {
    retain(live, |level, relation| {
        let values = &values[level];
        if let Relation::Pairs(pairs) = relation {
            pairs.retain(|pair| values.contains(&pair.value) && values.contains(&pair.next));
            return Ok(!pairs.is_empty());
        }
        let mut images = Vec::new();
        for &value in values {
            algebra.next_values(relation, value, &mut images)?;
            if images.drain(..).any(|next| values.contains(&next)) {
                return Ok(true);
            }
        }
        Ok(false)
    })
}

/// Removes the pairs that lower the height of one cell's value. None may raise it, so a core has none
/// that lowers it. A value past the end of `heights` has the height 0.
pub(super) fn level_out(live: &mut Vec<Calm>, cell: Level, heights: &[u32]) -> Result {
    let height = |value: u32| heights.get(value as usize).copied().unwrap_or(0);
    retain(live, |level, relation| {
        if level != cell {
            return Ok(true);
        }
        let Relation::Pairs(pairs) = relation else { reject!("gives heights to no part") };
        let rises = |pair: &Pair| height(pair.next) > height(pair.value);
        require!(!pairs.iter().any(rises), "has a height that a move raises");
        pairs.retain(|pair| height(pair.next) == height(pair.value));
        Ok(!pairs.is_empty())
    })
}

/// A count that goes up or down: a cell's value, or the copies of one message in a queue.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Change {
    level: Level,
    message: Option<MessageId>,
    is_up: bool,
}

fn changes(calm: &Calm) -> Vec<Change> {
    let mut changes = Vec::new();
    for &Constraint { level, ref relation } in &calm.relations {
        let change = |message, is_up| Change { level, message, is_up };
        match relation {
            Relation::Add { amount: 0, .. } | Relation::Pairs(_) => {}
            Relation::Add { amount, .. } => changes.push(change(None, *amount > 0)),
            Relation::Pass { takes, sends } => {
                changes.extend(takes.map(|taken| change(Some(taken), false)));
                changes.extend(sends.iter().map(|&sent| change(Some(sent), true)));
            }
            Relation::Mark { .. } | Relation::Replace { .. } => {
                unreachable!("no live move marks, drops or duplicates")
            }
        }
    }
    changes
}

/// Removes the moves that change a count in a way that no live move undoes.
pub(super) fn balance(live: &mut Vec<Calm>) {
    let all: Set<Change> = live.iter().flat_map(changes).collect();
    let is_undone = |change: &Change| all.contains(&Change { is_up: !change.is_up, ..*change });
    live.retain(|calm| changes(calm).iter().all(is_undone));
}

/// What the live moves can still do.
#[derive(Default)]
struct Survey {
    met: Set<ObligationId>,
    /// The obligations that are met, each with a state of its node from which it is.
    met_from: Set<(ObligationId, u32)>,
    /// The states of parts that can be left.
    left: Set<(Level, u32)>,
    /// The cells that can change.
    changed: Set<Level>,
}

impl Survey {
    fn of(live: &[Calm]) -> Self {
        let mut survey = Self::default();
        for calm in live {
            survey.met.extend(&calm.meets);
            survey.changed.extend(changes(calm).iter().map(|change| change.level));
            for &Constraint { level, ref relation } in &calm.relations {
                let Relation::Pairs(pairs) = relation else { continue };
                for &Pair { value, next } in pairs {
                    if next != value {
                        survey.left.insert((level, value));
                        survey.changed.insert(level);
                    }
                    if calm.node == Some(level) {
                        survey.met_from.extend(calm.meets.iter().map(|&met| (met, value)));
                    }
                }
            }
        }
        survey
    }

    /// Whether a constraint that admits one state of a core admits them all.
    fn is_steady(&self, Constraint { level, relation }: &Constraint) -> bool {
        let admits_all = matches!(
            relation,
            Relation::Add { least: 0, most: UNBOUNDED, .. }
                | Relation::Mark { least: 0 }
                | Relation::Pass { takes: None, .. }
        );
        admits_all || !self.changed.contains(level)
    }
}

/// Parts of the `calm` moves that are enabled in no state of a core, since it would starve their
/// obligations.
///
/// A core cannot meet a strong obligation that no live move meets. If a core has a node in a state
/// that no live move leaves, the node is in that state throughout. The core then meets only what is met
/// from there, and a move whose other constraints are steady is enabled throughout if anywhere.
pub(super) fn starved(calm: &[Calm], live: &[Calm]) -> Vec<Calm> {
    let survey = Survey::of(live);
    let restricted = |calm: &Calm| {
        let (obligation, mut starved) = (calm.serves?, calm.clone());
        if !calm.is_weak && !survey.met.contains(&obligation) {
            return Some(starved);
        }
        for constraint in &mut starved.relations {
            let level = constraint.level;
            if let Relation::Pairs(pairs) = &mut constraint.relation
                && calm.node == Some(level)
            {
                pairs.retain(|&Pair { value, .. }| {
                    !survey.left.contains(&(level, value))
                        && !survey.met_from.contains(&(obligation, value))
                });
                if pairs.is_empty() {
                    return None;
                }
            } else if calm.is_weak && !survey.is_steady(constraint) {
                return None;
            }
        }
        calm.node.map(|_| starved)
    };
    calm.iter().filter_map(restricted).collect()
}
