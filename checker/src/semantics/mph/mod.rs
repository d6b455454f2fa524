//! What a `.mph` model means: its values, its steps and its properties.
//!
//! [`Model::load`] resolves every name once and turns each expression into a closure, so a form's
//! meaning is written in one place. Scope and purity are checked then, and types as the code runs.
//! Ill-typed code is rejected and exhaustion is a limit; neither is ever a step's failure.
//!
//! A *part* is a node or, after the last node, all the monitors together. Its state is a list of
//! slots: for a node, whether it is up, a map from its armed timers to their deadlines, and its
//! fields. A strands file is one reliable node whose fields are the shared ones, followed by each
//! strand's position and locals.

mod bounds;
mod builtins;
mod declarations;
mod expression;
mod load;
mod names;
mod operators;
mod place;
mod property;
mod run;
mod statement;
mod step;
mod stop;
mod types;
mod value;

// These imports are the vocabulary of every file in this module.
use std::{borrow::Cow, cell::Cell, cmp::Ordering, mem, ops::Range, rc::Rc};

use murphy_formats::mph::{self as syntax, Expr, Form, Item, Member, Name, Operator};
pub use murphy_formats::mph::{GroupKind, Network, PropertyKind, Storage};
use murphy_formats::{Error, Result, manifest::Subject, text::SourceError, within};
use num_bigint::{BigInt, Sign};

pub use self::{bounds::*, names::*, property::*, run::*, step::*, stop::*, types::*, value::*};
use self::{builtins::*, declarations::*, operators::*, place::*};
use crate::Limits;
use crate::base::intern::{Map, Set};

use crate::base::{id_vec::IdVec, meter::Meter};
use murphy_formats::ids::{Id, PartId};

murphy_formats::define_id! {
    /// A role, a monitor or a group of strands.
    pub struct RoleId;
}
murphy_formats::define_id! {
    /// A kind of message.
    pub struct MessageKind;
}

/// Where the fields of a node, strand or monitor are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Home {
    pub part: PartId,
    pub first_slot: usize,
}

pub struct Constant {
    pub name: String,
    pub value: Value,
}

pub struct Action {
    pub name: String,
    routine: Routine,
}

/// The slot that says whether a node is up.
pub const UP: usize = 0;
/// The slot that maps a node's armed timers to their deadlines.
pub const TIMERS: usize = 1;
/// The slot of a node's first field.
pub const FIELDS: usize = 2;
/// Where `on start` and `on restart` are among a role's handlers. No message has these numbers.
const START: u32 = u32::MAX;
const RESTART: u32 = u32::MAX - 1;

/// A well-formed model, ready to run.
#[derive(Default)]
pub struct Model {
    pub subject: Subject,
    pub limits: Limits,
    pub title: String,
    /// Whether this is a strands file.
    pub strands: bool,
    pub nodes: IdVec<PartId, Node>,
    /// The strands by number; a protocol has none.
    pub strand_list: Vec<Node>,
    /// Roles, monitors and groups of strands, as declared. A strands file has one more, last, with
    /// the shared fields.
    pub roles: IdVec<RoleId, Role>,
    /// The monitors' fields before any `on start`.
    pub monitors: Vec<Value>,
    pub network: Network,
    pub bounds: Bounds,
    pub properties: Vec<Property>,
    pub messages: IdVec<MessageKind, Signature>,
    pub types: IdVec<TypeId, Type>,
    pub constants: Vec<Constant>,
    /// The interpreter steps taken so far, by everything that used this model.
    pub meter: Meter,
    functions: Vec<Function>,
    /// Always empty. It saves each step an allocation.
    spare_stack: Cell<Vec<Value>>,
    /// Always empty too. It saves each `None` one.
    no_items: Rc<Vec<Value>>,
}

/// A node or a strand.
pub struct Node {
    pub role: RoleId,
    pub id: NodeId,
    /// The slots before `on start`.
    pub initial: Vec<Value>,
}

/// A role, a monitor or a group of strands.
#[derive(Default)]
pub struct Role {
    pub name: String,
    pub kind: GroupKind,
    /// Whether it was declared with a count.
    pub indexed: bool,
    /// The numbers of its nodes or strands.
    pub numbers: Range<u32>,
    pub fields: Vec<Field>,
    pub timers: Vec<Timer>,
    /// Its actions or, for strands, its steps.
    pub actions: Vec<Action>,
    /// The number of steps that each of its strands takes, repeats included.
    pub length: u32,
    /// What its name stands for.
    value: Value,
    /// The slot of its first field.
    offset: usize,
    handlers: Map<u32, Routine>,
    functions: Map<String, usize>,
}

pub struct Field {
    pub name: String,
    pub storage: Storage,
    pub declared: TypeId,
}

/// A timer's declaration. An armed one is a [`Compound::Timer`] value.
pub struct Timer {
    pub signature: Signature,
    pub idle: bool,
    routine: Routine,
}

struct Function {
    params: Vec<TypeId>,
    result: Option<TypeId>,
    routine: Routine,
}

impl Model {
    pub fn role(&self, id: NodeId) -> &Role {
        &self.roles[id.role]
    }

    /// The part that holds the fields of all the monitors.
    pub fn monitor_part(&self) -> PartId {
        PartId::at(self.nodes.len())
    }

    /// The node that an event names by this number, if there is one.
    pub fn node_numbered(&self, number: u32) -> Option<PartId> {
        self.nodes.get(PartId(number)).map(|_| PartId(number))
    }

    /// The work that has been counted since the meter stood at `earlier`.
    pub fn work_since(&self, earlier: u64) -> u64 {
        self.meter.work().strict_sub(earlier)
    }

    fn is_monitor(&self, role: RoleId) -> bool {
        self.roles[role].kind == GroupKind::Monitor
    }

    /// Whether the node with this state is up.
    pub fn is_up(state: &[Value]) -> bool {
        matches!(state[UP], Value::Bool(true))
    }

    /// The part that holds the fields of a node, strand or monitor, and the slot of the first.
    /// A strand's position is in the slot before. Of a monitor's id only the role matters.
    pub fn locate(&self, id: NodeId) -> Home {
        let role: &Role = self.role(id);
        let (part, first_slot) = match role.kind {
            GroupKind::Node | GroupKind::ReliableNode => (id.number, FIELDS),
            GroupKind::Monitor => (self.nodes.len() as u32, role.offset),
            GroupKind::Strand => (0, role.offset + id.index as usize * (role.fields.len() + 1)),
        };
        Home { part: PartId(part), first_slot }
    }

    /// The nodes or strands of a role.
    fn members(&self, role: RoleId) -> impl Iterator<Item = NodeId> + use<> {
        let numbers = self.roles[role].numbers.clone();
        numbers.zip(0..).map(move |(number, index)| NodeId { number, role, index })
    }
}
