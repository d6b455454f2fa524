//! The cell system, unrolled one event at a time.
//!
//! For each position in a timeline this keeps the values that each cell may have, judging every
//! cell by itself. Only what those values allow is charted, so the chart is complete to this depth
//! and goes no deeper. The relations are cut down to those values, which makes them finite tables.

use std::collections::BTreeMap;

use murphy_checker::cells::chart::{Chart, ClockSpan, Label, LabelId, StateId, StimulusId};
use murphy_checker::cells::effects::{Effect, Fault, effects, guards, queue_of};
use murphy_checker::cells::relation::{Constraint, Level, Move, Pair, Queues, Relation};
use murphy_checker::cells::system::System;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Budget, Model, Network};
use murphy_formats::argument::{Cell, EntryBlock, MessageId};
use murphy_formats::ids::PartId;

use crate::Error;
use crate::base::watch::Watch;
use crate::search::stimulus_of;

/// What a table costs beyond its pairs, in pairs.
const TABLE_SIZE: u64 = 8;
/// The number of pairs between two looks at the watch.
const WATCH_SIZE: u64 = 2_000;

/// What the bits of one event say. In any state, a letter stands for at most one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Letter {
    /// A node takes the step of this rank, among those that a message offers it or, without a
    /// message, among its own. Ranks are what make a move with several outcomes a function.
    Step { node: u32, takes: Option<u32>, rank: u32 },
    /// A copy of a message is lost. Only a FIFO queue tells copies apart.
    Drop { message: u32, copy: u32 },
    /// A copy of a message is copied.
    Duplicate { message: u32, copy: u32 },
    /// The clock moves on.
    Advance { ticks: u32 },
}

/// For each cell, the values that it may have, ascending.
#[derive(Clone, Default)]
pub struct Values(Vec<Vec<u32>>);

impl Values {
    /// The values of the cell at a position. The cell of a message that is charted later holds 0.
    pub fn of(&self, cell: u32) -> &[u32] {
        self.0.get(cell as usize).map_or(&[0], Vec::as_slice)
    }

    /// The tables of `relations` on these values, unless one is empty. Those that allow every value
    /// and change none are left out. Of several next values, the one at `choice` is taken.
    pub fn tabulate(
        &self,
        relations: &Move,
        choice: usize,
        queues: &mut Queues,
    ) -> Result<Option<Vec<Table>>, Error> {
        let mut tables: Vec<Table> = Vec::new();
        let mut next: Vec<u32> = Vec::new();
        for Constraint { level: cell, relation } in relations {
            let values: &[u32] = self.of(cell.0);
            let mut pairs: Vec<(u32, u32)> = Vec::new();
            if let Relation::Pairs(all) = relation {
                pairs.extend(
                    all.iter()
                        .filter(|pair| values.binary_search(&pair.value).is_ok())
                        .map(|pair| (pair.value, pair.next)),
                );
            } else {
                let choice = if matches!(relation, Relation::Replace { .. }) { choice } else { 0 };
                for &value in values {
                    next.clear();
                    relation.image(value, queues, &mut next)?;
                    pairs.extend(next.get(choice).map(|&next| (value, next)));
                }
            }
            if pairs.is_empty() {
                return Ok(None);
            }
            let table = Table { cell: cell.0, pairs };
            if table.pairs.len() < values.len() || table.changes() {
                tables.push(table);
            }
        }
        Ok(Some(tables))
    }
}

/// What is required of one cell and done to it.
pub struct Table {
    /// The cell's position.
    pub cell: u32,
    /// The values that are allowed, ascending, each with its one next value.
    pub pairs: Vec<(u32, u32)>,
}

impl Table {
    /// Whether it does more than test the cell.
    pub fn changes(&self) -> bool {
        self.pairs.iter().any(|(value, next)| value != next)
    }
}

/// A move, or a step that fails, at one position.
pub struct Transition {
    /// It is enabled where all of these allow it.
    pub tables: Vec<Table>,
    /// Whether it ends the timeline by failing. Then its tables are only tests.
    pub fails: bool,
}

/// All that may happen at one position: the letters in the order of their codes, each with its
/// transitions, no two of which are enabled in the same state.
pub type Layer = Vec<(Letter, Vec<Transition>)>;

/// The steps that share a letter, a label and, if it matters to their rank, a clock value.
type Steps = BTreeMap<(Letter, u32, Option<u32>), Vec<(u32, u32)>>;

/// The exact cell system of a model, to some depth.
pub struct Unrolling<'m> {
    /// The chart.
    pub chart: Chart<'m>,
    /// The cells.
    pub system: System,
    /// One for each event.
    pub layers: Vec<Layer>,
    /// The values before each layer, and after the last.
    pub values: Vec<Values>,
    /// Roughly the number of pairs in all the tables.
    pub size: u64,
    /// When to give up.
    pub watch: Watch,
    /// The layer that is being made.
    letters: BTreeMap<Letter, Vec<Transition>>,
}

impl<'m> Unrolling<'m> {
    /// The system at depth 0.
    pub fn new(model: &'m Model, start: &Cluster, watch: Watch) -> Self {
        let chart = Chart::new(model, start.clone(), &model.limits);
        let mut system = System::default();
        system.queues.number(Vec::new());
        let limited =
            |budget: &Budget| model.bounds.budgets[*budget].is_some_and(|bound| bound > 0);
        let budgets = Budget::ALL.into_iter().filter(limited);
        let cells = chart
            .parts
            .ids()
            .map(Cell::Part)
            .chain([Cell::Clock])
            .chain(budgets.map(|budget| Cell::Budget(budget as u8)))
            .chain(model.bounds.messages.map(|_| Cell::Flight));
        for cell in cells {
            system.cells.number(cell);
        }
        let (layers, values, letters) = Default::default();
        let mut unrolling = Self { chart, system, layers, values, size: 0, watch, letters };
        unrolling.track_messages();
        let initial: Vec<u32> = unrolling.system.initial(&unrolling.chart).to_vec();
        unrolling.values.push(Values(initial.into_iter().map(|value| vec![value]).collect()));
        unrolling
    }

    /// Adds a layer, unless nothing can happen any more. Says whether it did.
    pub fn extend(&mut self) -> Result<bool, Error> {
        let before: Values = self.values[self.layers.len()].clone();
        let messages = self.chart.messages.items().len() as u32;
        let steps: Steps = self.chart_steps(&before)?;
        self.track_messages();
        for ((letter, label, now), pairs) in steps {
            self.add_step(&before, letter, label, now, pairs)?;
        }
        for fault in Fault::all((0..messages).map(MessageId), self.chart.model.bounds.time) {
            self.add_fault(&before, fault)?;
        }
        let layer: Layer = std::mem::take(&mut self.letters).into_iter().collect();
        if layer.is_empty() {
            return Ok(false);
        }
        let after: Values = self.after(&before, &layer);
        self.charge(after.0.iter().map(|values| TABLE_SIZE + values.len() as u64).sum())?;
        self.layers.push(layer);
        self.values.push(after);
        Ok(true)
    }

    fn track_messages(&mut self) {
        for message in 0..self.chart.messages.items().len() as u32 {
            self.system.cells.number(match self.chart.model.network {
                Network::Unordered => Cell::Copies(MessageId(message)),
                Network::Fifo => queue_of(&self.chart, MessageId(message)),
                Network::Persistent => Cell::Seen(MessageId(message)),
            });
        }
    }

    fn charge(&mut self, size: u64) -> Result<(), Error> {
        let (earlier, most): (u64, u64) = (self.size, self.chart.model.limits.items);
        self.size += size;
        if self.size > most {
            return Err(Error::Stopped(format!(
                "the tables for {} events have more than {most} entries (--limit items=N)",
                self.layers.len() + 1
            )));
        }
        if earlier / WATCH_SIZE == self.size / WATCH_SIZE { Ok(()) } else { self.watch.check() }
    }

    fn chart_entry(&mut self, part: u32, state: u32, stimulus: u32) -> Result<(), Error> {
        if self.chart.entry(PartId(part), StateId(state), StimulusId(stimulus)).is_none() {
            let (states, stimuli) = (state..state + 1, stimulus..stimulus + 1);
            self.chart.run(&EntryBlock { part: PartId(part), states, stimuli })?;
        }
        self.charge(1)
    }

    /// Charts each node's possible states with its own moves and the messages that may reach it.
    fn chart_steps(&mut self, before: &Values) -> Result<Steps, Error> {
        let mut stimuli: Vec<(u32, u32)> = (0..self.chart.monitors().0).map(|at| (at, 0)).collect();
        for (message, envelope) in (0..).zip(self.chart.messages.items()) {
            let label = Label { takes: Some(MessageId(message)), ..Label::default() };
            let needs: Move = self.system.keep(guards(&self.chart, &label));
            if before.tabulate(&needs, 0, &mut self.system.queues)?.is_some() {
                stimuli
                    .push((envelope.recipient.0, stimulus_of(&self.chart, MessageId(message)).0));
            }
        }
        // The parts come first among the cells, and then the clock.
        let clock: &[u32] = before.of(self.chart.monitors().0 + 1);
        let each_time: Vec<Option<u32>> = clock.iter().copied().map(Some).collect();
        let mut steps = Steps::new();
        for (node, stimulus) in stimuli {
            let takes: Option<u32> =
                self.chart.message(PartId(node), StimulusId(stimulus)).map(|id| id.0);
            for &state in before.of(node) {
                self.chart_entry(node, state, stimulus)?;
                let outcomes = self
                    .chart
                    .entry(PartId(node), StateId(state), StimulusId(stimulus))
                    .unwrap_or_default();
                let span = |label: u32| self.chart.labels[LabelId(label)].clock;
                let timed: bool = outcomes.iter().any(|outcome| span(outcome.label.0).is_some());
                let times: &[Option<u32>] = if timed { &each_time } else { &[None] };
                for &now in times {
                    let due = outcomes.iter().filter(|outcome| {
                        let both = span(outcome.label.0).zip(now);
                        both.is_none_or(|(ClockSpan { first, last }, now)| {
                            (first..=last).contains(&now)
                        })
                    });
                    for (rank, outcome) in (0..).zip(due) {
                        let key = (Letter::Step { node, takes, rank }, outcome.label.0, now);
                        steps.entry(key).or_default().push((state, outcome.next.0));
                    }
                }
                self.charge((times.len() * outcomes.len()) as u64)?;
            }
        }
        Ok(steps)
    }

    fn add_step(
        &mut self,
        before: &Values,
        letter: Letter,
        label: u32,
        now: Option<u32>,
        pairs: Vec<(u32, u32)>,
    ) -> Result<(), Error> {
        let clock = now.map(|now| ClockSpan { first: now, last: now });
        let pairs = pairs.into_iter().map(|(value, next)| Pair { value, next }).collect();
        let label = Label { clock, ..self.chart.labels[LabelId(label)].clone() };
        let own = Effect { cell: Cell::Part(label.part), relation: Relation::Pairs(pairs) };
        let mut variants: Vec<(bool, Option<Effect>)> = vec![(label.fails, None)];
        if let Some(emission) = label.emits {
            let monitors: u32 = self.chart.monitors().0;
            let (mut passing, mut failing): (Vec<Pair>, Vec<u32>) = Default::default();
            for &state in before.of(monitors) {
                self.chart_entry(monitors, state, emission.0)?;
                match self.chart.entry(PartId(monitors), StateId(state), StimulusId(emission.0)) {
                    Some([seen]) if self.chart.labels[seen.label].fails => failing.push(state),
                    Some([seen]) => passing.push(Pair { value: state, next: seen.next.0 }),
                    _ => {}
                }
            }
            let cell = Cell::Part(PartId(monitors));
            variants = vec![
                (false, Some(Effect { cell, relation: Relation::Pairs(passing) })),
                (true, Some(Effect { cell, relation: Relation::among(&failing) })),
            ];
        }
        for (fails, watched) in variants {
            let rest =
                if fails { guards(&self.chart, &label) } else { effects(&self.chart, &label) };
            let relations: Move =
                self.system.keep([own.clone()].into_iter().chain(watched).chain(rest));
            self.add(before, letter, &relations, 0, fails)?;
        }
        Ok(())
    }

    fn add_fault(&mut self, before: &Values, fault: Fault) -> Result<(), Error> {
        let Some(relations) = self.system.fault(&self.chart, fault) else { return Ok(()) };
        let in_queue: bool = relations
            .iter()
            .any(|Constraint { relation, .. }| matches!(relation, Relation::Replace { .. }));
        for copy in 0.. {
            let letter: Letter = match fault {
                Fault::Drop(message) => Letter::Drop { message: message.0, copy },
                Fault::Duplicate(message) => Letter::Duplicate { message: message.0, copy },
                Fault::Advance(ticks) => Letter::Advance { ticks },
                Fault::Heal => break,
            };
            if !self.add(before, letter, &relations, copy as usize, false)? || !in_queue {
                break;
            }
        }
        Ok(())
    }

    /// Adds a transition to the layer, unless no possible values enable it. Says whether it did.
    fn add(
        &mut self,
        before: &Values,
        letter: Letter,
        relations: &Move,
        choice: usize,
        fails: bool,
    ) -> Result<bool, Error> {
        let Some(tables) = before.tabulate(relations, choice, &mut self.system.queues)? else {
            return self.charge(1).map(|()| false);
        };
        // A pair of a queue's table may have numbered new contents too.
        let weight = |table: &Table| match self.system.cells[Level(table.cell)] {
            Cell::Queue { .. } => TABLE_SIZE,
            _ => 1,
        };
        let sizes =
            tables.iter().map(|table| TABLE_SIZE + weight(table) * table.pairs.len() as u64);
        self.charge(sizes.sum())?;
        self.letters.entry(letter).or_default().push(Transition { tables, fails });
        Ok(true)
    }

    fn after(&self, before: &Values, layer: &Layer) -> Values {
        let cells: usize = self.system.cells.items().len();
        let mut after: Vec<Vec<u32>> = vec![Vec::new(); cells];
        let (mut moves, mut touching): (usize, Vec<usize>) = (0, vec![0; cells]);
        for transition in layer.iter().flat_map(|(_, all)| all).filter(|one| !one.fails) {
            moves += 1;
            for Table { cell, pairs } in &transition.tables {
                touching[*cell as usize] += 1;
                after[*cell as usize].extend(pairs.iter().map(|pair| pair.1));
            }
        }
        for ((cell, values), touching) in (0..).zip(&mut after).zip(touching) {
            if touching < moves {
                values.extend(before.of(cell));
            }
            values.sort_unstable();
            values.dedup();
            values.shrink_to_fit();
        }
        Values(after)
    }
}
