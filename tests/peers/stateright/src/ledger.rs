//! `corpus/ledger.mph`. A transfer is named by its place in `REQUESTS`. Balances follow from the
//! credits and the applied transfers, so they are computed rather than stored. Only replica 0 ever
//! has replies, timers or committed transfers.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::cluster::{Protocol, is_majority};
use crate::network::Message;
use crate::symmetry::{Renaming, pack};
use crate::{Settings, UNLIMITED};

const BEGIN_TRANSFER: u8 = 0;
const PREPARE: u8 = 1;
const PREPARED: u8 = 2;
const COMMIT: u8 = 3;
const ABORT: u8 = 4;
const ACKNOWLEDGE: u8 = 5;

const UNKNOWN: u8 = 0;
const RESERVED: u8 = 1;
const APPLIED: u8 = 2;
const REJECTED: u8 = 3;

const OPENING: i32 = 125_000;
/// The payer, the payee and the amount.
const REQUESTS: [(usize, usize, i32); 3] = [(0, 1, 40), (0, 2, 124_990), (1, 3, 500)];

pub struct Ledger {
    replicas: u8,
    transfers: u8,
    timers: u8,
    atomic_apply: bool,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Replica {
    status: [u8; 3],
    credits: [u8; 3],
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Nodes {
    replicas: [Replica; 5],
    replies: [u8; 3],
    committed: u8,
    armed: u8,
    timers: u8,
}

impl Replica {
    /// The balances of the four accounts that the transfers touch.
    fn balances(&self) -> [i32; 4] {
        let mut balances: [i32; 4] = [OPENING; 4];
        for (id, (payer, payee, amount)) in REQUESTS.into_iter().enumerate() {
            balances[payee] += i32::from(self.credits[id]) * amount;
            balances[payer] -= i32::from(self.status[id] == APPLIED) * amount;
        }
        balances
    }

    fn reserve(&mut self, id: usize) {
        let (payer, _, amount) = REQUESTS[id];
        let held = (0..3).filter(|&id| self.status[id] == RESERVED && REQUESTS[id].0 == payer);
        let reserved: i32 = held.map(|id| REQUESTS[id].2).sum();
        if self.status[id] == UNKNOWN && self.balances()[payer] - reserved >= amount {
            self.status[id] = RESERVED;
        }
    }
}

impl Nodes {
    fn undecided(&self, id: usize) -> bool {
        self.replicas[0].status[id] == RESERVED && self.committed & 1 << id == 0
    }
}

impl Ledger {
    /// Sends from replica 0 to every replica outside the mask `except`.
    fn broadcast(&self, kind: u8, id: usize, except: u8, send: &mut impl FnMut(Message)) {
        for to in (0..self.replicas).filter(|to| except & 1 << to == 0) {
            send(Message::new(kind, 0, to, [id as u16]));
        }
    }
}

impl Protocol for Ledger {
    type Nodes = Nodes;
    /// The transfer whose `Retry` fires.
    type Action = u8;

    fn new(settings: &Settings) -> Self {
        Self {
            replicas: settings.at_most("REPLICAS", 5),
            transfers: settings.at_most("TRANSFERS", 3),
            timers: settings.get("timers"),
            atomic_apply: settings.get("ATOMIC_APPLY") != 0,
        }
    }

    fn size(&self) -> u8 {
        self.replicas
    }

    fn start(&self, _: &mut Nodes, send: &mut impl FnMut(Message)) {
        (0..self.transfers).for_each(|id| send(Message::new(BEGIN_TRANSFER, 0, 0, [id.into()])));
    }

    fn actions(&self, nodes: &Nodes, node: u8, offer: &mut impl FnMut(u8)) {
        if node == 0 && nodes.timers < self.timers {
            (0..self.transfers).filter(|id| nodes.armed & 1 << id != 0).for_each(offer);
        }
    }

    fn act(&self, nodes: &mut Nodes, _: u8, id: u8, send: &mut impl FnMut(Message)) {
        let id = usize::from(id);
        nodes.timers += u8::from(self.timers != UNLIMITED);
        if nodes.undecided(id) {
            nodes.replicas[0].status[id] = REJECTED;
            nodes.replies[id] = 0;
            self.broadcast(ABORT, id, 1, send);
        } else if nodes.replies[id].count_ones() < self.replicas.into() {
            return self.broadcast(COMMIT, id, nodes.replies[id], send);
        }
        nodes.armed &= !(1 << id);
    }

    fn receive(&self, nodes: &mut Nodes, message: Message, send: &mut impl FnMut(Message)) {
        let (from, to, id) = (message.from(), message.to(), usize::from(message.rest(0)));
        let undecided: bool = nodes.undecided(id);
        let me = &mut nodes.replicas[usize::from(to)];
        match (message.kind(), me.status[id]) {
            (BEGIN_TRANSFER, UNKNOWN) => {
                me.reserve(id);
                if me.status[id] == RESERVED {
                    nodes.replies[id] = 1;
                    nodes.armed |= 1 << id;
                    self.broadcast(PREPARE, id, 1, send);
                } else {
                    me.status[id] = REJECTED;
                }
            }
            (PREPARE, _) => {
                me.reserve(id);
                if me.status[id] == RESERVED {
                    send(Message::new(PREPARED, to, from, [id as u16]));
                }
            }
            (PREPARED, _) if undecided => {
                nodes.replies[id] |= 1 << from;
                if is_majority(nodes.replies[id], self.replicas) {
                    nodes.committed |= 1 << id;
                    nodes.replies[id] = 0;
                    self.broadcast(COMMIT, id, 0, send);
                }
            }
            (COMMIT, status @ (RESERVED | APPLIED)) => {
                me.credits[id] += u8::from(status == RESERVED);
                me.status[id] = APPLIED;
                send(Message::new(ACKNOWLEDGE, to, from, [id as u16]));
            }
            (ABORT, status) if status != APPLIED => me.status[id] = REJECTED,
            (ACKNOWLEDGE, _) if nodes.committed & 1 << id != 0 => nodes.replies[id] |= 1 << from,
            _ => {}
        }
    }

    fn meets_crash_point(&self, nodes: &Nodes, message: Message) -> bool {
        let (to, id) = (usize::from(message.to()), usize::from(message.rest(0)));
        !self.atomic_apply && message.kind() == COMMIT && nodes.replicas[to].status[id] == RESERVED
    }

    fn receive_in_part(&self, nodes: &mut Nodes, message: Message) {
        nodes.replicas[usize::from(message.to())].credits[usize::from(message.rest(0))] += 1;
    }

    fn crash(&self, nodes: &mut Nodes, node: u8) {
        if node == 0 {
            (nodes.replies, nodes.armed) = ([0; 3], 0);
        }
    }

    fn restart(&self, nodes: &mut Nodes, node: u8, _: &mut impl FnMut(Message)) {
        if node == 0 {
            let undecided: u8 = (0..3).map(|id| u8::from(nodes.undecided(id)) << id).sum();
            nodes.armed = nodes.committed | undecided;
        }
    }

    fn is_safe(&self, nodes: &Nodes, down: u8) -> bool {
        (0..self.replicas).filter(|node| down & 1 << node == 0).all(|node| {
            let me: &Replica = &nodes.replicas[usize::from(node)];
            let balances: [i32; 4] = me.balances();
            balances.iter().sum::<i32>() == 4 * OPENING
                && me.credits.iter().all(|&credits| credits <= 1)
                && balances.iter().all(|&balance| balance >= 0)
        })
    }

    /// Replica 0 coordinates.
    fn interchangeable(&self) -> Range<u8> {
        1..self.replicas
    }

    fn key(nodes: &Nodes, node: u8, _: &Range<u8>) -> u64 {
        let me: &Replica = &nodes.replicas[usize::from(node)];
        let heard: u64 = pack(nodes.replies.map(|replies| replies >> node & 1));
        pack(me.status) << 32 | pack(me.credits) << 1 | heard
    }

    fn rename(nodes: &mut Nodes, renaming: &Renaming, _: &Range<u8>) {
        renaming.items(&mut nodes.replicas, 0);
        nodes.replies = nodes.replies.map(|replies| renaming.set(replies));
    }
}
