//! Sets of states that the checker builds, in the form of a [`Diagram`]'s.
//!
//! Each operation is one recursion over the cells, and none is repeated up to a fixed point. No vertex
//! is stored twice, so two sets are equal just if their numbers are.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use murphy_formats::ids::Id;
use murphy_formats::{Result, define_id};

use super::super::costs;
use crate::Limits;
use crate::base::id_vec::IdVec;
use crate::base::intern::{Map, Numbering, Set};
use crate::base::meter::Meter;
use crate::cells::relation::{Constraint, Level, Move, Queues, Relation};
use crate::cells::system::CellValues;
use crate::rules::sets::diagram::{Diagram, EMPTY, Edge, TERMINAL, Vertex};

/// The level of the two constants, after every cell's.
const BOTTOM: Level = Level(u32::MAX);
/// The memo is emptied at this size, which only costs time.
const MEMO_ENTRIES: usize = 3 << 20;

/// Is told of work as it is done, and may end it.
pub type Pace<'a> = &'a dyn Fn(usize) -> Result;

/// What an image holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// The states that the moves lead to.
    After,
    /// The states in which one of them is enabled.
    Enabled,
}

define_id! {
    /// The number of what remains of a move from some level on. Number 0 has no relation left.
    pub struct TailId;
}

#[derive(PartialEq, Eq, Hash)]
struct Link {
    constraint: Constraint,
    reading: Reading,
    rest: TailId,
}

/// Some moves that touch nothing before one level.
pub struct Group {
    /// That level.
    pub level: Level,
    /// The moves.
    pub tails: Vec<TailId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Union,
    Intersection,
    Difference,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Query {
    Combine(Operation, Vertex, Vertex),
    Fire(Vertex, TailId),
}

/// A store of sets.
pub struct Algebra<'a> {
    /// Is told of all its work.
    pub pace: Pace<'a>,
    pub(super) memory: Meter,
    queues: Queues,
    vertices: Numbering<Vertex, (Level, Rc<[Edge]>)>,
    tails: Numbering<TailId, Option<Rc<Link>>>,
    memo: Map<Query, Vertex>,
}

/// Vertices.
impl<'a> Algebra<'a> {
    pub(super) fn new(queues: Queues, limits: &Limits, pace: Pace<'a>) -> Self {
        let (mut vertices, mut tails) = (Numbering::default(), Numbering::default());
        // The edges of the constants are never followed, and only tell them apart.
        for child in [EMPTY, TERMINAL] {
            vertices.number((BOTTOM, Rc::from([Edge { value: 0, child }])));
        }
        tails.number(None);
        Self { pace, queues, memory: Meter::new(limits), vertices, tails, memo: Map::default() }
    }

    /// How many vertices there are.
    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    /// The level that `set` tests.
    #[inline]
    pub fn level(&self, set: Vertex) -> Level {
        self.vertices[set].0
    }

    /// The edges of a set that is no constant.
    #[inline]
    pub fn edges(&self, set: Vertex) -> &[Edge] {
        &self.vertices[set].1
    }

    /// The edges of `set` for the cell at `level`, which is no later than its own.
    #[inline]
    pub fn edges_at(&self, set: Vertex, level: Level) -> Rc<[Edge]> {
        let (own, edges) = &self.vertices[set];
        if *own == level { Rc::clone(edges) } else { Rc::new([Edge { value: 0, child: set }]) }
    }

    /// What remains of `set` where the cell at `level`, which is no later than its own, has `value`.
    #[inline]
    pub fn child(&self, set: Vertex, level: Level, value: u32) -> Vertex {
        if self.level(set) != level {
            return if value == 0 { set } else { EMPTY };
        }
        let edges = self.edges(set);
        edges.binary_search_by_key(&value, |edge| edge.value).map_or(EMPTY, |at| edges[at].child)
    }

    /// The set with these edges, whose values ascend and whose children test later levels.
    pub fn vertex(&mut self, level: Level, mut edges: Vec<Edge>) -> Result<Vertex> {
        (self.pace)(costs::vertex_work(edges.len()))?;
        edges.retain(|edge| edge.child != EMPTY);
        match edges[..] {
            [] => Ok(EMPTY),
            [Edge { value: 0, child }] => Ok(child),
            _ => {
                let (known, bytes) = (self.vertices.len(), costs::vertex_bytes(edges.len()));
                let vertex = self.vertices.number((level, edges.into()));
                self.memory.hold(if vertex.index() < known { 0 } else { bytes })?;
                Ok(vertex)
            }
        }
    }

    /// The sets of `diagram`.
    pub(super) fn import(&mut self, diagram: &Diagram) -> Result<Vec<Vertex>> {
        let mut ours: IdVec<Vertex, Vertex> = vec![EMPTY, TERMINAL].into();
        for theirs in diagram.inner_vertices() {
            let edges = diagram.edges(theirs).iter();
            let edges = edges.map(|&Edge { value, child }| Edge { value, child: ours[child] });
            let vertex = self.vertex(diagram.level(theirs), edges.collect())?;
            ours.push(vertex);
        }
        Ok(diagram.roots.iter().map(|&root| ours[root]).collect())
    }

    /// The set of one state.
    pub(super) fn singleton(&mut self, state: &CellValues) -> Result<Vertex> {
        let above = |child, level| self.vertex(level, vec![Edge { value: state[level], child }]);
        state.ids().rev().try_fold(TERMINAL, above)
    }

    /// For each of so many cells, 0 and the values that it has in some state of `set`.
    pub(super) fn values(&self, set: Vertex, cells: usize) -> Result<IdVec<Level, BTreeSet<u32>>> {
        (self.pace)(cells)?;
        let mut values: IdVec<Level, BTreeSet<u32>> = vec![BTreeSet::from([0]); cells].into();
        let mut seen: Set<Vertex> = Set::from_iter([EMPTY, TERMINAL]);
        let mut waiting = vec![set];
        while let Some(vertex) = waiting.pop() {
            if seen.insert(vertex) {
                let edges = self.edges(vertex);
                (self.pace)(costs::vertex_work(edges.len()))?;
                values[self.level(vertex)].extend(edges.iter().map(|edge| edge.value));
                waiting.extend(edges.iter().map(|edge| edge.child));
            }
        }
        Ok(values)
    }

    fn remember(&mut self, query: Query, result: Vertex) -> Vertex {
        if self.memo.len() >= MEMO_ENTRIES {
            self.memo.clear();
        }
        self.memo.insert(query, result);
        result
    }
}

/// Two sets.
impl Algebra<'_> {
    /// The states in either.
    pub fn union(&mut self, one: Vertex, other: Vertex) -> Result<Vertex> {
        self.combine(Operation::Union, one, other)
    }

    /// The states in both.
    pub fn intersection(&mut self, one: Vertex, other: Vertex) -> Result<Vertex> {
        self.combine(Operation::Intersection, one, other)
    }

    /// The states of `one` that `other` lacks.
    pub fn difference(&mut self, one: Vertex, other: Vertex) -> Result<Vertex> {
        self.combine(Operation::Difference, one, other)
    }

    #[inline]
    fn combine(&mut self, operation: Operation, one: Vertex, other: Vertex) -> Result<Vertex> {
        if one != EMPTY && other != EMPTY && one != other {
            return self.merge(operation, one, other);
        }
        Ok(match operation {
            // `EMPTY` has the least number.
            Operation::Union => one.max(other),
            Operation::Intersection => one.min(other),
            Operation::Difference if one == other => EMPTY,
            Operation::Difference => one,
        })
    }

    fn merge(&mut self, operation: Operation, one: Vertex, other: Vertex) -> Result<Vertex> {
        let query = Query::Combine(operation, one, other);
        if let Some(&known) = self.memo.get(&query) {
            return Ok(known);
        }
        let level = self.level(one).min(self.level(other));
        let (ones, others) = (self.edges_at(one, level), self.edges_at(other, level));
        let mut edges = Vec::with_capacity(ones.len().max(others.len()));
        let mut unread = [ones.iter().peekable(), others.iter().peekable()];
        while let Some(value) = unread.iter_mut().filter_map(|it| Some(it.peek()?.value)).min() {
            let [left, right] = unread.each_mut().map(|edges| {
                edges.next_if(|edge| edge.value == value).map_or(EMPTY, |edge| edge.child)
            });
            edges.push(Edge { value, child: self.combine(operation, left, right)? });
        }
        let result = self.vertex(level, edges)?;
        Ok(self.remember(query, result))
    }
}

/// Moves.
impl Algebra<'_> {
    /// `moves` by their first levels, which ascend.
    pub fn groups(&mut self, moves: &[&Move], reading: Reading) -> Result<Vec<Group>> {
        let mut groups: BTreeMap<Level, Vec<TailId>> = BTreeMap::new();
        for relations in moves {
            (self.pace)(costs::move_work(relations))?;
            let (known, mut rest) = (self.tails.len(), TailId(0));
            for constraint in relations.iter().rev().cloned() {
                rest = self.tails.number(Some(Rc::new(Link { constraint, reading, rest })));
            }
            self.memory.hold(if rest.index() < known {
                0
            } else {
                costs::move_bytes(relations)
            })?;
            groups.entry(relations.first().map_or(Level(0), |it| it.level)).or_default().push(rest);
        }
        Ok(groups.into_iter().map(|(level, tails)| Group { level, tails }).collect())
    }

    /// The image of `set` under all of `moves`.
    pub fn image(&mut self, set: Vertex, moves: &[&Move], reading: Reading) -> Result<Vertex> {
        let groups = self.groups(moves, reading)?;
        self.fire_groups(set, &groups, &mut Map::default())
    }

    /// `done` has the earlier results, each by its set and its number of groups.
    fn fire_groups(
        &mut self,
        set: Vertex,
        groups: &[Group],
        done: &mut Map<(Vertex, usize), Vertex>,
    ) -> Result<Vertex> {
        let Some((first, later)) = groups.split_first() else { return Ok(EMPTY) };
        if let Some(&known) = done.get(&(set, groups.len())) {
            return Ok(known);
        }
        let mut image;
        if self.level(set) < first.level {
            let mut edges = self.edges(set).to_vec();
            for edge in &mut edges {
                edge.child = self.fire_groups(edge.child, groups, done)?;
            }
            image = self.vertex(self.level(set), edges)?;
        } else {
            (self.pace)(first.tails.len())?;
            image = self.fire_groups(set, later, done)?;
            for &tail in &first.tails {
                let more = self.fire(set, tail)?;
                image = self.union(image, more)?;
            }
        }
        done.insert((set, groups.len()), image);
        self.memory.borrow(costs::table_bytes(done.len()))?;
        Ok(image)
    }

    /// The image of `set` under one tail.
    pub fn fire(&mut self, set: Vertex, tail: TailId) -> Result<Vertex> {
        let Some(link) = self.tails[tail].clone().filter(|_| set != EMPTY) else { return Ok(set) };
        let query = Query::Fire(set, tail);
        if let Some(&known) = self.memo.get(&query) {
            return Ok(known);
        }
        let level = self.level(set).min(link.constraint.level);
        let (mut edges, rest) = if level < link.constraint.level {
            (self.edges(set).to_vec(), tail)
        } else {
            (self.follow(set, &link)?, link.rest)
        };
        let mut joined: Vec<Edge> = Vec::with_capacity(edges.len());
        edges.sort_by_key(|edge| edge.value);
        for Edge { value, child } in edges {
            let child = self.fire(child, rest)?;
            match joined.last_mut() {
                Some(last) if last.value == value => last.child = self.union(last.child, child)?,
                Some(_) | None => joined.push(Edge { value, child }),
            }
        }
        let result = self.vertex(level, joined)?;
        Ok(self.remember(query, result))
    }

    /// The edges of `set` that the first relation of a tail admits, with the values that it gives them.
    fn follow(&mut self, set: Vertex, link: &Link) -> Result<Vec<Edge>> {
        let Constraint { level, ref relation } = link.constraint;
        let edge = |value, next, child| match link.reading {
            Reading::After => Edge { value: next, child },
            Reading::Enabled => Edge { value, child },
        };
        let edges = self.edges_at(set, level);
        if let Relation::Pairs(pairs) = relation
            && pairs.len() < edges.len()
        {
            (self.pace)(pairs.len())?;
            let child = |value| self.child(set, level, value);
            return Ok(pairs.iter().map(|it| edge(it.value, it.next, child(it.value))).collect());
        }
        let (mut followed, mut images) = (Vec::new(), Vec::new());
        for &Edge { value, child } in edges.iter() {
            self.next_values(relation, value, &mut images)?;
            followed.extend(images.drain(..).map(|next| edge(value, next, child)));
        }
        (self.pace)(followed.len().saturating_sub(edges.len()))?;
        Ok(followed)
    }

    /// [`Relation::image`], whose work on queues is told to the pace.
    pub(super) fn next_values(
        &mut self,
        relation: &Relation,
        value: u32,
        next: &mut Vec<u32>,
    ) -> Result {
        let before = self.memory.work();
        relation.charged_image(value, &mut self.queues, next, &self.memory)?;
        (self.pace)(self.memory.work().saturating_sub(before) as usize)
    }
}
