//! Nodes on a faulty network, as a Stateright model. A budget counts its uses only if it is limited.

use std::hash::{Hash, Hasher};

use bytemuck::Pod;
use stateright::{Model, Property};

use crate::network::{Message, Network};
use crate::{Settings, UNLIMITED};

/// A protocol's constants and code. Nodes are numbered from 0, and `down` is a mask of them.
pub trait Protocol: 'static {
    /// Every node's fields. All zeros is the state before `start`.
    type Nodes: Pod + PartialEq;
    type Action: Copy + PartialEq;
    const FIFO: bool = false;

    fn new(settings: &Settings) -> Self;
    fn size(&self) -> u8;
    fn start(&self, _nodes: &mut Self::Nodes, _send: &mut impl FnMut(Message)) {}
    /// Offers the enabled actions and timers of a node that is up.
    fn actions(&self, nodes: &Self::Nodes, node: u8, offer: &mut impl FnMut(Self::Action));
    fn act(
        &self,
        nodes: &mut Self::Nodes,
        node: u8,
        action: Self::Action,
        send: &mut impl FnMut(Message),
    );
    fn receive(&self, nodes: &mut Self::Nodes, message: Message, send: &mut impl FnMut(Message));
    /// Whether the handler of this message would meet a crash point.
    fn meets_crash_point(&self, _nodes: &Self::Nodes, _message: Message) -> bool {
        false
    }
    /// Runs the handler as far as that crash point.
    fn receive_in_part(&self, _nodes: &mut Self::Nodes, _message: Message) {}
    fn crash(&self, nodes: &mut Self::Nodes, node: u8);
    fn restart(&self, _nodes: &mut Self::Nodes, _node: u8, _send: &mut impl FnMut(Message)) {}
    /// All the invariants at once, since Stateright looks each property up in every state.
    fn is_safe(&self, nodes: &Self::Nodes, down: u8) -> bool;
}

const CRASHES: usize = 0;
const RESTARTS: usize = 1;
const DROPS: usize = 2;
const DUPLICATES: usize = 3;

/// A protocol that never has more than `SLOTS` messages in flight.
pub struct Cluster<P, const SLOTS: usize> {
    protocol: P,
    limits: [u8; 4],
    messages: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub struct State<N, const SLOTS: usize> {
    nodes: N,
    network: Network<SLOTS>,
    used: [u8; 4],
    down: u8,
}

impl<N: Pod, const SLOTS: usize> Hash for State<N, SLOTS> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(bytemuck::bytes_of(&self.nodes));
        hasher.write(bytemuck::cast_slice(self.network.words()));
        hasher.write_u64(u64::from(u32::from_le_bytes(self.used)) << 8 | u64::from(self.down));
    }
}

/// Messages are given by their slots.
#[derive(Clone, Copy, PartialEq)]
pub enum Event<A> {
    Deliver(u8),
    DeliverAndCrash(u8),
    Drop(u8),
    Duplicate(u8),
    Crash(u8),
    Restart(u8),
    Act(u8, A),
}

impl<P: Protocol, const SLOTS: usize> Cluster<P, SLOTS> {
    pub fn new(settings: &Settings) -> Self {
        let limits = ["crashes", "restarts", "drops", "duplicates"].map(|name| settings.get(name));
        assert!(!P::FIFO || limits[DROPS..] == [0, 0], "queues neither drop nor duplicate here");
        Self { protocol: P::new(settings), limits, messages: settings.get("messages").into() }
    }
}

impl<P: Protocol, const SLOTS: usize> Model for Cluster<P, SLOTS> {
    type State = State<P::Nodes, SLOTS>;
    type Action = Event<P::Action>;

    fn init_states(&self) -> Vec<Self::State> {
        let (mut nodes, mut network) = (bytemuck::Zeroable::zeroed(), Network::EMPTY);
        self.protocol.start(&mut nodes, &mut |message| network.insert(message, P::FIFO));
        vec![State { nodes, network, used: [0; 4], down: 0 }]
    }

    fn actions(&self, state: &Self::State, events: &mut Vec<Self::Action>) {
        let left = |budget: usize| state.used[budget] < self.limits[budget];
        let up = |node: u8| state.down & 1 << node == 0;
        for slot in state.network.heads(P::FIFO) {
            let message: Message = state.network.get(slot);
            if up(message.to()) {
                events.push(Event::Deliver(slot));
                if left(CRASHES) && self.protocol.meets_crash_point(&state.nodes, message) {
                    events.push(Event::DeliverAndCrash(slot));
                }
            }
            events.extend(left(DROPS).then_some(Event::Drop(slot)));
            events.extend(left(DUPLICATES).then_some(Event::Duplicate(slot)));
        }
        for node in 0..self.protocol.size() {
            if up(node) {
                let offer = &mut |action| events.push(Event::Act(node, action));
                self.protocol.actions(&state.nodes, node, offer);
                events.extend(left(CRASHES).then_some(Event::Crash(node)));
            } else if left(RESTARTS) {
                events.push(Event::Restart(node));
            }
        }
    }

    fn next_state(&self, state: &Self::State, event: Self::Action) -> Option<Self::State> {
        let mut state: Self::State = *state;
        let State { nodes, network, used, down } = &mut state;
        let mut spend = |budget: usize| used[budget] += u8::from(self.limits[budget] != UNLIMITED);
        let message: Option<Message> = match event {
            Event::Deliver(slot) | Event::DeliverAndCrash(slot) | Event::Drop(slot) => {
                Some(network.remove(slot))
            }
            Event::Duplicate(slot) => Some(network.get(slot)),
            _ => None,
        };
        let mut fits: bool = true;
        let send = &mut |message: Message| {
            fits &= network.words().len() < self.messages;
            if fits {
                network.insert(message, P::FIFO);
            }
        };
        let mut crash = |nodes: &mut P::Nodes, node: u8| {
            spend(CRASHES);
            *down |= 1 << node;
            self.protocol.crash(nodes, node);
        };
        match event {
            Event::Deliver(_) => self.protocol.receive(nodes, message?, send),
            Event::DeliverAndCrash(_) => {
                self.protocol.receive_in_part(nodes, message?);
                crash(nodes, message?.to());
            }
            Event::Drop(_) => spend(DROPS),
            Event::Duplicate(_) => {
                spend(DUPLICATES);
                send(message?);
            }
            Event::Crash(node) => crash(nodes, node),
            Event::Restart(node) => {
                spend(RESTARTS);
                *down &= !(1 << node);
                self.protocol.restart(nodes, node, send);
            }
            Event::Act(node, action) => self.protocol.act(nodes, node, action, send),
        }
        fits.then_some(state)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let safe =
            |model: &Self, state: &Self::State| model.protocol.is_safe(&state.nodes, state.down);
        vec![Property::always("Safe", safe)]
    }
}

/// Whether a mask holds more than half of `size` nodes.
pub fn is_majority(set: u8, size: u8) -> bool {
    2 * set.count_ones() > size.into()
}
