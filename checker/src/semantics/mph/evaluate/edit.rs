//! Assignment, and the methods that change a place.
//!
//! A place is a local or a field, and a path into it, as in `log[i].term`. Only what has changed is
//! checked against its type, because the rest was checked when it was stored.

use std::mem;
use std::rc::Rc;

use super::{Execution, Operation};
use crate::semantics::mph::code::{Code, LocalOrField};
use crate::semantics::mph::costs;
use crate::semantics::mph::stop::Evaluated;
use crate::semantics::mph::types::Type;
use crate::semantics::mph::value::{Compound, TypeId, Value};

/// A whole assignment, or a whole call of a method that changes its receiver.
pub(crate) struct Change {
    pub root: LocalOrField,
    /// The way from the root to the place, outermost first.
    pub path: Vec<PathStep>,
    pub edit: Edit,
    /// The right side, or the method's argument.
    pub operand: Code,
}

pub(crate) enum PathStep {
    /// `.name`.
    Field(String),
    /// `[code]`.
    Index(Code),
}

/// What is done to a place.
#[derive(Clone, Copy)]
pub(crate) enum Edit {
    /// `=`.
    Assign,
    /// `+=` or `-=`.
    Update(Operation),
    /// A method, which is given the place and its argument.
    Method(fn(&Execution, &mut Value, Value) -> Evaluated),
}

/// The method with this name and number of arguments, if it changes its receiver.
pub(crate) fn editing_method(name: &str, arity: usize) -> Option<Edit> {
    Some(Edit::Method(match (name, arity) {
        ("push", 1) => push,
        ("truncate", 1) => truncate,
        ("insert", 1) => insert,
        ("remove", 1) => remove,
        ("clear", 0) => clear,
        _ => return None,
    }))
}

fn push(run: &Execution, seq: &mut Value, item: Value) -> Evaluated {
    run.items_mut(seq, Compound::Seq)?.push(item);
    Ok(())
}

fn truncate(run: &Execution, seq: &mut Value, length: Value) -> Evaluated {
    let items = run.items_mut(seq, Compound::Seq)?;
    items.truncate(length.as_length()?);
    Ok(())
}

fn insert(run: &Execution, set: &mut Value, item: Value) -> Evaluated {
    run.replace(set, Compound::Set, &item, std::slice::from_ref(&item))
}

/// A missing item or key is fine, but a bad index fails.
fn remove(run: &Execution, collection: &mut Value, key: Value) -> Evaluated {
    let compound = collection.compound();
    if compound != Compound::Seq {
        return run.replace(collection, compound, &key, &[]);
    }
    let position = run.position(collection, &key)?;
    run.items_mut(collection, Compound::Seq)?.remove(position);
    Ok(())
}

fn clear(_: &Execution, collection: &mut Value, _: Value) -> Evaluated {
    // Only a collection has a length, so this refuses anything else.
    collection.length()?;
    *collection = Value::new(collection.compound(), Vec::new());
    Ok(())
}

impl Execution<'_> {
    /// Makes a change. An assignment evaluates its right side before the place's indices, and a
    /// method evaluates its argument after them.
    #[inline]
    pub(crate) fn change(&mut self, change: &Change) -> Evaluated {
        let right_side = match change.edit {
            Edit::Assign | Edit::Update(_) => Some(self.eval(&change.operand)?),
            Edit::Method(_) => None,
        };
        let first_key = self.stack.len();
        for step in &change.path {
            if let PathStep::Index(key) = step {
                self.push(key)?;
            }
        }
        let operand = match right_side {
            Some(value) => value,
            None => self.eval(&change.operand)?,
        };
        self.weigh(&operand)?;

        let mut root = self.take_root(change);
        let edited = self.edit(change, &mut root, &self.stack[first_key..], operand);
        match change.root {
            LocalOrField::Local(local) => *self.local(local) = root,
            LocalOrField::Field(field) => self.state.set(self.slot_of(field), root),
        }
        self.stack.truncate(first_key);
        edited
    }

    /// The root is taken out while it is edited, so that it is copied only if it is shared. One that
    /// is replaced whole is not even read.
    #[inline]
    fn take_root(&mut self, change: &Change) -> Value {
        if change.path.is_empty() && matches!(change.edit, Edit::Assign) {
            return Value::Unit;
        }
        match change.root {
            LocalOrField::Local(local) => mem::take(self.local(local)),
            LocalOrField::Field(field) => self.state.take(self.slot_of(field)),
        }
    }

    /// Follows the path, whose indices have the values `keys`, and edits the place at its end.
    fn edit(&self, change: &Change, root: &mut Value, keys: &[Value], operand: Value) -> Evaluated {
        let mut place = root;
        let mut declared = match change.root {
            LocalOrField::Local(_) => None,
            LocalOrField::Field(field) => Some(field.declared),
        };
        let mut keys = keys.iter();
        let mut path = change.path.as_slice();
        while let Some(step) = path.split_off_first() {
            let compound = place.compound();
            let position = match step {
                PathStep::Field(name) => self.field_position(place, name)?,
                PathStep::Index(_) => {
                    let key = keys.next().expect("every index was evaluated");
                    // `m[k] = v` inserts a key that is absent.
                    let assigns_here = path.is_empty() && matches!(change.edit, Edit::Assign);
                    if assigns_here && compound == Compound::Map && self.find(place, key)?.is_none()
                    {
                        self.replace(place, compound, key, &[key.clone(), operand])?;
                        return self.check_if_declared(place, declared);
                    }
                    self.position(place, key)?
                }
            };
            declared = self.type_of_item(compound, declared, position);
            place = &mut self.items_mut(place, compound)?[position];
        }
        match change.edit {
            Edit::Assign => *place = operand,
            Edit::Update(operation) => *place = self.operate(operation, place, &operand)?,
            Edit::Method(method) => method(self, place, operand)?,
        }
        self.check_if_declared(place, declared)
    }

    /// The type that the item at a position must keep to, in a value of this form and type.
    fn type_of_item(
        &self,
        compound: Compound,
        declared: Option<TypeId>,
        position: usize,
    ) -> Option<TypeId> {
        // A struct keeps its fields within their types even in a local, which has no type itself.
        let outer = if let Compound::Record { of, .. } = compound { of } else { declared? };
        match &self.model.types[outer] {
            Type::Struct(signature) => Some(signature.types[position]),
            Type::Items { types, .. } => Some(types[position.strict_rem(types.len())]),
            Type::Any
            | Type::Bool
            | Type::Int
            | Type::Range { .. }
            | Type::Node
            | Type::Role(_)
            | Type::Enum { .. } => None,
        }
    }

    /// The items of a value that must have this form, for writing.
    fn items_mut<'v>(
        &self,
        value: &'v mut Value,
        compound: Compound,
    ) -> Evaluated<&'v mut Vec<Value>> {
        self.charge(costs::write(value.items_of(compound)?.len()))?;
        let Value::Items(_, items) = value else { unreachable!("it has that form") };
        if Rc::strong_count(items) > 1 {
            self.charge(costs::copy(items.len()))?;
        }
        Ok(Rc::make_mut(items))
    }

    /// Puts `entry` in place of what a set or map holds for `key`. An empty entry removes the key.
    pub(super) fn replace(
        &self,
        collection: &mut Value,
        compound: Compound,
        key: &Value,
        entry: &[Value],
    ) -> Evaluated {
        let positions = self.search(collection, key)?;
        if collection.items_of(compound)?[positions.clone()] != *entry {
            self.items_mut(collection, compound)?.splice(positions, entry.iter().cloned());
        }
        Ok(())
    }
}
