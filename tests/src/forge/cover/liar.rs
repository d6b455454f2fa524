//! A prover that lists a cover of single states, and may lie on the way.
//!
//! It never looks at whether the claim is true, and it takes a swap of two nodes for a symmetry
//! without asking. So it offers the checker covers that are right in all but one respect.

use std::collections::BTreeSet;

use murphy::encode::cover::Pointer;
use murphy_checker::cells::chart::{Chart, EmissionId, Label, Permutation, StateId, StimulusId};
use murphy_checker::cells::effects::budget_cell;
use murphy_checker::cells::sought::Sought;
use murphy_checker::cells::split;
use murphy_checker::cells::system::System;
use murphy_checker::rules::cover::counters::{Counters, Tracked};
use murphy_checker::rules::timeline;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Budget, Model};
use murphy_checker::semantics::start::Start;
use murphy_formats::argument::{Cell, EntryBlock, Head, MessageId};
use murphy_formats::ids::{Id, PartId};

use super::{Cover, Element};
use crate::forge::edits::Evidence;

/// Past this many elements it gives up.
const MOST_ELEMENTS: usize = 400;

/// What a liar does wrong, beside assuming the swap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lie {
    /// Nothing.
    None,
    /// It stops at this many elements, and points to the last in place of any other.
    StopAt(usize),
    /// It points to the first start in place of every other.
    OmitStarts,
    /// It forgets that one message in this many is sent.
    ForgetMessages(u32),
    /// It leaves the monitors as they were.
    FreezeMonitors,
    /// It moves each counter on twice as far.
    CountTwice,
    /// It charts no images, so that the swap is compared with as little as can be.
    OmitImages,
    /// Of a result and its image, it keeps one that is not sought, and then the one with fewer
    /// messages to this node. It gives up if it still meets what is sought, so if the claim is false,
    /// then nothing but the swap is wrong with the cover.
    Shield(PartId),
}

/// An element with one state for each part.
#[derive(Clone)]
struct Single {
    states: Vec<StateId>,
    counters: Counters,
    messages: BTreeSet<MessageId>,
}

impl Single {
    fn holds(&self, other: &Self) -> bool {
        self.states == other.states
            && self.counters.is_at_most(&other.counters)
            && self.messages.is_superset(&other.messages)
    }
}

struct Liar<'m> {
    chart: Chart<'m>,
    sought: &'m Sought,
    /// Whether an element is sought, or has a step whose failure is.
    has_met: bool,
    runs: Vec<EntryBlock>,
    tracked: Tracked,
    swap: Option<Permutation<'m>>,
    lie: Lie,
    elements: Vec<Single>,
    pointers: Vec<Pointer>,
}

/// A cover of all that follows `starts`, up to the `swap` of two nodes of a role, unless it is large.
pub fn argue(
    model: &Model,
    sought: &Sought,
    starts: &[Start],
    swap: Option<[usize; 2]>,
    lie: Lie,
) -> Option<Evidence> {
    let mut chart = Chart::new(model, starts, &model.limits);
    let images = swap.map(|[one, other]| {
        let mut images: Vec<PartId> = model.nodes.ids().collect();
        images.swap(one, other);
        images
    });
    let swap = images.as_ref().map(|images| Permutation::new(model, images).unwrap());
    chart.number_images(swap.as_slice()).unwrap();

    let budgets = [Budget::Crashes, Budget::Restarts, Budget::Timers].into_iter();
    let limited = budgets.filter(|&budget| model.bounds.budgets[budget].is_some());
    let counters = limited.map(budget_cell).chain([Cell::Clock]);
    let cells: Vec<Cell> = chart.parts.ids().map(Cell::Part).chain(counters).collect();
    let tracked = Tracked::new(&model.bounds, &cells).unwrap();

    let (runs, elements, pointers) = (Vec::new(), Vec::new(), Vec::new());
    let mut liar =
        Liar { chart, sought, has_met: false, runs, tracked, swap, lie, elements, pointers };
    liar.explore()?;
    let cover = Cover { generators: Vec::from_iter(images), ..liar.cover(&cells) };
    let (queues, splits) = (Vec::new(), Vec::new());
    let mut head =
        Head { rule: cover.rule(), closed: true, lossless: false, cells, queues, splits };
    let system = System::new(&liar.chart, &head).unwrap();
    let mut evaluate_all = |_: &split::Region| {
        head.splits.push(true);
        Ok(true)
    };
    split::boxes(&liar.chart, &system, sought, &mut evaluate_all).unwrap();
    Some(Evidence { head, chart: liar.runs, bulk: cover.bulk() })
}

impl Liar<'_> {
    fn explore(&mut self) -> Option<()> {
        for position in 0..self.chart.starts.len() {
            let start = &self.chart.starts[if self.lie == Lie::OmitStarts { 0 } else { position }];
            self.point_to(Single {
                states: start.states.to_vec(),
                counters: self.tracked.of(&self.chart.start),
                messages: start.flight.iter().copied().collect(),
            });
        }
        for position in 0..MOST_ELEMENTS {
            if self.has_met && matches!(self.lie, Lie::Shield(_)) {
                return None;
            }
            let Some(from) = self.elements.get(position).cloned() else { return Some(()) };
            for node in self.chart.nodes() {
                self.follow(&from, node, StimulusId::OWN_MOVES);
            }
            for &message in &from.messages {
                let recipient: PartId = self.chart.messages[message].recipient;
                self.follow(&from, recipient, self.chart.stimulus(message));
            }
        }
        None
    }

    /// Gives the pointers for one entry, in the order in which the checker reads them.
    fn follow(&mut self, from: &Single, node: PartId, stimulus: StimulusId) {
        for (label, next) in self.steps(node, from.states[node.index()], stimulus) {
            if let Some(result) = self.result(from, &label, next).filter(|it| !from.holds(it)) {
                self.point_to(result);
            }
        }
    }

    fn result(&mut self, from: &Single, label: &Label, next: StateId) -> Option<Single> {
        let mut result: Single = from.clone();
        result.counters = self.tracked.after(label, from.counters)?;
        if label.fails {
            self.has_met |= self.sought.is_violation();
            return None;
        }
        result.states[label.part.index()] = next;
        if let Some(emission) = label.emits {
            let monitors: PartId = self.chart.monitors();
            let steps = self.steps(monitors, from.states[monitors.index()], emission.into());
            let (_, watched) = steps.first().filter(|(label, _)| !label.fails)?;
            if self.lie != Lie::FreezeMonitors {
                result.states[monitors.index()] = *watched;
            }
        }
        let is_kept = |sent: &&MessageId| match self.lie {
            Lie::ForgetMessages(period) => sent.0 % period != period / 2,
            _ => true,
        };
        result.messages.extend(label.sends.iter().filter(is_kept));
        if self.lie == Lie::CountTwice {
            let (new, old) = (&mut result.counters, from.counters);
            new.crashes += new.crashes - old.crashes;
            new.restarts += new.restarts - old.restarts;
            new.timers += new.timers - old.timers;
            new.clock += new.clock - old.clock;
        }
        Some(result)
    }

    /// Points to an element that holds `result` or its image, and makes one if there is none.
    fn point_to(&mut self, result: Single) {
        let views = [Some(result.clone()), self.image(&result)];
        for (symmetry, view) in (0..).zip(views.iter().flatten()) {
            if let Some(found) = self.elements.iter().position(|element| element.holds(view)) {
                self.pointers.push(Pointer { element: found as u32, symmetry });
                return;
            }
        }
        let (symmetry, kept) = match (self.lie, views) {
            (Lie::Shield(node), [_, Some(image)])
                if self.exposure(&image, node) < self.exposure(&result, node) =>
            {
                (1, image)
            }
            _ => (0, result),
        };
        if self.lie != Lie::StopAt(self.elements.len()) {
            self.has_met |= self.is_sought(&kept);
            self.elements.push(kept);
        }
        self.pointers.push(Pointer { element: self.elements.len() as u32 - 1, symmetry });
    }

    /// Whether `element` is sought, and how many of its messages are to `node`.
    fn exposure(&self, element: &Single, node: PartId) -> (bool, usize) {
        let recipients = element.messages.iter().map(|&it| self.chart.messages[it].recipient);
        (self.is_sought(element), recipients.filter(|&recipient| recipient == node).count())
    }

    /// Whether `element` is sought at its earliest time, with nothing in flight.
    fn is_sought(&self, element: &Single) -> bool {
        let parts = self.chart.parts.ids().zip(&element.states);
        let parts = parts.map(|(part, &state)| self.chart.slots(part, state).into()).collect();
        let cluster = Cluster { parts, now: element.counters.clock, ..Cluster::default() };
        !timeline::met(self.chart.model, self.sought, &cluster).unwrap().is_empty()
    }

    /// The steps of an entry by label and next state. It is charted first, and so is its image.
    fn steps(
        &mut self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
    ) -> Vec<(Label, StateId)> {
        self.run(part, state, stimulus);
        if self.lie != Lie::OmitImages
            && let Some((image_part, image_state)) = self.state_image(part, state)
            && let Some(image_stimulus) = self.stimulus_image(part, stimulus)
        {
            self.run(image_part, image_state, image_stimulus);
        }
        let transitions = self.chart.entry(part, state, stimulus).unwrap();
        let steps: BTreeSet<_> = transitions.iter().map(|step| (step.label, step.next)).collect();
        steps.into_iter().map(|(label, next)| (self.chart.labels[label].clone(), next)).collect()
    }

    fn run(&mut self, part: PartId, state: StateId, stimulus: StimulusId) {
        if self.chart.entry(part, state, stimulus).is_none() {
            let (states, stimuli) = (state.0..state.0 + 1, stimulus.0..stimulus.0 + 1);
            let block = EntryBlock { part, states, stimuli };
            self.chart.run(&block).unwrap();
            self.runs.push(block);
        }
    }

    /// The image under the swap, if there is a swap and all of the image is numbered.
    fn image(&self, element: &Single) -> Option<Single> {
        let mut image: Single = element.clone();
        for (part, &state) in self.chart.parts.ids().zip(&element.states) {
            let (image_part, image_state) = self.state_image(part, state)?;
            image.states[image_part.index()] = image_state;
        }
        let messages = element.messages.iter().map(|&message| self.message_image(message));
        image.messages = messages.collect::<Option<_>>()?;
        Some(image)
    }

    fn state_image(&self, part: PartId, state: StateId) -> Option<(PartId, StateId)> {
        let (chart, swap) = (&self.chart, self.swap.as_ref()?);
        let slots = chart.slots(part, state).into_iter();
        let values: Vec<_> =
            slots.map(|slot| chart.values.find(&swap.value(&slot))).collect::<Option<_>>()?;
        Some((swap.parts[part], chart.parts[swap.parts[part]].states.find(&values[..])?))
    }

    fn message_image(&self, message: MessageId) -> Option<MessageId> {
        self.chart.messages.find(&self.swap.as_ref()?.message(&self.chart.messages[message]))
    }

    fn stimulus_image(&self, part: PartId, stimulus: StimulusId) -> Option<StimulusId> {
        let chart = &self.chart;
        if part == chart.monitors() {
            let image = self.swap.as_ref()?.emitted(&chart.emissions[EmissionId(stimulus.0)]);
            return chart.emissions.find(&image).map(StimulusId::from);
        }
        match chart.message(part, stimulus) {
            Some(message) => Some(chart.stimulus(self.message_image(message)?)),
            None => Some(StimulusId::OWN_MOVES),
        }
    }

    /// The elements and the pointers. Set i of a part holds just its state i.
    fn cover(&self, cells: &[Cell]) -> Cover {
        let sets_of = |part| self.chart.states(part).map(|it| BTreeSet::from([it.0])).collect();
        let element = |Single { states, mut counters, messages }: Single| Element {
            sets: states.iter().map(|state| state.0).collect(),
            counters: cells.iter().filter_map(|&cell| counters.of_cell(cell).copied()).collect(),
            messages: messages.iter().map(|message| message.0).collect(),
        };
        Cover {
            sets: self.chart.parts.ids().map(sets_of).collect(),
            elements: self.elements.iter().cloned().map(element).collect(),
            pointers: self.pointers.clone(),
            ..Cover::default()
        }
    }
}
