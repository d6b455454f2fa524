//! Putting the states of a graph in the order of a listing, and writing one.

use super::graph::Graph;
use super::instance::Ranking;
use super::pace::Pace;
use crate::Error;
use crate::encode::listing::Writer;

/// The states of a whole graph, by their network states and then by their parts.
pub struct Order(Vec<u32>);

impl Order {
    pub fn of(graph: &Graph) -> Self {
        let mut networks: Vec<u32> = (0..graph.networks.len() as u32).collect();
        networks.sort_unstable_by_key(|&network| &graph.networks[network]);
        let mut places: Vec<u32> = vec![0; networks.len()];
        for (place, &network) in (0..).zip(&networks) {
            places[network as usize] = place;
        }

        // Most states differ within the first 64 bits, which saves following them into the table.
        let bits = |count: u32| u32::BITS - count.saturating_sub(1).leading_zeros();
        let mut used: u32 = bits(networks.len() as u32);
        let widths = graph.chart.parts.ids().map(|part| bits(graph.chart.state_count(part)));
        let fits = |width: &u32| {
            used += width;
            used <= u64::BITS
        };
        let widths: Vec<u32> = widths.take_while(fits).collect();
        let key = |row: &[u32]| {
            let parts = row[1..].iter().zip(&widths);
            parts.fold(u64::from(places[row[0] as usize]), |key, (&part, width)| {
                key << width | u64::from(part)
            })
        };
        let mut keyed: Vec<(u64, u32)> = graph.states.iter().map(key).zip(0..).collect();
        keyed.sort_unstable_by(|(key, state), (other_key, other)| {
            key.cmp(other_key).then_with(|| graph.parts(*state).cmp(graph.parts(*other)))
        });
        Self(keyed.into_iter().map(|(_, state)| state).collect())
    }

    /// The bytes of the listing with a mark from each of `rankings`, and their trees if it `has_trees`.
    pub fn listing(
        &self,
        graph: &Graph,
        rankings: &[Ranking],
        has_trees: bool,
        pace: &Pace,
    ) -> Result<Vec<u8>, Error> {
        let trees = rankings.iter().filter(|_| has_trees).map(|ranking| ranking.tree.as_slice());
        let mut writer = Writer::new(&graph.blocks, trees);
        for group in self.0.chunk_by(|&one, &next| graph.states[one][0] == graph.states[next][0]) {
            writer.group(graph.network(group[0]), group.len());
            for &state in group {
                pace.spend(1 + rankings.len())?;
                writer
                    .state(graph.parts(state), rankings.iter().map(|it| it.marks[state as usize]));
            }
        }
        Ok(writer.finish())
    }
}
