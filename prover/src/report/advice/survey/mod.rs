//! Seeing which code runs and what cuts timelines off, for a fixed amount of counted work.

use std::collections::BTreeSet;

use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, StateId, StimulusId};
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{
    Budget, Compound, Emission, End, GroupKind, Model, Network, Step, Trigger, Value,
};
use murphy_formats::argument::Argument;
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;
use rand::seq::{IndexedRandom as _, SliceRandom as _};
use rand::{Rng as _, SeedableRng as _};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;

use super::sites::{Entry, SiteId, Sites};
use crate::walk::{self, Key, Kinds, Offer, Offers};

/// The work of an event apart from the model's own code, in the search's units of about 10 ns.
const EVENT_WORK: u64 = 100;
/// A chart's entry takes at least this much.
const ENTRY_WORK: u64 = 15;
/// Most walks have at most this many events; one in 2^n has up to 2^n times as many.
const SHORTEST_WALK: u64 = 24;

/// What is known of a model's behaviour from some state on.
pub struct Survey<'a> {
    pub model: &'a Model,
    pub sites: &'a Sites,
    /// The sites that can never run.
    pub ruled_out: BTreeSet<SiteId>,
    /// The bytes of each statement that was seen to disable a step.
    pub false_assumes: BTreeSet<(usize, usize)>,
    /// Whether `messages` was seen to disable an event.
    pub is_capped: bool,
    /// Whether every state was visited.
    pub is_exhaustive: bool,
    start: &'a Cluster,
    depth: Option<u64>,
    ran: BTreeSet<SiteId>,
    random: ChaCha8Rng,
    /// The work done, apart from the model's own, and how much of both ends the current stage.
    work: u64,
    limit: u64,
}

impl<'a> Survey<'a> {
    /// Knows only what the source rules out. `depth` is the most events after `start`.
    pub fn new(model: &'a Model, sites: &'a Sites, start: &'a Cluster, depth: Option<u64>) -> Self {
        let ruled_out = sites.all.iter().filter(|site| site.obstacle.is_some()).map(|site| site.id);
        let mut survey = Self {
            model,
            sites,
            ruled_out: ruled_out.collect(),
            false_assumes: BTreeSet::new(),
            is_capped: false,
            is_exhaustive: false,
            start,
            depth,
            ran: BTreeSet::new(),
            random: ChaCha8Rng::seed_from_u64(0),
            work: 0,
            limit: 0,
        };
        for step in (0..model.nodes.len() as u32).filter_map(|node| model.start(PartId(node)).ok())
        {
            survey.ran.extend(watchers(model, &step.emits));
        }
        survey
    }

    /// Finds out as much as `allowance` pays for. A stage that runs out of work rules nothing out.
    pub fn settle(&mut self, allowance: u64, argument: Option<&[u8]>) {
        let end: u64 = self.spent() + allowance;
        self.limit = self.spent() + allowance / 3;
        let (mut seen, mut least): (FxHashSet<Key>, u64) = (FxHashSet::default(), 0);
        let _ = self.walk(&mut |survey, cluster| {
            // Visiting every state takes about this for each one, and each message in flight there.
            if seen.insert(walk::key(survey.model, cluster)) {
                least += 3 * EVENT_WORK * (1 + cluster.flight.len() as u64);
            }
            !survey.is_settled()
        });
        if self.open().next().is_some() {
            self.limit = self.spent() + allowance / 3;
            let argument = argument.and_then(|bytes| Argument::parse(bytes).ok());
            let _ = argument.map(|argument| self.consult(&argument));
        }
        // A space that outgrows the fixed allowance is unlikely to fit in a little more.
        self.limit = end.min(self.spent() + 2 * super::ALLOWANCE);
        let may_fit: bool = self.spent() + least <= self.limit;
        if !self.is_settled() && may_fit && self.exhaust().is_ok() {
            self.is_exhaustive = true;
            self.ruled_out.extend(Vec::from_iter(self.open()));
        }
    }

    /// Walks at random for as long as `allowance` lasts, and shows each state to `visit`.
    pub fn sample(&mut self, allowance: u64, visit: &mut dyn FnMut(&Cluster) -> u64) {
        self.limit = self.spent() + allowance;
        let _ = self.walk(&mut |survey, cluster| {
            survey.work += visit(cluster);
            true
        });
    }

    /// The sites that were neither seen to run nor ruled out.
    fn open(&self) -> impl Iterator<Item = SiteId> {
        let ids = self.sites.all.iter().map(|site| site.id);
        ids.filter(|id| !self.ran.contains(id) && !self.ruled_out.contains(id))
    }

    fn is_settled(&self) -> bool {
        self.open().next().is_none()
            && self.sites.assumes.iter().all(|span| self.false_assumes.contains(span))
            && (self.is_capped || self.model.bounds.messages.is_none())
    }

    fn spent(&self) -> u64 {
        // The interpreter's steps are charged by the size of code, much of which is not run.
        self.work + self.model.meter.work() / 2
    }

    fn charge(&mut self, work: u64) -> Result<(), Error> {
        self.work += work;
        if self.spent() > self.limit {
            Err(Error::Limit("the allowance is spent".into()))
        } else {
            Ok(())
        }
    }

    /// Walks at random until the work runs out, or `visit` gives false.
    fn walk(&mut self, visit: &mut dyn FnMut(&mut Self, &Cluster) -> bool) -> Result<(), Error> {
        for number in 1_u64.. {
            let (mut cluster, longest) =
                (self.start.clone(), SHORTEST_WALK << number.trailing_zeros().min(6));
            let fault_chance: f64 = [0.0, 0.1, 0.3][number as usize % 3];
            self.charge(EVENT_WORK)?;
            for _ in 0..self.depth.map_or(longest, |depth| depth.min(longest)) {
                let Some(next) = self.wander(&cluster, fault_chance)? else { break };
                cluster = next;
                if !visit(self, &cluster) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// The state after a random event. Faults come last, but for the given chance.
    fn wander(&mut self, cluster: &Cluster, fault_chance: f64) -> Result<Option<Cluster>, Error> {
        let mut events: Vec<Event> = self.outlines(cluster)?;
        events.shuffle(&mut self.random);
        if !self.random.random_bool(fault_chance) {
            events.sort_by_key(|event| {
                matches!(event, Event::Crash { .. } | Event::Drop { .. } | Event::Duplicate { .. })
            });
        }
        for event in events {
            let mut next: Vec<Cluster> = self.successors(cluster, &event)?;
            // A persistent network offers every old message for ever, and most of them do nothing.
            next.retain(|next| self.model.network != Network::Persistent || next != cluster);
            if let Some(next) = next.choose(&mut self.random) {
                return Ok(Some(next.clone()));
            }
        }
        Ok(None)
    }

    /// Visits every state, breadth first.
    fn exhaust(&mut self) -> Result<(), Error> {
        let mut seen: FxHashSet<Key> = FxHashSet::from_iter([walk::key(self.model, self.start)]);
        let (mut layer, mut depth): (Vec<Cluster>, u64) = (vec![self.start.clone()], 0);
        while !layer.is_empty() && Some(depth) != self.depth {
            for cluster in std::mem::take(&mut layer) {
                let mut events: Vec<Event> = self.outlines(&cluster)?;
                let left: u32 = self.model.bounds.time - cluster.now;
                self.charge(left.into())?;
                events.extend((2..=left).map(|ticks| Event::AdvanceTime { ticks }));
                for event in events {
                    let next: Vec<Cluster> = self.successors(&cluster, &event)?;
                    self.charge(EVENT_WORK * next.len() as u64)?;
                    layer.extend(
                        next.into_iter().filter(|next| seen.insert(walk::key(self.model, next))),
                    );
                }
            }
            depth += 1;
        }
        Ok(())
    }

    /// The events that may be enabled, without their choices. A new partition enables nothing, so
    /// there is none, and the clock moves by one tick.
    fn outlines(&mut self, cluster: &Cluster) -> Result<Vec<Event>, Error> {
        let (model, kinds) = (self.model, Kinds::NO_PARTITIONS);
        let mut events: Vec<Event> = Vec::new();
        let mut add = |event: Event| {
            if walk::is_affordable(model, cluster, &event) {
                events.push(event);
            }
        };
        Offers::default().each(model, cluster, kinds, |offer| match offer {
            // Each message's faults stand right after its delivery.
            Offer::Delivery { in_flight, .. } => {
                let faults = Offer::MessageFault { flight: std::slice::from_ref(in_flight) };
                offer.each_event(model, kinds, &mut add)?;
                faults.each_event(model, kinds, &mut add)
            }
            Offer::MessageFault { .. } | Offer::Partition => Ok(()),
            Offer::Advance { .. } => Offer::Advance { most: 1 }.each_event(model, kinds, &mut add),
            Offer::Own { .. } | Offer::Heal => offer.each_event(model, kinds, &mut add),
        })?;
        self.charge(4 * events.len() as u64 + 15 * model.nodes.len() as u64)?;
        Ok(events)
    }

    /// The states that an event leads to with each of its choices. Notes all that it meets.
    fn successors(&mut self, cluster: &Cluster, event: &Event) -> Result<Vec<Cluster>, Error> {
        let (model, mut found) = (self.model, Vec::<Cluster>::new());
        self.charge(EVENT_WORK + 2 * cluster.flight.len() as u64)?;
        let Ok((node, trigger)) = cluster.trigger(model, event)? else {
            let mut next: Cluster = cluster.clone();
            let is_done: bool = next.apply(model, event)? == Applied::Done;
            self.is_capped |= !is_done && matches!(event, Event::Duplicate { .. });
            return Ok(Vec::from_iter(is_done.then_some(next)));
        };
        let (state, may_crash) = (&cluster.parts[node], cluster.has_left(model, Budget::Crashes));
        model.each_step(node, state, &trigger, cluster.now, may_crash, &mut |choices, step| {
            self.charge(EVENT_WORK)?;
            let mut next: Cluster = cluster.clone();
            if let Applied::Disabled(_) = next.apply(model, &walk::with_choices(event, choices))? {
                return self.note_cut(cluster, node.0, step);
            }
            self.ran.extend(
                site_of(model, node.0, state, &trigger)
                    .into_iter()
                    .chain(watchers(model, &step.emits)),
            );
            found.push(next);
            Ok(())
        })?;
        Ok(found)
    }

    /// Notes why a step that was on offer is not enabled.
    fn note_cut(&mut self, cluster: &Cluster, node: u32, mut step: Step) -> Result<(), Error> {
        if !step.end.is_disabled() {
            step = self.model.monitor(
                &cluster.parts[self.model.monitor_part()],
                PartId(node),
                &step.emits,
                cluster.now,
            )?;
        }
        match step.end {
            End::Disabled { at } => {
                self.false_assumes.extend(at.map(|span| (span.start, span.end)))
            }
            _ => self.is_capped = true,
        }
        Ok(())
    }

    /// Rules out what no entry of an accepted argument's chart runs. Every step that a timeline
    /// within the bounds takes is in that chart, or the argument would have met an uncharted box.
    fn consult(&mut self, argument: &Argument) -> Result<(), Error> {
        let entries =
            argument.chart.iter().map(|run| run.states.len() as u64 * run.stimuli.len() as u64);
        let least: u64 = entries.sum::<u64>().saturating_mul(ENTRY_WORK);
        if self.spent().saturating_add(least) > self.limit {
            return Ok(());
        }
        let model: &Model = self.model;
        let mut chart = Chart::new(model, self.start.clone(), &model.limits);
        for run in &argument.chart {
            for state in run.states.clone() {
                self.charge(2 * ENTRY_WORK * run.stimuli.len() as u64)?;
                chart.run(&murphy_formats::argument::EntryBlock {
                    states: state..state + 1,
                    ..run.clone()
                })?;
            }
        }
        let mut open: BTreeSet<SiteId> = self.open().collect();
        for label in chart.labels.items().iter().filter(|label| label.part < chart.monitors()) {
            let role: u32 = model.nodes[PartId(label.part.0)].role.0;
            let taken =
                label.takes.map(|message| (role, Entry::Handler(chart.messages[message].kind.0)));
            let emitted = label
                .emits
                .into_iter()
                .flat_map(|emission| watchers(model, &chart.emissions[emission].list));
            for id in taken.into_iter().chain(emitted) {
                open.remove(&id);
            }
        }
        for node in 0..chart.monitors().0 {
            let role: u32 = model.nodes[PartId(node)].role.0;
            for state in (0..chart.state_count(PartId(node)))
                .filter(|&state| chart.entry(PartId(node), StateId(state), StimulusId(0)).is_some())
            {
                if open.iter().any(|id| id.0 == role && !matches!(id.1, Entry::Handler(_))) {
                    self.strike_own_moves(
                        node,
                        &chart.slots(PartId(node), StateId(state)),
                        &mut open,
                    )?;
                }
            }
        }
        self.ruled_out.extend(open);
        Ok(())
    }

    /// Removes from `open` what a node in this state can run by itself at any time.
    fn strike_own_moves(
        &mut self,
        node: u32,
        state: &[Value],
        open: &mut BTreeSet<SiteId>,
    ) -> Result<(), Error> {
        let model: &Model = self.model;
        for now in 0..=model.bounds.time {
            self.charge(2 * ENTRY_WORK)?;
            for trigger in model.own_triggers(PartId(node), state, now)?.value {
                let Some(id) = site_of(model, node, state, &trigger) else { continue };
                if !walk::is_due(&trigger, now) || !open.contains(&id) {
                    continue;
                }
                model.each_step(PartId(node), state, &trigger, now, true, &mut |_, step| {
                    if !step.end.is_disabled() {
                        open.remove(&id);
                    }
                    self.charge(ENTRY_WORK)
                })?;
            }
        }
        Ok(())
    }
}

fn site_of(model: &Model, node: u32, state: &[Value], trigger: &Trigger) -> Option<SiteId> {
    let entry: Entry = match trigger {
        Trigger::Deliver(message) => Entry::Handler(message.kind.0),
        Trigger::Restart => Entry::Restart,
        Trigger::Timer { position, .. } => {
            let (_, Value::Items(Compound::Timer(timer), _)) =
                model.armed(PartId(node), state, *position)?
            else {
                return None;
            };
            Entry::Timer(timer.into())
        }
        Trigger::Act { action, .. } => Entry::Action(*action),
        Trigger::Crash | Trigger::Strand(_) => return None,
    };
    Some((model.nodes[PartId(node)].role.0, entry))
}

/// The handlers that monitors may have for some emissions.
fn watchers<'a>(model: &'a Model, emits: &'a [Emission]) -> impl Iterator<Item = SiteId> + 'a {
    let monitors = (0..).zip(&model.roles).filter(|(_, role)| role.kind == GroupKind::Monitor);
    monitors.flat_map(move |(role, _)| {
        emits.iter().map(move |emit| (role, Entry::Handler(emit.kind.0)))
    })
}
