//! From a source and its overrides to a model: its code, its initial values and their slots.

use murphy_formats::text::require_plain;

use super::*;

impl Model {
    /// Reads a model, and refuses it unless it is well-formed.
    pub fn load(subject: &Subject, limits: &Limits) -> Result<Self> {
        Self::load_located(subject, limits).map_err(|error| error.to_error("", &subject.source))
    }

    /// The same, with the error's place as an offset.
    pub fn load_located(subject: &Subject, limits: &Limits) -> Result<Self, SourceError> {
        let file = syntax::parse(&subject.source)?;
        Ok(Resolver::load(subject, &file, limits)?.model)
    }

    /// A node or strand that has no fields yet.
    pub(super) fn node(&self, id: NodeId) -> Node {
        let initial: Vec<Value> = match self.role(id).kind {
            GroupKind::Strand => vec![Value::Int(0)],
            _ => vec![Value::Bool(true), Value::new(Compound::Map, Vec::new())],
        };
        Node { role: id.role, id, initial }
    }

    /// The strands of a strands file, or the nodes of a protocol.
    fn actors(&mut self) -> &mut Vec<Node> {
        if self.strands { &mut self.strand_list } else { &mut self.nodes }
    }
}

impl<'a> Resolver<'a> {
    /// Resolves the subject's source, which is `file`, and keeps its names.
    pub fn load(
        subject: &Subject,
        file: &'a syntax::File,
        limits: &Limits,
    ) -> Result<Self, SourceError> {
        let plain = |text: &str| require_plain(text).is_ok() && !text.contains('\n');
        for overrides in [&subject.constants, &subject.bounds] {
            if !overrides.is_sorted_by(|a, b| a.0 < b.0) {
                return Err(SourceError::new(0, "overrides must ascend strictly"));
            }
            for (name, text) in overrides {
                if !(plain(name) && plain(text)) {
                    return Err(SourceError::new(
                        0,
                        format!("override {name:?} is not one plain line"),
                    ));
                }
            }
        }
        let model = Model {
            subject: subject.clone(),
            limits: limits.clone(),
            meter: Meter::new(limits),
            ..Model::default()
        };
        let mut resolver = Self { model, ..Self::default() };
        resolver.file(file).map_err(|stop| {
            let Halt { cause, at, message, .. } = stop.open();
            SourceError { at, message, is_limit: cause == Cause::Limit }
        })?;
        Ok(resolver)
    }

    fn file(&mut self, file: &'a syntax::File) -> Outcome {
        (self.model.title, self.model.strands) = (file.title.clone(), file.strands);
        let all: Vec<Syntax> = self.declare_all(file)?;
        for (name, _) in &self.model.subject.constants {
            let known = matches!(self.item(name), Some(Item::Const(..)));
            ensure!(known, Invalid, "there is no constant `{name}` to override");
        }
        for syntax in all {
            let Some((space, name)) = declared(syntax) else { continue };
            let meaning: Meaning = self.meaning(space, name)?;
            self.define(syntax, name, meaning).map_err(|stop| stop.within((name.at, name.at)))?;
        }
        self.lay_out()?;
        self.configure(file)
    }

    /// Adds a declaration to the model. They come here in the order of the source.
    fn define(&mut self, syntax: Syntax, name: &Name, meaning: Meaning) -> Outcome {
        let text: String = name.text.clone();
        match (syntax, meaning) {
            (_, Meaning::Constant(value)) => {
                self.model.constants.push(Constant { name: text, value })
            }
            (Syntax::Item(_), Meaning::Signature(_, message)) => self.model.messages.push(message),
            (Syntax::Item(Item::Property(kind, _, expr)), _) => self.property(*kind, text, expr)?,
            (Syntax::Item(Item::Group(group)), Meaning::Role(role)) => {
                if group.kind == GroupKind::Strand {
                    let steps = group.members.iter().filter(|it| matches!(it, Member::Step(..)));
                    let repeats: u32 = self.limit(group.repeat.as_ref())?.unwrap_or(1);
                    let length: Option<u32> = repeats.checked_mul(steps.count() as u32);
                    let Some(length) = length else { halt!(Limit, "too many steps") };
                    ensure!(length > 0, Invalid, "a strand may not be empty");
                    self.model.roles[role].length = length;
                }
                let nodes = Vec::from_iter(self.model.members(role).map(|id| self.model.node(id)));
                self.model.actors().extend(nodes);
            }
            (Syntax::Item(Item::Shared(_, initial)), Meaning::Field(Slot { declared, .. })) => {
                let value: Value = self.constant(initial, Some(declared))?;
                self.model.nodes[PartId(0)].initial.push(value);
                let shared = &mut self.model.roles[self.model.nodes[PartId(0)].role];
                shared.fields.push(Field { name: text, storage: Storage::Stable, declared });
            }
            (Syntax::Member(role, member), meaning) => self.member(role, member, text, meaning)?,
            _ => {}
        }
        Ok(())
    }

    /// Adds a member to its role.
    fn member(&mut self, role: RoleId, member: &Member, name: String, meaning: Meaning) -> Outcome {
        let (mut scope, index) = (self.scope_of(Some(role), 0), role);
        match (member, meaning) {
            (Member::Field(storage, _, initial), Meaning::Field(Slot { declared, .. })) => {
                ensure!(self.item(&name).is_none(), Invalid, "`{name}` is a top-level name");
                (scope.what, scope.allowed) = ("an initial value", 0);
                let routine = self.routine(scope, (&[], &[]), initial)?;
                if self.model.is_monitor(role) {
                    let value = self.evaluate(&routine, NodeId::default(), Some(declared))?;
                    self.model.monitors.push(value);
                }
                for id in self.model.members(role) {
                    let value: Value = self.evaluate(&routine, id, Some(declared))?;
                    self.model.actors()[id.number as usize].initial.push(value);
                }
                self.model.roles[index].fields.push(Field { name, storage: *storage, declared });
            }
            (Member::On(message, params, body), _) => {
                let kind: u32 = match &*name {
                    "start" => START,
                    "restart" => RESTART,
                    _ => self.declared_signal(Space::Message, message, params.len())?.0,
                };
                scope.has_sender = kind != START && kind != RESTART;
                if kind == START {
                    scope.allowed &= !(CHOOSES | ASSUMES | CRASHES);
                    scope.what = "`on start`";
                }
                let routine = self.routine(scope, (params, &[]), body)?;
                self.model.roles[index].handlers.insert(kind, routine);
            }
            (Member::Timer { idle, params, body, .. }, Meaning::Signature(_, signature)) => {
                let binders = Vec::from_iter(params.iter().map(|(name, _)| binder(name)));
                let routine = self.routine(scope, (&binders, &[]), body)?;
                self.model.roles[index].timers.push(Timer { signature, idle: *idle, routine });
            }
            (Member::Action { ranges, guard, body, .. }, _) => {
                require_distinct(ranges, "arguments")?;
                let loops = ranges.iter().map(|(name, range)| (Some(binder(name)), range));
                let clauses = Vec::from_iter(loops.chain(guard.iter().map(|guard| (None, guard))));
                let routine = self.routine(scope, (&[], &clauses), body)?;
                self.model.roles[index].actions.push(Action { name, routine });
            }
            (Member::Step(_, body), _) => {
                let routine = self.routine(scope, (&[], &[]), body)?;
                self.model.roles[index].actions.push(Action { name, routine });
            }
            _ => {}
        }
        Ok(())
    }

    /// Places the monitors one after another, and likewise the strands after the shared fields.
    fn lay_out(&mut self) -> Outcome {
        let Model { strands, nodes, strand_list, roles, .. } = &mut self.model;
        let mut next: usize = if *strands { nodes[PartId(0)].initial.len() } else { 0 };
        for Role { kind, numbers, fields, offset, .. } in roles.iter_mut() {
            (*offset, next) = match kind {
                GroupKind::Monitor => (next, next + fields.len()),
                GroupKind::Strand => (next + 1, next + numbers.len() * (fields.len() + 1)),
                _ => (FIELDS, next),
            };
        }
        strand_list
            .iter()
            .for_each(|strand| nodes[PartId(0)].initial.extend_from_slice(&strand.initial));
        let fits: bool = !*strands || (2..=256).contains(&strand_list.len());
        if fits { Ok(()) } else { halt!(Invalid, "there must be 2 to 256 strands") }
    }

    pub fn constant(&mut self, expr: &Expr, declared: Option<TypeId>) -> Outcome<Value> {
        let scope = Scope { what: "a constant", ..Scope::default() };
        let routine = self.routine(scope, (&[], &[]), expr)?;
        self.evaluate(&routine, NodeId::default(), declared)
    }

    /// The value of a constant, or the initial value of a field of `me`.
    fn evaluate(&self, routine: &Routine, me: NodeId, declared: Option<TypeId>) -> Outcome<Value> {
        let mut run = Run::new(&self.model, &[], Given::default());
        run.frame.me = me;
        let value: Value = run.perform(routine, &[])?;
        // A struct is checked at a glance, but a chart hashes all of it.
        let checked = run.weigh_one(&value).and_then(|()| run.check_any(&value, declared));
        checked.map_err(|stop| stop.within(routine.span))?;
        let (work, most) = (self.model.meter.work(), self.model.limits.items);
        ensure!(work <= most, Limit(routine.span.0), "this expands to more than {most} items");
        Ok(value)
    }
}
