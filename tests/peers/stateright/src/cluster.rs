//! Nodes on a faulty network, as a Stateright model. A budget counts its uses only if it is limited.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::Pod;
use stateright::{Model, Property};

use crate::network::{Message, Network};
use crate::symmetry::{MOST_NODES, Renaming, Symmetric, mix};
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

    /// The nodes that the code and the invariants treat alike.
    fn interchangeable(&self) -> Range<u8> {
        0..0
    }
    /// A summary of such a node, and of what others hold about it, that renaming leaves the same.
    fn key(_nodes: &Self::Nodes, _node: u8, _group: &Range<u8>) -> u64 {
        0
    }
    fn rename(_nodes: &mut Self::Nodes, _renaming: &Renaming, _group: &Range<u8>) {}
}

/// The interchangeable nodes of the one model that this process checks.
static INTERCHANGEABLE: OnceLock<Range<u8>> = OnceLock::new();

const CRASHES: usize = 0;
const RESTARTS: usize = 1;
const DROPS: usize = 2;
const DUPLICATES: usize = 3;

/// A protocol that never has more than `SLOTS` messages in flight.
pub struct Cluster<P, const SLOTS: usize> {
    protocol: P,
    limits: [u8; 4],
    messages: usize,
    /// Whether the network is a set that only grows.
    persistent: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct State<N, const SLOTS: usize> {
    nodes: N,
    network: Network<SLOTS>,
    used: [u8; 4],
    down: u8,
}

impl<N: PartialEq, const SLOTS: usize> Eq for State<N, SLOTS> {}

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
        let messages: usize = settings.get("messages").into();
        let persistent: bool = settings.get("persistent") != 0;
        Self { protocol: P::new(settings), limits, messages, persistent }
    }

    /// Sorts the interchangeable nodes by their keys and by the messages from and to them.
    fn sorted(state: &State<P::Nodes, SLOTS>) -> State<P::Nodes, SLOTS> {
        let group: &Range<u8> = INTERCHANGEABLE.get().expect("`representative` sets it");
        let mut own: [u64; MOST_NODES] = std::array::from_fn(|node| node as u64);
        for node in group.clone() {
            let down: u64 = (state.down >> node & 1).into();
            own[usize::from(node)] = mix(P::key(&state.nodes, node, group) << 1 | down);
        }
        let mut keys: [u64; MOST_NODES] = own;
        for slot in 0..state.network.words().len() {
            let message: Message = state.network.get(slot as u8);
            let (from, to) = (usize::from(message.from()), usize::from(message.to()));
            let content: u64 = u64::from(message.content()) << 8;
            keys[from] = keys[from].wrapping_add(mix(own[to] ^ content));
            keys[to] = keys[to].wrapping_add(mix(own[from] ^ !content));
        }
        let mut state: State<P::Nodes, SLOTS> = *state;
        if let Some(renaming) = Renaming::sorting(group.clone(), &keys) {
            P::rename(&mut state.nodes, &renaming, group);
            state.network.rename(&renaming);
            state.down = renaming.set(state.down);
        }
        state
    }
}

impl<P: Protocol, const SLOTS: usize> Symmetric for Cluster<P, SLOTS> {
    fn representative(&self) -> fn(&Self::State) -> Self::State {
        INTERCHANGEABLE.get_or_init(|| self.protocol.interchangeable());
        Self::sorted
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

    fn next_state(&self, before: &Self::State, event: Self::Action) -> Option<Self::State> {
        let mut state: Self::State = *before;
        let State { nodes, network, used, down } = &mut state;
        let mut spend = |budget: usize| used[budget] += u8::from(self.limits[budget] != UNLIMITED);
        let message: Option<Message> = match event {
            Event::Deliver(slot) | Event::DeliverAndCrash(slot) if self.persistent => {
                Some(network.get(slot))
            }
            Event::Deliver(slot) | Event::DeliverAndCrash(slot) | Event::Drop(slot) => {
                Some(network.remove(slot))
            }
            Event::Duplicate(slot) => Some(network.get(slot)),
            _ => None,
        };
        let mut fits: bool = true;
        let send = &mut |message: Message| {
            fits &= network.words().len() < self.messages;
            if self.persistent {
                network.insert_once(message);
            } else if fits {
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
        // Most deliveries from a set change nothing, and need not be hashed.
        let is_idle: bool = self.persistent
            && state.network.words().len() == before.network.words().len()
            && state.down == before.down
            && bytemuck::bytes_of(&state.nodes) == bytemuck::bytes_of(&before.nodes);
        (fits && !is_idle).then_some(state)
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
