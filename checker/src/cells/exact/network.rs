//! Network states, and what each event requires of one and does to it.
//!
//! This restates the bookkeeping of [`Cluster::apply`]. To audit it, check that an event is admitted
//! here exactly if it is enabled there, and that the results agree.

use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};
use murphy_formats::{Result, within};

use super::Cause;
use crate::base::id_vec::IdVec;
use crate::cells::chart::{Chart, Label, StimulusId};
use crate::semantics::cluster::{Cluster, Partition};
use crate::semantics::mph::{Bounds, Budget, Network};

/// The clock, the number of the partition, how much of each budget is used, and then the numbers of
/// the messages in flight. Those ascend, except that a FIFO network has them queue by queue.
pub type NetworkState = [u32];

const CLOCK: usize = 0;
const PARTITION: usize = 1;
const FIRST_BUDGET: usize = 2;
const FIRST_MESSAGE: usize = FIRST_BUDGET + Budget::ALL.len();

/// The numbers of no partition, of the one in force at the start, and of the first new one.
const WHOLE: u32 = 0;
const CUT_AT_START: u32 = 1;
const FIRST_NEW_CUT: u32 = 2;

/// The most nodes among which every partition is tried. They have about 3^n / 2.
const MOST_NODES_TO_CUT: u64 = 12;

/// Where a partition has a node.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Neither,
    First,
    Second,
}

/// The way that a message takes.
#[derive(Clone, Copy)]
pub(super) struct Route {
    sender: PartId,
    pub recipient: PartId,
    pub stimulus: StimulusId,
}

/// All that the events depend on besides the chart's entries.
pub struct Mechanics {
    bounds: Bounds,
    network: Network,
    has_faults: bool,
    routes: IdVec<MessageId, Route>,
    /// Each node's side in each partition.
    cuts: IdVec<u32, IdVec<PartId, Side>>,
}

/// Setting up.
impl Mechanics {
    /// Those of `chart`. Without `has_faults`, no fault is a step.
    pub fn new(chart: &Chart, has_faults: bool) -> Result<Self> {
        let model = chart.model;
        let sides_in = |partition: Option<&Partition>| {
            let side = |PartId(node)| match partition {
                Some(it) if it.first.contains(&node) => Side::First,
                Some(it) if it.second.contains(&node) => Side::Second,
                _ => Side::Neither,
            };
            chart.nodes().map(side).collect()
        };
        let mut cuts = vec![sides_in(None), sides_in(chart.start.partition.as_ref())];
        if has_faults && model.bounds.allow_lasting_partition() {
            within(model.nodes.len(), MOST_NODES_TO_CUT, "nodes with partitions that last")?;
            cuts.extend(every_cut(model.nodes.len()).into_iter().map(IdVec::from));
        }
        let (bounds, routes) = (model.bounds.clone(), IdVec::default());
        let mut mechanics =
            Self { bounds, network: model.network, has_faults, routes, cuts: cuts.into() };
        mechanics.catch_up(chart);
        Ok(mechanics)
    }

    /// Learns the messages that `chart` has numbered since the last call.
    pub fn catch_up(&mut self, chart: &Chart) {
        for id in (self.routes.len()..chart.messages.len()).map(MessageId::at) {
            let (sender, recipient) = (chart.messages[id].sender, chart.messages[id].recipient);
            self.routes.push(Route { sender, recipient, stimulus: chart.stimulus(id) });
        }
    }

    /// The network state of `cluster`, if its messages are numbered. Any partition counts as the one
    /// at the start.
    pub fn state_of(&self, chart: &Chart, cluster: &Cluster) -> Option<Vec<u32>> {
        let cut = if cluster.partition.is_some() { CUT_AT_START } else { WHOLE };
        let mut state = [&[cluster.now, cut][..], &cluster.used.values()].concat();
        for in_flight in &cluster.flight {
            state.push(chart.messages.find(&in_flight.message)?.0);
        }
        state[FIRST_MESSAGE..].sort_by_key(|&message| self.place(message));
        Some(state)
    }

    /// The partition with this number.
    pub fn partition(&self, number: u32) -> Partition {
        let nodes_on = |wanted: Side| {
            let sides = self.cuts[number].with_ids();
            sides.filter(|&(_, &side)| side == wanted).map(|(node, _)| node.0).collect()
        };
        Partition { first: nodes_on(Side::First), second: nodes_on(Side::Second) }
    }

    /// Whether `row` is a network state: all its numbers exist, and its messages are in order.
    pub fn is_state(&self, row: &[u32]) -> bool {
        let Some(flight) = row.get(FIRST_MESSAGE..) else { return false };
        row[CLOCK] <= self.bounds.time
            && row[PARTITION].index() < self.cuts.len()
            && flight.iter().all(|message| message.index() < self.routes.len())
            && flight.is_sorted_by_key(|&message| self.place(message))
    }

    /// The clock.
    #[inline]
    pub fn now(state: &NetworkState) -> u32 {
        state[CLOCK]
    }

    /// All but the messages, and the messages.
    pub fn split(state: &NetworkState) -> (&[u32], &[u32]) {
        state.split_at(FIRST_MESSAGE)
    }

    /// What the messages in flight are sorted by. Those in one FIFO queue are alike in it.
    #[inline]
    fn place(&self, message: u32) -> (u32, u32) {
        let Route { sender, recipient, .. } = self.routes[MessageId(message)];
        if self.network == Network::Fifo { (sender.0, recipient.0) } else { (message, 0) }
    }
}

/// The steps of nodes.
impl Mechanics {
    /// The route of each message that is not behind another in its queue or cut off, once each.
    pub(super) fn deliverable(&self, state: &NetworkState) -> impl Iterator<Item = Route> {
        let sides = &self.cuts[state[PARTITION]];
        let is_open = |route: &Route| match (sides[route.sender], sides[route.recipient]) {
            (Side::First, Side::Second) | (Side::Second, Side::First) => false,
            (Side::Neither, _) | (_, Side::Neither) => true,
            (Side::First, Side::First) | (Side::Second, Side::Second) => true,
        };
        let queues =
            state[FIRST_MESSAGE..].chunk_by(|&one, &next| self.place(one) == self.place(next));
        queues.map(|queue| self.routes[MessageId(queue[0])]).filter(is_open)
    }

    /// Whether the clock and the budgets let a step with `label` begin.
    #[inline]
    pub(super) fn admits(&self, state: &NetworkState, label: &Label) -> bool {
        label.clock.is_none_or(|span| (span.first..=span.last).contains(&state[CLOCK]))
            && label.charges.is_none_or(|budget| self.has_left(state, budget))
            && (!label.crashes || (self.has_faults && self.has_left(state, Budget::Crashes)))
    }

    /// Applies an admitted step that does not fail, and says whether the `messages` cap allows it.
    pub(super) fn take_step(&self, state: &mut Vec<u32>, label: &Label) -> bool {
        let persists = self.network == Network::Persistent;
        if let Some(MessageId(taken)) = label.takes.filter(|_| !persists) {
            let before = |&other: &u32| self.place(other) < self.place(taken);
            let position = state[FIRST_MESSAGE..].partition_point(before);
            state.remove(FIRST_MESSAGE.strict_add(position));
        }
        for &MessageId(sent) in &label.sends {
            let flight = &state[FIRST_MESSAGE..];
            let position = flight.partition_point(|&other| self.place(other) <= self.place(sent));
            if !(persists && flight[..position].last() == Some(&sent)) {
                state.insert(FIRST_MESSAGE.strict_add(position), sent);
            }
        }
        for budget in label.charges.into_iter().chain(label.crashes.then_some(Budget::Crashes)) {
            self.spend(state, budget);
        }
        self.allows_in_flight(state[FIRST_MESSAGE..].len())
    }
}

/// The events that run no code.
impl Mechanics {
    /// Visits each that is enabled in `state`, with the state that it leads to.
    pub(super) fn each_other(
        &self,
        state: &NetworkState,
        next: &mut Vec<u32>,
        visit: &mut impl FnMut(Cause, &NetworkState) -> Result,
    ) -> Result {
        let mut follow = |cause: Cause| {
            state.clone_into(next);
            self.apply(next, cause);
            visit(cause, next)
        };
        let allows = |budget: Budget| self.has_faults && self.has_left(state, budget);
        let flight = &state[FIRST_MESSAGE..];
        let has_room = self.allows_in_flight(flight.len().strict_add(1));
        for position in 0..flight.len() {
            // Like neighbours have the same faults.
            let is_first_copy = flight[..position].last() != Some(&flight[position]);
            if is_first_copy && allows(Budget::Drops) {
                follow(Cause::Drop(u32::at(position)))?;
            }
            if is_first_copy && has_room && allows(Budget::Duplicates) {
                follow(Cause::Duplicate(u32::at(position)))?;
            }
        }
        if state[PARTITION] == WHOLE && allows(Budget::Partitions) {
            for number in FIRST_NEW_CUT..u32::at(self.cuts.len()) {
                follow(Cause::Partition(number))?;
            }
        }
        if state[PARTITION] != WHOLE && self.has_left(state, Budget::Heals) {
            follow(Cause::Heal)?;
        }
        if state[CLOCK] < self.bounds.time {
            follow(Cause::Tick)?;
        }
        Ok(())
    }

    /// The state one tick later, unless the clock is at its end.
    pub fn after_tick(&self, state: &NetworkState) -> Option<Vec<u32>> {
        (state[CLOCK] < self.bounds.time).then(|| {
            let mut later = state.to_vec();
            self.apply(&mut later, Cause::Tick);
            later
        })
    }

    /// Applies one that is enabled.
    fn apply(&self, state: &mut Vec<u32>, cause: Cause) {
        match cause {
            Cause::Drop(position) => {
                state.remove(FIRST_MESSAGE.strict_add(position.index()));
                self.spend(state, Budget::Drops);
            }
            Cause::Duplicate(position) => {
                let original = FIRST_MESSAGE.strict_add(position.index());
                state.insert(original, state[original]);
                self.spend(state, Budget::Duplicates);
            }
            Cause::Partition(number) => {
                state[PARTITION] = number;
                self.spend(state, Budget::Partitions);
            }
            Cause::Heal => {
                state[PARTITION] = WHOLE;
                self.spend(state, Budget::Heals);
            }
            Cause::Tick => state[CLOCK] = state[CLOCK].strict_add(1),
            Cause::Step(_) => unreachable!("a node's step runs code"),
        }
    }
}

/// The bounds.
impl Mechanics {
    #[inline]
    fn has_left(&self, state: &NetworkState, budget: Budget) -> bool {
        self.bounds.budgets[budget].is_none_or(|most| state[FIRST_BUDGET..][budget as usize] < most)
    }

    /// An unlimited budget is not counted.
    fn spend(&self, state: &mut NetworkState, budget: Budget) {
        if self.bounds.budgets[budget].is_some() {
            let used = &mut state[FIRST_BUDGET..][budget as usize];
            *used = used.strict_add(1);
        }
    }

    fn allows_in_flight(&self, count: usize) -> bool {
        self.bounds.messages.is_none_or(|most| count <= most.index())
    }
}

/// Every partition of so many nodes, in lexicographic order of their sides.
fn every_cut(nodes: usize) -> Vec<Vec<Side>> {
    let mut cuts: Vec<Vec<Side>> = vec![Vec::new()];
    for _ in 0..nodes {
        let extend = |cut: &Vec<Side>| {
            // The lowest node that is named is on the first side.
            let second = cut.contains(&Side::First).then_some(Side::Second);
            let sides = [Side::Neither, Side::First].into_iter().chain(second);
            sides.map(|side| [cut.as_slice(), &[side]].concat()).collect::<Vec<_>>()
        };
        cuts = cuts.iter().flat_map(extend).collect();
    }
    cuts.retain(|cut| cut.contains(&Side::Second));
    cuts
}
