//! What becomes of each obligation, and of each plain action, throughout a loop or a trap.

use std::collections::{BTreeMap, BTreeSet};

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::fairness::{Conduct, Obligation};
use murphy_checker::semantics::mph::{Compound, Fairness, Model, Role, Trigger, Value};
use murphy_formats::ids::PartId;
use murphy_formats::mph::{Expr, File, Item, Member, Name};
use murphy_formats::timeline::Event;
use rustc_hash::FxHashSet;

use super::prospects::{Hindrance, Prospects};
use crate::Error;
use crate::model::timeline::Replay;
use crate::model::timeline::phrase::lane_name;
use crate::walk::{self, Key, show};

/// What is pending in some states.
#[derive(Default)]
pub struct Survey {
    /// Each thing, with its fate. Those that say most about a stall come first.
    pub duties: Vec<Duty>,
    /// The number of states.
    pub states: usize,
    /// Whether some code reads the clock in one where that is at its bound.
    pub reads_stopped_clock: bool,
    /// The number of the loop's first event that fires a timer while a message can be delivered.
    pub hasty_timer: Option<usize>,
}

/// An obligation or a plain action.
pub struct Duty {
    /// Its event, in the notation of timelines.
    pub event: String,
    /// Its fairness. A plain action has none.
    pub fairness: Option<Fairness>,
    /// What becomes of it.
    pub fate: Fate,
    /// For an action, its role's name and its own, where that is declared.
    pub action: Option<(String, Name)>,
    /// Whether it can lead to a state that the loop does not have.
    pub leads_out: bool,
}

/// What becomes of a [`Duty`]. A moment is the number of events that have happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is the event with this number.
    Met(usize),
    /// It is a timer, which the event with this number arms or cancels.
    Reset(usize),
    /// It is enabled in none of the states, for these reasons.
    Blocked(Vec<Hindrance>),
    /// It is only weakly fair, and is not enabled at this moment.
    Interrupted(usize, Hindrance),
    /// It is a plain action that is enabled, in all the states or only in some.
    Optional {
        /// Whether that is in all.
        is_steady: bool,
    },
    /// It is enabled at this moment, and the loop is unfair to it.
    Starved(usize),
    /// It can happen in a trap, except in the states that have these hindrances.
    Futile(Vec<Hindrance>),
}

impl Fate {
    /// All that holds it back.
    pub fn hindrances(&self) -> &[Hindrance] {
        match self {
            Self::Blocked(all) | Self::Futile(all) => all,
            Self::Interrupted(_, only) => std::slice::from_ref(only),
            Self::Met(_) | Self::Reset(_) | Self::Optional { .. } | Self::Starved(_) => &[],
        }
    }

    /// Its place in a list.
    fn order(&self) -> u8 {
        match self {
            Self::Starved(_) => 0,
            Self::Blocked(all) if matches!(all[..], [Hindrance::NotOffered(_)]) => 6,
            Self::Blocked(all) if matches!(all[..], [Hindrance::Down(_) | Hindrance::Queued]) => 4,
            Self::Blocked(_) => 1,
            Self::Interrupted(..) | Self::Optional { .. } => 2,
            Self::Futile(all) if !all.is_empty() => 2,
            Self::Reset(_) => 3,
            Self::Met(_) | Self::Futile(_) => 5,
        }
    }
}

/// What has been seen of one duty. A state is named by its position among those that were added.
#[derive(Default)]
struct Record {
    first_open: Option<usize>,
    /// The number of states, from the first on, in all of which it is enabled.
    steady: usize,
    /// Each hindrance, with the first state that has it.
    held: Vec<(usize, Hindrance)>,
    leads_out: bool,
    met: Option<Fate>,
}

/// Gathers a [`Survey`] state by state.
pub(super) struct Tally<'a> {
    model: &'a Model,
    file: &'a File,
    records: BTreeMap<Obligation, Record>,
    survey: Survey,
}

impl Survey {
    /// Of the states of a replay from the end of its way in on, which must close a loop with no fault.
    pub fn of_loop(replay: &Replay, way_in: usize, timely: bool) -> Result<Self, Error> {
        let (model, last): (&Model, usize) = (replay.model, replay.events.len());
        let file: File = super::parse(model)?;
        let own: FxHashSet<Key> =
            (way_in..=last).map(|at| walk::key(model, replay.state(at))).collect();
        let mut tally = Tally::new(model, &file);
        // The last state is the first again.
        for moment in way_in..last.max(way_in + 1) {
            let state: &Cluster = replay.state(moment);
            let mut prospects = Prospects::of(model, state)?;
            if timely {
                prospects.make_timely();
            }
            tally.add(state, &prospects, |next| !own.contains(&walk::key(model, next)));
            if let Some(next) = replay.events.get(moment) {
                tally.take(conduct(model, state, &next.event)?, moment + 1);
                if matches!(next.event, Event::FireTimer { .. }) && prospects.can_deliver() {
                    tally.survey.hasty_timer.get_or_insert(moment + 1);
                }
            }
        }
        Ok(tally.finish(replay.state(way_in), |tally, obligation, record, first_open| {
            let is_steady: bool = record.steady == tally.survey.states;
            match fairness(model, obligation) {
                None => Fate::Optional { is_steady },
                Some(Fairness::Weak) if !is_steady => {
                    let absent = || {
                        let state: &Cluster = replay.state(way_in + record.steady);
                        (record.steady, tally.absence(obligation, state))
                    };
                    let (state, hindrance) = record.held.first().copied().unwrap_or_else(absent);
                    Fate::Interrupted(way_in + state, hindrance)
                }
                Some(Fairness::Weak | Fairness::Strong) => Fate::Starved(way_in + first_open),
            }
        }))
    }
}

impl<'a> Tally<'a> {
    pub fn new(model: &'a Model, file: &'a File) -> Self {
        Self { model, file, records: BTreeMap::new(), survey: Survey::default() }
    }

    /// Adds the next state.
    pub fn add(
        &mut self,
        state: &Cluster,
        prospects: &Prospects,
        is_out: impl Fn(&Cluster) -> bool,
    ) {
        let position: usize = self.survey.states;
        self.survey.states += 1;
        self.survey.reads_stopped_clock |=
            prospects.reads_clock && state.now == self.model.bounds.time;
        for (obligation, successors) in &prospects.open {
            let record: &mut Record = self.records.entry(obligation.clone()).or_default();
            record.first_open.get_or_insert(position);
            if record.steady == position {
                record.steady += 1;
            }
            record.leads_out = record.leads_out || successors.iter().any(|it| is_out(&it.state));
        }
        for (obligation, &hindrance) in &prospects.held {
            let record: &mut Record = self.records.entry(obligation.clone()).or_default();
            if record.held.iter().all(|(_, known)| *known != hindrance) {
                record.held.push((position, hindrance));
            }
        }
    }

    /// Notes what the loop's event with this number meets.
    fn take(&mut self, conduct: Conduct, number: usize) {
        if let Some(obligation) = conduct.serves {
            let record: &mut Record = self.records.entry(obligation).or_default();
            if !matches!(record.met, Some(Fate::Met(_))) {
                record.met = Some(Fate::Met(number));
            }
        }
        for timer in conduct.resets {
            self.records.entry(timer).or_default().met.get_or_insert(Fate::Reset(number));
        }
    }

    /// The survey of a trap, whose first state is `first`.
    pub fn into_trap(self, first: &Cluster) -> Survey {
        self.finish(first, |_, _, record, _| {
            let hindrances = record.held.iter().map(|&(_, hindrance)| hindrance);
            // These pass by themselves, or else something else is to blame.
            let passes = |it: &Hindrance| {
                matches!(
                    it,
                    Hindrance::Down(_) | Hindrance::CutOff | Hindrance::Queued | Hindrance::NotDue
                )
            };
            Fate::Futile(hindrances.filter(|it| !passes(it)).collect())
        })
    }

    /// `unmet` gives the fate of what never happens, and is first enabled in the given state.
    fn finish(
        mut self,
        first: &Cluster,
        unmet: impl Fn(&Self, &Obligation, &Record, usize) -> Fate,
    ) -> Survey {
        self.add_unoffered(first);
        let mut duties: Vec<Duty> = Vec::new();
        for (obligation, record) in &self.records {
            let fate: Fate = match (&record.met, record.first_open) {
                // Such as a timer that is cancelled without ever being armed.
                (_, None) if record.held.is_empty() => continue,
                (Some(fate), _) => fate.clone(),
                (None, None) => Fate::Blocked(record.held.iter().map(|&(_, why)| why).collect()),
                (None, Some(first_open)) => unmet(&self, obligation, record, first_open),
            };
            let action = self.declaration(obligation);
            duties.push(Duty {
                event: event(self.model, obligation),
                fairness: fairness(self.model, obligation),
                fate,
                action: action.map(|(role, name, _)| (role.name.clone(), name.clone())),
                leads_out: record.leads_out,
            });
        }
        duties.sort_by_key(|duty| duty.fate.order());
        Survey { duties, ..self.survey }
    }

    /// Adds each `fair` or `strong` action that is never on offer, with any arguments.
    fn add_unoffered(&mut self, first: &Cluster) {
        let seen: BTreeSet<(PartId, u32)> = self.records.keys().filter_map(action_of).collect();
        for node in self.model.nodes.ids().filter(|_| !self.model.strands) {
            for (action, declared) in (0..).zip(&role_of(self.model, node).actions) {
                if declared.fairness.is_some() && !seen.contains(&(node, action)) {
                    let obligation = Obligation::Action { node, action, arguments: Vec::new() };
                    let held = vec![(0, self.absence(&obligation, first))];
                    self.records.insert(obligation, Record { held, ..Record::default() });
                }
            }
        }
    }

    /// Why an action is not even on offer in a state.
    fn absence(&self, obligation: &Obligation, state: &Cluster) -> Hindrance {
        match action_of(obligation) {
            Some((node, _)) if !Model::is_up(&state.parts[node]) => Hindrance::Down(node),
            _ => {
                let guard = self.declaration(obligation).and_then(|(_, _, guard)| guard);
                Hindrance::NotOffered(guard.map(Expr::span))
            }
        }
    }

    /// The role, the name and the guard of an action.
    fn declaration(
        &self,
        obligation: &Obligation,
    ) -> Option<(&'a Role, &'a Name, Option<&'a Expr>)> {
        let (node, action) = action_of(obligation)?;
        let role: &Role = role_of(self.model, node);
        let mut members = self.file.items.iter().flat_map(|item| match item {
            Item::Group(group) if group.name.text == role.name => group.members.as_slice(),
            _ => &[],
        });
        members.find_map(|member| match member {
            Member::Action { name, guard, .. }
                if name.text == role.actions[action as usize].name =>
            {
                Some((role, name, guard.as_ref()))
            }
            _ => None,
        })
    }
}

/// What an event means for fairness, but a plain action serves itself too.
fn conduct(model: &Model, state: &Cluster, event: &Event) -> Result<Conduct, Error> {
    let mut conduct = Conduct::of(model, state, event)?;
    if let Ok((node, Trigger::Act { action, arguments, .. })) = state.trigger(model, event)? {
        conduct.serves = Some(Obligation::Action { node, action, arguments });
    }
    Ok(conduct)
}

fn role_of(model: &Model, node: PartId) -> &Role {
    model.role(model.nodes[node].id)
}

fn action_of(obligation: &Obligation) -> Option<(PartId, u32)> {
    let Obligation::Action { node, action, .. } = *obligation else { return None };
    Some((node, action))
}

fn fairness(model: &Model, obligation: &Obligation) -> Option<Fairness> {
    match action_of(obligation) {
        Some((node, action)) => role_of(model, node).actions[action as usize].fairness,
        None if obligation.is_weak(model) => Some(Fairness::Weak),
        None => Some(Fairness::Strong),
    }
}

fn event(model: &Model, obligation: &Obligation) -> String {
    let name = |node: PartId| lane_name(model, node.0);
    match obligation {
        Obligation::Heal => "heal".into(),
        Obligation::Advance => "advance time".into(),
        Obligation::Delivery(message) => {
            let (from, to) = (name(message.sender), name(message.recipient));
            format!("deliver {} from {from} to {to}", show::message(model, message))
        }
        Obligation::Timer { node, timer } => {
            let &Value::Items(Compound::Timer(position), _) = timer else {
                unreachable!("an armed timer names its declaration")
            };
            let declared = &role_of(model, *node).timers[usize::from(position)].signature;
            format!("fire {} at {}", show::call(model, &declared.name, timer.items()), name(*node))
        }
        Obligation::Restart(node) => format!("restart {}", name(*node)),
        Obligation::Action { node, action, arguments } => {
            let declared: &str = &role_of(model, *node).actions[*action as usize].name;
            format!("act {} at {}", show::call(model, declared, arguments), name(*node))
        }
        Obligation::Strand(strand) => format!("step {}", lane_name(model, *strand)),
    }
}
