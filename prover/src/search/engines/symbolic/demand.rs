//! Charting on demand: the entries that the states of a set can use, and no others.

use std::collections::BTreeMap;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::StateId;
use murphy_checker::cells::relation::{Level, QueueId};
use murphy_checker::cells::system::System;
use murphy_checker::semantics::mph::{Budget, Model};
use murphy_formats::argument::{Cell, MessageId};
use murphy_formats::ids::{Id as _, PartId};
use murphy_formats::manifest::Subject;
use rustc_hash::FxHashMap;

use crate::search::abstraction::{EntryKey, LazyChart, Relaxation};
use crate::search::diagrams::{Edge, Images, TERMINAL, Vertex};
use crate::search::engines::Context;
use crate::search::portfolio::handle::{EngineHandle, Halt};

/// A chart is taken for small if it closes within this many entries.
const PROBE_ENTRIES: u64 = 10_000;

/// The relaxation to start from when the chart is run on demand.
///
/// It ignores no message, since each new one would change what is reachable. It tracks a budget
/// whose events are what makes the chart large, such as timers that raise a term without limit:
/// ignoring that would make the search endless without ever showing a spurious path.
pub fn relaxation(context: Context) -> Result<Relaxation, Halt> {
    let mut relaxation = Relaxation::sticky();
    for budget in [Budget::Timers, Budget::Restarts] {
        let mut tracking: Relaxation = relaxation.clone();
        if tracking.track(context.task.model, budget) && is_small_without(context, budget)? {
            relaxation = tracking;
        }
    }
    Ok(relaxation)
}

/// Whether the chart would be small if `budget` were 0.
fn is_small_without(
    Context { task, settings, handle }: Context,
    budget: Budget,
) -> Result<bool, Halt> {
    let mut subject: Subject = task.model.subject.clone();
    let mut bounds: BTreeMap<String, String> = subject.bounds.into_iter().collect();
    bounds.insert(budget.name().into(), "0".into());
    subject.bounds = bounds.into_iter().collect();
    let model = Model::load(&subject, &settings.limits)?;
    LazyChart::new(&model, &task.starts, &settings.limits).close(PROBE_ENTRIES, handle)
}

/// Runs each entry whose state stands in `set` beside its stimulus. Every message must be tracked.
pub fn chart(
    chart: &mut LazyChart,
    system: &System,
    images: &mut Images,
    set: Vertex,
    handle: &EngineHandle,
) -> Result<(), Halt> {
    let companies: IdVec<PartId, Company> = companies(chart, system, images, set, handle)?;
    for (part, company) in companies.with_ids() {
        for state in company.is_present.ids().filter(|&state| company.is_present[state]) {
            handle.spend(chart.stimulus_count(part).into())?;
            for stimulus in chart.stimuli(part) {
                let takes =
                    if part == chart.monitors() { None } else { chart.message(part, stimulus) };
                if takes.is_none_or(|message| company.messages.has(state.index(), message)) {
                    chart.ensure(EntryKey { part, state, stimulus }, handle)?;
                }
            }
        }
    }
    Ok(())
}

/// Which states of one part occur in a set, and with which messages.
struct Company {
    is_present: IdVec<StateId, bool>,
    /// By state, the messages that can be delivered in some state of the set that has it.
    messages: MessageSets,
}

fn companies(
    chart: &LazyChart,
    system: &System,
    Images { store, queues, .. }: &mut Images,
    set: Vertex,
    handle: &EngineHandle,
) -> Result<IdVec<PartId, Company>, Halt> {
    let vertices: Vec<Vertex> = store.top_down(set);
    let rows: FxHashMap<Vertex, usize> =
        vertices.iter().copied().chain([TERMINAL]).zip(0..).collect();
    let messages: usize = chart.messages.len();
    let deliverable = |level: Level, value: u32| match system.cells[level] {
        Cell::Copies(message) | Cell::Seen(message) if value > 0 => Some(message),
        Cell::Queue { .. } => queues[QueueId(value)].first().copied(),
        _ => None,
    };

    // For each vertex, the messages on some path from it.
    let mut below = MessageSets::new(rows.len(), messages);
    for (row, &vertex) in vertices.iter().enumerate().rev() {
        for &Edge { value, child } in store.edges(vertex) {
            below.add_row(row, rows[&child]);
            if let Some(message) = deliverable(store.level(vertex), value) {
                below.insert(row, message);
            }
        }
        handle.spend(store.edges(vertex).len() as u64 * below.edge_work())?;
    }

    let empty_company = |part: PartId| {
        let states = chart.state_count(part) as usize;
        Company {
            is_present: vec![false; states].into(),
            messages: MessageSets::new(states, messages),
        }
    };
    let mut companies: IdVec<PartId, Company> = chart.parts.ids().map(empty_company).collect();
    // For each vertex, the messages on some path to it.
    let mut above = MessageSets::new(rows.len(), messages);
    for (row, &vertex) in vertices.iter().enumerate() {
        let level: Level = store.level(vertex);
        for &Edge { value, child } in store.edges(vertex) {
            let child_row: usize = rows[&child];
            above.add_row(child_row, row);
            if let Some(message) = deliverable(level, value) {
                above.insert(child_row, message);
            }
            if let Cell::Part(part) = system.cells[level] {
                let company: &mut Company = &mut companies[part];
                company.is_present[StateId(value)] = true;
                company.messages.add_words(value as usize, above.row(row));
                company.messages.add_words(value as usize, below.row(child_row));
            }
        }
    }
    // A path that skips a part has its first state there, beside any message.
    for company in companies.iter_mut() {
        company.is_present[StateId::START] = true;
        company.messages.add_words(StateId::START.index(), below.row(rows[&set]));
    }
    Ok(companies)
}

/// Rows of sets of messages, with one bit for each message.
struct MessageSets {
    words: Vec<u64>,
    /// The words in a row.
    width: usize,
}

impl MessageSets {
    fn new(rows: usize, messages: usize) -> Self {
        let width: usize = messages.div_ceil(64);
        Self { words: vec![0; rows * width], width }
    }

    /// The work of carrying a set along one edge, in both passes.
    fn edge_work(&self) -> u64 {
        4 + self.width as u64 / 2
    }

    fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    /// A message that was charted after the sets were made is in none.
    fn has(&self, row: usize, message: MessageId) -> bool {
        self.row(row)
            .get(message.index() / 64)
            .is_some_and(|word| word >> (message.0 % 64) & 1 == 1)
    }

    fn insert(&mut self, row: usize, message: MessageId) {
        self.words[row * self.width + message.index() / 64] |= 1 << (message.0 % 64);
    }

    /// Adds to `row` the messages of the `other`.
    fn add_row(&mut self, row: usize, other: usize) {
        for word in 0..self.width {
            self.words[row * self.width + word] |= self.words[other * self.width + word];
        }
    }

    /// Adds to `row` a row of other sets.
    fn add_words(&mut self, row: usize, other: &[u64]) {
        for (word, other) in self.words[row * self.width..].iter_mut().zip(other) {
            *word |= other;
        }
    }
}
