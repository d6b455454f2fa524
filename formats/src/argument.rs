//! An absence argument about a model, as a certificate stores it: a head, a chart, and the bulk of
//! the evidence, which its rule reads as it goes.

use std::ops::Range;

use bincode::{Decode, Encode};

use crate::varint::Reader;
use crate::{Error, Result, codec};

/// One small integer of a state. Messages are named by their numbers in the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Cell {
    /// The number of a node's state or, after the last node, of all the monitors' state.
    Part(u32),
    /// How many copies of a message are in flight.
    Copies(u32),
    /// 1 once a message has been in flight.
    Seen(u32),
    /// The number of the contents of the FIFO queue from a sender to a recipient.
    Queue(u32, u32),
    /// How much is used of the budget at this position.
    Budget(u8),
    /// The clock.
    Clock,
    /// How many messages are in flight.
    Flight,
    /// 1 while the partition that the claim's prefix left in force lasts.
    Cut,
    /// How many moves have been made. It may not pass the depth that the claim needs.
    Events,
}

/// Which rule reads the bulk, and what else it needs.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Rule {
    /// The bulk is a decision diagram, with one set or one for each depth.
    Sets,
    /// The bulk is a tree of refutations, for values below these sizes, one for each cell.
    Unrolled(Vec<u32>),
}

/// Everything but the chart and the bulk.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Head {
    /// The kind of argument.
    pub rule: Rule,
    /// Whether the argument covers every depth, and not only the one that the claim needs.
    pub closed: bool,
    /// Whether drops, and steps that change nothing, are left out.
    pub lossless: bool,
    /// The cells that are tracked, in order. All others are ignored.
    pub cells: Vec<Cell>,
    /// The contents of queues, as message numbers, from number 1 on. Number 0 is the empty queue.
    pub queues: Vec<Vec<u32>>,
    /// The split trees in preorder: whether each of their nodes is evaluated, or else forbidden.
    pub splits: Vec<bool>,
}

/// The chart entries of some states of one part, each with some stimuli, state by state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// A node or the monitors.
    pub part: u32,
    /// The states' numbers.
    pub states: Range<u32>,
    /// The stimuli's numbers.
    pub stimuli: Range<u32>,
}

/// An absence argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument<'a> {
    /// The relaxation and the split trees.
    pub head: Head,
    /// The chart's entries, in the order to run them.
    pub chart: Vec<Run>,
    /// The rule's own evidence.
    pub bulk: &'a [u8],
}

impl<'a> Argument<'a> {
    /// Reads an `Argument` section.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        let head = codec::decode(reader.block()?, "argument")?;
        let mut runs = Reader(reader.block()?);
        let mut chart: Vec<Run> = Vec::new();
        while !runs.0.is_empty() {
            let part = runs.u32()?;
            chart.push(Run { part, states: range(&mut runs)?, stimuli: range(&mut runs)? });
        }
        Ok(Self { head, chart, bulk: reader.0 })
    }
}

/// A first number, and how many follow it.
fn range(reader: &mut Reader) -> Result<Range<u32>> {
    let (first, more) = (reader.u32()?, reader.u32()?);
    let end = u32::try_from(u64::from(first) + u64::from(more) + 1);
    Ok(first..end.map_err(|_| Error::Rejected("a run of the chart exceeds 32 bits".into()))?)
}
