//! Forgetting the messages that can no longer matter.
//!
//! A sticky message is *spent* in a state of its recipient from which no state that reacts to it can
//! be reached. Whether it was ever sent then makes no difference, yet a diagram of the reachable
//! states would have to remember. So each move also marks as seen the messages that it makes spent.
//! That only adds behaviour. The sets that result are not closed under the true moves, but they are
//! once every state is joined by those that have seen less, since those can do no more.

use std::collections::BTreeMap;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::{Chart, NumberedStart, StateId, StimulusId, Transition};
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::relation::{Constraint, Level, Move, Named, Pair, Relation};
use murphy_checker::cells::system::{CellValues, System};
use murphy_formats::argument::Cell;
use murphy_formats::ids::PartId;

use crate::search::diagrams::Order;

/// For each state of a node, the levels of the messages that are spent there, ascending.
type SpentAtNode = IdVec<StateId, Vec<Level>>;

/// The spent messages of every node.
pub struct Spent(IdVec<PartId, SpentAtNode>);

impl Spent {
    /// The spent messages of a closed chart, if it has any, among those that `order` puts beside their
    /// recipients. Marking any other would tie together cells that stand far apart.
    pub fn find(chart: &Chart, system: &System, order: Order) -> Option<Self> {
        let spent = Self(chart.nodes().map(|node| spent_at(chart, system, order, node)).collect());
        let has_any: bool = spent.levels().next().is_some();
        has_any.then_some(spent)
    }

    fn levels(&self) -> impl Iterator<Item = Level> {
        self.0.iter().flatten().flatten().copied()
    }

    /// Which of so many levels some state marks.
    pub fn marked(&self, levels: usize) -> IdVec<Level, bool> {
        let mut marked: IdVec<Level, bool> = vec![false; levels].into();
        for level in self.levels() {
            marked[level] = true;
        }
        marked
    }

    /// Marks the messages that are spent at `start`, whose cells are `state`.
    pub fn mark_initial(&self, start: &NumberedStart, state: &mut CellValues) {
        for &level in self.0.with_ids().flat_map(|(node, spent)| &spent[start.states[node]]) {
            state[level] = 1;
        }
    }

    /// `moves`, each split by the messages that it makes spent, and marking them.
    pub fn widen(
        &self,
        chart: &Chart,
        system: &System,
        moves: Vec<Named<Origin>>,
    ) -> Vec<Named<Origin>> {
        let mut widened: Vec<Named<Origin>> = Vec::new();
        for named in moves {
            let Some((node, own_level, pairs)) = own_table(chart, system, &named) else {
                widened.push(named);
                continue;
            };
            let others =
                || named.relations.iter().filter(|constraint| constraint.level != own_level);
            for (newly_spent, pairs) in group_by_newly_spent(&self.0[node], pairs) {
                // A move that takes or sends a message marks it already.
                let mut relations: Move = newly_spent
                    .into_iter()
                    .filter(|&level| others().all(|constraint| constraint.level != level))
                    .map(|level| Constraint { level, relation: Relation::Mark { least: 0 } })
                    .collect();
                relations.extend(others().cloned());
                relations.push(Constraint { level: own_level, relation: Relation::Pairs(pairs) });
                relations.sort_by_key(|constraint| constraint.level);
                widened.push(Named { name: named.name, relations });
            }
        }
        widened
    }
}

/// If a move is a node's step: the node, the level of its cell, and what the move does to that.
fn own_table<'m>(
    chart: &Chart,
    system: &System,
    named: &'m Named<Origin>,
) -> Option<(PartId, Level, &'m [Pair])> {
    let Origin::Step(label) = named.name else { return None };
    let node: PartId = chart.labels[label].part;
    let level: Level = system.cells.find(&Cell::Part(node))?;
    let own: &Constraint = named.relations.iter().find(|constraint| constraint.level == level)?;
    let Relation::Pairs(pairs) = &own.relation else { return None };
    Some((node, level, pairs))
}

/// A node's changes of state, by the messages that are spent after them and were not before.
fn group_by_newly_spent(spent: &SpentAtNode, pairs: &[Pair]) -> BTreeMap<Vec<Level>, Vec<Pair>> {
    let mut groups: BTreeMap<Vec<Level>, Vec<Pair>> = BTreeMap::new();
    for &pair in pairs {
        let (before, after) = (&spent[StateId(pair.value)], &spent[StateId(pair.next)]);
        let newly = after.iter().copied().filter(|level| before.binary_search(level).is_err());
        groups.entry(newly.collect()).or_default().push(pair);
    }
    groups
}

fn spent_at(chart: &Chart, system: &System, order: Order, node: PartId) -> SpentAtNode {
    let predecessors: IdVec<StateId, Vec<StateId>> = predecessors(chart, node);
    let mut spent: SpentAtNode = chart.states(node).map(|_| Vec::new()).collect();
    for &message in &chart.parts[node].inbox {
        let Some(level) = system.cells.find(&Cell::Seen(message)) else { continue };
        if order.owner(chart.model, chart.messages[message].sender, node) != node {
            continue;
        }
        let stimulus: StimulusId = chart.stimulus(message);
        let reacts = |state: StateId| reactions(chart, node, state, stimulus).next().is_some();
        let mut may_react: IdVec<StateId, bool> = chart.states(node).map(reacts).collect();
        spread_backwards(&mut may_react, &predecessors);
        for state in chart.states(node).filter(|&state| !may_react[state]) {
            spent[state].push(level);
        }
    }
    for levels in spent.iter_mut() {
        levels.sort_unstable();
    }
    spent
}

/// Those of an entry's transitions that have any effect.
fn reactions<'c>(
    chart: &'c Chart,
    node: PartId,
    state: StateId,
    stimulus: StimulusId,
) -> impl Iterator<Item = &'c Transition> {
    chart.entry(node, state, stimulus).unwrap_or_default().iter().filter(move |transition| {
        let label = &chart.labels[transition.label];
        transition.next != state || label.fails || label.emits.is_some() || !label.sends.is_empty()
    })
}

fn predecessors(chart: &Chart, node: PartId) -> IdVec<StateId, Vec<StateId>> {
    let mut predecessors: IdVec<StateId, Vec<StateId>> =
        chart.states(node).map(|_| Vec::new()).collect();
    for state in chart.states(node) {
        for transition in
            chart.stimuli(node).flat_map(|stimulus| reactions(chart, node, state, stimulus))
        {
            let earlier: &mut Vec<StateId> = &mut predecessors[transition.next];
            if earlier.last() != Some(&state) {
                earlier.push(state);
            }
        }
    }
    predecessors
}

/// Marks each state from which a marked one can be reached.
fn spread_backwards(
    marked: &mut IdVec<StateId, bool>,
    predecessors: &IdVec<StateId, Vec<StateId>>,
) {
    let mut stack: Vec<StateId> = marked.ids().filter(|&state| marked[state]).collect();
    while let Some(state) = stack.pop() {
        for &earlier in &predecessors[state] {
            if !marked[earlier] {
                marked[earlier] = true;
                stack.push(earlier);
            }
        }
    }
}
