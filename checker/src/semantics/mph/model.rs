//! What a loaded model consists of, and where its state is kept.
//!
//! A *part* is a node or, after the last node, all the monitors together. A part's state is a list
//! of values, its *slots*:
//!
//! | Part | Slots |
//! |---|---|
//! | A node | Whether it is up, a map from its armed timers to their deadlines, its fields, and whether it has kept each `ensure` |
//! | The monitors | The fields of each monitor in turn |
//! | The one node of a strands file | As for a node, whose fields are the shared ones. Then, for each strand, the number of steps that it has taken and its locals |

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use murphy_formats::ids::{Id, PartId};
use murphy_formats::manifest::Subject;
use murphy_formats::mph::{Fairness, GroupKind, Network, PropertyKind, Storage, placed};
use murphy_formats::text::{SourceError, Span};
use murphy_formats::{Error, define_id};

use super::bounds::Bounds;
use super::code::Routine;
use super::effects::Effects;
use super::progress::Progress;
use super::stop::Unwound;
use super::types::{Signature, Type};
use super::value::{NodeId, RoleId, TypeId, Value};
use crate::Limits;
use crate::base::id_vec::IdVec;
use crate::base::intern::Map;
use crate::base::meter::Meter;

/// The slot that says whether a node is up.
pub const UP: usize = 0;
/// The slot that maps a node's armed timers to their deadlines.
pub const TIMERS: usize = 1;
/// The slot of a node's first field.
pub const FIELDS: usize = 2;

/// The one node of a strands file.
pub(super) const STRANDS_PART: PartId = PartId(0);

define_id! {
    /// A kind of message, by the order of their declarations.
    pub struct MessageKind;
}

define_id! {
    /// A function, at top level or in a role.
    pub struct FunctionId;
}

/// A well-formed model, ready to run.
#[derive(Default)]
pub struct Model {
    /// The source and the overrides that it was loaded from.
    pub subject: Subject,
    /// The limits that it runs within.
    pub limits: Limits,
    /// The title in its header.
    pub title: String,
    /// Whether this is a strands file.
    pub strands: bool,
    /// The nodes. A strands file has one, which is reliable.
    pub nodes: IdVec<PartId, Node>,
    /// The strands by number. A protocol has none.
    pub strand_list: Vec<Node>,
    /// The roles, monitors and groups of strands. A strands file has one more, last, which has the
    /// shared fields.
    pub roles: IdVec<RoleId, Role>,
    /// The monitors' slots before any `on start`.
    pub monitors: Vec<Value>,
    /// The network in force.
    pub network: Network,
    /// The bounds in force.
    pub bounds: Bounds,
    /// Whether any of its code has a `now` or an `after`.
    pub uses_clock: bool,
    /// The properties of single states, as declared.
    pub properties: Vec<Property>,
    /// The progress properties, as declared.
    pub progress: Vec<Progress>,
    /// The kinds of message.
    pub messages: IdVec<MessageKind, Signature>,
    /// Every type that the source mentions.
    pub types: IdVec<TypeId, Type>,
    /// The constants, as declared.
    pub constants: Vec<Constant>,
    /// The interpreter's steps so far, for everything that has used this model.
    pub meter: Meter,
    /// While there is a list here, failures give their places to it. The checker never puts one.
    pub unwound: RefCell<Option<Vec<Unwound>>>,
    pub(super) functions: IdVec<FunctionId, Function>,
    /// Where the handlers' guards are.
    pub(super) guards: BTreeSet<Span>,
    /// Always empty. Its capacity saves each step an allocation.
    pub(super) spare_stack: std::cell::Cell<Vec<Value>>,
    /// Always empty. Sharing it saves each `None` an allocation.
    pub(super) no_items: Rc<Vec<Value>>,
}

/// A node or a strand.
pub struct Node {
    /// Its role.
    pub role: RoleId,
    /// Itself, as a value.
    pub id: NodeId,
    /// Its slots before `on start`.
    pub initial: Vec<Value>,
}

/// A role, a monitor or a group of strands.
#[derive(Default)]
pub struct Role {
    /// Its name.
    pub name: String,
    /// Which of those it is.
    pub kind: GroupKind,
    /// Whether it was declared with a count, so that its name stands for a sequence.
    pub indexed: bool,
    /// The numbers of its nodes or strands. A monitor has none.
    pub numbers: Range<u32>,
    /// Its fields, as declared.
    pub fields: Vec<Field>,
    /// Its timers, as declared.
    pub timers: Vec<Timer>,
    /// Its actions or, for strands, its steps, as declared.
    pub actions: Vec<Action>,
    /// Its `ensure`s, as declared.
    pub ensures: Vec<Ensure>,
    /// The number of steps that each of its strands takes, repeats included.
    pub length: u32,
    /// What its name stands for.
    pub(super) value: Value,
    /// The slot of its first field. For strands, that of the first strand.
    pub(super) first_slot: usize,
    pub(super) on_start: Option<Routine>,
    pub(super) on_restart: Option<Routine>,
    pub(super) on_crash: Option<Routine>,
    pub(super) handlers: Map<MessageKind, Routine>,

    pub(super) functions: Map<String, FunctionId>,
}

/// A field of a node or monitor, a local of a strand, or a shared field.
pub struct Field {
    /// Its name.
    pub name: String,
    /// Whether it survives a crash.
    pub storage: Storage,
    /// Its type.
    pub declared: TypeId,
}

/// The declaration of a timer.
pub struct Timer {
    /// Its name and parameters.
    pub signature: Signature,
    /// Whether the cluster can be settled while it is armed.
    pub idle: bool,
    pub(super) routine: Routine,
}

/// An action of a node, or a step of a strand.
pub struct Action {
    /// Its name.
    pub name: String,
    /// What a fair timeline owes it, if anything. Every strand runs to its end, so a step is weak.
    pub fairness: Option<Fairness>,
    /// An action's ranges and guard are the routine's qualifiers.
    pub(super) routine: Routine,
}

/// A condition that each event of a node must keep.
pub struct Ensure {
    /// The position of the property that stands for it.
    pub property: usize,
    pub(super) routine: Routine,
}

/// An `invariant`, `settled` or `reachable`. An `ensure` is an invariant too.
pub struct Property {
    /// Its name.
    pub name: String,
    /// Which of those it is.
    pub kind: PropertyKind,
    /// The role that declares it, if it is an `ensure`.
    pub ensured_by: Option<RoleId>,
    /// The generators of its leading `all`s (for a `reachable`, `any`s) are the routine's
    /// qualifiers, and what stands inside them is its body.
    pub(super) routine: Routine,
}

/// A constant, with any override applied.
pub struct Constant {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: Value,
}

pub(super) struct Function {
    pub params: Vec<TypeId>,
    pub result: Option<TypeId>,
    pub routine: Routine,
}

/// Where the fields of a node, strand or monitor are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Home {
    /// The part that holds them.
    pub part: PartId,
    /// The slot of the first. The others follow it.
    pub first_slot: usize,
}

impl Home {
    /// The slot of the field at a position.
    pub(super) fn slot(self, position: usize) -> usize {
        self.first_slot.strict_add(position)
    }

    /// For a strand, the slot that counts the steps that it has taken.
    pub(super) fn counter_slot(self) -> usize {
        self.first_slot.strict_sub(1)
    }
}

impl Role {
    /// The slots that each of its strands has: the counter of its steps, and its locals.
    pub(super) fn slots_per_strand(&self) -> usize {
        self.fields.len().strict_add(1)
    }
}

impl Model {
    /// The role of a node, strand or monitor.
    pub fn role(&self, id: NodeId) -> &Role {
        &self.roles[id.role]
    }

    /// The part that holds the fields of all the monitors.
    pub fn monitor_part(&self) -> PartId {
        PartId::at(self.nodes.len())
    }

    /// The node that an event names by this number, if there is one.
    pub fn node_numbered(&self, number: u32) -> Option<PartId> {
        self.nodes.get(PartId(number)).map(|node| node.id.part())
    }

    /// Whether this is the place of a handler's guard.
    pub fn is_guard(&self, place: Span) -> bool {
        self.guards.contains(&place)
    }

    /// Whether the node with these slots is up.
    pub fn is_up(state: &[Value]) -> bool {
        matches!(state[UP], Value::Bool(true))
    }

    /// Where the fields of a node, strand or monitor are.
    pub fn locate(&self, id: NodeId) -> Home {
        let role = self.role(id);
        match role.kind {
            GroupKind::Node | GroupKind::ReliableNode => {
                Home { part: id.part(), first_slot: FIELDS }
            }
            GroupKind::Monitor => Home { part: self.monitor_part(), first_slot: role.first_slot },
            GroupKind::Strand => {
                let before = role.slots_per_strand().strict_mul(id.index as usize);
                Home { part: STRANDS_PART, first_slot: role.first_slot.strict_add(before) }
            }
        }
    }

    /// The work that has been counted since the meter stood at `earlier`.
    pub fn work_since(&self, earlier: u64) -> u64 {
        self.meter.work().strict_sub(earlier)
    }

    /// The rejection or limit for a stop that is no part of the model's behaviour.
    pub fn error(&self, stop: impl Into<SourceError>) -> Error {
        placed(&stop.into(), &self.subject.source)
    }

    pub(super) fn is_monitor(&self, role: RoleId) -> bool {
        self.roles[role].kind == GroupKind::Monitor
    }

    /// The nodes or strands of a role.
    pub(super) fn members(&self, role: RoleId) -> impl Iterator<Item = NodeId> + use<> {
        let numbers = self.roles[role].numbers.clone();
        let first = numbers.start;
        numbers.map(move |number| NodeId { number, role, index: number.strict_sub(first) })
    }

    /// A role's function with this name, if a property may call it with so many arguments.
    pub(super) fn observer(&self, role: RoleId, name: &str, arity: usize) -> Option<FunctionId> {
        let id = *self.roles[role].functions.get(name)?;
        let function = &self.functions[id];
        let only_observes = Effects::OBSERVES.contains(function.routine.effects);
        (function.params.len() == arity && only_observes).then_some(id)
    }
}
