//! Random walks.
//!
//! Under one fixed mix of events, every walk looks alike: the budgets are spent in the first few
//! steps, and no message waits for long. So each walk draws a mix of its own, in which some faults,
//! actions, messages and nodes are common, and others all but absent. Half of the walks undo only a
//! part of the one before, so a timeline can pass through several mixes.

use std::rc::Rc;

use murphy_checker::semantics::cluster::{Cluster, InFlight};
use murphy_checker::semantics::mph::{Budget, Model, Network, Trigger, Value};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Choices, Event};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Advance, Proposal, Source, Trail};
use crate::Error;
use crate::walk::{self, EventKind};

/// The weights that a mix gives. None is zero, so a walk ends only when nothing is enabled.
const USUAL_WEIGHTS: [f64; 6] = [0.001, 0.125, 1.0, 1.0, 1.0, 8.0];
const FAULT_WEIGHTS: [f64; 6] = [0.000_01, 0.000_01, 0.01, 0.05, 0.25, 1.0];
/// Most walks add at most this many events; one in 2^n adds up to 2^n times as many.
const SHORTEST_WALK: usize = 32;
const MOST_DOUBLINGS: u32 = 10;
/// How often choices are drawn again before an event is given up as not enabled.
const CHOICE_ATTEMPTS: usize = 4;

/// An endless, seeded source of random walks. A longer run extends a shorter one.
pub struct RandomWalks {
    random: ChaCha8Rng,
    walks: u64,
    mix: Mix,
    triggers: Vec<Known>,
    options: Vec<(f64, Event)>,
}

/// A node's own triggers, with the state and the clock for which they were found.
type Known = (Rc<[Value]>, u32, Vec<Trigger>);

/// How likely each thing is in one walk.
#[derive(Default)]
struct Mix {
    kinds: Vec<f64>,
    messages: Vec<f64>,
    nodes: Vec<f64>,
    /// By role, then by action.
    actions: Vec<Vec<f64>>,
    strands: Vec<f64>,
    /// The chance that a choice is left at 0, which at a crashpoint is to go on.
    calm: f64,
}

impl Mix {
    fn draw(model: &Model, random: &mut ChaCha8Rng) -> Self {
        let calm: f64 = [0.0, 0.0, 0.5, 0.9][random.random_range(0..4_u32) as usize];
        let mut weight = |weights: [f64; 6]| weights[random.random_range(0..6_u32) as usize];
        let kinds = EventKind::ALL.map(|kind| match kind {
            EventKind::Drop | EventKind::Duplicate | EventKind::Crash | EventKind::Partition => {
                weight(FAULT_WEIGHTS)
            }
            _ => weight(USUAL_WEIGHTS),
        });
        // In half of the walks, all the things of one sort are equally likely.
        let mut weights = |count: usize| -> Vec<f64> {
            let varied: bool = random.random();
            let mut weight = || USUAL_WEIGHTS[random.random_range(0..6_u32) as usize];
            (0..count).map(|_| if varied { weight() } else { 1.0 }).collect()
        };
        Self {
            kinds: kinds.to_vec(),
            messages: weights(model.messages.len()),
            nodes: weights(model.nodes.len()),
            actions: model.roles.iter().map(|role| weights(role.actions.len())).collect(),
            strands: weights(model.strand_list.len()),
            calm,
        }
    }
}

impl Source for RandomWalks {
    fn propose(&mut self, trail: &mut Trail) -> Result<Proposal, Error> {
        self.walks += 1;
        self.mix = Mix::draw(trail.model, &mut self.random);
        let kept: u64 = self.random.random_range(0..=trail.events().len() as u64);
        trail.rewind(if self.random.random() { kept as usize } else { 0 });
        trail.charge(50)?;
        for _ in 0..SHORTEST_WALK << self.walks.trailing_zeros().min(MOST_DOUBLINGS) {
            match self.step(trail)? {
                Advance::Taken => {}
                Advance::Refused => break,
                Advance::Hit(events) => return Ok(Proposal::Candidate(events)),
            }
        }
        Ok(Proposal::Miss)
    }
}

impl RandomWalks {
    /// The walks of a seed.
    pub fn new(seed: u64) -> Self {
        let random = ChaCha8Rng::seed_from_u64(seed);
        Self { random, walks: 0, mix: Mix::default(), triggers: Vec::new(), options: Vec::new() }
    }

    /// Draws among the options, without replacement, until one is taken.
    fn step(&mut self, trail: &mut Trail) -> Result<Advance, Error> {
        if !trail.has_room() {
            return Ok(Advance::Refused);
        }
        self.list_options(trail.model, trail.cluster())?;
        while !self.options.is_empty() {
            trail.charge(self.options.len() as u64)?;
            let total: f64 = self.options.iter().map(|(weight, _)| weight).sum();
            let mut ticket: f64 = total * self.random.random::<f64>();
            let drawn = self.options.iter().position(|(weight, _)| {
                ticket -= weight;
                ticket < 0.0
            });
            let (_, event) = self.options.swap_remove(drawn.unwrap_or(0));
            match self.attempt(trail, &event)? {
                Advance::Refused => {}
                advance => return Ok(advance),
            }
        }
        Ok(Advance::Refused)
    }

    fn attempt(&mut self, trail: &mut Trail, event: &Event) -> Result<Advance, Error> {
        // A persistent network offers every old message for ever, and most of them do nothing.
        let may_idle =
            trail.model.network == Network::Persistent && matches!(event, Event::Deliver { .. });
        let before = may_idle.then(|| (trail.cluster().parts.clone(), trail.cluster().next_id));
        let mut advance: Advance = trail.advance(event)?;
        for _ in 0..CHOICE_ATTEMPTS {
            if advance != Advance::Refused {
                break;
            }
            let choices: Choices = self.draw_choices(trail, event)?;
            if choices.is_empty() {
                break;
            }
            advance = trail.advance(&walk::with_choices(event, &choices))?;
        }
        let unchanged =
            |(parts, next_id)| trail.cluster().parts == parts && trail.cluster().next_id == next_id;
        if advance == Advance::Taken && before.is_some_and(unchanged) {
            trail.rewind(trail.events().len() - 1);
            return Ok(Advance::Refused);
        }
        Ok(advance)
    }

    /// Draws the outcomes one at a time, since each may decide which are met after it.
    fn draw_choices(&mut self, trail: &mut Trail, event: &Event) -> Result<Choices, Error> {
        let (model, mut choices) = (trail.model, Choices::new());
        let Ok((node, trigger)) = trail.cluster().trigger(model, event)? else {
            return Ok(choices);
        };
        loop {
            trail.charge(20)?;
            let cluster: &Cluster = trail.cluster();
            let step = walk::step(model, cluster, node.0, &trigger, &choices)?;
            if step.end.is_crashed() && !cluster.has_left(model, Budget::Crashes) {
                choices.last_mut().into_iter().for_each(|crash| *crash = 0);
                continue;
            }
            let Some(&options) = step.options.get(choices.len()) else { return Ok(choices) };
            let calm: bool = self.random.random_bool(self.mix.calm);
            choices.push(if calm { 0 } else { self.random.random_range(0..options) });
        }
    }

    /// Lists what may be enabled. The faults that could strike many places get one option each.
    fn list_options(&mut self, model: &Model, cluster: &Cluster) -> Result<(), Error> {
        self.refresh_triggers(model, cluster)?;
        let Self { random, mix, triggers, options, .. } = self;
        options.clear();
        let mut add = |weight: f64, event: Event| {
            if Cluster::budget(&event).is_none_or(|budget| cluster.has_left(model, budget)) {
                options.push((weight * mix.kinds[EventKind::of(&event) as usize], event));
            }
        };
        for (position, InFlight { id, message }) in cluster.flight.iter().enumerate() {
            if cluster.obstacle(model, position).is_none() {
                let weight: f64 =
                    mix.messages[message.kind.0 as usize] * mix.nodes[message.recipient.0 as usize];
                add(weight, Event::Deliver { message: *id, choices: Choices::new() });
            }
        }
        for (node, (_, _, triggers)) in triggers.iter().enumerate() {
            for trigger in triggers {
                let weight: f64 = match *trigger {
                    Trigger::Timer { deadline, .. } if deadline > cluster.now.into() => continue,
                    Trigger::Crash => 1.0 / model.nodes.len() as f64,
                    Trigger::Act { action, .. } => {
                        mix.nodes[node]
                            * mix.actions[model.nodes[PartId(node as u32)].role.0 as usize]
                                [action as usize]
                    }
                    Trigger::Strand(strand) => mix.strands[strand as usize],
                    _ => mix.nodes[node],
                };
                add(weight, walk::own_event(node as u32, trigger));
            }
        }
        if !cluster.flight.is_empty() {
            let InFlight { id: message, .. } =
                cluster.flight[random.random_range(0..cluster.flight.len() as u64) as usize];
            add(1.0, Event::Drop { message });
            add(1.0, Event::Duplicate { message });
        }
        if cluster.now < model.bounds.time {
            add(1.0, Event::AdvanceTime { ticks: draw_ticks(model, cluster, triggers, random) });
        }
        if cluster.partition.is_some() {
            add(0.25, Event::Heal);
        } else if model.nodes.len() > 1 && cluster.has_left(model, Budget::Partitions) {
            let (first, second) =
                (0..model.nodes.len() as u32).partition(|&node| node == 0 || random.random());
            add(1.0, Event::Partition { first, second });
        }
        Ok(())
    }

    fn refresh_triggers(&mut self, model: &Model, cluster: &Cluster) -> Result<(), Error> {
        for (node, state) in cluster.parts.iter().take(model.nodes.len()).enumerate() {
            let known = self.triggers.get(node);
            if known.is_some_and(|(old, now, _)| Rc::ptr_eq(old, state) && *now == cluster.now) {
                continue;
            }
            let fresh = (
                state.clone(),
                cluster.now,
                model.own_triggers(PartId(node as u32), state, cluster.now)?.value,
            );
            match self.triggers.get_mut(node) {
                Some(stale) => *stale = fresh,
                None => self.triggers.push(fresh),
            }
        }
        Ok(())
    }
}

/// One tick, or up to the next deadline, or any number that is allowed.
fn draw_ticks(
    model: &Model,
    cluster: &Cluster,
    triggers: &[Known],
    random: &mut ChaCha8Rng,
) -> u32 {
    let left: u32 = model.bounds.time - cluster.now;
    let waits =
        triggers.iter().flat_map(|(_, _, triggers)| triggers).filter_map(|trigger| match trigger {
            Trigger::Timer { deadline, .. } => {
                deadline.checked_sub(cluster.now.into()).filter(|&wait| wait > 0)
            }
            _ => None,
        });
    match random.random_range(0..4_u32) {
        0 => 1,
        1 => random.random_range(1..=left),
        _ => waits.min().map_or(1, |wait| wait.min(left.into()) as u32),
    }
}
