//! Symmetries of the chart.
//!
//! **Statement.** A [`Symmetry`] maps the parts, each part's numbered states and the numbered
//! messages one to one onto themselves. An entry is charted exactly if its image is, and then their
//! transitions are each other's images, where what a step sends is taken as a set.
//!
//! **Why it is sound.** Renaming nodes is one to one on values, so it is on the numbered ones, and
//! each image is looked up. A one-to-one map of a finite table into itself is onto. The same goes
//! for the charted entries, each of which is compared with its image. Two such maps, one after the
//! other, are such a map, so only the generators need be checked.
//!
//! **Example.** If `Server[0]` alone answers a `Ping`, then its entry for a `Ping` has a label that
//! sends and the image of that entry has none. So the swap of `Server[0]` and `Server[1]` is refused.

use murphy_formats::argument::MessageId;
use murphy_formats::ids::PartId;
use murphy_formats::varint::Reader;
use murphy_formats::{Error, Result, define_id, reject, require};

use super::costs;
use crate::base::id_vec::IdVec;
use crate::base::intern::Numbering;
use crate::base::meter::Meter;
use crate::cells::chart::{
    Chart, EmissionId, Label, LabelId, Permutation, SlotValueId, StateId, StimulusId, Transition,
};
use crate::cells::describe;

define_id! {
    /// The number of a symmetry in a [`Group`].
    pub struct SymmetryId;
}

/// What a permutation of the nodes does to the chart's numbers.
pub struct Symmetry {
    /// The image of each part.
    pub parts: IdVec<PartId, PartId>,
    /// The image of each state, which is a state of its part's image.
    pub states: IdVec<PartId, IdVec<StateId, StateId>>,
    /// The image of each message.
    pub messages: IdVec<MessageId, MessageId>,
}

impl Symmetry {
    fn identity(chart: &Chart) -> Self {
        Self {
            parts: chart.parts.ids().collect(),
            states: chart.parts.ids().map(|part| chart.states(part).collect()).collect(),
            messages: chart.messages.ids().collect(),
        }
    }

    /// The symmetry that `permutation` gives, or a rejection that says why it gives none.
    pub fn verify(chart: &Chart, permutation: &Permutation, meter: &Meter) -> Result<Self> {
        meter.spend(costs::renaming_work(chart))?;
        let symmetry = Self::look_up(chart, permutation)?;
        let comparison = Comparison::new(chart, permutation, &symmetry)?;
        for part in chart.parts.ids() {
            for state in chart.states(part) {
                for (stimulus, transitions) in chart.entries(part, state) {
                    meter.spend(costs::comparison_work(transitions))?;
                    require!(
                        comparison.has_image(part, state, stimulus, transitions),
                        "the entry of {}, state {state} and stimulus {stimulus} differs from its image",
                        describe::part(chart, part)
                    );
                }
            }
        }
        Ok(symmetry)
    }

    /// Finds the number of each state's and each message's image.
    fn look_up(chart: &Chart, permutation: &Permutation) -> Result<Self> {
        let image_of = |value| chart.values.find(&permutation.value(value));
        let values: IdVec<SlotValueId, Option<SlotValueId>> =
            chart.values.items().iter().map(image_of).collect();
        let mut states = IdVec::default();
        for (part, &image_part) in permutation.parts.with_ids() {
            let image_of = |state: StateId| {
                let slots = chart.parts[part].states[state].iter().map(|&value| values[value]);
                let slots: Option<Vec<SlotValueId>> = slots.collect();
                let image = slots.and_then(|slots| chart.parts[image_part].states.find(&slots));
                image.ok_or_else(|| unnumbered(format!("state {state} of part {part}")))
            };
            states.push(chart.states(part).map(image_of).collect::<Result<_>>()?);
        }
        let image_of = |message: MessageId| {
            let image = chart.messages.find(&permutation.message(&chart.messages[message]));
            image.ok_or_else(|| unnumbered(format!("message {message}")))
        };
        let messages = chart.messages.ids().map(image_of).collect::<Result<_>>()?;
        Ok(Self { parts: permutation.parts.clone(), states, messages })
    }

    /// This symmetry, and then `second`.
    fn then(&self, second: &Self) -> Self {
        let states_of = |(part, states): (PartId, &IdVec<StateId, StateId>)| {
            states.iter().map(|&state| second.states[self.parts[part]][state]).collect()
        };
        Self {
            parts: self.parts.iter().map(|&part| second.parts[part]).collect(),
            states: self.states.with_ids().map(states_of).collect(),
            messages: self.messages.iter().map(|&message| second.messages[message]).collect(),
        }
    }
}

fn unnumbered(thing: String) -> Error {
    Error::Rejected(format!("the image of {thing} is not numbered"))
}

define_id! {
    /// The number of a label in which the order and the repeats of what it sends are forgotten.
    struct MeaningId;
}

/// The tables with which entries are compared with their images.
struct Comparison<'a> {
    chart: &'a Chart<'a>,
    symmetry: &'a Symmetry,
    emissions: IdVec<EmissionId, EmissionId>,
    meanings: IdVec<LabelId, MeaningId>,
    meanings_of_images: IdVec<LabelId, MeaningId>,
}

impl<'a> Comparison<'a> {
    fn new(chart: &'a Chart, permutation: &Permutation, symmetry: &'a Symmetry) -> Result<Self> {
        let image_of = |emission: EmissionId| {
            let image = chart.emissions.find(&permutation.emitted(&chart.emissions[emission]));
            image.ok_or_else(|| unnumbered(format!("emission {emission}")))
        };
        let emissions: IdVec<EmissionId, EmissionId> =
            chart.emissions.ids().map(image_of).collect::<Result<_>>()?;
        let rename = |label: &Label| Label {
            part: symmetry.parts[label.part],
            takes: label.takes.map(|message| symmetry.messages[message]),
            sends: label.sends.iter().map(|&message| symmetry.messages[message]).collect(),
            emits: label.emits.map(|emission| emissions[emission]),
            resets: label.resets.clone(),
            ..*label
        };
        let mut known: Numbering<MeaningId, Label> = Numbering::default();
        let mut meaning_of = |mut label: Label| {
            label.sends.sort_unstable();
            label.sends.dedup();
            known.number(label)
        };
        let labels = chart.labels.items();
        let meanings = labels.iter().cloned().map(&mut meaning_of).collect();
        let meanings_of_images = labels.iter().map(rename).map(&mut meaning_of).collect();
        Ok(Self { chart, symmetry, emissions, meanings, meanings_of_images })
    }

    /// Whether the image of an entry is charted, and has exactly the images of its `transitions`.
    fn has_image(
        &self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
        transitions: &[Transition],
    ) -> bool {
        let (image_part, states) = (self.symmetry.parts[part], &self.symmetry.states[part]);
        let image_stimulus = self.image_of_stimulus(part, stimulus);
        let Some(image) = self.chart.entry(image_part, states[state], image_stimulus) else {
            return false;
        };
        let found = image.iter().map(|step| (self.meanings[step.label], step.next));
        let expected =
            transitions.iter().map(|step| (self.meanings_of_images[step.label], states[step.next]));
        found.clone().eq(expected.clone()) || as_set(found) == as_set(expected)
    }

    fn image_of_stimulus(&self, part: PartId, stimulus: StimulusId) -> StimulusId {
        if part == self.chart.monitors() {
            return self.emissions[EmissionId(stimulus.0)].into();
        }
        match self.chart.message(part, stimulus) {
            Some(message) => self.chart.stimulus(self.symmetry.messages[message]),
            None => StimulusId::OWN_MOVES,
        }
    }
}

/// The distinct `items`, ascending.
pub(super) fn as_set<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

/// The symmetries that pointers may name: the identity, the generators, and products of those.
pub(super) struct Group {
    pub members: IdVec<SymmetryId, Symmetry>,
    generator_count: usize,
}

impl Group {
    /// Verifies `generators`, and reads the list of products.
    pub fn read(
        evidence: &mut Reader,
        chart: &Chart,
        generators: &[Vec<PartId>],
        meter: &Meter,
    ) -> Result<Self> {
        let mut members: IdVec<SymmetryId, Symmetry> = vec![Symmetry::identity(chart)].into();
        for images in generators {
            costs::charge_symmetry(chart, meter)?;
            match Symmetry::verify(chart, &Permutation::new(chart.model, images)?, meter) {
                Ok(symmetry) => members.push(symmetry),
                Err(Error::Rejected(why)) => {
                    reject!("permutation {} is no symmetry: {why}", members.len())
                }
                Err(limit) => return Err(limit),
            }
        }
        for _ in 0..evidence.u32()? {
            costs::charge_symmetry(chart, meter)?;
            let first = members.get(SymmetryId(evidence.u32()?));
            let second = members.get(SymmetryId(evidence.u32()?));
            let (Some(first), Some(second)) = (first, second) else {
                reject!("symmetry {} is no product of earlier ones", members.len());
            };
            let product = first.then(second);
            members.push(product);
        }
        Ok(Self { members, generator_count: generators.len() })
    }

    /// The symmetries of which all others are products.
    pub fn generators(&self) -> &[Symmetry] {
        &self.members.as_slice()[1..][..self.generator_count]
    }
}
