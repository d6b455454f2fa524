//! The cells that are no part's, and what moves do to them.
//!
//! The system must track the clock and some cell of every message, so that the surroundings show
//! which messages may be in flight.

use murphy_checker::Error;
use murphy_checker::proof::chart::Chart;
use murphy_checker::proof::system::{Fault, Move, Relation, System, effects, guards};
use murphy_formats::argument::Cell;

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
    pub room: usize,
    /// Each node with its own moves, and then each message that may be delivered, as a stimulus.
    pub stimuli: Vec<(u32, u32)>,
    /// The drops and duplicates, message by message, then ticks and healing, with where each leads.
    pub faults: Vec<(Fault, u32)>,
}

/// The surroundings that have been met. One of them is *current*.
pub struct Surroundings {
    /// The system. Cells may be appended for messages that are charted later.
    pub system: System,
    /// The settings of each, by ascending position. Those of the initial state are number 0.
    pub rows: Rows<Setting>,
    /// Those of the current surroundings.
    pub prospects: Prospects,
    current: u32,
    /// By surroundings, the moves that have been tried there, with where each leads.
    tried: Vec<Vec<(u32, u32)>>,
    /// By move, the surroundings from which it was last looked up, and where it leads from there.
    recent: Vec<(u32, u32)>,
    /// By surroundings, where their faults lie in `faults`, once they are known.
    fault_spans: Vec<Option<(u32, u32)>>,
    faults: Vec<(Fault, u32)>,
    /// By label, its move without the parts' cells.
    moves: Vec<Move>,
    settings: Vec<Setting>,
    images: Vec<u32>,
    /// How many moves have been applied.
    pub applied: u64,
}

impl Surroundings {
    /// Only the initial ones, which are not current yet.
    pub fn new(chart: &Chart, mut system: System) -> Self {
        let initial = (0..).zip(system.initial(chart)).filter(|setting| setting.1 != 0);
        let mut rows: Rows<Setting> = Rows::default();
        rows.number(&initial.collect::<Vec<Setting>>());
        Self {
            system,
            rows,
            prospects: Prospects::default(),
            current: NOWHERE,
            tried: Vec::new(),
            recent: Vec::new(),
            fault_spans: Vec::new(),
            faults: Vec::new(),
            moves: Vec::new(),
            settings: Vec::new(),
            images: Vec::new(),
            applied: 0,
        }
    }

    /// Roughly the memory that they hold.
    pub fn bytes(&self) -> usize {
        self.rows.bytes() + 64 * self.tried.len() + 12 * self.applied as usize
    }

    /// Makes the surroundings with this number current.
    #[inline]
    pub fn enter(&mut self, chart: &Chart, number: u32) -> Result<(), Error> {
        if number == self.current { Ok(()) } else { self.switch(chart, number) }
    }

    fn switch(&mut self, chart: &Chart, number: u32) -> Result<(), Error> {
        self.current = number;
        self.tried.resize(self.rows.count() as usize, Vec::new());
        self.fault_spans.resize(self.rows.count() as usize, None);
        for &(label, next) in &self.tried[number as usize] {
            self.recent[label as usize] = (number, next);
        }
        let Prospects { now, quiet, room, stimuli, .. } = &mut self.prospects;
        let cap = chart.model.bounds.messages.filter(|_| !self.system.lossless);
        (*now, *quiet, *room) = (0, true, cap.unwrap_or(u32::MAX) as usize);
        stimuli.clear();
        stimuli.extend((0..chart.monitors()).map(|node| (node, 0)));
        for setting @ &(position, value) in &self.rows[number] {
            let cell: Cell = self.system.cells[position];
            *quiet &= !self.system.is_quiet_at_zero(cell);
            match cell {
                Cell::Clock => *now = value,
                Cell::Flight => *room -= value as usize,
                _ => stimuli.extend(messages(&self.system, setting).first().map(|&head| {
                    (chart.messages[head].recipient, chart.stimulus_of[head as usize])
                })),
            }
        }
        let (first, end) = match self.fault_spans[number as usize] {
            Some(span) => span,
            None => self.find_faults(chart)?,
        };
        self.prospects.faults.clear();
        self.prospects.faults.extend(&self.faults[first as usize..end as usize]);
        Ok(())
    }

    fn find_faults(&mut self, chart: &Chart) -> Result<(u32, u32), Error> {
        let (first, settings) = (self.faults.len() as u32, self.rows[self.current].iter());
        let mut flight: Vec<u32> =
            settings.flat_map(|at| messages(&self.system, at)).copied().collect();
        flight.dedup();
        for fault in Fault::all(flight, chart.model.bounds.time - self.prospects.now) {
            let Some(relations) = self.system.fault(chart, fault) else { continue };
            for way in 0.. {
                let Some(next) = self.apply(&relations, way)? else { break };
                self.faults.push((fault, next));
            }
        }
        Ok(*self.fault_spans[self.current as usize].insert((first, self.faults.len() as u32)))
    }

    /// Whether a step with `label` can begin in the current surroundings.
    pub fn allows(&mut self, chart: &Chart, label: u32) -> Result<bool, Error> {
        let relations: Move = self.system.keep(guards(chart, &chart.labels[label]));
        self.change(&relations, 0)
    }

    /// Where a step with `label` leads from the current surroundings, if it is enabled.
    #[inline]
    pub fn after(&mut self, chart: &Chart, label: u32) -> Result<Option<u32>, Error> {
        let next: u32 = match self.recent.get(label as usize) {
            Some(&(from, next)) if from == self.current => next,
            _ => self.attempt(chart, label)?,
        };
        Ok((next != NOWHERE).then_some(next))
    }

    fn attempt(&mut self, chart: &Chart, label: u32) -> Result<u32, Error> {
        let new = chart.labels.items()[self.moves.len()..].iter();
        self.moves.extend(new.map(|label| self.system.keep(effects(chart, label))));
        self.recent.resize(self.moves.len(), (NOWHERE, NOWHERE));
        let relations: Move = std::mem::take(&mut self.moves[label as usize]);
        let next = self.apply(&relations, 0);
        self.moves[label as usize] = relations;
        let next: u32 = next?.unwrap_or(NOWHERE);
        self.tried[self.current as usize].push((label, next));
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
        for &(position, ref relation) in relations {
            let mut value: u32 = 0;
            while let Some(&setting) = rest.first().filter(|setting| setting.0 <= position) {
                if setting.0 < position {
                    self.settings.push(setting)
                } else {
                    value = setting.1
                }
                rest = &rest[1..];
            }
            self.images.clear();
            relation.image(value, &mut self.system.queues, &mut self.images)?;
            let branches = matches!(relation, Relation::Replace(..));
            let chosen: usize = if branches { std::mem::take(&mut way) } else { 0 };
            let Some(&next) = self.images.get(chosen) else { return Ok(false) };
            self.settings.extend((next != 0).then_some((position, next)));
        }
        self.settings.extend_from_slice(rest);
        Ok(way == 0)
    }
}

/// The messages that a setting shows to be in flight; of a queue, the head first.
fn messages<'a>(system: &'a System, &(position, value): &Setting) -> &'a [u32] {
    match &system.cells[position] {
        Cell::Copies(message) | Cell::Seen(message) => std::slice::from_ref(message),
        Cell::Queue(..) => &system.queues[value],
        _ => &[],
    }
}
