//! All that some moves lead to without leaving a set, by saturation.

use murphy_checker::Error;
use murphy_checker::cells::relation::Move;
use murphy_checker::rules::progress::narrowing::algebra::{Algebra, Group, Reading};
use rustc_hash::FxHashMap;

use crate::search::diagrams::{EMPTY, Edge, Vertex};

/// The states of `bound` that `moves` lead to from `set`, which is a part of it, by way of no others.
pub fn within(
    algebra: &mut Algebra,
    set: Vertex,
    bound: Vertex,
    moves: &[&Move],
) -> Result<Vertex, Error> {
    let groups: Vec<Group> = algebra.groups(moves, Reading::After)?;
    Closure { algebra, done: FxHashMap::default() }.close(set, bound, &groups)
}

struct Closure<'a, 'b> {
    algebra: &'a mut Algebra<'b>,
    /// The results, by the set, the bound and the number of groups.
    done: FxHashMap<(Vertex, Vertex, usize), Vertex>,
}

impl Closure<'_, '_> {
    fn close(&mut self, set: Vertex, bound: Vertex, groups: &[Group]) -> Result<Vertex, Error> {
        if set == EMPTY || set == bound || groups.is_empty() {
            return Ok(set);
        }
        if let Some(&known) = self.done.get(&(set, bound, groups.len())) {
            return Ok(known);
        }
        let level = self.algebra.level(bound);
        let closed: Vertex = if level < groups[0].level {
            let mut edges: Vec<Edge> = self.algebra.edges_at(set, level).to_vec();
            for Edge { value, child } in &mut edges {
                *child = self.close(*child, self.algebra.child(bound, level, *value), groups)?;
            }
            self.algebra.vertex(level, edges)?
        } else {
            self.close_at_top(set, bound, groups)?
        };
        self.done.insert((set, bound, groups.len()), closed);
        self.done.insert((closed, bound, groups.len()), closed);
        Ok(closed)
    }

    /// Fires the first group until that adds nothing, and in between closes under the later ones.
    fn close_at_top(
        &mut self,
        mut set: Vertex,
        bound: Vertex,
        groups: &[Group],
    ) -> Result<Vertex, Error> {
        loop {
            set = self.close(set, bound, &groups[1..])?;
            let before: Vertex = set;
            (self.algebra.pace)(groups[0].tails.len())?;
            for &tail in &groups[0].tails {
                let image: Vertex = self.algebra.fire(set, tail)?;
                let kept: Vertex = self.algebra.intersection(image, bound)?;
                set = self.algebra.union(set, kept)?;
            }
            if set == before || set == bound {
                return Ok(set);
            }
        }
    }
}
