//! Asking about many moves in one pass down the levels.
//!
//! A move changes nothing before its first cell. So it leads from one set only into another exactly
//! if, for all values of those earlier cells, it leads from what remains of the first set only into
//! what remains of the second. These remainders are the *frontier* at that level. The moves are
//! sorted by their first cells, so one frontier goes down the levels and serves them all.

use std::collections::BTreeMap;

use murphy_formats::Result;

use super::costs;
use super::diagram::{Edge, Vertex};
use super::layers::{Escape, Layers};
use super::sieve::{BATCH, Mask, Sieve};
use super::walk::{TailId, Walk};
use crate::base::meter::Meter;
use crate::cells::relation::{Level, Move};

/// To show: moves lead from the set `from` only into the set `into`.
pub struct Inclusion {
    /// The layer that `from` is.
    pub layer: usize,
    pub from: Vertex,
    pub into: Vertex,
}

/// A move that may escape.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// Its position among all that are asked about.
    pub position: usize,
    pub relations: &'a Move,
}

impl Candidate<'_> {
    /// A level before which the move touches nothing.
    pub fn first_level(&self) -> Level {
        self.relations.first().map_or(Level(0), |constraint| constraint.level)
    }
}

/// The first of `moves` that breaks one of `inclusions`, if any does. They must be sorted by their
/// first levels.
pub fn sweep<'a>(
    layers: &'a Layers<'a>,
    inclusions: &[Inclusion],
    moves: &[Candidate<'a>],
) -> Result<Option<Escape>> {
    let mut frontier = Frontier { layers, remainders: BTreeMap::new(), level: Level(0) };
    for inclusion in inclusions {
        frontier.insert(inclusion.from, inclusion.into, inclusion.layer);
    }
    let mut walk = Walk::new(layers);
    for batch in moves.chunks(BATCH) {
        let relations: Vec<&Move> = batch.iter().map(|candidate| candidate.relations).collect();
        walk.sieve = Sieve::new(&layers.diagram, &relations, &walk.queues, &walk.meter)?;
        let mut bits = (0..BATCH).map(Mask::only);
        for group in batch.chunk_by(|one, other| one.first_level() == other.first_level()) {
            frontier.descend_to(group[0].first_level(), &walk.meter)?;
            walk.begin_group();
            let prepare = |(candidate, bit): (&Candidate<'a>, Mask)| Prepared {
                position: candidate.position,
                tail: walk.tail_of(candidate.relations),
                bit,
            };
            let group: Vec<Prepared> = group.iter().zip(&mut bits).map(prepare).collect();
            if let Some(escape) = frontier.find_escape(&group, &mut walk)? {
                return Ok(Some(frontier.first_escape(escape, &group, &mut walk)));
            }
        }
    }
    Ok(None)
}

/// A move, as the walk and the sieve know it.
struct Prepared {
    position: usize,
    tail: TailId,
    bit: Mask,
}

/// What remains of an inclusion for some values of the earlier cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Remainder {
    /// The first level that either set tests. Remainders are ordered by it.
    level: Level,
    from: Vertex,
    into: Vertex,
}

struct Frontier<'a> {
    layers: &'a Layers<'a>,
    /// Each remainder, with the first layer that it comes from.
    remainders: BTreeMap<Remainder, usize>,
    /// No remainder tests a level before this.
    level: Level,
}

impl Frontier<'_> {
    fn insert(&mut self, from: Vertex, into: Vertex, layer: usize) {
        let diagram = &self.layers.diagram;
        let level = diagram.level(from).min(diagram.level(into));
        let first_layer = self.remainders.entry(Remainder { level, from, into }).or_insert(layer);
        *first_layer = layer.min(*first_layer);
    }

    /// Replaces each remainder that tests a cell before `level` by one for each value of that cell.
    fn descend_to(&mut self, level: Level, meter: &Meter) -> Result {
        let layers = self.layers;
        self.level = level;
        while let Some(first) = self.remainders.first_entry()
            && first.key().level < level
        {
            let (Remainder { level: tested, from, into }, layer) = first.remove_entry();
            let edges: &[Edge] = &layers.diagram.edges_at(from, tested);
            for edge in edges {
                self.insert(edge.child, layers.target(into, tested, edge.value), layer);
            }
            meter.spend(costs::descent_work(edges.len()))?;
            meter.borrow(costs::table_bytes(self.remainders.len()))?;
        }
        Ok(())
    }

    /// Asks each move of `group`, which begin at the frontier's level, about each remainder that
    /// may enable it.
    fn find_escape(&self, group: &[Prepared], walk: &mut Walk) -> Result<Option<Escape>> {
        walk.meter.spend(costs::frontier_work(self.remainders.len()))?;
        let whole_group = group.iter().fold(Mask::NONE, |mask, prepared| mask | prepared.bit);
        for (&Remainder { from, into, .. }, &layer) in &self.remainders {
            let may_be_enabled = walk.sieve.at(from, self.level);
            if !may_be_enabled.meets(whole_group) {
                continue;
            }
            for &Prepared { position, tail, bit } in group {
                if may_be_enabled.meets(bit) && !walk.move_leads(from, into, tail, bit)? {
                    return Ok(Some(Escape { layer, position }));
                }
            }
        }
        Ok(None)
    }

    /// The escape of the first move of `group` that has one, given that of any. The argument is
    /// already rejected, and this only chooses which move to name, so a limit just ends the search.
    fn first_escape(&self, mut escape: Escape, group: &[Prepared], walk: &mut Walk) -> Escape {
        loop {
            let earlier = group.partition_point(|prepared| prepared.position < escape.position);
            walk.forget();
            match self.find_escape(&group[..earlier], walk) {
                Ok(Some(earlier_escape)) => escape = earlier_escape,
                Ok(None) | Err(_) => return escape,
            }
        }
    }
}
