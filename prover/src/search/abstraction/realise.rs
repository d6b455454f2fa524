//! From a path to a timeline, by running it on the cluster semantics.

use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, Label, StateId};
use murphy_checker::cells::effects::Fault;
use murphy_checker::cells::moves::Origin;
use murphy_checker::semantics::cluster::{Applied, Cluster, InFlight};
use murphy_checker::semantics::mph::{Budget, Emission, End, Model, Network, Step, Trigger, Value};
use murphy_checker::semantics::start::Start;
use murphy_formats::argument::MessageId;
use murphy_formats::timeline::{Choices, Event, length, opening};

use super::path::{Hop, Path, same_link};
use crate::search::portfolio::handle::{EngineHandle, Halt};
use crate::search::task::LoadedTask;
use crate::walk::{own_event, with_choices};

/// The work of finding and applying the event of one hop.
const HOP_WORK: u64 = 500;

/// Reports the timeline that `path` stands for, if there is one, and gives its length.
pub fn report(
    task: &LoadedTask,
    chart: &Chart,
    path: &Path,
    handle: &EngineHandle,
) -> Result<Option<usize>, Halt> {
    handle.spend(HOP_WORK * path.hops.len() as u64)?;
    let Some(timeline) = realise(task, chart, path)? else { return Ok(None) };
    let length = length(&timeline) as usize;
    handle.found(timeline)?;
    Ok(Some(length))
}

/// A timeline that follows `path` as far as the first state that meets the goal, if there is one
/// within the bounds. Where the path delivers a message twice, or past others, or leaves some in
/// flight, the timeline gains the duplicates, drops and idle deliveries that it needs.
pub fn realise(task: &LoadedTask, chart: &Chart, path: &Path) -> Result<Option<Vec<Event>>, Error> {
    let Start { choices, state } = &task.starts[path.start];
    let is_at_goal: bool = task.is_met(state)?;
    let mut walker =
        Walker { task, chart, cluster: state.clone(), events: opening(choices), is_at_goal };
    for (done, hop) in path.hops.iter().enumerate() {
        if walker.is_at_goal || !walker.follow(hop, &path.hops[done + 1..])? {
            break;
        }
    }
    if task.needs_quiet() {
        walker.empty_network()?;
    }
    let is_within: bool = task.max_events.is_none_or(|most| length(&walker.events) <= most);
    Ok((walker.is_at_goal && is_within).then_some(walker.events))
}

/// A timeline that is being made. Its methods that try an event say whether it was applied.
struct Walker<'a> {
    task: &'a LoadedTask<'a>,
    chart: &'a Chart<'a>,
    cluster: Cluster,
    events: Vec<Event>,
    is_at_goal: bool,
}

/// Following the path.
impl Walker<'_> {
    /// Applies `event`, unless the walk has ended.
    fn apply(&mut self, event: Event) -> Result<bool, Error> {
        if self.is_at_goal {
            return Ok(false);
        }
        self.is_at_goal = match self.cluster.apply(self.chart.model, &event)? {
            Applied::Done => self.task.is_met(&self.cluster)?,
            Applied::Failed(_) if self.task.sought.is_violation() => true,
            Applied::Failed(_) | Applied::Disabled(_) => return Ok(false),
        };
        self.events.push(event);
        Ok(true)
    }

    /// Takes `hop`, which the `rest` of the path follows.
    fn follow(&mut self, hop: &Hop, rest: &[Hop]) -> Result<bool, Error> {
        let event: Option<Event> = match hop.origin {
            Origin::Step(label) => return self.step(&self.chart.labels[label], hop.next, rest),
            Origin::Fault(Fault::Advance(ticks)) => Some(Event::AdvanceTime { ticks }),
            Origin::Fault(Fault::Heal) => Some(Event::Heal),
            Origin::Fault(Fault::Drop(message)) => {
                self.id_of(message, hop.copy).map(|message| Event::Drop { message })
            }
            Origin::Fault(Fault::Duplicate(message)) => {
                self.id_of(message, hop.copy).map(|message| Event::Duplicate { message })
            }
        };
        event.map_or(Ok(false), |event| self.apply(event))
    }

    /// Takes a step that has `label` and leads to `next`.
    fn step(&mut self, label: &Label, next: Option<StateId>, rest: &[Hop]) -> Result<bool, Error> {
        let (model, node) = (self.chart.model, label.part);
        let mut offered: Vec<(Trigger, Event)> = Vec::new();
        if let Some(message) = label.takes {
            let Some(id) = self.make_deliverable(message, rest)? else { return Ok(false) };
            let trigger = Trigger::Deliver(self.chart.messages[message].clone());
            offered.push((trigger, Event::Deliver { message: id, choices: Choices::new() }));
        } else {
            for trigger in
                model.own_triggers(node, &self.cluster.parts[node], self.cluster.now)?.value
            {
                let event: Event = own_event(node, &trigger);
                offered.push((trigger, event));
            }
        }

        let (slots, now) = (&self.cluster.parts[node], self.cluster.now);
        let mut fitting: Vec<Event> = Vec::new();
        for (trigger, event) in &offered {
            model.each_step(node, slots, trigger, now, label.crashes, &mut |choices, step| {
                if self.fits(label, next, trigger, &step) {
                    fitting.push(with_choices(event, choices));
                }
                Ok(())
            })?;
        }
        for event in fitting {
            if self.apply(event)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `step` is one that has `label` and leads to `next`.
    fn fits(&self, label: &Label, next: Option<StateId>, trigger: &Trigger, step: &Step) -> bool {
        let charges: Option<Budget> = match trigger {
            Trigger::Restart => Some(Budget::Restarts),
            Trigger::Timer { .. } => Some(Budget::Timers),
            Trigger::Deliver(_) | Trigger::Crash | Trigger::Act { .. } | Trigger::Strand(_) => None,
        };
        if charges != label.charges {
            return false;
        }
        match step.end {
            End::Failed(_) => return label.fails,
            End::Disabled { .. } => return false,
            End::Done | End::Crashed { .. } => {}
        }
        let chart: &Chart = self.chart;
        let crashes: bool = matches!(trigger, Trigger::Crash) || step.is_crashed();
        let slots: &[Value] = step.state.as_deref().unwrap_or(&self.cluster.parts[label.part]);
        let sends = label.sends.iter().map(|&sent| &chart.messages[sent]);
        let emits: &[Emission] =
            label.emits.map_or(&[], |emission| &chart.emissions[emission].list);
        !label.fails
            && crashes == label.crashes
            && next.is_none_or(|next| chart.slots(label.part, next) == slots)
            && step.sends.iter().eq(sends)
            && step.emits == emits
    }
}

/// Mending the network.
impl Walker<'_> {
    /// The positions in flight of the copies of `message`.
    fn positions(&self, message: MessageId) -> Vec<usize> {
        let (flight, wanted) = (&self.cluster.flight, &self.chart.messages[message]);
        (0..flight.len()).filter(|&position| flight[position].message == *wanted).collect()
    }

    /// The id of this copy of `message`, or of the first if there are fewer.
    fn id_of(&self, message: MessageId, copy: usize) -> Option<u64> {
        let positions: Vec<usize> = self.positions(message);
        let position: usize = *positions.get(copy).or(positions.first())?;
        Some(self.cluster.flight[position].id)
    }

    /// The id of a copy of `message` that can be delivered now, leaving enough for the `rest`.
    fn make_deliverable(&mut self, message: MessageId, rest: &[Hop]) -> Result<Option<u64>, Error> {
        let network: Network = self.chart.model.network;
        loop {
            let positions: Vec<usize> = self.positions(message);
            let Some(&position) = positions.first() else { return Ok(None) };
            let flight: &[InFlight] = &self.cluster.flight;
            let id: u64 = flight[position].id;
            let shares_queue =
                |other: &InFlight| same_link(&other.message, &flight[position].message);
            let uses_last_copy: bool = network != Network::Persistent && positions.len() == 1;
            let is_mended: bool = if network == Network::Fifo
                && let Some(ahead) = flight[..position].iter().position(shares_queue)
            {
                self.discard(ahead)?
            } else if uses_last_copy && self.is_needed_again(message, rest) {
                self.apply(Event::Duplicate { message: id })?
            } else {
                false
            };
            if !is_mended {
                return Ok(Some(id));
            }
        }
    }

    /// Whether `rest` takes `message` before it sends it.
    fn is_needed_again(&self, message: MessageId, rest: &[Hop]) -> bool {
        for hop in rest {
            let Origin::Step(label) = hop.origin else { continue };
            let label: &Label = &self.chart.labels[label];
            if label.takes == Some(message) {
                return true;
            }
            if label.sends.contains(&message) {
                return false;
            }
        }
        false
    }

    /// Discards messages for as long as it can, or until the goal is met.
    fn empty_network(&mut self) -> Result<(), Error> {
        while !self.is_at_goal && !self.cluster.flight.is_empty() {
            if !self.discard(0)? {
                break;
            }
        }
        Ok(())
    }

    /// Gets rid of the message at `position`: by a delivery that changes nothing, or else a drop.
    fn discard(&mut self, position: usize) -> Result<bool, Error> {
        let model: &Model = self.chart.model;
        let message: u64 = self.cluster.flight[position].id;
        let delivery = Event::Deliver { message, choices: Choices::new() };
        let mut trial: Cluster = self.cluster.clone();
        let is_idle: bool = trial.apply(model, &delivery)? == Applied::Done
            && trial.parts == self.cluster.parts
            && trial.flight.len() < self.cluster.flight.len();
        self.apply(if is_idle { delivery } else { Event::Drop { message } })
    }
}
