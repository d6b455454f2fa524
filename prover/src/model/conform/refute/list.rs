//! A sweep for the `list` rule. It suits a log that tells which message each step took.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use murphy_checker::base::meter::ITEM_BYTES;
use murphy_checker::base::slices::SliceNumbering;
use murphy_checker::cells::chart::{ClockSpan, StateId, StimulusId};
use murphy_checker::rules::list::state::{Held, Setting, settings_of};
use murphy_checker::rules::list::successors::{Sequel, Successors};
use murphy_checker::rules::list::{MOST_CELLS, costs};
use murphy_formats::argument::{Cell, Head, MessageId, Rule};
use murphy_formats::ids::{Id as _, PartId};

use super::{Setback, Sweep};
use crate::Error;
use crate::encode::list::put_closed_state;
use crate::search::{Relaxation, STEPS_PER_UNIT, numbered};

/// The states so far.
#[derive(Default)]
struct Listed {
    states: SliceNumbering<u32, Setting>,
    /// The earliest time of each.
    firsts: Vec<u32>,
    /// Those that are new or earlier than they were, and have no place in the queue yet.
    fresh: Vec<u32>,
    /// What the checker will charge for them all.
    bytes: usize,
}

impl Listed {
    fn add(&mut self, cells: &[Setting], first: u32) {
        let id: u32 = self.states.number(cells);
        if id.index() == self.firsts.len() {
            self.firsts.push(first);
            self.bytes += costs::state_bytes(cells.len()) + costs::PERIOD_BYTES;
        } else if first < self.firsts[id.index()] {
            self.firsts[id.index()] = first;
        } else {
            return;
        }
        self.fresh.push(id);
    }
}

struct Lister<'a> {
    sweep: Sweep<'a>,
    relaxation: Relaxation,
    successors: Successors,
    listed: Listed,
}

pub(super) fn prove(mut sweep: Sweep, lossless: bool) -> Result<Vec<u8>, Setback> {
    let model = sweep.chart.model;
    sweep.chart.allow_fans();
    let mut relaxation =
        if lossless { Relaxation::counting(model) } else { Relaxation::exact(model) };
    relaxation.track_budgets(model);
    let mut system = relaxation.system(&sweep.chart);
    system.cells = numbered(system.cells.items().iter().copied().filter(|&it| it != Cell::Clock));
    let mut listed = Listed::default();
    for initial in system.initials(&sweep.chart)? {
        listed.add(&settings_of(&initial), 0);
    }
    let successors = Successors::new(&sweep.chart, system, &sweep.sought);
    let mut lister = Lister { sweep, relaxation, successors, listed };
    lister.close()?;

    let Lister { sweep, successors: Successors { system, .. }, listed, .. } = lister;
    let mut bulk: Vec<u8> = Vec::new();
    for (cells, &first) in listed.states.iter().zip(&listed.firsts) {
        put_closed_state(&mut bulk, cells, first);
    }
    let (cells, queues) = (system.cells.items().to_vec(), system.queues.items()[1..].to_vec());
    let head = Head { rule: Rule::List, closed: true, lossless, cells, queues, splits: Vec::new() };
    Ok(sweep.argument(head, &bulk))
}

impl Lister<'_> {
    fn close(&mut self) -> Result<(), Setback> {
        let mut queue: BinaryHeap<Reverse<(u64, u32)>> = BinaryHeap::new();
        loop {
            for id in std::mem::take(&mut self.listed.fresh) {
                let monitors: StateId =
                    self.successors.state_of(&self.listed.states[id], self.sweep.chart.monitors());
                queue.push(Reverse((self.sweep.level_of(monitors)?, id)));
            }
            let Some(Reverse((level, id))) = queue.pop() else { return Ok(()) };
            let began: u64 = self.successors.meter.work();
            self.expand(id)?;
            self.sweep.pace(level, (self.successors.meter.work() - began) / STEPS_PER_UNIT)?;
            if (self.listed.bytes / ITEM_BYTES) as u64 > self.sweep.chart.model.limits.items
                || self.successors.system.cells.len() as u64 > MOST_CELLS
            {
                let why = "the states or the messages are too many to list";
                return Err(Error::Stopped(why.into()).into());
            }
        }
    }

    /// Adds all that follows a state, charting whatever that takes.
    fn expand(&mut self, id: u32) -> Result<(), Error> {
        let cells: Vec<Setting> = self.listed.states[id].to_vec();
        let first: u32 = self.listed.firsts[id.index()];
        let clock = ClockSpan { first, last: self.sweep.chart.model.bounds.time };
        loop {
            let mut lacking: Vec<(PartId, StateId, StimulusId)> = Vec::new();
            let held = Held { cells: &cells, clock, events: 0 };
            self.successors.each(&self.sweep.chart, held, &mut |sequel| {
                match sequel {
                    Sequel::Moves { cells, clock, .. } => self.listed.add(cells, clock.first),
                    Sequel::Lacks { part, state, stimulus } => {
                        lacking.push((part, state, stimulus))
                    }
                    // A state is held at all later times, and a step that fails reaches nothing.
                    Sequel::Waits { .. } | Sequel::Fails { .. } => {}
                }
                Ok(())
            })?;
            if lacking.is_empty() {
                return Ok(());
            }
            let known: usize = self.sweep.chart.messages.len();
            for (part, state, stimulus) in lacking {
                self.sweep.chart(part, state, &[stimulus])?;
            }
            let chart = &self.sweep.chart;
            for message in (known..chart.messages.len()).map(MessageId::at) {
                let cell =
                    self.relaxation.cell_of(chart, message).expect("every message is counted");
                self.successors.system.cells.number(cell);
            }
            // A fan that was followed without those entries has lost some of its steps.
            self.successors.forget();
        }
    }
}
