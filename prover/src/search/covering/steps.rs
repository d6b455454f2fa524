//! A copy of the chart that threads can share, with the images of its numbers under the group.

use std::ops::Range;

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::{EmissionId, Label, LabelId, StateId, StimulusId, Transition};
use murphy_checker::rules::cover::counters::Tracked;
use murphy_checker::semantics::mph::MessageKind;
use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};

use super::Form;
use super::group::{Group, Member};
use crate::search::explicit::Rows;

/// A set of one part's states. In the form with single states, and for the monitors, it is the
/// number of its one state.
pub type StateSet = u32;

/// What a search needs to know of a message.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub kind: MessageKind,
    pub sender: PartId,
    pub recipient: PartId,
    /// What it is to its recipient.
    pub stimulus: StimulusId,
}

/// The number of an entry's list of transitions in [`Steps::lists`].
type List = u32;
const NOT_CHARTED: List = 0;
const EMPTY: List = 1;

#[derive(Default)]
pub struct PartSteps {
    /// By state and stimulus.
    entries: IdVec<StateId, IdVec<StimulusId, List>>,
    /// By state, whether the node is up.
    pub is_up: IdVec<StateId, bool>,
    /// By state and then member.
    pub images: Vec<StateId>,
    /// The sets of the form with products.
    pub sets: Rows<u32, StateId>,
    /// By set and then member, for the first sets.
    pub set_images: Vec<StateSet>,
}

pub struct Steps {
    pub form: Form,
    pub group: Group,
    pub tracked: Tracked,
    pub parts: IdVec<PartId, PartSteps>,
    pub labels: IdVec<LabelId, Label>,
    pub envelopes: IdVec<MessageId, Envelope>,
    /// By message and then member.
    pub message_images: Vec<MessageId>,
    /// By emission and then member.
    pub emission_images: Vec<EmissionId>,
    pub transitions: Vec<Transition>,
    /// Where each list ends in `transitions`.
    lists: Vec<u32>,
    /// Each state's number at its own position, so that a single state is a slice too.
    pub singles: Vec<StateId>,
}

impl Steps {
    pub fn new(form: Form, group: Group, tracked: Tracked, parts: usize) -> Self {
        Self {
            form,
            group,
            tracked,
            parts: (0..parts).map(|_| PartSteps::default()).collect(),
            labels: IdVec::default(),
            envelopes: IdVec::default(),
            message_images: Vec::new(),
            emission_images: Vec::new(),
            transitions: Vec::new(),
            lists: vec![0; 2],
            singles: Vec::new(),
        }
    }

    #[inline]
    pub fn monitors(&self) -> PartId {
        PartId::at(self.parts.len() - 1)
    }

    pub fn nodes(&self) -> impl Iterator<Item = PartId> + use<> {
        PartId::below(self.parts.len() - 1)
    }

    /// Whether the sets of `part` may have several states.
    #[inline]
    pub fn has_sets(&self, part: PartId) -> bool {
        self.form == Form::Products && part != self.monitors()
    }

    /// How many sets of `part` are numbered.
    pub fn set_count(&self, part: PartId) -> usize {
        let steps: &PartSteps = &self.parts[part];
        if self.has_sets(part) { steps.sets.count() } else { steps.is_up.len() }
    }

    /// The states in a set, ascending.
    #[inline]
    pub fn states(&self, part: PartId, set: StateSet) -> &[StateId] {
        if self.has_sets(part) {
            &self.parts[part].sets[set]
        } else {
            std::slice::from_ref(&self.singles[set as usize])
        }
    }

    /// The states of each part in `tuple`.
    pub fn states_of(&self, tuple: &[StateSet]) -> Vec<&[StateId]> {
        self.parts.ids().zip(tuple).map(|(part, &set)| self.states(part, set)).collect()
    }

    /// The positions in `transitions` of an entry's, if it is charted. They ascend by label and
    /// next state. A node's transitions that do nothing at all are left out.
    #[inline]
    pub fn entry(
        &self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
    ) -> Option<Range<usize>> {
        match *self.parts[part].entries.get(state)?.get(stimulus)? {
            NOT_CHARTED => None,
            EMPTY => Some(0..0),
            list => {
                Some(self.lists[list as usize - 1] as usize..self.lists[list as usize] as usize)
            }
        }
    }

    /// Copies an entry from the chart, whose labels are here already.
    pub fn add_entry(
        &mut self,
        part: PartId,
        state: StateId,
        stimulus: StimulusId,
        transitions: &[Transition],
    ) {
        let does_something = |transition: &&Transition| {
            let label: &Label = &self.labels[transition.label];
            let is_silent = label.sends.is_empty() && label.emits.is_none() && !label.fails;
            // The monitors' only way to let a step happen may be to do nothing.
            transition.next != state || !is_silent || part == self.monitors()
        };
        let mut kept: Vec<Transition> =
            transitions.iter().filter(does_something).copied().collect();
        kept.sort_unstable_by_key(|transition| (transition.label, transition.next));
        kept.dedup();
        let mut list: List = EMPTY;
        if !kept.is_empty() {
            list = self.lists.len() as List;
            self.transitions.extend(kept);
            self.lists.push(self.transitions.len() as u32);
        }
        *self.parts[part].entries.grow_to(state).grow_to(stimulus) = list;
    }

    /// What `member` makes of a state of `part`.
    #[inline]
    pub fn state_image(&self, part: PartId, state: StateId, member: Member) -> StateId {
        self.parts[part].images[state.index() * self.group.order() + member as usize]
    }

    /// The same for a set.
    #[inline]
    pub fn set_image(&self, part: PartId, set: StateSet, member: Member) -> StateSet {
        if self.has_sets(part) {
            self.parts[part].set_images[set as usize * self.group.order() + member as usize]
        } else {
            self.state_image(part, StateId(set), member).0
        }
    }

    /// The same for a set of each part.
    pub fn tuple_image(&self, tuple: &[StateSet], member: Member) -> Vec<StateSet> {
        let image_at = |part: PartId| {
            let source: PartId = self.group.sources(part)[member as usize];
            self.set_image(source, tuple[source.index()], member)
        };
        self.parts.ids().map(image_at).collect()
    }

    /// The same for a message.
    #[inline]
    pub fn message_image(&self, message: MessageId, member: Member) -> MessageId {
        self.message_images[message.index() * self.group.order() + member as usize]
    }

    /// The same for an emission.
    pub fn emission_image(&self, emission: EmissionId, member: Member) -> EmissionId {
        self.emission_images[emission.index() * self.group.order() + member as usize]
    }

    /// The same for a label, in which what is sent then stands in ascending order, once each.
    pub fn label_image(&self, label: LabelId, member: Member) -> Label {
        let label: &Label = &self.labels[label];
        let rename = |message: MessageId| self.message_image(message, member);
        let mut sends: Vec<MessageId> = label.sends.iter().copied().map(rename).collect();
        sends.sort_unstable();
        sends.dedup();
        Label {
            part: self.group.image(member, label.part),
            takes: label.takes.map(rename),
            sends,
            emits: label.emits.map(|emission| self.emission_image(emission, member)),
            resets: label.resets.clone(),
            ..*label
        }
    }

    /// The stimulus of a step that `takes` a message, or none.
    #[inline]
    pub fn stimulus(&self, takes: Option<MessageId>) -> StimulusId {
        takes.map_or(StimulusId::OWN_MOVES, |message| self.envelopes[message].stimulus)
    }

    /// Roughly how much memory it holds, but for the entries.
    pub fn bytes(&self) -> usize {
        let of_part = |part: &PartSteps| {
            part.sets.bytes() + size_of_val(&*part.images) + size_of_val(&*part.set_images)
        };
        self.parts.iter().map(of_part).sum::<usize>() + size_of_val(&*self.message_images)
    }
}
