//! Assignment, and the methods that change a place.

use super::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    Assign,
    /// `+=` or `-=`.
    Update(Operator),
    Push,
    Truncate,
    Insert,
    Remove,
    Clear,
}

impl Edit {
    /// The method with this name and number of arguments.
    pub fn method(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name, arguments) {
            ("push", 1) => Self::Push,
            ("truncate", 1) => Self::Truncate,
            ("insert", 1) => Self::Insert,
            ("remove", 1) => Self::Remove,
            ("clear", 0) => Self::Clear,
            _ => return None,
        })
    }
}

/// One step from a variable towards a place inside it: a field by name, or else an index or key.
struct Access {
    field: Option<String>,
    key: Code,
}

impl Resolver<'_> {
    /// An assignment evaluates its operand before the place's keys, and a method after them.
    pub fn edit(&mut self, mut place: &Expr, edit: Edit, operand: Option<&Expr>) -> Outcome<Code> {
        let (mut path, depth): (Vec<Access>, usize) = (Vec::new(), self.depth);
        let variable: Variable = loop {
            self.descend()?;
            let (inner, field, key) = match (self.variable(place)?, &*place.form) {
                (Some(variable), _) => break variable,
                (None, Form::Index(inner, key)) => (inner, None, self.expression(key)?),
                (None, Form::Field(inner, name)) => {
                    (inner, Some(name.text.clone()), Code::Constant(Value::Unit))
                }
                _ => {
                    invalid!(place.at, "this is not a local or a field that may be changed here")
                }
            };
            path.insert(0, Access { field, key });
            place = inner;
        };
        self.depth = depth;
        self.scope.cost += path.len();
        match variable {
            Variable::Local(local) => self.scope.assigned = self.scope.assigned.min(local),
            Variable::Field(_) => self.uses(WRITES)?,
        }
        let operand: Code = self.optional(operand, Value::Unit)?;
        let assigns = matches!(edit, Edit::Assign | Edit::Update(_));
        closure(move |run| {
            let early = if assigns { run.eval(&operand)? } else { Value::Unit };
            let keys: usize = run.stack.len();
            for access in &path {
                let key = run.eval(&access.key)?;
                run.stack.push(key);
            }
            let operand = if assigns { early } else { run.eval(&operand)? };
            run.weigh_one(&operand)?;
            let declared =
                if let Variable::Field(slot) = variable { Some(slot.declared) } else { None };
            let mut root = mem::take(run.variable(variable));
            let outcome = run.edit_within(&mut root, declared, (&path, keys), (edit, operand));
            *run.variable(variable) = root;
            run.stack.truncate(keys);
            outcome.map(|()| Value::Unit)
        })
    }
}

impl Run<'_> {
    pub fn slot(&self, slot: Slot) -> usize {
        slot.number + if slot.shared { FIELDS } else { self.home.1 }
    }

    fn variable(&mut self, variable: Variable) -> &mut Value {
        match variable {
            Variable::Local(local) => &mut self.stack[self.frame + local],
            Variable::Field(slot) => {
                let slot: usize = self.slot(slot);
                &mut self.state.to_mut()[slot]
            }
        }
    }

    /// The items of a value that has some, for writing. That may copy or shift them all.
    fn items_mut<'v>(&mut self, value: &'v mut Value) -> Outcome<&'v mut Vec<Value>> {
        let Value::Items(_, items) = value else { halt!(Invalid, "expected a collection") };
        self.charge(items.len() / 16)?;
        Ok(Rc::make_mut(items))
    }

    /// Edits the place at the end of `path`, whose keys are on the stack from `keys` on, and checks
    /// what has changed against its declared type.
    fn edit_within(
        &mut self,
        value: &mut Value,
        declared: Option<TypeId>,
        (path, keys): (&[Access], usize),
        (edit, operand): (Edit, Value),
    ) -> Outcome {
        let Some((access, rest)) = path.split_first() else {
            self.edit(value, edit, operand)?;
            return self.check_any(value, declared);
        };
        let key = mem::take(&mut self.stack[keys]);
        let inserts =
            edit == Edit::Assign && rest.is_empty() && matches!(value, Value::Items(Kind::Map, _));
        let position: usize = match &access.field {
            Some(name) => self.field_position(value, name)?,
            None if inserts && self.find(value, &key)?.is_none() => {
                self.put(value, key, operand)?;
                return self.check_any(value, declared);
            }
            None => self.index(value, &key)?,
        };
        // A struct keeps its fields within their types even in a local.
        let declared =
            if let Value::Items(Kind::Record(id, _), _) = value { Some(*id) } else { declared };
        let inner: Option<TypeId> = match declared.map(|id| &self.model.types[usize::from(id)]) {
            Some(Type::Struct(signature)) => Some(signature.types[position]),
            Some(Type::Tuple(types)) => Some(types[position]),
            Some(Type::Collection(_, types, _)) => types.last().copied(),
            _ => None,
        };
        let item = &mut self.items_mut(value)?[position];
        self.edit_within(item, inner, (rest, keys + 1), (edit, operand))
    }

    /// `map[key] = value`.
    pub fn put(&mut self, map: &mut Value, key: Value, value: Value) -> Outcome {
        match self.search(map, &key)? {
            Ok(position) => self.items_mut(map)?[position + 1] = value,
            Err(position) => drop(self.items_mut(map)?.splice(position..position, [key, value])),
        }
        Ok(())
    }

    pub fn edit(&mut self, value: &mut Value, edit: Edit, operand: Value) -> Outcome {
        let kind: Option<Kind> = if let Value::Items(kind, _) = value { Some(*kind) } else { None };
        match (edit, kind) {
            (Edit::Assign, _) => *value = operand,
            (Edit::Update(operator), _) => *value = self.operate(operator, value, &operand)?,
            (Edit::Push, Some(Kind::Seq)) => self.items_mut(value)?.push(operand),
            (Edit::Truncate, Some(Kind::Seq)) => match usize::try_from(operand.clamped()?) {
                Ok(length) => self.items_mut(value)?.truncate(length),
                Err(_) => halt!(Failed, "a length is negative"),
            },
            (Edit::Insert, Some(Kind::Set)) => {
                if let Err(position) = self.search(value, &operand)? {
                    self.items_mut(value)?.insert(position, operand);
                }
            }
            (Edit::Remove, Some(Kind::Seq)) => {
                let position: usize = self.index(value, &operand)?;
                self.items_mut(value)?.remove(position);
            }
            (Edit::Remove, Some(kind @ (Kind::Set | Kind::Map))) => {
                if let Ok(position) = self.search(value, &operand)? {
                    self.items_mut(value)?
                        .drain(position..=position + usize::from(kind == Kind::Map));
                }
            }
            (Edit::Clear, Some(kind @ (Kind::Seq | Kind::Set | Kind::Map))) => {
                *value = Value::new(kind, Vec::new())
            }
            _ => halt!(Invalid, "this value does not have that method"),
        }
        Ok(())
    }
}
