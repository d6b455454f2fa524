//! From a path of a relaxed cell system to a timeline of the model, or to what made it spurious.

use std::collections::BTreeSet;

use murphy_checker::Error;
use murphy_checker::cluster::{Applied, Cluster};
use murphy_checker::intern::Numbering;
use murphy_checker::lang::{Budget, End, Message, Model, Step, Trigger};
use murphy_checker::proof::chart::{Chart, Label};
use murphy_checker::proof::moves::Origin;
use murphy_checker::proof::system::{Fault, Move, Queues, queue_of};
use murphy_formats::argument::Cell;
use murphy_formats::mph::Network;
use murphy_formats::timeline::Event;

use super::quarry::Quarry;
use super::relaxation::Omission;

/// One move of a path.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    /// Which move.
    pub origin: Origin,
    /// For a step, the state that its node goes to, unless the step fails. For a drop or a
    /// duplicate in a queue, which copy of the message it is, counted from the head.
    pub next: Option<u32>,
}

impl Hop {
    /// The move `origin`, from the state `before` to the state `after`.
    pub fn between(
        chart: &Chart,
        cells: &Numbering<Cell>,
        queues: &Queues,
        origin: Origin,
        [before, after]: [&[u32]; 2],
    ) -> Self {
        let position = |cell: Cell| cells.find(&cell).map(|position| position as usize);
        let next = match origin {
            Origin::Step(label) => {
                position(Cell::Part(chart.labels[label].part)).map(|at| after[at])
            }
            Origin::Fault(Fault::Drop(message) | Fault::Duplicate(message)) => {
                position(queue_of(chart, message)).map(|at| {
                    let same = queues[before[at]]
                        .iter()
                        .zip(&queues[after[at]])
                        .take_while(|(a, b)| a == b);
                    let copies = same.filter(|pair| *pair.0 == message).count() as u32;
                    copies
                        .saturating_sub(matches!(origin, Origin::Fault(Fault::Duplicate(_))).into())
                })
            }
            Origin::Fault(_) => None,
        };
        Self { origin, next }
    }
}

/// Whether a move is enabled in `state`, which is to say that `state` is in it as a box.
pub fn is_enabled(relations: &Move, state: &[u32], queues: &mut Queues) -> bool {
    relations.iter().all(|(level, relation)| {
        let mut next: Vec<u32> = Vec::new();
        relation.image(state[*level as usize], queues, &mut next).is_ok() && !next.is_empty()
    })
}

/// What the relaxation must have left out for `path` to be possible, the most telling first: the
/// cheapest to restore and, among equals, the nearest to the end. `settled` says whether the path
/// ends in a state that was taken for settled.
pub fn omissions(chart: &Chart, path: &[Hop], settled: bool) -> Vec<Omission> {
    let numbers = chart.start.flight.iter().filter_map(|(_, message)| chart.messages.find(message));
    let flight: Vec<u32> = numbers.collect();
    let mut tally = Tally {
        chart,
        seen: flight.iter().copied().collect(),
        flight,
        used: chart.start.used,
        found: Vec::new(),
    };
    for hop in path {
        tally.follow(hop);
    }
    let Tally { mut found, flight, .. } = tally;
    found.extend(
        flight
            .iter()
            .filter(|_| settled)
            .map(|&message| Omission::Unsettled(chart.messages[message].kind)),
    );
    found.reverse();
    found.sort_by_key(|omission| match omission {
        Omission::Unsent(_) => 0,
        Omission::Overspent(_) => 1,
        Omission::Reused(_) => 2,
        Omission::Overtaken(..) => 3,
        Omission::Unsettled(_) => 4,
        Omission::Crowded => 5,
    });
    found
}

/// The network and the budgets along a path, kept exactly as far as the path allows.
struct Tally<'a> {
    chart: &'a Chart<'a>,
    flight: Vec<u32>,
    seen: BTreeSet<u32>,
    used: [u32; 6],
    found: Vec<Omission>,
}

impl Tally<'_> {
    fn follow(&mut self, hop: &Hop) {
        match hop.origin {
            Origin::Step(label) => {
                let label = &self.chart.labels[label];
                label.takes.into_iter().for_each(|message| self.deliver(message));
                let crash = label.crashes.then_some(Budget::Crashes);
                label.charges.into_iter().chain(crash).for_each(|budget| self.charge(budget));
                if hop.next.is_some() {
                    self.flight.extend(&label.sends);
                    self.seen.extend(&label.sends);
                }
            }
            Origin::Fault(Fault::Drop(message)) => {
                self.charge(Budget::Drops);
                self.find(message, hop.next).map(|position| self.flight.remove(position));
            }
            Origin::Fault(Fault::Duplicate(message)) => {
                self.charge(Budget::Duplicates);
                self.find(message, hop.next)
                    .into_iter()
                    .for_each(|position| self.flight.insert(position, message));
            }
            Origin::Fault(_) => {}
        }
        if self.chart.model.bounds.messages.is_some_and(|cap| self.flight.len() > cap as usize) {
            self.found.push(Omission::Crowded);
        }
    }

    fn find(&mut self, message: u32, copy: Option<u32>) -> Option<usize> {
        let copies = (0..self.flight.len()).filter(|&position| self.flight[position] == message);
        let position = copies.take(copy.unwrap_or(0) as usize + 1).last();
        let kind = self.chart.messages[message].kind;
        let omission = if self.seen.contains(&message) {
            Omission::Reused(kind)
        } else {
            Omission::Unsent(kind)
        };
        self.found.extend(position.is_none().then_some(omission));
        position
    }

    fn deliver(&mut self, message: u32) {
        let (chart, position) = (self.chart, self.find(message, None));
        let Some(position) = position.filter(|_| chart.model.network != Network::Persistent) else {
            return;
        };
        let envelope = &chart.messages[message];
        let ahead = self.flight[..position]
            .iter()
            .any(|&other| same_link(&chart.messages[other], envelope));
        if ahead && chart.model.network == Network::Fifo {
            let role = |node: u32| chart.model.nodes[node as usize].role;
            self.found.push(Omission::Overtaken(role(envelope.sender), role(envelope.recipient)));
        }
        self.flight.remove(position);
    }

    fn charge(&mut self, budget: Budget) {
        self.used[budget as usize] += 1;
        if self.chart.model.bounds.budgets[budget as usize]
            .is_some_and(|bound| self.used[budget as usize] > bound)
        {
            self.found.push(Omission::Overspent(budget));
        }
    }
}

fn same_link(one: &Message, other: &Message) -> bool {
    (one.sender, one.recipient) == (other.sender, other.recipient)
}

/// A timeline that follows `path` as far as the first state that is looked for, if there is one
/// within the bounds. Where the path delivers a message twice, or past others, or leaves some in
/// flight, the timeline gains the duplicates, drops and idle deliveries that it needs.
pub fn realise(quarry: &Quarry, chart: &Chart, path: &[Hop]) -> Result<Option<Vec<Event>>, Error> {
    let mut walker =
        Walker { quarry, chart, cluster: chart.start.clone(), events: Vec::new(), met: false };
    walker.met = quarry.is_met(&walker.cluster)?;
    for (done, hop) in path.iter().enumerate() {
        if !walker.met && !walker.follow(hop, &path[done + 1..])? {
            break;
        }
    }
    while !walker.met
        && quarry.needs_quiet()
        && !walker.cluster.flight.is_empty()
        && walker.discard(0)?
    {}
    let within = quarry.max_events.is_none_or(|most| walker.events.len() as u64 <= most);
    Ok((walker.met && within).then_some(walker.events))
}

struct Walker<'a> {
    quarry: &'a Quarry<'a>,
    chart: &'a Chart<'a>,
    cluster: Cluster,
    events: Vec<Event>,
    met: bool,
}

impl Walker<'_> {
    /// Applies `event`, unless the walk has ended. Says whether it could.
    fn apply(&mut self, event: Event) -> Result<bool, Error> {
        if self.met {
            return Ok(false);
        }
        self.met = match self.cluster.apply(self.chart.model, &event)? {
            Applied::Done => self.quarry.is_met(&self.cluster)?,
            Applied::Failed(_) if self.quarry.aim.safety => true,
            _ => return Ok(false),
        };
        self.events.push(event);
        Ok(true)
    }

    fn positions(&self, message: u32) -> Vec<usize> {
        let flight = self.cluster.flight.iter().enumerate();
        flight
            .filter(|(_, (_, other))| *other == self.chart.messages[message])
            .map(|pair| pair.0)
            .collect()
    }

    fn follow(&mut self, hop: &Hop, rest: &[Hop]) -> Result<bool, Error> {
        let (message, event): (u32, fn(u64) -> Event) = match hop.origin {
            Origin::Step(label) => return self.step(&self.chart.labels[label], hop.next, rest),
            Origin::Fault(Fault::Advance(ticks)) => {
                return self.apply(Event::AdvanceTime { ticks });
            }
            Origin::Fault(Fault::Heal) => return self.apply(Event::Heal),
            Origin::Fault(Fault::Drop(message)) => (message, |message| Event::Drop { message }),
            Origin::Fault(Fault::Duplicate(message)) => {
                (message, |message| Event::Duplicate { message })
            }
        };
        let positions = self.positions(message);
        let Some(&position) = positions.get(hop.next.unwrap_or(0) as usize).or(positions.first())
        else {
            return Ok(false);
        };
        self.apply(event(self.cluster.flight[position].0))
    }

    fn step(&mut self, label: &Label, next: Option<u32>, rest: &[Hop]) -> Result<bool, Error> {
        let mut id: u64 = 0;
        if let Some(message) = label.takes {
            let Some(found) = self.make_deliverable(message, rest)? else { return Ok(false) };
            id = found;
        }
        let (model, node, now) = (self.chart.model, label.part, self.cluster.now);
        let slots = self.cluster.parts[node as usize].clone();
        let triggers: Vec<Trigger> = match label.takes {
            Some(message) => vec![Trigger::Deliver(self.chart.messages[message].clone())],
            None => model.own_triggers(node, &slots, now)?.0,
        };
        let mut events: Vec<Event> = Vec::new();
        for trigger in &triggers {
            model.each_step(node, &slots, trigger, now, label.crashes, &mut |choices, step| {
                if self.matches(label, next, trigger, &step) {
                    events.push(event_of(node, trigger, id, choices.to_vec()));
                }
                Ok(())
            })?;
        }
        for event in events {
            if self.apply(event)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `step` is one that has `label` and leads to `next`.
    fn matches(&self, label: &Label, next: Option<u32>, trigger: &Trigger, step: &Step) -> bool {
        let chart = self.chart;
        let charges = match trigger {
            Trigger::Restart => Some(Budget::Restarts),
            Trigger::Timer { .. } => Some(Budget::Timers),
            _ => None,
        };
        let slots = step.state.as_deref().unwrap_or(&self.cluster.parts[label.part as usize]);
        let crashes = matches!(trigger, Trigger::Crash) || matches!(step.end, End::Crashed);
        let emits = label.emits.map_or(&[][..], |emission| &chart.emissions[emission].2);
        charges == label.charges
            && match step.end {
                End::Failed(_) => label.fails,
                End::Done | End::Crashed => {
                    !label.fails
                        && crashes == label.crashes
                        && next.is_none_or(|next| chart.slots(label.part, next) == slots)
                        && step
                            .sends
                            .iter()
                            .eq(label.sends.iter().map(|&sent| &chart.messages[sent]))
                        && step.emits == emits
                }
                _ => false,
            }
    }

    /// The id of a copy of `message` that can be delivered now, leaving enough for the `rest`.
    fn make_deliverable(&mut self, message: u32, rest: &[Hop]) -> Result<Option<u64>, Error> {
        let network = self.chart.model.network;
        loop {
            let positions = self.positions(message);
            let Some(&position) = positions.first() else { return Ok(None) };
            let (id, envelope) = self.cluster.flight[position].clone();
            let ahead = self.cluster.flight[..position]
                .iter()
                .position(|(_, other)| same_link(other, &envelope));
            let mended = match ahead.filter(|_| network == Network::Fifo) {
                Some(ahead) => self.discard(ahead)?,
                None if network != Network::Persistent
                    && positions.len() == 1
                    && self.is_needed_again(message, rest) =>
                {
                    self.apply(Event::Duplicate { message: id })?
                }
                None => false,
            };
            if !mended {
                return Ok(Some(id));
            }
        }
    }

    /// Whether `rest` uses `message` before it sends it.
    fn is_needed_again(&self, message: u32, rest: &[Hop]) -> bool {
        let mention = |hop: &Hop| match hop.origin {
            Origin::Step(label) if self.chart.labels[label].takes == Some(message) => Some(true),
            Origin::Step(label) => {
                self.chart.labels[label].sends.contains(&message).then_some(false)
            }
            Origin::Fault(_) => None,
        };
        rest.iter().find_map(mention).unwrap_or(false)
    }

    /// Gets rid of the message at `position`: by a delivery that changes nothing, or else a drop.
    fn discard(&mut self, position: usize) -> Result<bool, Error> {
        let model: &Model = self.chart.model;
        let message = self.cluster.flight[position].0;
        let deliver = Event::Deliver { message, choices: Vec::new() };
        let mut trial = self.cluster.clone();
        let idle = matches!(trial.apply(model, &deliver)?, Applied::Done)
            && trial.parts == self.cluster.parts
            && trial.flight.len() < self.cluster.flight.len();
        self.apply(if idle { deliver } else { Event::Drop { message } })
    }
}

fn event_of(node: u32, trigger: &Trigger, message: u64, choices: Vec<u32>) -> Event {
    match *trigger {
        Trigger::Deliver(_) => Event::Deliver { message, choices },
        Trigger::Crash => Event::Crash { node },
        Trigger::Restart => Event::Restart { node, choices },
        Trigger::Timer { position, .. } => Event::FireTimer { node, timer: position, choices },
        Trigger::Act { offer, .. } => Event::Act { node, offer, choices },
        Trigger::Strand(strand) => Event::Step { strand },
    }
}
