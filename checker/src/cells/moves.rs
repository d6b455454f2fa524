//! From the chart to the moves, and to the boxes that forbid a step.
//!
//! In a state of the cell system, each enabled event of the model is one of three things: it is
//! charted and leads to a state, and then it is a move; it is charted and fails, and then the state
//! is in a failure box; or its entry or the monitors' is missing, and then the state is in an
//! uncharted box. So from a state in none of these boxes, the moves cover every event.

use super::*;

/// What a move, or the step that a box forbids, stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The steps that have this label.
    Step(u32),
    /// An event that runs no code.
    Fault(Fault),
}

/// A cell system's moves, and the boxes that are forbidden wherever a step may follow.
#[derive(Default)]
pub struct Moves {
    /// The moves.
    pub moves: Vec<(Origin, Move)>,
    /// The enabled steps that fail, or whose monitors do. They matter only to safety.
    pub failures: Vec<(Origin, Move)>,
    /// The steps that may be enabled and are not charted.
    pub uncharted: Vec<Move>,
}

/// For each label, the states of its part with their next states.
type Tables = Vec<Vec<(u32, u32)>>;

impl Moves {
    /// The same as `new`, if the limits allow what it takes beyond the chart: a pair for each entry
    /// that is missing, the monitors' table for each label that emits, and a move for each tick.
    pub(crate) fn charged(chart: &Chart, system: &System, aim: &Aim) -> Result<Self> {
        let mut meter = Meter::new(&chart.model.limits);
        let emitting = chart.labels.items().iter().filter(|label| label.emits.is_some()).count();
        for part in 0..=chart.monitors() {
            let copies = if part == chart.monitors() { emitting } else { 0 };
            meter
                .hold(8 * chart.states(part) as usize * (chart.stimuli(part) as usize + copies))?;
        }
        meter.hold(8 * ITEM * chart.model.bounds.time as usize)?;
        Ok(Self::new(chart, system, aim))
    }

    /// The moves and boxes of `chart` in `system`.
    pub fn new(chart: &Chart, system: &System, aim: &Aim) -> Self {
        let mut all = Self::default();
        let mut tables: Tables = vec![Vec::new(); chart.labels.items().len()];
        (0..chart.monitors()).for_each(|node| all.read_node(chart, system, node, &mut tables));
        for (number, pairs) in (0..).zip(tables).filter(|(_, pairs)| !pairs.is_empty()) {
            all.add_label(chart, system, number, pairs);
        }
        for fault in Fault::all(0..chart.messages.items().len() as u32, chart.model.bounds.time) {
            let relations: Option<Move> = system.fault(chart, fault);
            all.moves.extend(relations.map(|relations| (Origin::Fault(fault), relations)));
        }
        all.failures.retain(|_| aim.safety);
        all
    }

    /// The failure boxes and the uncharted boxes.
    pub fn step_boxes(&self) -> Vec<&Move> {
        self.failures.iter().map(|(_, relations)| relations).chain(&self.uncharted).collect()
    }

    /// Adds a node's steps to the tables of their labels, and forbids the entries that it lacks.
    fn read_node(&mut self, chart: &Chart, system: &System, node: u32, tables: &mut Tables) {
        let mut lacking: Vec<Vec<u32>> = vec![Vec::new(); chart.stimuli(node) as usize];
        for state in 0..chart.states(node) {
            for (stimulus, lacking) in (0..).zip(&mut lacking) {
                let Some(outcomes) = chart.entry(node, state, stimulus) else {
                    lacking.push(state);
                    continue;
                };
                for outcome in outcomes.iter().filter(|&&step| !system.omits(chart, state, step)) {
                    tables[outcome.label as usize].push((state, outcome.next));
                }
            }
        }
        for (stimulus, states) in (0..).zip(lacking).filter(|(_, states)| !states.is_empty()) {
            let label = Label { takes: chart.message(node, stimulus), ..Label::default() };
            let own = (Cell::Part(node), Relation::among(&states));
            self.uncharted.push(system.event(guards(chart, &label).into_iter().chain([own])));
        }
    }

    fn add_label(&mut self, chart: &Chart, system: &System, number: u32, mut own: Vec<(u32, u32)>) {
        let (label, origin) = (&chart.labels[number], Origin::Step(number));
        own.sort_unstable();
        own.dedup();
        let mut parts = vec![(Cell::Part(label.part), Relation::Pairs(own))];
        if label.fails {
            let relations = system.event([parts, guards(chart, label)].concat());
            return self.failures.push((origin, relations));
        }
        if let Some(emission) = label.emits {
            let (mut pairs, mut failing, mut lacking) = (Vec::new(), Vec::new(), Vec::new());
            for state in 0..chart.states(chart.monitors()) {
                match chart.entry(chart.monitors(), state, emission) {
                    None => lacking.push(state),
                    Some([seen]) if chart.labels[seen.label].fails => failing.push(state),
                    Some(seen) => pairs.extend(seen.iter().map(|seen| (state, seen.next))),
                }
            }
            let monitors = Cell::Part(chart.monitors());
            let forbid = |states: &[u32]| {
                let watched = vec![(monitors, Relation::among(states))];
                system.event([parts.clone(), watched, guards(chart, label)].concat())
            };
            self.failures.extend((!failing.is_empty()).then(|| (origin, forbid(&failing))));
            self.uncharted.extend((!lacking.is_empty()).then(|| forbid(&lacking)));
            parts.push((monitors, Relation::Pairs(pairs)));
        }
        self.moves.push((origin, system.event(parts.into_iter().chain(effects(chart, label)))));
    }
}
