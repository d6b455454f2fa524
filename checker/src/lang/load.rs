//! From a source and its overrides to a model: its code, its initial values and their slots.

use murphy_formats::text::require_plain;

use super::declarations::{binders, declared};
use super::*;
use murphy_formats::require;

impl Model {
    /// Reads a model, and refuses it unless it is well-formed.
    pub fn load(subject: &Subject, limits: &Limits) -> Result<Self, Error> {
        Self::load_then(subject, limits, |_| Ok(())).map(|(model, ())| model)
    }

    /// Loads a model, and resolves something more among its names.
    pub fn load_then<T>(
        subject: &Subject,
        limits: &Limits,
        more: impl FnOnce(&mut Resolver) -> Outcome<T>,
    ) -> Result<(Self, T), Error> {
        for overrides in [&subject.constants, &subject.bounds] {
            require!(overrides.is_sorted_by(|a, b| a.0 < b.0), "overrides must ascend strictly");
            for (name, text) in overrides {
                let plain = |text: &str| require_plain(text).is_ok() && !text.contains('\n');
                require!(plain(name) && plain(text), "override {name:?} is not one plain line");
            }
        }
        let model = Self { subject: subject.clone(), limits: limits.clone(), ..Self::default() };
        let file: syntax::File =
            syntax::parse(&subject.source).map_err(|error| error.to_error("", &subject.source))?;
        let mut resolver = Resolver { model, ..Resolver::default() };
        let more = resolver.file(&file).and_then(|()| more(&mut resolver));
        let more: T = more.map_err(|stop| resolver.model.error(stop.open()))?;
        Ok((resolver.model, more))
    }
}

impl<'a> Resolver<'a> {
    fn file(&mut self, file: &'a syntax::File) -> Outcome {
        (self.model.title, self.model.strands) = (file.title.clone(), file.strands);
        let all: Vec<Syntax> = self.declare_all(file)?;
        for (name, _) in &self.model.subject.constants {
            let known = matches!(self.item(name), Some(Item::Const(..)));
            valid!(known, 0, "there is no constant `{name}` to override");
        }
        for syntax in all {
            let Some((space, name)) = declared(syntax) else { continue };
            let meaning: Meaning = self.meaning(space, name)?;
            self.define(syntax, name, meaning).map_err(|stop| stop.within((name.at, name.at)))?;
        }
        self.lay_out()?;
        self.configure(file)
    }

    pub fn node(&self, id: NodeId) -> Node {
        let role = &self.model.roles[id.role as usize];
        let name =
            if role.indexed { format!("{}[{}]", role.name, id.index) } else { role.name.clone() };
        let initial: Vec<Value> = match role.kind {
            GroupKind::Strand => vec![Value::Int(0)],
            _ => vec![Value::Bool(true), Value::new(Kind::Map, Vec::new())],
        };
        Node { name, role: id.role, reliable: role.kind != GroupKind::Node, id, initial }
    }

    /// Adds a declaration to the model. They come here in the order of the source.
    fn define(&mut self, syntax: Syntax, name: &Name, meaning: Meaning) -> Outcome {
        let text: String = name.text.clone();
        match (syntax, meaning) {
            (_, Meaning::Constant(value)) => self.model.constants.push((text, value)),
            (Syntax::Item(_), Meaning::Signature(_, message)) => self.model.messages.push(message),
            (Syntax::Item(Item::Property(kind, _, expr)), _) => self.property(*kind, text, expr)?,
            (Syntax::Item(Item::Group(group)), Meaning::Role(role)) => {
                let members: Vec<Node> = self.model.members(role).map(|id| self.node(id)).collect();
                if group.kind == GroupKind::Strand {
                    let steps =
                        group.members.iter().filter(|member| matches!(member, Member::Step(..)));
                    let repeats: u32 =
                        group.repeat.as_ref().map_or(Ok(1), |repeat| self.size(repeat))?;
                    let Some(length) = repeats.checked_mul(steps.count() as u32) else {
                        halt!(Limit, "too many steps")
                    };
                    ensure!(length > 0, Invalid, "a strand may not be empty");
                    self.model.roles[role as usize].length = length;
                }
                self.model.actors().extend(members);
            }
            (Syntax::Item(Item::Shared(_, initial)), Meaning::Field(Slot { declared, .. })) => {
                let value: Value = self.constant(initial, Some(declared))?;
                self.model.nodes[0].initial.push(value);
                let shared = &mut self.model.roles[self.model.nodes[0].role as usize];
                shared.fields.push(Field { name: text, storage: Storage::Stable, declared });
            }
            (Syntax::Member(role, member), meaning) => {
                self.define_member(role, member, text, meaning)?
            }
            _ => {}
        }
        Ok(())
    }

    fn define_member(
        &mut self,
        role: u32,
        member: &Member,
        name: String,
        meaning: Meaning,
    ) -> Outcome {
        let (mut scope, index) = (self.scope_of(Some(role), 0), role as usize);
        match (member, meaning) {
            (Member::Field(storage, _, initial), Meaning::Field(Slot { declared, .. })) => {
                ensure!(self.item(&name).is_none(), Invalid, "`{name}` is a top-level name");
                let routine =
                    self.routine(Scope::new("an initial value", 0, Some(role)), &[], &[], initial)?;
                if self.kind(role) == GroupKind::Monitor {
                    let value: Value =
                        self.evaluate(&routine, NodeId::default(), Some(declared))?;
                    self.model.monitors.push(value);
                }
                for id in self.model.members(role) {
                    let value: Value = self.evaluate(&routine, id, Some(declared))?;
                    self.model.actors()[id.number as usize].initial.push(value);
                }
                self.model.roles[index].fields.push(Field { name, storage: *storage, declared });
            }
            (Member::On(_, params, body), _) if name == "start" || name == "restart" => {
                let is_node: bool = self.kind(role) != GroupKind::Monitor;
                ensure!(is_node && params.is_empty(), Invalid, "there is no such `on {name}`");
                if name == "start" {
                    scope.allowed &= !(CHOOSES | ASSUMES | CRASHES);
                    scope.what = "`on start`";
                    self.model.roles[index].start = Some(self.routine(scope, &[], &[], body)?);
                } else {
                    self.model.roles[index].restart = Some(self.routine(scope, &[], &[], body)?);
                }
            }
            (Member::On(message, params, body), _) => {
                let (kind, _) = self.signature_of(Space::Message, message, params.len())?;
                scope.has_sender = true;
                let routine = self.routine(scope, params, &[], body)?;
                self.model.roles[index].handlers.insert(kind, routine);
            }
            (Member::Timer { idle, params, body, .. }, Meaning::Signature(_, signature)) => {
                let routine = self.routine(scope, &binders(params), &[], body)?;
                self.model.roles[index].timers.push(Timer { signature, idle: *idle, routine });
            }
            (Member::Action { ranges, guard, body, .. }, _) => {
                let ranges = ranges
                    .iter()
                    .map(|(name, range)| (syntax::Pattern::Bind(name.clone()), range.clone()));
                let routine =
                    self.routine(scope, &[], &clauses(&ranges.collect::<Vec<_>>(), guard), body)?;
                let distinct = Set::from_iter(&routine.names).len() == routine.names.len();
                ensure!(distinct, Invalid, "an argument of `{name}` is declared twice");
                self.model.roles[index].actions.push((name, routine));
            }
            (Member::Step(_, body), _) => {
                let routine = self.routine(scope, &[], &[], body)?;
                self.model.roles[index].actions.push((name, routine));
            }
            (_, Meaning::Function(id)) => drop(self.model.roles[index].functions.insert(name, id)),
            _ => {}
        }
        Ok(())
    }

    /// Places the monitors one after another, and likewise the strands after the shared fields.
    fn lay_out(&mut self) -> Outcome {
        let model = &mut self.model;
        let mut next: usize = if model.strands { model.nodes[0].initial.len() } else { 0 };
        for role in &mut model.roles {
            (role.offset, next) = match role.kind {
                GroupKind::Monitor => (next, next + role.fields.len()),
                GroupKind::Strand => {
                    (next + 1, next + role.numbers.len() * (role.fields.len() + 1))
                }
                _ => (FIELDS, next),
            };
        }
        let count: usize = model.strand_list.len();
        valid!(!model.strands || (2..=256).contains(&count), 0, "there must be 2 to 256 strands");
        for strand in &model.strand_list {
            model.nodes[0].initial.extend_from_slice(&strand.initial);
        }
        Ok(())
    }

    pub fn constant(&mut self, expr: &Expr, declared: Option<TypeId>) -> Outcome<Value> {
        let routine = self.routine(Scope::new("a constant", 0, None), &[], &[], expr)?;
        self.evaluate(&routine, NodeId::default(), declared)
    }

    fn evaluate(&self, routine: &Routine, me: NodeId, declared: Option<TypeId>) -> Outcome<Value> {
        let mut run = Run::new(&self.model, &[], 0);
        run.me = me;
        let value: Value = run.perform(routine, &[])?;
        // A struct is checked at a glance, but a chart hashes all of it.
        run.weigh_one(&value).map_err(|stop| stop.within(routine.span))?;
        let checked = run.check_any(&value, declared).and(self.model.require_modest(0));
        checked.map_err(|stop| stop.within(routine.span))?;
        Ok(value)
    }
}

impl Model {
    /// The strands of a strands file, or the nodes of a protocol.
    fn actors(&mut self) -> &mut Vec<Node> {
        if self.strands { &mut self.strand_list } else { &mut self.nodes }
    }
}
