//! The cell system: a state is a vector of small integers, and a move is one relation for each
//! cell that it touches.
//!
//! Each [`Cell`] is a function of the timeline so far, and each event changes every cell as its
//! move says. Partition and Heal need no move: deleting them from a timeline leaves a legal one, no
//! longer, that ends in the same violation. An argument may relax the system in two ways, each of
//! which still matches every timeline with a path of no more moves:
//!
//! - It ignores cells. That deletes constraints, and never a move or a box. So a FIFO network is
//!   taken as unordered by tracking `Copies` for `Queue`, and as sticky by tracking `Seen`.
//! - It is *lossless*: it leaves out drops, and steps that change no part and send nothing. Then
//!   `Copies` is an upper bound and `Budget` a lower bound, and whatever move is enabled at the true
//!   value is enabled at the bound. That is not so for `Queue` and `Flight`, which are refused, nor
//!   for the test that nothing is in flight, which is left out.

use super::*;
use crate::semantics::cluster::InFlight;

/// The contents of queues, head first. Number 0 is the empty queue.
pub type Queues = Numbering<Vec<u32>>;

/// What a move requires of one cell and does to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// Values with their next values, ascending.
    Pairs(Vec<(u32, u32)>),
    /// A value from the first number to the second has the third added.
    Shift(i64, i64, i64),
    /// A value of at least this becomes 1.
    Mark(u32),
    /// A queue loses this message from its head, and gains these at its tail.
    Pass(Option<u32>, Vec<u32>),
    /// One copy of this message, anywhere in a queue, becomes this many: 0 or 2.
    Replace(u32, usize),
}

/// The relations of a move, ascending by the position of their cells. A box is the same: the states
/// that it forbids are those in which it is enabled.
pub type Move = Vec<(u32, Relation)>;

/// An event that runs no code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A copy of this message is lost.
    Drop(u32),
    /// A copy of this message is added.
    Duplicate(u32),
    /// The clock moves on by this much.
    Advance(u32),
    /// The partition that the prefix left in force ends.
    Heal,
}

const ANY: i64 = i64::MAX;
/// The most messages in a queue that loses or copies one, which takes quadratic time.
const LONGEST_QUEUE: u64 = 4_000;

impl Fault {
    /// The drop and the duplicate of each of `messages`, each advance up to `ticks`, and healing.
    pub fn all(messages: impl IntoIterator<Item = u32>, ticks: u32) -> impl Iterator<Item = Self> {
        let faults = messages.into_iter().flat_map(|at| [Self::Drop(at), Self::Duplicate(at)]);
        faults.chain((1..=ticks).map(Self::Advance)).chain([Self::Heal])
    }
}

impl Relation {
    /// The relation that admits exactly `values`, which are ascending, and changes nothing.
    pub fn among(values: &[u32]) -> Self {
        Self::Pairs(values.iter().map(|&value| (value, value)).collect())
    }

    /// The values that it admits, ascending, if they are listed or few. Of a queue, it gives those
    /// that `queues` numbers.
    pub fn domain(&self, queues: &[Vec<u32>]) -> Option<Vec<usize>> {
        match *self {
            Self::Pairs(ref pairs) => Some(pairs.iter().map(|pair| pair.0 as usize).collect()),
            Self::Shift(low, high @ ..64, _) => Some((low..=high).map(|at| at as usize).collect()),
            Self::Pass(Some(head), _) => {
                Some((0..queues.len()).filter(|&at| queues[at].first() == Some(&head)).collect())
            }
            _ => None,
        }
    }

    /// Whether it takes something from its cell, and so does not admit 0.
    pub fn bars_zero(&self) -> bool {
        use Relation::{Mark, Pass, Replace, Shift};
        matches!(self, Shift(1.., ..) | Mark(1..) | Pass(Some(_), _) | Replace(..))
    }

    /// Pushes the next values of `value` onto `next`. Contents that `queues` lacks get new numbers.
    #[inline]
    pub fn image(&self, value: u32, queues: &mut Queues, next: &mut Vec<u32>) -> Result<()> {
        match self {
            Self::Pairs(pairs) => {
                let from = &pairs[pairs.partition_point(|pair| pair.0 < value)..];
                next.extend(from.iter().take_while(|pair| pair.0 == value).map(|pair| pair.1));
            }
            Self::Shift(low, high, by) if (*low..=*high).contains(&value.into()) => {
                let sum = u32::try_from(i64::from(value) + by);
                next.push(sum.map_err(|_| Error::Limit("a count exceeds 32 bits".into()))?);
            }
            Self::Mark(low) if value >= *low => next.push(1),
            Self::Shift(..) | Self::Mark(_) => {}
            Self::Pass(taken, added) => {
                if let Some(rest) = queues[value].strip_prefix(taken.as_slice()) {
                    next.push(queues.number([rest, added].concat()));
                }
            }
            Self::Replace(message, copies) => {
                let content: Vec<u32> = queues[value].clone();
                within(content.len(), LONGEST_QUEUE, "messages in a queue with faults")?;
                for at in (0..content.len()).filter(|&at| content[at] == *message) {
                    let replaced = [&content[..at], &[*message; 2][..*copies], &content[at + 1..]];
                    next.push(queues.number(replaced.concat()));
                }
            }
        }
        Ok(())
    }
}

/// The cells that an argument tracks.
#[derive(Clone, Debug, Default)]
pub struct System {
    /// Whether drops, and steps that change nothing, are left out.
    pub lossless: bool,
    /// The tracked cells, by position.
    pub cells: Numbering<Cell>,
    /// The values of `Queue` cells.
    pub queues: Queues,
    /// The most moves in the paths that are argued about, unless that is any number.
    pub depth: Option<u64>,
}

impl System {
    /// The system that `head` names, if its relaxation is allowed.
    pub fn new(chart: &Chart, head: &Head, depth: Option<u64>) -> Result<Self> {
        let (network, budgets) = (chart.model.network, chart.model.bounds.budgets.values());
        let (nodes, messages) = (chart.monitors(), chart.messages.items().len() as u32);
        let (mut cells, mut queues) = (Numbering::default(), Queues::default());
        for (position, &cell) in (0..).zip(&head.cells) {
            let allowed = match cell {
                Cell::Part(part) => part <= nodes,
                Cell::Copies(message) => message < messages && network != Network::Persistent,
                Cell::Seen(message) => message < messages,
                Cell::Queue(..) | Cell::Flight if head.lossless => false,
                Cell::Queue(from, to) => network == Network::Fifo && from.max(to) < nodes,
                Cell::Budget(budget) => matches!(budgets.get(usize::from(budget)), Some(Some(_))),
                Cell::Flight => network != Network::Persistent,
                Cell::Events => depth.is_some(),
                Cell::Clock | Cell::Cut => true,
            };
            require!(allowed, "the argument may not track the cell {cell:?}");
            require!(cells.number(cell) == position, "the argument repeats the cell {cell:?}");
        }
        for part in 0..=nodes {
            require!(cells.find(&Cell::Part(part)).is_some(), "the argument ignores part {part}");
        }
        queues.number(Vec::new());
        for (number, content) in (1..).zip(&head.queues) {
            require!(content.iter().all(|&at| at < messages), "a queue holds no such message");
            require!(queues.number(content.clone()) == number, "the argument repeats a queue");
        }
        Ok(Self { lossless: head.lossless, cells, queues, depth })
    }

    /// Whether `cell` is tracked.
    pub fn tracks(&self, cell: Cell) -> bool {
        self.cells.find(&cell).is_some()
    }

    /// Whether `cell` is 0 when nothing is in flight, and is changed by drops and duplicates.
    pub fn counts_messages(cell: Cell) -> bool {
        matches!(cell, Cell::Copies(_) | Cell::Queue(..) | Cell::Flight)
    }

    /// Whether the cell must be 0 in a settled state.
    pub fn is_quiet_at_zero(&self, cell: Cell) -> bool {
        cell == Cell::Cut || (!self.lossless && Self::counts_messages(cell))
    }

    /// The state at the start.
    pub fn initial(&mut self, chart: &Chart) -> Vec<u32> {
        let start = &chart.start;
        let numbers =
            start.flight.iter().filter_map(|InFlight { message, .. }| chart.messages.find(message));
        let sent: Traffic = traffic(chart, numbers);
        let on = |cell: Cell| sent.get(&cell).map_or(&[][..], Vec::as_slice);
        let value = |&cell: &Cell| match cell {
            Cell::Part(_) | Cell::Events => 0,
            Cell::Copies(_) => on(cell).len() as u32,
            Cell::Seen(_) => sent.contains_key(&cell).into(),
            Cell::Queue(..) => self.queues.number(on(cell).to_vec()),
            Cell::Budget(budget) => start.used.values()[usize::from(budget)],
            Cell::Clock => start.now,
            Cell::Flight => start.flight.len() as u32,
            Cell::Cut => start.partition.is_some().into(),
        };
        self.cells.items().iter().map(value).collect()
    }

    /// The move that keeps, of `relations`, those whose cells are tracked.
    pub fn keep(&self, relations: impl IntoIterator<Item = (Cell, Relation)>) -> Move {
        let tracked = |(cell, relation)| Some((self.cells.find(&cell)?, relation));
        let mut kept: Move = relations.into_iter().filter_map(tracked).collect();
        kept.sort_by_key(|&(position, _)| position);
        kept
    }

    /// The same for an event, which `Events` counts.
    pub fn event(&self, relations: impl IntoIterator<Item = (Cell, Relation)>) -> Move {
        let most = self.depth.and_then(|depth| i64::try_from(depth).ok()).unwrap_or(ANY);
        self.keep(relations.into_iter().chain([(Cell::Events, Relation::Shift(0, most - 1, 1))]))
    }

    /// Whether a lossless argument leaves out this step from `state`.
    #[inline]
    pub fn omits(&self, chart: &Chart, state: u32, outcome: Outcome) -> bool {
        let Label { sends, emits, fails, .. } = &chart.labels[outcome.label];
        self.lossless && outcome.next == state && sends.is_empty() && emits.is_none() && !fails
    }

    /// The move of `fault`, unless the bounds or the relaxation leave it out. One that touches no
    /// tracked cell would only make a path longer.
    pub fn fault(&self, chart: &Chart, fault: Fault) -> Option<Move> {
        let replace = |message: u32, budget: Budget, copies: i64| {
            (chart.model.bounds.budgets[budget] != Some(0)).then(|| {
                vec![
                    (Cell::Copies(message), Relation::Shift(1, ANY, copies - 1)),
                    (queue_of(chart, message), Relation::Replace(message, copies as usize)),
                    flight(chart, copies - 1),
                    charge(chart, budget),
                ]
            })
        };
        let relations: Vec<(Cell, Relation)> = match fault {
            Fault::Drop(_) if self.lossless => return None,
            Fault::Drop(message) => replace(message, Budget::Drops, 0)?,
            Fault::Duplicate(message) => replace(message, Budget::Duplicates, 2)?,
            Fault::Advance(ticks) => {
                let last = i64::from(chart.model.bounds.time) - i64::from(ticks);
                vec![(Cell::Clock, Relation::Shift(0, last, ticks.into()))]
            }
            Fault::Heal => vec![(Cell::Cut, Relation::Shift(1, 1, -1))],
        };
        relations.iter().any(|(cell, _)| self.tracks(*cell)).then(|| self.event(relations))
    }
}

/// For some cells, the messages that they count.
type Traffic = BTreeMap<Cell, Vec<u32>>;

/// The cells that may track `message`.
pub fn cells_of(chart: &Chart, message: u32) -> [Cell; 3] {
    [Cell::Copies(message), Cell::Seen(message), queue_of(chart, message)]
}

fn traffic(chart: &Chart, messages: impl Iterator<Item = u32>) -> Traffic {
    let mut traffic = Traffic::new();
    for (cell, message) in messages.flat_map(|at| cells_of(chart, at).map(|cell| (cell, at))) {
        traffic.entry(cell).or_default().push(message);
    }
    traffic
}

/// What a step with `label` requires of, and does to, every cell that is no part's.
pub fn effects(chart: &Chart, label: &Label) -> Vec<(Cell, Relation)> {
    let mut effects: Vec<(Cell, Relation)> = Vec::new();
    for (cell, mut sent) in traffic(chart, label.takes.iter().chain(&label.sends).copied()) {
        let takes = label.takes.filter(|&message| cells_of(chart, message).contains(&cell));
        let taken = i64::from(takes.is_some());
        sent.drain(..taken as usize);
        effects.push(match cell {
            Cell::Copies(_) => (cell, Relation::Shift(taken, ANY, sent.len() as i64 - taken)),
            Cell::Seen(_) => (cell, Relation::Mark(taken as u32)),
            _ => (cell, Relation::Pass(takes, sent)),
        });
    }
    let growth = label.sends.len() as i64 - i64::from(label.takes.is_some());
    effects.extend((growth != 0).then(|| flight(chart, growth)));
    effects.extend(label.charges.map(|budget| charge(chart, budget)));
    effects.extend(label.crashes.then(|| charge(chart, Budget::Crashes)));
    if let Some((first, last)) = label.clock {
        effects.push((Cell::Clock, Relation::Shift(first.into(), last.into(), 0)));
    }
    if label.takes.is_some_and(|message| chart.start.cuts_off(&chart.messages[message])) {
        effects.push((Cell::Cut, Relation::Shift(0, 0, 0)));
    }
    effects
}

/// What a step with `label` requires before it runs. That leaves out the `messages` cap, which does
/// not disable a step that fails.
pub fn guards(chart: &Chart, label: &Label) -> Vec<(Cell, Relation)> {
    effects(chart, &Label { sends: Vec::new(), ..*label })
}

/// The queue that `message` travels in, if the network is FIFO.
pub fn queue_of(chart: &Chart, message: u32) -> Cell {
    Cell::Queue(chart.messages[message].sender.0, chart.messages[message].recipient.0)
}

fn flight(chart: &Chart, growth: i64) -> (Cell, Relation) {
    let cap = chart.model.bounds.messages.filter(|_| growth > 0);
    let most = cap.map_or(ANY, |cap| i64::from(cap) - growth);
    (Cell::Flight, Relation::Shift((-growth).max(0), most, growth))
}

fn charge(chart: &Chart, budget: Budget) -> (Cell, Relation) {
    let bound = chart.model.bounds.budgets[budget].map_or(ANY, i64::from);
    (Cell::Budget(budget as u8), Relation::Shift(0, bound - 1, 1))
}
