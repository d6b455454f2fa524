//! Charting on demand: the entries that the states of a set can use, and no others.

use std::collections::BTreeMap;

use murphy_checker::cells::chart::StimulusId;
use murphy_checker::cells::relation::{Level, QueueId, Queues};
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::{Budget, Model};
use murphy_formats::argument::Cell;
use murphy_formats::ids::PartId;
use murphy_formats::manifest::Subject;
use rustc_hash::FxHashMap;

use super::Context;
use crate::search::abstraction::lazy_chart::LazyChart;
use crate::search::abstraction::relaxation::Relaxation;
use crate::search::diagrams::{NodeId, Store, TERMINAL};
use crate::search::portfolio::handle::{EngineHandle, Halt};

/// A chart is taken for small if it closes within this many entries.
const PROBE: u64 = 10_000;

/// The relaxation to start from when the chart is run on demand.
///
/// It ignores no message, since each new one would change what is reachable. It tracks a budget
/// whose events are what makes the chart large, such as timers that raise a term without limit:
/// ignoring that would make the search endless without ever showing a spurious path.
pub fn relaxation(Context { problem, settings, lane }: Context) -> Result<Relaxation, Halt> {
    let mut relaxation = Relaxation::sticky();
    for budget in [Budget::Timers, Budget::Restarts] {
        let mut tracking = relaxation.clone();
        if tracking.track(problem.model, budget) {
            let mut subject: Subject = problem.model.subject.clone();
            let mut bounds: BTreeMap<String, String> = subject.bounds.into_iter().collect();
            bounds.insert(budget.name().into(), "0".into());
            subject.bounds = bounds.into_iter().collect();
            let without = Model::load(&subject, &settings.limits)?;
            if LazyChart::new(&without, &problem.start, &settings.limits).close(PROBE, lane)? {
                relaxation = tracking;
            }
        }
    }
    Ok(relaxation)
}

/// Sets of messages, one bit each.
struct Bits {
    words: Vec<u64>,
    width: usize,
}

impl Bits {
    fn new(rows: usize, messages: usize) -> Self {
        let width = messages.div_ceil(64);
        Self { words: vec![0; rows * width], width }
    }

    fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    fn has(&self, row: usize, message: u32) -> bool {
        self.row(row).get(message as usize / 64).is_some_and(|word| word >> (message % 64) & 1 == 1)
    }

    fn set(&mut self, row: usize, message: Option<u32>) {
        if let Some(message) = message {
            self.words[row * self.width + message as usize / 64] |= 1 << (message % 64);
        }
    }

    fn join(&mut self, row: usize, other: usize) {
        (0..self.width).for_each(|word| {
            self.words[row * self.width + word] |= self.words[other * self.width + word]
        });
    }

    fn join_from(&mut self, row: usize, other: &[u64]) {
        self.words[row * self.width..]
            .iter_mut()
            .zip(other)
            .for_each(|(word, other)| *word |= other);
    }
}

/// Runs each entry whose state stands in `set` beside its stimulus. Every message must be tracked.
pub fn chart(
    table: &mut LazyChart,
    system: &System,
    queues: &Queues,
    store: &mut Store,
    set: NodeId,
    lane: &EngineHandle,
) -> Result<(), Halt> {
    let nodes = store.top_down(set);
    let rows: FxHashMap<NodeId, usize> = nodes.iter().copied().chain([TERMINAL]).zip(0..).collect();
    let messages = table.chart.messages.items().len();
    let offered = |level: u32, value: u32| match system.cells[Level(level)] {
        Cell::Copies(message) | Cell::Seen(message) => (value > 0).then_some(message),
        Cell::Queue { .. } => queues[QueueId(value)].first().copied(),
        _ => None,
    };
    // For each node, the messages on some path from it, and on some path to it.
    let (mut below, mut above) = (Bits::new(rows.len(), messages), Bits::new(rows.len(), messages));
    for (row, &node) in nodes.iter().enumerate().rev() {
        for &(value, child) in store.edges(node) {
            below.join(row, rows[&child]);
            below.set(row, offered(store.level(node), value).map(|id| id.0));
        }
        lane.spend(store.edges(node).len() as u64 * (4 + below.width as u64 / 2))?;
    }
    let (parts, monitors) = (0..=table.chart.monitors().0, table.chart.monitors());
    let mut beside: Vec<Bits> = parts
        .clone()
        .map(|part| Bits::new(table.chart.state_count(PartId(part)) as usize, messages))
        .collect();
    let mut present: Vec<Vec<bool>> = parts
        .clone()
        .map(|part| vec![false; table.chart.state_count(PartId(part)) as usize])
        .collect();
    for (row, &node) in nodes.iter().enumerate() {
        for &(value, child) in store.edges(node) {
            above.join(rows[&child], row);
            above.set(rows[&child], offered(store.level(node), value).map(|id| id.0));
            if let Cell::Part(part) = system.cells[Level(store.level(node))] {
                present[part.0 as usize][value as usize] = true;
                beside[part.0 as usize].join_from(value as usize, above.row(row));
                beside[part.0 as usize].join_from(value as usize, below.row(rows[&child]));
            }
        }
    }
    for ((part, mut beside), mut present) in parts.zip(beside).zip(present) {
        // A path that skips the part has its state 0 there, beside any message.
        present[0] = true;
        beside.join_from(0, below.row(rows[&set]));
        for state in (0..present.len()).filter(|&state| present[state]) {
            let stimuli = table.chart.stimulus_count(PartId(part));
            lane.spend(stimuli.into())?;
            for stimulus in 0..stimuli {
                let message = if part == monitors.0 {
                    None
                } else {
                    table.chart.message(PartId(part), StimulusId(stimulus))
                };
                if message.is_none_or(|message| beside.has(state, message.0)) {
                    table.ensure(part, state as u32, stimulus..stimulus + 1, lane)?;
                }
            }
        }
    }
    Ok(())
}
