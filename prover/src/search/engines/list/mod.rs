//! Breadth-first search for the `list` rule: whole states, with the clock taken in spans.
//!
//! It finds what follows a state by the checker's own code, and relaxes nothing. So the search costs
//! what its check will, and that follows the states, whatever the nodes, choices and clock.

mod path;
mod reached;

use murphy_checker::base::meter::ITEM_BYTES;
use murphy_checker::cells::chart::{ClockSpan, LabelId};
use murphy_checker::cells::moves::Origin;
use murphy_checker::cells::system::System;
use murphy_checker::rules::list::MOST_CELLS;
use murphy_checker::rules::list::state::{Held, Setting, Snapshot, settings_of};
use murphy_checker::rules::list::successors::{Sequel, Successors};
use murphy_formats::argument::{Cell, MessageId, Rule};
use murphy_formats::ids::Id as _;

use self::path::Moment;
use self::reached::{Arrival, ListedId, Reached};
use super::{Checkpoints, Context, Prover};
use crate::search::abstraction::{self, EntryKey, Hop, LazyChart, Path, Relaxation, numbered};
use crate::search::portfolio::handle::Halt;
use crate::search::task::{LoadedTask, STEPS_PER_UNIT};
use crate::search::{Absence, Depth, Tally};
use crate::walk::Goal;

/// The work of looking up one successor.
const SUCCESSOR_WORK: u64 = 2;
/// A property is evaluated at so many times before the race may pause the engine.
const TIMES_AT_ONCE: u32 = 1000;

pub fn run(context: Context) -> Result<(), Halt> {
    List::new(context).run(context.handle)
}

struct List<'a> {
    context: Context<'a>,
    chart: LazyChart<'a>,
    relaxation: Relaxation,
    successors: Successors,
    reached: Reached,
    /// The state at each of the chart's starts.
    starts: Vec<ListedId>,
    /// The depth within which the goal is not reached.
    proved: Option<Depth>,
    checkpoints: Checkpoints,
    /// The reading of the successors' meter that has been counted as work.
    paid: u64,
}

/// A step that fails.
struct Failure {
    moment: Moment,
    label: LabelId,
}

/// The search.
impl<'a> List<'a> {
    fn new(context: Context<'a>) -> Self {
        let model = context.task.model;
        let mut chart: LazyChart = context.empty_chart();
        chart.allow_fans();
        let relaxation = Relaxation::exact(model);
        let mut system: System = relaxation.system(&chart);
        let cells = system.cells.items().iter().copied();
        system.cells = numbered(cells.filter(|&cell| cell != Cell::Clock));
        let initials = chart.starts.iter().map(|start| settings_of(&system.initial(&chart, start)));
        let (reached, starts) = Reached::new(initials, chart.start.now, model.bounds.time);
        Self {
            context,
            relaxation,
            successors: Successors::new(&chart, system, &context.task.sought),
            reached,
            starts,
            chart,
            proved: None,
            checkpoints: Checkpoints::default(),
            paid: 0,
        }
    }

    /// A moment of the layer at `depth` that meets the goal of `task`.
    fn inspect(&self, task: &LoadedTask, depth: u32) -> Result<Option<Moment>, Halt> {
        for &Arrival { state, clock } in &self.reached.arrivals[self.reached.layer(depth)] {
            let snapshot =
                Snapshot::new(&self.chart, &self.successors, &self.reached.states[state]);
            for first in (clock.first..=clock.last).step_by(TIMES_AT_ONCE as usize) {
                let last: u32 = clock.last.min(first.saturating_add(TIMES_AT_ONCE - 1));
                let (times, began) = (ClockSpan { first, last }, task.model.meter.work());
                let found: Option<u32> = if task.goal == Some(Goal::Settled) {
                    first_settled(&snapshot, times)?
                } else {
                    snapshot.first_sought(&task.sought, times)?.map(|met| met.now)
                };
                if let Some(now) = found {
                    return Ok(Some(Moment { state, now, depth }));
                }
                self.context.handle.spend(task.model.work_since(began) / STEPS_PER_UNIT)?;
                if !snapshot.has_read_clock() {
                    break;
                }
            }
        }
        Ok(None)
    }

    /// Adds all that follows the last layer, unless a step fails there.
    fn advance(&mut self) -> Result<Option<Failure>, Halt> {
        let depth: u32 = self.reached.depth();
        let (mut cells, mut lacking): (Vec<Setting>, Vec<EntryKey>) = (Vec::new(), Vec::new());
        for position in self.reached.layer(depth) {
            let Arrival { state, clock } = self.reached.arrivals[position];
            let stored = self.reached.arrivals.len() as u64;
            self.context.handle.tally(Tally { stored, waiting: stored - position as u64 });
            cells.clear();
            cells.extend_from_slice(&self.reached.states[state]);
            loop {
                let held = Held { cells: &cells, clock, events: depth };
                if let Some((label, now)) = self.expand(held, &mut lacking)? {
                    return Ok(Some(Failure { moment: Moment { state, now, depth }, label }));
                }
                if lacking.is_empty() {
                    break;
                }
                for entry in lacking.drain(..) {
                    self.chart_entry(entry)?;
                }
            }
        }
        Ok(None)
    }

    /// Adds what follows `held` as far as the chart tells, and notes the entries that it is `lacking`.
    /// Gives the label and the time of a step that fails.
    fn expand(
        &mut self,
        held: Held,
        lacking: &mut Vec<EntryKey>,
    ) -> Result<Option<(LabelId, u32)>, Halt> {
        let (mut failure, mut count): (Option<(LabelId, u32)>, u64) = (None, 0);
        self.successors.each(&self.chart, held, &mut |sequel| {
            count += 1;
            match sequel {
                Sequel::Moves { cells, clock, .. } => self.reached.add(cells, clock),
                Sequel::Waits { clock } => self.reached.add(held.cells, clock),
                Sequel::Fails { label, clock } => failure = failure.or(Some((label, clock.first))),
                Sequel::Lacks { part, state, stimulus } => {
                    lacking.push(EntryKey { part, state, stimulus });
                }
            }
            Ok(())
        })?;
        self.pay(SUCCESSOR_WORK * count)?;
        Ok(failure)
    }

    fn chart_entry(&mut self, entry: EntryKey) -> Result<(), Halt> {
        let known: usize = self.chart.messages.len();
        let charted = self.chart.ensure(entry, self.context.handle);
        // A pause may halt the engine after the entry has run, and the proof needs its messages.
        // Those of an entry that a limit cut short will not be numbered in the checker.
        if !matches!(charted, Err(Halt::GaveUp(_) | Halt::Invalid(_))) {
            for message in (known..self.chart.messages.len()).map(MessageId::at) {
                let cell = self.relaxation.cell_of(&self.chart, message);
                self.successors.system.cells.number(cell.expect("nothing is relaxed"));
            }
        }
        // A fan that was followed without this entry has lost some of its steps.
        if entry.part == self.chart.monitors() {
            self.successors.forget();
        }
        charted
    }

    /// Counts `work`, and what has been spent on finding successors.
    fn pay(&mut self, work: u64) -> Result<(), Halt> {
        let handle = self.context.handle;
        let meter = &self.successors.meter;
        handle.holds(self.reached.bytes() + self.chart.bytes() + meter.bytes());
        let unpaid: u64 = meter.work() - std::mem::replace(&mut self.paid, meter.work());
        handle.spend(work + unpaid / STEPS_PER_UNIT)
    }

    /// Ends the search if the checker would not take a list of all that is reached.
    fn require_room(&self) -> Result<(), Halt> {
        let items = (self.reached.checker_bytes() / ITEM_BYTES) as u64;
        let cells = self.successors.system.cells.len() as u64;
        if items > self.context.settings.limits.items || cells > MOST_CELLS {
            let count: usize = self.reached.states.len();
            return Err(Halt::GaveUp(format!("{count} states are too many to list")));
        }
        Ok(())
    }
}

/// Reporting.
impl List<'_> {
    fn prove(&mut self, depth: Depth) -> Result<(), Halt> {
        let handle = self.context.handle;
        self.proved = Some(depth);
        let is_checkpoint_due: bool = self.checkpoints.is_due(handle.work());
        handle.proved(depth, || if is_checkpoint_due { self.proof() } else { None })
    }

    fn report_counts(&self) -> Result<(), Halt> {
        let counts = (0..=self.reached.depth()).map(|depth| self.reached.count(depth).into());
        self.context.handle.counted(counts.collect())
    }

    /// Reports a path to `end`, and then the step that fails there.
    fn report_path(&mut self, end: Moment, failure: Option<LabelId>) -> Result<(), Halt> {
        let Context { task, handle, .. } = self.context;
        let mut path: Path = self.path_to(end)?;
        path.hops.extend(failure.map(|label| Hop::failing(Origin::Step(label))));
        abstraction::report(task, &self.chart, &path, handle).map(drop)
    }

    /// Reports a witness of a `reachable` that will be asked next, if the layers hold one. If it
    /// cannot be evaluated, its own search says so.
    fn report_witness(&mut self, property: usize) -> Result<(), Halt> {
        let task: LoadedTask = self.context.task.with_goal(Goal::Witness(property));
        let mut layers = (0..=self.reached.depth()).map(|depth| self.inspect(&task, depth));
        let end: Moment = match layers.find_map(Result::transpose) {
            Some(Ok(end)) => end,
            None | Some(Err(Halt::GaveUp(_) | Halt::Invalid(_))) => return Ok(()),
            Some(Err(halt)) => return Err(halt),
        };
        let path: Path = self.path_to(end)?;
        if let Ok(Some(timeline)) = abstraction::realise(&task, &self.chart, &path) {
            self.context.handle.witnessed(property, timeline);
        }
        Ok(())
    }
}

/// The first of `times` at which a state is settled.
fn first_settled(snapshot: &Snapshot, times: ClockSpan) -> Result<Option<u32>, Halt> {
    for now in times.first..=times.last {
        if snapshot.is_settled(now)? {
            return Ok(Some(now));
        }
        if !snapshot.has_read_clock() {
            break;
        }
    }
    Ok(None)
}

impl Prover for List<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let Context { task, settings, .. } = self.context;
        loop {
            let depth: u32 = self.reached.depth();
            if !task.is_count() {
                if let Some(end) = self.inspect(task, depth)? {
                    return self.report_path(end, None);
                }
                self.prove(Depth::UpTo(depth.into()))?;
            }
            if task.max_events == Some(depth.into()) {
                return if task.is_count() { self.report_counts() } else { Ok(()) };
            }
            if let Some(Failure { moment, label }) = self.advance()? {
                return self.report_path(moment, Some(label));
            }
            self.require_room()?;
            if !self.reached.end_layer() {
                break;
            }
        }
        if task.is_count() {
            return self.report_counts();
        }
        for &property in &settings.witnesses {
            self.report_witness(property)?;
        }
        self.prove(Depth::Every)
    }

    fn proof(&mut self) -> Option<Absence> {
        let depth: Depth = self.proved?;
        let bulk: Vec<u8> = match depth {
            Depth::UpTo(depth) => self.reached.list_up_to(depth as u32),
            Depth::Every => self.reached.closed_list(),
        };
        let header = self.chart.snapshot(depth, Rule::List, &self.successors.system, Vec::new());
        Some(self.chart.absence(&header, &bulk))
    }
}
