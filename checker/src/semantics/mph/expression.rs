//! Expressions and patterns. Operands are evaluated from left to right.

use super::{syntax::Pattern as Written, *};

/// The items of a value in the order of their evaluation, each with its position.
type Placed<'e> = Vec<(usize, &'e Expr)>;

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
        match &*expr.form {
            _ if let Some(variable) = self.variable(expr)? => match variable {
                Variable::Local(local) => Ok(Code::Local(local)),
                Variable::Field(slot) => self.uses(READS).and(closure(move |run| {
                    run.read(Read::Slot { part: run.frame.home.part, slot: run.slot(slot) as u32 })
                })),
            },
            Form::Int(number) => Ok(Code::Constant(number.clone().into())),
            Form::Bool(truth) => Ok(Code::Constant(Value::Bool(*truth))),
            Form::Name(name) => self.name(name),
            Form::Option(item) => self.list(Compound::Option, item.as_slice()),
            Form::Tuple(items) => self.list(Compound::Tuple, items),
            Form::List(items) if generator_in(items).is_some() => self.builtin("seq", items),
            Form::List(items) => self.list(Compound::Seq, items),
            Form::Repeat(item, length) => {
                let (item, length) = (self.expression(item)?, self.expression(length)?);
                closure(move |run| {
                    let (item, length) = (run.eval(&item)?, run.eval(&length)?.as_length()?);
                    run.charge(length).and_then(|()| run.pack(Compound::Seq, vec![item; length]))
                })
            }
            Form::Variant(name, variant, items) => {
                let (kind, types) = self.variant(name, variant, items.len())?;
                self.construct(kind, types, items.iter().enumerate().collect())
            }
            Form::Struct(name, fields) => self.structure(name, fields),
            Form::Not(inner) => {
                let inner: Code = self.expression(inner)?;
                test(move |run| Ok(!run.test(&inner)?))
            }
            Form::Negate(inner) => {
                operation(Operator::Subtract, Code::Constant(0.into()), self.expression(inner)?)
            }
            Form::Binary(operator, left, right) => self.binary(*operator, left, right),
            Form::Is(value, pattern) => self.scoped(|this| this.condition(value, Some(pattern))),
            Form::Field(owner, name) => self.field(owner, name),
            Form::Index(all, key) => {
                let (all, key) = (self.expression(all)?, self.expression(key)?);
                closure(move |run| {
                    run.with(
                        &all,
                        &key,
                        |run, all, at| Ok(all.items()[run.index(all, at)?].clone()),
                    )
                })
            }
            Form::Slice(sequence, from, to) => self.slice(sequence, from.as_ref(), to.as_ref()),
            Form::Call(name, arguments) => self.call(name, arguments),
            Form::Method(receiver, name, arguments) => self.method(receiver, name, arguments),
            statement => self.statement(statement),
        }
    }

    /// Whether a value matches a pattern, whose names come into scope; with none, the value.
    pub fn condition(&mut self, value: &Expr, pattern: Option<&Written>) -> Outcome<Code> {
        let (span, value) = ((value.at, value.end), self.expression(value)?);
        let Some(pattern) = pattern else { return Ok(value) };
        let pattern: Pattern = self.pattern(pattern)?;
        let matches = placed(move |run| run.eval(&value).and_then(|it| run.matches(&pattern, &it)));
        Ok(Code::Test(matches, span))
    }

    /// A name that is no local or field.
    fn name(&mut self, name: &str) -> Outcome<Code> {
        let has_self: bool = self.scope.role.is_some_and(|role| !self.model.is_monitor(role));
        match (name, self.lookup(Space::Top, name)?) {
            ("self", _) if has_self => closure(|run| Ok(Value::Node(run.frame.me))),
            ("others", _) if has_self => closure(|run| {
                let others = run.model.members(run.frame.me.role).filter(|id| *id != run.frame.me);
                run.pack(Compound::Seq, others.map(Value::Node).collect())
            }),
            ("sender", _) if self.scope.has_sender => {
                closure(|run| Ok(Value::Node(run.model.nodes[run.given.sender].id)))
            }
            ("now", _) => self.uses(CLOCK).and(closure(|run| run.read(Read::Clock))),
            (_, Some(Meaning::Constant(value))) => Ok(Code::Constant(value)),
            (_, Some(Meaning::Role(role))) if !self.model.is_monitor(role) => {
                Ok(Code::Constant(self.model.roles[role].value.clone()))
            }
            _ => halt!(Invalid, "there is no value `{name}` here"),
        }
    }

    /// What stands before a dot. That is the only place for a monitor's name.
    pub fn receiver(&mut self, expr: &Expr) -> Outcome<Code> {
        if let Form::Name(name) = &*expr.form
            && let Some(Meaning::Role(role)) = self.lookup(Space::Top, name)?
            && self.model.is_monitor(role)
        {
            self.uses(PEEKS)?;
            return Ok(Code::Constant(Value::Node(NodeId { role, ..NodeId::default() })));
        }
        self.expression(expr)
    }

    fn field(&mut self, owner: &Expr, name: &Name) -> Outcome<Code> {
        let (owner, Name { at, text }) = (self.receiver(owner)?, name.clone());
        // Where a struct and a node have a field of one name, the run decides which is meant.
        let is_position: bool = text.parse::<usize>().is_ok();
        if text != "index" && !is_position && !self.struct_fields.contains(&*text) {
            let mut roles = self.model.roles.ids();
            let known = text == "up" || roles.any(|role| self.declares(Space::Field(role), &text));
            ensure!(known, Invalid(at), "nothing has a field `{text}`");
            self.uses(PEEKS)?;
        }
        closure(move |run| run.eval(&owner).and_then(|owner| run.field(&owner, &text)))
    }

    fn slice(&mut self, sequence: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Outcome<Code> {
        let (sequence, from) = (self.expression(sequence)?, self.optional(from, Value::Int(0))?);
        let to: Option<Code> = to.map(|to| self.expression(to)).transpose()?;
        closure(move |run| {
            let (sequence, from) = (run.eval(&sequence)?, run.eval(&from)?.clamped()?);
            let length = sequence.of_kind(Compound::Seq)?.len() as i64;
            let to: i64 = to.as_ref().map_or(Ok(length), |to| run.eval(to)?.clamped())?;
            ensure!([0, from, to, length].is_sorted(), Failed, "no slice {from}..{to} of {length}");
            run.pack(Compound::Seq, sequence.items()[from as usize..to as usize].to_vec())
        })
    }

    /// Builds a value that has no declared type from its items.
    pub fn list(&mut self, kind: Compound, items: &[Expr]) -> Outcome<Code> {
        self.construct(kind, Vec::new(), items.iter().enumerate().collect())
    }

    /// Builds a value from its items, and checks them against any `types`.
    pub fn construct(
        &mut self,
        kind: Compound,
        types: Vec<TypeId>,
        items: Placed,
    ) -> Outcome<Code> {
        let items = items.into_iter().map(|(at, item)| Ok((at, self.expression(item)?)));
        let items: Vec<(usize, Code)> = items.collect::<Outcome<_>>()?;
        // Constants with nothing inside them, and no type to meet, are put together only once.
        let flat = items.iter().map(|(_, item)| match item {
            Code::Constant(it) if types.is_empty() && it.items().is_empty() => Some(it.clone()),
            _ => None,
        });
        if let Some(values) = flat.collect() {
            return Ok(Code::Constant(Value::new(kind, values)));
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
        Ok((id, &self.model.types[id]))
    }

    pub fn structure(&mut self, name: &Name, fields: &[(Name, Expr)]) -> Outcome<Code> {
        let (id, Type::Struct(signature)) = self.named_type(name)? else {
            halt!(Invalid, "`{}` is not a struct", name.text)
        };
        require_arity(name, signature.params.len(), fields.len())?;
        let (mut items, types) = (Placed::new(), signature.types.clone());
        for (Name { at, text }, item) in fields {
            match signature.params.iter().position(|field| field == text) {
                Some(new) if items.iter().all(|(old, _)| *old != new) => items.push((new, item)),
                _ => halt!(Invalid(*at), "the field `{text}` is unknown or given twice"),
            }
        }
        self.construct(Compound::Record { of: id, variant: 0 }, types, items)
    }

    fn variant(&mut self, name: &Name, variant: &Name, items: usize) -> Typed<Compound> {
        let (id, Type::Enum { variants, .. }) = self.named_type(name)? else {
            halt!(Invalid(name.at), "`{}` is not an enum", name.text)
        };
        let Some((number, found)) = (0..).zip(variants).find(|it| it.1.name == variant.text) else {
            halt!(Invalid(variant.at), "`{}` has no variant `{}`", name.text, variant.text)
        };
        require_arity(variant, found.types.len(), items)?;
        Ok((Compound::Record { of: id, variant: number }, found.types.clone()))
    }

    /// Resolves a pattern, and binds its names.
    pub fn pattern(&mut self, pattern: &Written) -> Outcome<Pattern> {
        self.subpattern(pattern, self.scope.locals.len())
    }

    /// The same for a part of a pattern, whose names must differ from the locals from `first` on.
    pub fn subpattern(&mut self, pattern: &Written, first: usize) -> Outcome<Pattern> {
        self.scope.cost += 1;
        let (kind, items): (Compound, &[Written]) = match pattern {
            Written::Any => return Ok(Pattern::Any),
            Written::Bind(name) => return self.bind(name, first).map(Pattern::Bind),
            Written::Int(number) => return Ok(Pattern::Equal(number.clone().into())),
            Written::Bool(truth) => return Ok(Pattern::Equal(Value::Bool(*truth))),
            Written::Option(it) => {
                (Compound::Option, it.as_deref().map_or(&[], std::slice::from_ref))
            }
            Written::Tuple(items) => (Compound::Tuple, items),
            Written::Variant(name, of, items) => (self.variant(name, of, items.len())?.0, items),
        };
        let items = items.iter().map(|item| self.subpattern(item, first));
        Ok(Pattern::Items(kind, items.collect::<Outcome<_>>()?))
    }
}
