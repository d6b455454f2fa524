//! A timeline that follows a log, in words: its events, the code that it ran, and what it violates.
//!
//! It keeps no state but the last, so that it is no larger than the timeline.

use std::collections::BTreeMap;

use murphy_checker::semantics::mph::{Model, RoleId, Trigger};
use murphy_formats::ids::{Id as _, PartId};
use murphy_formats::mph::{self, GroupKind, Item, Member};
use murphy_formats::timeline::{Event, split_start};

use super::log::{Cursor, Log, Spot};
use super::walker::{Taken, Walker};
use crate::Error;
use crate::model::timeline::phrase::{Phrase, name_of, start_line};
use crate::walk::show;

/// One event.
pub struct Told {
    pub phrase: Phrase,
    /// All that it emits, observed or not.
    pub emitted: Vec<String>,
    /// The lines that it explains.
    pub lines: Vec<Spot>,
}

/// The first state in which a property is violated.
pub struct Breach {
    /// The position of the property.
    pub property: usize,
    /// The number of events before it.
    pub events: usize,
}

pub struct Account {
    /// The choices of the start in words, if it has any.
    pub start: Option<String>,
    /// The lines that the start explains.
    pub start_lines: Vec<Spot>,
    pub events: Vec<Told>,
    /// How much of the log it explains.
    pub cursor: Cursor,
    /// The node whose step, at the very end, goes on to emit something that the log does not have.
    pub strayer: Option<PartId>,
    pub breaches: Vec<Breach>,
    /// How often it ran each handler, timer and action, by the names of [`Routine`].
    pub runs: BTreeMap<(RoleId, String), u64>,
}

impl Account {
    /// The account of `timeline`, in each of whose states the `properties` are tested.
    pub fn of(
        model: &Model,
        log: &Log,
        timeline: &[Event],
        properties: &[usize],
    ) -> Result<Self, Error> {
        let (choices, events) = split_start(timeline);
        let mut walker = Walker::start(model, log, choices)?;
        let mut account = Self {
            start: start_line(choices),
            start_lines: Vec::new(),
            events: Vec::new(),
            cursor: log.beginning(),
            strayer: None,
            breaches: Vec::new(),
            runs: BTreeMap::new(),
        };
        let mut unbroken: Vec<usize> = properties.to_vec();
        account.start_lines = account.catch_up(log, &walker.cursor);
        account.test(model, &walker, &mut unbroken)?;
        for event in events {
            let phrase = Phrase::of(model, &walker.cluster, event)?;
            let timer: Option<String> = match event {
                Event::FireTimer { .. } => phrase.what.clone(),
                _ => None,
            };
            let mut emitted: Vec<String> = Vec::new();
            if let Some(taken) = walker.take(event)? {
                account.count(model, &taken, timer.as_deref());
                emitted.extend(taken.step.emits.iter().map(|emission| {
                    let name: &str = show::message_name(model, emission.kind);
                    show::call(model, name, emission.payload.items())
                }));
            }
            let lines: Vec<Spot> = account.catch_up(log, &walker.cursor);
            account.events.push(Told { phrase, emitted, lines });
            account.test(model, &walker, &mut unbroken)?;
        }
        Ok(account)
    }

    /// The last line that is explained within so many events, if there is one.
    pub fn last_line_within(&self, events: usize) -> Option<Spot> {
        let lines = self.events[..events].iter().flat_map(|told| &told.lines);
        self.start_lines.iter().chain(lines).next_back().copied()
    }

    /// Moves on to `cursor`, and gives the lines on the way.
    fn catch_up(&mut self, log: &Log, cursor: &Cursor) -> Vec<Spot> {
        let mut spots: Vec<Spot> = Vec::new();
        for ((lines, &from), &to) in log.streams.iter().zip(&self.cursor.read).zip(&cursor.read) {
            spots.extend(lines[from.index()..to.index()].iter().map(|line| line.spot));
        }
        self.cursor.clone_from(cursor);
        spots
    }

    fn test(
        &mut self,
        model: &Model,
        walker: &Walker,
        unbroken: &mut Vec<usize>,
    ) -> Result<(), Error> {
        self.strayer = walker.stray.as_ref().map(|(node, _)| *node);
        // The system was never in a state that contradicts its log.
        if self.strayer.is_some() {
            return Ok(());
        }
        for property in walker.cluster.violated(model, unbroken)? {
            self.breaches.push(Breach { property, events: self.events.len() });
            unbroken.retain(|&other| other != property);
        }
        Ok(())
    }

    /// Counts the routines that a step ran. `timer` is the one that fired, with its arguments.
    fn count(&mut self, model: &Model, taken: &Taken, timer: Option<&str>) {
        let role: RoleId = model.nodes[taken.node].role;
        let own: Option<String> = match &taken.trigger {
            Trigger::Deliver(it) => Some(format!("on {}", show::message_name(model, it.kind))),
            Trigger::Restart => Some("on restart".into()),
            Trigger::Timer { .. } => timer.map(|call| format!("timer {}", name_of(call))),
            Trigger::Act { action, .. } => {
                Some(format!("action {}", model.roles[role].actions[action.index()].name))
            }
            Trigger::Crash | Trigger::Strand(_) => None,
        };
        let crashes: bool = taken.step.is_crashed() || matches!(taken.trigger, Trigger::Crash);
        // Where a message is called `crash`, `on crash` is its handler.
        let tells: bool = crashes && model.messages.iter().all(|message| message.name != "crash");
        for name in own.into_iter().chain(tells.then(|| "on crash".into())) {
            *self.runs.entry((role, name)).or_default() += 1;
        }
    }
}

/// A handler, timer or action, and how often some timelines ran it.
pub struct Routine {
    /// The name of its role.
    pub role: String,
    /// Such as `on Vote`, `timer Retry` or `action Campaign`.
    pub name: String,
    /// Its offset in the source.
    pub at: usize,
    pub runs: u64,
}

/// Each routine of the model's nodes but `on start`, with its runs in all of `accounts`.
pub fn coverage(model: &Model, accounts: &[&Account]) -> Result<Vec<Routine>, Error> {
    let source: &str = &model.subject.source;
    let file = mph::parse(source).map_err(|error| mph::placed(&error, source))?;
    let groups = file.items.iter().filter_map(|item| match item {
        Item::Group(group) => Some(group),
        _ => None,
    });
    let mut routines: Vec<Routine> = Vec::new();
    for (role, group) in model.roles.ids().zip(groups) {
        for member in group.members.iter().filter(|_| group.kind != GroupKind::Monitor) {
            let (word, name) = match member {
                Member::On { name, .. } if name.text != "start" => ("on", name),
                Member::Timer { name, .. } => ("timer", name),
                Member::Action { name, .. } => ("action", name),
                _ => continue,
            };
            let key = (role, format!("{word} {}", name.text));
            let runs: u64 = accounts.iter().filter_map(|account| account.runs.get(&key)).sum();
            routines.push(Routine {
                role: group.name.text.clone(),
                name: key.1,
                at: name.at,
                runs,
            });
        }
    }
    Ok(routines)
}
