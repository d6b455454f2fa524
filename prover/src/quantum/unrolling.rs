//! The cell system, unrolled one event at a time.
//!
//! For each position in a timeline this keeps the values that each cell may have, judging every
//! cell by itself. Only what those values allow is charted, so the chart is complete to this depth
//! and goes no deeper. The relations are cut down to those values, which makes them finite tables.

use std::collections::BTreeMap;

use murphy_checker::cells::chart::{
    Chart, ClockSpan, EmissionId, Label, LabelId, StateId, StimulusId,
};
use murphy_checker::cells::effects::{Effect, Fault, budget_cell, effects, guards, queue_of};
use murphy_checker::cells::relation::{Move, Pair, Relation};
use murphy_checker::cells::system::{CellValues, System};
use murphy_checker::semantics::mph::{Budget, Model, Network};
use murphy_checker::semantics::start::Start;
use murphy_formats::argument::{Cell, EntryBlock, MessageId};
use murphy_formats::ids::PartId;

use super::tables::{Table, Transition, Values, tells_copies_apart};
use crate::Error;
use crate::base::meter::WorkMeter;
use crate::base::watch::Watch;

/// What a table costs beyond its pairs, in pairs.
const TABLE_SIZE: u64 = 8;
/// The number of pairs between two looks at the watch.
const WATCH_SIZE: u64 = 2_000;

/// What the bits of one event say. In any state, a letter stands for at most one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Letter {
    /// A node takes the step of this rank, among those that a message offers it or, without a
    /// message, among its own. Ranks are what make a move with several outcomes a function.
    Step { node: PartId, takes: Option<MessageId>, rank: u32 },
    /// A copy of a message is lost. Only a FIFO queue tells copies apart.
    Drop { message: MessageId, copy: usize },
    /// A copy of a message is copied.
    Duplicate { message: MessageId, copy: usize },
    /// The clock moves on.
    Advance { ticks: u32 },
}

/// All that may happen at one position: the letters in the order of their codes, each with its
/// transitions, no two of which are enabled in the same state.
pub type Layer = Vec<(Letter, Vec<Transition>)>;

/// The transitions of a layer that lead to a state.
pub fn moves_of(layer: &Layer) -> impl Iterator<Item = &Transition> {
    layer.iter().flat_map(|(_, transitions)| transitions).filter(|transition| !transition.fails)
}

/// What the steps of one transition share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct StepGroup {
    letter: Letter,
    label: LabelId,
    /// The clock, if it matters to their rank.
    now: Option<u32>,
}

/// For each group, what its steps do to their node.
type Steps = BTreeMap<StepGroup, Vec<Pair>>;

/// The exact cell system of a model, to some depth.
pub struct Unrolling<'m> {
    /// The chart.
    pub chart: Chart<'m>,
    /// The cells.
    pub system: System,
    /// The states that timelines start from.
    pub starts: Vec<Start>,
    /// The cells of each of those. A cell that is added later is 0 in all.
    pub initials: Vec<CellValues>,
    /// One for each event.
    pub layers: Vec<Layer>,
    /// The values before each layer, and after the last.
    pub values: Vec<Values>,
    /// When to give up.
    pub watch: Watch,
    /// Counts the pairs.
    meter: WorkMeter,
    /// The layer that is being made.
    letters: BTreeMap<Letter, Vec<Transition>>,
}

impl<'m> Unrolling<'m> {
    /// The system at depth 0.
    pub fn new(model: &'m Model, starts: &[Start], watch: Watch) -> Self {
        let chart = Chart::new(model, starts, &model.limits);
        let mut system = System::default();
        system.queues.number(Vec::new());
        let is_limited = |&budget: &Budget| {
            budget != Budget::Heals && model.bounds.budgets[budget].is_some_and(|bound| bound > 0)
        };
        let parts = chart.parts.ids().map(Cell::Part);
        let budgets = Budget::ALL.into_iter().filter(is_limited).map(budget_cell);
        let flight = model.bounds.messages.map(|_| Cell::Flight);
        for cell in parts.chain([Cell::Clock]).chain(budgets).chain(flight) {
            system.cells.number(cell);
        }
        track_messages(&chart, &mut system);
        let initials: Vec<CellValues> =
            chart.starts.iter().map(|start| system.initial(&chart, start)).collect();
        Self {
            values: vec![Values::among(system.cells.len(), &initials)],
            starts: starts.to_vec(),
            initials,
            chart,
            system,
            layers: Vec::new(),
            watch,
            meter: WorkMeter::new(WATCH_SIZE),
            letters: BTreeMap::new(),
        }
    }

    /// Roughly the number of pairs in all the tables.
    pub fn size(&self) -> u64 {
        self.meter.total()
    }

    /// Adds a layer, unless nothing can happen any more. Says whether it did.
    pub fn extend(&mut self) -> Result<bool, Error> {
        let before: Values = self.values[self.layers.len()].clone();
        let earlier_messages = self.chart.messages.ids();
        let steps: Steps = self.chart_steps(&before)?;
        track_messages(&self.chart, &mut self.system);
        for (group, pairs) in steps {
            self.add_steps(&before, group, pairs)?;
        }
        for fault in Fault::all(earlier_messages, self.chart.model.bounds.time) {
            self.add_fault(&before, fault)?;
        }
        let layer: Layer = std::mem::take(&mut self.letters).into_iter().collect();
        if layer.is_empty() {
            return Ok(false);
        }
        let after: Values = before.after(self.system.cells.len(), moves_of(&layer));
        self.charge(after.counts().map(|count| TABLE_SIZE + count as u64).sum())?;
        self.layers.push(layer);
        self.values.push(after);
        Ok(true)
    }

    fn charge(&self, size: u64) -> Result<(), Error> {
        self.meter.spend(size, |_| self.watch.check())?;
        let most: u64 = self.chart.model.limits.items;
        if self.size() > most {
            return Err(Error::Stopped(format!(
                "the tables for {} events have more than {most} entries (--limit items=N)",
                self.layers.len() + 1
            )));
        }
        Ok(())
    }

    /// Those of `values` that belong to a part or the clock, which are always tracked.
    fn values_of<'v>(&self, values: &'v Values, cell: Cell) -> &'v [u32] {
        values.of(self.system.cells.find(&cell).expect("the parts and the clock are tracked"))
    }
}

/// Charting.
impl Unrolling<'_> {
    fn chart_entry(
        &mut self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
    ) -> Result<(), Error> {
        if self.chart.entry(part, state, stimulus).is_none() {
            let (states, stimuli) = (state.0..state.0 + 1, stimulus.0..stimulus.0 + 1);
            self.chart.run(&EntryBlock { part, states, stimuli })?;
        }
        self.charge(1)
    }

    /// Charts each node's possible states with its own moves and the messages that may reach it.
    fn chart_steps(&mut self, before: &Values) -> Result<Steps, Error> {
        let clock: &[u32] = self.values_of(before, Cell::Clock);
        let each_time: Vec<Option<u32>> = clock.iter().copied().map(Some).collect();
        let mut steps = Steps::new();
        for (node, stimulus) in self.possible_stimuli(before)? {
            let takes: Option<MessageId> = self.chart.message(node, stimulus);
            for &state in self.values_of(before, Cell::Part(node)) {
                self.chart_entry(node, StateId(state), stimulus)?;
                let entry = self.chart.entry(node, StateId(state), stimulus).unwrap_or_default();
                let is_timed: bool =
                    entry.iter().any(|step| self.chart.labels[step.label].clock.is_some());
                let times: &[Option<u32>] = if is_timed { &each_time } else { &[None] };
                for &now in times {
                    let possible =
                        entry.iter().filter(|step| may_happen(&self.chart.labels[step.label], now));
                    for (rank, step) in (0..).zip(possible) {
                        let group = StepGroup {
                            letter: Letter::Step { node, takes, rank },
                            label: step.label,
                            now,
                        };
                        steps
                            .entry(group)
                            .or_default()
                            .push(Pair { value: state, next: step.next.0 });
                    }
                }
                self.charge((times.len() * entry.len()) as u64)?;
            }
        }
        Ok(steps)
    }

    fn possible_stimuli(&mut self, before: &Values) -> Result<Vec<(PartId, StimulusId)>, Error> {
        let mut stimuli: Vec<(PartId, StimulusId)> =
            self.chart.nodes().map(|node| (node, StimulusId::OWN_MOVES)).collect();
        for message in self.chart.messages.ids() {
            let delivery = Label { takes: Some(message), ..Label::default() };
            let needs: Move = self.system.keep(guards(&self.chart, &delivery));
            if before.tabulate(&needs, 0, &mut self.system.queues)?.is_some() {
                stimuli
                    .push((self.chart.messages[message].recipient, self.chart.stimulus(message)));
            }
        }
        Ok(stimuli)
    }

    /// Charts the monitors' possible states with an emission. Gives what it does to those in which it
    /// passes, and the test for those in which it fails.
    fn chart_monitors(
        &mut self,
        before: &Values,
        emission: EmissionId,
    ) -> Result<(Effect, Effect), Error> {
        let monitors: PartId = self.chart.monitors();
        let cell = Cell::Part(monitors);
        let mut passing: Vec<Pair> = Vec::new();
        let mut failing: Vec<u32> = Vec::new();
        for &state in self.values_of(before, cell) {
            self.chart_entry(monitors, StateId(state), emission.into())?;
            let Some([reaction]) = self.chart.entry(monitors, StateId(state), emission.into())
            else {
                continue;
            };
            if self.chart.labels[reaction.label].fails {
                failing.push(state);
            } else {
                passing.push(Pair { value: state, next: reaction.next.0 });
            }
        }
        let passes = Effect { cell, relation: Relation::Pairs(passing) };
        Ok((passes, Effect { cell, relation: Relation::among(&failing) }))
    }
}

/// Adding transitions to the layer.
impl Unrolling<'_> {
    fn add_steps(
        &mut self,
        before: &Values,
        group: StepGroup,
        pairs: Vec<Pair>,
    ) -> Result<(), Error> {
        let clock = group.now.map(|now| ClockSpan { first: now, last: now });
        let label = Label { clock, ..self.chart.labels[group.label].clone() };
        let own = Effect { cell: Cell::Part(label.part), relation: Relation::Pairs(pairs) };
        let Some(emission) = label.emits else {
            return self.add_step(before, group.letter, &label, vec![own], label.fails);
        };
        let (monitors_pass, monitors_fail) = self.chart_monitors(before, emission)?;
        self.add_step(before, group.letter, &label, vec![own.clone(), monitors_pass], false)?;
        self.add_step(before, group.letter, &label, vec![own, monitors_fail], true)
    }

    fn add_step(
        &mut self,
        before: &Values,
        letter: Letter,
        label: &Label,
        on_parts: Vec<Effect>,
        fails: bool,
    ) -> Result<(), Error> {
        let elsewhere =
            if fails { guards(&self.chart, label) } else { effects(&self.chart, label) };
        let relations: Move = self.system.keep(on_parts.into_iter().chain(elsewhere));
        self.add(before, letter, &relations, 0, fails)?;
        Ok(())
    }

    fn add_fault(&mut self, before: &Values, fault: Fault) -> Result<(), Error> {
        let Some(relations) = self.system.fault(&self.chart, fault) else { return Ok(()) };
        let is_in_queue: bool =
            relations.iter().any(|constraint| tells_copies_apart(&constraint.relation));
        for copy in 0.. {
            let letter: Letter = match fault {
                Fault::Drop(message) => Letter::Drop { message, copy },
                Fault::Duplicate(message) => Letter::Duplicate { message, copy },
                Fault::Advance(ticks) => Letter::Advance { ticks },
                Fault::Heal => break,
            };
            let is_possible: bool = self.add(before, letter, &relations, copy, false)?;
            if !is_possible || !is_in_queue {
                break;
            }
        }
        Ok(())
    }

    /// Adds a transition, unless no possible values enable it. Says whether it did.
    fn add(
        &mut self,
        before: &Values,
        letter: Letter,
        relations: &Move,
        copy: usize,
        fails: bool,
    ) -> Result<bool, Error> {
        let Some(tables) = before.tabulate(relations, copy, &mut self.system.queues)? else {
            self.charge(1)?;
            return Ok(false);
        };
        self.charge(tables.iter().map(|table| self.size_of(table)).sum())?;
        self.letters.entry(letter).or_default().push(Transition { tables, fails });
        Ok(true)
    }

    fn size_of(&self, table: &Table) -> u64 {
        // A pair of a queue's table may have numbered new contents too.
        let is_queue: bool = matches!(self.system.cells[table.level], Cell::Queue { .. });
        let pair_size: u64 = if is_queue { TABLE_SIZE } else { 1 };
        TABLE_SIZE + pair_size * table.pairs.len() as u64
    }
}

/// Gives every charted message its exact cell.
fn track_messages(chart: &Chart, system: &mut System) {
    for message in chart.messages.ids() {
        system.cells.number(match chart.model.network {
            Network::Unordered => Cell::Copies(message),
            Network::Fifo => queue_of(chart, message),
            Network::Persistent => Cell::Seen(message),
        });
    }
}

fn may_happen(label: &Label, now: Option<u32>) -> bool {
    match (label.clock, now) {
        (Some(span), Some(now)) => (span.first..=span.last).contains(&now),
        (None, _) | (_, None) => true,
    }
}
