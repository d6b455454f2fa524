//! The cells that are no part's, and what moves do to them.
//!
//! The system must track the clock and some cell of every message, so that the surroundings show
//! which messages may be in flight.

use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, LabelId};
use murphy_checker::cells::effects::{Fault, effects, guards};
use murphy_checker::cells::relation::{Constraint, Level, Move, QueueId, Relation};
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::Budget;
use murphy_formats::argument::{Cell, MessageId};

use super::fetch_list;
use super::rows::Rows;

/// The position and the value of a cell that is not 0.
pub type Setting = (u32, u32);

/// Where a move leads that is not enabled.
const NOWHERE: u32 = u32::MAX;

/// What can happen in some surroundings, whatever the tuple is.
#[derive(Default)]
pub struct Prospects {
    /// The clock.
    pub now: u32,
    /// Whether they may be those of a settled state.
    pub quiet: bool,
    /// How many more messages the cap allows.
    room: i64,
    /// 0 for the nodes' own moves, and then one more than each message that may be delivered.
    pub causes: Vec<u32>,
    /// The drops and duplicates, message by message, then ticks and healing, with where each leads.
    pub faults: Vec<(Fault, u32)>,
}

/// One thing that is known of some surroundings. All of it lies together, to be fetched at once.
#[derive(Clone, Copy)]
enum Note {
    Clock(u32),
    /// So many messages are in flight.
    Flight(u32),
    /// They are not those of a settled state.
    Busy,
    /// This message may be delivered.
    Offer(u32),
    /// A fault leads to these surroundings.
    Fault(Fault, u32),
    /// A step with this label leads to these surroundings.
    Tried(u32, u32),
}

/// The surroundings that have been met. One of them is *current*.
pub struct NetworkState {
    /// The system. Cells may be appended for messages that are charted later.
    pub system: System,
    /// The settings of each, by ascending position. Those of the initial state are number 0.
    pub rows: Rows<Setting>,
    /// Those of the current surroundings.
    pub prospects: Prospects,
    current: u32,
    /// By surroundings, what is known of them. It is empty until they are first current.
    records: Vec<Vec<Note>>,
    /// By move, the surroundings from which it was last looked up, and where it leads from there.
    recent: Vec<(u32, u32)>,
    /// By label, how many more messages it leaves in flight.
    growth: Vec<i32>,
    /// By label, its move without the parts' cells.
    moves: Vec<Move>,
    settings: Vec<Setting>,
    images: Vec<u32>,
    /// How many moves have been applied.
    pub applied: u64,
}

impl NetworkState {
    /// Only the initial ones, which are not current yet.
    pub fn new(chart: &Chart, mut system: System) -> Self {
        let initial = (0..).zip(system.initial(chart).to_vec()).filter(|setting| setting.1 != 0);
        let mut rows: Rows<Setting> = Rows::default();
        rows.number(&initial.collect::<Vec<Setting>>());
        Self {
            system,
            rows,
            prospects: Prospects::default(),
            current: NOWHERE,
            records: Vec::new(),
            recent: Vec::new(),
            growth: Vec::new(),
            moves: Vec::new(),
            settings: Vec::new(),
            images: Vec::new(),
            applied: 0,
        }
    }

    /// Roughly the memory that they hold.
    pub fn bytes(&self) -> usize {
        self.rows.bytes() + 120 * self.records.len() + 18 * self.applied as usize
    }

    /// Makes the surroundings with this number current.
    #[inline]
    pub fn enter(&mut self, chart: &Chart, number: u32) -> Result<(), Error> {
        if number == self.current { Ok(()) } else { self.switch(chart, number) }
    }

    /// Starts to fetch what is known of surroundings that will be current soon, and later.
    #[inline]
    pub fn expect(&self, soon: u32, later: u32) {
        fetch_list(&self.records, soon, later);
    }

    fn switch(&mut self, chart: &Chart, number: u32) -> Result<(), Error> {
        self.current = number;
        self.records.resize(self.rows.count() as usize, Vec::new());
        if self.records[number as usize].is_empty() {
            self.records[number as usize] = self.describe(chart)?;
        }
        let Prospects { now, quiet, room, causes, faults } = &mut self.prospects;
        let cap = chart.model.bounds.messages.filter(|_| !self.system.lossless);
        (*now, *quiet, *room) = (0, true, cap.map_or(i64::MAX, i64::from));
        causes.clear();
        causes.push(0);
        faults.clear();
        for &note in &self.records[number as usize] {
            match note {
                Note::Clock(value) => *now = value,
                Note::Flight(count) => *room -= i64::from(count),
                Note::Busy => *quiet = false,
                Note::Offer(message) => causes.push(message + 1),
                Note::Fault(fault, next) => faults.push((fault, next)),
                Note::Tried(label, next) => self.recent[label as usize] = (number, next),
            }
        }
        Ok(())
    }

    /// What can be known of the current surroundings before any step is tried. It is never nothing.
    fn describe(&mut self, chart: &Chart) -> Result<Vec<Note>, Error> {
        let (system, settings) = (&self.system, &self.rows[self.current]);
        let value = |cell: Cell| {
            settings.iter().find(|at| system.cells[Level(at.0)] == cell).map(|at| at.1)
        };
        let now: u32 = value(Cell::Clock).unwrap_or(0);
        let mut notes: Vec<Note> = Vec::with_capacity(2 * settings.len() + 2);
        let is_busy: bool =
            settings.iter().any(|at| system.is_quiet_at_zero(system.cells[Level(at.0)]));
        notes.extend((now > 0 || !is_busy).then_some(Note::Clock(now)));
        notes.extend(is_busy.then_some(Note::Busy));
        notes.extend(value(Cell::Flight).map(Note::Flight));
        notes.extend(
            settings
                .iter()
                .filter_map(|at| messages(system, at).first().map(|id| Note::Offer(id.0))),
        );
        let mut flight: Vec<MessageId> = Vec::new();
        if [Budget::Drops, Budget::Duplicates].map(|budget| chart.model.bounds.budgets[budget])
            != [Some(0); 2]
        {
            flight.extend(settings.iter().flat_map(|at| messages(system, at)));
            flight.dedup();
        }
        let has_cut: bool = value(Cell::Cut).is_some();
        for fault in Fault::all(flight, chart.model.bounds.time - now)
            .filter(|&fault| fault != Fault::Heal || has_cut)
        {
            let Some(relations) = self.system.fault(chart, fault) else { continue };
            for way in 0.. {
                let Some(next) = self.apply(&relations, way)? else { break };
                notes.push(Note::Fault(fault, next));
            }
        }
        Ok(notes)
    }

    /// Whether a step with `label` can begin in the current surroundings.
    pub fn allows(&mut self, chart: &Chart, label: u32) -> Result<bool, Error> {
        let relations: Move = self.system.keep(guards(chart, &chart.labels[LabelId(label)]));
        self.change(&relations, 0)
    }

    /// Where a step with `label` leads from the current surroundings, if it is enabled.
    #[inline]
    pub fn after(&mut self, chart: &Chart, label: u32) -> Result<Option<u32>, Error> {
        let next: u32 = match self.recent.get(label as usize) {
            Some(&(from, next)) if from == self.current => next,
            Some(_) if i64::from(self.growth[label as usize]) > self.prospects.room => NOWHERE,
            _ => self.attempt(chart, label)?,
        };
        Ok((next != NOWHERE).then_some(next))
    }

    fn attempt(&mut self, chart: &Chart, label: u32) -> Result<u32, Error> {
        let new = chart.labels.items()[self.moves.len()..].iter();
        for label in new {
            self.moves.push(self.system.keep(effects(chart, label)));
            self.growth.push(label.sends.len() as i32 - i32::from(label.takes.is_some()));
        }
        self.recent.resize(self.moves.len(), (NOWHERE, NOWHERE));
        let relations: Move = std::mem::take(&mut self.moves[label as usize]);
        let next = self.apply(&relations, 0);
        self.moves[label as usize] = relations;
        let next: u32 = next?.unwrap_or(NOWHERE);
        self.records[self.current as usize].push(Note::Tried(label, next));
        self.recent[label as usize] = (self.current, next);
        Ok(next)
    }

    fn apply(&mut self, relations: &Move, way: usize) -> Result<Option<u32>, Error> {
        Ok(self.change(relations, way)?.then(|| self.rows.number(&self.settings)))
    }

    /// Puts in `settings` the outcome of `relations` with the number `way`, and says if there is
    /// one. Only a fault in a queue has several: one for each copy of its message.
    fn change(&mut self, relations: &Move, mut way: usize) -> Result<bool, Error> {
        self.applied += 1;
        self.settings.clear();
        let mut rest: &[Setting] = &self.rows[self.current];
        for &Constraint { level: position, ref relation } in relations {
            let mut value: u32 = 0;
            while let Some(&setting) = rest.first().filter(|setting| setting.0 <= position.0) {
                if setting.0 < position.0 {
                    self.settings.push(setting)
                } else {
                    value = setting.1
                }
                rest = &rest[1..];
            }
            self.images.clear();
            relation.image(value, &mut self.system.queues, &mut self.images)?;
            let branches = matches!(relation, Relation::Replace { .. });
            let chosen: usize = if branches { std::mem::take(&mut way) } else { 0 };
            let Some(&next) = self.images.get(chosen) else { return Ok(false) };
            self.settings.extend((next != 0).then_some((position.0, next)));
        }
        self.settings.extend_from_slice(rest);
        Ok(way == 0)
    }
}

/// The messages that a setting shows to be in flight; of a queue, the head first.
fn messages<'a>(system: &'a System, &(position, value): &Setting) -> &'a [MessageId] {
    match &system.cells[Level(position)] {
        Cell::Copies(message) | Cell::Seen(message) => std::slice::from_ref(message),
        Cell::Queue { .. } => &system.queues[QueueId(value)],
        _ => &[],
    }
}
