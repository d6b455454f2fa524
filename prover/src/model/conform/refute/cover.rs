//! A sweep for the `cover` rule. It suits a log that leaves out much, such as retries.
//!
//! There is one element for each state of the monitors. It has every state that a node may then be
//! in, whatever the others are in, and every message that may have been sent.

use std::collections::BTreeSet;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::{LabelId, StateId, StimulusId, Transition};
use murphy_checker::cells::split;
use murphy_checker::cells::system::System;
use murphy_checker::rules::cover::counters::{Counters, Tracked};
use murphy_formats::argument::{Head, MessageId, Rule};
use murphy_formats::define_id;
use murphy_formats::ids::{Id as _, PartId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Setback, Sweep};
use crate::encode::cover::{CoverWriter, Pointer};
use crate::search::tracked_cells;

/// The work of following one transition.
const TRANSITION_WORK: u64 = 4;

define_id! {
    struct ElementId;
}

/// Its lists ascend.
#[derive(Clone, PartialEq, Eq)]
struct Element {
    /// The states of each part. The monitors have one.
    sets: IdVec<PartId, Vec<StateId>>,
    messages: Vec<MessageId>,
    counters: Counters,
}

impl Element {
    fn monitors(&self) -> StateId {
        self.sets.last().expect("the monitors are a part")[0]
    }

    /// Makes it hold all that `other` does. Says whether that changed it.
    fn join(&mut self, other: Self) -> bool {
        let (own, theirs) = (self.counters, other.counters);
        self.counters = Counters {
            crashes: own.crashes.min(theirs.crashes),
            restarts: own.restarts.min(theirs.restarts),
            timers: own.timers.min(theirs.timers),
            clock: own.clock.min(theirs.clock),
        };
        let mut has_grown: bool = self.counters != own;
        for (set, more) in self.sets.iter_mut().zip(&other.sets) {
            has_grown |= unite(set, more);
        }
        unite(&mut self.messages, &other.messages) || has_grown
    }
}

/// Adds `more` to an ascending list. Says whether it grew.
fn unite<T: Ord + Copy>(list: &mut Vec<T>, more: &[T]) -> bool {
    let before: usize = list.len();
    list.reserve_exact(more.len());
    list.extend(more);
    list.sort();
    list.dedup();
    list.len() > before
}

/// A step that changes the monitors. The first three fields give the order of the rule's pointers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    takes: Option<MessageId>,
    node: PartId,
    label: LabelId,
    next: StateId,
    monitors: StateId,
}

struct Coverer<'a> {
    sweep: Sweep<'a>,
    tracked: Tracked,
    elements: IdVec<ElementId, Element>,
    pointers: IdVec<ElementId, Vec<ElementId>>,
    by_monitors: FxHashMap<StateId, ElementId>,
    /// The stimulus that each message is to its recipient.
    stimuli: IdVec<MessageId, StimulusId>,
    /// The elements that are new or have grown, after their levels.
    waiting: BTreeSet<(u64, ElementId)>,
}

pub(super) fn prove(sweep: Sweep) -> Result<Vec<u8>, Setback> {
    let cells = tracked_cells(sweep.chart.model);
    let mut coverer = Coverer {
        tracked: Tracked::new(&sweep.chart.model.bounds, &cells)?,
        sweep,
        elements: IdVec::default(),
        pointers: IdVec::default(),
        by_monitors: FxHashMap::default(),
        stimuli: IdVec::default(),
        waiting: BTreeSet::new(),
    };
    let mut starts: Vec<ElementId> = Vec::new();
    for start in coverer.sweep.chart.starts.clone() {
        let sets = start.states.iter().map(|&state| vec![state]).collect();
        let mut element = Element { sets, messages: Vec::new(), counters: Counters::default() };
        unite(&mut element.messages, &start.flight);
        starts.push(coverer.add(element)?);
    }
    while let Some((level, id)) = coverer.waiting.pop_first() {
        coverer.close(id, level)?;
    }

    let (rule, queues, splits) = (Rule::Cover { generators: Vec::new() }, Vec::new(), Vec::new());
    let mut head = Head { rule, closed: true, lossless: false, cells, queues, splits };
    let bulk: Vec<u8> = coverer.bulk(&starts, &head);
    let Sweep { chart, sought, .. } = &coverer.sweep;
    split::boxes(chart, &System::new(chart, &head)?, sought, &mut |_| {
        head.splits.push(true);
        Ok(true)
    })?;
    Ok(coverer.sweep.argument(head, &bulk))
}

impl Coverer<'_> {
    /// Has the element with the same monitors hold `new`, and gives that.
    fn add(&mut self, new: Element) -> Result<ElementId, Setback> {
        let level: u64 = self.sweep.level_of(new.monitors())?;
        let next = ElementId::at(self.elements.len());
        let id: ElementId = *self.by_monitors.entry(new.monitors()).or_insert(next);
        if id == next {
            self.elements.push(new);
            self.pointers.push(Vec::new());
        } else if !self.elements[id].join(new) {
            return Ok(id);
        }
        self.waiting.insert((level, id));
        Ok(id)
    }

    /// Closes an element under the steps that keep the monitors' state, and then follows the others.
    fn close(&mut self, id: ElementId, level: u64) -> Result<(), Setback> {
        let mut element: Element = self.elements[id].clone();
        let mut crossings: Vec<Crossing> = Vec::new();
        loop {
            crossings.clear();
            let mut sent: Vec<MessageId> = Vec::new();
            for node in self.sweep.chart.nodes() {
                self.close_node(&mut element, node, level, &mut sent, &mut crossings)?;
            }
            if !unite(&mut element.messages, &sent) {
                break;
            }
        }
        self.elements[id].clone_from(&element);

        crossings.sort_unstable();
        crossings.dedup();
        let mut pointers: Vec<ElementId> = Vec::new();
        for alike in crossings.chunk_by(|one, other| one.label == other.label) {
            let Crossing { node, label, monitors, .. } = alike[0];
            let label = &self.sweep.chart.labels[label];
            let mut result: Element = element.clone();
            result.sets[node] = alike.iter().map(|crossing| crossing.next).collect();
            result.sets[self.sweep.chart.monitors()] = vec![monitors];
            result.counters = self.tracked.after(label, element.counters).expect("it was followed");
            unite(&mut result.messages, &label.sends);
            pointers.push(self.add(result)?);
            self.sweep.pace(level, element.messages.len() as u64 / 8)?;
        }
        self.pointers[id] = pointers;
        Ok(())
    }

    /// Follows every step from the states of `node`, those that it adds included.
    fn close_node(
        &mut self,
        element: &mut Element,
        node: PartId,
        level: u64,
        sent: &mut Vec<MessageId>,
        crossings: &mut Vec<Crossing>,
    ) -> Result<(), Setback> {
        let stimuli: Vec<StimulusId> = self.stimuli_of(element, node);
        let mut waiting: Vec<StateId> = element.sets[node].clone();
        let mut known: FxHashSet<StateId> = waiting.iter().copied().collect();
        while let Some(state) = waiting.pop() {
            self.sweep.chart(node, state, &stimuli)?;
            let chart = &self.sweep.chart;
            let entries = stimuli.iter().filter_map(|&stimulus| chart.entry(node, state, stimulus));
            let steps: Vec<Transition> = entries.flatten().copied().collect();
            self.sweep.pace(level, TRANSITION_WORK * steps.len() as u64 + 1)?;
            for Transition { label, next } in steps {
                let Some(monitors) = self.monitors_after(element, label)? else { continue };
                let taken = &self.sweep.chart.labels[label];
                if monitors != element.monitors() {
                    crossings.push(Crossing { takes: taken.takes, node, label, next, monitors });
                    continue;
                }
                sent.extend(&taken.sends);
                if known.insert(next) {
                    waiting.push(next);
                    element.sets[node].push(next);
                }
            }
        }
        element.sets[node].sort_unstable();
        Ok(())
    }

    fn stimuli_of(&mut self, element: &Element, node: PartId) -> Vec<StimulusId> {
        let chart = &self.sweep.chart;
        let new = (self.stimuli.len()..chart.messages.len()).map(MessageId::at);
        self.stimuli.extend(new.map(|message| chart.stimulus(message)));
        let inbox = element.messages.iter().filter(|&&it| chart.messages[it].recipient == node);
        [StimulusId::OWN_MOVES].into_iter().chain(inbox.map(|&it| self.stimuli[it])).collect()
    }

    /// The monitors' state after a step from `element`, unless the step leads to no state.
    fn monitors_after(
        &mut self,
        element: &Element,
        id: LabelId,
    ) -> Result<Option<StateId>, Setback> {
        let label = &self.sweep.chart.labels[id];
        if label.fails || self.tracked.after(label, element.counters).is_none() {
            return Ok(None);
        }
        let (part, state) = (self.sweep.chart.monitors(), element.monitors());
        let Some(emission) = label.emits else { return Ok(Some(state)) };
        self.sweep.chart(part, state, &[emission.into()])?;
        let chart = &self.sweep.chart;
        let reaction = chart.entry(part, state, emission.into()).and_then(<[Transition]>::first);
        Ok(reaction.filter(|it| !chart.labels[it.label].fails).map(|it| it.next))
    }

    fn bulk(&self, starts: &[ElementId], head: &Head) -> Vec<u8> {
        let mut writer = CoverWriter::new(self.sweep.chart.parts.len(), 0, &[]);
        let mut numbers: FxHashMap<(usize, &[StateId]), u32> = FxHashMap::default();
        for element in &self.elements {
            let mut sets: Vec<u32> = Vec::new();
            for (part, set) in element.sets.iter().enumerate() {
                let write = || writer.add_set(part, set.iter().map(|state| state.0));
                sets.push(*numbers.entry((part, set)).or_insert_with(write));
            }
            let mut values: Counters = element.counters;
            let counters = head.cells.iter().filter_map(|&cell| values.of_cell(cell).copied());
            let counters: Vec<u32> = counters.collect();
            writer.add_element(&sets, &counters, element.messages.iter().map(|it| it.0));
        }
        for target in starts.iter().chain(self.pointers.iter().flatten()) {
            writer.add_pointer(Pointer { element: target.0, symmetry: 0 });
        }
        writer.finish()
    }
}
