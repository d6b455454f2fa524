//! `corpus/kafka_truncation.mph`. A log holds its records' epochs, each plus one. The brokers are
//! nodes 0 and 1. Nothing is lost, so the controller's queue to a broker is the epochs that the
//! broker lacks.

use bytemuck::{Pod, Zeroable};

use crate::Settings;
use crate::cluster::Protocol;
use crate::network::Message;
use crate::packed::Log;

const ASK_END: u8 = 0;
const END: u8 = 1;
const FETCH: u8 = 2;
const FETCHED: u8 = 3;

const RECONCILING: u8 = 0;
const LEADER: u8 = 1;
const FOLLOWER: u8 = 2;

const CONTROLLER: u8 = 2;

pub struct Kafka {
    records: u8,
    last_epoch: u8,
    fixed: bool,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Broker {
    log: Log,
    acknowledged: Log,
    epoch: u8,
    high_water: u8,
    role: u8,
    fetching: u8,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Nodes {
    brokers: [Broker; 2],
    epoch: u16,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    FailOver,
    LearnEpoch,
    Produce,
    Poll,
}

impl Broker {
    fn message(&self, kind: u8, node: u8, number: u8) -> Message {
        Message::new(kind, node, 1 - node, [self.epoch.into(), number.into()])
    }
}

impl Kafka {
    fn take_role(&self, me: &mut Broker, node: u8, send: &mut impl FnMut(Message)) {
        me.fetching = 0;
        if me.epoch % 2 == node {
            me.role = LEADER;
        } else if self.fixed && me.log.len() > 0 {
            me.role = RECONCILING;
            send(me.message(ASK_END, node, me.log.last()));
        } else {
            (me.log, me.role) = (me.log.prefix(me.high_water), FOLLOWER);
        }
    }
}

impl Protocol for Kafka {
    type Nodes = Nodes;
    type Action = Action;
    const FIFO: bool = true;

    fn new(settings: &Settings) -> Self {
        Self {
            records: settings.at_most("RECORDS", 7),
            last_epoch: settings.at_most("LAST_EPOCH", 2),
            fixed: settings.get("FIXED") != 0,
        }
    }

    fn size(&self) -> u8 {
        3
    }

    fn start(&self, nodes: &mut Nodes, send: &mut impl FnMut(Message)) {
        (0..2).for_each(|node| self.restart(nodes, node, send));
    }

    fn actions(&self, nodes: &Nodes, node: u8, offer: &mut impl FnMut(Action)) {
        let Some(me) = nodes.brokers.get(usize::from(node)) else {
            if nodes.epoch < u16::from(self.last_epoch) {
                offer(Action::FailOver);
            }
            return;
        };
        if u16::from(me.epoch) < nodes.epoch {
            offer(Action::LearnEpoch);
        }
        if me.role == LEADER && me.log.len() < self.records {
            offer(Action::Produce);
        } else if me.role == FOLLOWER && me.fetching == 0 {
            offer(Action::Poll);
        }
    }

    fn act(&self, nodes: &mut Nodes, node: u8, action: Action, send: &mut impl FnMut(Message)) {
        let me = &mut nodes.brokers[usize::from(node % CONTROLLER)];
        match action {
            Action::FailOver => nodes.epoch += 1,
            Action::LearnEpoch => {
                me.epoch += 1;
                self.take_role(me, node, send);
            }
            Action::Produce => me.log = me.log.join(Log(u16::from(me.epoch) + 1)),
            Action::Poll => {
                me.fetching = 1;
                send(me.message(FETCH, node, me.log.len()));
            }
        }
    }

    fn receive(&self, nodes: &mut Nodes, message: Message, send: &mut impl FnMut(Message)) {
        let (node, [epoch, number, mark]) = (message.to(), message.arguments());
        let me = &mut nodes.brokers[usize::from(node)];
        if epoch != me.epoch {
            return;
        }
        match message.kind() {
            ASK_END => {
                let end: usize = (1..=me.log.len()).filter(|&at| me.log.at(at) <= number).count();
                send(me.message(END, node, end as u8));
            }
            END if me.role == RECONCILING => (me.log, me.role) = (me.log.prefix(number), FOLLOWER),
            FETCH if number <= me.log.len() => {
                if number > me.high_water {
                    (me.high_water, me.acknowledged) = (number, me.log.prefix(number));
                }
                let records: Log = me.log.after(number);
                let body = [epoch.into(), number.into(), me.high_water.into(), records.0];
                send(Message::new(FETCHED, node, message.from(), body));
            }
            FETCHED if me.fetching != 0 => {
                me.fetching = 0;
                if number == me.log.len() {
                    me.log = me.log.join(Log(message.rest(3)));
                    me.high_water = mark.min(me.log.len());
                }
            }
            _ => {}
        }
    }

    fn crash(&self, nodes: &mut Nodes, node: u8) {
        if let Some(me) = nodes.brokers.get_mut(usize::from(node)) {
            (me.role, me.fetching) = (RECONCILING, 0);
        }
    }

    fn restart(&self, nodes: &mut Nodes, node: u8, send: &mut impl FnMut(Message)) {
        if let Some(me) = nodes.brokers.get_mut(usize::from(node)) {
            self.take_role(me, node, send);
        }
    }

    fn is_safe(&self, nodes: &Nodes, _: u8) -> bool {
        nodes.brokers.iter().filter(|leader| leader.role == LEADER).all(|leader| {
            let survives = |other: &Broker| other.acknowledged.is_prefix_of(leader.log);
            nodes.brokers.iter().all(|other| leader.epoch < other.epoch || survives(other))
        })
    }
}
