//! `corpus/paxos.mph`. Proposers are the first nodes. A vote is 0 for none, or else
//! 4 * ballot + value, which keeps the order of votes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::Settings;
use crate::cluster::{Protocol, is_majority};
use crate::network::Message;
use crate::symmetry::{Renaming, pack};

const PREPARE: u8 = 0;
const PROMISE: u8 = 1;
const ACCEPT: u8 = 2;
const ACCEPTED: u8 = 3;

const IDLE: u8 = 0;
const PREPARING: u8 = 1;
const ACCEPTING: u8 = 2;

pub struct Paxos {
    proposers: u8,
    acceptors: u8,
    rounds: u8,
    durable_promise: bool,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Proposer {
    round: u8,
    /// The value's bit.
    decided: u8,
    phase: u8,
    /// The best vote while preparing, the value while accepting.
    held: u8,
    replies: u8,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Acceptor {
    promised: u8,
    vote: u8,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Nodes {
    proposers: [Proposer; 3],
    acceptors: [Acceptor; 5],
}

impl Proposer {
    fn enter(&mut self, phase: u8, held: u8) {
        (self.phase, self.held, self.replies) = (phase, held, 0);
    }
}

impl Paxos {
    fn ballot(&self, proposer: &Proposer, node: u8) -> u8 {
        (proposer.round - 1) * self.proposers + node + 1
    }

    fn broadcast(&self, kind: u8, from: u8, body: [u8; 2], send: &mut impl FnMut(Message)) {
        for to in self.proposers..self.size() {
            send(Message::new(kind, from, to, body.map(u16::from)));
        }
    }
}

impl Protocol for Paxos {
    type Nodes = Nodes;
    type Action = ();

    fn new(settings: &Settings) -> Self {
        let proposers: u8 = settings.at_most("PROPOSERS", 3);
        Self {
            proposers,
            acceptors: settings.at_most("ACCEPTORS", 5),
            rounds: settings.at_most("ROUNDS", 7 / proposers),
            durable_promise: settings.get("DURABLE_PROMISE") != 0,
        }
    }

    fn size(&self) -> u8 {
        self.proposers + self.acceptors
    }

    fn actions(&self, nodes: &Nodes, node: u8, offer: &mut impl FnMut(())) {
        let may_propose = |me: Proposer| me.round < self.rounds && me.decided == 0;
        if node < self.proposers && may_propose(nodes.proposers[usize::from(node)]) {
            offer(());
        }
    }

    fn act(&self, nodes: &mut Nodes, node: u8, (): (), send: &mut impl FnMut(Message)) {
        let me = &mut nodes.proposers[usize::from(node)];
        me.round += 1;
        me.enter(PREPARING, 0);
        self.broadcast(PREPARE, node, [self.ballot(me, node), 0], send);
    }

    fn receive(&self, nodes: &mut Nodes, message: Message, send: &mut impl FnMut(Message)) {
        let (from, to, [ballot]) = (message.from(), message.to(), message.arguments());
        let carried: u8 = message.rest(1) as u8;
        if to >= self.proposers {
            let me = &mut nodes.acceptors[usize::from(to - self.proposers)];
            if message.kind() == PREPARE && ballot > me.promised {
                me.promised = ballot;
                send(Message::new(PROMISE, to, from, [ballot.into(), me.vote.into()]));
            } else if message.kind() == ACCEPT && ballot >= me.promised {
                (me.promised, me.vote) = (ballot, 4 * ballot + carried);
                send(Message::new(ACCEPTED, to, from, [ballot.into()]));
            }
            return;
        }
        let me = &mut nodes.proposers[usize::from(to)];
        let awaited: u8 = if message.kind() == PROMISE { PREPARING } else { ACCEPTING };
        if me.phase != awaited || ballot != self.ballot(me, to) {
            return;
        }
        me.held = me.held.max(carried);
        me.replies |= 1 << from;
        if !is_majority(me.replies, self.acceptors) {
            return;
        }
        if me.phase == PREPARING {
            me.enter(ACCEPTING, if me.held == 0 { to } else { me.held % 4 });
            self.broadcast(ACCEPT, to, [ballot, me.held], send);
        } else {
            me.decided = 1 << me.held;
            me.enter(IDLE, 0);
        }
    }

    fn crash(&self, nodes: &mut Nodes, node: u8) {
        if node < self.proposers {
            nodes.proposers[usize::from(node)].enter(IDLE, 0);
        }
    }

    fn restart(&self, nodes: &mut Nodes, node: u8, _: &mut impl FnMut(Message)) {
        if node >= self.proposers && !self.durable_promise {
            let me = &mut nodes.acceptors[usize::from(node - self.proposers)];
            me.promised = me.vote / 4;
        }
    }

    fn is_safe(&self, nodes: &Nodes, _: u8) -> bool {
        nodes.proposers.iter().fold(0, |all, proposer| all | proposer.decided).count_ones() <= 1
    }

    /// Proposers differ in their ballots.
    fn interchangeable(&self) -> Range<u8> {
        self.proposers..self.size()
    }

    fn key(nodes: &Nodes, node: u8, acceptors: &Range<u8>) -> u64 {
        let me: Acceptor = nodes.acceptors[usize::from(node - acceptors.start)];
        let heard: u64 = pack(nodes.proposers.map(|proposer| proposer.replies >> node & 1));
        heard << 16 | pack([me.promised, me.vote])
    }

    fn rename(nodes: &mut Nodes, renaming: &Renaming, acceptors: &Range<u8>) {
        renaming.items(&mut nodes.acceptors, acceptors.start);
        for proposer in &mut nodes.proposers {
            proposer.replies = renaming.set(proposer.replies);
        }
    }
}
