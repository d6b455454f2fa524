//! Expressions and patterns. Operands are evaluated from left to right.

use super::*;

impl Resolver<'_> {
    pub fn expression(&mut self, expr: &Expr) -> Outcome<Code> {
        self.scope.cost += 1;
        let resolved = self.descend().and_then(|()| self.form(expr));
        let mut code: Code = resolved.map_err(|stop| stop.within((expr.at, expr.end)))?;
        self.depth -= 1;
        if let Code::Value(_, span @ (0, 0)) | Code::Test(_, span @ (0, 0)) = &mut code {
            *span = (expr.at, expr.end);
        }
        Ok(code)
    }

    pub fn expressions(&mut self, exprs: &[Expr]) -> Outcome<Vec<Code>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    pub fn optional(&mut self, expr: Option<&Expr>, otherwise: Value) -> Outcome<Code> {
        expr.map_or(Ok(Code::Constant(otherwise)), |expr| self.expression(expr))
    }

    fn form(&mut self, expr: &Expr) -> Outcome<Code> {
        match self.variable(expr)? {
            Some(Variable::Local(local)) => return Ok(Code::Local(local)),
            Some(Variable::Field(slot)) => {
                self.uses(READS)?;
                return closure(move |run| {
                    run.read(Read::Slot { part: run.home.0, slot: run.slot(slot) as u32 })
                });
            }
            None => {}
        }
        match &*expr.form {
            Form::Int(number) => Ok(Code::Constant(number.clone().into())),
            Form::Bool(truth) => Ok(Code::Constant(Value::Bool(*truth))),
            Form::Name(name) => self.name(name),
            Form::Option(None) => Ok(Code::Constant(Value::Option(None))),
            Form::Option(Some(inner)) => {
                let inner = self.expression(inner)?;
                closure(move |run| {
                    let value = run.eval(&inner)?;
                    run.weigh_one(&value).map(|()| Value::Option(Some(Rc::new(value))))
                })
            }
            Form::Tuple(items) => self.construct(Kind::Tuple, &[], items.iter().enumerate()),
            Form::List(items) if matches!(&items[..], [only] if matches!(*only.form, Form::Generator(..))) => {
                self.builtin("seq", items)
            }
            Form::List(items) => self.construct(Kind::Seq, &[], items.iter().enumerate()),
            Form::Repeat(item, length) => {
                let (item, length) = (self.expression(item)?, self.expression(length)?);
                closure(move |run| {
                    let (item, length) = (run.eval(&item)?, run.eval(&length)?.clamped()?);
                    ensure!(length >= 0, Failed, "a length is negative");
                    run.charge(length as usize)?;
                    run.pack(Kind::Seq, vec![item; length as usize])
                })
            }
            Form::Variant(name, variant, items) => {
                let (kind, types) = self.variant(name, variant, items.len())?;
                self.construct(kind, &types, items.iter().enumerate())
            }
            Form::Struct(name, fields) => self.structure(name, fields),
            Form::Not(inner) => {
                let inner = self.expression(inner)?;
                test(move |run| Ok(!run.test(&inner)?))
            }
            Form::Negate(inner) => {
                let inner = self.expression(inner)?;
                closure(move |run| run.apply(Operator::Subtract, &Code::Constant(0.into()), &inner))
            }
            Form::Binary(operator, left, right) => self.binary(*operator, left, right),
            Form::Is(value, pattern) => self.scoped(|this| this.condition(value, Some(pattern))),
            Form::Field(owner, name) => self.field(owner, name),
            Form::Index(collection, key) => {
                let (collection, key) = (self.expression(collection)?, self.expression(key)?);
                closure(move |run| {
                    let (collection, key) = (run.eval(&collection)?, run.eval(&key)?);
                    Ok(collection.items()[run.index(&collection, &key)?].clone())
                })
            }
            Form::Slice(sequence, from, to) => self.slice(sequence, from.as_ref(), to.as_ref()),
            Form::Call(name, arguments) => self.call(name, arguments),
            Form::Method(receiver, name, arguments) => {
                match Edit::method(&name.text, arguments.len()) {
                    _ if self.is_self(receiver) && self.own(name).is_some() => {
                        self.call(name, arguments)
                    }
                    Some(edit) => self.edit(receiver, edit, arguments.first()),
                    None => self.method(receiver, name, arguments),
                }
            }
            statement => self.statement(statement),
        }
    }

    /// Whether a value matches a pattern, whose names come into scope; with none, the value.
    pub fn condition(&mut self, value: &Expr, pattern: Option<&syntax::Pattern>) -> Outcome<Code> {
        let (span, value) = ((value.at, value.end), self.expression(value)?);
        let Some(pattern) = pattern else { return Ok(value) };
        let pattern = self.pattern(pattern, self.scope.locals.len())?;
        let matches =
            move |run: &mut Run| run.eval(&value).and_then(|value| run.matches(&pattern, &value));
        Ok(Code::Test(placed(matches), span))
    }

    /// A name that is no local or field.
    fn name(&mut self, name: &str) -> Outcome<Code> {
        let has_self: bool =
            self.scope.role.is_some_and(|role| self.kind(role) != GroupKind::Monitor);
        match (name, self.lookup(Space::Top, name)?) {
            ("self", _) if has_self => closure(|run| Ok(Value::Node(run.me))),
            ("others", _) if has_self => closure(|run| {
                let others = run.model.members(run.me.role).filter(|other| *other != run.me);
                run.pack(Kind::Seq, others.map(Value::Node).collect())
            }),
            ("sender", _) if self.scope.has_sender => {
                closure(|run| Ok(Value::Node(run.model.nodes[run.sender as usize].id)))
            }
            ("now", _) => self.uses(CLOCK).and(closure(|run| run.read(Read::Clock))),
            (_, Some(Meaning::Constant(value))) => Ok(Code::Constant(value)),
            (_, Some(Meaning::Role(role))) if self.kind(role) != GroupKind::Monitor => {
                Ok(Code::Constant(self.model.roles[role as usize].value.clone()))
            }
            _ => halt!(Invalid, "there is no value `{name}` here"),
        }
    }

    /// What stands before a dot. That is the only place for a monitor's name.
    pub fn receiver(&mut self, expr: &Expr) -> Outcome<Code> {
        if let Form::Name(name) = &*expr.form
            && let Some(Meaning::Role(role)) = self.lookup(Space::Top, name)?
            && self.kind(role) == GroupKind::Monitor
        {
            self.uses(PEEKS)?;
            return Ok(Code::Constant(Value::Node(NodeId { role, ..NodeId::default() })));
        }
        self.expression(expr)
    }

    fn field(&mut self, owner: &Expr, name: &Name) -> Outcome<Code> {
        let (owner, Name { at, text }) = (self.receiver(owner)?, name.clone());
        // Where a struct and a node have a field of one name, the run decides which is meant.
        if text != "index" && text.parse::<usize>().is_err() && !self.struct_fields.contains(&*text)
        {
            let mut roles = 0..self.model.roles.len() as u32;
            let known = text == "up" || roles.any(|role| self.declares(Space::Field(role), &text));
            valid!(known, at, "nothing has a field `{text}`");
            self.uses(PEEKS)?;
        }
        closure(move |run| run.eval(&owner).and_then(|owner| run.field(&owner, &text)))
    }

    fn slice(&mut self, sequence: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Outcome<Code> {
        let (sequence, from) = (self.expression(sequence)?, self.optional(from, Value::Int(0))?);
        let to: Option<Code> = to.map(|to| self.expression(to)).transpose()?;
        closure(move |run| {
            let (sequence, from) = (run.eval(&sequence)?, run.eval(&from)?.clamped()?);
            let length = sequence.of_kind(Kind::Seq)?.len() as i64;
            let to: i64 = to.as_ref().map_or(Ok(length), |to| run.eval(to)?.clamped())?;
            ensure!([0, from, to, length].is_sorted(), Failed, "no slice {from}..{to} of {length}");
            run.pack(Kind::Seq, sequence.items()[from as usize..to as usize].to_vec())
        })
    }

    /// Builds a value from items, each with its position, and checks them against any `types`.
    pub fn construct<'e>(
        &mut self,
        kind: Kind,
        types: &[TypeId],
        items: impl Iterator<Item = (usize, &'e Expr)>,
    ) -> Outcome<Code> {
        let items = items.map(|(position, item)| Ok((position, self.expression(item)?)));
        let (items, types) = (items.collect::<Outcome<Vec<_>>>()?, types.to_vec());
        if items.is_empty() {
            return Ok(Code::Constant(Value::new(kind, Vec::new())));
        }
        closure(move |run| {
            let mut values: Vec<Value> = items.iter().map(|_| Value::Unit).collect();
            for (position, item) in &items {
                values[*position] = run.eval(item)?;
            }
            run.check_all(&values, &types)?;
            run.pack(kind, values)
        })
    }

    fn named_type(&mut self, name: &Name) -> Outcome<(TypeId, &Type)> {
        let id: TypeId = self.resolve_type(&syntax::Type::Named(name.clone()))?;
        Ok((id, &self.model.types[usize::from(id)]))
    }

    pub fn structure(&mut self, name: &Name, fields: &[(Name, Expr)]) -> Outcome<Code> {
        let (id, Type::Struct(signature)) = self.named_type(name)? else {
            halt!(Invalid, "`{}` is not a struct", name.text)
        };
        require_arity(name, signature.params.len(), fields.len())?;
        let (mut positions, types) = (Vec::<usize>::new(), signature.types.clone());
        for (Name { at, text }, _) in fields {
            match signature.params.iter().position(|field| field == text) {
                Some(position) if !positions.contains(&position) => positions.push(position),
                _ => invalid!(*at, "the field `{text}` is unknown or given twice"),
            }
        }
        let items = positions.into_iter().zip(fields.iter().map(|(_, item)| item));
        self.construct(Kind::Record(id, 0), &types, items)
    }

    fn variant(
        &mut self,
        name: &Name,
        variant: &Name,
        items: usize,
    ) -> Outcome<(Kind, Vec<TypeId>)> {
        let (id, Type::Enum(_, variants)) = self.named_type(name)? else {
            invalid!(name.at, "`{}` is not an enum", name.text)
        };
        let Some(number) = variants.iter().position(|declared| declared.name == variant.text)
        else {
            invalid!(variant.at, "`{}` has no variant `{}`", name.text, variant.text)
        };
        require_arity(variant, variants[number].types.len(), items)?;
        Ok((Kind::Record(id, number as u16), variants[number].types.clone()))
    }

    pub fn patterns(
        &mut self,
        patterns: &[syntax::Pattern],
        first: usize,
    ) -> Outcome<Vec<Pattern>> {
        patterns.iter().map(|pattern| self.pattern(pattern, first)).collect()
    }

    /// Resolves a pattern and binds its names, which must differ from the locals from `first` on.
    pub fn pattern(&mut self, pattern: &syntax::Pattern, first: usize) -> Outcome<Pattern> {
        self.scope.cost += 1;
        Ok(match pattern {
            syntax::Pattern::Any => Pattern::Any,
            syntax::Pattern::Bind(name) => Pattern::Bind(self.bind(name, first)?),
            syntax::Pattern::Int(number) => Pattern::Equal(number.clone().into()),
            syntax::Pattern::Bool(truth) => Pattern::Equal(Value::Bool(*truth)),
            syntax::Pattern::Option(None) => Pattern::Equal(Value::Option(None)),
            syntax::Pattern::Option(Some(inner)) => {
                Pattern::Some(self.pattern(inner, first)?.into())
            }
            syntax::Pattern::Tuple(items) => {
                Pattern::Items(Kind::Tuple, self.patterns(items, first)?)
            }
            syntax::Pattern::Variant(name, variant, items) => Pattern::Items(
                self.variant(name, variant, items.len())?.0,
                self.patterns(items, first)?,
            ),
        })
    }
}
