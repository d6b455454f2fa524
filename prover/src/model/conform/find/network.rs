//! The messages in flight, for a search that keeps many states and decides on faults late.
//!
//! A state's messages are a linked list, newest first, whose tail it shares with earlier states. So
//! a state costs little, however many lost messages have piled up. A message is dropped only when it
//! is in the way, and is duplicated only when a second delivery calls for that.

use std::ops::Range;

use murphy_checker::base::intern::Numbering;
use murphy_checker::semantics::mph::{Bounds, Budget, Message, Network as Kind};
use murphy_formats::argument::MessageId;
use murphy_formats::define_id;
use murphy_formats::ids::{Id as _, PartId};
use rustc_hash::FxHashMap;

use super::fingerprint;

define_id! {
    /// A message by its position among all that a timeline has sent.
    pub struct Serial;
}

/// One message in a list.
#[derive(Clone, Copy)]
pub struct Link {
    pub message: MessageId,
    pub serial: Serial,
    /// Whether it has been delivered, so that to deliver it again takes a duplicate.
    pub is_spent: bool,
    older: Option<u32>,
}

/// The messages of one state.
#[derive(Clone, Copy, Default)]
pub struct Flight {
    newest: Option<u32>,
    /// How many are not spent.
    pub live: u32,
    /// The serial of the next.
    sent: Serial,
    /// The sum of the links' fingerprints.
    sum: u64,
}

/// How a message comes to be delivered more than once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    Never,
    /// It stays as it is, since nothing counts its copies.
    Freely,
    /// It stays, as spent.
    Afterwards,
    /// A copy takes up room under the bound `messages`, so each delivery may leave one or not.
    Beforehand,
}

/// A message that can be delivered.
#[derive(Clone, Copy)]
pub struct Delivery {
    pub link: Link,
    position: usize,
    /// How many messages are before it in its queue, and would be dropped.
    overtaken: usize,
    /// The position of the head of that queue.
    head: usize,
}

pub struct Network {
    pub messages: Numbering<MessageId, Message>,
    links: Vec<Link>,
    pub repeats: Repeats,
    is_fifo: bool,
    /// Whether a message that stays in flight can hold anything up.
    pub can_block: bool,
    /// How many links have been passed, as a measure of work.
    pub passed: std::cell::Cell<u64>,
}

impl Network {
    pub fn new(kind: Kind, bounds: &Bounds) -> Self {
        let is_fifo: bool = kind == Kind::Fifo;
        let is_uncounted = bounds.budgets[Budget::Duplicates].is_none() && bounds.events.is_none();
        let repeats = match kind {
            Kind::Persistent => Repeats::Freely,
            _ if !bounds.allows(Budget::Duplicates) => Repeats::Never,
            _ if bounds.messages.is_some() => Repeats::Beforehand,
            Kind::Unordered if is_uncounted => Repeats::Freely,
            Kind::Unordered | Kind::Fifo => Repeats::Afterwards,
        };
        Self {
            messages: Numbering::default(),
            links: Vec::new(),
            repeats,
            is_fifo,
            can_block: is_fifo || bounds.messages.is_some(),
            passed: 0.into(),
        }
    }

    /// The messages of `flight`, newest first.
    fn list(&self, flight: Flight) -> impl Iterator<Item = Link> {
        let link = |at: Option<u32>| {
            self.passed.set(self.passed.get() + 1);
            at.map(|at| self.links[at.index()])
        };
        std::iter::successors(link(flight.newest), move |newer| link(newer.older))
    }

    fn queue(&self, link: Link) -> (PartId, PartId) {
        let message: &Message = &self.messages[link.message];
        (message.sender, message.recipient)
    }

    /// A number that is the same for flights that can do the same.
    pub fn fingerprint(&self, flight: Flight) -> u64 {
        if !self.is_fifo {
            return flight.sum;
        }
        let mut links: Vec<Link> = self.list(flight).collect();
        links.sort_by_key(|&link| self.queue(link));
        fingerprint(Vec::from_iter(links.iter().map(|link| (link.message, link.is_spent))))
    }

    /// Those deliveries whose `ranks` are given, the likeliest being first, and whether there are more.
    pub fn deliveries(&self, flight: Flight, ranks: Range<usize>) -> (Vec<Delivery>, bool) {
        let plain = |(position, link)| Delivery { link, position, overtaken: 0, head: position };
        let wanted: usize = if self.is_fifo { usize::MAX } else { ranks.end + 1 };
        let mut all: Vec<Delivery> =
            self.list(flight).enumerate().take(wanted).map(plain).collect();
        if self.is_fifo {
            let mut queues: FxHashMap<(PartId, PartId), (usize, usize)> = FxHashMap::default();
            for delivery in all.iter_mut().rev() {
                let known = queues.entry(self.queue(delivery.link));
                let (head, live) = known.or_insert((delivery.position, 0));
                (delivery.head, delivery.overtaken) = (*head, *live);
                *live += usize::from(!delivery.link.is_spent);
            }
            all.sort_by_key(|delivery| delivery.overtaken);
        }
        let has_more: bool = all.len() > ranks.end;
        (all.into_iter().take(ranks.end).skip(ranks.start).collect(), has_more)
    }

    /// Whether a spent message has an equal that can be delivered in its place, at no cost.
    pub fn has_substitute(&self, flight: Flight, spent: Link) -> bool {
        !self.is_fifo && self.list(flight).any(|it| it.message == spent.message && !it.is_spent)
    }

    /// What is left after a delivery. Adds the messages that it overtakes to `dropped`.
    pub fn deliver(
        &mut self,
        flight: Flight,
        delivery: Delivery,
        leaves_copy: bool,
        dropped: &mut Vec<Serial>,
    ) -> Flight {
        if self.repeats == Repeats::Freely {
            return flight;
        }
        let queue = self.queue(delivery.link);
        self.rewrite(flight, delivery.head + 1, |network, position, link| {
            if position < delivery.position || network.queue(link) != queue {
                return Some(link);
            }
            if position > delivery.position {
                dropped.extend((!link.is_spent).then_some(link.serial));
                return None;
            }
            match network.repeats {
                Repeats::Afterwards => Some(Link { is_spent: true, ..link }),
                Repeats::Never | Repeats::Freely | Repeats::Beforehand => {
                    leaves_copy.then_some(link)
                }
            }
        })
    }

    pub fn send(&mut self, mut flight: Flight, message: Message) -> Flight {
        let known: usize = self.messages.len();
        let message: MessageId = self.messages.number(message);
        let is_free: bool = self.repeats == Repeats::Freely;
        // The new one can do all that such an equal can, and the list stays finite without that.
        if message.index() < known
            && (is_free || self.repeats == Repeats::Afterwards)
            && !self.is_fifo
        {
            let is_outdone = |link: Link| link.message == message && (is_free || link.is_spent);
            let found: Option<usize> = self.list(flight).position(is_outdone);
            if let Some(outdone) = found {
                flight =
                    self.rewrite(flight, outdone + 1, |_, at, it| (at < outdone).then_some(it));
            }
        }
        let serial: Serial = flight.sent;
        flight.sent = serial.next();
        self.push(flight, Link { message, serial, is_spent: false, older: None })
    }

    /// The serials in flight, oldest first.
    pub fn oldest(&self, flight: Flight) -> Vec<Serial> {
        let mut serials: Vec<Serial> = self.list(flight).map(|link| link.serial).collect();
        serials.reverse();
        serials
    }

    pub fn without(&mut self, flight: Flight, dropped: &[Serial]) -> Flight {
        self.rewrite(flight, usize::MAX, |_, _, it| (!dropped.contains(&it.serial)).then_some(it))
    }

    /// The flight in which `edit` has replaced or removed each of the `count` newest links.
    fn rewrite(
        &mut self,
        mut flight: Flight,
        count: usize,
        mut edit: impl FnMut(&Self, usize, Link) -> Option<Link>,
    ) -> Flight {
        let newest: Vec<Link> = self.list(flight).take(count).collect();
        for &link in &newest {
            flight.newest = link.older;
            flight.live -= u32::from(!link.is_spent);
            flight.sum = flight.sum.wrapping_sub(weight(link));
        }
        for (position, &link) in newest.iter().enumerate().rev() {
            if let Some(kept) = edit(self, position, link) {
                flight = self.push(flight, kept);
            }
        }
        flight
    }

    fn push(&mut self, flight: Flight, link: Link) -> Flight {
        self.links.push(Link { older: flight.newest, ..link });
        Flight {
            newest: Some(u32::at(self.links.len() - 1)),
            live: flight.live + u32::from(!link.is_spent),
            sum: flight.sum.wrapping_add(weight(link)),
            ..flight
        }
    }

    /// How many links there are, for [`forget_since`](Self::forget_since).
    pub fn mark(&self) -> usize {
        self.links.len()
    }

    /// Frees the links of a state that is not kept.
    pub fn forget_since(&mut self, mark: usize) {
        self.links.truncate(mark);
    }
}

fn weight(link: Link) -> u64 {
    fingerprint((link.message, link.is_spent))
}
