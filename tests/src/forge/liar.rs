//! A prover that lists the states of any cell system, allowed or not, and may lie on the way.
//!
//! It writes an argument whatever it meets, so even without a lie it offers the kernel exact
//! evidence for false claims. A relaxation that lost a behaviour would be caught by that.

use std::collections::{BTreeMap, BTreeSet};

use murphy::encode;
use murphy::sat::{self, Effort, Solved};
use murphy_checker::cells::chart::{Chart, StateId, StimulusId};
use murphy_checker::cells::effects::{Fault, queue_of};
use murphy_checker::cells::moves::{Moves, Origin};
use murphy_checker::cells::relation::{Constraint, Move};
use murphy_checker::cells::sought::Sought;
use murphy_checker::cells::split;
use murphy_checker::cells::system::System;
use murphy_checker::rules::unrolled::Unrolling;
use murphy_checker::semantics::mph::{Budget, Model, Network};
use murphy_checker::semantics::start::Start;
use murphy_formats::argument::{Argument, Cell, EntryBlock, Head, MessageId, Rule};
use murphy_formats::varint;
use rand::Rng;
use rand::seq::SliceRandom;

use super::Dice;
use super::graph::Graph;

/// The cells that are not 0, with their values.
pub type State = BTreeMap<Cell, u32>;

/// What a liar does wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lie {
    /// Nothing.
    None,
    /// It leaves out every state that is in a box of the chart so far.
    HideStates,
    /// It leaves out every initial state but the first.
    OmitStarts,
    /// It leaves out one label in this many.
    OmitSteps(u32),
    /// It leaves out the events that run no code.
    OmitFaults,
    /// It leaves out one entry of the chart in this many.
    OmitEntries(u32),
    /// It leaves out every entry of this part.
    OmitPart(u32),
}

/// Which cells to track, for messages that are not charted yet too.
#[derive(Clone, Debug)]
pub struct Tracking {
    /// Whether drops and idle steps are left out.
    pub lossless: bool,
    /// The cells that are no part's and no message's.
    pub others: Vec<Cell>,
    /// By kind of message, cyclically, whether `Copies`, `Seen` and `Queue` are tracked.
    pub messages: Vec<[bool; 3]>,
}

impl Tracking {
    /// No relaxation.
    pub fn exact(model: &Model) -> Self {
        let limited = |&budget: &u8| model.bounds.budgets.values()[usize::from(budget)].is_some();
        let budgets = (0..Budget::ALL.len() as u8).filter(limited).map(Cell::Budget);
        let flight = (model.network != Network::Persistent).then_some(Cell::Flight);
        let networks = [Network::Unordered, Network::Persistent, Network::Fifo];
        Self {
            lossless: false,
            others: budgets.chain(flight).chain([Cell::Clock, Cell::Cut]).collect(),
            messages: vec![networks.map(|network| network == model.network)],
        }
    }

    /// A random relaxation. Unless it must be `allowed`, it may track what the kernel refuses.
    pub fn random(model: &Model, allowed: bool, dice: &mut Dice) -> Self {
        let Self { mut others, messages: exact, .. } = Self::exact(model);
        let lossless: bool = dice.random_ratio(1, if allowed { 3 } else { 2 });
        others.retain(|_| dice.random_ratio(4, 5));
        let mut draw = || if dice.random() { exact[0] } else { dice.random() };
        let mut messages: Vec<[bool; 3]> = vec![draw(), draw(), draw()];
        if allowed {
            others.retain(|&cell| cell != Cell::Flight || !lossless);
            for [copies, _, queue] in &mut messages {
                *copies = (*copies || (*queue && lossless)) && model.network != Network::Persistent;
                *queue &= model.network == Network::Fifo && !lossless;
            }
        }
        Self { lossless, others, messages }
    }

    fn of_message(&self, chart: &Chart, message: MessageId) -> impl Iterator<Item = Cell> + use<> {
        let tracked = self.messages[chart.messages[message].kind.0 as usize % self.messages.len()];
        let cells = [Cell::Copies(message), Cell::Seen(message), queue_of(chart, message)];
        cells.into_iter().zip(tracked).filter_map(|(cell, tracked)| tracked.then_some(cell))
    }
}

/// A breadth-first search of a cell system, which charts what it meets.
pub struct Liar<'m> {
    /// The chart so far.
    pub chart: Chart<'m>,
    /// The system for that chart.
    pub system: System,
    /// The states that are first reached at each depth.
    pub layers: Vec<Vec<State>>,
    aim: &'m Sought,
    tracking: Tracking,
    lie: Lie,
    runs: Vec<EntryBlock>,
    seen: BTreeSet<State>,
}

impl<'m> Liar<'m> {
    /// A search that has only the layer of depth 0.
    pub fn new(
        model: &'m Model,
        aim: &'m Sought,
        starts: &[Start],
        tracking: Tracking,
        lie: Lie,
    ) -> Self {
        let chart = Chart::new(model, starts, &model.limits);
        let mut system = System { lossless: tracking.lossless, ..System::default() };
        system.queues.number(Vec::new());
        let (layers, runs, seen) = Default::default();
        let mut liar = Self { chart, system, layers, aim, tracking, lie, runs, seen };
        liar.track();
        let mut first_layer: Vec<State> = Vec::new();
        let kept: usize = if lie == Lie::OmitStarts { 1 } else { starts.len() };
        for initial in &liar.system.initials(&liar.chart).unwrap()[..kept] {
            let cells = liar.system.cells.items().iter().copied().zip(initial.to_vec());
            let state: State = cells.filter(|cell| cell.1 != 0).collect();
            first_layer.extend(liar.seen.insert(state.clone()).then_some(state));
        }
        liar.layers.push(first_layer);
        liar
    }

    /// How many states it has reached.
    pub fn size(&self) -> usize {
        self.seen.len()
    }

    /// Whether the last layer is empty.
    pub fn is_closed(&self) -> bool {
        self.layers.last().is_some_and(Vec::is_empty)
    }

    /// Adds a layer.
    pub fn deepen(&mut self) {
        let last: Vec<State> = self.layers[self.layers.len() - 1].clone();
        last.iter().for_each(|state| self.chart_for(state));
        self.track();
        let moves = Moves::new(&self.chart, &self.system, self.aim);
        let is_kept = |origin: &Origin| match (self.lie, *origin) {
            (Lie::OmitSteps(period), Origin::Step(label)) => label.0 % period != period / 2,
            (Lie::OmitFaults, Origin::Fault(fault)) => fault == Fault::Advance(1),
            _ => true,
        };
        let kept =
            moves.moves.iter().filter(|pair| is_kept(&pair.name)).map(|pair| &pair.relations);
        let kept: Vec<&Move> = kept.collect();
        let mut hidden: Vec<Move> = Vec::new();
        if self.lie == Lie::HideStates {
            hidden = self.boxes().0;
            hidden.extend(moves.failures.iter().map(|pair| pair.relations.clone()));
        }
        let mut layer: Vec<State> = Vec::new();
        for (state, relations) in last.iter().flat_map(|state| kept.iter().map(move |m| (state, m)))
        {
            for next in self.fire(state, relations) {
                if !self.seen.contains(&next)
                    && hidden.iter().all(|relations| self.fire(&next, relations).is_empty())
                {
                    self.seen.insert(next.clone());
                    layer.push(next);
                }
            }
        }
        self.layers.push(layer);
    }

    /// Adds the cells of all that is charted.
    fn track(&mut self) {
        let messages = self.chart.messages.ids();
        let messages = messages.flat_map(|message| self.tracking.of_message(&self.chart, message));
        let parts = self.chart.parts.ids().map(Cell::Part);
        for cell in parts.chain(self.tracking.others.iter().copied()).chain(messages) {
            self.system.cells.number(cell);
        }
    }

    fn chart_for(&mut self, state: &State) {
        for part in self.chart.parts.ids() {
            let own: u32 = state.get(&Cell::Part(part)).copied().unwrap_or(0);
            let mut stimulus: u32 = 0;
            while stimulus < self.chart.stimulus_count(part) {
                let is_offered = |message: MessageId| {
                    self.tracking
                        .of_message(&self.chart, message)
                        .all(|cell| state.contains_key(&cell))
                };
                let omitted: bool = match self.lie {
                    Lie::OmitEntries(period) => (7 * own + stimulus) % period == 1,
                    lie => lie == Lie::OmitPart(part.0),
                };
                if self.chart.message(part, StimulusId(stimulus)).is_none_or(is_offered)
                    && self.chart.entry(part, StateId(own), StimulusId(stimulus)).is_none()
                    && !omitted
                {
                    self.runs.push(EntryBlock {
                        part,
                        states: own..own + 1,
                        stimuli: stimulus..stimulus + 1,
                    });
                    self.chart.run(&self.runs[self.runs.len() - 1]).unwrap();
                }
                stimulus += 1;
            }
        }
    }

    /// The states that a move leads to.
    fn fire(&mut self, state: &State, relations: &Move) -> Vec<State> {
        let mut changes: Vec<(Cell, Vec<u32>)> = Vec::new();
        for Constraint { level: position, relation } in relations {
            let (cell, mut next) = (self.system.cells[*position], Vec::new());
            let value: u32 = state.get(&cell).copied().unwrap_or(0);
            relation.image(value, &mut self.system.queues, &mut next).unwrap();
            if next.is_empty() {
                return Vec::new();
            }
            changes.push((cell, next));
        }
        changes.iter().fold(vec![state.clone()], |states, (cell, values)| {
            let change = |state: &State, value: u32| {
                let mut state: State = state.clone();
                state.insert(*cell, value);
                state.retain(|_, value| *value != 0);
                state
            };
            states
                .iter()
                .flat_map(|state| values.iter().map(|&value| change(state, value)))
                .collect()
        })
    }

    /// The properties' boxes, with split trees that evaluate every node.
    fn boxes(&self) -> (Vec<Move>, Vec<bool>) {
        let mut splits: Vec<bool> = Vec::new();
        let boxes = split::boxes(&self.chart, &self.system, self.aim, &mut |_| {
            splits.push(true);
            Ok(true)
        });
        (boxes.unwrap().into_iter().map(|named| named.relations).collect(), splits)
    }

    fn section(&self, rule: Rule, closed: bool, cells: Vec<Cell>, bulk: &[u8]) -> Vec<u8> {
        let (lossless, queues) = (self.system.lossless, self.system.queues.items()[1..].to_vec());
        let head = Head { rule, closed, lossless, cells, queues, splits: self.boxes().1 };
        encode::argument(&Argument { head, chart: self.runs.clone(), bulk })
    }

    /// A `sets` argument in a random order of cells: one set if `closed`, or else one for each depth.
    pub fn sets(&self, closed: bool, dice: &mut Dice) -> Vec<u8> {
        let mut cells: Vec<Cell> = self.system.cells.items().to_vec();
        cells.shuffle(dice);
        let (mut reached, mut sets) = (BTreeSet::<Vec<u32>>::new(), Vec::<Vec<Vec<u32>>>::new());
        for (depth, layer) in self.layers.iter().enumerate() {
            let values =
                |state: &State| cells.iter().map(|cell| *state.get(cell).unwrap_or(&0)).collect();
            reached.extend(layer.iter().map(values));
            if !closed || depth + 1 == self.layers.len() {
                sets.push(reached.iter().cloned().collect());
            }
        }
        self.section(Rule::Sets, closed, cells, &Graph::of(&sets).to_bytes())
    }

    /// For each cell, one more than the largest value that it has had.
    fn sizes(&self) -> Vec<u32> {
        let largest = |cell: &Cell| self.seen.iter().filter_map(|state| state.get(cell)).max();
        self.system.cells.items().iter().map(|cell| 1 + largest(cell).unwrap_or(&0)).collect()
    }

    /// An `unrolled` argument with this bulk.
    pub fn unrolled_with(&self, bulk: &[u8]) -> Vec<u8> {
        self.section(
            Rule::Unrolled { sizes: self.sizes() },
            false,
            self.system.cells.items().to_vec(),
            bulk,
        )
    }

    /// An `unrolled` argument for the depth reached, with a tree that is `height` deep. Where a leaf
    /// has no refutation it gets one that assumes away the boxes.
    pub fn unrolled(&self, height: usize, dice: &mut Dice) -> Option<Vec<u8>> {
        let (chart, depth, boxes) = (&self.chart, self.layers.len() as u64 - 1, self.boxes().0);
        let (sizes, limits) = (self.sizes(), &chart.model.limits);
        let formula = Unrolling::new(chart, &self.system, self.aim, &boxes, &sizes, depth, limits);
        let mut bulk: Vec<u8> = Vec::new();
        write_tree(&mut formula.ok()?.clauses, height, 0, dice, &mut bulk)?;
        Some(self.unrolled_with(&bulk))
    }
}

/// Writes a tree for `clauses`, whose last `choices` are the units chosen above it.
fn write_tree(
    clauses: &mut Vec<i32>,
    height: usize,
    choices: usize,
    dice: &mut Dice,
    bulk: &mut Vec<u8>,
) -> Option<()> {
    if choices < height {
        let variable: i32 = dice.random_range(1..=*clauses.iter().max()?);
        varint::put(bulk, variable as u64);
        for literal in [variable, -variable] {
            clauses.extend([literal, 0]);
            write_tree(clauses, height, choices + 1, dice, bulk)?;
            clauses.truncate(clauses.len() - 2);
        }
        return Some(());
    }
    let solve = |clauses: &[i32]| {
        let mut effort = Effort { max_decisions: Some(3_000), decisions: 0 };
        sat::solve(clauses, &mut effort, |_| Ok(())).unwrap()
    };
    let mut solved: Solved = solve(clauses);
    if let Solved::Satisfiable(_) = solved {
        // The formula's last clause lists the boxes. Only its first is kept.
        let end: usize = clauses.len() - 2 * choices - 1;
        let start: usize = clauses[..end].iter().rposition(|&literal| literal == 0)? + 1;
        solved = solve(&[&clauses[..=start], &clauses[end..]].concat());
    }
    let Solved::Unsatisfiable(proof) = solved else { return None };
    bulk.push(0);
    varint::put(bulk, proof.len() as u64);
    bulk.extend(proof);
    Some(())
}
