//! Renaming the nodes in a state, a message or an emission.
//!
//! A renaming only proposes which things correspond, and
//! [`symmetry`](crate::rules::cover::symmetry) checks the proposal against the chart. It relies on
//! two things here: that a renaming is one to one, and that a message's image goes to the image of
//! its recipient. Sorting keeps it one to one, because no two sets or maps differ only in order.
//!
//! Numbering a state or a message that no timeline has is harmless, since it only gives more entries.

use murphy_formats::argument::MessageId;
use murphy_formats::ids::{Id, PartId};
use murphy_formats::{Result, require};

use super::entry::number;
use super::{Chart, Emitted, SlotValueId, StateId};
use crate::base::id_vec::IdVec;
use crate::cells::costs;
use crate::semantics::mph::{Compound, Emission, Message, Model, Value};

/// A one-to-one renaming of nodes, each within its role. The monitors keep their part.
pub struct Permutation<'m> {
    model: &'m Model,
    /// The new name of each part.
    pub parts: IdVec<PartId, PartId>,
}

impl<'m> Permutation<'m> {
    /// The permutation that gives node i the name `images[i]`, if that is one.
    pub fn new(model: &'m Model, images: &[PartId]) -> Result<Self> {
        let mut sorted = images.to_vec();
        sorted.sort_unstable();
        require!(
            sorted.into_iter().eq(model.nodes.ids()),
            "a permutation must name each node once"
        );
        for (node, &image) in model.nodes.ids().zip(images) {
            let keeps_role = model.nodes[node].id.role == model.nodes[image].id.role;
            require!(keeps_role, "a permutation takes node {node} out of its role");
        }
        Ok(Self { model, parts: images.iter().copied().chain([model.monitor_part()]).collect() })
    }

    /// `value` with each node renamed, and its sets and maps in order again.
    pub fn value(&self, value: &Value) -> Value {
        match value {
            Value::Node(id) => {
                let (nodes, part) = (&self.model.nodes, PartId(id.number));
                let is_node = nodes.get(part).is_some_and(|node| node.id == *id);
                Value::Node(if is_node { nodes[self.parts[part]].id } else { *id })
            }
            Value::Items(compound, items) => {
                let mut items: Vec<Value> = items.iter().map(|item| self.value(item)).collect();
                if *compound == Compound::Set {
                    items.sort();
                } else if *compound == Compound::Map {
                    let (keys_with_values, _) = items.as_chunks_mut::<2>();
                    keys_with_values.sort();
                }
                Value::new(*compound, items)
            }
            Value::Unit | Value::Bool(_) | Value::Below(_) | Value::Int(_) | Value::Above(_) => {
                value.clone()
            }
        }
    }

    /// `message` with each node renamed.
    pub fn message(&self, message: &Message) -> Message {
        Message {
            kind: message.kind,
            sender: self.parts[message.sender],
            recipient: self.parts[message.recipient],
            payload: self.value(&message.payload),
        }
    }

    /// `emitted` with each node renamed.
    pub fn emitted(&self, emitted: &Emitted) -> Emitted {
        let rename =
            |one: &Emission| Emission { kind: one.kind, payload: self.value(&one.payload) };
        let list = emitted.list.iter().map(rename).collect();
        Emitted { node: self.parts[emitted.node], now: emitted.now, list }
    }
}

impl Chart<'_> {
    /// Numbers all that `permutations` make of the states and messages of the starts, so that those
    /// need not be symmetric themselves. The order is part of the certificate format.
    pub fn number_images(&mut self, permutations: &[Permutation]) -> Result {
        let of_part = |part| self.states(part).map(move |state| (part, state));
        let mut states: Vec<(PartId, StateId)> = self.parts.ids().flat_map(of_part).collect();
        let mut done: usize = 0;
        while let Some(&(part, state)) = states.get(done) {
            for permutation in permutations {
                let image_part = permutation.parts[part];
                let known = self.parts[image_part].states.len();
                let image = self.number_image(permutation, part, state)?;
                if image.index() == known {
                    states.push((image_part, image));
                }
            }
            done = done.strict_add(1);
        }

        let mut message = MessageId(0);
        while self.messages.has(message) {
            for permutation in permutations {
                self.meter.spend(costs::value_work(&self.messages[message].payload))?;
                self.number_message(permutation.message(&self.messages[message]));
                self.meter.hold(0)?;
            }
            message = message.next();
        }
        Ok(())
    }

    fn number_image(&mut self, by: &Permutation, part: PartId, state: StateId) -> Result<StateId> {
        let mut image: Vec<SlotValueId> = Vec::new();
        for slot in self.slots(part, state) {
            self.meter.spend(costs::value_work(&slot))?;
            image.push(number(&mut self.values, by.value(&slot), &self.meter, costs::value_bytes));
        }
        let states = &mut self.parts[by.parts[part]].states;
        if states.find(&image).is_none() {
            self.meter.count_bytes(costs::state_bytes(image.len()));
        }
        self.meter.hold(0)?;
        Ok(states.number(&image))
    }
}
