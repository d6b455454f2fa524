//! Assignment, and the methods that change a place.

use super::*;

/// What is done to a place, with an operand.
#[derive(Clone, Copy)]
pub enum Edit {
    /// `=`, or with an operator `+=` or `-=`.
    Assign(Option<Operator>),
    Method(fn(&Run, &mut Value, Value) -> Outcome),
}

/// The method with this name and number of arguments, if it changes a place.
pub fn editing_method(name: &str, arguments: usize) -> Option<Edit> {
    Some(Edit::Method(match (name, arguments) {
        ("push", 1) => |run, seq, item| run.items_mut(seq, Compound::Seq).map(|all| all.push(item)),
        ("truncate", 1) => |run, seq, length| {
            let items: &mut Vec<Value> = run.items_mut(seq, Compound::Seq)?;
            length.as_length().map(|length| items.truncate(length))
        },
        ("insert", 1) => |run, set, item| run.replace(set, Compound::Set, &item.clone(), &[item]),
        ("remove", 1) => |run, value, key| match value.kind() {
            Compound::Seq => {
                let position: usize = run.index(value, &key)?;
                run.items_mut(value, Compound::Seq).map(|items| drop(items.remove(position)))
            }
            kind => run.replace(value, kind, &key, &[]),
        },
        ("clear", 0) => |_, all, _| all.length().map(|_| *all = Value::new(all.kind(), Vec::new())),
        _ => return None,
    }))
}

/// The way from a variable to a place inside it, and what is done there.
struct Change {
    /// The type of the variable, if it is a field.
    declared: Option<TypeId>,
    /// Each step is a field by name, or else the code of an index or key.
    path: Vec<(Option<String>, Code)>,
    edit: Edit,
}

impl Resolver<'_> {
    /// An assignment evaluates its operand before the place's keys, and a method after them.
    pub fn edit(&mut self, mut place: &Expr, edit: Edit, operand: Option<&Expr>) -> Outcome<Code> {
        let (mut path, depth) = (Vec::<(Option<String>, Code)>::new(), self.depth);
        let variable: Variable = loop {
            self.descend()?;
            let (inner, field, key) = match (self.variable(place)?, &*place.form) {
                (Some(variable), _) => break variable,
                (None, Form::Index(inner, key)) => (inner, None, Some(key)),
                (None, Form::Field(inner, name)) => (inner, Some(name.text.clone()), None),
                _ => halt!(Invalid(place.at), "this is not a local or a field that may be changed"),
            };
            path.insert(0, (field, self.optional(key, Value::Unit)?));
            place = inner;
        };
        self.depth = depth;
        self.scope.cost += path.len();
        let declared = if let Variable::Field(it) = variable { Some(it.declared) } else { None };
        match variable {
            Variable::Local(local) => self.scope.assigned.push(local),
            Variable::Field(_) => self.uses(WRITES)?,
        }
        let code: Code = self.optional(operand, Value::Unit)?;
        let change = Change { declared, path, edit };
        closure(move |run| {
            let early = if let Edit::Assign(_) = edit { Some(run.eval(&code)?) } else { None };
            let keys: usize = run.stack.len();
            change.path.iter().try_for_each(|(_, key)| run.push(key))?;
            let operand: Value = early.map_or_else(|| run.eval(&code), Ok)?;
            run.weigh_one(&operand)?;
            let mut root: Value = mem::take(run.variable(variable));
            let outcome = change.apply(run, &mut root, &run.stack[keys..], operand);
            *run.variable(variable) = root;
            run.stack.truncate(keys);
            outcome.map(|()| Value::Unit)
        })
    }
}

impl Change {
    /// Edits the place inside `value`, and checks what has changed against its declared type.
    fn apply(&self, run: &Run, mut value: &mut Value, keys: &[Value], operand: Value) -> Outcome {
        let mut declared: Option<TypeId> = self.declared;
        for (done, ((field, _), key)) in self.path.iter().zip(keys).enumerate() {
            let kind: Compound = value.kind();
            let inserts: bool = kind == Compound::Map && done + 1 == keys.len();
            let position: usize = match (field, self.edit) {
                (Some(name), _) => run.field_position(value, name)?,
                (None, Edit::Assign(None)) if inserts && run.find(value, key)?.is_none() => {
                    run.replace(value, kind, key, &[key.clone(), operand])?;
                    return run.check_any(value, declared);
                }
                _ => run.index(value, key)?,
            };
            // A struct keeps its fields within their types even in a local.
            let outer =
                if let Compound::Record { of: id, .. } = kind { Some(id) } else { declared };
            declared = outer.and_then(|id| match &run.model.types[id] {
                Type::Struct(signature) => Some(signature.types[position]),
                Type::Items(_, types, _) => Some(types[position % types.len()]),
                _ => None,
            });
            value = &mut run.items_mut(value, kind)?[position];
        }
        match self.edit {
            Edit::Assign(None) => *value = operand,
            Edit::Assign(Some(operator)) => *value = run.operate(operator, value, &operand)?,
            Edit::Method(method) => method(run, value, operand)?,
        }
        run.check_any(value, declared)
    }
}

impl Run<'_> {
    pub fn slot(&self, slot: Slot) -> usize {
        slot.number + if slot.shared { FIELDS } else { self.frame.home.first_slot }
    }

    fn variable(&mut self, variable: Variable) -> &mut Value {
        match variable {
            Variable::Local(local) => &mut self.stack[self.frame.base + local],
            Variable::Field(slot) => {
                let slot: usize = self.slot(slot);
                &mut self.state.to_mut()[slot]
            }
        }
    }

    /// The items of a value of this kind, for writing. That may copy or shift them all.
    fn items_mut<'v>(&self, value: &'v mut Value, kind: Compound) -> Outcome<&'v mut Vec<Value>> {
        self.charge(value.of_kind(kind)?.len() / 16)?;
        let Value::Items(_, items) = value else { unreachable!("it is of that kind") };
        Ok(Rc::make_mut(items))
    }

    /// Puts `entry` in place of what a set or map holds for `key`. An empty one removes it.
    pub fn replace(
        &self,
        all: &mut Value,
        kind: Compound,
        key: &Value,
        entry: &[Value],
    ) -> Outcome {
        let found: Range<usize> = self.search(all, key)?;
        if all.of_kind(kind)?[found.clone()] != *entry {
            self.items_mut(all, kind)?.splice(found, entry.iter().cloned());
        }
        Ok(())
    }
}
