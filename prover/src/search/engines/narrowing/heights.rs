//! Heights for the states of each part, which only its changes that lie on no cycle lower.

use std::collections::BTreeMap;

use murphy_checker::cells::relation::{Constraint, Level, Relation};
use murphy_checker::rules::progress::narrowing::arena::Calm;
use murphy_checker::rules::progress::narrowing::suspects::Step;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

/// A step for each part that has such a change among the `live` moves.
pub fn steps(live: &[Calm]) -> Vec<Step> {
    let mut changes: BTreeMap<Level, Vec<(u32, u32)>> = BTreeMap::new();
    for Constraint { level, relation } in live.iter().flat_map(|calm| &calm.relations) {
        if let Relation::Pairs(pairs) = relation {
            let moving = pairs.iter().filter(|pair| pair.next != pair.value);
            changes.entry(*level).or_default().extend(moving.map(|pair| (pair.value, pair.next)));
        }
    }
    let step = |(level, changes): (Level, Vec<(u32, u32)>)| {
        let graph: DiGraph<(), ()> = DiGraph::from_edges(&changes);
        let mut heights: Vec<u32> = vec![0; graph.node_count()];
        // A component comes after all those that it leads to.
        for (height, component) in (0..).zip(kosaraju_scc(&graph)) {
            for state in component {
                heights[state.index()] = height;
            }
        }
        let lowers = |&(from, to): &(u32, u32)| heights[to as usize] < heights[from as usize];
        changes.iter().any(lowers).then_some(Step::Heights { level, heights })
    };
    changes.into_iter().filter_map(step).collect()
}
