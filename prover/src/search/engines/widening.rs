//! Forgetting the messages that can no longer matter.
//!
//! A sticky message is *spent* in a state of its recipient from which no state that reacts to it can
//! be reached. Whether it was ever sent then makes no difference, yet a diagram of the reachable
//! states would have to remember. So each move also marks as seen the messages that it makes spent.
//! That only adds behaviour. The sets that result are not closed under the true moves, but they are
//! once every state is joined by those that have seen less, since those can do no more.

use std::collections::BTreeMap;

use murphy_checker::cells::chart::{Chart, StateId, StimulusId};
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::relation::{Constraint, Level, Named, Pair, Relation};
use murphy_checker::cells::system::System;
use murphy_formats::argument::Cell;
use murphy_formats::ids::PartId;

use crate::search::diagrams::order::Order;

/// For each node and state, the positions of the cells of the messages that are spent, ascending.
pub struct Spent(Vec<Vec<Vec<u32>>>);

impl Spent {
    /// The spent messages of a closed chart, among those that `order` puts beside their recipients.
    /// Marking any other would tie together cells that stand far apart.
    pub fn new(chart: &Chart, system: &System, order: Order) -> Self {
        Self((0..chart.monitors().0).map(|node| spent_at(chart, system, order, node)).collect())
    }

    /// Whether no message is ever spent.
    pub fn is_empty(&self) -> bool {
        self.0.iter().flatten().all(Vec::is_empty)
    }

    /// Which of the cells some state marks.
    pub fn marked(&self, cells: usize) -> Vec<bool> {
        let mut marked: Vec<bool> = vec![false; cells];
        self.0.iter().flatten().flatten().for_each(|&position| marked[position as usize] = true);
        marked
    }

    /// Marks the messages that are spent from the start.
    pub fn mark_initial(&self, state: &mut [u32]) {
        self.0
            .iter()
            .flat_map(|states| &states[0])
            .for_each(|&position| state[position as usize] = 1);
    }

    /// `moves`, each split by the messages that it makes spent, and marking them.
    pub fn widen(
        &self,
        chart: &Chart,
        system: &System,
        moves: Vec<Named<Origin>>,
    ) -> Vec<Named<Origin>> {
        let mut widened: Vec<Named<Origin>> = Vec::new();
        for Named { name: origin, mut relations } in moves {
            let node = if let Origin::Step(label) = origin {
                Some(chart.labels[label].part)
            } else {
                None
            };
            let own = node.and_then(|node| Some((node, system.cells.find(&Cell::Part(node))?)));
            let table = relations.iter_mut().find(|Constraint { level: position, .. }| {
                own.is_some_and(|own| own.1 == *position)
            });
            let (Some((node, position)), Some(Constraint { relation: Relation::Pairs(pairs), .. })) =
                (own, table)
            else {
                widened.push(Named { name: origin, relations });
                continue;
            };
            let spent = &self.0[node.0 as usize];
            let mut groups: BTreeMap<Vec<u32>, Vec<Pair>> = BTreeMap::new();
            for Pair { value: state, next } in std::mem::take(pairs) {
                let newly = spent[next as usize]
                    .iter()
                    .filter(|cell| spent[state as usize].binary_search(cell).is_err());
                groups
                    .entry(newly.copied().collect())
                    .or_default()
                    .push(Pair { value: state, next });
            }
            for (newly, pairs) in groups {
                let marks = newly.into_iter().map(|cell| Constraint {
                    level: Level(cell),
                    relation: Relation::Mark { least: 0 },
                });
                let all = marks
                    .chain(relations.iter().cloned())
                    .chain([Constraint { level: position, relation: Relation::Pairs(pairs) }]);
                let relations = all.fold(BTreeMap::new(), insert).into_values().collect();
                widened.push(Named { name: origin, relations });
            }
        }
        widened
    }
}

/// Of two relations for one cell, the later counts.
fn insert(
    mut relations: BTreeMap<Level, Constraint>,
    constraint: Constraint,
) -> BTreeMap<Level, Constraint> {
    relations.insert(constraint.level, constraint);
    relations
}

fn spent_at(chart: &Chart, system: &System, order: Order, node: u32) -> Vec<Vec<u32>> {
    let states = chart.state_count(PartId(node)) as usize;
    let steps = |state: usize, stimulus: u32| {
        let outcomes = chart
            .entry(PartId(node), StateId(state as u32), StimulusId(stimulus))
            .unwrap_or_default()
            .iter();
        outcomes.filter(move |outcome| {
            let label = &chart.labels[outcome.label];
            outcome.next.0 as usize != state
                || label.fails
                || label.emits.is_some()
                || !label.sends.is_empty()
        })
    };
    let mut predecessors: Vec<Vec<u32>> = vec![Vec::new(); states];
    for state in 0..states {
        for outcome in
            (0..chart.stimulus_count(PartId(node))).flat_map(|stimulus| steps(state, stimulus))
        {
            predecessors[outcome.next.0 as usize].push(state as u32);
        }
    }
    predecessors.iter_mut().for_each(Vec::dedup);
    let mut spent: Vec<Vec<u32>> = vec![Vec::new(); states];
    for (stimulus, &message) in (1..).zip(&chart.parts[PartId(node)].inbox) {
        let beside = order.owner(chart.model, chart.messages[message].sender.0, node) == node;
        let Some(position) = system.cells.find(&Cell::Seen(message)).filter(|_| beside) else {
            continue;
        };
        let mut live: Vec<bool> =
            (0..states).map(|state| steps(state, stimulus).next().is_some()).collect();
        let mut stack: Vec<u32> =
            (0..states as u32).filter(|&state| live[state as usize]).collect();
        while let Some(state) = stack.pop() {
            let earlier = predecessors[state as usize].iter();
            stack.extend(
                earlier.filter(|&&earlier| !std::mem::replace(&mut live[earlier as usize], true)),
            );
        }
        spent.iter_mut().zip(live).filter(|pair| !pair.1).for_each(|pair| pair.0.push(position.0));
    }
    spent.iter_mut().for_each(|cells| cells.sort_unstable());
    spent
}
