//! `corpus/raft_replication.mph`. No entry has term 0, so 0 stands for no entry.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::Settings;
use crate::cluster::{Protocol, is_majority};
use crate::network::Message;
use crate::packed::Log;
use crate::symmetry::{Renaming, mix, pack};

const REQUEST_VOTE: u8 = 0;
const VOTE: u8 = 1;
const APPEND: u8 = 2;
const APPENDED: u8 = 3;
const REFUSED: u8 = 4;

const FOLLOWER: u8 = 0;
const CANDIDATE: u8 = 1;
const LEADER: u8 = 2;

const MOST_SERVERS: usize = 3;

pub struct Raft {
    servers: u8,
    terms: u8,
    entries: u8,
    fixed: bool,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Server {
    log: Log,
    applied: Log,
    term: u8,
    /// The chosen server's bit.
    voted_for: u8,
    role: u8,
    votes: u8,
    commit: u16,
    next: [u8; MOST_SERVERS],
    matched: [u8; MOST_SERVERS],
}

type Nodes = [Server; MOST_SERVERS];

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Timeout,
    Write,
    Replicate(u8),
}

impl Server {
    fn take_role(&mut self, role: u8) {
        (self.role, self.votes) = (role, 0);
        (self.next, self.matched) = Default::default();
    }

    fn commit_through(&mut self, through: u8) {
        if u16::from(through) > self.commit {
            self.commit = through.into();
            self.applied = self.applied.join(self.log.prefix(through).after(self.applied.len()));
        }
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let (mine, theirs): (Log, Log) = (self.log, other.log);
        let matching = |at| mine.at(at) != theirs.at(at) || mine.prefix(at) == theirs.prefix(at);
        (self.role != LEADER || other.role != LEADER || self.term != other.term)
            && (2..=mine.len().min(theirs.len())).all(matching)
            && (self.applied.is_prefix_of(other.applied)
                || other.applied.is_prefix_of(self.applied))
    }
}

impl Raft {
    fn others(&self, node: u8) -> impl Iterator<Item = u8> {
        (0..self.servers).filter(move |&peer| peer != node)
    }

    /// Gives the kind and the index of the reply.
    fn append(&self, me: &mut Server, message: Message) -> (u8, u8) {
        let [term, previous, previous_term, entry, commit] = message.arguments();
        if term == me.term {
            me.take_role(FOLLOWER);
        }
        if term < me.term || previous > me.log.len() || me.log.at(previous) != previous_term {
            return (REFUSED, previous);
        }
        if !self.fixed || entry != 0 && me.log.at(previous + 1) != entry {
            me.log = me.log.prefix(previous).join(Log(entry.into()));
        }
        let through: u8 = previous + u8::from(entry != 0);
        me.commit_through(commit.min(through));
        (APPENDED, through)
    }
}

impl Protocol for Raft {
    type Nodes = Nodes;
    type Action = Action;

    fn new(settings: &Settings) -> Self {
        Self {
            servers: settings.at_most("SERVERS", MOST_SERVERS as u8),
            terms: settings.at_most("TERMS", 3),
            entries: settings.at_most("ENTRIES", 6),
            fixed: settings.get("FIXED") != 0,
        }
    }

    fn size(&self) -> u8 {
        self.servers
    }

    fn actions(&self, nodes: &Nodes, node: u8, offer: &mut impl FnMut(Action)) {
        let me: &Server = &nodes[usize::from(node)];
        if me.role == LEADER {
            if me.log.len() < self.entries {
                offer(Action::Write);
            }
            self.others(node).map(Action::Replicate).for_each(offer);
        } else if me.term < self.terms {
            offer(Action::Timeout);
        }
    }

    fn act(&self, nodes: &mut Nodes, node: u8, action: Action, send: &mut impl FnMut(Message)) {
        let me = &mut nodes[usize::from(node)];
        match action {
            Action::Timeout => {
                (me.term, me.role) = (me.term + 1, CANDIDATE);
                (me.voted_for, me.votes) = (1 << node, 1 << node);
                let body = [me.term, me.log.len(), me.log.last()].map(u16::from);
                self.others(node).for_each(|to| send(Message::new(REQUEST_VOTE, node, to, body)));
            }
            Action::Write => me.log = me.log.join(Log(me.term.into())),
            Action::Replicate(peer) => {
                let next: u8 = me.next[usize::from(peer)];
                let body =
                    [me.term, next - 1, me.log.at(next - 1), me.log.at(next), me.commit as u8];
                send(Message::new(APPEND, node, peer, body.map(u16::from)));
            }
        }
    }

    fn receive(&self, nodes: &mut Nodes, message: Message, send: &mut impl FnMut(Message)) {
        let (from, to) = (message.from(), message.to());
        let (peer, [term, index, last_term]) = (usize::from(from), message.arguments());
        let me = &mut nodes[usize::from(to)];
        if term > me.term {
            (me.term, me.voted_for) = (term, 0);
            me.take_role(FOLLOWER);
        }
        match (message.kind(), me.role) {
            (APPEND, _) => {
                let (kind, index) = self.append(me, message);
                send(Message::new(kind, to, from, [me.term.into(), index.into()]));
            }
            _ if term < me.term => {}
            (REQUEST_VOTE, _) => {
                let up_to_date: bool = (last_term, index) >= (me.log.last(), me.log.len());
                if up_to_date && me.voted_for & !(1 << from) == 0 {
                    me.voted_for = 1 << from;
                    send(Message::new(VOTE, to, from, [term.into()]));
                }
            }
            (VOTE, CANDIDATE) => {
                me.votes |= 1 << from;
                if is_majority(me.votes, self.servers) {
                    me.take_role(LEADER);
                    self.others(to).for_each(|peer| me.next[usize::from(peer)] = me.log.len() + 1);
                }
            }
            (APPENDED, LEADER) if index > me.matched[peer] => {
                (me.matched[peer], me.next[peer]) = (index, index + 1);
                let copies: usize = 1 + me.matched.iter().filter(|&&held| held >= index).count();
                if 2 * copies > self.servers.into() && me.log.at(index) == term {
                    me.commit_through(index);
                }
            }
            (REFUSED, LEADER) if index + 1 == me.next[peer] && index > me.matched[peer] => {
                me.next[peer] = index;
            }
            _ => {}
        }
    }

    fn crash(&self, nodes: &mut Nodes, node: u8) {
        let me = &mut nodes[usize::from(node)];
        me.take_role(FOLLOWER);
        me.commit = 0;
    }

    fn is_safe(&self, nodes: &Nodes, _: u8) -> bool {
        let servers: &[Server] = &nodes[..self.servers.into()];
        servers.iter().enumerate().all(|(node, me)| {
            let holds = |other: &Server| me.applied.is_prefix_of(other.log);
            let leads = |other: &&Server| other.role == LEADER && other.term >= me.term;
            servers[..node].iter().all(|other| me.agrees_with(other))
                && servers.iter().filter(leads).all(holds)
                && 2 * servers.iter().filter(|other| holds(other)).count() > servers.len()
        })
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
            let (next, matched) = (it.next[usize::from(node)], it.matched[usize::from(node)]);
            let logs: u64 = u64::from(it.log.0) << 16 | u64::from(it.applied.0);
            mix(mix(logs) ^ pack([it.term, it.role, it.commit as u8, next, matched, ties]))
        };
        servers.clone().map(view_of).fold(0, u64::wrapping_add)
    }

    fn rename(nodes: &mut Nodes, renaming: &Renaming, servers: &Range<u8>) {
        renaming.items(nodes, 0);
        for me in &mut nodes[..servers.len()] {
            me.voted_for = renaming.set(me.voted_for);
            me.votes = renaming.set(me.votes);
            renaming.items(&mut me.next, 0);
            renaming.items(&mut me.matched, 0);
        }
    }
}
