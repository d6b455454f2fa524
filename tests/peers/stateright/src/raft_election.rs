//! `corpus/raft_election.mph` with unlimited timers. The election timer is armed exactly when its
//! server is up and does not lead, so it is not stored.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::Settings;
use crate::cluster::{Protocol, is_majority};
use crate::network::Message;
use crate::symmetry::{Renaming, mix, pack};

const REQUEST_VOTE: u8 = 0;
const VOTE: u8 = 1;

const FOLLOWER: u8 = 0;
const CANDIDATE: u8 = 1;
const LEADER: u8 = 2;

pub struct Election {
    servers: u8,
    terms: u8,
    durable_vote: bool,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Server {
    term: u8,
    /// The chosen server's bit.
    voted_for: u8,
    role: u8,
    votes: u8,
}

type Nodes = [Server; 5];

impl Protocol for Election {
    type Nodes = Nodes;
    type Action = ();

    fn new(settings: &Settings) -> Self {
        Self {
            servers: settings.at_most("SERVERS", 5),
            terms: settings.at_most("TERMS", 7),
            durable_vote: settings.get("DURABLE_VOTE") != 0,
        }
    }

    fn size(&self) -> u8 {
        self.servers
    }

    fn actions(&self, nodes: &Nodes, node: u8, offer: &mut impl FnMut(())) {
        let me: Server = nodes[usize::from(node)];
        if me.role != LEADER && me.term < self.terms {
            offer(());
        }
    }

    fn act(&self, nodes: &mut Nodes, node: u8, (): (), send: &mut impl FnMut(Message)) {
        let me = &mut nodes[usize::from(node)];
        *me = Server { term: me.term + 1, voted_for: 1 << node, role: CANDIDATE, votes: 1 << node };
        for peer in (0..self.servers).filter(|&peer| peer != node) {
            send(Message::new(REQUEST_VOTE, node, peer, [me.term.into()]));
        }
    }

    fn receive(&self, nodes: &mut Nodes, message: Message, send: &mut impl FnMut(Message)) {
        let (from, to, [term]) = (message.from(), message.to(), message.arguments());
        let me = &mut nodes[usize::from(to)];
        if term > me.term {
            *me = Server { term, voted_for: 0, role: FOLLOWER, votes: 0 };
        }
        match message.kind() {
            REQUEST_VOTE if term == me.term && me.voted_for & !(1 << from) == 0 => {
                me.voted_for = 1 << from;
                send(Message::new(VOTE, to, from, [term.into()]));
            }
            VOTE if term == me.term && me.role == CANDIDATE => {
                me.votes |= 1 << from;
                if is_majority(me.votes, self.servers) {
                    (me.role, me.votes) = (LEADER, 0);
                }
            }
            _ => {}
        }
    }

    fn crash(&self, nodes: &mut Nodes, node: u8) {
        let me = &mut nodes[usize::from(node)];
        (me.role, me.votes) = (FOLLOWER, 0);
    }

    fn restart(&self, nodes: &mut Nodes, node: u8, _: &mut impl FnMut(Message)) {
        if !self.durable_vote {
            nodes[usize::from(node)].voted_for = 0;
        }
    }

    fn is_safe(&self, nodes: &Nodes, _: u8) -> bool {
        let mut terms = nodes.iter().filter(|me| me.role == LEADER).map(|me| 1u8 << me.term);
        terms.try_fold(0u8, |led, term| (led & term == 0).then_some(led | term)).is_some()
    }

    fn interchangeable(&self) -> Range<u8> {
        0..self.servers
    }

    fn key(nodes: &Nodes, node: u8, servers: &Range<u8>) -> u64 {
        let view_of = |other: u8| -> u64 {
            let it: &Server = &nodes[usize::from(other)];
            let (chosen, counted) = (it.voted_for >> node & 1, it.votes >> node & 1);
            let ties: u8 =
                u8::from(other == node) << 3 | it.voted_for.min(1) << 2 | chosen << 1 | counted;
            mix(pack([it.term, it.role, ties]))
        };
        servers.clone().map(view_of).fold(0, u64::wrapping_add)
    }

    fn rename(nodes: &mut Nodes, renaming: &Renaming, servers: &Range<u8>) {
        renaming.items(nodes, 0);
        for me in &mut nodes[..servers.len()] {
            me.voted_for = renaming.set(me.voted_for);
            me.votes = renaming.set(me.votes);
        }
    }
}
