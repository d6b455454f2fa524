//! Timelines of one length as strings of bits.
//!
//! Each event has a field of its own, the first event's leftmost, that holds the code of a
//! [`Letter`]. If there are several initial states, a field for the position of one stands before
//! those. Decoding runs on the cluster semantics and uses none of the circuit's tables, so the
//! two can be tested against each other.

use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::{Budget, Model, Trigger};
use murphy_checker::semantics::start::{Start, Starts};
use murphy_formats::argument::MessageId;
use murphy_formats::ids::PartId;
use murphy_formats::timeline::{Choices, Event, opening};

use super::unrolling::{Letter, Unrolling};
use crate::Error;
use crate::base::watch::Watch;
use crate::base::words::counted;
use crate::walk::{event_word, is_due, own_event, with_choices};

/// The schedules of a model's timelines of one length.
pub struct Encoding<'m> {
    pub(super) unrolling: Unrolling<'m>,
}

impl<'m> Encoding<'m> {
    /// The encoding of the timeline without events.
    pub fn empty(model: &'m Model, starts: &[Start], watch: Watch) -> Self {
        Self { unrolling: Unrolling::new(model, starts, watch) }
    }

    /// The encoding of the timelines of `length` events. It is an error if there plainly are none.
    pub fn new(model: &'m Model, length: u64, watch: Watch) -> Result<Self, Error> {
        let starts: Vec<Start> = Starts::of(model)?.states;
        if starts.is_empty() {
            return Err(Error::Invalid(
                "`on start` fails, so no timeline has any events; `murphy check` shows why".into(),
            ));
        }
        let too_long = |most: u64| {
            let most: String = counted(most, event_word(model));
            Error::Invalid(format!("--length is {length}, but no timeline has more than {most}"))
        };
        if let Some(most) = model.bounds.events.filter(|&most| most < length) {
            return Err(too_long(most));
        }
        let mut encoding = Self::empty(model, &starts, watch);
        while encoding.length() < length {
            if !encoding.extend()? {
                return Err(too_long(encoding.length()));
            }
        }
        Ok(encoding)
    }

    /// Adds a field for one more event, unless no timeline is that long. Says whether it did.
    pub fn extend(&mut self) -> Result<bool, Error> {
        Ok(self.model().bounds.events != Some(self.length()) && self.unrolling.extend()?)
    }

    /// The model.
    pub fn model(&self) -> &'m Model {
        self.unrolling.chart.model
    }

    /// The number of events.
    pub fn length(&self) -> u64 {
        self.unrolling.layers.len() as u64
    }

    /// The width of each event's field.
    pub fn widths(&self) -> Vec<u32> {
        let layers = self.unrolling.layers.iter();
        layers.map(|letters| letters.len().next_power_of_two().ilog2().max(1)).collect()
    }

    /// The width of the field for the initial state, which is 0 if there is only one.
    pub fn start_width(&self) -> u32 {
        self.unrolling.starts.len().next_power_of_two().ilog2()
    }

    /// The width of a schedule.
    pub fn bits(&self) -> u32 {
        self.start_width() + self.widths().iter().sum::<u32>()
    }

    /// The timeline that a string of `0` and `1` stands for. There is none if the string has another
    /// width, a code is unused, an event is not enabled, or one follows a failed step.
    pub fn decode(&self, schedule: &str) -> Result<Option<Vec<Event>>, Error> {
        let Some((field, mut rest)) = schedule.split_at_checked(self.start_width() as usize) else {
            return Ok(None);
        };
        let position =
            if field.is_empty() { Some(0) } else { usize::from_str_radix(field, 2).ok() };
        let Some(start) = position.and_then(|position| self.unrolling.starts.get(position)) else {
            return Ok(None);
        };
        let mut cluster: Cluster = start.state.clone();
        let mut events: Vec<Event> = opening(&start.choices);
        let mut has_failed: bool = false;
        for (letters, width) in self.unrolling.layers.iter().zip(self.widths()) {
            let Some((field, later)) = rest.split_at_checked(width as usize) else {
                return Ok(None);
            };
            if has_failed {
                return Ok(None);
            }
            let code: Option<usize> = usize::from_str_radix(field, 2).ok();
            let Some((letter, _)) = code.and_then(|code| letters.get(code)) else {
                return Ok(None);
            };
            let Some(event) = self.event(&cluster, *letter)? else { return Ok(None) };
            match cluster.apply(self.model(), &event)? {
                Applied::Done => {}
                Applied::Failed(_) => has_failed = true,
                Applied::Disabled(_) => return Ok(None),
            }
            events.push(event);
            rest = later;
        }
        Ok(rest.is_empty().then_some(events))
    }

    /// The event that a letter stands for in a state. It need not be enabled.
    fn event(&self, cluster: &Cluster, letter: Letter) -> Result<Option<Event>, Error> {
        let messages = &self.unrolling.chart.messages;
        let id = |message: MessageId, copy: usize| {
            let mut copies =
                cluster.flight.iter().filter(|other| other.message == messages[message]);
            copies.nth(copy).map(|in_flight| in_flight.id)
        };
        Ok(match letter {
            Letter::Drop { message, copy } => {
                id(message, copy).map(|message| Event::Drop { message })
            }
            Letter::Duplicate { message, copy } => {
                id(message, copy).map(|message| Event::Duplicate { message })
            }
            Letter::Advance { ticks } => Some(Event::AdvanceTime { ticks }),
            Letter::Step { node, takes: Some(message), rank } => {
                let Some(id) = id(message, 0) else { return Ok(None) };
                if !Model::is_up(&cluster.parts[node]) {
                    return Ok(None);
                }
                let event = Event::Deliver { message: id, choices: Choices::new() };
                let trigger = Trigger::Deliver(messages[message].clone());
                self.ranked(cluster, node, vec![(trigger, event)], rank)?
            }
            Letter::Step { node, takes: None, rank } => {
                let slots = &cluster.parts[node];
                let triggers = self.model().own_triggers(node, slots, cluster.now)?.value;
                let offers = triggers.into_iter().map(|trigger| {
                    let event: Event = own_event(node, &trigger);
                    (trigger, event)
                });
                self.ranked(cluster, node, offers.collect(), rank)?
            }
        })
    }

    /// The step of some rank among those that `offers` give a node, counted as the chart lists them:
    /// whatever is left of the budgets, but without the events whose budget is 0.
    fn ranked(
        &self,
        cluster: &Cluster,
        node: PartId,
        offers: Vec<(Trigger, Event)>,
        rank: u32,
    ) -> Result<Option<Event>, Error> {
        let (model, slots, now) = (self.model(), &cluster.parts[node], cluster.now);
        let allowed = |budget: Budget| model.bounds.allows(budget);
        let mut events: Vec<Event> = Vec::new();
        for (trigger, event) in &offers {
            if !is_due(trigger, now) || !Cluster::budget(event).is_none_or(allowed) {
                continue;
            }
            let may_crash: bool = allowed(Budget::Crashes);
            model.each_step(node, slots, trigger, now, may_crash, &mut |choices, step| {
                if !step.end.is_disabled() {
                    events.push(with_choices(event, choices));
                }
                Ok(())
            })?;
        }
        Ok(events.into_iter().nth(rank as usize))
    }
}
