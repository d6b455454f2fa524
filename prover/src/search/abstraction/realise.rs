//! From a path to a timeline, by running it on the cluster semantics.

use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, Label, StateId};
use murphy_checker::cells::effects::Fault;
use murphy_checker::cells::moves::Origin;
use murphy_checker::semantics::cluster::{Applied, Cluster, InFlight};
use murphy_checker::semantics::mph::{Budget, End, Model, Network, Step, Trigger};
use murphy_formats::argument::MessageId;
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;

use super::path::{Hop, same_link};
use crate::search::problem::Problem;
use crate::walk::{own_event, with_choices};

/// A timeline that follows `path` as far as the first state that is looked for, if there is one
/// within the bounds. Where the path delivers a message twice, or past others, or leaves some in
/// flight, the timeline gains the duplicates, drops and idle deliveries that it needs.
pub fn realise(
    problem: &Problem,
    chart: &Chart,
    path: &[Hop],
) -> Result<Option<Vec<Event>>, Error> {
    let mut walker =
        Walker { problem, chart, cluster: chart.start.clone(), events: Vec::new(), met: false };
    walker.met = problem.is_met(&walker.cluster)?;
    for (done, hop) in path.iter().enumerate() {
        if !walker.met && !walker.follow(hop, &path[done + 1..])? {
            break;
        }
    }
    while !walker.met
        && problem.needs_quiet()
        && !walker.cluster.flight.is_empty()
        && walker.discard(0)?
    {}
    let within = problem.max_events.is_none_or(|most| walker.events.len() as u64 <= most);
    Ok((walker.met && within).then_some(walker.events))
}

struct Walker<'a> {
    problem: &'a Problem<'a>,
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
            Applied::Done => self.problem.is_met(&self.cluster)?,
            Applied::Failed(_) if self.problem.aim.is_violation() => true,
            _ => return Ok(false),
        };
        self.events.push(event);
        Ok(true)
    }

    fn positions(&self, message: u32) -> Vec<usize> {
        let flight = self.cluster.flight.iter().enumerate();
        flight
            .filter(|(_, InFlight { message: other, .. })| {
                *other == self.chart.messages[MessageId(message)]
            })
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
            Origin::Fault(Fault::Drop(message)) => (message.0, |message| Event::Drop { message }),
            Origin::Fault(Fault::Duplicate(message)) => {
                (message.0, |message| Event::Duplicate { message })
            }
        };
        let positions = self.positions(message);
        let Some(&position) = positions.get(hop.next.unwrap_or(0) as usize).or(positions.first())
        else {
            return Ok(false);
        };
        self.apply(event(self.cluster.flight[position].id))
    }

    fn step(&mut self, label: &Label, next: Option<u32>, rest: &[Hop]) -> Result<bool, Error> {
        let mut id: u64 = 0;
        if let Some(message) = label.takes {
            let Some(found) = self.make_deliverable(message.0, rest)? else { return Ok(false) };
            id = found;
        }
        let (model, node, now) = (self.chart.model, label.part, self.cluster.now);
        let slots = self.cluster.parts[PartId(node.0)].clone();
        let triggers: Vec<Trigger> = match label.takes {
            Some(message) => vec![Trigger::Deliver(self.chart.messages[message].clone())],
            None => model.own_triggers(PartId(node.0), &slots, now)?.value,
        };
        let mut events: Vec<Event> = Vec::new();
        for trigger in &triggers {
            model.each_step(
                PartId(node.0),
                &slots,
                trigger,
                now,
                label.crashes,
                &mut |choices, step| {
                    if self.matches(label, next, trigger, &step) {
                        let event = match trigger {
                            Trigger::Deliver(_) => {
                                Event::Deliver { message: id, choices: Vec::new() }
                            }
                            own => own_event(node.0, own),
                        };
                        events.push(with_choices(&event, choices));
                    }
                    Ok(())
                },
            )?;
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
        let slots = step.state.as_deref().unwrap_or(&self.cluster.parts[PartId(label.part.0)]);
        let crashes = matches!(trigger, Trigger::Crash) || matches!(step.end, End::Crashed { .. });
        let emits = label.emits.map_or(&[][..], |emission| &chart.emissions[emission].list);
        charges == label.charges
            && match step.end {
                End::Failed(_) => label.fails,
                End::Done | End::Crashed { .. } => {
                    !label.fails
                        && crashes == label.crashes
                        && next.is_none_or(|next| chart.slots(label.part, StateId(next)) == slots)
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
            let InFlight { id, message: envelope } = self.cluster.flight[position].clone();
            let ahead = self.cluster.flight[..position]
                .iter()
                .position(|InFlight { message: other, .. }| same_link(other, &envelope));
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
            Origin::Step(label) if self.chart.labels[label].takes == Some(MessageId(message)) => {
                Some(true)
            }
            Origin::Step(label) => {
                self.chart.labels[label].sends.contains(&MessageId(message)).then_some(false)
            }
            Origin::Fault(_) => None,
        };
        rest.iter().find_map(mention).unwrap_or(false)
    }

    /// Gets rid of the message at `position`: by a delivery that changes nothing, or else a drop.
    fn discard(&mut self, position: usize) -> Result<bool, Error> {
        let model: &Model = self.chart.model;
        let message = self.cluster.flight[position].id;
        let deliver = Event::Deliver { message, choices: Vec::new() };
        let mut trial = self.cluster.clone();
        let idle = matches!(trial.apply(model, &deliver)?, Applied::Done)
            && trial.parts == self.cluster.parts
            && trial.flight.len() < self.cluster.flight.len();
        self.apply(if idle { deliver } else { Event::Drop { message } })
    }
}
