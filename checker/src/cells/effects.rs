//! What each event requires of the network, the budgets and the clock, and does to them.
//!
//! This restates the bookkeeping of [`Cluster::apply`](crate::semantics::cluster::Cluster::apply)
//! cell by cell, for every cell that could be tracked. To audit it, check that a cell which has its
//! true value before an enabled event is admitted, and has its true value afterwards.

use std::collections::BTreeMap;

use murphy_formats::argument::{Cell, MessageId};

use super::chart::{Chart, Label};
use super::relation::{Relation, UNBOUNDED};
use crate::semantics::mph::Budget;

/// The relation that an event has on a cell, whether or not that is tracked.
#[derive(Clone, Debug)]
pub struct Effect {
    /// The cell.
    pub cell: Cell,
    /// What the event requires of it and does to it.
    pub relation: Relation,
}

/// An event that runs no code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A copy of this message is lost.
    Drop(MessageId),
    /// A copy of this message is added.
    Duplicate(MessageId),
    /// The clock moves on by this much.
    Advance(u32),
    /// The partition that the prefix left in force ends.
    Heal,
}

impl Fault {
    /// The drop and the duplicate of each of `messages`, each advance up to `ticks`, and healing.
    pub fn all(
        messages: impl IntoIterator<Item = MessageId>,
        ticks: u32,
    ) -> impl Iterator<Item = Self> {
        let of_messages = messages.into_iter().flat_map(|id| [Self::Drop(id), Self::Duplicate(id)]);
        of_messages.chain((1..=ticks).map(Self::Advance)).chain([Self::Heal])
    }

    /// What the fault requires and does, unless its budget rules it out from the start.
    pub fn effects(self, chart: &Chart) -> Option<Vec<Effect>> {
        match self {
            Self::Drop(message) => replace(chart, message, 0, Budget::Drops),
            Self::Duplicate(message) => replace(chart, message, 2, Budget::Duplicates),
            Self::Advance(ticks) => {
                let amount = i64::from(ticks);
                let most = i64::from(chart.model.bounds.time).strict_sub(amount);
                let relation = Relation::Add { least: 0, most, amount };
                Some(vec![Effect { cell: Cell::Clock, relation }])
            }
            Self::Heal if chart.is_cut_for_ever() => None,
            Self::Heal => {
                let relation = Relation::Add { least: 1, most: 1, amount: -1 };
                Some(vec![Effect { cell: Cell::Cut, relation }])
            }
        }
    }
}

/// What a step with `label` requires of, and does to, every cell that is no part's.
pub fn effects(chart: &Chart, label: &Label) -> Vec<Effect> {
    let mut effects = Vec::new();
    let mut by_cell: BTreeMap<Cell, Traffic> = BTreeMap::new();
    if let Some(message) = label.takes {
        for cell in cells_of(chart, message) {
            by_cell.entry(cell).or_default().takes = Some(message);
        }
    }
    for &message in &label.sends {
        for cell in cells_of(chart, message) {
            by_cell.entry(cell).or_default().sends.push(message);
        }
    }
    effects.extend(by_cell.into_iter().map(|(cell, traffic)| traffic.effect_on(cell)));

    let growth = growth(label.takes, &label.sends);
    if growth != 0 {
        effects.push(change_flight(chart, growth));
    }
    if let Some(budget) = label.charges {
        effects.push(charge(chart, budget));
    }
    if label.crashes {
        effects.push(charge(chart, Budget::Crashes));
    }
    if let Some(span) = label.clock {
        let relation = Relation::between(span.first, span.last);
        effects.push(Effect { cell: Cell::Clock, relation });
    }
    if label.takes.is_some_and(|message| chart.start.cuts_off(&chart.messages[message])) {
        effects.push(Effect { cell: Cell::Cut, relation: Relation::must_be(0) });
    }
    effects
}

/// What a step with `label` requires before it runs: its effects as if it sent nothing. That leaves
/// out the `messages` cap, which does not disable a step that fails.
pub fn guards(chart: &Chart, label: &Label) -> Vec<Effect> {
    effects(chart, &Label { sends: Vec::new(), resets: Vec::new(), ..*label })
}

/// The cells that may track `message`.
pub fn cells_of(chart: &Chart, message: MessageId) -> [Cell; 3] {
    [Cell::Copies(message), Cell::Seen(message), queue_of(chart, message)]
}

/// The queue that `message` travels in, if the network is FIFO.
pub fn queue_of(chart: &Chart, message: MessageId) -> Cell {
    let message = &chart.messages[message];
    Cell::Queue { sender: message.sender, recipient: message.recipient }
}

/// The cell that counts how much of `budget` is used.
pub fn budget_cell(budget: Budget) -> Cell {
    Cell::Budget(budget as u8)
}

/// Those of a step's messages that one cell tracks.
#[derive(Default)]
struct Traffic {
    takes: Option<MessageId>,
    sends: Vec<MessageId>,
}

impl Traffic {
    /// The effect on `cell`, which is one of [`cells_of`] these messages.
    fn effect_on(self, cell: Cell) -> Effect {
        let Self { takes, sends } = self;
        let taken = u32::from(takes.is_some());
        let relation = if let Cell::Copies(_) = cell {
            Relation::Add { least: taken.into(), most: UNBOUNDED, amount: growth(takes, &sends) }
        } else if let Cell::Seen(_) = cell {
            Relation::Mark { least: taken }
        } else {
            Relation::Pass { takes, sends }
        };
        Effect { cell, relation }
    }
}

/// How many more messages are sent than taken.
fn growth(takes: Option<MessageId>, sends: &[MessageId]) -> i64 {
    (sends.len() as i64).strict_sub(takes.is_some().into())
}

/// One copy of `message` becomes so many `copies`, unless `budget` is 0.
fn replace(chart: &Chart, message: MessageId, copies: u8, budget: Budget) -> Option<Vec<Effect>> {
    if !chart.model.bounds.allows(budget) {
        return None;
    }
    let amount = i64::from(copies).strict_sub(1);
    let count = Relation::Add { least: 1, most: UNBOUNDED, amount };
    Some(vec![
        Effect { cell: Cell::Copies(message), relation: count },
        Effect { cell: queue_of(chart, message), relation: Relation::Replace { message, copies } },
        change_flight(chart, amount),
        charge(chart, budget),
    ])
}

/// The number in flight changes by `amount`. It stays at least 0 and, if it grows, within the cap.
fn change_flight(chart: &Chart, amount: i64) -> Effect {
    let least = amount.strict_neg().max(0);
    let most = match chart.model.bounds.messages {
        Some(cap) if amount > 0 => i64::from(cap).strict_sub(amount),
        Some(_) | None => UNBOUNDED,
    };
    Effect { cell: Cell::Flight, relation: Relation::Add { least, most, amount } }
}

/// One more of `budget` is used.
fn charge(chart: &Chart, budget: Budget) -> Effect {
    let bound = chart.model.bounds.budgets[budget].map_or(UNBOUNDED, i64::from);
    Effect { cell: budget_cell(budget), relation: Relation::count_below(bound) }
}
