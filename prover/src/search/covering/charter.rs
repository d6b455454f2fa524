//! Charting entries as a search needs them, each together with all its images.

use std::ops::Range;

use murphy_checker::Error;
use murphy_checker::base::meter::Meter;
use murphy_checker::cells::chart::{
    Chart, EmissionId, LabelId, Permutation, SlotValueId, StateId, StimulusId,
};
use murphy_checker::rules::cover::symmetry::Symmetry;
use murphy_checker::semantics::mph::Model;
use murphy_formats::argument::{EntryBlock, MessageId};
use murphy_formats::ids::{Id, PartId};

use super::Stall;
use super::group::{Classes, Member, swap};
use super::saturate::Closures;
use super::steps::{Envelope, StateSet, Steps};
use crate::search::abstraction::{EntryKey, LazyChart};
use crate::search::portfolio::handle::{EngineHandle, Halt};

/// What the monitors make of a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watched {
    /// They let it happen, and go to this state.
    Next(StateId),
    /// An `assume` of theirs is false.
    Disabled,
    /// They fail.
    Fails,
}

/// A way to the steps. Threads share them and can add nothing; a [`Charter`] adds what is missing.
pub trait Source<'m> {
    fn steps(&self) -> &Steps;

    fn closures(&self) -> &Closures;

    /// The one who can add to the steps.
    fn charter(&mut self) -> Result<&mut Charter<'m>, Stall>;

    /// [`Steps::entry`], which is charted first if need be.
    #[inline]
    fn entry(
        &mut self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
    ) -> Result<Range<usize>, Stall> {
        match self.steps().entry(part, state, stimulus) {
            Some(transitions) => Ok(transitions),
            None => self.charter()?.chart_orbit(part, state, stimulus),
        }
    }

    /// The number of a set of the ascending `states` of a node, which is numbered if need be.
    #[inline]
    fn set(&mut self, node: PartId, states: &[StateId]) -> Result<StateSet, Stall> {
        match self.steps().parts[node].sets.find(states) {
            Some(set) => Ok(set),
            None => Ok(self.charter()?.number_set(node, states)?),
        }
    }

    /// What the monitors, in `state`, make of a step with `label`.
    #[inline]
    fn watch(&mut self, label: LabelId, state: StateId) -> Result<Watched, Stall> {
        let Some(emission) = self.steps().labels[label].emits else {
            return Ok(Watched::Next(state));
        };
        let positions = self.entry(self.steps().monitors(), state, emission.into())?;
        let steps: &Steps = self.steps();
        Ok(match steps.transitions[positions].first() {
            None => Watched::Disabled,
            Some(transition) if steps.labels[transition.label].fails => Watched::Fails,
            Some(transition) => Watched::Next(transition.next),
        })
    }
}

/// What the threads of a batch see of a [`Charter`].
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    steps: &'a Steps,
    closures: &'a Closures,
}

impl<'m> Source<'m> for Shared<'_> {
    #[inline]
    fn steps(&self) -> &Steps {
        self.steps
    }

    #[inline]
    fn closures(&self) -> &Closures {
        self.closures
    }

    fn charter(&mut self) -> Result<&mut Charter<'m>, Stall> {
        Err(Stall::Uncharted)
    }
}

impl<'m> Source<'m> for Charter<'m> {
    #[inline]
    fn steps(&self) -> &Steps {
        &self.steps
    }

    #[inline]
    fn closures(&self) -> &Closures {
        &self.closures
    }

    fn charter(&mut self) -> Result<&mut Self, Stall> {
        Ok(self)
    }
}

/// The chart, and the steps that are copied from it.
pub struct Charter<'m> {
    pub lazy: LazyChart<'m>,
    pub steps: Steps,
    pub closures: Closures,
    pub handle: &'m EngineHandle,
    /// One entry of each orbit that is charted, in order.
    pub asked: Vec<EntryKey>,
    /// One set of each orbit that is numbered, in order.
    pub numbered: Vec<(PartId, StateSet)>,
    generators: Vec<Renaming<'m>>,
}

/// A generator, with what it makes of the numbered things so far.
struct Renaming<'m> {
    permutation: Permutation<'m>,
    values: Vec<Option<SlotValueId>>,
    states: Vec<Vec<StateId>>,
    messages: Vec<MessageId>,
    emissions: Vec<EmissionId>,
}

impl<'m> Charter<'m> {
    /// Numbers the images of the start. `lazy` and `steps` have no entries.
    pub fn new(
        mut lazy: LazyChart<'m>,
        steps: Steps,
        handle: &'m EngineHandle,
    ) -> Result<Self, Halt> {
        let model: &Model = lazy.model;
        let images = steps.group.generator_images();
        let permutations = images.iter().map(|images| Permutation::new(model, images));
        let permutations: Vec<Permutation> = permutations.collect::<Result<_, _>>()?;
        lazy.number_images(&permutations)?;
        let renaming = |permutation| Renaming {
            permutation,
            values: Vec::new(),
            states: vec![Vec::new(); steps.parts.len()],
            messages: Vec::new(),
            emissions: Vec::new(),
        };
        let generators = permutations.into_iter().map(renaming).collect();
        let (closures, asked, numbered) = (Closures::default(), Vec::new(), Vec::new());
        Ok(Self { lazy, steps, closures, handle, asked, numbered, generators })
    }

    pub fn shared(&self) -> Shared<'_> {
        Shared { steps: &self.steps, closures: &self.closures }
    }

    /// Charts an entry and its images, so that the chart stays closed under the group.
    #[cold]
    pub fn chart_orbit(
        &mut self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
    ) -> Result<Range<usize>, Stall> {
        self.asked.push(EntryKey { part, state, stimulus });
        let mut orbit: Vec<(PartId, StateId, StimulusId)> = Vec::new();
        for member in self.steps.group.members() {
            let image_part: PartId = self.steps.group.image(member, part);
            let image_state: StateId = self.steps.state_image(part, state, member);
            let image_stimulus: StimulusId = self.stimulus_image(part, stimulus, member);
            if self.lazy.entry(image_part, image_state, image_stimulus).is_none() {
                let states = image_state.0..image_state.0 + 1;
                let stimuli = image_stimulus.0..image_stimulus.0 + 1;
                self.lazy
                    .run_block(EntryBlock { part: image_part, states, stimuli }, self.handle)?;
                orbit.push((image_part, image_state, image_stimulus));
            }
        }
        self.copy_new_numbers()?;
        for (part, state, stimulus) in orbit {
            let transitions = self.lazy.entry(part, state, stimulus).unwrap_or_default();
            self.steps.add_entry(part, state, stimulus, transitions);
        }
        Ok(self.steps.entry(part, state, stimulus).expect("the entry is in its own orbit"))
    }

    fn stimulus_image(&self, part: PartId, stimulus: StimulusId, member: Member) -> StimulusId {
        if part == self.steps.monitors() {
            return self.steps.emission_image(EmissionId(stimulus.0), member).into();
        }
        let takes: Option<MessageId> = self.lazy.message(part, stimulus);
        self.steps.stimulus(takes.map(|message| self.steps.message_image(message, member)))
    }

    /// Brings `steps` up to date with all that the chart has numbered.
    pub fn copy_new_numbers(&mut self) -> Result<(), Stall> {
        let (chart, steps) = (&self.lazy, &mut self.steps);
        for generator in &mut self.generators {
            generator.extend(chart).ok_or(Stall::Asymmetric)?;
        }
        let generators: &[Renaming] = &self.generators;
        for part in chart.parts.ids() {
            for state in
                (steps.parts[part].is_up.len()..chart.parts[part].states.len()).map(StateId::at)
            {
                let is_up = part == chart.monitors() || Model::is_up(&chart.slots(part, state));
                steps.parts[part].is_up.push(is_up);
                let orbit =
                    orbit(&steps.group.products, generators, (part, state), |by, (part, state)| {
                        (by.permutation.parts[part], by.states[part.index()][state.index()])
                    });
                steps.parts[part].images.extend(orbit.into_iter().map(|(_, image)| image));
                if state.index() == steps.singles.len() {
                    steps.singles.push(state);
                }
            }
        }
        for id in (steps.envelopes.len()..chart.messages.len()).map(MessageId::at) {
            let message = &chart.messages[id];
            let (kind, sender, recipient) = (message.kind, message.sender, message.recipient);
            steps.envelopes.push(Envelope {
                kind,
                sender,
                recipient,
                stimulus: chart.stimulus(id),
            });
            let rename = |by: &Renaming, id: MessageId| by.messages[id.index()];
            steps.message_images.extend(orbit(&steps.group.products, generators, id, rename));
        }
        let copied: usize = steps.emission_images.len() / steps.group.order();
        for id in (copied..chart.emissions.len()).map(EmissionId::at) {
            let rename = |by: &Renaming, id: EmissionId| by.emissions[id.index()];
            steps.emission_images.extend(orbit(&steps.group.products, generators, id, rename));
        }
        let copied: usize = steps.labels.len();
        steps.labels.extend_from_slice(&chart.labels.items()[copied..]);
        Ok(())
    }

    /// The number of a set of the ascending `states` of a node. Its images are numbered with it.
    pub fn number_set(&mut self, node: PartId, states: &[StateId]) -> Result<StateSet, Halt> {
        let steps = &mut self.steps;
        let known: usize = steps.parts[node].sets.count();
        let set: StateSet = steps.parts[node].sets.number(states);
        if (set as usize) < known {
            return Ok(set);
        }
        self.numbered.push((node, set));
        let order: usize = steps.group.order();
        self.handle.spend((order * (4 + states.len())) as u64)?;
        let mut images: Vec<StateSet> = vec![set];
        for member in steps.group.members().skip(1) {
            let mut image: Vec<StateId> =
                states.iter().map(|&state| steps.state_image(node, state, member)).collect();
            image.sort_unstable();
            images.push(steps.parts[steps.group.image(member, node)].sets.number(&image));
        }
        // The images of an image are those of the set itself, in another order.
        for first in steps.group.members() {
            let (part, image) = (steps.group.image(first, node), images[first as usize]);
            if steps.parts[part].set_images.len() == image as usize * order {
                let row = steps.group.members().map(|second| steps.group.then(first, second));
                let row: Vec<StateSet> = row.map(|member| images[member as usize]).collect();
                steps.parts[part].set_images.extend(row);
                self.handle.spend(order as u64)?;
            }
        }
        Ok(set)
    }

    /// Fails unless the checker would accept the whole group, on the chart as it is now.
    pub fn require_symmetric(&self) -> Result<(), Stall> {
        for generator in &self.generators {
            if !self.is_symmetry(&generator.permutation)? {
                return Err(Stall::Asymmetric);
            }
        }
        Ok(())
    }

    /// What remains of `classes` once the nodes that the chart tells apart are parted.
    pub fn split_by_chart(&self, classes: &Classes) -> Result<Classes, Halt> {
        let model: &Model = self.lazy.model;
        classes.split(|one, other| {
            self.is_symmetry(&Permutation::new(model, &swap(model.nodes.len(), one, other))?)
        })
    }

    fn is_symmetry(&self, permutation: &Permutation) -> Result<bool, Halt> {
        let chart: &Chart = &self.lazy;
        let meter = Meter::new(&chart.model.limits);
        let verified = Symmetry::verify(chart, permutation, &meter);
        self.handle.spend(meter.work() / 2)?;
        match verified {
            Ok(_) => Ok(true),
            Err(Error::Rejected(_)) => Ok(false),
            Err(limit) => Err(limit.into()),
        }
    }
}

/// The image of `thing` under each member, from what each generator makes of a thing.
fn orbit<T: Copy>(
    products: &[[Member; 2]],
    generators: &[Renaming],
    thing: T,
    rename: impl Fn(&Renaming, T) -> T,
) -> Vec<T> {
    let mut images: Vec<T> = vec![thing];
    images.extend(generators.iter().map(|generator| rename(generator, thing)));
    for &[first, second] in products {
        images.push(rename(&generators[second as usize - 1], images[first as usize]));
    }
    images
}

impl Renaming<'_> {
    /// Finds the images of what is new in `chart`. If one is not numbered, this is no symmetry.
    fn extend(&mut self, chart: &Chart) -> Option<()> {
        let by: &Permutation = &self.permutation;
        let values = &chart.values.items()[self.values.len()..];
        self.values.extend(values.iter().map(|value| chart.values.find(&by.value(value))));
        for (part, images) in chart.parts.ids().zip(&mut self.states) {
            for slots in chart.parts[part].states.iter_from(images.len()) {
                let image = slots.iter().map(|value| self.values[value.index()]);
                let image: Vec<SlotValueId> = image.collect::<Option<_>>()?;
                images.push(chart.parts[by.parts[part]].states.find(image.as_slice())?);
            }
        }
        for message in &chart.messages.items()[self.messages.len()..] {
            self.messages.push(chart.messages.find(&by.message(message))?);
        }
        for emitted in &chart.emissions.items()[self.emissions.len()..] {
            self.emissions.push(chart.emissions.find(&by.emitted(emitted))?);
        }
        Some(())
    }
}
