//! Random walks, each under a [`Mix`] of its own. Half of the walks undo only a part of the one
//! before, so a timeline can pass through several mixes.

use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Budget, Model, Network, Trigger};
use murphy_checker::semantics::start::Opening;
use murphy_formats::timeline::{Choices, Event};
use rand::{Rng as _, SeedableRng as _};
use rand_chacha::ChaCha8Rng;

use super::mix::Mix;
use super::{Advance, Proposal, Source, Trail};
use crate::Error;
use crate::walk::{self, Kinds, Offer, Offers};

/// Most walks add at most this many events; one in 2^n adds up to 2^n times as many.
const SHORTEST_WALK: usize = 32;
const MOST_DOUBLINGS: u32 = 10;
/// How often choices are drawn again before an event is given up as not enabled.
const CHOICE_ATTEMPTS: usize = 4;
/// A partition must last a while to have any effect.
const HEAL_WEIGHT: f64 = 0.25;
/// The work of drawing a mix.
pub(super) const MIX_WORK: u64 = 50;
/// The work of drawing one choice, apart from the model's own code.
const CHOICE_WORK: u64 = 20;

/// An endless, seeded source of random walks. A longer run extends a shorter one.
pub struct RandomWalks {
    random: ChaCha8Rng,
    walks: u64,
    mix: Mix,
    offers: Offers,
    /// What has not been tried yet in the current state.
    options: Vec<Weighted>,
}

struct Weighted {
    weight: f64,
    event: Event,
}

impl Source for RandomWalks {
    fn propose(&mut self, trail: &mut Trail) -> Result<Proposal, Error> {
        self.walks += 1;
        self.draw_mix(trail.model);
        let kept: u64 = self.random.random_range(0..=trail.events().len() as u64);
        trail.rewind(if self.random.random() { kept as usize } else { 0 });
        trail.charge(MIX_WORK)?;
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
        Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            walks: 0,
            mix: Mix::default(),
            offers: Offers::default(),
            options: Vec::new(),
        }
    }

    /// Draws the mix of the steps that follow.
    pub(super) fn draw_mix(&mut self, model: &Model) {
        self.mix = Mix::draw(model, &mut self.random);
    }

    /// Draws among the options, without replacement, until one is taken.
    pub(super) fn step(&mut self, trail: &mut Trail) -> Result<Advance, Error> {
        if trail.awaits_start() {
            let choices: Choices = self.draw_start(trail)?;
            return trail.advance(&Event::Start { choices });
        }
        if !trail.has_room() {
            return Ok(Advance::Refused);
        }
        self.list_options(trail.model, trail.cluster())?;
        while !self.options.is_empty() {
            trail.charge(self.options.len() as u64)?;
            let event: Event = self.draw_option();
            match self.attempt(trail, &event)? {
                Advance::Refused => {}
                advance => return Ok(advance),
            }
        }
        Ok(Advance::Refused)
    }

    /// Draws the start's choices all at once, and again from the first whose number of outcomes the
    /// earlier ones have changed.
    fn draw_start(&mut self, trail: &mut Trail) -> Result<Choices, Error> {
        let (mut choices, mut drawn_among) = (Choices::new(), Vec::new());
        loop {
            trail.charge(CHOICE_WORK)?;
            let options: Vec<u32> = Opening::new(trail.model, &choices)?.options;
            if options == drawn_among {
                return Ok(choices);
            }
            let sound: usize = options.iter().zip(&drawn_among).take_while(|(a, b)| a == b).count();
            choices.truncate(sound);
            choices.extend(options[sound..].iter().map(|&outcomes| self.draw_outcome(outcomes)));
            drawn_among = options;
        }
    }

    fn draw_outcome(&mut self, outcomes: u32) -> u32 {
        let is_calm: bool = self.random.random_bool(self.mix.calm);
        if is_calm { 0 } else { self.random.random_range(0..outcomes) }
    }

    /// Lists what may be enabled. An offer that is a family gives one option, drawn at random.
    fn list_options(&mut self, model: &Model, cluster: &Cluster) -> Result<(), Error> {
        let Self { random, mix, offers, options, .. } = self;
        options.clear();
        let mut add = |weight: f64, event: Event| {
            if walk::is_affordable(model, cluster, &event) {
                options.push(Weighted { weight: weight * mix.of_kind(&event), event });
            }
        };
        // The timers are offered before the clock is.
        let mut next_deadline: Option<u64> = None;
        Ok(offers.each(model, cluster, Kinds::ALL, |offer| {
            if !offer.is_ready(model, cluster) {
                if let Offer::Own { trigger: &Trigger::Timer { deadline, .. }, .. } = offer {
                    next_deadline = Some(next_deadline.map_or(deadline, |next| next.min(deadline)));
                }
                return Ok(());
            }
            match offer {
                Offer::Delivery { in_flight, .. } => {
                    let event = Event::Deliver { message: in_flight.id, choices: Choices::new() };
                    add(mix.of_delivery(&in_flight.message), event);
                }
                Offer::Own { node, trigger } => {
                    add(mix.of_trigger(model, node, trigger), walk::own_event(node, trigger));
                }
                Offer::MessageFault { flight } => {
                    let message = flight[random.random_range(0..flight.len() as u64) as usize].id;
                    add(1.0, Event::Drop { message });
                    add(1.0, Event::Duplicate { message });
                }
                Offer::Advance { most } => {
                    let wait = next_deadline.map(|deadline| deadline - u64::from(cluster.now));
                    add(1.0, Event::AdvanceTime { ticks: draw_ticks(most, wait, random) });
                }
                Offer::Heal => add(HEAL_WEIGHT, Event::Heal),
                Offer::Partition => {
                    let nodes = 0..model.nodes.len() as u32;
                    let (first, second) = nodes.partition(|&node| node == 0 || random.random());
                    add(1.0, Event::Partition { first, second });
                }
            }
            Ok(())
        })?)
    }

    /// Removes one option, with a chance in proportion to its weight.
    fn draw_option(&mut self) -> Event {
        let total: f64 = self.options.iter().map(|option| option.weight).sum();
        let mut ticket: f64 = total * self.random.random::<f64>();
        let drawn = self.options.iter().position(|option| {
            ticket -= option.weight;
            ticket < 0.0
        });
        // Rounding can leave a little of the ticket over.
        self.options.swap_remove(drawn.unwrap_or(0)).event
    }

    /// Tries an event without choices, and then with some that are drawn at random.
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
        let is_unchanged =
            |(parts, next_id)| trail.cluster().parts == parts && trail.cluster().next_id == next_id;
        if advance == Advance::Taken && before.is_some_and(is_unchanged) {
            trail.rewind(trail.events().len() - 1);
            return Ok(Advance::Refused);
        }
        Ok(advance)
    }

    /// Draws the outcomes one at a time, since each may decide which are met after it.
    fn draw_choices(&mut self, trail: &mut Trail, event: &Event) -> Result<Choices, Error> {
        let model: &Model = trail.model;
        let mut choices = Choices::new();
        let Ok((node, trigger)) = trail.cluster().trigger(model, event)? else {
            return Ok(choices);
        };
        loop {
            trail.charge(CHOICE_WORK)?;
            let cluster: &Cluster = trail.cluster();
            let step = walk::step(model, cluster, node, &trigger, &choices)?;
            if step.is_crashed() && !cluster.has_left(model, Budget::Crashes) {
                if let Some(at_crashpoint) = choices.last_mut() {
                    *at_crashpoint = 0;
                }
                continue;
            }
            let Some(&options) = step.options.get(choices.len()) else { return Ok(choices) };
            choices.push(self.draw_outcome(options));
        }
    }
}

/// One tick, or any number up to `most`, or half of the time the `wait` for the next timer.
fn draw_ticks(most: u32, wait: Option<u64>, random: &mut ChaCha8Rng) -> u32 {
    match random.random_range(0..4_u32) {
        0 => 1,
        1 => random.random_range(1..=most),
        _ => wait.map_or(1, |wait| wait.min(most.into()) as u32),
    }
}
