//! The states within the bounds, as short lists of numbers.
//!
//! These are the cluster's own states and events, less new partitions, which enable nothing. They
//! take a tenth of the work, and [`Space::events`] leads back to the checker's semantics.

use murphy_checker::Error;
use murphy_checker::base::id_vec::IdVec;
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Budget, Model, PerBudget};
use murphy_checker::semantics::start::Start;
use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Event, opening};

use super::table::{Ending, Kind, Local, LocalId, MessageId, Step, StepId, Stimulus, Table};

/// The work of listing one hop.
const HOP_WORK: u64 = 2;

/// A state of the cluster.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The state of each node.
    pub nodes: IdVec<PartId, LocalId>,
    pub monitors: LocalId,
    pub flight: Vec<MessageId>,
    pub now: u32,
    /// Whether the partition that the prefix left is still in force.
    pub is_cut: bool,
    used: PerBudget<u32>,
}

impl State {
    /// Becomes equal to `other`, in the memory that it has.
    pub fn copy(&mut self, other: &Self) {
        let Self { nodes, monitors, flight, now, is_cut, used } = other;
        Vec::clone_from(&mut self.nodes, nodes);
        self.flight.clone_from(flight);
        (self.monitors, self.now, self.is_cut, self.used) = (*monitors, *now, *is_cut, *used);
    }

    /// The work of copying, changing and looking up a state of this size.
    pub fn work(&self) -> u64 {
        10 + (self.nodes.len() + self.flight.len()) as u64 / 2
    }
}

/// An enabled event, or the start that a path begins with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hop {
    /// To the start at this position.
    Start(usize),
    /// A node's step, with the monitors' next state.
    Step {
        step: StepId,
        monitors: LocalId,
    },
    /// A step that fails, which changes nothing.
    Fail,
    /// The message at this position is lost.
    Drop(usize),
    /// The message at this position is copied.
    Duplicate(usize),
    Advance {
        ticks: u32,
    },
    Heal,
}

/// The states that can be reached from some starts.
pub struct Space<'m> {
    pub table: Table<'m>,
    pub starts: Vec<State>,
    /// The model's budgets, unless they are lowered here.
    pub budgets: PerBudget<Option<u32>>,
    origins: &'m [Start],
}

impl<'m> Space<'m> {
    pub fn new(model: &'m Model, origins: &'m [Start]) -> Self {
        let mut table = Table::new(model);
        let starts = origins.iter().map(|origin| Self::number(&mut table, &origin.state)).collect();
        Self { table, starts, budgets: model.bounds.budgets, origins }
    }

    fn number(table: &mut Table, origin: &Cluster) -> State {
        let model: &Model = table.model;
        let mut flight: Vec<MessageId> = Vec::new();
        for in_flight in &origin.flight {
            let message: MessageId = table.messages.number(in_flight.message.clone());
            table.send(&mut flight, message);
        }
        let mut local =
            |part| table.locals.number(Local { part, slots: origin.parts[part].clone() });
        State {
            monitors: local(model.monitor_part()),
            nodes: model.nodes.ids().map(local).collect(),
            flight,
            now: origin.now,
            is_cut: origin.partition.is_some(),
            used: origin.used,
        }
    }

    /// The enabled events, in which the clock advances by at most `most_ticks`.
    pub fn hops(&mut self, state: &State, most_ticks: u32) -> Result<Vec<Hop>, Error> {
        let mut hops: Vec<Hop> = Vec::new();
        for (position, &message) in state.flight.iter().enumerate() {
            let sent = &self.table.messages[message];
            let local: LocalId = state.nodes[sent.recipient];
            let is_cut_off: bool = state.is_cut && self.origins[0].state.cuts_off(sent);
            if self.table.is_head(&state.flight, position) && !is_cut_off {
                self.add_steps(state, local, Some(message), &mut hops)?;
            }
            // Equal neighbours have the same faults.
            if position == 0 || state.flight[position - 1] != message {
                self.add_message_faults(state, position, &mut hops);
            }
        }
        for &local in &state.nodes {
            self.add_steps(state, local, None, &mut hops)?;
        }
        if state.is_cut && self.has_left(state, Budget::Heals) {
            hops.push(Hop::Heal);
        }
        let ticks: u32 = most_ticks.min(self.table.model.bounds.time - state.now);
        let listed: u64 = (hops.len() + state.flight.len()) as u64 + u64::from(ticks);
        self.table.ration.charge(state.work() + HOP_WORK * listed)?;
        hops.extend((1..=ticks).map(|ticks| Hop::Advance { ticks }));
        Ok(hops)
    }

    fn add_steps(
        &mut self,
        state: &State,
        local: LocalId,
        message: Option<MessageId>,
        hops: &mut Vec<Hop>,
    ) -> Result<(), Error> {
        for id in self.table.entry(Stimulus { local, message, now: state.now })?.steps() {
            self.table.ration.add(HOP_WORK);
            let step: &Step = &self.table.steps[id];
            let is_due =
                !matches!(step.kind, Kind::Timer { deadline, .. } if deadline > state.now.into());
            if !is_due || !budgets_of(step).all(|budget| self.has_left(state, budget)) {
                continue;
            }
            let in_flight = state.flight.len() + step.sends.len() - usize::from(message.is_some());
            match self.table.monitored(id, state.monitors, state.now)? {
                Ending::In(monitors) if self.allows_in_flight(in_flight) => {
                    hops.push(Hop::Step { step: id, monitors });
                }
                Ending::Fails => hops.push(Hop::Fail),
                Ending::In(_) | Ending::Blocked(_) => {}
            }
        }
        Ok(())
    }

    fn add_message_faults(&self, state: &State, position: usize, hops: &mut Vec<Hop>) {
        if self.has_left(state, Budget::Drops) {
            hops.push(Hop::Drop(position));
        }
        if self.has_left(state, Budget::Duplicates) && self.allows_in_flight(state.flight.len() + 1)
        {
            hops.push(Hop::Duplicate(position));
        }
    }

    pub fn has_left(&self, state: &State, budget: Budget) -> bool {
        self.budgets[budget].is_none_or(|most| state.used[budget] < most)
    }

    pub fn allows_in_flight(&self, count: usize) -> bool {
        self.table.model.bounds.messages.is_none_or(|most| count <= most as usize)
    }

    /// Whether it is a crash, a drop or a duplicate.
    pub fn is_fault(&self, hop: Hop) -> bool {
        match hop {
            Hop::Step { step, .. } => self.table.steps[step].crashes,
            Hop::Drop(_) | Hop::Duplicate(_) => true,
            Hop::Start(_) | Hop::Fail | Hop::Advance { .. } | Hop::Heal => false,
        }
    }

    /// Applies one of the [`hops`](Self::hops) of `state`.
    pub fn follow(&self, state: &mut State, hop: Hop) {
        match hop {
            Hop::Step { step, monitors } => {
                let step: &Step = &self.table.steps[step];
                if let Ending::In(local) = step.ending {
                    state.nodes[step.node] = local;
                }
                state.monitors = monitors;
                if let Some(message) = step.takes() {
                    self.table.take(&mut state.flight, message);
                }
                for &message in &step.sends {
                    self.table.send(&mut state.flight, message);
                }
                for budget in budgets_of(step) {
                    self.spend(state, budget);
                }
            }
            Hop::Start(position) => state.copy(&self.starts[position]),
            Hop::Fail => {}
            Hop::Drop(position) => {
                state.flight.remove(position);
                self.spend(state, Budget::Drops);
            }
            Hop::Duplicate(position) => {
                state.flight.insert(position, state.flight[position]);
                self.spend(state, Budget::Duplicates);
            }
            Hop::Advance { ticks } => state.now += ticks,
            Hop::Heal => state.is_cut = false,
        }
    }

    /// An unlimited budget is not counted, so that it does not tell states apart.
    fn spend(&self, state: &mut State, budget: Budget) {
        if self.budgets[budget].is_some() {
            state.used[budget] += 1;
        }
    }

    /// The state at the end of a path.
    pub fn end_of(&self, path: &[Hop]) -> State {
        let mut state = State::default();
        for &hop in path {
            self.follow(&mut state, hop);
        }
        state
    }

    /// The timeline of a path, if the checker's semantics lets each event happen.
    pub fn events(&self, path: &[Hop]) -> Option<Vec<Event>> {
        let [Hop::Start(position), path @ ..] = path else { return None };
        let mut state: State = self.starts[*position].clone();
        let mut cluster: Cluster = self.origins[*position].state.clone();
        let mut events: Vec<Event> = opening(&self.origins[*position].choices);
        for &hop in path {
            let event: Event = self.event(&state, &cluster, hop)?;
            if cluster.apply(self.table.model, &event).ok()? != Applied::Done {
                return None;
            }
            self.follow(&mut state, hop);
            events.push(event);
        }
        Some(events)
    }

    /// The event of a hop from `state`, which is `cluster`.
    fn event(&self, state: &State, cluster: &Cluster, hop: Hop) -> Option<Event> {
        let id_of_copy = |message: MessageId, copy: usize| {
            let message = &self.table.messages[message];
            let mut copies = cluster.flight.iter().filter(|other| other.message == *message);
            copies.nth(copy).map(|in_flight| in_flight.id)
        };
        let id_at = |position: usize| {
            let message: MessageId = state.flight[position];
            let earlier = state.flight[..position].iter().filter(|&&other| other == message);
            id_of_copy(message, earlier.count())
        };
        Some(match hop {
            Hop::Step { step, .. } => {
                let step: &Step = &self.table.steps[step];
                let mut event: Event = step.event.clone();
                if let Event::Deliver { message, .. } = &mut event {
                    *message = id_of_copy(step.takes()?, 0)?;
                }
                event
            }
            Hop::Start(_) | Hop::Fail => return None,
            Hop::Drop(position) => Event::Drop { message: id_at(position)? },
            Hop::Duplicate(position) => Event::Duplicate { message: id_at(position)? },
            Hop::Advance { ticks } => Event::AdvanceTime { ticks },
            Hop::Heal => Event::Heal,
        })
    }
}

/// The budgets that a step uses: that of its event, and a crash if it ends at a crashpoint.
fn budgets_of(step: &Step) -> impl Iterator<Item = Budget> + use<> {
    let own: Option<Budget> = Cluster::budget(&step.event);
    let at_crashpoint: bool = step.crashes && step.kind != Kind::Crash;
    own.into_iter().chain(at_crashpoint.then_some(Budget::Crashes))
}
