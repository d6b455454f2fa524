//! States and stimuli on their way from one thread's chart to another's. Values share their items
//! without locks, so they go as copies.

use murphy_checker::base::id_vec::IdVec;
use murphy_checker::cells::chart::{Chart, Emitted, SlotValueId, StateId};
use murphy_checker::semantics::mph::{Compound, Emission, Message, MessageKind, NodeId, Value};
use murphy_formats::ids::{Id as _, PartId};
use num_bigint::BigInt;

/// A value that shares nothing.
enum Copied {
    Unit,
    Bool(bool),
    Int(i64),
    Large(BigInt),
    Node(NodeId),
    Items(Compound, Vec<Self>),
}

impl Copied {
    fn of(value: &Value) -> Self {
        match value {
            Value::Unit => Self::Unit,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Int(number) => Self::Int(*number),
            Value::Below(number) | Value::Above(number) => Self::Large(BigInt::clone(number)),
            Value::Node(node) => Self::Node(*node),
            Value::Items(form, items) => Self::Items(*form, items.iter().map(Self::of).collect()),
        }
    }

    fn value(&self) -> Value {
        match self {
            Self::Unit => Value::Unit,
            Self::Bool(truth) => Value::Bool(*truth),
            Self::Int(number) => Value::Int(*number),
            Self::Large(number) => number.clone().into(),
            Self::Node(node) => Value::Node(*node),
            Self::Items(form, items) => Value::new(*form, items.iter().map(Self::value).collect()),
        }
    }
}

struct CopiedMessage {
    kind: MessageKind,
    sender: PartId,
    recipient: PartId,
    payload: Copied,
}

struct CopiedEmitted {
    node: PartId,
    now: u32,
    list: Vec<(MessageKind, Copied)>,
}

/// Some states of one part, and the stimuli that are new since the last parcel.
pub struct Parcel {
    pub part: PartId,
    /// The values that no earlier parcel had.
    values: Vec<Copied>,
    /// The states' slots, end to end, as positions among the values of all parcels so far.
    slots: Vec<u32>,
    messages: Vec<CopiedMessage>,
    emissions: Vec<CopiedEmitted>,
}

/// Packs the parcels that go one way.
#[derive(Default)]
pub struct Packer {
    /// The position of each value that has been sent.
    positions: IdVec<SlotValueId, Option<u32>>,
    values_sent: u32,
    messages_sent: usize,
    emissions_sent: usize,
}

impl Packer {
    pub fn pack(
        &mut self,
        chart: &Chart,
        part: PartId,
        states: impl Iterator<Item = u32>,
    ) -> Parcel {
        let (mut values, mut slots): (Vec<Copied>, Vec<u32>) = (Vec::new(), Vec::new());
        for &value in states.flat_map(|state| &chart.parts[part].states[StateId(state)]) {
            slots.push(*self.positions.grow_to(value).get_or_insert_with(|| {
                values.push(Copied::of(&chart.values[value]));
                self.values_sent += 1;
                self.values_sent - 1
            }));
        }
        let copy_message = |&Message { kind, sender, recipient, ref payload }: &Message| {
            CopiedMessage { kind, sender, recipient, payload: Copied::of(payload) }
        };
        let copy_emitted = |&Emitted { node, now, ref list }: &Emitted| {
            let list = list.iter().map(|one| (one.kind, Copied::of(&one.payload))).collect();
            CopiedEmitted { node, now, list }
        };
        let messages = chart.messages.items()[self.messages_sent..].iter().map(copy_message);
        let emissions = chart.emissions.items()[self.emissions_sent..].iter().map(copy_emitted);
        self.messages_sent = chart.messages.len();
        self.emissions_sent = chart.emissions.len();
        Parcel { part, values, slots, messages: messages.collect(), emissions: emissions.collect() }
    }
}

/// Unpacks them, in the same order.
#[derive(Default)]
pub struct Unpacker {
    /// The number that this chart gives to each value that has come.
    values: Vec<SlotValueId>,
}

impl Unpacker {
    /// Numbers in `chart` all that a parcel holds, and gives the numbers of its states.
    pub fn unpack(&mut self, parcel: &Parcel, chart: &mut Chart) -> Vec<StateId> {
        self.values.extend(parcel.values.iter().map(|value| chart.values.number(value.value())));
        for &CopiedMessage { kind, sender, recipient, ref payload } in &parcel.messages {
            let known: usize = chart.messages.len();
            let message = Message { kind, sender, recipient, payload: payload.value() };
            let id = chart.messages.number(message);
            if id.index() == known {
                chart.parts[recipient].inbox.push(id);
            }
        }
        for &CopiedEmitted { node, now, ref list } in &parcel.emissions {
            let list =
                list.iter().map(|&(kind, ref payload)| Emission { kind, payload: payload.value() });
            chart.emissions.number(Emitted { node, now, list: list.collect() });
        }
        let slots: Vec<SlotValueId> =
            parcel.slots.iter().map(|&position| self.values[position as usize]).collect();
        let states = &mut chart.parts[parcel.part].states;
        let width: usize = states[StateId::START].len();
        slots.chunks(width).map(|state| states.number(state)).collect()
    }
}
