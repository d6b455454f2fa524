//! Nesting components into a tree of ranks, or finding those that are fair.
//!
//! A component that starves an obligation can hold a fair loop only among the states where that
//! obligation is not enabled, so those are split into components again, as Emerson and Lei do. One
//! that starves nothing is fair. Components of one level and one kind share a rank, since no step
//! joins them, and that keeps the tree small.

use std::cmp::Reverse;

use murphy_checker::cells::chart::ObligationId;
use murphy_checker::rules::progress::tree::{Kind, code};
use murphy_formats::ids::Id as _;
use rustc_hash::FxHashMap;

use super::components::{Component, Components};
use super::instance::{Instance, Ranking};
use super::pace::Pace;
use crate::Error;
use crate::encode::listing::Rank;

pub enum Decomposition {
    Ranked(Ranking),
    /// Some components are fair, and have a state in which the goal is false.
    Fair(FairComponents),
}

/// For each state, the first state of its fair component, if it has one.
pub struct FairComponents(Vec<Option<u32>>);

impl FairComponents {
    pub fn has(&self, state: u32) -> bool {
        self.0[state as usize].is_some()
    }

    pub fn are_together(&self, one: u32, other: u32) -> bool {
        self.0[one as usize] == self.0[other as usize]
    }
}

/// Ranks `states`, unless they hold a fair loop on which the goal is not true throughout.
pub fn decompose(
    instance: &Instance,
    states: Vec<u32>,
    pace: &Pace,
) -> Result<Decomposition, Error> {
    let count: usize = instance.edges.states();
    let mut decomposer = Decomposer {
        instance,
        components: Components::new(count),
        census: Census::new(instance.is_weak.len()),
        groups: vec![NO_GROUP; count],
        marks_of_groups: vec![0],
        tree: Vec::new(),
        fair: Vec::new(),
    };
    let mut waiting: Vec<Group> = decomposer.split(&states, 0, pace)?;
    drop(states);
    let codes: Vec<u32> = codes_of_obligations(instance);
    while let Some(Group { id, depth, kind, inner, .. }) = waiting.pop() {
        let code: u32 = match kind {
            Kind::Passing => code::PASSING,
            Kind::Attained => code::ATTAINED,
            Kind::Starves(obligation) => codes[obligation.index()],
        };
        decomposer.tree.push(Rank { depth, code });
        decomposer.marks_of_groups[id as usize] = decomposer.tree.len() as u32;
        waiting.extend(decomposer.split(&inner, depth + 1, pace)?);
    }
    let Decomposer { groups: mut marks, marks_of_groups, tree, fair, .. } = decomposer;
    if !fair.is_empty() {
        return Ok(Decomposition::Fair(FairComponents(fair)));
    }
    for mark in &mut marks {
        *mark = marks_of_groups[*mark as usize];
    }
    Ok(Decomposition::Ranked(Ranking { tree, marks }))
}

/// How a rank that starves each obligation is written: by the first label that serves it.
fn codes_of_obligations(instance: &Instance) -> Vec<u32> {
    let mut codes: Vec<u32> = vec![0; instance.is_weak.len()];
    codes[ObligationId::HEAL.index()] = code::STARVES_HEALING;
    codes[ObligationId::ADVANCE.index()] = code::STARVES_CLOCK;
    for (id, label) in instance.labels.items().iter().enumerate().rev() {
        if let Some(obligation) = label.serves {
            codes[obligation.index()] = code::STARVES_FIRST_LABEL + id as u32;
        }
    }
    codes
}

const NO_GROUP: u32 = 0;

/// The components that will share a rank.
struct Group {
    id: u32,
    depth: u32,
    level: u32,
    kind: Kind,
    /// Their states in which the obligation that they starve is not enabled.
    inner: Vec<u32>,
}

struct Decomposer<'a> {
    instance: &'a Instance<'a>,
    components: Components,
    census: Census,
    /// The innermost group of each state so far.
    groups: Vec<u32>,
    /// One more than the rank of each group, once it has one.
    marks_of_groups: Vec<u32>,
    tree: Vec<Rank>,
    /// It stays empty until a fair component is found.
    fair: Vec<Option<u32>>,
}

impl Decomposer<'_> {
    /// The groups of the components of `states`, the lowest last.
    fn split(&mut self, states: &[u32], depth: u32, pace: &Pace) -> Result<Vec<Group>, Error> {
        let Self { instance, components, census, groups, marks_of_groups, fair, .. } = self;
        let mut found: Vec<Group> = Vec::new();
        let mut positions: FxHashMap<(u32, Kind), usize> = FxHashMap::default();
        components.each(instance, states, pace, &mut |component| {
            let Component { states, level, .. } = component;
            let Some(kind) = census.kind_of(instance, &component) else {
                fair.resize(groups.len(), None);
                for &state in states {
                    fair[state as usize] = Some(states[0]);
                }
                return;
            };
            let position: usize = *positions.entry((level, kind)).or_insert_with(|| {
                let id = marks_of_groups.len() as u32;
                marks_of_groups.push(0);
                found.push(Group { id, depth, level, kind, inner: Vec::new() });
                found.len() - 1
            });
            let group: &mut Group = &mut found[position];
            for &state in states {
                groups[state as usize] = group.id;
                if let Kind::Starves(starved) = kind
                    && !instance.enabled(state).any(|it| it == starved)
                {
                    group.inner.push(state);
                }
            }
        })?;
        found.sort_by_key(|group| Reverse((group.level, group.kind)));
        Ok(found)
    }
}

/// What one component does about an obligation.
#[derive(Clone, Copy, Default)]
struct Record {
    /// In how many of its states the obligation is enabled.
    enabled: usize,
    /// The last of those.
    last: Option<u32>,
    is_met: bool,
}

/// A record for each obligation. All are blank between two components.
struct Census {
    records: Vec<Record>,
    /// Those that are not blank.
    touched: Vec<ObligationId>,
}

impl Census {
    fn new(obligations: usize) -> Self {
        Self { records: vec![Record::default(); obligations], touched: Vec::new() }
    }

    /// The kind of rank that can hold `component`, unless it is fair and lacks the goal somewhere.
    #[inline]
    fn kind_of(&mut self, instance: &Instance, component: &Component) -> Option<Kind> {
        if component.states.iter().all(|&state| instance.is_goal(state)) {
            return Some(Kind::Attained);
        }
        if let [only] = *component.states
            && instance.calm(only).all(|edge| edge.to != only)
        {
            return instance.enabled(only).next().map(|_| Kind::Passing);
        }
        for &state in component.states {
            for edge in instance.calm(state) {
                if let Some(obligation) = edge.cause().serves(instance.labels) {
                    let record: &mut Record = self.touch(obligation);
                    record.enabled += usize::from(record.last.replace(state) != Some(state));
                }
                if component.has(edge.to) {
                    for obligation in instance.met_by(edge) {
                        self.touch(obligation).is_met = true;
                    }
                }
            }
        }
        // The one that is enabled most often leaves the fewest states to split again.
        let mut best: Option<(usize, Reverse<ObligationId>)> = None;
        for obligation in self.touched.drain(..) {
            let Record { enabled, is_met, .. } =
                std::mem::take(&mut self.records[obligation.index()]);
            let is_excused: bool =
                instance.is_weak[obligation.index()] && enabled < component.states.len();
            if !is_met && !is_excused {
                best = best.max(Some((enabled, Reverse(obligation))));
            }
        }
        best.map(|(_, Reverse(obligation))| Kind::Starves(obligation))
    }

    /// The record of an obligation that is about to be found enabled or met.
    #[inline]
    fn touch(&mut self, obligation: ObligationId) -> &mut Record {
        let record: &mut Record = &mut self.records[obligation.index()];
        if record.enabled == 0 && !record.is_met {
            self.touched.push(obligation);
        }
        record
    }
}
