//! What the instances of a progress property come to, evaluated once for each combination of the
//! values that they read.
//!
//! What an evaluation reads next is decided by what it has read so far, so all the evaluations of an
//! instance form a decision tree. **Why it is sound.** A leaf is reached only by a state that agrees
//! with the state of the recorded evaluation in all that this read.

use std::cell::RefCell;

use murphy_formats::Result;
use murphy_formats::ids::Id;

use crate::base::intern::{Map, Numbering};
use crate::cells::chart::{Chart, SlotValueId, StateId};
use crate::cells::costs::most_memo_bytes;
use crate::semantics::mph::{Progress, Read, Truth};

/// A node and its edge, in a hash table that may be half empty.
const NODE_BYTES: usize = 48;

/// An edge of a tree: a fork and the value that was read there, or [`ROOTS`] and an instance.
type Edge = (u32, u32);
const ROOTS: u32 = 0;

#[derive(Clone, Copy)]
enum Node {
    Fork { id: u32, read: Read },
    Leaf(Option<Truth>),
}

/// The evaluations of one property, in the states of one chart.
pub struct Truths<'a> {
    chart: &'a Chart<'a>,
    property: &'a Progress,
    nodes: Map<Edge, Node>,
}

impl<'a> Truths<'a> {
    /// None so far.
    pub fn new(chart: &'a Chart<'a>, property: &'a Progress) -> Self {
        Self { chart, property, nodes: Map::default() }
    }

    /// The truth of an instance in a state with these `parts` and this clock, unless it fails there.
    #[inline]
    pub fn get(&mut self, instance: usize, parts: &[u32], now: u32) -> Result<Option<Truth>> {
        let mut edge: Edge = (ROOTS, u32::at(instance));
        loop {
            self.chart.model.meter.spend(1)?;
            match self.nodes.get(&edge) {
                Some(&Node::Fork { id, read }) => {
                    edge = (id, number_read(self.chart, read, parts, now))
                }
                Some(&Node::Leaf(truth)) => return Ok(truth),
                None => return self.evaluate(instance, parts, now),
            }
        }
    }

    fn evaluate(&mut self, instance: usize, parts: &[u32], now: u32) -> Result<Option<Truth>> {
        let chart = self.chart;
        let reads: RefCell<Numbering<u32, Read>> = RefCell::default();
        let world = |read: Read| {
            reads.borrow_mut().number(read);
            Some(match read {
                Read::Slot { .. } => {
                    chart.values[SlotValueId(number_read(chart, read, parts, now))].clone()
                }
                Read::Clock => now.into(),
            })
        };
        let truth = chart.model.truth(self.property, instance, &world)?.ok();
        // The trees stop growing when they are full, which only costs time.
        let most_nodes = most_memo_bytes(&chart.model.limits) / NODE_BYTES;
        if self.nodes.len().saturating_add(reads.borrow().items().len()) < most_nodes {
            let mut edge: Edge = (ROOTS, u32::at(instance));
            for &read in reads.borrow().items() {
                let new = Node::Fork { id: u32::at(self.nodes.len()).next(), read };
                let Node::Fork { id, .. } = *self.nodes.entry(edge).or_insert(new) else {
                    unreachable!("like evaluations read like slots")
                };
                edge = (id, number_read(chart, read, parts, now));
            }
            self.nodes.insert(edge, Node::Leaf(truth));
        }
        Ok(truth)
    }
}

/// The number of a slot's value, or the clock.
#[inline]
fn number_read(chart: &Chart, read: Read, parts: &[u32], now: u32) -> u32 {
    match read {
        Read::Slot { part, slot } => {
            chart.parts[part].states[StateId(parts[part.index()])][slot.index()].0
        }
        Read::Clock => now,
    }
}
