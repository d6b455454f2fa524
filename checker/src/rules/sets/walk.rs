//! Whether one move leads from one set only into another, by recursion over the cells.
//!
//! A *tail* is what remains of a move from some level on. The walk asks one [`Query`] after
//! another: does this tail lead from every state of `from` only to states of `into`? It takes the
//! first cell that the tail touches or either set tests, and asks again for each value that the
//! cell has in `from` and each next value that the tail gives it. It builds no diagram.
//!
//! # Why moves may share the memo
//!
//! A query names two vertices and a tail, and no move. Its answer depends on nothing else, since
//! at the earlier levels both sets have only 0 and the tail touches nothing. So a "yes" that was
//! found for one move serves every move with the same tail, if it is a true "yes".
//!
//! That needs an argument, because the walk skips the edges that the sieve closes to *the move being
//! followed*. The sieve closes an edge at some level only if each state along it is refused by one of
//! the move's relations at that level or a later one. All those relations are in the tail. So the
//! tail leads nowhere from those states, whichever move it belongs to, and skipping them leaves the
//! answer true. Two moves with one tail may have different edges closed, but each closed edge is
//! dead for both.
//!
//! A query enters the memo when it is asked. It cannot be asked again before it is answered, since
//! each further query is about later levels. After a "no", the memo must be forgotten.

use std::hash::{Hash, Hasher};

use murphy_formats::ids::Id;
use murphy_formats::{Result, define_id};

use super::costs;
use super::diagram::{EMPTY, Edge, Vertex};
use super::layers::Layers;
use super::sieve::{Mask, Sieve};
use crate::base::intern::{Numbering, Set};
use crate::base::meter::Meter;
use crate::cells::relation::{Level, Move, Pair, Queues, Relation};

/// A table of the memo is emptied between moves once it holds more entries than this.
const MEMO_ENTRIES: usize = 3 << 20;

define_id! {
    /// The number of a tail. Moves that end alike have equal tails.
    pub struct TailId;
}

/// The tail with no relation left, which changes nothing.
const DONE: TailId = TailId(0);

/// The first relation of a tail, and the tail after it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Link<'a> {
    level: Level,
    relation: &'a Relation,
    rest: TailId,
}

/// Does `tail` lead from every state of `from`, which is not empty, only to states of `into`?
#[derive(Clone, Copy, PartialEq, Eq)]
struct Query {
    from: Vertex,
    into: Vertex,
    tail: TailId,
}

/// Hashing queries is most of the rule's work, so the two vertices go in as one word.
impl Hash for Query {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(u64::from(self.from.0) << u32::BITS | u64::from(self.into.0));
        hasher.write_u64(self.tail.0.into());
    }
}

/// The queries that have been asked. Forgetting any of them only costs time.
#[derive(Default)]
struct Memo {
    /// Those about a tail that an earlier group of moves had too, and so later ones are likely to.
    lasting: Set<Query>,
    /// The others, which are forgotten with their group.
    passing: Set<Query>,
    first_new_tail: TailId,
}

impl Memo {
    /// Records a query, and says whether it is new.
    #[inline]
    fn insert(&mut self, query: Query) -> bool {
        let is_old_tail = query.tail < self.first_new_tail;
        let table = if is_old_tail { &mut self.lasting } else { &mut self.passing };
        table.insert(query)
    }

    fn len(&self) -> usize {
        self.lasting.len().saturating_add(self.passing.len())
    }
}

/// What one thread keeps while it follows its moves.
pub struct Walk<'a> {
    layers: &'a Layers<'a>,
    /// The contents that the diagram names, and after them those that moves have led to.
    pub queues: Queues,
    /// The sieve of the current batch of moves.
    pub sieve: Sieve,
    pub meter: Meter,
    /// The first link of each tail. Only [`DONE`] has none.
    tails: Numbering<TailId, Option<Link<'a>>>,
    memo: Memo,
    /// The sieve's bit for the move that is being followed.
    bit: Mask,
    /// A stack of the next values that are being gone through, outermost level first.
    next_values: Vec<u32>,
}

impl<'a> Walk<'a> {
    pub fn new(layers: &'a Layers<'a>) -> Self {
        let mut tails = Numbering::default();
        tails.number(None);
        Self {
            layers,
            queues: layers.queues.clone(),
            sieve: Sieve::default(),
            meter: Meter::new(layers.limits),
            tails,
            memo: Memo::default(),
            bit: Mask::NONE,
            next_values: Vec::new(),
        }
    }

    /// Begins a group of moves, before their tails are numbered.
    pub fn begin_group(&mut self) {
        self.memo.passing = Set::default();
        self.memo.first_new_tail = TailId::at(self.tails.len());
    }

    /// Empties the memo.
    pub fn forget(&mut self) {
        self.memo.lasting.clear();
        self.memo.passing.clear();
    }

    /// The tail that is the whole of a move.
    pub fn tail_of(&mut self, relations: &'a Move) -> TailId {
        let mut rest = DONE;
        for constraint in relations.iter().rev() {
            let link = Link { level: constraint.level, relation: &constraint.relation, rest };
            rest = self.tails.number(Some(link));
        }
        rest
    }

    /// Whether the move with this `tail`, and this `bit` in the sieve, leads from `from` only into
    /// `into`. After a "no", call [`forget`](Self::forget) before asking again.
    pub fn move_leads(
        &mut self,
        from: Vertex,
        into: Vertex,
        tail: TailId,
        bit: Mask,
    ) -> Result<bool> {
        for table in [&mut self.memo.lasting, &mut self.memo.passing] {
            if table.len() > MEMO_ENTRIES {
                table.clear();
            }
        }
        self.bit = bit;
        self.answer(Query { from, into, tail })
    }

    /// Answers a query, unless it is trivial or has been asked before.
    #[inline(always)]
    fn ask(&mut self, query: Query) -> Result<bool> {
        let is_trivial = query.tail == DONE && query.from == query.into;
        if is_trivial || !self.memo.insert(query) {
            return Ok(true);
        }
        self.answer(query)
    }

    /// Answers a query by the values of the first cell that matters to it.
    fn answer(&mut self, query: Query) -> Result<bool> {
        let Query { from, into, tail } = query;
        if tail == DONE && into == EMPTY {
            return Ok(false);
        }
        self.meter.borrow(costs::table_bytes(self.memo.len()))?;
        let diagram = &self.layers.diagram;
        let tested = diagram.level(from).min(diagram.level(into));
        match self.tails[tail] {
            Some(link) if link.level <= tested => self.apply(link, from, into),
            Some(_) | None => self.pass(tested, query),
        }
    }

    /// The tail leaves the cell at `level` alone, so each value must be in both sets.
    #[inline(always)]
    fn pass(&mut self, level: Level, Query { from, into, tail }: Query) -> Result<bool> {
        let layers = self.layers;
        let edges: &[Edge] = &layers.diagram.edges_at(from, level);
        self.meter.spend(costs::query_work(edges.len()))?;
        for &edge in edges {
            if self.is_open(level, edge) {
                let into = layers.target(into, level, edge.value);
                if !self.ask(Query { from: edge.child, into, tail })? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The tail has a relation on the first cell, so each next value must be in `into`.
    #[inline(always)]
    fn apply(&mut self, link: Link, from: Vertex, into: Vertex) -> Result<bool> {
        let (layers, Link { level, relation, rest }) = (self.layers, link);
        let edges: &[Edge] = &layers.diagram.edges_at(from, level);
        if let Relation::Pairs(pairs) = relation
            && pairs.len() < edges.len()
        {
            return self.apply_few(link, pairs, from, into);
        }
        self.meter.spend(costs::query_work(edges.len()))?;
        for &edge in edges {
            if !self.is_open(level, edge) {
                continue;
            }
            let first = self.next_values.len();
            relation.charged_image(
                edge.value,
                &mut self.queues,
                &mut self.next_values,
                &self.meter,
            )?;
            for position in first..self.next_values.len() {
                let into = layers.target(into, level, self.next_values[position]);
                if !self.ask(Query { from: edge.child, into, tail: rest })? {
                    return Ok(false);
                }
            }
            self.next_values.truncate(first);
        }
        Ok(true)
    }

    /// The same as [`apply`](Self::apply), but goes through the relation's few pairs in place of the
    /// edges. A value that `from` lacks gives an edge to the empty set, which is never open.
    #[inline(always)]
    fn apply_few(
        &mut self,
        link: Link,
        pairs: &[Pair],
        from: Vertex,
        into: Vertex,
    ) -> Result<bool> {
        let (layers, level) = (self.layers, link.level);
        self.meter.spend(costs::query_work(pairs.len()))?;
        for &Pair { value, next } in pairs {
            let child = layers.diagram.child(from, level, value);
            if self.is_open(level, Edge { value, child }) {
                let into = layers.target(into, level, next);
                if !self.ask(Query { from: child, into, tail: link.rest })? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether some state along `edge` may enable the move that is being followed.
    #[inline(always)]
    fn is_open(&self, level: Level, edge: Edge) -> bool {
        self.sieve.along(level, edge).meets(self.bit)
    }
}
