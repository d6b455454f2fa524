//! From the chart to the moves, and to the boxes that forbid a step.
//!
//! In a state of the cell system, each enabled step of a node is one of three things:
//!
//! 1. It is charted and leads to a state. Then it is a move, unless the relaxation omits it.
//! 2. It is charted, and it or the monitors fail. Then the state is in a *failure box*.
//! 3. Its entry or the monitors' is missing. Then the state is in an *uncharted box*.
//!
//! These are the *step boxes*. From a state in none of them, the moves cover every event. A failed
//! step leads to no state, so it has no box when a witness is sought.

use std::convert::Infallible;

use murphy_formats::Result;
use murphy_formats::argument::{Cell, MessageId};
use murphy_formats::ids::PartId;

use super::chart::{Chart, EmissionId, Label, LabelId, StimulusId};
use super::effects::{Effect, Fault, effects, guards};
use super::relation::{Constraint, Move, Named, Pair, Relation, StateBox, UNBOUNDED};
use super::sought::Sought;
use super::system::System;
use super::{costs, describe};
use crate::base::id_vec::IdVec;
use crate::base::lookout;
use crate::base::meter::Meter;

/// The events that a move or a failure box stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The steps that have this label.
    Step(LabelId),
    /// An event that runs no code.
    Fault(Fault),
}

/// The missing entries that an uncharted box stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// Those of a node, for one stimulus.
    Node {
        /// The node.
        node: PartId,
        /// The message that it would take, unless the stimulus is its own moves.
        takes: Option<MessageId>,
    },
    /// Those of the monitors, for one emission.
    Monitors {
        /// The label of the steps that emit it.
        after: LabelId,
    },
}

/// A cell system's moves and its step boxes.
#[derive(Default)]
pub struct Moves {
    /// The moves: the steps by label, and then the faults.
    pub moves: Vec<Named<Origin>>,
    /// The failure boxes.
    pub failures: Vec<Named<Origin>>,
    /// The uncharted boxes.
    pub uncharted: Vec<Named<Gap>>,
}

impl Moves {
    /// The moves and step boxes of paths with at most `depth` moves, if the limits allow them.
    pub(crate) fn within(
        chart: &Chart,
        system: &System,
        sought: &Sought,
        depth: Option<u64>,
    ) -> Result<Self> {
        Meter::new(&chart.model.limits).hold(costs::moves_bytes(chart, ticks(chart, system)))?;
        let mut all = Self::build(chart, system, sought, lookout::ask)?;
        if let Some(level) = system.cells.find(&Cell::Events) {
            let bound = depth.and_then(|depth| i64::try_from(depth).ok()).unwrap_or(UNBOUNDED);
            all.constrain_each(&Constraint { level, relation: Relation::count_below(bound) });
        }
        Ok(all)
    }

    /// The moves and step boxes of `chart` in `system`. They do not touch `Events`.
    pub fn new(chart: &Chart, system: &System, sought: &Sought) -> Self {
        let Ok(all) = Self::build(chart, system, sought, || Ok::<(), Infallible>(()));
        all
    }

    /// The same, unless `stop` fails first. It is called for each node, label and fault.
    fn build<E>(
        chart: &Chart,
        system: &System,
        sought: &Sought,
        stop: impl Fn() -> Result<(), E>,
    ) -> Result<Self, E> {
        let pairs = vec![Vec::new(); chart.labels.len()].into();
        let mut builder = Builder { chart, system, pairs, found: Self::default() };
        for node in chart.nodes() {
            stop()?;
            builder.read_node(node);
        }
        for label in chart.labels.ids() {
            stop()?;
            builder.add_label(label);
        }
        for fault in Fault::all(chart.messages.ids(), ticks(chart, system)) {
            builder.add_fault(fault);
            stop()?;
        }
        if !sought.is_violation() {
            builder.found.failures.clear();
        }
        Ok(builder.found)
    }

    /// The moves, without their names.
    pub fn relations(&self) -> Vec<&Move> {
        self.moves.iter().map(|named| &named.relations).collect()
    }

    /// The failure boxes, and then the uncharted boxes.
    pub fn step_boxes(&self) -> Vec<&StateBox> {
        let failures = self.failures.iter().map(|named| &named.relations);
        failures.chain(self.uncharted.iter().map(|named| &named.relations)).collect()
    }

    /// What is wrong with a state in the box at this position of [`step_boxes`](Self::step_boxes).
    pub(crate) fn describe_step_box(&self, chart: &Chart, position: usize) -> String {
        match position.checked_sub(self.failures.len()) {
            None => format!("{} fails", describe::origin(chart, self.failures[position].name)),
            Some(position) => {
                format!("the chart lacks {}", describe::gap(chart, self.uncharted[position].name))
            }
        }
    }

    /// Adds to each move and box a constraint on a cell that none of them touches.
    fn constrain_each(&mut self, constraint: &Constraint) {
        let events = self.moves.iter_mut().chain(&mut self.failures);
        let gaps = self.uncharted.iter_mut().map(|named| &mut named.relations);
        for relations in events.map(|named| &mut named.relations).chain(gaps) {
            let position = relations.partition_point(|other| other.level < constraint.level);
            relations.insert(position, constraint.clone());
        }
    }
}

/// The longest advance of the clock that has a move. None has if the clock is ignored.
fn ticks(chart: &Chart, system: &System) -> u32 {
    if system.tracks(Cell::Clock) { chart.model.bounds.time } else { 0 }
}

struct Builder<'a> {
    chart: &'a Chart<'a>,
    system: &'a System,
    /// For each label, the states of its node that have it, with their next states.
    pairs: IdVec<LabelId, Vec<Pair>>,
    found: Moves,
}

impl Builder<'_> {
    /// Files each transition of `node` under its label, and forbids the entries that it lacks.
    fn read_node(&mut self, node: PartId) {
        let (chart, system) = (self.chart, self.system);
        let mut lacking: IdVec<StimulusId, Vec<u32>> =
            chart.stimuli(node).map(|_| Vec::new()).collect();
        for state in chart.states(node) {
            for stimulus in lacking.ids() {
                let Some(transitions) = chart.entry(node, state, stimulus) else {
                    lacking[stimulus].push(state.0);
                    continue;
                };
                for &transition in transitions {
                    if !system.omits(chart, state, transition) {
                        let pair = Pair { value: state.0, next: transition.next.0 };
                        self.pairs[transition.label].push(pair);
                    }
                }
            }
        }
        for (stimulus, states) in lacking.with_ids().filter(|(_, states)| !states.is_empty()) {
            let takes = chart.message(node, stimulus);
            let in_states = Effect { cell: Cell::Part(node), relation: Relation::among(states) };
            let relations = self.step_box([in_states], &Label { takes, ..Label::default() });
            self.found.uncharted.push(Named { name: Gap::Node { node, takes }, relations });
        }
    }

    /// Adds the move and the boxes of the steps that have one label, if any node's do.
    fn add_label(&mut self, id: LabelId) {
        let mut pairs = std::mem::take(&mut self.pairs[id]);
        if pairs.is_empty() {
            return;
        }
        pairs.sort_unstable();
        pairs.dedup();
        let (label, name) = (&self.chart.labels[id], Origin::Step(id));
        let on_node = Effect { cell: Cell::Part(label.part), relation: Relation::Pairs(pairs) };
        if label.fails {
            let relations = self.step_box([on_node], label);
            self.found.failures.push(Named { name, relations });
            return;
        }
        let on_monitors = label.emits.map(|emission| self.watch(id, &on_node, emission));
        let on_parts = [on_node].into_iter().chain(on_monitors);
        let relations = self.system.keep(on_parts.chain(effects(self.chart, label)));
        self.found.moves.push(Named { name, relations });
    }

    /// What the steps with label `id` do to the monitors. It forbids those steps in the monitors'
    /// states that fail on `emission`, or lack its entry. The monitors make no choices, so an entry
    /// of theirs has at most one transition, and the pairs are ascending.
    fn watch(&mut self, id: LabelId, on_node: &Effect, emission: EmissionId) -> Effect {
        let (chart, monitors) = (self.chart, self.chart.monitors());
        let (mut pairs, mut failing, mut lacking) = (Vec::new(), Vec::new(), Vec::new());
        for state in chart.states(monitors) {
            let Some(transitions) = chart.entry(monitors, state, emission.into()) else {
                lacking.push(state.0);
                continue;
            };
            for transition in transitions {
                if chart.labels[transition.label].fails {
                    failing.push(state.0);
                } else {
                    pairs.push(Pair { value: state.0, next: transition.next.0 });
                }
            }
        }
        let cell = Cell::Part(monitors);
        let on_parts =
            |states| [on_node.clone(), Effect { cell, relation: Relation::among(states) }];
        if !failing.is_empty() {
            let relations = self.step_box(on_parts(&failing), &chart.labels[id]);
            self.found.failures.push(Named { name: Origin::Step(id), relations });
        }
        if !lacking.is_empty() {
            let relations = self.step_box(on_parts(&lacking), &chart.labels[id]);
            self.found.uncharted.push(Named { name: Gap::Monitors { after: id }, relations });
        }
        Effect { cell, relation: Relation::Pairs(pairs) }
    }

    fn add_fault(&mut self, fault: Fault) {
        if let Some(relations) = self.system.fault(self.chart, fault) {
            self.found.moves.push(Named { name: Origin::Fault(fault), relations });
        }
    }

    /// The states in which the parts are as `on_parts` requires, and a step with `label` can begin.
    fn step_box(&self, on_parts: impl IntoIterator<Item = Effect>, label: &Label) -> StateBox {
        self.system.keep(on_parts.into_iter().chain(guards(self.chart, label)))
    }
}
