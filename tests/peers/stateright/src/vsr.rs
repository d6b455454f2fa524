//! `corpus/vsr.mph` with three replicas. Two of them are a quorum, so a replica never holds more
//! than one report or one vote for a view change, and one acknowledgement commits.

use bytemuck::{Pod, Zeroable};

use crate::Settings;
use crate::cluster::Protocol;
use crate::network::Message;
use crate::packed::Log;

const PREPARE: u8 = 0;
const PREPARE_OK: u8 = 1;
const START_VIEW_CHANGE: u8 = 2;
const DO_VIEW_CHANGE: u8 = 3;
const START_VIEW: u8 = 4;
const GET_STATE: u8 = 5;
const NEW_STATE: u8 = 6;

const NORMAL: u8 = 0;
const VIEW_CHANGE: u8 = 1;
const STATE_TRANSFER: u8 = 2;

const REPLICAS: u8 = 3;

pub struct Vsr {
    last_view: u8,
    values: u8,
    truncate_bug: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Report {
    log: Log,
    last_normal: u8,
    commit: u8,
}

#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Replica {
    log: Log,
    report: Report,
    /// The bit of the replica that `report` came from.
    reporter: u8,
    /// The bit of the replica whose vote made this one send its report.
    changer: u8,
    status: u8,
    view: u8,
    last_normal: u8,
    commit: u8,
    /// One place is spare, so that the struct has no padding.
    acked: [u8; 4],
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct History {
    committed: Log,
    requested: u8,
    /// 1 once a step has failed.
    failed: u8,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Nodes {
    replicas: [Replica; REPLICAS as usize],
    history: History,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Request(u8),
    Timeout,
}

fn primary(view: u8) -> u8 {
    view % REPLICAS
}

impl Report {
    fn rank(&self) -> (u8, u8, [u8; 3]) {
        (self.last_normal, self.log.len(), [1, 2, 3].map(|index| self.log.at(index)))
    }
}

/// One replica in the middle of an event.
struct Step<'a, S> {
    node: u8,
    me: &'a mut Replica,
    history: &'a mut History,
    send: S,
}

impl<'a, S: FnMut(Message)> Step<'a, S> {
    fn new(nodes: &'a mut Nodes, node: u8, send: S) -> Self {
        Self { node, me: &mut nodes.replicas[usize::from(node)], history: &mut nodes.history, send }
    }

    fn tell<const N: usize>(&mut self, kind: u8, to: u8, body: [u16; N]) {
        (self.send)(Message::new(kind, self.node, to, body));
    }

    fn tell_others<const N: usize>(&mut self, kind: u8, body: [u16; N]) {
        for offset in 1..REPLICAS {
            self.tell(kind, (self.node + offset) % REPLICAS, body);
        }
    }

    fn require(&mut self, condition: bool) {
        self.history.failed |= u8::from(!condition);
    }

    fn enter(&mut self, view: u8, status: u8) {
        let Replica { log, commit, last_normal, .. } = *self.me;
        let last_normal: u8 = if status == NORMAL { view } else { last_normal };
        *self.me = Replica { log, commit, last_normal, view, status, ..Replica::default() };
    }

    fn commit_through(&mut self, op: u8) {
        if op <= self.me.commit {
            return;
        }
        self.me.commit = op;
        let (mine, known): (Log, Log) = (self.me.log.prefix(op), self.history.committed);
        self.require(op <= self.me.log.len());
        self.require(mine.is_prefix_of(known) || known.is_prefix_of(mine));
        if mine.len() > known.len() {
            self.history.committed = mine;
        }
    }

    fn begin_view_change(&mut self, view: u8) {
        self.enter(view, VIEW_CHANGE);
        self.tell_others(START_VIEW_CHANGE, [view.into()]);
    }

    fn collect(&mut self, from: u8, report: Report) {
        if self.me.reporter & !(1 << from) == 0 {
            (self.me.reporter, self.me.report) = (1 << from, report);
            return;
        }
        let held: Report = self.me.report;
        self.me.log = if held.rank() > report.rank() { held.log } else { report.log };
        self.enter(self.me.view, NORMAL);
        self.commit_through(held.commit.max(report.commit));
        self.tell_others(START_VIEW, [self.me.view.into(), self.me.commit.into(), self.me.log.0]);
    }

    fn report(&mut self, changer: u8) {
        self.me.changer = 1 << changer;
        let Replica { log, last_normal, commit, view, .. } = *self.me;
        if primary(view) == self.node {
            self.collect(self.node, Report { log, last_normal, commit });
        } else {
            let body = [view.into(), last_normal.into(), commit.into(), log.0];
            self.tell(DO_VIEW_CHANGE, primary(view), body);
        }
    }

    fn prepare(&mut self, message: Message, truncate_bug: bool) {
        let [view, op, value, commit] = message.arguments();
        let length: u8 = self.me.log.len();
        if view > self.me.view {
            if truncate_bug {
                self.me.log = self.me.log.prefix(self.me.commit);
            }
            self.enter(view, if truncate_bug { NORMAL } else { STATE_TRANSFER });
            self.tell(GET_STATE, message.from(), [view, self.me.commit].map(u16::from));
        } else if op > length + 1 {
            self.tell(GET_STATE, message.from(), [view, length].map(u16::from));
        } else if op == length + 1 {
            self.me.log = self.me.log.join(Log(value.into()));
            self.commit_through(commit);
            self.tell(PREPARE_OK, message.from(), [view, op].map(u16::from));
        }
    }

    /// Ends the handling of a log that came whole.
    fn catch_up(&mut self, commit: u8) {
        self.commit_through(commit);
        let (view, length) = (self.me.view, self.me.log.len());
        if length > self.me.commit {
            self.tell(PREPARE_OK, primary(view), [view, length].map(u16::from));
        }
    }

    fn new_state(&mut self, message: Message) {
        let ([view, first, commit], suffix) = (message.arguments(), Log(message.rest(3)));
        if self.me.status == NORMAL && first + suffix.len() <= self.me.log.len() {
            return;
        }
        self.require(first <= self.me.log.len());
        self.me.log = self.me.log.prefix(first).join(suffix);
        if self.me.status == STATE_TRANSFER {
            self.enter(view, NORMAL);
        }
        self.catch_up(commit);
    }
}

impl Protocol for Vsr {
    type Nodes = Nodes;
    type Action = Action;

    fn new(settings: &Settings) -> Self {
        assert_eq!(settings.get("REPLICAS"), REPLICAS, "the number of replicas is fixed");
        Self {
            last_view: settings.at_most("LAST_VIEW", 7),
            values: settings.at_most("VALUES", 3),
            truncate_bug: settings.get("TRUNCATE_BUG") != 0,
        }
    }

    fn size(&self) -> u8 {
        REPLICAS
    }

    fn actions(&self, nodes: &Nodes, node: u8, offer: &mut impl FnMut(Action)) {
        let me: &Replica = &nodes.replicas[usize::from(node)];
        if me.status == NORMAL && primary(me.view) == node {
            let is_new = |value: &u8| nodes.history.requested & 1 << value == 0;
            (1..=self.values).filter(is_new).map(Action::Request).for_each(offer);
        } else if me.view < self.last_view {
            offer(Action::Timeout);
        }
    }

    fn act(&self, nodes: &mut Nodes, node: u8, action: Action, send: &mut impl FnMut(Message)) {
        let mut step = Step::new(nodes, node, send);
        match action {
            Action::Request(value) => {
                step.history.requested |= 1 << value;
                step.me.log = step.me.log.join(Log(value.into()));
                let body = [step.me.view, step.me.log.len(), value, step.me.commit];
                step.tell_others(PREPARE, body.map(u16::from));
            }
            Action::Timeout => step.begin_view_change(step.me.view + 1),
        }
    }

    fn receive(&self, nodes: &mut Nodes, message: Message, send: &mut impl FnMut(Message)) {
        let mut step = Step::new(nodes, message.to(), send);
        let (from, [view, second, third]) = (message.from(), message.arguments());
        if view < step.me.view {
            return;
        }
        if view > step.me.view && matches!(message.kind(), START_VIEW_CHANGE | DO_VIEW_CHANGE) {
            step.begin_view_change(view);
        }
        let is_current: bool = view == step.me.view;
        match (message.kind(), step.me.status) {
            (PREPARE, NORMAL) => step.prepare(message, self.truncate_bug),
            (PREPARE_OK, NORMAL) if is_current => {
                let acked: &mut u8 = &mut step.me.acked[usize::from(from)];
                *acked = second.max(*acked);
                step.commit_through(second);
            }
            (START_VIEW_CHANGE, VIEW_CHANGE) if step.me.changer == 0 => step.report(from),
            (DO_VIEW_CHANGE, VIEW_CHANGE) => {
                let log = Log(message.rest(3));
                step.collect(from, Report { log, last_normal: second, commit: third });
            }
            (START_VIEW, status) if !is_current || status != NORMAL => {
                step.me.log = Log(message.rest(2));
                step.enter(view, NORMAL);
                step.catch_up(second);
            }
            (GET_STATE, NORMAL) if is_current && second <= step.me.log.len() => {
                let suffix: Log = step.me.log.after(second);
                let body = [view.into(), second.into(), step.me.commit.into(), suffix.0];
                step.tell(NEW_STATE, from, body);
            }
            (NEW_STATE, NORMAL | STATE_TRANSFER) if is_current => step.new_state(message),
            _ => {}
        }
    }

    /// Every field is stable.
    fn crash(&self, _: &mut Nodes, _: u8) {}

    fn is_safe(&self, nodes: &Nodes, _: u8) -> bool {
        let latest: u8 = nodes.replicas.iter().fold(0, |latest, me| latest.max(me.view));
        let leader: &Replica = &nodes.replicas[usize::from(primary(latest))];
        let leads: bool = leader.view == latest && leader.status == NORMAL;
        nodes.history.failed == 0
            && (!leads || nodes.history.committed.is_prefix_of(leader.log))
            && nodes.replicas.iter().all(|me| me.commit <= me.log.len())
    }
}
