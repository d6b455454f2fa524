//! An absence argument about a model, as a certificate stores it: a head, a chart, and the bulk of
//! the evidence, which its rule reads as it goes.

use std::fmt;
use std::ops::Range;

use bincode::{Decode, Encode};

use crate::ids::PartId;
use crate::varint::Reader;
use crate::{Result, codec, define_id, reject};

define_id! {
    /// The number of a message in the chart. All copies of a message share it, so it is not what a
    /// timeline names one copy by.
    #[derive(Encode, Decode)]
    pub struct MessageId;
}

/// One small integer of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Cell {
    /// The number of a node's state or, after the last node, of all the monitors' state.
    Part(PartId),
    /// How many copies of a message are in flight.
    Copies(MessageId),
    /// 1 once a message has been in flight.
    Seen(MessageId),
    /// The number of the contents of a FIFO queue.
    Queue {
        /// The node that adds to its tail.
        sender: PartId,
        /// The node that takes from its head.
        recipient: PartId,
    },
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

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Part(part) => write!(f, "Part({part})"),
            Self::Copies(message) => write!(f, "Copies({message})"),
            Self::Seen(message) => write!(f, "Seen({message})"),
            Self::Queue { sender, recipient } => write!(f, "Queue({sender}, {recipient})"),
            Self::Budget(_) | Self::Clock | Self::Flight | Self::Cut | Self::Events => {
                write!(f, "{self:?}")
            }
        }
    }
}

/// Which rule reads the bulk, and what else it needs.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Rule {
    /// The bulk is a decision diagram, with one set or one for each depth.
    Sets,
    /// The bulk is a tree of refutations.
    Unrolled {
        /// For each cell, how many values the formula gives it.
        sizes: Vec<u32>,
    },
    /// The bulk is a list of elements that covers every reachable state, up to symmetry.
    Cover {
        /// The permutations that generate the symmetries, each as the image of every node.
        generators: Vec<Vec<PartId>>,
    },
    /// The bulk is a list of whole states, each with the times at which it is reached.
    List,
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
    /// The contents of queues, from number 1 on. Number 0 is the empty queue.
    pub queues: Vec<Vec<MessageId>>,
    /// The split trees in preorder: whether each of their nodes is evaluated, or else forbidden.
    pub splits: Vec<bool>,
}

/// The chart entries of some states of one part, each with some stimuli, state by state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryBlock {
    /// A node or the monitors.
    pub part: PartId,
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
    pub chart: Vec<EntryBlock>,
    /// The rule's own evidence.
    pub bulk: &'a [u8],
}

impl<'a> Argument<'a> {
    /// Reads an `Argument` section.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        let head = codec::decode(reader.block()?, "argument")?;
        let chart = read_chart(&mut reader)?;
        Ok(Self { head, chart, bulk: reader.0 })
    }
}

/// Reads the block that holds a chart's entries.
pub fn read_chart(reader: &mut Reader) -> Result<Vec<EntryBlock>> {
    let mut blocks = Reader(reader.block()?);
    let mut chart = Vec::new();
    while !blocks.0.is_empty() {
        let part = PartId(blocks.u32()?);
        let states = read_range(&mut blocks)?;
        let stimuli = read_range(&mut blocks)?;
        chart.push(EntryBlock { part, states, stimuli });
    }
    Ok(chart)
}

/// A first number, and how many follow it.
fn read_range(reader: &mut Reader) -> Result<Range<u32>> {
    let (first, further) = (reader.u32()?, reader.u32()?);
    match first.checked_add(further).and_then(|last| last.checked_add(1)) {
        Some(end) => Ok(first..end),
        None => reject!("a block of the chart's entries exceeds 32 bits"),
    }
}
