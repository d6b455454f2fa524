//! Relations on one cell, and the moves and boxes that are made of them.

use murphy_formats::argument::MessageId;
use murphy_formats::{Error, Result, define_id, within};

use super::costs;
use crate::base::intern::Numbering;
use crate::base::meter::{Meter, total};

define_id! {
    /// The position of a cell among those that an argument tracks.
    pub struct Level;
}

define_id! {
    /// The number of a queue's contents, which is the value of a `Queue` cell.
    pub struct QueueId;
}

/// The contents of queues, head first. Number 0 is the empty queue.
pub type Queues = Numbering<QueueId, Vec<MessageId>>;

/// The upper end of a range that has none.
pub const UNBOUNDED: i64 = i64::MAX;

/// The most messages in a queue that loses or copies one, which takes quadratic time.
const LONGEST_QUEUE: u64 = 4_000;

/// A move: a relation for each cell that it touches, by ascending level. It is *enabled* in a state
/// if each relation admits its cell's value, and it leaves all other cells alone.
pub type Move = Vec<Constraint>;

/// A box of states. It is written as a move, and holds the states in which that move is enabled.
pub type StateBox = Move;

/// A move or a box, with what it stands for, by which a rejection names it.
#[derive(Clone, Debug)]
pub struct Named<Name> {
    /// What it stands for.
    pub name: Name,
    /// The move or the box.
    pub relations: Move,
}

/// The relation that a move has on one tracked cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    /// The cell.
    pub level: Level,
    /// What the move requires of it and does to it.
    pub relation: Relation,
}

/// A value of a cell, and one that it may have next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    /// The value before the move.
    pub value: u32,
    /// The value after it.
    pub next: u32,
}

/// What a move requires of one cell and does to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// Exactly these pairs, which are ascending.
    Pairs(Vec<Pair>),
    /// A count changes.
    Add {
        /// The least value that is admitted. It is never negative.
        least: i64,
        /// The largest value that is admitted.
        most: i64,
        /// What is added.
        amount: i64,
    },
    /// The value becomes 1.
    Mark {
        /// The least value that is admitted.
        least: u32,
    },
    /// A queue loses a message at its head, and gains some at its tail.
    Pass {
        /// The message that must be at the head, if one is taken.
        takes: Option<MessageId>,
        /// The messages that are added, in order.
        sends: Vec<MessageId>,
    },
    /// One copy of a message, anywhere in a queue, is dropped or duplicated.
    Replace {
        /// The message, which must be in the queue.
        message: MessageId,
        /// How many copies take its place: 0 or 2.
        copies: u8,
    },
}

impl Relation {
    /// Admits exactly `values`, which are ascending, and changes nothing.
    pub fn among(values: &[u32]) -> Self {
        Self::Pairs(values.iter().map(|&value| Pair { value, next: value }).collect())
    }

    /// Admits the values from `least` to `most`, and changes nothing.
    pub fn between(least: u32, most: u32) -> Self {
        Self::Add { least: least.into(), most: most.into(), amount: 0 }
    }

    /// Admits only `value`, and keeps it.
    pub fn must_be(value: u32) -> Self {
        Self::between(value, value)
    }

    /// Admits the values below `bound`, and adds 1.
    pub fn count_below(bound: i64) -> Self {
        Self::Add { least: 0, most: bound.strict_sub(1), amount: 1 }
    }

    /// Pushes the next values of `value` onto `next`. There are none if it is not admitted.
    /// Contents that `queues` lacks get new numbers.
    #[inline]
    pub fn image(&self, value: u32, queues: &mut Queues, next: &mut Vec<u32>) -> Result {
        match self {
            Self::Pairs(pairs) => {
                let from_value = &pairs[pairs.partition_point(|pair| pair.value < value)..];
                let of_value = from_value.iter().take_while(|pair| pair.value == value);
                next.extend(of_value.map(|pair| pair.next));
            }
            Self::Add { least, most, amount } => {
                if (*least..=*most).contains(&value.into()) {
                    let sum = u32::try_from(i64::from(value).strict_add(*amount));
                    next.push(sum.map_err(|_| Error::Limit("a count exceeds 32 bits".into()))?);
                }
            }
            Self::Mark { least } => {
                if value >= *least {
                    next.push(1);
                }
            }
            Self::Pass { takes, sends } => {
                if let Some(rest) = queues[QueueId(value)].strip_prefix(takes.as_slice()) {
                    next.push(queues.number([rest, sends].concat()).0);
                }
            }
            Self::Replace { message, copies } => {
                let contents = queues[QueueId(value)].clone();
                within(contents.len(), LONGEST_QUEUE, "messages in a queue with faults")?;
                let replacement = &[*message; 2][..usize::from(*copies)];
                for position in (0..contents.len()).filter(|&at| contents[at] == *message) {
                    let (ahead, from_copy) = contents.split_at(position);
                    next.push(queues.number([ahead, replacement, &from_copy[1..]].concat()).0);
                }
            }
        }
        Ok(())
    }

    /// [`image`](Self::image), charged for the contents of queues that it reads and numbers.
    pub(crate) fn charged_image(
        &self,
        value: u32,
        queues: &mut Queues,
        next: &mut Vec<u32>,
        meter: &Meter,
    ) -> Result {
        let (old_queues, old_next) = (queues.len(), next.len());
        self.image(value, queues, next)?;
        match self {
            Self::Pairs(_) | Self::Add { .. } | Self::Mark { .. } => meter.spend(1),
            Self::Pass { .. } | Self::Replace { .. } => {
                let new = queues.items()[old_queues..].iter();
                meter.hold(total(new.map(|contents| costs::queue_bytes(contents))))?;
                let handled = next[old_next..].iter().chain([&value]);
                meter.spend(total(handled.map(|&id| costs::queue_work(&queues[QueueId(id)]))))
            }
        }
    }
}
