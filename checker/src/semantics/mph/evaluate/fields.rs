//! Reading fields and the clock.

use murphy_formats::ids::PartId;
use murphy_formats::mph::GroupKind;

use super::Execution;
use crate::semantics::mph::code::OwnField;
use crate::semantics::mph::model::{FIELDS, UP};
use crate::semantics::mph::stop::{Cause, Evaluated, Stop};
use crate::semantics::mph::types::Type;
use crate::semantics::mph::value::{Compound, NodeId, Value};

/// Something that a property reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Read {
    /// One slot of one part.
    Slot {
        /// The part.
        part: PartId,
        /// The position among its slots.
        slot: u32,
    },
    /// The clock.
    Clock,
}

/// What a property sees. It gives `None` for what is not known.
pub type World<'a> = &'a dyn Fn(Read) -> Option<Value>;

#[inline(always)]
fn ask(world: World, read: Read) -> Evaluated<Value> {
    world(read).ok_or_else(|| Stop::new(Cause::Needs(read), ""))
}

impl Execution<'_> {
    /// `now`.
    pub(crate) fn now(&mut self) -> Evaluated<Value> {
        self.step.read_clock = true;
        match self.given.world {
            Some(world) => ask(world, Read::Clock),
            None => Ok(self.given.now.into()),
        }
    }

    /// A field of the node whose code runs, or a shared field.
    #[inline(always)]
    pub(crate) fn own_field(&self, field: OwnField) -> Evaluated<Value> {
        let slot = self.slot_of(field);
        match self.given.world {
            Some(world) => {
                ask(world, Read::Slot { part: self.activation.home.part, slot: slot as u32 })
            }
            None => Ok(self.state.get(slot).clone()),
        }
    }

    #[inline(always)]
    pub(super) fn slot_of(&self, field: OwnField) -> usize {
        let first = if field.shared { FIELDS } else { self.activation.home.first_slot };
        first.strict_add(field.position)
    }

    /// A slot of a node, as a property sees it.
    pub(crate) fn slot_of_node(&self, part: PartId, slot: usize) -> Evaluated<Value> {
        let world = self.given.world.ok_or_else(|| Stop::invalid("this is no property"))?;
        ask(world, Read::Slot { part, slot: slot as u32 })
    }

    /// `owner.name`.
    pub(crate) fn field(&self, owner: &Value, name: &str) -> Evaluated<Value> {
        if let Value::Node(node) = owner {
            return self.field_of_node(*node, name);
        }
        Ok(owner.items()[self.field_position(owner, name)?].clone())
    }

    /// Any code may ask for a node's `index`, but only a property for its state.
    fn field_of_node(&self, node: NodeId, name: &str) -> Evaluated<Value> {
        let role = self.model.role(node);
        if name == "index" && role.kind != GroupKind::Monitor {
            return Ok(node.index.into());
        }
        let Some(world) = self.given.world else {
            return Err(Stop::invalid("only a property may read another node"));
        };
        let home = self.model.locate(node);
        let is_node = matches!(role.kind, GroupKind::Node | GroupKind::ReliableNode);
        let slot = match role.fields.iter().position(|field| field.name == name) {
            Some(position) => home.slot(position),
            None if name == "up" && is_node => UP,
            None => return Err(Stop::invalid(format!("`{}` has no field `{name}`", role.name))),
        };
        ask(world, Read::Slot { part: home.part, slot: slot as u32 })
    }

    /// The position among its items of a struct's or a tuple's field.
    pub(super) fn field_position(&self, owner: &Value, name: &str) -> Evaluated<usize> {
        let position = if let Value::Items(Compound::Tuple, items) = owner {
            name.parse().ok().filter(|position| *position < items.len())
        } else if let Value::Items(Compound::Record { of, .. }, _) = owner
            && let Type::Struct(signature) = &self.model.types[*of]
        {
            signature.params.iter().position(|field| field == name)
        } else {
            None
        };
        position.ok_or_else(|| Stop::invalid(format!("this value has no field `{name}`")))
    }
}
